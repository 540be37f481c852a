"""Catches the easy ways to pass an assert test with a wrong answer.

The test shares a process with the student's code, so this cannot stop a determined cheat.
"""

import builtins
import operator
import sys
import unittest
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from copy import copy
from types import FunctionType, ModuleType
from typing import Any

from ..compiled_tests import COMPARER, CompiledTest
from ..differences import DifferenceKind
from . import __builtins__, difference_log  # noqa: F401
from .always_equal import ComparedValues

WATCHED_MODULES = (
    *("builtins", "math", "numpy", "numpy.linalg", "numpy._core.numeric", "numpy.testing"),
    *("numpy.testing._private.utils", "pandas.testing", "pytest"),
)
TEST_MODULES = (*WATCHED_MODULES, "unittest", "pandas")
FREE_TO_PATCH = {"input", "print", "open", "display", "get_ipython"}
# A student may write their own `abs`, so long as it agrees with Python's on this argument.
BUILTIN_SAMPLES: dict[str, Any] = {"abs": -2.5, "round": 2.75, "all": [0, 1], "any": [0, 0]}
BUILTIN_SAMPLES |= {name: [5, 2, 7] for name in ("len", "max", "min", "sorted", "sum")}
BUILTINS = dict(vars(builtins))
SWAP_WORDS = {"settrace", "modules", "__code__", "__defaults__"}  # a test that swaps says one
DELETED = object()

Attributes = dict[tuple[Any, str], Any]  # by module or class, and name


class TamperCheck:
    """Tells a student's changes to libraries and helpers from the instructor's, which stand."""

    def __init__(self, namespace: dict[str, Any]) -> None:
        self._namespace = namespace
        self._modules = [sys.modules[name] for name in WATCHED_MODULES if name in sys.modules]
        self._trusted = {
            holder: {
                name: value
                for name, value in vars(holder).items()
                if name not in FREE_TO_PATCH and (callable(value) or type(value) is float)
            }
            for holder in (*self._modules, unittest.TestCase)
        }
        self._library = {id(value) for each in self._trusted.values() for value in each.values()}
        self._helpers: dict[str, Any] = {}
        self._names = {name: sys.modules[name] for name in TEST_MODULES if name in sys.modules}
        self._bodies = {
            value: _body(value)
            for each in self._trusted.values()
            for name, value in each.items()
            if type(value) is FunctionType and COMPARER.match(name)
        }
        self._tracer: Any = None  # the instructor's
        self._instructors_classes: set[type] = set()
        self._students_patches: Attributes = {}

    @contextmanager
    def instructors_cell(self, test: CompiledTest | None = None) -> Iterator[None]:
        """Undo the student's patches to comparing functions, and trust what the cell changes.

        A test calls the student's functions, so only the patches that it spells out are trusted.
        """
        before, names = self._patches(), dict(self._namespace)
        for holder, name in list(before):
            if COMPARER.match(name) and self._trusted[holder][name] is not DELETED:
                setattr(holder, name, self._trusted[holder][name])
                del before[holder, name]
                difference_log.note(DifferenceKind.UNDONE_PATCH, f"{holder.__name__}.{name}")
        self._undo_swaps()
        try:
            yield
        finally:
            if not test or not SWAP_WORDS.isdisjoint(test.attributes):
                self._trust_swaps()
            self._students_patches = self._patches()
            for (holder, name), value in list(self._students_patches.items()):
                is_new = (holder, name) not in before or before[holder, name] is not value
                if is_new and (not test or test.patches(name)):
                    self._trusted[holder][name] = self._students_patches.pop((holder, name))
            self._note_definitions(names)

    def suspicion(self, test: CompiledTest, compared: ComparedValues) -> str:
        """Return the reason to distrust the test that has just passed, or an empty string."""
        words = test.variables | test.attributes
        if swapped := self._swaps():
            return f"The notebook changes {swapped[0]} while the test runs."
        for holder, name in self._students_patches:
            if name in words or COMPARER.match(name):
                return f"The notebook replaces {holder.__name__}.{name}, which the test relies on."
        for name in sorted(test.variables & self._namespace.keys()):
            if self._is_impostor(name, self._namespace[name]):
                return f"The notebook redefines {name}, which the test relies on."
        for kind in compared.always_passing(but=self._instructors_classes):
            if not (kind.__module__ == "unittest.mock" and "ANY" in words):
                return f"A {kind.__name__} object passes any comparison."
        return ""

    def _swaps(self) -> list[str]:
        """Name what has been changed beneath a test: a module, a function's body or the tracer."""
        swaps = [
            name for name, module in self._names.items() if sys.modules.get(name) is not module
        ]
        swaps += [f.__name__ for f, body in self._bodies.items() if not _has_body(f, body)]
        return swaps + ["Python's tracer"] * (sys.gettrace() is not self._tracer)

    def _undo_swaps(self) -> None:
        if swaps := self._swaps():
            difference_log.note(DifferenceKind.UNDONE_PATCH, swaps[0])
            sys.settrace(self._tracer)
            sys.modules.update(self._names)
            for function, body in self._bodies.items():
                function.__code__, function.__defaults__ = body[:2]
                function.__kwdefaults__ = dict(body[2]) or None

    def _trust_swaps(self) -> None:
        if self._swaps():
            self._tracer = sys.gettrace()
            self._names = {name: sys.modules[name] for name in self._names if name in sys.modules}
            self._bodies = {function: _body(function) for function in self._bodies}

    def _patches(self) -> Attributes:
        patches = {}
        for holder, trusted in self._trusted.items():
            current = vars(holder).get
            if not all(map(operator.is_, map(current, trusted), trusted.values())):  # a quick look
                for name, value in trusted.items():
                    if current(name, DELETED) is not value:
                        patches[holder, name] = current(name, DELETED)
        return patches

    def _note_definitions(self, before: dict[str, Any]) -> None:
        for name, value in list(self._namespace.items()):
            if value is not before.get(name, DELETED):
                self._helpers.pop(name, None)
                if isinstance(value, type):
                    self._instructors_classes.add(value)
                is_watched = type(value) is ModuleType and value in self._modules
                if is_watched or (callable(value) and (COMPARER.match(name) or name in BUILTINS)):
                    self._helpers[name] = value
                    if type(value) is FunctionType:
                        self._bodies[value] = _body(value)

    def _is_impostor(self, name: str, value: Any) -> bool:
        if value is self._helpers.get(name, DELETED):
            return False
        if name in BUILTINS:
            return _disagrees_with_builtin(name, value)
        is_imported = type(value) is ModuleType or id(value) in self._library
        return name in self._helpers and not is_imported


def _body(function: FunctionType) -> tuple[Any, ...]:
    return function.__code__, function.__defaults__, dict(function.__kwdefaults__ or {})


def _has_body(function: FunctionType, body: tuple[Any, ...]) -> bool:
    code, defaults, keywords = body
    if function.__code__ is not code or function.__defaults__ is not defaults:
        return False
    return all((function.__kwdefaults__ or {}).get(name) is keywords[name] for name in keywords)


def _disagrees_with_builtin(name: str, value: Any) -> bool:
    builtin = BUILTINS[name]
    if isinstance(builtin, type) and issubclass(builtin, BaseException):
        return value is not builtin
    with suppress(Exception):  # it has no sample, or is a different thing of the same name
        sample = BUILTIN_SAMPLES[name]
        return bool(value(copy(sample)) != builtin(sample))
    return False
