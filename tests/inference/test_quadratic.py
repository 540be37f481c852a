import math

import pytest
from hypothesis import given
from pytest import approx

from bayes_ex.inference import Beta, InferenceError, quadratic_approximation
from tests.inference.strategies import peaked_shapes


@given(peaked_shapes, peaked_shapes)
def test_climbing_matches_the_formula(a, b):
    beta = Beta(a, b)
    assert quadratic_approximation(beta.log_pdf) == approx(beta.quadratic_approximation(), rel=1e-4)


@pytest.mark.parametrize("successes", [1, 1000, 500_000, 999_990])
def test_a_million_trials(successes):
    p = successes / 10**6
    found = quadratic_approximation(Beta(1, 1).update(successes, 10**6).log_pdf)
    assert found == approx((p, math.sqrt(p * (1 - p) / 10**6)), rel=1e-3)


@pytest.mark.parametrize(("low", "high"), [(-4, -2), (-3.5, 1000), (-1e6, 1e6)])
def test_the_range_does_not_change_the_answer(low, high):
    found = quadratic_approximation(lambda x: -math.log1p((x + 3) ** 2), low, high)
    assert found == approx((-3, math.sqrt(0.5)), rel=1e-3)


def test_a_step_prior():
    found = quadratic_approximation(lambda p: Beta(7, 4).log_pdf(p) if p > 0.655 else -math.inf)
    assert found == approx((2 / 3, 0.1571), abs=5e-5)


def test_the_higher_of_two_peaks():
    found = quadratic_approximation(lambda p: max(-50 * (p - 0.4) ** 2, 1 - 200 * (p - 0.9) ** 2))
    assert found == approx((0.9, 0.05))


@pytest.mark.parametrize(
    "log_posterior",
    [
        pytest.param(Beta(1, 1).log_pdf, id="flat"),
        pytest.param(Beta(1, 10).log_pdf, id="peak at 0"),
        pytest.param(Beta(4, 1).log_pdf, id="peak at 1"),
        pytest.param(Beta(0.5, 0.5).log_pdf, id="U shape"),
        pytest.param(lambda p: -5 * abs(p - 0.5), id="cusp"),
        pytest.param(lambda p: -p if p >= 0.5 else -math.inf, id="cliff"),
        pytest.param(lambda p: -math.inf, id="impossible"),
        pytest.param(lambda p: math.nan, id="NaN"),
    ],
)
def test_where_it_fails_it_says_so(log_posterior):
    with pytest.raises(InferenceError, match="no smooth peak"):
        quadratic_approximation(log_posterior)
