"""Right methods that the key could have failed, and near misses that it could have passed."""

import numpy as np
import pytest
from scipy import stats

from bayes_ex.kit.identity import Identity, numbers_of
from tests.course.modules import lesson, questions, verdict_on

KEY, PS9 = questions("ps9_normal_poisson"), lesson("ps9_numbers")


@pytest.fixture(params=[None, 0, 1, 2], autouse=True)
def version(request):
    with numbers_of(Identity(version=request.param)):
        yield


def credit(name, answer):
    return verdict_on(KEY[name], answer).credit


@pytest.mark.parametrize(("z", "earned"), [(1.64, 1), (1.65, 1), (1.96, 0)])
def test_a_normal_table_is_precise_enough(z, earned):
    half = z * np.hypot(PS9.island.sd, PS9.island.sigma)
    assert credit("next_flipper", np.round(PS9.island.mean + np.array([-half, half]), 1)) == earned


@pytest.mark.parametrize("method", ["lower", "higher", "weibull", "hazen"])
def test_any_quantile_of_the_difference_passes(method):
    draws = PS9.colony.male_draws - PS9.colony.female_draws
    assert credit("sex_difference", np.quantile(draws, [0.025, 0.975], method=method).round(3)) == 1


def test_the_simulated_zeros_have_six_standard_errors_to_spare():
    rng, visits = np.random.default_rng(0), PS9.patients.visits
    rates = rng.gamma(PS9.VISIT_SHAPE + visits.sum(), 1 / (PS9.VISIT_RATE + visits.size), PS9.RATES)
    zeros = visits.size * np.exp(-rates)
    assert 6 * stats.sem(zeros) < PS9.ZEROS_WITHIN
    assert credit("never_went", (sum(visits == 0), zeros.mean())) == 1
    for wrong in (np.median(zeros), visits.size * np.exp(-visits.mean())):
        assert credit("never_went", (sum(visits == 0), wrong)) == 0


def test_people_with_the_right_margin_must_still_share_a_rate_and_differ():
    rng = np.random.default_rng(0)

    def apart(shape, rate, people, sets):
        return rng.negative_binomial(shape, rate / (rate + 1), (sets, people))

    def alike(shape, rate, people, sets):
        return np.repeat(apart(shape, rate, 1, sets), people, axis=1)

    def shared_out(shape, rate, people, sets):
        totals = rng.negative_binomial(shape, rate / (rate + people), sets)
        return rng.multinomial(totals, np.full(people, 1 / people))

    assert [credit("simulate_visits", way) for way in (apart, alike, shared_out)] == [0, 0, 1]
