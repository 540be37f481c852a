import numpy as np
from pytest import approx

from bayes_ex import inference
from bayes_ex.inference import Beta

POSTERIOR = Beta(7, 4)


def test_grid_predictive_matches_the_beta_binomial():
    grid = np.linspace(0, 1, 1001)
    assert inference.grid_predictive(grid, POSTERIOR.pdf(grid), 9) == approx(
        POSTERIOR.predictive(9), abs=1e-8
    )


def test_both_simulations_carry_the_uncertainty_about_p():
    rng = np.random.default_rng(0)
    draws = POSTERIOR.sample(20_000, rng)
    for counts in (
        inference.predictive_counts(draws, 9, rng),
        inference.predictive_statistic(sum, draws, 9, rng).astype(int),
    ):
        assert np.bincount(counts) / 20_000 == approx(POSTERIOR.predictive(9), abs=0.012)


def test_tosses_are_independent_given_p():
    rng = np.random.default_rng(0)
    switches = inference.predictive_statistic(inference.count_switches, [0.2] * 5000, 9, rng)
    assert switches.mean() == approx(8 * 2 * 0.2 * 0.8, abs=0.1)


def test_chains_of_draws_are_pooled():
    rng, chains = np.random.default_rng(0), [[0, 1], [1, 0]]
    assert inference.predictive_counts(chains, 3, rng).tolist() == [0, 3, 3, 0]
    assert inference.predictive_statistic(sum, chains, 3, rng).tolist() == [0, 3, 3, 0]


def test_certain_tosses():
    rng = np.random.default_rng(0)
    assert inference.simulate_tosses(1, 3, rng).tolist() == [1, 1, 1]
    assert inference.simulate_tosses([0, 1], 2, rng).tolist() == [[0, 0], [1, 1]]
    assert inference.simulate_tosses(0.5, 0, rng).tolist() == []
