"""The quadratic approximation: a normal curve fitted at the posterior's peak."""

import math
from collections.abc import Callable
from typing import NamedTuple

from .checks import InferenceError, check_positive


class Normal(NamedTuple):
    mode: float
    sd: float


def quadratic_approximation(
    log_posterior: Callable[[float], float], low: float = 0.0, high: float = 1.0
) -> Normal:
    """Climb to the one peak between `low` and `high`, and measure its curvature."""
    from scipy.optimize import minimize_scalar

    check_positive(**{"high - low": high - low})
    search = minimize_scalar(
        lambda x: -log_posterior(x), bounds=(low, high), options={"xatol": 1e-12 * (high - low)}
    )
    mode, peak = float(search.x), -float(search.fun)
    step = min(mode - low, high - mode) / 1000
    left, right = peak - log_posterior(mode - step), peak - log_posterior(mode + step)
    if not (0 < left < math.inf and 0 < right < math.inf):
        raise InferenceError(f"the posterior has no smooth peak between {low} and {high}")
    return Normal(mode, step / math.sqrt(left + right))
