import itertools
import random

import numpy as np
import pytest

from bayes_ex import inference
from bayes_ex.kit.identity import Identity, numbers_of
from bayes_ex.questions import Attempt, chance
from tests.course.modules import lesson, questions, verdict_on

globe = lesson("globe")
QUESTIONS = questions("ps3_updating")
TOSSES = np.array([1, 0, 1, 1, 1, 0, 1, 0, 1])


def verdict(simulate, seed):
    question, rng = QUESTIONS["simulate_tosses"], np.random.default_rng(seed)
    cases = question.cases(seed)
    runs = [[simulate(p, n, rng) for _ in range(calls)] for p, n, calls in (c.args for c in cases)]
    return question.judge(cases, [Attempt(run) for run in runs])


def with_the_standard_library(p, n, rng):
    return random.Random(rng.random()).choices([1, 0], [p, 1 - p], k=n)


def total_then_order(p, n, rng):
    return rng.permutation(np.arange(n) < rng.binomial(n, p))


def sticky(p, n, rng):
    fresh = np.flatnonzero(np.r_[True, rng.random(n - 1) < 0.2])
    return np.repeat(rng.random(len(fresh)) < p, np.diff([*fresh, n]))


@pytest.mark.parametrize("simulate", [with_the_standard_library, total_then_order])
def test_a_simulator_may_draw_in_any_way(simulate):
    assert {verdict(simulate, seed).status for seed in range(20)} == {"right"}


@pytest.mark.parametrize(
    ("simulate", "complaint"),
    [
        (lambda p, n, rng: np.sort(rng.random(n) < p), "not independent"),
        (lambda p, n, rng: rng.random(n - 1) < p, "should return 800 tosses"),
        (lambda p, n, rng: rng.random(n), "1 or 0"),
        (lambda p, n, rng: rng.random(n) < 0.7, "too far from 15%"),
        (sticky, "not independent"),
    ],
)
def test_a_wrong_simulator_that_has_no_name_is_told_what_it_breaks(simulate, complaint):
    wrong = verdict(simulate, seed=0)
    assert wrong.credit == 0
    assert wrong.mistake is None
    assert complaint in wrong.message


def test_a_simulator_whose_share_is_a_little_off_loses_marks():
    def coarse(p, n, rng):
        return rng.random(n).round(1) < p

    assert all(verdict(coarse, seed).credit < 1 for seed in range(20))


def judged(name, answer):
    return verdict_on(QUESTIONS[name], answer)


def update_once(grid, prior, toss):
    return inference.grid_posterior(toss, 1, grid, prior)


@pytest.mark.parametrize("decimals", [3, 4, 6])
def test_a_rounded_update_loses_a_quarter(decimals):
    rounded = judged("update_once", lambda *args: update_once(*args).round(decimals))
    assert (rounded.credit, rounded.mistake.name) == (0.75, "Posterior rounded")


def test_a_small_evidence_is_not_named_for_its_size_alone():
    assert judged("wet_evidence", QUESTIONS["wet_evidence"].right / 84).mistake
    assert not judged("wet_evidence", 1 / 1001).mistake


def test_every_sum_over_the_coarsest_allowed_grid_is_right():
    wet_globe, grid = lesson("ps3_numbers").wet_globe, np.linspace(0, 1, 1001)
    for version in wet_globe.versions:
        with numbers_of(Identity(version=version)):
            density = (wet_globe.power + 1) * grid**wet_globe.power
            curve = density * inference.binomial_likelihood(
                wet_globe.waters, wet_globe.tosses, grid
            )
            for divisor in (1000, 1001, density.sum()):
                assert judged("wet_evidence", round(curve.sum() / divisor, 3)).credit == 1


def test_the_new_situations_agree_with_simulating_their_stories():
    rng, tries = np.random.default_rng(0), 100_000
    share = rng.choice([0.1, 0.25, 0.4], tries, p=[0.5, 0.3, 0.2])
    says_yes = (rng.integers(6, size=(10, tries)) < 2) | (rng.random((10, tries)) < share)
    _, counts = np.unique(share[says_yes.sum(axis=0) == 6], return_counts=True)
    assert chance.frequencies_fit(counts, QUESTIONS["survey_posterior"].right)

    scores = rng.random((9, tries)) < rng.choice([0.3, 0.6, 0.9], tries, p=[0.3, 0.5, 0.2])
    both = scores[7:, scores[:7].sum(axis=0) == 5].all(axis=0)
    assert chance.count_fits(int(both.sum()), both.size, QUESTIONS["scores_all"].right)


def panels(order):
    return globe.toss_panels(
        update_once, inference.normalize(globe.PRIORS["flat"]), TOSSES, order
    ).axes


def test_each_panel_starts_from_the_posterior_before_it():
    drawn = panels("as tossed")
    for before, after in itertools.pairwise(drawn):
        assert np.array_equal(before.lines[1].get_ydata(), after.lines[0].get_ydata())
    assert drawn[-1].lines[1].get_ydata() == pytest.approx(inference.Beta(7, 4).pdf(globe.GRID))


def test_the_panels_have_one_labelled_scale_in_every_order():
    drawn = [*panels("as tossed"), *panels("lands first")]
    assert len({axes.get_ylim() for axes in drawn}) == 1
    assert all(axes.get_yticklabels() for axes in drawn)


def test_the_coin_explorer_draws_the_exact_posterior():
    for axes, flips in zip(globe.coin(0.2, latest=8).axes, (5, 50), strict=True):
        latest = axes.lines[globe.EXPERIMENTS - 1]
        heads = int(latest.get_label().split()[1])
        exact = inference.Beta(1, 1).update(heads, flips).pdf(globe.GRID)
        assert latest.get_ydata() == pytest.approx(exact, rel=0.02)


def test_the_urn_gives_the_posterior_predictive_distribution():
    posterior, simulated = inference.Beta(7, 4), globe.replicates(TOSSES)
    waters = np.bincount(simulated.sum(axis=1), minlength=10)
    assert chance.frequencies_fit(waters, posterior.predictive(9))

    orders = np.array(list(itertools.product([0, 1], repeat=9)))
    each = (posterior.predictive(9) / np.bincount(orders.sum(axis=1)))[orders.sum(axis=1)]
    exact = each[[inference.count_switches(order) >= 6 for order in orders]].sum()
    assert exact == pytest.approx(1 / 10, abs=0.015)
    busy = sum(inference.count_switches(order) >= 6 for order in simulated)
    assert chance.count_fits(busy, len(simulated), exact)
