"""The quadratic approximation is a normal curve fitted at the posterior's peak."""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from .validation import InferenceError

LogDensity = Callable[[Any], Any]


class Normal(NamedTuple):
    mode: float
    sd: float


def quadratic_approximation(
    log_posterior: LogDensity, low: float = 0.0, high: float = 1.0
) -> Normal:
    """Find the peak of the function `log_posterior` between `low` and `high`, and fit it.

    The sd is 1 / sqrt(−f″) at the mode, with f″ taken from a central difference. A peak at an
    edge, or a cusp, has no such curve and raises.
    """
    if not -math.inf < low < high < math.inf:
        raise InferenceError(f"the search needs a finite range, not {low} to {high}")
    mode = _climb(log_posterior, low, high)
    peak = float(log_posterior(mode))

    def drop(step: float) -> float:
        return peak - float(log_posterior(mode - step) + log_posterior(mode + step)) / 2

    step = min(mode - low, high - mode) / 100
    while drop(step) > 0.001:
        step /= 2
    # A parabola drops a quarter as far in half the distance; an edge or a cusp does not.
    if not (drop(step) > 1e-12 and math.isclose(drop(step), 4 * drop(step / 2), rel_tol=0.01)):
        raise InferenceError(f"the posterior has no smooth peak between {low} and {high}")
    return Normal(mode, step / math.sqrt(2 * drop(step)))


def _climb(log_posterior: LogDensity, low: float, high: float) -> float:
    """Find the mode from a coarse grid first, so that a lesser peak cannot trap the search."""
    from scipy.optimize import minimize_scalar

    points = np.linspace(low, high, 51)
    best = np.argmax([log_posterior(x) for x in points[1:-1]])
    near = points[best], points[best + 2]
    with np.errstate(invalid="ignore"):  # the search does arithmetic on −inf, and recovers
        search = minimize_scalar(lambda x: -log_posterior(x), bounds=near, options={"xatol": 0})
    return float(search.x)
