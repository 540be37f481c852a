import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx
from scipy import stats

from bayes_ex.inference import Beta
from tests.inference.strategies import binomial_data, masses, peaked_shapes, rates, shapes

any_shape = shapes | st.sampled_from([0.5, 0.8, 1, 2])


def figure(value):
    return approx(value, abs=5e-5)


def test_globe_figures():
    posterior = Beta(1, 1).update(24, 36)
    assert posterior == Beta(25, 13)
    assert posterior.cdf(0.5) == figure(0.0235)
    assert posterior.probability_between(0.5, 0.75) == figure(0.8656)
    assert posterior.quantile(0.8) == figure(0.7234)
    assert posterior.percentile_interval(0.8) == figure((0.5580, 0.7541))
    assert posterior.percentile_interval(0.5) == figure((0.6074, 0.7114))
    assert posterior.hpdi(0.5) == figure((0.6135, 0.7172))
    assert (posterior.mean, posterior.median, posterior.mode) == figure((0.6579, 0.6607, 0.6667))
    assert Beta(1, 1).evidence(6, 9) == approx(1 / 10)
    assert Beta(1, 1).update(6, 9).quadratic_approximation() == figure((0.6667, 0.1571))


def test_skewed_figures():
    assert Beta(4, 1).percentile_interval(0.5) == figure((0.7071, 0.9306))
    assert Beta(4, 1).hpdi(0.5) == figure((0.8409, 1))


def test_diatones_figures():
    posterior = Beta(1, 1).update(21, 130)
    assert posterior == Beta(22, 110)
    assert (posterior.mean, posterior.sd) == figure((0.1667, 0.0323))
    assert posterior.percentile_interval(0.95) == figure((0.1083, 0.2345))


@given(any_shape, any_shape, rates)
def test_distribution_matches_scipy(a, b, p):
    beta, points = Beta(a, b), [-1, 0, p, 1, 2]
    assert (beta.mean, beta.sd**2) == approx(stats.beta.stats(a, b))
    assert beta.log_pdf(points) == approx(stats.beta.logpdf(points, a, b))
    assert [beta.cdf(x) for x in points] == approx(stats.beta.cdf(points, a, b))
    assert beta.probability_between(low=p) == approx(stats.beta.sf(p, a, b), rel=1e-6, abs=1e-300)


def test_far_tails_do_not_round_to_zero():
    assert Beta(100, 1).cdf(0.5) == approx(0.5**100, rel=1e-9, abs=0)
    assert Beta(1, 100).probability_between(low=0.5) == approx(0.5**100, rel=1e-9, abs=0)


def test_a_beta_is_a_value():
    assert len({Beta(2, 3), Beta(1, 1).update(1, 3)}) == 1


@given(shapes, shapes, binomial_data(), binomial_data())
def test_two_batches_equal_one(a, b, first, second):
    stepwise = Beta(a, b).update(*first).update(*second)
    at_once = Beta(a, b).update(*np.add(first, second))
    assert (stepwise.a, stepwise.b) == approx((at_once.a, at_once.b))


@given(shapes, shapes, st.integers(0, 20))
def test_predictive_is_beta_binomial(a, b, trials):
    expected = stats.betabinom.pmf(range(trials + 1), trials, a, b)
    assert Beta(a, b).predictive(trials) == approx(expected)


@given(any_shape, any_shape, masses)
def test_hpdi_holds_its_mass_and_none_is_narrower(a, b, mass):
    interval = Beta(a, b).hpdi(mass)
    assert Beta(a, b).probability_between(*interval) == approx(mass, abs=1e-5)
    tails = np.linspace(0, 1 - mass, 50)
    lows, highs = stats.beta.ppf([tails, tails + mass], a, b)
    assert interval.width <= min(highs - lows) + 1e-9


@given(peaked_shapes, peaked_shapes)
def test_mode_is_the_peak(a, b):
    beta = Beta(a, b)
    assert beta.pdf(beta.mode + np.array([-1e-5, 0, 1e-5])).argmax() == 1


@pytest.mark.parametrize(("small", "large"), [(1, 4), (0.5, 4), (0.5, 1), (1, 1.5)])
def test_j_shapes_peak_at_an_end(small, large):
    assert Beta(small, large).mode == Beta(small, large).hpdi(0.9).low == 0
    assert Beta(large, small).mode == Beta(large, small).hpdi(0.9).high == 1


def test_flat_and_u_shapes():
    assert Beta(1, 1).hpdi(0.5) == approx((0.25, 0.75))
    assert Beta(0.5, 0.5).hpdi(0.5) == approx((0, 0.5))
    assert Beta(0.6, 0.5).hpdi(0.3).high == 1


@pytest.mark.parametrize("beta", [Beta(1, 1), Beta(3, 2), Beta(0.5, 0.5), Beta(4, 1)])
def test_all_the_mass(beta):
    assert beta.hpdi(1) == beta.percentile_interval(1) == (0, 1)
    assert beta.probability_between() == 1


def test_a_million_trials():
    half_width = 1.959964 * math.sqrt(0.21e-6)
    posterior = Beta(1, 1).update(300_000, 10**6)
    assert posterior.hpdi(0.95) == approx((0.3 - half_width, 0.3 + half_width), abs=1e-6)
    assert Beta(1, 1).update(0, 10**6).hpdi(0.95) == approx((0, 1 - 0.05 ** (1 / 1_000_001)))
    assert Beta(1, 1).evidence(300_000, 10**6) == approx(1 / 1_000_001)


@pytest.mark.parametrize("a", [1e-300, 1e-6, 1, 1 + 1e-9, 1e12])
@pytest.mark.parametrize("b", [1e-300, 1, 2, 1e12])
def test_extreme_shapes_give_numbers(a, b):
    beta = Beta(a, b)
    for low, high in (beta.hpdi(0.9), beta.percentile_interval(0.9)):
        assert 0 <= low <= high <= 1
    assert 0 <= beta.cdf(beta.mean) <= 1
    assert 0 <= beta.sd <= 0.5


def test_samples_follow_the_distribution():
    draws = Beta(2, 5).sample(5000, np.random.default_rng(0))
    assert draws.shape == (5000,)
    assert stats.kstest(draws, "beta", (2, 5)).pvalue > 0.001
