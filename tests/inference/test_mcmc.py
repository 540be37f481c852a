import math

import numpy as np
from hypothesis import given
from pytest import approx

from bayes_ex import inference
from bayes_ex.inference import acceptance_from_logs, acceptance_probability, metropolis
from tests.inference.strategies import weights


@given(weights(2))
def test_acceptance_keeps_detailed_balance(densities):
    here, there = densities
    out, back = acceptance_probability(here, there), acceptance_probability(there, here)
    assert here * out == approx(there * back)
    assert max(out, back) == 1
    assert acceptance_from_logs(math.log(here), math.log(there)) == approx(out)


def test_acceptance_edges():
    assert acceptance_probability(0.2, 0) == acceptance_from_logs(-1, -math.inf) == 0
    assert acceptance_probability(1e-320, 1e300) == acceptance_from_logs(-1e6, 0) == 1


def test_the_globes_chain_matches_the_exact_posterior():
    def log_posterior(p):
        return 6 * math.log(p) + 3 * math.log(1 - p) if 0 < p < 1 else -math.inf

    chain = metropolis(log_posterior, 0.1, 0.3, 20_000, np.random.default_rng(0))
    assert chain.shape == (20_000,)
    exact = inference.Beta(7, 4).percentile_interval(0.8)
    assert inference.percentile_interval(chain, 0.8) == approx(exact, abs=0.015)


def test_a_correlated_gaussian():
    covariance = np.array([[1, 0.8], [0.8, 2]])
    precision, start = np.linalg.inv(covariance), np.zeros(2)
    chain = metropolis(lambda x: -x @ precision @ x / 2, start, 2, 30_000, np.random.default_rng(0))
    assert chain.mean(axis=0) == approx([0, 0], abs=0.1)
    assert np.cov(chain.T) == approx(covariance, rel=0.1)
    assert not start.any()


def test_acceptance_rate_on_a_standard_normal_matches_theory():
    chain = metropolis(lambda x: -x * x / 2, 0, 3, 20_000, np.random.default_rng(0))
    assert inference.acceptance_rate(chain) == approx(2 / math.pi * math.atan(2 / 3), abs=0.015)


def test_a_rejection_repeats_the_position():
    chain = metropolis(lambda x: 0 if x == 7 else -math.inf, 7, 1, 3, np.random.default_rng(0))
    assert chain.tolist() == [7, 7, 7]


def test_a_move_in_any_parameter_counts():
    assert inference.acceptance_rate([1, 1, 2, 2, 2]) == 0.25
    assert inference.acceptance_rate([[0, 0], [0, 1], [0, 1]]) == 0.5
    assert inference.acceptance_rate([1, 2]) == 1
