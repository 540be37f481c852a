import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

from bayes_ex import inference
from bayes_ex.inference import Beta, grid_posterior
from tests.inference.strategies import binomial_data, counted_grids, peaked_shapes

GRID = np.linspace(0, 1, 2001)
FLAT = np.ones_like(GRID)
sixteenths = st.integers(1, 16).map(lambda count: count / 16)


def test_six_of_nine_on_five_points():
    posterior = grid_posterior(6, 9, np.linspace(0, 1, 5), [1] * 5)
    assert posterior == approx([0, 0.0213, 0.4038, 0.5749, 0], abs=5e-5)


@given(peaked_shapes, peaked_shapes, binomial_data())
def test_grid_matches_the_conjugate_posterior(a, b, data):
    posterior = grid_posterior(*data, GRID, Beta(a, b).pdf(GRID))
    exact = Beta(a, b).update(*data)
    np.testing.assert_allclose(posterior, exact.pdf(GRID) / exact.pdf(GRID).sum(), atol=1e-12)
    assert inference.grid_map(GRID, posterior) == approx(exact.mode, abs=1e-3)
    assert inference.grid_hpdi(GRID, posterior, 0.8) == approx(exact.hpdi(0.8), abs=2e-3)


def test_a_million_trials():
    posterior = grid_posterior(700_000, 10**6, GRID, FLAT)
    assert inference.grid_mean(GRID, posterior) == approx(0.7, abs=1e-6)
    assert inference.grid_sd(GRID, posterior) == approx(math.sqrt(0.21e-6), rel=1e-3)


def test_a_prior_far_from_a_million_trials():
    assert grid_posterior(10**6, 10**6, [0.1, 0.2, 1], [1, 1, 0]).tolist() == [0, 1, 0]


@pytest.mark.parametrize(
    ("data", "expected"), [((0, 0), [1, 1, 1]), ((0, 2), [4, 1, 0]), ((2, 2), [0, 1, 4])]
)
def test_p_of_0_and_1(data, expected):
    assert grid_posterior(*data, [0, 0.5, 1], [1, 1, 1]) * sum(expected) == approx(expected)


@given(counted_grids(), sixteenths)
def test_summaries_match_the_draws_that_the_weights_count(counted, mass):
    draws = np.repeat(*counted)
    ends = np.quantile(draws, [(1 - mass) / 2, (1 + mass) / 2], method="inverted_cdf")
    assert inference.grid_percentile_interval(*counted, mass) == tuple(ends)
    assert inference.grid_mean(*counted) == approx(draws.mean())
    assert inference.grid_sd(*counted) == approx(draws.std())
    assert inference.grid_map(*counted) == counted[0][counted[1] == counted[1].max()].min()
    for bounds in ({"low": ends[0], "high": ends[1]}, {"low": 0}, {"high": 0}):
        share = inference.probability_between(draws, **bounds)
        assert inference.grid_probability_between(*counted, **bounds) == approx(share)


@given(counted_grids(), sixteenths)
def test_hpdi_is_the_fullest_of_the_narrowest_stretches(counted, mass):
    grid, counts = counted

    def held(low, high):
        return counts[(low <= grid) & (grid <= high)].sum()

    enough = [(a, b) for a in grid for b in grid if held(a, b) >= mass * counts.sum()]
    low, high = inference.grid_hpdi(grid, counts, mass)
    assert (high - low, -held(low, high)) == min((b - a, -held(a, b)) for a, b in enough)


def test_rounding_does_not_cost_a_grid_point():
    tenths = np.arange(10), np.ones(10)
    assert [inference.grid_quantile(*tenths, k / 10) for k in range(1, 11)] == list(range(10))
    assert [inference.grid_hpdi(*tenths, k / 10).width for k in range(1, 11)] == list(range(10))


def test_a_tiny_mass_gives_the_peak():
    assert inference.grid_hpdi([1, 2, 3], [1, 5, 2], 1e-300) == (2, 2)


def test_samples_follow_the_posterior():
    draws = inference.sample_grid([2, 0, 1], [3, 1, 0], 10_000, np.random.default_rng(0))
    assert np.bincount(draws.astype(int)) == approx([2500, 0, 7500], rel=0.1)
