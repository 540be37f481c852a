"""A line of code is written again with one piece changed."""

import ast
import re
from collections.abc import Iterable, Iterator
from itertools import combinations
from typing import Any, NamedTuple

from .edit_kinds import EditKind as Kind
from .scope import Scope

ATOM = re.compile(r"[\w.]+")
OPERATORS = {
    **{"+": "- *", "-": "+ / *", "*": "+ / ** -", "/": "* // -", "//": "/ %", "**": "*"},
    **{"%": "// /", "&": "|", "|": "&", "and": "or", "or": "and"},
    **{"=": "+= *=", "+=": "= -= *=", "-=": "+= =", "*=": "+= = /=", "/=": "*="},
}
COMPARISONS = {
    **{"<": "<= > >= ==", "<=": "< >= > ==", ">": ">= < <= != ==", ">=": "> <= < =="},
    **{"==": "!= <= >= > < in", "!=": "== < >", "in": "==", "is": "==", "is not": "!="},
}


class Rewrite(NamedTuple):
    cost: float
    kind: Kind
    text: str  # of the whole line
    part: str


class LineText:
    """Edits a line by the columns of its syntax tree. The costs put the commonest slips first.

    Unless it `may_borrow`, it saves the work of fitting in pieces of the model answer.
    """

    def __init__(self, text: str, scope: Scope, may_borrow: bool) -> None:
        self.text, self.scope, self.may_borrow = text, scope, may_borrow
        self._bytes = text.encode()

    def _span(self, node: Any) -> tuple[int, int]:
        return node.col_offset, node.end_col_offset

    def _cut(self, start: int, end: int | None) -> str:
        return self._bytes[start:end].decode()

    def _of(self, node: Any) -> str:
        return self._bytes[node.col_offset : node.end_col_offset].decode()

    def _put(
        self, cost: float, kind: Kind, node: ast.AST, texts: Iterable[str], shown: Any = None
    ) -> Iterator[Rewrite]:
        """Put each of `texts` in place of `node`, and point the student at the node `shown`."""
        start, end = self._span(node)
        before, old, after = self._cut(0, start), self._cut(start, end), self._cut(end, None)
        part = self._of(shown) if isinstance(shown, ast.expr) else old
        for text in texts:
            if text != old:
                is_bare = ATOM.fullmatch(text) or isinstance(node, ast.Slice)
                yield Rewrite(cost, kind, before + (text if is_bare else f"({text})") + after, part)

    def _sign(self, left: Any, right: Any) -> tuple[int, int]:
        """Find the operator between two operands."""
        gap = self._cut(left.end_col_offset, right.col_offset)
        start = left.end_col_offset + len(gap) - len(gap.lstrip(") "))
        return start, start + len(gap.strip("() "))

    def _signs(
        self, cost: float, kind: Kind, node: Any, left: Any, right: Any
    ) -> Iterator[Rewrite]:
        start, end = self._sign(left, right)
        sign = self._cut(start, end)
        others = (OPERATORS | COMPARISONS).get(sign, "").split()
        others += {"in": ["not in"], "not in": ["in"]}.get(sign, [])
        part = self._of(node) if isinstance(node, ast.expr) else ""
        for rank, other in enumerate(others):
            text = self._cut(0, start) + other + self._cut(end, None)
            yield Rewrite(cost + rank / 3, kind, text, part)

    def _swaps(self, node: ast.expr, items: list[Any]) -> Iterator[Rewrite]:
        for one, other in combinations(items, 2):
            (a, b), (c, d) = self._span(one), self._span(other)
            text = f"{self._cut(0, a)}({self._cut(c, d)}){self._cut(b, c)}({self._cut(a, b)})"
            yield Rewrite(2.5, Kind.ORDER, text + self._cut(d, None), self._of(node))
