"""Pictures of a bag of marbles: the tree of possible draws, and tables of the student's counts."""

from collections.abc import Callable
from itertools import product
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from bayes_kit import forms
from bayes_kit.pictures import BLUE, GREY, ORANGE, Menu, Slider, explore, picture
from bayes_kit.ps2_numbers import BAG, DRAWS, NEXT_DRAW

FILL = {"B": BLUE, "W": "white"}
INK = "#222222"


def tree(blue: int, bag_size: int, draws: str) -> Figure:
    """The tree of possible draws, in rings. Paths that disagree with the data are faded."""
    bag = _bag(blue, bag_size)
    side = 3.6 if bag_size ** len(draws) < 20 else 5.2
    figure = Figure(figsize=(side, side + 0.3))
    axes = figure.subplots()
    for depth in range(1, len(draws) + 1):
        for path in product(range(bag_size), repeat=depth):
            alive = all(seen in (bag[m], "?") for m, seen in zip(path, draws, strict=False))
            _twig(axes, path, bag, alive)
    reach = len(draws) + 0.2
    axes.set(xlim=(-reach, reach), ylim=(-reach, reach), aspect="equal")
    shown = f"paths that give {draws}" if draws.strip("?") else "all paths"
    axes.set_title(f"{blue} blue and {bag_size - blue} white: {shown}")
    axes.set_axis_off()
    return figure


show_tree = picture(tree)


def _bag(blue: int, bag_size: int) -> str:
    return "B" * blue + "W" * (bag_size - blue)


def _twig(axes: Axes, path: tuple[int, ...], bag: str, alive: bool) -> None:
    start, end = _place(path[:-1], len(bag)), _place(path, len(bag))
    ink, fill = (INK, FILL) if alive else ("#d5d8dc", FILL | {"B": "#cfe3f0"})
    axes.plot(*zip(start, end, strict=True), color=ink, lw=1.5 if alive else 0.8, zorder=alive)
    axes.plot(*end, "o", ms=18 - 3 * len(path), mfc=fill[bag[path[-1]]], mec=ink)


def _place(path: tuple[int, ...], bag_size: int) -> tuple[float, float]:
    """Each marble has an equal slice of its parent's angle, less a gap between families."""
    middle, width = 0.5, 1.0
    for marble in path:
        width /= bag_size
        middle += (marble - (bag_size - 1) / 2) * width
        width *= 0.88
    return len(path) * np.sin(2 * np.pi * middle), len(path) * np.cos(2 * np.pi * middle)


def explore_tree() -> None:
    def own_tree(blue: int, draws: str) -> Figure:
        """The tree of draws from the bag. Paths that disagree with the data are faded."""
        return tree(blue, BAG, draws)

    explore(
        own_tree,
        blue=Slider("Blue marbles", 0, BAG, 1, 1),
        draws=Menu("Draws", ("B", "BW", DRAWS, "BBB", "WBW"), DRAWS),
    )


def explore_ways(ways_table: Callable[[int, str], Any]) -> None:
    def ways(bag_size: int, draws: str) -> Figure:
        """A table of your counts of ways, with a row for each conjecture."""
        return _table(bag_size, {f"Ways to draw {draws}": ways_table(bag_size, draws)})

    explore(
        ways,
        bag_size=Slider("Marbles in the bag", 2, 10, 1, BAG),
        draws=Menu("Draws", ("B", "BBB", DRAWS, DRAWS + NEXT_DRAW, "WWWB", "BWBWBW"), DRAWS),
    )


@picture
def show_update(
    prior_ways: Callable[[], Any], update_ways: Callable[..., Any], draw: str
) -> Figure:
    """A table of your counts before and after one more draw."""
    before = _counts(prior_ways)
    after = update_ways(before.copy(), draw)
    return _table(len(before) - 1, {"Prior count": before, f"Count after another {draw}": after})


@picture
def show_plausibilities(ways: Callable[[], Any], plausibilities: Callable[..., Any]) -> Figure:
    """A table of your counts and their plausibilities."""
    counts = _counts(ways)
    shares = plausibilities(counts.copy())
    return _table(len(counts) - 1, {"Ways": counts, "Plausibility": shares})


def _counts(answer: Callable[[], Any]) -> np.ndarray:
    try:
        return forms.counts.read(answer()).round().astype(int)
    except NameError:
        # A skipped value leaves its name undefined, where a skipped function raises this.
        raise NotImplementedError from None


def _table(bag_size: int, columns: dict[str, Any]) -> Figure:
    """A row for each conjecture, with bars for the last column."""
    rows = np.arange(bag_size + 1)
    figure = Figure(figsize=(4 + 1.9 * len(columns), 0.34 * (len(rows) + 1.5)))
    widths = [2, *[1.9] * len(columns), 2]
    bags, *cells, bars = figure.subplots(1, len(widths), sharey=True, width_ratios=widths)
    for blue in range(bag_size + 1):
        fills = [FILL[marble] for marble in _bag(blue, bag_size)]
        across = np.arange(bag_size) - (bag_size - 1) / 2
        bags.scatter(across, [blue] * bag_size, s=110, c=fills, edgecolors=INK)
    bags.set(title="Conjecture", xlim=(-5.3, 5.3), ylim=(bag_size + 0.5, -0.5))
    for axes, (title, column) in zip(cells, columns.items(), strict=True):
        values = forms.numbers.of(len(rows)).read(column)
        for row, value in enumerate(values):
            axes.text(0.5, row, f"{round(value, 3):,.12g}", ha="center", va="center", size=11)
        axes.set_title(title)
    bars.barh(rows, values, color=ORANGE, height=0.55)
    for axes in figure.axes:
        axes.axhline(-0.5, color=GREY, lw=1, clip_on=False)
        axes.set_axis_off()
    return figure
