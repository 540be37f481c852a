"""A long failing input is thinned out, so that a student can read it and run it again."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from ...questions import Case, Question
from .examiners import fault_in

LONG = 12  # entries
LENGTHS = (4, 8, 16, 40, 100)


def smaller_cases(question: Question, case: Case) -> Iterator[Case]:
    """Yield ever longer thinnings of `case` on which the reference still gives a right answer."""
    longest = max(map(_length, case.args), default=0)
    for length in (length for length in LENGTHS if 2 * length <= longest):
        args = tuple(
            _thinned(a, longest // length) if _length(a) == longest else a for a in case.args
        )
        smaller = Case(args, case.part)
        right = question.given_by(question.reference, smaller)
        if not right.error and question.is_sound(right) and not fault_in(question, smaller, right):
            yield smaller


def is_long(case: Case) -> bool:
    return any(_length(argument) > LONG for argument in case.args)


def _length(argument: Any) -> int:
    if isinstance(argument, np.ndarray) and argument.ndim and argument.dtype.kind in "biuf":
        return argument.shape[-1]
    return 0


def _thinned(array: np.ndarray, stride: int) -> np.ndarray:
    kept = array[..., ::stride].copy()
    is_masses = array.dtype.kind == "f" and abs(array.sum() - 1) < 1e-9 and kept.sum() > 0
    return kept / kept.sum() if is_masses else kept
