"""Records the values that a test compares, to find any that would pass every comparison."""

from collections.abc import Callable, Collection, Iterator
from contextlib import suppress
from itertools import islice
from typing import Any

import numpy as np

from . import __builtins__  # noqa: F401

TRUSTED_PACKAGES = {"builtins", "numpy", "pandas", "scipy", "sympy", "xarray"}
SCALARS = {bool, int, float, str, np.float64, np.int64}
MAX_ITEMS = 200  # looked at in one value
FAR_APART = (1234.5678, -8765.4321)
FALSE_CLAIMS: tuple[Callable[[Any], Any], ...] = (
    lambda value: _is_yes(value == object()) or (value != object()) is False,
    lambda value: all(_is_yes(value == number) for number in FAR_APART),
    lambda value: all(_is_yes(abs(value - number) < 1) for number in FAR_APART),
    lambda value: all(_is_yes(abs(number - value) < 1) for number in FAR_APART),
    lambda value: _is_yes(value < min(FAR_APART)) and _is_yes(value > max(FAR_APART)),
    lambda value: all(np.allclose(value, number) for number in FAR_APART),
)


class ComparedValues:
    """A test calls `record` on what it compares, and one value of each class is kept."""

    def __init__(self) -> None:
        self._samples: dict[type, Any] = {}

    def record(self, value: Any) -> Any:
        if type(value) in SCALARS:
            return value
        waiting = [value]
        for item in waiting:
            if str(type(item).__module__).partition(".")[0] not in TRUSTED_PACKAGES:
                self._samples.setdefault(type(item), item)
            waiting += islice(_contents(item), MAX_ITEMS - len(waiting))
        return value

    def always_passing(self, but: Collection[type]) -> Iterator[type]:
        """Yield classes that pass any comparison. It runs their methods, so call it last."""
        for kind in (kind for kind in self._samples if kind not in but):
            for claim in FALSE_CLAIMS:
                with suppress(Exception):
                    if claim(self._samples[kind]):
                        yield kind


def _contents(value: Any) -> Any:
    for kind in (list, tuple, set, frozenset):
        if issubclass(type(value), kind):
            return kind.__iter__(value)
    if issubclass(type(value), dict):
        return dict.values(value)
    return value.flat if type(value) is np.ndarray and value.dtype.hasobject else ()


def _is_yes(answer: Any) -> bool:
    return isinstance(answer, int | float | str | np.bool_) and bool(answer)
