"""The edits to one function can draw on its own variables and on the model answer's pieces."""

import ast
import re
from collections import defaultdict
from collections.abc import Iterator, Set
from functools import cached_property
from itertools import islice, pairwise, permutations

from ...notebooks.python_code import dotted
from .pieces import Pieces
from .program import (
    NAME,
    TOKEN,
    Line,
    Program,
    names_in,
    nodes_in,
    renamed,
    statement_in,
    variables,
)

COMPOUND = (ast.BinOp, ast.Call, ast.Compare, ast.BoolOp, ast.Subscript, ast.UnaryOp, ast.IfExp)
TARGET = re.compile(r"^(return |\w+ = )")
MOST_RENAMINGS = 24  # of one piece
MOST_STEPS = 8  # to add beside one line
LONGEST_PIECE = 300  # characters


class Scope:
    """One function of the student's, or their code outside any, beside the same of the model's.

    Args:
        lines: The student's lines.
        model: The model answer's lines, if there is one.
        outside: The names that the rest of the notebook and Python define.
    """

    def __init__(self, lines: Program, model: Program, outside: Set[str]) -> None:
        self.parameters = _parameters(lines)
        self.stored = variables(lines, ast.Store)
        self.locals = tuple(name for name in self.stored if name not in self.parameters)
        self.read = variables(lines, ast.Load)
        self.unknown = tuple(n for n in self.read if n not in self.stored and n not in outside)
        self.outside = outside
        theirs = dict(zip(_parameters(model), self.parameters, strict=False))
        body = (line for line in model if line.head not in ("def", "import", "from", "pass"))
        self._model = tuple(line._replace(text=renamed(line.text, theirs)) for line in body)
        self._model_locals = set(variables(self._model, ast.Store)) - set(self.parameters)
        self._neutral = {*self.locals, *self._model_locals}

    @cached_property
    def _model_nodes(self) -> list[ast.AST]:
        return [node for line in self._model for node in nodes_in(line.text)]

    @cached_property
    def _model_pairs(self) -> set[tuple[str, str]]:
        return {pair for line in self._model for pair in self._pairs(line.text)}

    @cached_property
    def constants(self) -> list[str]:
        found = (repr(n.value) for n in self._model_nodes if isinstance(n, ast.Constant))
        return list(dict.fromkeys(found))

    @cached_property
    def calls(self) -> list[ast.Call]:
        return [node for node in self._model_nodes if isinstance(node, ast.Call)]

    @cached_property
    def functions(self) -> list[str]:
        """The functions that the model answer calls, other than its variables' methods."""
        called = (dotted(call.func) for call in self.calls)
        return list(dict.fromkeys(f for f in called if f.partition(".")[0] in self.outside))

    @cached_property
    def data(self) -> list[str]:
        """The notebook's variables that the model answer reads."""
        owners = {dotted(n.value) for n in self._model_nodes if isinstance(n, ast.Attribute)}
        others = {*self._model_locals, *self.parameters, *self.functions, *owners}
        return [name for name in variables(self._model, ast.Load) if name not in others]

    def likeness(self, text: str) -> float:
        """Say how much a line reads like the model answer, which makes an edit worth trying."""
        pairs = self._pairs(text)
        return len(pairs & self._model_pairs) - len(pairs) / 2 if self._model else 0

    def is_models(self, text: str) -> bool:
        """Tell whether a line works out just what one of the model answer's does, in its words."""
        alike = self._spellings.get(_bare(text))
        return bool(alike) and _tree(text) in map(_tree, alike or ())

    @cached_property
    def _spellings(self) -> dict[str, list[str]]:
        found = defaultdict(list)
        for line in self._model:
            has_work = any(isinstance(node, COMPOUND) for node in nodes_in(line.text))
            for text in self._adapted(line.text) if has_work else ():
                found[_bare(text)].append(text)
        return found

    def _pairs(self, text: str) -> set[tuple[str, str]]:
        return set(pairwise(["" if t in self._neutral else t for t in TOKEN.findall(text)]))

    @cached_property
    def statements(self) -> list[str]:
        """The model answer's lines, in each way that the student's variables could fill them."""
        texts = (line.text for line in self._model if line.head != "else")
        found = (each for text in texts for each in self._adapted(text))
        return [text for text in dict.fromkeys(found) if not self._is_whole_answer(text)]

    @cached_property
    def by_head(self) -> dict[str, Pieces]:
        """Those lines that are plain statements, and those that start a loop."""
        return {
            head: Pieces(text for text in self.statements if Line(0, text).head == head)
            for head in ("", "for")
        }

    @cached_property
    def steps(self) -> list[str]:
        """The lines that build on the student's work. One that overwrote it would prove nothing."""
        plain = (text for text in self.statements if not Line(0, text).head)
        return list(islice(filter(_builds_on, plain), MOST_STEPS))

    @cached_property
    def expressions(self) -> Pieces:
        texts = (ast.unparse(n) for n in self._model_nodes if isinstance(n, COMPOUND))
        found = (each for text in dict.fromkeys(texts) for each in self._adapted(text))
        return Pieces(text for text in dict.fromkeys(found) if not self._is_whole_answer(text))

    def _adapted(self, text: str) -> Iterator[str]:
        target, sign, value = text.partition(" = ") if re.match(r"\w+ = ", text) else ("", "", text)
        for form in dict.fromkeys([text, target + sign + renamed(value, self._formulas)]):
            free = list(dict.fromkeys(n for n in NAME.findall(form) if n in self._model_locals))
            choices = permutations((*self.locals, *self.unknown), len(free))
            for chosen in islice(choices, MOST_RENAMINGS if len(form) < LONGEST_PIECE else 0):
                yield renamed(form, dict(zip(free, chosen, strict=True)))

    @cached_property
    def _formulas(self) -> dict[str, str]:
        """The model's variables that are set once, each written out without the earlier ones."""
        stores = [name for line in self._model for name in names_in(line.text, ast.Store)]
        found: dict[str, str] = {}
        for line in self._model:
            name, _, value = line.text.partition(" = ")
            is_changed = any(
                other.text.startswith((f"{name}.", f"{name}[")) for other in self._model
            )
            is_once = stores.count(name) == 1 and name in self._model_locals and not is_changed
            if is_once and len(formula := renamed(value, found)) < LONGEST_PIECE:
                found[name] = f"({formula})"
        return found

    def _is_whole_answer(self, text: str) -> bool:
        """The whole of a right answer would pass in any line, and so would point at nothing."""
        return _bare(text) == self._whole_answer

    @cached_property
    def _whole_answer(self) -> str:
        if not self._model or any(line.opens_block for line in self._model):
            return ""
        return _bare(renamed(_bare_value(self._model[-1].text), self._formulas))


def _builds_on(text: str) -> bool:
    return " = " not in text or set(names_in(text, ast.Store)) <= set(names_in(text, ast.Load))


def _bare_value(text: str) -> str:
    return TARGET.sub("", text)


def _bare(text: str) -> str:
    return _bare_value(text).replace(" ", "").replace("(", "").replace(")", "")


def _tree(text: str) -> str:
    return ast.dump(statement_in(_bare_value(text)) or ast.Pass())


def _parameters(lines: tuple[Line, ...]) -> tuple[str, ...]:
    return names_in(lines[0].text, ast.Store) if lines and lines[0].head == "def" else ()
