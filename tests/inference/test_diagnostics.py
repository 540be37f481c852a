import math
import warnings

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

from bayes_ex import inference
from tests.inference.strategies import seeds

RHATS = [inference.split_rhat, inference.rank_rhat]
SAMPLE_SIZES = [inference.effective_sample_size, inference.bulk_ess, inference.tail_ess]


def autoregressive(correlation, shape, seed=0):
    chains = np.random.default_rng(seed).normal(size=shape)
    for step in range(1, shape[1]):
        chains[:, step] += correlation * chains[:, step - 1]
    return chains


@pytest.fixture(scope="module")
def arviz():
    with warnings.catch_warnings(action="ignore", category=FutureWarning):
        return pytest.importorskip("arviz")


@given(seeds, st.floats(-0.95, 1), st.integers(2, 4), st.integers(4, 200), st.booleans())
def test_diagnostics_match_arviz(arviz, seed, correlation, count, length, tied):
    chains = autoregressive(correlation, (count, length), seed)
    if tied:  # as a Metropolis chain is, by its repeats
        chains = chains.repeat(2, axis=1)
    assert inference.split_rhat(chains) == approx(arviz.rhat(chains, method="split"))
    assert inference.effective_sample_size(chains) == approx(arviz.ess(chains, method="mean"))
    assert inference.bulk_ess(chains) == approx(arviz.ess(chains, method="bulk"))
    assert inference.monte_carlo_error(chains) == approx(arviz.mcse(chains, method="mean"))
    assert inference.autocorrelation(chains[0]) == approx(arviz.autocorr(chains[0]), abs=1e-9)
    assert inference.hpdi(chains, 0.8) == tuple(arviz.hdi(chains.ravel(), 0.8))
    assert inference.rank_rhat(chains) == approx(arviz.rhat(chains, method="rank"))


@pytest.mark.parametrize("floor", [-math.inf, 0])
def test_tail_ess_matches_arviz(arviz, floor):
    # ArviZ can round a quantile to just below the repeated draw that it equals, but not at 0.
    for seed in range(10):
        chains = autoregressive(0.7, (4, 101), seed).clip(min=floor)
        assert inference.tail_ess(chains) == approx(arviz.ess(chains, method="tail"))


def test_ess_of_chains_too_short_for_their_correlation_to_die_out(arviz):
    for seed in range(100):
        chains = autoregressive(0, (2, 12), seed)
        assert inference.effective_sample_size(chains) == approx(arviz.ess(chains, method="mean"))


def test_split_rhat_by_hand():
    # The halves (1, 3) and (5, 7) have variance 2 within, and their means have variance 8.
    assert inference.split_chains([1, 3, 99, 5, 7]).tolist() == [[1, 3], [5, 7]]
    assert inference.split_rhat([1, 3, 99, 5, 7]) == approx(math.sqrt((2 / 2 + 8) / 2))


@pytest.mark.parametrize("rhat", RHATS)
def test_rhat_sees_chains_that_disagree_or_drift(rhat):
    mixed = autoregressive(0, (4, 500))
    assert rhat(mixed) < 1.01
    assert rhat(mixed + np.arange(4)[:, None]) > 1.1
    assert rhat(mixed + np.linspace(0, 3, 500)) > 1.1


@pytest.mark.parametrize("rhat", RHATS)
def test_chains_stuck_apart_have_infinite_rhat(rhat):
    for length in range(4, 30):
        assert rhat([[0.1] * length, [0.7] * length]) == math.inf


def test_one_stuck_chain_leaves_rhat_finite():
    # The halves' variances are 0, 2, 0 and 2, and their means all agree.
    assert inference.split_rhat([[2, 2, 2, 2], [1, 3, 1, 3]]) == approx(math.sqrt(0.5))


def test_movement_too_small_to_square_counts_as_stuck():
    assert inference.split_rhat([[0, 1e-200] * 2, [1] * 4]) == math.inf


def test_only_rank_rhat_sees_a_difference_in_spread():
    chains = autoregressive(0, (2, 1000)) * [[1], [5]]
    assert inference.split_rhat(chains) < 1.01 < 1.1 < inference.rank_rhat(chains)


@pytest.mark.parametrize("correlation", [0, 0.5, 0.9])
def test_effective_sample_size_matches_theory(correlation):
    expected = 20_000 * (1 - correlation) / (1 + correlation)
    chains = autoregressive(correlation, (4, 5000))
    assert inference.effective_sample_size(chains) == approx(expected, rel=0.15)


@pytest.mark.parametrize("diagnostic", RHATS + SAMPLE_SIZES)
@pytest.mark.parametrize("scale", [2.0**-900, 2.0**900])
def test_units_do_not_matter(diagnostic, scale):
    chains = autoregressive(0.5, (2, 100))
    assert diagnostic(chains * scale) == approx(diagnostic(chains))


def test_draws_with_only_two_values():
    chains = [[0, 1] * 10, [1, 0] * 10]
    assert inference.rank_rhat(chains) == approx(math.sqrt(0.9))
    assert inference.tail_ess(chains) == 40
