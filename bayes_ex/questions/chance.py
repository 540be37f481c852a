"""Statistical tests for keys. Each rejects a right answer with probability at most `RISK`.

A key can run 100 of them and still fail a right answer less than once in a million.
"""

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

RISK = 1e-8


def count_fits(count: int, trials: int, probability: float) -> bool:
    """Could `count` successes come from independent trials? An exact binomial test."""
    at_most = special.bdtr(count, trials, probability)
    at_least = special.bdtrc(count - 1, trials, probability) if count else 1
    return bool(min(at_most, at_least) > RISK / 2)


def draws_fit(draws: ArrayLike, cdf: Callable[[np.ndarray], np.ndarray]) -> bool:
    """Could independent draws come from the continuous distribution with this `cdf`?"""
    ordered = cdf(np.sort(draws))
    steps = np.arange(len(ordered) + 1) / len(ordered)
    return bool(
        max(np.max(steps[1:] - ordered), np.max(ordered - steps[:-1])) <= _band(len(ordered))
    )


def frequencies_fit(counts: ArrayLike, probabilities: ArrayLike) -> bool:
    """Could independent draws fall into ordered categories with these `counts`?"""
    total = np.sum(counts)
    return bool(np.max(abs(np.cumsum(counts) / total - np.cumsum(probabilities))) <= _band(total))


def _band(draws: int) -> float:
    # The Dvoretzky–Kiefer–Wolfowitz bound holds at every sample size.
    return float(np.sqrt(np.log(2 / RISK) / (2 * draws)))
