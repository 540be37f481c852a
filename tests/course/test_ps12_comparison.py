import numpy as np
import pytest
from pytest import approx
from scipy import stats

from bayes_ex import inference
from bayes_ex.kit.identity import Identity, numbers_of
from tests.course.modules import lesson, questions, verdict_on

ps12, contests = lesson("ps12_numbers"), lesson("contests")
QUESTIONS = questions("ps12_comparison")


def status(name, answer, seed=0):
    return verdict_on(QUESTIONS[name], answer, seed).status


def scores_as_in_r(log_lik):
    return np.log(np.exp(log_lik).mean(axis=0)) - log_lik.var(axis=0, ddof=1)


@pytest.mark.parametrize("version", range(8))
def test_variances_that_divide_by_one_less_are_right(version):
    assert status("elpd_waic", lambda log_lik: scores_as_in_r(log_lik).sum(), version) == "right"
    with numbers_of(Identity(version=version)):
        flat, line, wiggly = (scores_as_in_r(getattr(ps12.budgets, name)) for name in ps12.DEGREES)
        gain = (line - flat).sum(), np.sqrt(line.size) * (line - flat).std(ddof=1)
        assert status("model_scores", np.sum([flat, line, wiggly], axis=1).round(1)) == "right"
        assert status("line_gain", np.round(gain, 3)) == "right"
        assert status("line_gain", np.multiply(gain, [1, 0.995])) == "wrong"


def test_waic_does_not_pass_for_loo():
    assert status("elpd_loo", QUESTIONS["elpd_waic"].reference) == "wrong"


def factor_on_grid(k, n, a, b):
    p = np.linspace(0, 1, 101)
    likelihood = stats.binom.pmf(k, n, p)
    return likelihood[50] / np.average(likelihood, weights=stats.beta.pdf(p, a, b))


@pytest.mark.parametrize("version", range(8))
def test_a_bayes_factor_from_a_grid_is_right_and_so_is_what_follows(version):
    assert status("bayes_factor", factor_on_grid, version) == "right"
    with numbers_of(Identity(version=version)):
        factor = factor_on_grid(ps12.poll.dole, ps12.POLLED, 1, 1)
        probability = inference.model_probability(ps12.poll.prior_tie, factor)
        assert status("tie_probability", round(probability, 3)) == "right"


def test_the_census_may_be_priced_from_rounded_losses():
    assert status("census_value", QUESTIONS["census_value"].right + 0.1) == "right"


def test_the_supplied_line_predicts_as_least_squares_does():
    table = ps12.budgets.table
    x, y = ps12.powers(table.income, 1), table.food_share.to_numpy()
    hat = x @ np.linalg.pinv(x)
    exact = stats.norm.logpdf(y, hat @ y, ps12.SHARE_SD * np.sqrt(1 + hat.diagonal()))
    assert inference.pointwise_lppd(ps12.budgets.line) == approx(exact, abs=0.08)


def test_the_explorer_shows_overfitting():
    unseen, seen = contests.overfitting(ps12.budgets.table, 6).axes[1].lines[:2]
    assert (np.diff(seen.get_ydata()) <= 1e-9).all()
    assert unseen.get_ydata()[-1] > unseen.get_ydata()[1]


def test_an_average_over_a_grid_of_100_points_gives_the_bayes_factor():
    def on_grid(k, n, a, b):
        p = np.linspace(0, 1, 100)
        evidence = np.mean(stats.beta.pdf(p, a, b) * stats.binom.pmf(k, n, p))
        return stats.binom.pmf(k, n, 0.5) / evidence

    assert {status("bayes_factor", on_grid, seed) for seed in range(20)} == {"right"}
