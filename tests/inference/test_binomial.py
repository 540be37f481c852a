import math

import numpy as np
import pytest
from hypothesis import given
from pytest import approx
from scipy import stats

from bayes_ex import inference
from tests.inference.strategies import binomial_data, masses, rates


def test_diatones_figures():
    estimate = inference.maximum_likelihood(21, 130)
    assert estimate == approx(0.1615, abs=5e-5)
    assert inference.log_odds(estimate) == approx(-1.6468, abs=5e-5)
    assert inference.profile_interval(21, 130) == approx((0.1052, 0.2311), abs=5e-5)


@given(binomial_data())
def test_likelihood_matches_scipy_at_the_ends_too(data):
    p = np.linspace(0, 1, 11)
    assert inference.binomial_likelihood(*data, p) == approx(stats.binom.pmf(*data, p))
    assert inference.binomial_log_likelihood(*data, p) == approx(stats.binom.logpmf(*data, p))


@given(binomial_data(least=1), rates)
def test_no_p_is_likelier_than_the_estimate(data, p):
    at_estimate = inference.binomial_likelihood(*data, inference.maximum_likelihood(*data))
    assert at_estimate >= inference.binomial_likelihood(*data, p) - 1e-12


@given(binomial_data(least=1) | binomial_data(least=10**6, most=10**7), masses)
def test_profile_interval_ends_where_the_deviance_reaches_chi_squared(data, mass):
    estimate = inference.maximum_likelihood(*data)
    low, high = inference.profile_interval(*data, mass)
    assert low <= estimate <= high
    assert (low == 0, high == 1) == (estimate == 0, estimate == 1)
    for end in {low, high} - {0, 1}:
        deviance = 2 * (stats.binom.logpmf(*data, estimate) - stats.binom.logpmf(*data, end))
        assert deviance == approx(stats.chi2.ppf(mass, 1), rel=1e-5, abs=1e-7)


def test_profile_interval_edges():
    assert inference.profile_interval(0, 10**6) == approx((0, 1.920728e-6))
    assert inference.profile_interval(3, 9, mass=1) == (0, 1)


@given(rates)
def test_log_odds_round_trip(p):
    assert inference.from_log_odds(inference.log_odds(p)) == approx(p)


@pytest.mark.parametrize(("p", "value"), [(0, -math.inf), (0.5, 0), (1, math.inf)])
def test_log_odds_edges(p, value):
    assert (inference.log_odds(p), inference.from_log_odds(value)) == (value, p)
