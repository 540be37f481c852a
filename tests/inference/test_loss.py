import numpy as np
from hypothesis import given
from pytest import approx

from bayes_ex import inference
from bayes_ex.inference import absolute_loss, expected_loss, quadratic_loss, zero_one_loss
from tests.inference.strategies import counted_grids, samples

LOSSES = quadratic_loss, absolute_loss, zero_one_loss


@given(samples)
def test_mean_and_median_have_the_least_loss(draws):
    for loss, estimate in (quadratic_loss, draws.mean()), (absolute_loss, np.median(draws)):
        rivals = [estimate - 0.01, estimate + 0.01, *draws[:3]]
        least = min(expected_loss(rival, draws, loss) for rival in rivals)
        assert expected_loss(estimate, draws, loss) <= least + 1e-9


@given(counted_grids())
def test_mode_has_the_least_zero_one_loss(counted):
    grid, counts = counted
    best = inference.best_guess(grid, grid, zero_one_loss, counts)
    assert counts[grid == best] == counts.max()


def test_losses_by_hand():
    assert [expected_loss(1, [1, 3, 3, -2], loss) for loss in LOSSES] == [17 / 4, 7 / 4, 3 / 4]
    assert expected_loss(1, [3, 1, -2], absolute_loss, weights=[2, 1, 1]) == approx(7 / 4)


def test_error_is_guess_minus_truth():
    assert expected_loss(5, [1, 2], lambda error: error) == 3.5


def test_three_losses_give_the_globes_three_estimates():
    grid = np.linspace(0, 1, 1001)
    posterior = inference.grid_posterior(24, 36, grid, np.ones(1001))
    guesses = [inference.best_guess(grid[600:700], grid, loss, posterior) for loss in LOSSES]
    assert guesses == approx([0.658, 0.661, 0.667])
