"""Pictures of updating: the globe toss by toss, a coin again and again, and a predictive check."""

from collections.abc import Callable
from itertools import groupby
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from bayes_kit import forms
from bayes_kit.pictures import BLUE, GREY, RED, Again, Menu, Slider, explore, picture
from bayes_kit.ps3_numbers import COIN, EXPERIMENTS, FEW_FLIPS, MANY_FLIPS, SIMULATIONS, letters

GRID = np.linspace(0, 1, 201)
PRIORS = {
    "flat": np.ones_like(GRID),
    "more water than land": (GRID >= 0.5) * 1.0,
    "probably dry": (1 - GRID) ** 4,
}
ORDERS: dict[str, Callable[[np.ndarray], np.ndarray]] = {
    "as tossed": np.array,
    "reversed": np.flip,
    "lands first": np.sort,
}

Statistic = Callable[[np.ndarray], Any]


def explore_updates(update_once: Callable[..., Any], tosses: np.ndarray) -> None:
    def panels(prior: str, order: str) -> Figure:
        """A panel for each toss, with the prior dashed and your posterior solid."""
        return toss_panels(update_once, PRIORS[prior] / PRIORS[prior].sum(), tosses, order)

    explore(
        panels,
        prior=Menu("First prior", tuple(PRIORS), "flat"),
        order=Menu("Order of the tosses", tuple(ORDERS), "as tossed"),
    )


def toss_panels(
    update_once: Callable[..., Any], prior: np.ndarray, tosses: np.ndarray, order: str
) -> Figure:
    """Every order gets one scale, or the same last posterior would look like another."""
    by_order = {name: _densities(update_once, prior, put(tosses)) for name, put in ORDERS.items()}
    curves, tosses = by_order[order], ORDERS[order](tosses)
    rows = -(-len(tosses) // 3)
    figure = Figure(figsize=(8, 2 * rows))
    panels = figure.subplots(rows, 3, sharex=True, sharey=True, squeeze=False)
    for seen, axes in enumerate(panels.flat[: len(tosses)], start=1):
        axes.plot(GRID, curves[seen - 1], color=GREY, ls="--", label="prior")
        axes.plot(GRID, curves[seen], color=BLUE, lw=2, label="posterior")
        axes.set(title=letters(list(tosses[:seen])), xticks=[0, 0.5, 1])
        axes.tick_params(labelleft=True)
    panels[0, 0].set_ylim(0, 1.05 * np.max(list(by_order.values())))
    for axes in panels[:, 0]:
        axes.set_ylabel("density")
    panels[-1, 1].set_xlabel("share of water, p")
    figure.legend(*axes.get_legend_handles_labels(), loc="outside upper center", ncols=2)
    return figure


def _densities(
    update_once: Callable[..., Any], prior: np.ndarray, tosses: np.ndarray
) -> np.ndarray:
    """The first prior, and the student's posterior after each toss, per unit of p."""
    beliefs = [prior]
    for toss in tosses:
        beliefs.append(forms.numbers.read(update_once(GRID.copy(), beliefs[-1].copy(), int(toss))))
    return np.array(beliefs) / (GRID[1] - GRID[0])


def explore_coin() -> None:
    explore(
        coin,
        p=Slider("True p of heads", 0.05, 0.95, 0.05, COIN),
        latest=Again("Flip again", start=EXPERIMENTS),
    )


def coin(p: float, latest: int) -> Figure:
    """Posteriors from several experiments of a few flips, beside as many of more flips."""
    from scipy import stats

    figure = Figure(figsize=(8.5, 3.4))
    for axes, flips in zip(
        figure.subplots(1, 2, sharey=True), (FEW_FLIPS, MANY_FLIPS), strict=True
    ):
        for experiment in range(latest - EXPERIMENTS + 1, latest + 1):
            heads = np.random.default_rng([flips, experiment]).binomial(flips, p)
            # Under a flat prior, the posterior has the shape of the likelihood.
            shape = stats.binom.pmf(heads, flips, GRID)
            (curve,) = axes.plot(GRID, shape / shape.mean(), color=BLUE, alpha=0.3, lw=1.2)
        curve.set(alpha=1, linewidth=2.5, label=f"latest: {heads} of {flips} heads")
        axes.axvline(p, color=RED, ls="--", label="true p")
        axes.set(title=f"{flips} flips", xlabel="probability of heads, p", xlim=(0, 1))
        axes.legend(loc="upper right" if p <= 0.5 else "upper left")
    figure.axes[0].set(ylabel="density", ylim=(0, None))
    return figure


@picture
def show_predictive_check(switches: Statistic, tosses: np.ndarray) -> Figure:
    """Bar charts of switches and longest runs in simulated tosses, with the real ones marked."""
    figure = Figure(figsize=(8.5, 3.2))
    left, right = figure.subplots(1, 2, sharey=True)
    simulated = replicates(tosses)
    _compare(left, "switches", switches, simulated, tosses)
    _compare(right, "longest run", _longest_run, simulated, tosses)
    left.set_ylabel("share of simulations")
    return figure


def replicates(tosses: np.ndarray) -> np.ndarray:
    """Sequences like `tosses`, as the model expects them after a flat prior and those tosses.

    Pólya's urn makes them without a value of p. It starts with the tosses and one more of each
    kind, and every outcome drawn from it goes back with a copy.
    """
    rng = np.random.default_rng(0)
    urns = np.tile([0, 1, *tosses], (SIMULATIONS, 1))
    for _ in tosses:
        drawn = urns[np.arange(SIMULATIONS), rng.integers(urns.shape[1], size=SIMULATIONS)]
        urns = np.column_stack([urns, drawn])
    return urns[:, -len(tosses) :]


def _longest_run(tosses: np.ndarray) -> int:
    return max(len(list(run)) for _, run in groupby(tosses))


def _compare(
    axes: Axes, name: str, statistic: Statistic, simulated: np.ndarray, tosses: np.ndarray
) -> None:
    observed, *values = (forms.number.read(statistic(row.copy())) for row in [tosses, *simulated])
    levels, counts = np.unique(values, return_counts=True)
    axes.bar(levels, counts / len(values), color=np.where(levels == observed, RED, GREY))
    axes.set_xlabel(name)
    share = np.mean(np.array(values) >= observed)
    axes.set_title(f"Observed {name}: {observed:g} ({share:.0%} reach or pass it)", color=RED)
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
