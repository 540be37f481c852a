"""This finds what a piece of Python binds, changes, reads, imports and calls, without running it.

This is the one module that analyses code. It expects syntax errors and IPython's magics.
"""

import ast
import builtins
import re
import symtable
import sys
import warnings
from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property, lru_cache
from typing import NamedTuple

MAX_LENGTH = 200_000  # characters; a longer cell is pasted data, and counts as unparsed
BUILTINS = frozenset(dir(builtins))
MUTATORS = {"append", "extend", "insert", "pop", "popitem", "remove", "reverse", "sort", "clear"}
MUTATORS |= {"update", "setdefault", "add", "discard", "fill"}

Function = ast.FunctionDef | ast.AsyncFunctionDef
Definition = Function | ast.ClassDef
Comprehension = ast.ListComp | ast.SetComp | ast.DictComp | ast.GeneratorExp
Head = list[tuple[ast.AST, frozenset[str]]]  # nodes, each with the names that are local there
BLOCKS = ("body", "handlers", "cases", "orelse", "finalbody")
WORD = re.compile(r"\w+")

# IPython's own transformer takes longer to import than a class takes to repair.
_CELL_MAGIC = re.compile(r"\A(\s*)%%(?:time|capture|prun)\b.*")
_TIMED = re.compile(r"^([ \t]*(?:\w+ *= *)?)%time ", re.M)
_MAGIC = re.compile(r"^([ \t]*(?:\w+ *= *)?)(%[A-Za-z].*|![^=].*|\?.*|[\w.]+\?\??)$", re.M)
_FIRST_CODE = re.compile(r"^([ \t]*)[^\s#]", re.M)
_ATTEMPT = re.compile(r"^[ \t]*def +(\w+)|^\(?([\w, ]{1,200}?)\)? *(?::[^=\n]{1,80})?=(?!=)", re.M)
_CONTINUATION = re.compile(r"[\s)\]}]|(?:else|elif|except|finally)\b|$")


class Import(NamedTuple):
    """`from module import name`, or `import module` if the name is empty."""

    module: str
    name: str = ""

    @property
    def package(self) -> str:
        return self.module.partition(".")[0]


class _Binding(NamedTuple):
    step: ast.AST
    head: Head
    names: set[str]  # that it binds


class Code:
    """The analysis of one cell or file. Names are those of its outermost scope.

    Instances come from `analyse` and are shared, so nothing may change one or its tree.
    """

    def __init__(self, source: str, max_length: int = MAX_LENGTH) -> None:
        self.source = source
        first = _FIRST_CODE.search(source)
        self.indent = first[1] if first else ""  # IPython runs a cell that is indented as a whole
        self._python = re.sub(f"(?m)^{self.indent}", "", source) if self.indent else source
        self.tree = _parse(self._python, max_length)
        if self.tree is None and any(mark in source for mark in "%!?"):
            self._python = _without_magics(self._python)
            self.tree = _parse(self._python, max_length)
        self._steps = list(_steps(self.tree.body)) if self.tree else []
        self.has_return = ast.Return in map(type, self._steps)  # outside any function
        self.is_valid = self.tree is not None and not self.has_return

    @cached_property
    def _bindings(self) -> list[_Binding]:
        heads = ((step, list(_head(step))) for step in self._steps if self.is_valid)
        return [_Binding(step, head, _bound(step, head)) for step, head in heads]

    @cached_property
    def binds(self) -> frozenset[str]:
        """The names that it binds by any means."""
        return _union(each.names for each in self._bindings)

    @cached_property
    def assigns(self) -> frozenset[str]:
        """The names that it binds as an answer would: no placeholders, and no loop variables."""
        skipped = ast.For | ast.AsyncFor | ast.Import | ast.ExceptHandler
        plain = (each for each in self._bindings if not isinstance(each.step, skipped))
        return _union(each.names for each in plain if not _is_placeholder(each.step))

    @cached_property
    def placeholders(self) -> frozenset[str]:
        """The names that it binds only to None, to `...` or to a function that does nothing."""
        return _union(b.names for b in self._bindings if _is_placeholder(b.step)) - self.assigns

    @cached_property
    def attempts(self) -> frozenset[str]:
        """The names that it sets out to define, even if it has a syntax error."""
        if self.is_valid:
            return self.assigns | self.placeholders
        return _union((a or b).replace(",", " ").split() for a, b in _ATTEMPT.findall(self.source))

    @cached_property
    def changes(self) -> frozenset[str]:
        """The names whose values it visibly changes in place. A call may change others."""
        return _union(_changed(each.head) for each in self._bindings)

    @cached_property
    def writes(self) -> frozenset[str]:
        return self.binds | self.changes

    @cached_property
    def touches(self) -> frozenset[str]:
        """The names that it writes, or would write but for a syntax error."""
        return self.writes | self.attempts

    @cached_property
    def functions(self) -> dict[str, int]:
        """The functions that it defines, each with its number of positional parameters."""
        values = ((getattr(step, "value", step), names) for step, _, names in self._bindings)
        return {
            name: len(value.args.args)
            for value, names in values
            if isinstance(value, Function | ast.Lambda)
            for name in names
        }

    @cached_property
    def needs(self) -> frozenset[str]:
        """The names that must exist before it runs."""
        needed: set[str] = set()
        bound: set[str] = set()
        for step, head, names in self._bindings:
            read = _names(head, ast.Load) | (names if isinstance(step, ast.AugAssign) else set())
            needed |= read - bound
            if not read.isdisjoint(bound & self.functions.keys()):
                needed |= self.defers
            bound |= names
        return frozenset(needed)

    @cached_property
    def defers(self) -> frozenset[str]:
        """The names from outside that must exist before its functions are called."""
        return frozenset(s.get_name() for s in self._globals if s.is_referenced()) - self.binds

    @cached_property
    def reads(self) -> frozenset[str]:
        return self.needs | self.defers

    @cached_property
    def _globals(self) -> list[symtable.Symbol]:
        """The global names in its functions, classes and comprehensions."""
        if not any(word in self.source for word in ("def", "class", "lambda", "for")):
            return []
        try:
            with warnings.catch_warnings(action="ignore"):
                tables = symtable.symtable(self._python, "cell", "exec") if self.is_valid else None
        except (SyntaxError, RecursionError, MemoryError):
            return []
        scopes = tables.get_children() if tables else []
        for scope in scopes:  # the list grows with the nested ones
            scopes += scope.get_children()
        return [symbol for scope in scopes for symbol in scope.get_symbols() if symbol.is_global()]

    @cached_property
    def words(self) -> frozenset[str]:
        """Every word of its text, those in strings and comments too."""
        return frozenset(WORD.findall(self.source))

    @cached_property
    def nodes(self) -> list[ast.AST]:
        return list(ast.walk(self.tree)) if self.tree else []

    @cached_property
    def imports(self) -> tuple[Import, ...]:
        """Its absolute imports, those in functions too."""
        found = []
        for node in self.nodes if "import" in self.source else ():
            if isinstance(node, ast.Import):
                found += [Import(alias.name) for alias in node.names]
            elif isinstance(node, ast.ImportFrom) and node.module and not node.level:
                found += [Import(node.module, alias.name) for alias in node.names]
        return tuple(found)

    @cached_property
    def calls(self) -> tuple[tuple[str, ast.Call], ...]:
        """Every call, with what is called as a dotted name such as `np.sum`."""
        return tuple((dotted(n.func), n) for n in self.nodes if isinstance(n, ast.Call))

    @cached_property
    def strings(self) -> tuple[str, ...]:
        """Its string literals. A magic counts as one, with its `%` or `!`."""
        values = (node.value for node in self.nodes if isinstance(node, ast.Constant))
        return tuple(value for value in values if isinstance(value, str))

    @cached_property
    def is_opaque(self) -> bool:
        """Whether it may bind names that `binds` does not show."""
        return (
            any(found.name == "*" for found in self.imports)
            or any(name in ("exec", "globals", "locals", "vars") for name, _ in self.calls)
            or any(text.startswith(("%run", "%load ", "%store", "%pylab")) for text in self.strings)
            or ast.Global in map(type, self.nodes)
        )

    @property
    def has_effect(self) -> bool:
        """Whether it binds or calls anything. A word or `Answer: yes` is Python too, but idle."""
        return self.is_valid and bool(self.writes or self.calls)

    @property
    def is_unfinished(self) -> bool:
        """Whether it does not parse, or ends inside a function that has not returned."""
        last = self.tree.body[-1] if self.tree and self.tree.body else None
        is_open = isinstance(last, Function) and not isinstance(last.body[-1], ast.Return)
        return is_open or not self.is_valid

    def starts(self, name: str) -> bool:
        """Tell whether it gives the name a value that does not build on an earlier one."""
        return name in self.assigns and name not in self.needs

    def continues(self, names: Iterable[str]) -> bool:
        """Tell whether it builds on the value that one of the names already has."""
        return any(name in self.writes and name in self.needs for name in names)

    @cached_property
    def statements(self) -> tuple[str, ...]:
        """Its text, cut before each outermost statement and each comment between two."""
        lines = self.source.split("\n")
        if self.tree is None:
            inside = {i for i, line in enumerate(lines) if _CONTINUATION.match(line)}
            inside |= {i + 1 for i, line in enumerate(lines) if line.startswith("@")}
        else:
            inside = {i for i, line in enumerate(lines) if not line.strip()}
            for node in self.tree.body:
                first = min(n.lineno for n in [node, *getattr(node, "decorator_list", ())])
                inside.update(range(first, node.end_lineno or first))
        starts = [0, *(i for i in range(1, len(lines)) if i not in inside)]
        return tuple(
            "\n".join(lines[i:j]) for i, j in zip(starts, [*starts[1:], None], strict=True)
        )


_short_code, _long_code = lru_cache(maxsize=2048)(Code), lru_cache(maxsize=8)(Code)


def analyse(source: str) -> Code:
    """Analyse a cell or a file. A class shares most of its cells, so short ones are cached."""
    return _short_code(source) if len(source) < 5000 else _long_code(source)


@lru_cache(maxsize=256)
def analyse_trusted(source: str) -> Code:
    """Analyse the instructor's own code, however long the data that is pasted into it."""
    return Code(source, sys.maxsize)


def names_needed(names: Iterable[str], defined: Mapping[str, Code]) -> set[str]:
    """Add to the names those that they read when called. `defined` has the code behind each."""
    found = set(names)
    queue = list(found)
    for name in queue:  # the list grows
        if name in defined and name in defined[name].functions:
            queue += defined[name].defers - found
            found |= defined[name].defers
    return found


def names_used(names: Iterable[str], codes: Iterable[Code]) -> set[str]:
    """Add to the names all that may go into their values, through any of these cells."""
    found, rest = set(names), list(codes)
    while used := [code for code in rest if not found.isdisjoint(code.writes)]:
        found = found.union(*(code.reads for code in used))
        rest = [code for code in rest if code not in used]
    return found


def dotted(node: ast.AST) -> str:
    """Spell `a.b.c`. What is no name is left out, so `f(x).sum` gives `.sum`."""
    parts = []
    while isinstance(node, ast.Attribute):
        parts.append(node.attr)
        node = node.value
    return ".".join([node.id if isinstance(node, ast.Name) else "", *reversed(parts)])


def _union(groups: Iterable[Iterable[str]]) -> frozenset[str]:
    return frozenset().union(*groups)


def _parse(source: str, max_length: int) -> ast.Module | None:
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.parse(source) if len(source) <= max_length else None
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return None


def _without_magics(source: str) -> str:
    """Turn each magic into a string literal, line for line."""
    source = _TIMED.sub(r"\1", _CELL_MAGIC.sub(r"\1", source))
    return _MAGIC.sub(lambda magic: magic[1] + repr(magic[2]), source)


def _steps(body: Iterable[ast.AST]) -> Iterator[ast.AST]:
    """Yield the statements of one scope, those in its blocks too, in the order of the text."""
    stack = list(body)[::-1]
    while stack:
        yield (step := stack.pop())
        if not isinstance(step, Definition):
            for block in reversed(BLOCKS):
                stack += getattr(step, block, [])[::-1]


def _head(step: ast.AST) -> Iterator[tuple[ast.AST, frozenset[str]]]:
    """Yield the nodes that a statement evaluates at once, with the names local to each."""
    fields = (value for name, value in ast.iter_fields(step) if name not in BLOCKS)
    stack = [(value, frozenset[str]()) for value in fields]
    while stack:
        node, local = stack.pop()
        if isinstance(node, list):
            stack += [(item, local) for item in node]
        elif isinstance(node, ast.Lambda):
            stack.append((node.args, local))
        elif isinstance(node, Comprehension):
            targets = (n for loop in node.generators for n in ast.walk(loop.target))
            inner = local | {n.id for n in targets if isinstance(n, ast.Name)}
            stack += [(node.generators[0].iter, local)]
            stack += [(child, inner) for child in ast.iter_child_nodes(node)]
        elif isinstance(node, ast.AST):
            yield node, local
            if not isinstance(node, ast.Name | ast.Constant):
                stack += [(getattr(node, name, None), local) for name in node._fields]


def _names(head: Head, context: type) -> set[str]:
    return {
        node.id
        for node, local in head
        if isinstance(node, ast.Name) and isinstance(node.ctx, context) and node.id not in local
    }


def _bound(step: ast.AST, head: Head) -> set[str]:
    match step:
        case ast.Import() | ast.ImportFrom():
            return {alias.asname or alias.name.partition(".")[0] for alias in step.names} - {"*"}
        case ast.AnnAssign(value=None):
            return set()
        case ast.match_case():
            return {n for node in ast.walk(step.pattern) if (n := getattr(node, "name", None))}
    name = getattr(step, "name", None)  # of a function, a class or a caught exception
    return {name} if isinstance(name, str) else _names(head, ast.Store)


def _changed(head: Head) -> set[str]:
    targets: list[ast.AST] = []
    for node, _ in head:
        match node:
            case ast.Attribute() | ast.Subscript() if not isinstance(node.ctx, ast.Load):
                targets.append(node)
            case ast.Name(ctx=ast.Del()):
                targets.append(node)
            case ast.Call(func=ast.Attribute(attr=method)):
                if method in MUTATORS or any(k.arg == "inplace" for k in node.keywords):
                    targets.append(node.func)
            case ast.withitem():  # `with model:` adds to the model
                targets.append(node.context_expr)
    names = set()
    for target in targets:
        while isinstance(target, ast.Attribute | ast.Subscript):
            target = target.value
        if isinstance(target, ast.Name):
            names.add(target.id)
    return names


def _is_placeholder(step: ast.AST) -> bool:
    if isinstance(step, ast.Assign | ast.AnnAssign):
        return isinstance(step.value, ast.Constant) and step.value.value in (None, ...)
    if not isinstance(step, Function):
        return False
    for count, line in enumerate(step.body):
        if is_stub_raise(line):
            return ast.Return not in map(type, _steps(step.body[:count]))
    said = [line.value if isinstance(line, ast.Expr) else line for line in step.body]
    return all(isinstance(line, ast.Pass | ast.Constant) for line in said)


def is_stub_raise(node: ast.AST) -> bool:
    """Tell whether the statement is the `raise NotImplementedError()` of nbgrader's stub."""
    error = node.exc if isinstance(node, ast.Raise) else None
    return bool(error and dotted(getattr(error, "func", error)) == "NotImplementedError")
