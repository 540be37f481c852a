"""Each way of computing a grid posterior earns the parts that it really handles."""

import numpy as np
import pytest
from scipy import special, stats

from bayes_ex.kit.identity import Identity, numbers_of
from bayes_ex.questions.evidence import attempt
from tests.course.modules import lesson, questions, verdict_on

ps4 = lesson("ps4_numbers")
QUESTIONS = questions("ps4_grid")
NO_LOGS = "Trusting the binomial probability not to underflow"
SWAPPED_IN_LOGS = "Successes and trials swapped, in log space"


def powers(k, n, grid, prior):
    products = [weight * p**k * (1 - p) ** (n - k) for p, weight in zip(grid, prior, strict=True)]
    return [product / sum(products) for product in products]


def binomial(k, n, grid, prior):
    products = stats.binom.pmf(k, n, grid) * prior
    return products / products.sum()


def softmax(k, n, grid, prior):
    return special.softmax(np.log(prior) + k * np.log(grid) + (n - k) * np.log1p(-grid))


def shifted_by_the_smallest(k, n, grid, prior):
    logs = np.log(prior) + stats.binom.logpmf(k, n, grid)
    weights = np.exp(logs - logs.min())
    return weights / weights.sum()


def log_of_the_binomial(k, n, grid, prior):
    return special.softmax(np.log(stats.binom.pmf(k, n, grid) * prior))


def prior_applied_last(k, n, grid, prior):
    products = special.softmax(stats.binom.logpmf(k, n, grid)) * prior
    return products / products.sum()


def swapped(posterior):
    return lambda k, n, grid, prior: posterior(n, k, grid, prior)


def peak_of_one(k, n, grid, prior):
    posterior = softmax(k, n, grid, prior)
    return posterior / posterior.max()


def area_of_one(k, n, grid, prior):
    posterior = softmax(k, n, grid, prior)
    return posterior / np.trapezoid(posterior, grid)


@pytest.mark.parametrize(
    ("name", "answer", "points", "mistake"),
    [
        ("grid_posterior", powers, 3, None),
        ("grid_posterior", binomial, 3, None),
        ("grid_posterior", softmax, 3, None),
        ("grid_posterior", peak_of_one, 0, "Not normalised"),
        ("grid_posterior", area_of_one, 0, "A density where probabilities were asked"),
        ("large_data_posterior", softmax, 3, None),
        ("large_data_posterior", binomial, 0, NO_LOGS),
        ("large_data_posterior", log_of_the_binomial, 0, NO_LOGS),
        ("large_data_posterior", prior_applied_last, 2, "Leaving log space too early"),
        ("grid_posterior", swapped(binomial), 0, "Successes and trials swapped"),
        ("large_data_posterior", swapped(binomial), 0, SWAPPED_IN_LOGS),
        ("large_data_posterior", swapped(prior_applied_last), 0, SWAPPED_IN_LOGS),
        ("large_data_posterior", powers, 0, "Underflow"),
    ],
)
def test_points_and_diagnosis(name, answer, points, mistake):
    question = QUESTIONS[name]
    for cases in map(question.cases, range(10)):
        verdict = question.judge(cases, [attempt(answer, case.args) for case in cases])
        assert 3 * verdict.credit == pytest.approx(points)
        assert (verdict.mistake and verdict.mistake.name) == mistake


@pytest.mark.parametrize(
    ("name", "answer"),
    [
        ("step_prior", lambda grid, cutoff: np.linspace(0, 1, len(grid)) >= cutoff),
        ("large_data_posterior", shifted_by_the_smallest),
    ],
)
def test_an_answer_that_suits_only_some_grids_earns_nothing(name, answer):
    question = QUESTIONS[name]
    for cases in map(question.cases, range(10)):
        assert question.judge(cases, [attempt(answer, case.args) for case in cases]).credit == 0


def padded_total(k, n, grid, prior):
    products = prior * grid**k * (1 - grid) ** (n - k)
    return products / (products.sum() + 1e-12)


@pytest.mark.parametrize(
    ("name", "answer", "is_right"),
    [
        ("make_grid", lambda points: np.arange(0, 1.01, 1 / (points - 1)), False),
        ("grid_posterior", padded_total, False),
    ],
)
def test_near_misses_are_told_from_rounding(name, answer, is_right):
    question = QUESTIONS[name]
    for cases in map(question.cases, range(10)):
        verdict = question.judge(cases, [attempt(answer, case.args) for case in cases])
        assert (verdict.credit == 1) == is_right


def credit(name, value):
    return verdict_on(QUESTIONS[name], value).credit


def test_the_defaults_give_the_textbook_answers():
    with numbers_of(Identity()):
        assert credit("five_point_posterior", [0, 0.0213, 0.4038, 0.5749, 0]) == 1
        assert credit("grid_days", 9) == credit("poor_fits", ["B", "E"]) == 1


@pytest.mark.parametrize("version", [None, *range(8)])
def test_the_new_models_agree_with_other_distributions(version):
    with numbers_of(Identity(version=version)):
        # The chance of a yes has a beta posterior, cut off below a half.
        yeses, noes = ps4.survey.yeses, ps4.survey.asked - ps4.survey.yeses
        chance = stats.beta(yeses + 1, noes + 1)
        mean = chance.mean() * stats.beta.sf(0.5, yeses + 2, noes + 1) / chance.sf(0.5)
        assert credit("survey_mean", round(2 * mean - 1, 3)) == 1
        # The lands have a negative binomial posterior, cut off to the range.
        waters, fewest, most = ps4.lost_count.as_dict().values()
        lands = stats.nbinom(waters + 1, ps4.EARTH).expect(
            lb=fewest - waters, ub=most - waters, conditional=True
        )
        assert credit("mean_tosses", round(waters + lands, 3)) == 1
