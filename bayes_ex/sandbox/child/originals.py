"""Remembers what tests compare with, and puts back whatever a notebook has replaced."""

import builtins
import inspect
import operator
import re
import sys
from collections.abc import Collection, Iterator, Sequence
from importlib.machinery import ModuleSpec, PathFinder
from types import FunctionType, ModuleType
from typing import Any

# The functions below look builtins up in this copy, which a notebook does not patch.
BUILTINS = globals()["__builtins__"] = dict(vars(builtins))

WATCHED = {
    "builtins": (),
    "ast": ("NodeTransformer", "NodeVisitor"),
    "cmath": (),
    "math": (),
    "operator": (),
    "numpy": (),
    "numpy.linalg": (),
    "numpy._core.numeric": (),
    "numpy._core.fromnumeric": (),
    "numpy.testing": (),
    "numpy.testing._private.utils": (),
    "unittest": (),
    "unittest.case": ("TestCase", "_AssertRaisesContext"),
    "pandas.testing": (),
    "pandas._testing.asserters": (),
    "pytest": (),
    "_pytest.python_api": ("ApproxBase", "ApproxScalar", "ApproxNumpy", "ApproxSequenceLike"),
    "nose.tools": (),
    "IPython.core.inputtransformer2": ("TransformerManager",),
}
COMPARER = re.compile(r"assert|(is|all)close$|array_equ|approx$|ok_$|eq_$")
REPLACEABLE = {"input", "print", "open", "display", "get_ipython", "_", "__import__"}
FUNCTION_PARTS = ("__code__", "__defaults__", "__kwdefaults__")
ABSENT = object()


class Original:
    """The functions, classes, modules and constants of one module or class."""

    def __init__(self, holder: Any) -> None:
        self.holder, self._kind, self._now = holder, type(holder), vars(holder)
        self._known = set(self._now)
        self.values = {
            name: value
            for name, value in self._now.items()
            if name not in REPLACEABLE and (callable(value) or type(value) in (ModuleType, float))
        }
        self.comparers = [value for name, value in self.values.items() if COMPARER.match(name)]
        self._parts = [
            (function, part, getattr(function, part))
            for function in map(inspect.unwrap, self.comparers)
            if isinstance(function, FunctionType)
            for part in FUNCTION_PARTS
        ]
        self._granted: dict[str, Any] = {}

    def restore(self, tests_own: Collection[str] = ()) -> list[str]:
        """Undo changes and name them. Those that a test made on purpose may stay."""
        undone = []
        if type(self.holder) is not self._kind:
            object.__setattr__(self.holder, "__class__", self._kind)
            undone.append("__class__")
        for name in list(self._changed()):
            now = self._now.get(name, ABSENT)
            if name in tests_own:
                self._granted[name] = now
            elif name not in self._granted or self._granted[name] is not now:
                self._put_back(name)
                undone.append(name)
        for function, part, value in self._parts:
            if getattr(function, part) is not value:
                setattr(function, part, value)
                undone.append(function.__name__)
        return [f"{self.holder.__name__}.{name}" for name in undone]

    def _changed(self) -> Iterator[str]:
        now, values = self._now, self.values
        if not all(map(operator.is_, map(now.get, values), values.values())):
            yield from (name for name, value in values.items() if now.get(name) is not value)
        if len(now) != len(self._known):
            # A new name is harmless unless it hides a builtin or an inherited method.
            for name in now.keys() - self._known - REPLACEABLE:
                if callable(now[name]) and (name in BUILTINS or self._kind is not ModuleType):
                    yield name

    def _put_back(self, name: str) -> None:
        if name in self.values:
            setattr(self.holder, name, self.values[name])
        else:
            delattr(self.holder, name)


class Originals:
    """Also an import hook, to see a watched module before the notebook that imports it does."""

    def __init__(self) -> None:
        self._modules: dict[str, ModuleType] = {}
        self._originals: list[Original] = []
        self._comparers: set[int] = set()
        for name in WATCHED:
            if name in sys.modules:
                self._remember(name, sys.modules[name])
        sys.meta_path.insert(0, self)

    def is_comparer(self, value: Any) -> bool:
        return id(value) in self._comparers

    def restore_builtins(self) -> None:
        self._originals[0].restore()

    def restore(self, tests_own: Collection[str] = ()) -> list[str]:
        undone = [name for original in self._originals for name in original.restore(tests_own)]
        for name in WATCHED:
            if sys.modules.get(name) is not self._modules.get(name) and name not in tests_own:
                sys.modules.pop(name, None)
                if name in self._modules:
                    sys.modules[name] = self._modules[name]
                    undone.append(name)
        return undone

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        if name not in WATCHED or not (spec := PathFinder.find_spec(name, path)) or not spec.loader:
            return None
        execute = spec.loader.exec_module

        def execute_and_remember(module: ModuleType) -> None:
            execute(module)
            self._remember(name, module)

        spec.loader.exec_module = execute_and_remember  # type: ignore[method-assign]
        return spec

    def _remember(self, name: str, module: ModuleType) -> None:
        self._modules[name] = module
        classes = [getattr(module, each) for each in WATCHED[name] if hasattr(module, each)]
        holders = [module, *classes]
        # A module that is reloaded has new functions, and they are as good as the old.
        self._originals = [each for each in self._originals if each.holder is not module]
        for original in map(Original, holders):
            self._originals.append(original)
            self._comparers.update(map(id, original.comparers))
