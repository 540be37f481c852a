"""Right methods that the key could have failed, and the `quap` that students are given."""

import numpy as np
import pytest
from pytest import approx
from scipy import special, stats

from bayes_ex.kit.identity import Identity, numbers_of
from tests.course.modules import key_names, lesson, questions, verdict_on

KEY, PS10, quap = questions("ps10_regression"), lesson("ps10_numbers"), lesson("quap").quap


@pytest.fixture(params=[None, 0, 1], autouse=True)
def version(request):
    with numbers_of(Identity(version=request.param)):
        yield


def credit(name, value):
    return verdict_on(KEY[name], value).credit


def by_hand(theta, z, y, slope_sd):
    p = 1 / (1 + np.exp(-theta[0] - theta[1] * z))
    log_prior = -((theta / [PS10.INTERCEPT_SD, slope_sd]) ** 2).sum() / 2
    return (y * np.log(p) + (1 - y) * np.log(1 - p)).sum() + log_prior


@pytest.mark.parametrize("start", [[0, 0], [1, 1], [0, 8], [-2, -2]])
def test_the_slope_under_separation_does_not_rest_on_the_start(start):
    birds = PS10.sorted_birds
    mode, covariance = quap(by_hand, start, birds.z, birds.is_gentoo, birds.slope_sd)
    assert (mode[1], covariance[1, 1] ** 0.5) == approx(KEY["separated_slope"].right, abs=5e-4)


def test_a_curve_with_no_intercept_or_with_one_prior_for_both_loses_the_marks():
    slope_under, sd = key_names("ps10_regression")["slope_under"], PS10.sorted_birds.slope_sd
    assert [credit("separated_slope", slope_under(wrong, sd)) for wrong in (1e-3, sd)] == [0, 0]


def test_quap_says_so_when_there_is_no_peak():
    z, y = PS10.sorted_birds.z, PS10.sorted_birds.is_gentoo
    with pytest.raises(ValueError, match="no peak"):
        quap(lambda t: special.log_expit((2 * y - 1) * (t[0] + t[1] * z)).sum(), [0, 0])
    with pytest.raises(ValueError, match="no peak"):
        quap(lambda t: -by_hand(t, z, y, 2), [0, 0])


def test_the_bills_can_be_fitted_with_quap_too():
    birds = PS10.bills.table
    x = np.c_[np.ones(len(birds)), birds.bill_length_mm, birds.species == "Gentoo"]
    depth = birds.bill_depth_mm.to_numpy()

    def flat(theta, x):
        return -(((depth - x @ theta[:-1]) / np.exp(theta[-1])) ** 2 / 2 + theta[-1]).sum()

    slopes = [quap(flat, np.zeros(k + 1), x[:, :k])[0][1] for k in (2, 3)]
    assert credit("bill_slopes", np.round(slopes, 4)) == 1


def test_the_simulated_prediction_has_six_standard_errors_to_spare():
    day, ends = PS10.first_day, np.array(KEY["new_mass"].right)
    a, b, sigma = day.draws
    bird = stats.norm(a + b * (day.flipper - day.centre) / day.spread, sigma)
    below, density = bird.cdf(ends[:, None]), bird.pdf(ends[:, None]).mean(axis=1)
    error = np.sqrt((below * (1 - below)).mean(axis=1) / a.size) / density
    assert 6 * error.max() < PS10.MASS_WITHIN
