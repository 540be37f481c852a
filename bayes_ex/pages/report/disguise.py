"""A student's code is disguised so that nothing is left that could name them.

No list of names is complete, so it works the other way round: comments go, and only the words of
the assignment, of Python, numpy and SciPy stay.
"""

import ast
import builtins
import math
import re
import string
import warnings
from collections.abc import Iterable, Sequence, Set
from typing import Any

import numpy as np
from scipy import special

from ...gradebook import Standing
from ...notebooks.template import Template

LONGEST = 2_000  # characters
MOST_LINES = 20
MOST_TRIED = 12
WORD = re.compile(r"[^\W_]+")
ID_LIKE = re.compile(r"\d{2,}[1-9]\d*(?<=\d{5})")  # five digits or more, and not a round number
LIBRARIES = (builtins, list, dict, str, math, np, np.ndarray, np.random, special)
USUAL = (
    "axis ddof key loc reverse scale scipy special stats binom pmf pdf cdf ppf rvs lo hi idx tmp"
)


def vocabulary(templates: Sequence[Template], standings: Iterable[Standing]) -> set[str]:
    cells = [cell for template in templates for cell in template.cells]
    known = [name for library in LIBRARIES for name in dir(library)]
    common = _words(USUAL, *known, *(cell.source for cell in cells))
    names = _words(*(f"{standing.student} {standing.name}" for standing in standings))
    # A word in the instructor's code points at nobody, even if a student is called Max.
    in_code = _words(*(cell.source for cell in cells if cell.cell_type == "code"))
    return (common - names) | in_code | {*string.ascii_lowercase, *string.digits}


def _words(*texts: str) -> set[str]:
    return set(WORD.findall(" ".join(texts).casefold()))


def example(answers: Iterable[str], words: Set[str], asked: Set[str] = frozenset()) -> str:
    """Return the short answer that needs least disguise, or nothing if none will do.

    If the names that are `asked` for are given, a value that plays no part in them is left out.
    """
    shortest = sorted({a for a in answers if len(a) <= LONGEST}, key=lambda a: (len(a), a))
    found = []
    for answer in shortest[:MOST_TRIED]:
        disguise = Disguise(words)
        try:
            with warnings.catch_warnings(action="ignore"):
                code = ast.unparse(disguise.visit(_without_labels(ast.parse(answer), asked)))
        except (SyntaxError, ValueError, RecursionError, MemoryError):
            continue
        if code and code.count("\n") < MOST_LINES:
            found.append((len(disguise.renamed) + code.count("…"), len(code), code))
    return min(found)[2] if found else ""


def _without_labels(tree: ast.Module, asked: Set[str]) -> ast.Module:
    """Drop lines such as `student = 4100`, since an id can be any number."""
    names = (node for node in ast.walk(tree) if isinstance(node, ast.Name))
    used = {name.id for name in names if isinstance(name.ctx, ast.Load)} | asked

    def is_label(statement: ast.stmt) -> bool:
        match statement:
            case ast.Assign([ast.Name(name)], ast.Constant()):
                return bool(asked) and name not in used
        return False

    tree.body = [statement for statement in tree.body if not is_label(statement)]
    return tree


class Disguise(ast.NodeTransformer):
    def __init__(self, words: Set[str]) -> None:
        self.words = words
        self.renamed: dict[str, str] = {}

    def visit_Expr(self, node: ast.Expr) -> Any:
        """Docstrings go with the comments."""
        return None if isinstance(node.value, ast.Constant) else self.generic_visit(node)

    def visit_Module(self, node: ast.Module) -> ast.AST:
        """Imports only take up room."""
        node.body = [s for s in node.body if not isinstance(s, ast.Import | ast.ImportFrom)]
        return self.generic_visit(node)

    def visit_Constant(self, node: ast.Constant) -> ast.Constant:
        value = node.value
        if isinstance(value, str):
            safe = value.isascii() and len(value) <= 20 and _words(value) <= self.words
            return node if safe else ast.Constant("…")
        digits = re.split(r"[.j]", repr(value))[0]
        numbered = ID_LIKE.fullmatch(digits) and digits not in self.words
        return ast.Constant(...) if numbered or isinstance(value, bytes) else node

    def generic_visit(self, node: ast.AST) -> ast.AST:
        # Every other text in a syntax tree is a name of some kind.
        for field, value in ast.iter_fields(node):
            if isinstance(value, str):
                setattr(node, field, self._name(value))
            elif isinstance(value, list):
                value[:] = [self._name(each) if isinstance(each, str) else each for each in value]
        return super().generic_visit(node)

    def _name(self, name: str) -> str:
        if _words(name) <= self.words:
            return name
        return self.renamed.setdefault(name, f"name{len(self.renamed) + 1}")
