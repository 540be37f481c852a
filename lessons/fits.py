"""Reads PyMC's models and fits, for the self-checks and the grader, on PyMC 5 and 6 alike."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from bayes_kit.forms import Numbers

model_form = Numbers("a `pm.Model` whose one continuous unknown is a probability", (None,))
fit_form = Numbers("a fit, as `pm.sample` or Bambi's `fit` returns it", (7,))


def as_fit(**groups: dict[str, Any]) -> Any:
    """Return a fit with these groups of arrays, of the kind that the installed ArviZ uses."""
    import arviz as az

    return az.from_dict(**groups) if az.__version__.startswith("0.") else az.from_dict(groups)


def arrays_in(fit: Any, group: str) -> dict[str, np.ndarray]:
    """Return the variables of one group of a fit, or none if it lacks that group."""
    variables = getattr(fit, group).data_vars if hasattr(fit, group) else {}
    return {name: variable.to_numpy() for name, variable in variables.items()}


def unreadable(answer: Any) -> Any:
    """Return something that no form reads. None stays, as the sign of a missing `return`."""
    return None if answer is None else object()


def log_curve(model: Any, points: Sequence[float]) -> Any:
    """Return a model's log density at each point less that at 0.5, whatever its names."""
    import pymc as pm
    import pytensor
    from pymc.logprob.utils import ParameterValueError
    from pymc.model.transform.conditioning import remove_value_transforms

    if not isinstance(model, pm.Model):
        return unreadable(model)
    model = remove_value_transforms(model)
    plain = pytensor.compile.mode.Mode("py", None)  # so few values do not repay optimising
    # A discrete unknown is a likelihood without its data, which sums out of the posterior.
    unknowns = [rv for rv in model.free_RVs if rv.dtype.startswith("float")]
    if len(unknowns) != 1 or np.prod(shape := unknowns[0].shape.eval(mode=plain)) != 1:
        return unreadable(model)
    density = model.logp([*unknowns, *model.observed_RVs, *model.potentials])
    value = model.rvs_to_values[unknowns[0]]
    compiled = pytensor.function([value], density, mode=plain, on_unused_input="ignore")

    def at(p: float) -> float:
        try:
            return compiled(np.full(shape, p))
        except ParameterValueError:  # such as a probability above 1
            return -np.inf

    with np.errstate(all="ignore"):
        return np.array([at(p) for p in points]) - at(0.5)


def as_curve(build: Callable[..., Any], points: Sequence[float] = (0.2, 0.8)) -> Callable[..., Any]:
    return lambda *data: log_curve(build(*data), points)


def draws_of(fit: Any, name: str = "p") -> np.ndarray:
    """Return a row for each chain, of `name` or else of the first continuous variable."""
    variables = {k: v for k, v in arrays_in(fit, "posterior").items() if v.dtype.kind == "f"}
    draws = variables.get(name, next(iter(variables.values())))
    return draws.reshape(len(draws), -1)


def recorded_weights(fit: Any, log_odds: np.ndarray) -> list[float]:
    """Return a, b and c if the sampler recorded this log density, and otherwise zeros.

    NUTS works on the log-odds x of p. The density is a log p + b log(1 - p) - c x² / 2, and a
    constant. A beta prior adds to a and b, and a normal prior on x has the precision c.
    """
    x, heights = log_odds, np.ravel(arrays_in(fit, "sample_stats").get("lp", []))
    if len(heights) != len(x) or len(set(x)) < 10 or not np.isfinite([x, heights]).all():
        return [0, 0, 0]
    terms = np.column_stack([-np.logaddexp(0, -x), -np.logaddexp(0, x), -x * x / 2, x**0])
    weights = np.linalg.lstsq(terms, heights, rcond=None)[0]
    is_exact = weights[0] + weights[1] > 0 and np.abs(terms @ weights - heights).max() < 1e-9
    return (weights[:3].round(3) + 0).tolist() if is_exact else [0, 0, 0]


def in_brief(fit: Any, name: str = "p") -> Any:
    """Return the draws' mean, sd and number, whether there were data, and the recorded weights."""
    if not hasattr(fit, "posterior"):
        return unreadable(fit)
    draws = draws_of(fit, name).ravel()
    with np.errstate(all="ignore"):
        log_odds = np.log(draws) - np.log1p(-draws) if name == "p" else draws
    has_data = bool(arrays_in(fit, "observed_data"))
    return [draws.mean(), draws.std(), draws.size, has_data, *recorded_weights(fit, log_odds)]


def intercept_in_brief(fit: Any) -> Any:
    return in_brief(fit, "Intercept")


def on_draws(answer: Callable[..., Any], name: str = "p") -> Callable[..., Any]:
    """Let a function of a fit take an array of draws of `name`, and return xarray's containers."""

    def call(draws: np.ndarray, *rest: Any) -> Any:
        result = answer(as_fit(posterior={name: draws}), *rest)
        if hasattr(result, "data_vars"):
            return np.array([variable.to_numpy() for variable in result.data_vars.values()])
        return result

    return call


def on_intercepts(answer: Callable[..., Any]) -> Callable[..., Any]:
    return on_draws(answer, "Intercept")
