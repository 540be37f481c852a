"""Draws a figure once. IPython draws it twice, the first time only to find its edges.

Nothing here imports matplotlib before a notebook has, since many assignments draw nothing.
"""

import base64
import io
import sys
from collections.abc import Collection, Iterator
from typing import TYPE_CHECKING

import numpy as np
import png

from . import __builtins__  # noqa: F401

if TYPE_CHECKING:
    from matplotlib.artist import Artist
    from matplotlib.figure import Figure

QUICK = {"compress_level": 1}
FIGURES = "matplotlib._pylab_helpers"


def as_png(figure: "Figure") -> str | None:
    from IPython.core.pylabtools import print_figure
    from matplotlib.backends.backend_agg import FigureCanvasAgg

    if not figure.axes and not figure.lines:
        return None
    canvas = figure.canvas
    if not isinstance(canvas, FigureCanvasAgg):
        canvas = FigureCanvasAgg(figure)
    canvas.draw()
    pixels = np.asarray(canvas.buffer_rgba())
    if _spills_over(figure, pixels):
        return print_figure(figure, base64=True, pil_kwargs=QUICK, metadata={"Software": None})
    # Pillow would take three times as long, to choose a filter for each row.
    (height, width, _), file = pixels.shape, io.BytesIO()
    writer = png.Writer(
        width, height, greyscale=False, alpha=True, compression=1, chunk_limit=2**15
    )
    writer.write_packed(file, (row.data for row in pixels.reshape(height, -1)))
    return base64.b64encode(file.getvalue()).decode()


def rehearse_drawing() -> None:
    """Fill matplotlib's caches, outside the shell and whatever style the notebook has set."""
    if pyplot := sys.modules.get("matplotlib.pyplot"):
        with pyplot.style.context("default"):
            figure = pyplot.Figure()
            axes = figure.add_subplot(title="$p$", xlabel="x")
            axes.plot([0, 1], label="a")
            axes.hist([0, 1])
            axes.legend()
            as_png(figure)


def flush_figures() -> None:
    """Show the open figures, as the end of a cell does."""
    if backend := sys.modules.get("matplotlib_inline.backend_inline"):
        backend.flush_figures()


def open_figures() -> set[int]:
    return set(sys.modules[FIGURES].Gcf.figs) if FIGURES in sys.modules else set()


def close_figures(but: Collection[int] = ()) -> None:
    for number in open_figures().difference(but):
        sys.modules[FIGURES].Gcf.destroy(number)


def _spills_over(figure: "Figure", pixels: np.ndarray) -> bool:
    edges = np.concatenate([pixels[0], pixels[-1], pixels[:, 0], pixels[:, -1]])
    if (edges != edges[0]).any():
        return True
    boxes = (artist.get_window_extent() for artist in _outliers(figure) if artist.get_visible())
    return not all(figure.bbox.contains(*corner) for box in boxes for corner in (box.min, box.max))


def _outliers(figure: "Figure") -> Iterator["Artist"]:
    """Yield the artists that may lie wholly outside the figure, leaving no ink on its edge."""
    yield from (*figure.legends, *figure.texts, *figure.axes)
    for axes in figure.axes:
        labels = (axes.title, axes.xaxis.label, axes.yaxis.label, *axes.texts)
        yield from (label for label in labels if label.get_text())
        yield from filter(None, [axes.get_legend()])
