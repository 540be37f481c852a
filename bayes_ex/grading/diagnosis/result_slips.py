"""Some slips show in what an answer gives, whatever the question and however it is written."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from itertools import combinations
from typing import Any

import numpy as np

from ...kit.forms import Numbers
from ...kit.result_changes import ARITHMETIC, LAYOUTS, Undo, safely
from ...questions import Attempt, Case, Mistake, Question
from ...questions.evidence import attempt
from ...results import Cause
from .edit_kinds import EditKind
from .examiners import fault_in, is_exactly, is_round, numbers_in

Tried = Mapping[Case, Attempt]

SHORT = (
    "An entry too few",
    "The entries are right, but the {} is missing. Python counts from 0, and a range stops "
    "before its end.",
)
ROUNDED = "Rounded too far", "This is the right number with too few digits. Do not round it."
CONSTANT = (
    "The same result for any input",
    "The function gives one result whatever it is given, so it does not really use its arguments.",
)
NOTHING = "No `return`", "The function gives back None. It has to `return` its result."


def without_result(question: Question, tried: Tried) -> tuple[Cause, ...]:
    """Recognise a function that returns nothing on any case."""
    given = tried.values()
    if not question.is_called or any(each.error or each.value is not None for each in given):
        return ()
    return (Cause(*(EditKind.PRINT.value if all(each.printed for each in given) else NOTHING)),)


def ignores_arguments(tried: Tried) -> bool:
    """Tell whether a function gives the very same on several cases."""
    given = list(tried.values())
    if len(given) < 3 or any(each.error for each in given):
        return False
    with suppress(TypeError, ValueError):
        return all(np.array_equal(each.value, given[0].value, equal_nan=True) for each in given)
    return False


def slips_in(question: Question, tried: Tried) -> tuple[Cause, ...]:
    """Return the slip, or the two listed mistakes, that account for the result on every case."""
    if not isinstance(question.form, Numbers) or any(given.error for given in tried.values()):
        return ()
    with np.errstate(all="ignore"):
        return next(SlipSearch(question, tried).explanations(), ())


class SlipSearch:
    """It compares what an answer gave on its cases with what the key's functions give."""

    def __init__(self, question: Question, tried: Tried) -> None:
        self._question, self._tried = question, tried
        self._mistakes = [each for each in question.possible_mistakes if not each.when]
        self._arrays = {case: _array(given.value) for case, given in tried.items()}

    def explanations(self) -> Iterator[tuple[Cause, ...]]:
        question = self._question
        for undo, name, explanation in LAYOUTS:
            if all(self._passes(case, safely(undo, g.value)) for case, g in self._tried.items()):
                yield (Cause(name, explanation),)
        if any(array is None for array in self._arrays.values()):
            return
        for cut, end in ((slice(1, None), "first"), (slice(-1), "last")):
            if self._equals(lambda case, cut=cut: self._of(question.reference, case)[cut], 3):  # type: ignore[misc]
                yield (Cause(SHORT[0], SHORT[1].format(end)),)
        if self._is_rounded():
            yield (Cause(*ROUNDED),)
        yield from self._undone([None])
        yield from self._pairs()
        yield from self._undone(self._mistakes)

    def _passes(self, case: Case, value: Any) -> bool:
        return value is not None and not fault_in(self._question, case, Attempt(value))

    def _of(self, function: Callable[..., Any], case: Case) -> Any:
        return _array(self._question.given_by(function, case).value)

    def _equals(
        self, make: Callable[[Case], Any], fewest: int = 1, undo: Undo = np.asarray
    ) -> bool:
        """Tell whether the answer is exactly what `make` gives, and too particular for chance."""
        made = []
        for case, array in self._arrays.items():
            made.append(safely(make, case))
            if not is_exactly(safely(undo, array), made[-1]):
                return False
        numbers = {float(number) for array in made for number in array.flat[:4]}
        return len(numbers) >= fewest and (len(numbers) > 2 or not all(map(is_round, numbers)))

    def _is_rounded(self) -> bool:
        def rounded(digits: int) -> bool:
            pairs = ((a, self._of(self._question.reference, c)) for c, a in self._arrays.items())
            return all(
                right is not None and is_exactly(array, right.round(digits))
                for array, right in pairs
            )

        # A guess of 0.5 is as likely as a rounding, so one number needs two digits.
        sizes = [array.size for array in self._arrays.values() if array is not None and array.any()]
        is_guess = sum(sizes) < 2 and all(
            is_round(a.flat[0]) for a in self._arrays.values() if a is not None
        )
        return bool(sizes) and not is_guess and any(map(rounded, range(1, 6)))

    def _undone(self, mistakes: list[Mistake] | list[None]) -> Iterator[tuple[Cause, ...]]:
        """Yield each slip of arithmetic that turns the right result, or a mistake's, into this."""
        for mistake in mistakes:
            function = mistake.wrong if mistake else self._question.reference
            for undo, name, explanation in ARITHMETIC:
                is_typed = not mistake and self._is_typed(undo)
                if is_typed or self._equals(lambda case, f=function: self._of(f, case), undo=undo):  # type: ignore[misc]
                    slip = Cause(name, explanation)
                    yield (one_of_two(mistake), one_of_two(slip)) if mistake else (slip,)

    def _is_typed(self, undo: Undo) -> bool:
        """A value that was rounded by hand can show a slip too, if it has three digits."""
        (case, array), *others = self._arrays.items()
        if others or array is None or self._question.verify:
            return False
        has_digits = any(float(f"{number:.2g}") != number for number in array.flat[:4])
        undone, right = safely(undo, array), self._of(self._question.reference, case)
        return has_digits and self._passes(case, undone) and np.allclose(undone, right, rtol=2e-3)

    def _pairs(self) -> Iterator[tuple[Cause, ...]]:
        """Yield the pairs of listed mistakes that give this result when both are made."""
        for one, other in combinations(self._mistakes, 2):
            if one.name != other.name and any(map(self._equals, self._together(one, other))):
                yield one_of_two(one), one_of_two(other)

    def _together(self, one: Mistake, other: Mistake) -> Iterator[Callable[[Case], Any]]:
        """Mistakes in different terms add up, and those in different factors multiply.

        One that only misreads the arguments can be made before the other.
        """

        def results(case: Case) -> list[Any]:
            return [self._of(f, case) for f in (one.wrong, other.wrong, self._question.reference)]

        def added(case: Case) -> Any:
            a, b, right = results(case)
            return a + b - right

        def multiplied(case: Case) -> Any:
            a, b, right = results(case)
            product = np.where(right == 0, a + b, a * b / right)
            is_masses = all(x.size > 1 and abs(x.sum() - 1) < 1e-9 for x in (a, b, right))
            return product / product.sum() if is_masses else product

        yield from (added, multiplied)
        for first, then in ((one, other), (other, one)):
            if misread := self._misreading(first):
                yield lambda case, f=then.wrong, m=misread: _array(attempt(f, m(case.args)).value)  # type: ignore[misc]

    def _misreading(self, mistake: Mistake) -> Undo | None:
        """Return the change of arguments that makes the reference give a mistake's results."""
        cases, reference = list(self._tried)[:3], self._question.reference

        def fits(change: Undo, case: Case) -> bool:
            given = safely(lambda args: _array(attempt(reference, change(args)).value), case.args)
            return is_exactly(given, self._of(mistake.wrong, case))

        def find() -> Undo | None:
            changes = _changes(len(cases[0].args))
            return next((c for c in changes if all(fits(c, case) for case in cases)), None)

        return self._question.kept(f"misreading {self._question.mistakes.index(mistake)}", find)


def _changes(count: int) -> Iterator[Undo]:
    for i, j in combinations(range(count), 2):
        yield lambda a, i=i, j=j: (*a[:i], a[j], *a[i + 1 : j], a[i], *a[j + 1 :])  # type: ignore[misc]
    for i in range(count):
        yield lambda a, i=i: (*a[:i], 1 - a[i], *a[i + 1 :])  # type: ignore[misc]


def one_of_two(slip: Mistake | Cause, line: str = "") -> Cause:
    """An explanation may say that the rest is right, which is not so beside a second slip."""
    return Cause(slip.name, f"If this were the only slip: {slip.explanation}", line)


def _array(value: Any) -> np.ndarray | None:
    array = None if isinstance(value, str) else numbers_in(value)
    return array if array is not None and array.size else None
