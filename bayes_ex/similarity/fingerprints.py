"""An answer's fingerprints are hashes of its pieces, chosen so that most survive a disguise.

Winnowing libraries hash runs of tokens, which one swapped operand or inserted line breaks. These
follow the syntax tree and the flow of values instead.
"""

import ast
import re
from collections import defaultdict
from itertools import accumulate
from typing import Any

from ..notebooks.python_code import BLOCKS, analyse, is_stub_raise

MOST_CHARACTERS = 20_000  # of one answer; more is pasted data
WORD = re.compile(r"[^\W_]+")
COMMENT = re.compile(r"#.*")
PICTURE = re.compile(r";base64,[\w+/=]+")
PHRASE = 3  # words
MIRRORED: dict[type, type] = {ast.Gt: ast.Lt, ast.GtE: ast.LtE}
TYPED_IN = (ast.Module, ast.Assign, ast.Expr, ast.Name, ast.expr_context, ast.Constant)
COLLECTIONS = (ast.List, ast.Tuple, ast.Set, ast.Dict)
LOCAL, NUMBER, TEXT = map(hash, ("local", "number", "text"))

Span = tuple[int, int]
Places = dict[int, list[Any]]  # where each fingerprint stands: a span of the text, or a node
Hashes = tuple[int, int]  # of an expression's shape, and of the same with its names traced back


class Fingerprints:
    """`substance` outlasts renaming. `surface` holds the names, comments and strings of code."""

    def __init__(self, text: str, is_code: bool) -> None:
        self.text = text[:MOST_CHARACTERS] if is_code else _without_pictures(text)
        self.substance: Places = defaultdict(list)
        self.surface: Places = defaultdict(list)
        code = analyse(self.text if is_code else "")
        self.indent = len(code.indent)
        if not is_code or code.tree is None:
            _add_phrases(self.substance, self.text, 0, len(self.text))
            return
        for comment in COMMENT.finditer(self.text):
            _add_phrases(self.surface, self.text, *comment.span())
        try:
            SyntaxHasher(self).block(code.tree.body if _computes(code.tree) else [], 0)
        except RecursionError:
            _add_phrases(self.substance, self.text, 0, len(self.text))

    def spans(self, wanted: set[int]) -> list[Span]:
        """Return where in the text the `wanted` fingerprints stand."""
        lines = self.text.split("\n")
        starts = [0, *accumulate(len(line) + 1 for line in lines)]

        def offset(number: int, column: int) -> int:
            line = min(number, len(lines)) - 1
            before = lines[line].encode()[: column + self.indent]
            return starts[line] + len(before.decode(errors="ignore"))

        def span(place: Any) -> Span:
            if isinstance(place, tuple):
                return place
            start = offset(place.lineno, place.col_offset)
            if isinstance(place, ast.stmt) and hasattr(place, "body"):  # only its heading
                return start, starts[min(place.lineno, len(lines))] - 1
            return start, offset(place.end_lineno, place.end_col_offset)

        both = (self.substance, self.surface)
        return [span(p) for places in both for key in wanted & places.keys() for p in places[key]]


def _computes(tree: ast.AST) -> bool:
    """Tell code from values that are only typed in, which are all alike in form."""
    return any(not isinstance(node, TYPED_IN + COLLECTIONS) for node in ast.walk(tree))


def _without_pictures(text: str) -> str:
    return PICTURE.sub("", text)[:MOST_CHARACTERS]


def _add_phrases(places: Places, text: str, start: int, end: int) -> None:
    found = list(WORD.finditer(text, start, end))
    words = [word[0].casefold() for word in found]
    for at in range(len(words) - PHRASE + 1):
        span = found[at].start(), found[at + PHRASE - 1].end()
        places[hash(tuple(words[at : at + PHRASE]))].append(span)


class SyntaxHasher:
    """This hashes each expression and statement, whatever its names and its operands' order."""

    def __init__(self, into: Fingerprints) -> None:
        self.substance, self.surface = into.substance, into.surface
        self.values: dict[str, int] = {}  # what each of the answer's own names last stood for

    def block(self, statements: list[Any], context: int) -> None:
        self.values |= {s.name: LOCAL for s in statements if isinstance(s, ast.FunctionDef)}
        for statement in statements:
            is_remark = isinstance(statement, ast.Expr) and type(statement.value) is ast.Constant
            if is_remark:
                self.expression(statement.value)
            if is_remark or isinstance(statement, ast.Pass) or is_stub_raise(statement):
                continue
            outer = self.values
            if isinstance(statement, ast.FunctionDef):
                self.values = dict(outer)
            shape, traced = self._heading(statement)
            if hasattr(statement, "lineno"):
                for key in (hash((context, traced)), hash((context, shape))):
                    self.substance[key].append(statement)
            for name in BLOCKS:
                if inner := getattr(statement, name, None):
                    self.block(inner, hash((context, shape, name)))
            self.values = outer

    def _heading(self, statement: Any) -> Hashes:
        """Hash a statement without its blocks, and note what it binds."""
        match statement:
            case ast.AugAssign(target=target, op=op, value=value):
                total = ast.copy_location(ast.BinOp(target, op, value), statement)
                return self._assign([target], self.expression(total))
            case ast.Assign(targets=targets, value=value):
                return self._assign(targets, self.expression(value))
            case ast.AnnAssign(target=target, value=value):
                return self._assign([target], self.expression(value))
            case ast.For(target=target, iter=values):
                return self._assign([target], _combined("each", [self.expression(values)]))
            case ast.FunctionDef(args=arguments):
                return self.expression(arguments)
        fields = [value for name, value in ast.iter_fields(statement) if name not in BLOCKS]
        return _combined(type(statement).__name__, [self.expression(value) for value in fields])

    def _assign(self, targets: list[Any], value: Hashes) -> Hashes:
        parts = [value]
        for target in targets:
            if isinstance(target, ast.Name):
                self.values[target.id] = value[1]
                self.surface[hash(target.id)].append(target)
            elif isinstance(target, ast.Tuple | ast.List):
                for place, item in enumerate(target.elts):
                    parts.append(self._assign([item], _combined(place, [value])))
            else:
                parts.append(self.expression(target))
        return _combined("=", parts)

    def expression(self, node: Any) -> Hashes:
        if type(node) is ast.Name:
            known = self.values.get(node.id)
            return (hash(node.id),) * 2 if known is None else (LOCAL, known)
        if type(node) is ast.Constant:
            return (self._constant(node),) * 2
        if type(node) is list:
            return _combined("", [self.expression(item) for item in node])
        if not isinstance(node, ast.AST) or not node._fields:
            return (hash(type(node).__name__ if isinstance(node, ast.AST) else repr(node)),) * 2
        hashes = self._compound(node)
        if isinstance(node, ast.expr) and not isinstance(node, ast.Attribute):
            for key in hashes:
                self.substance[key].append(node)
        return hashes

    def _constant(self, node: ast.Constant) -> int:
        """Numbers are left out, since a copier puts in their own and classmates share them."""
        if isinstance(node.value, str):
            if len(node.value.split()) > 1:
                self.surface[hash(node.value)].append(node)
            return TEXT
        return hash(repr(node.value)) if node.value in (None, 0, 1, 2) else NUMBER

    def _compound(self, node: Any) -> Hashes:
        match node:
            case ast.BinOp(op=ast.Add() | ast.Mult() as op):
                return self._unordered(op, [node.left, node.right])
            case ast.BoolOp(op=op, values=values):
                return self._unordered(op, values)
            case ast.Compare(ops=[ast.Eq() | ast.NotEq() as op]):
                return self._unordered(op, [node.left, *node.comparators])
            case ast.Compare(left=left, ops=[op], comparators=[right]):
                sides = [right, left] if type(op) in MIRRORED else [left, right]
                kind = MIRRORED.get(type(op), type(op)).__name__
                return _combined(kind, [self.expression(side) for side in sides])
            case ast.comprehension(target=target, iter=values, ifs=tests):
                loop = self._assign([target], _combined("each", [self.expression(values)]))
                return _combined("for", [loop, self.expression(tests)])
            case ast.arguments():
                names = [*node.posonlyargs, *node.args, *node.kwonlyargs]
                self.values |= {each.arg: hash(("arg", at)) for at, each in enumerate(names)}
                return (hash(("def", len(names))),) * 2
        # A comprehension's loops come last in the tree, but bind the names that the rest reads.
        fields = sorted(node._fields, key="generators".__ne__)
        parts = [self.expression(getattr(node, name, None)) for name in fields if name != "ctx"]
        return _combined(type(node).__name__, parts)

    def _unordered(self, operator: ast.AST, operands: list[Any]) -> Hashes:
        shapes, traced = zip(*map(self.expression, operands), strict=True)
        kind = type(operator).__name__
        return hash((kind, *sorted(shapes))), hash((kind, *sorted(traced)))


def _combined(kind: object, parts: list[Hashes]) -> Hashes:
    return hash((kind, *[part[0] for part in parts])), hash((kind, *[part[1] for part in parts]))
