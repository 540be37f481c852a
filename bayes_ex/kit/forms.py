"""The forms that answers take. The self-check and the grader read answers with this same code."""

import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

# Rounding by hand to three decimals must not break a rule.
SLACK = 5e-3

Rule = tuple[Callable[[np.ndarray], Any], str]


class Unreadable(ValueError):
    """The answer is not of the kind asked for. The text completes "Could not read it: ..."."""


@dataclass(frozen=True)
class Numbers:
    """A number, or an array of `shape`, in which None stands for any length."""

    description: str
    shape: tuple[int | None, ...] = ()
    rules: tuple[Rule, ...] = ()
    fractions: bool = False  # then 100 times the answer is taken for a percentage
    normalised: bool = False  # then only the proportions count

    def of(self, *shape: int | None) -> "Numbers":
        """The same form with a set shape, such as `masses.of(5)`."""
        return replace(self, shape=shape)

    def read(self, value: Any) -> np.ndarray:
        array = self._shaped(self._numeric(value))
        return array / array.sum() if self.normalised and array.sum() > 0 else array

    def flaw(self, answer: np.ndarray) -> str:
        """The first property that a readable answer breaks, if any."""
        if np.isnan(answer).any():
            return "it holds nan, which comes from 0 / 0 or from numbers too small to store"
        return next((complaint for holds, complaint in self.rules if not np.all(holds(answer))), "")

    def _numeric(self, value: Any) -> np.ndarray:
        if value is None:
            raise Unreadable(f"it is None, not {self.description}")
        if isinstance(value, str):
            raise Unreadable(f"it is text, not {self.description}")
        try:
            if isinstance(value, Iterable) and not isinstance(value, Mapping | set):
                return self._gathered(value)
            return np.asarray(float(value))
        except Unreadable:
            raise
        except (TypeError, ValueError, OverflowError):
            raise Unreadable(f"it is not {self.description}") from None

    def _gathered(self, values: Any) -> np.ndarray:
        if not hasattr(values, "__array__"):
            values = list(values)
            if all(isinstance(item, int | float | np.number) for item in values):
                return np.array(values, dtype=float)
            return np.array([self._numeric(item).squeeze() for item in values])
        array = np.asarray(values)
        return array.astype(float) if array.dtype.kind in "biuf" else self._numeric(array.tolist())

    def _shaped(self, array: np.ndarray) -> np.ndarray:
        if array.ndim != len(self.shape):
            array = np.array(array.squeeze(), ndmin=len(self.shape))
        if array.ndim != len(self.shape):
            raise Unreadable(f"it {size_of(array)}, but should be {self.description}")
        wanted = tuple(n or found for n, found in zip(self.shape, array.shape, strict=True))
        if array.shape != wanted:
            raise Unreadable(f"it {size_of(array)} instead of {' × '.join(map(str, wanted))}")
        if not array.size:
            raise Unreadable(f"it is empty, but should be {self.description}")
        return array


def size_of(array: np.ndarray) -> str:
    if array.size == 1:
        return "is a single number"
    return f"has {' × '.join(map(str, array.shape))} numbers"


@dataclass(frozen=True)
class OneOf:
    """One of some words or letters, in any letter case."""

    options: tuple[str, ...]
    synonyms: tuple[tuple[str, str], ...] = field(default=(), kw_only=True)

    def also(self, synonyms: Mapping[str, str]) -> "OneOf":
        """The same form with other names for its options, such as `also({"MAP": "mode"})`."""
        return replace(self, synonyms=(*self.synonyms, *synonyms.items()))

    @property
    def description(self) -> str:
        return "one of " + ", ".join(f'"{option}"' for option in self.options)

    def read(self, value: Any) -> Any:
        return self._option(value)

    def _option(self, value: Any) -> str:
        if isinstance(value, np.ndarray):
            value = value.tolist()
        if isinstance(value, list | tuple | set) and len(value) == 1:
            (value,) = value
        if isinstance(value, str) and value in self.options:
            return str(value)
        said = {_plain(value)}
        if isinstance(value, bool | np.bool_):
            said.add("yes" if value else "no")
        for word, option in [*((option, option) for option in self.options), *self.synonyms]:
            if _plain(word) in said:
                return option
        raise Unreadable(f"it is not {self.description}")

    def flaw(self, answer: Any) -> str:
        return ""


@dataclass(frozen=True)
class SomeOf(OneOf):
    """Any number of the options, in any order."""

    @property
    def description(self) -> str:
        return "a list of any of " + ", ".join(f'"{option}"' for option in self.options)

    def read(self, value: Any) -> Any:
        chosen = value.split(",") if isinstance(value, str) else value
        if isinstance(value, Mapping):  # its keys alone would count {"a": False} as chosen
            raise Unreadable(f"it is a dictionary, not {self.description}")
        try:
            return sorted({self._option(option) for option in chosen})
        except (TypeError, Unreadable):
            raise Unreadable(f"it is not {self.description}") from None


@dataclass(frozen=True)
class Matching(OneOf):
    """A dictionary that gives each label one of the options."""

    labels: tuple[str, ...]

    @property
    def description(self) -> str:
        return f"a dictionary that gives each of {', '.join(self.labels)} {super().description}"

    def read(self, value: Any) -> Any:
        try:
            given = {_plain(label): option for label, option in value.items()}
            return {label: self._option(given[_plain(label)]) for label in self.labels}
        except (AttributeError, KeyError, Unreadable):
            raise Unreadable(f"it is not {self.description}") from None


def _plain(word: Any) -> str:
    """A sign or a decimal point stays, since "-1", "1" and ".1" are different options."""
    spaced = re.sub(r"_|(?<=\w)-(?=\w)", " ", str(word))
    return " ".join(spaced.split()).lstrip("()").rstrip("().").casefold()


def one_of(*options: str) -> OneOf:
    return OneOf(options)


def some_of(*options: str) -> SomeOf:
    return SomeOf(options)


def matching(labels: Iterable[str], options: Iterable[str]) -> Matching:
    return Matching(tuple(options), tuple(labels))


Form = Numbers | OneOf

_NOT_NEGATIVE: Rule = (lambda x: x >= -1e-9, "it cannot be negative")
_AT_MOST_ONE: Rule = (lambda x: x <= 1 + 1e-9, "a probability cannot be more than 1")
_WHOLE: Rule = (lambda x: np.isclose(x, np.round(x)), "a count is a whole number")
_SUMS_TO_ONE: Rule = (lambda x: abs(x.sum() - 1) <= SLACK, "the probabilities do not sum to 1")
_IN_ORDER: Rule = (lambda x: x[0] <= x[1], "the low end of an interval comes first")
_POSITIVE: Rule = (lambda x: x > 0, "both shape parameters of a beta are above 0")

number = Numbers("a number")
numbers = Numbers("a list or array of numbers", (None,))
table = Numbers("a table of numbers", (None, None))
pair = Numbers("a pair of numbers", (2,))
count = Numbers("a whole number", (), (_NOT_NEGATIVE, _WHOLE))
counts = replace(count, description="a list or array of whole numbers", shape=(None,))
probability = Numbers("a probability", (), (_NOT_NEGATIVE, _AT_MOST_ONE), fractions=True)
probabilities = replace(probability, description="a list or array of probabilities", shape=(None,))
masses = replace(probabilities, rules=(_NOT_NEGATIVE, _SUMS_TO_ONE))
weights = Numbers("a list or array of weights", (None,), (_NOT_NEGATIVE,), normalised=True)
interval = Numbers("an interval (low, high)", (2,), (_IN_ORDER,), fractions=True)
beta_shapes = Numbers("a pair (a, b)", (2,), (_POSITIVE,))
