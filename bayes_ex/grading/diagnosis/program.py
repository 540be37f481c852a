"""A program holds a student's code as lines, one statement to each, and edits change it."""

import ast
import re
import textwrap
from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import NamedTuple

from ...notebooks.python_code import BLOCKS, analyse, dotted
from .edit_kinds import EditKind

NAME = re.compile(r"""(?<![\w.'"])[^\W\d]\w*(?![\w'"]|=[^=])""")  # no attribute and no keyword
TOKEN = re.compile(r"[^\W\d]\w*|[\d.]+|[-+*/<>=!&|^%]+|[\[,]")
SHOWS = ("print", "display", "plt")


class Line(NamedTuple):
    depth: int
    text: str  # as `ast.unparse` spells it
    function: str = ""  # the outermost one that holds it
    quote: str = ""  # as the student typed it; empty if the line is not theirs to edit
    number: int = 0  # tells equal lines apart

    @property
    def head(self) -> str:
        """The keyword that it starts with, if any."""
        word = self.text.partition(" ")[0].rstrip(":")
        return word if word in HEADS else ""

    @property
    def opens_block(self) -> bool:
        return self.text.endswith(":")


HEADS = {"def", "class", "if", "elif", "else", "for", "while", "with", "try", "except", "finally"}
HEADS |= {"return", "break", "continue", "pass", "raise", "import", "from", "assert", "del"}
Program = tuple[Line, ...]


class Edit(NamedTuple):
    """An edit puts the lines `new` in place of the run of lines `old`."""

    cost: float  # the cheapest is tried first
    kind: EditKind
    old: Program
    new: Program
    place: Line
    part: str = ""  # the piece of that line which changes
    is_models: bool = False  # the line then reads just as one of the model answer's

    @property
    def is_guess(self) -> bool:
        """Nothing but the cases speaks for it."""
        return not (self.kind.is_habit or self.is_models)

    def applied(self, program: Program) -> Program | None:
        """Return the edited program, or None if it does not have the lines."""
        if self.old[0] not in program:
            return None
        start = program.index(self.old[0])
        end = start + len(self.old)
        return (
            program[:start] + self.new + program[end:] if program[start:end] == self.old else None
        )


def program_of(cells: Iterable[tuple[str, bool]]) -> Program | None:
    """Join cells, each given with whether it may be edited. None stands for a syntax error."""
    lines: list[Line] = []
    for source, is_own in cells:
        if not analyse(source).is_valid:
            return None
        lines += (line if is_own else line._replace(quote="") for line in _lines(source))
    return tuple(line._replace(number=number) for number, line in enumerate(lines))


@lru_cache(maxsize=512)  # every search reads its model answer
def _lines(source: str) -> Program:
    return tuple(_respelt_lines(source))


def _respelt_lines(source: str) -> Iterator[Line]:
    tree = analyse(source).tree
    assert tree
    text, typed = ast.unparse(tree), source.split("\n")
    quotes: dict[int, str] = {}
    idle: set[int] = set()
    respelt = ast.parse(text)
    for theirs, ours in zip(_statements(tree), _statements(respelt), strict=True):
        last = theirs.lineno if hasattr(theirs, "body") else theirs.end_lineno
        quotes[ours.lineno] = textwrap.dedent("\n".join(typed[theirs.lineno - 1 : last])).strip()
        if _is_idle(ours):
            idle.update(range(ours.lineno, (ours.end_lineno or 0) + 1))
    function, previous = "", Line(0, "")
    for row, spelt in enumerate(text.split("\n"), start=1):
        depth, words = (len(spelt) - len(spelt.lstrip())) // 4, spelt.strip()
        if row in idle and row in quotes and previous.opens_block:
            yield (previous := Line(depth, "pass", function))
        elif words and row not in idle:
            if not depth:
                function = found[1] if (found := re.match(r"def (\w+)", words)) else ""
            yield (previous := Line(depth, words, function, quotes.get(row, words)))


def _statements(tree: ast.AST) -> list[ast.stmt]:
    """Return the statements at every depth, the outer ones first."""
    nodes = [tree]
    for node in nodes:  # the list grows
        nodes += (child for block in BLOCKS for child in getattr(node, block, ()))
    return [node for node in nodes if isinstance(node, ast.stmt)]


def _is_idle(statement: ast.stmt) -> bool:
    """Tell whether it is a docstring, or only shows something once the answer has been made."""
    match statement:
        case ast.Expr(ast.Constant()):
            return True
        case ast.Expr(ast.Call(func), col_offset=0):
            return dotted(func).partition(".")[0] in SHOWS
    return False


def source_of(program: Program) -> str:
    return "\n".join([" " * line.depth + line.text for line in program])


def block_end(program: Program, start: int) -> int:
    """Return the index after the line at `start` and all that is indented below it."""
    later = range(start + 1, len(program))
    return next((i for i in later if program[i].depth <= program[start].depth), len(program))


@lru_cache(maxsize=4096)
def statement_in(text: str) -> ast.stmt | None:
    """Parse one line by itself, keeping its columns. Nothing may change the result."""
    whole = "if  " + text[4:] if text.startswith("elif ") else text
    tree = analyse(whole + " pass" if text.endswith(":") else whole).tree
    return tree.body[0] if tree and tree.body else None


@lru_cache(maxsize=4096)
def nodes_in(text: str) -> tuple[ast.AST, ...]:
    return tuple(ast.walk(statement_in(text) or ast.Pass()))


@lru_cache(maxsize=4096)
def names_in(text: str, context: type) -> tuple[str, ...]:
    """Return the variables that a line reads or stores, as `context` says."""
    nodes = nodes_in(text)
    found = [n.id for n in nodes if isinstance(n, ast.Name) and isinstance(n.ctx, context)]
    found += [n.arg for n in nodes if isinstance(n, ast.arg) and context is ast.Store]
    return tuple(dict.fromkeys(found))


def variables(lines: Iterable[Line], context: type) -> tuple[str, ...]:
    return tuple(dict.fromkeys(name for line in lines for name in names_in(line.text, context)))


def renamed(text: str, names: dict[str, str]) -> str:
    return NAME.sub(lambda found: names.get(found[0], found[0]), text)
