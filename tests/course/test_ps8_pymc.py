"""A model is read by its density and a fit by its draws, however they are written."""

import numpy as np
import pytest
from scipy import special, stats

from bayes_ex import inference
from bayes_ex.inference import Beta
from tests.course.modules import key_names, lesson, questions, verdict_on

pm = pytest.importorskip("pymc")
az = pytest.importorskip("arviz")

fits, ps8 = lesson("fits"), lesson("ps8_numbers")
QUESTIONS = questions("ps8_pymc")


def verdict(name, answer):
    return verdict_on(QUESTIONS[name], QUESTIONS[name].through(answer))


def globe_verdict(lines):
    def globe_model(waters, tosses):
        with pm.Model() as model:
            lines(waters, tosses)
        return model

    return verdict("globe_model", globe_model)


def toss_by_toss(waters, tosses):
    theta = pm.Beta("theta", 1, 1, shape=1)
    pm.Deterministic("odds", theta / (1 - theta))
    pm.Bernoulli("y", theta, observed=pm.Data("d", np.arange(tosses) < waters))


def by_potential_with_a_prediction(waters, tosses):
    x = pm.Uniform("x")
    pm.Potential("data", waters * pm.math.log(x) + (tosses - waters) * pm.math.log(1 - x))
    pm.Binomial("next", 10, x)


@pytest.mark.parametrize("lines", [toss_by_toss, by_potential_with_a_prediction])
def test_any_model_with_the_right_density_is_right(lines):
    assert globe_verdict(lines).status == "right"


def test_a_likelihood_that_is_not_observed_is_named():
    found = globe_verdict(lambda waters, tosses: pm.Binomial("w", tosses, pm.Uniform("p")))
    assert found.mistake.name == "Leaving the data out of the model"


def test_a_prior_that_stops_short_of_the_edges_is_wrong():
    found = globe_verdict(lambda k, n: pm.Binomial("w", n, pm.Uniform("p", 0.01, 0.99), observed=k))
    assert found.status == "wrong"


def test_a_probability_that_passes_1_is_wrong_and_no_error():
    found = globe_verdict(lambda k, n: pm.Binomial("w", n, 1.2 * pm.Uniform("p"), observed=k))
    assert found.status == "wrong"


def test_what_is_not_one_model_of_one_unknown_is_unreadable():
    assert globe_verdict(lambda *_: (pm.Uniform("p"), pm.Uniform("q"))).status == "unreadable"
    assert (
        verdict("globe_model", lambda *_: lesson("fit_pictures").seed_fit()).status == "unreadable"
    )
    assert verdict("globe_fit", pm.Model()).status == "unreadable"
    assert verdict("globe_fit", np.random.default_rng(0).beta(25, 13, 2000)).status == "unreadable"


def fit_from(posterior, draws=1500, seed=0):
    """Each draw is held three times, which is a little worse than NUTS."""
    held = posterior.sample(draws // 3 + 1, np.random.default_rng(seed)).repeat(3)[:draws]
    theta = held.reshape(2, -1)
    draws = {"theta": theta, "odds": theta / (1 - theta)}
    return fits.as_fit(posterior=draws, observed_data={"y": np.ones(1)})


def test_without_a_recorded_density_the_two_priors_are_told_apart_by_their_draws():
    for seed in range(20):
        assert verdict("early_cautious_fit", fit_from(Beta(11, 19), seed=seed)).status == "right"
        assert verdict("early_cautious_fit", fit_from(Beta(7, 15), seed=seed)).status == "wrong"


def test_a_fit_needs_enough_draws_and_the_right_spread():
    assert verdict("globe_fit", fit_from(Beta(25, 13), 1000)).status == "right"
    assert "200 draws" in verdict("globe_fit", fit_from(Beta(25, 13), 200)).message
    assert "narrowly" in verdict("globe_fit", fit_from(Beta(100, 52))).message


def with_density(name, draws, heights):
    data = {"y": np.ones(1)}
    return fits.as_fit(posterior={name: draws}, sample_stats={"lp": heights}, observed_data=data)


def recorded(a, b, shapes=None):
    """A fit with the log density of each draw, as NUTS records it."""
    p = np.random.default_rng(0).beta(a, b, (2, 1000))
    first, second = shapes or (a, b)
    return with_density("p", p, first * np.log(p) + second * np.log1p(-p) - 3)


def test_a_slip_within_monte_carlo_error_shows_in_the_recorded_density():
    assert verdict("globe_fit", recorded(25, 13)).status == "right"
    assert verdict("globe_fit", recorded(26, 14)).mistake.name == "Keeping the example's prior"
    nineteen_words = verdict("early_cautious_fit", recorded(11, 18))
    assert (nineteen_words.credit, nineteen_words.mistake) == (0, None)


def test_an_energy_is_not_held_against_a_fit():
    assert verdict("globe_fit", recorded(25, 13, (-25, -13))).status == "right"


def test_a_person_decides_between_no_transform_and_a_prior_that_is_one_lower():
    assert verdict("globe_fit", recorded(25, 13, (24, 12))).status == "undecided"


@pytest.mark.parametrize(("mean", "status"), [(-1, "right"), (-1.1, "wrong")])
def test_the_intercepts_prior_is_read_from_the_recorded_density(mean, status):
    def log_density(x):
        return stats.norm.logpdf(x, mean, 0.5) + stats.binom.logpmf(21, 130, special.expit(x))

    grid = np.linspace(-3, 0, 3000)
    x = np.random.default_rng(0).choice(grid, (2, 750), p=special.softmax(log_density(grid)))
    assert verdict("logistic_fit", with_density("Intercept", x, log_density(x))).status == status


def test_arviz_containers_are_read():
    assert verdict("hdi_95", lambda fit: az.hdi(fit, 0.95)).status == "right"
    found = verdict("probability_above", lambda fit, t: (fit.posterior.p > t).mean())
    assert found.status == "right"


def test_hdi_takes_its_share_under_either_name_in_the_grader():
    renamed = key_names("pymc_setup")["with_keyword"](lambda x, prob: (x, prob), "prob", "hdi_prob")
    assert renamed(1, hdi_prob=0.9) == renamed(1, prob=0.9) == renamed(1, 0.9) == (1, 0.9)


def test_the_words_have_the_published_counts():
    assert ps8.stress_shifted[:6].tolist() == [1, 1, 0, 0, 0, 1]
    assert ps8.stress_shifted.cumsum()[[4, 9, 19, 64, -1]].tolist() == [2, 4, 6, 11, 21]
    assert len(ps8.stress_shifted) == 130


@pytest.mark.parametrize("statistic", [inference.count_switches, inference.longest_run])
def test_the_order_of_the_words_is_one_that_chance_would_give(statistic):
    rng = np.random.default_rng(0)
    shuffled = [statistic(rng.permutation(ps8.stress_shifted)) for _ in range(300)]
    low, high = np.quantile(shuffled, [0.1, 0.9])
    assert low <= statistic(ps8.stress_shifted) <= high
