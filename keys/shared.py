"""What the keys have in common. Like a key, it stays with the instructor."""

from typing import Any

import numpy as np
from scipy import special

Rng = np.random.Generator
Array = np.ndarray
Args = tuple[Any, ...]

# The tolerances that pass any rounding to so many decimals.
ONE_DECIMAL, TWO_DECIMALS, THREE_DECIMALS, FOUR_DECIMALS = 6e-2, 6e-3, 6e-4, 6e-5


def near(answer: Any, other: Any) -> bool:
    """Say whether two numbers or arrays agree to three decimals."""
    return bool(np.allclose(answer, other, rtol=0, atol=THREE_DECIMALS))


def normalised(weights: Array) -> Array:
    return weights / weights.sum()


def log_normal(x: Any, mean: Any, sd: Any) -> Array:
    return -0.5 * ((x - mean) / sd) ** 2 - np.log(sd) - 0.5 * np.log(2 * np.pi)


def tails(mass: float) -> Array:
    """Return the shares of the draws that lie below the two ends of a percentile interval."""
    return np.array([1 - mass, 1 + mass]) / 2


def mean_give_or_take(draws: Array, mass: float) -> Array:
    """Return the percentile interval that the draws would have if they were normal."""
    return np.mean(draws) + special.ndtri(tails(mass)) * np.std(draws)


def are_quantiles(values: Any, draws: Array, shares: Any, leeway: int) -> bool:
    """Say whether each value has its share of the draws below it, give or take `leeway` draws."""
    ranks = np.round(np.multiply(shares, len(draws))).astype(int)
    lowest, highest = np.sort(draws).take([ranks - leeway, ranks + leeway - 1], mode="clip")
    return bool(np.all((lowest - THREE_DECIMALS <= values) & (values <= highest + THREE_DECIMALS)))
