"""An edit to a program changes the inside of a line, or adds, moves or drops one."""

import ast
import re
from collections.abc import Iterator, Set
from itertools import groupby, islice, permutations

from .edit_kinds import BORROWED
from .edit_kinds import EditKind as Kind
from .line_edits import LineEdits
from .line_text import Rewrite
from .program import Edit, Line, Program, block_end, names_in, renamed, source_of, variables
from .scope import Scope

EXITS = ("return", "break", "continue")
OTHER_HEADS = {"if": ("elif", "while"), "elif": ("if",), "while": ("if",)}
NUMBER = re.compile(r"(?<![\w.])(?:\d+\.\d+|[2-9]|\d\d+)(?![\w.])")
EMPTY_BODY = re.compile(r"return|pass|raise NotImplementedError.*")
POSITION = re.compile(r"(?<=[\w)\]]\[)[\d:, ]+(?=\])")
EXTREME = re.compile(r"(?<![\w.])(?:np\.)?(max|min)\(")
LONGEST_LINE = 400  # characters; a longer one is data
LIKENESS = 0.6  # how much cheaper an edit is for each way in which it nears the model answer


class ProgramEdits:
    """Makes the edits to one student's program, and to the programs that come of editing it."""

    def __init__(self, program: Program, model: Program, outside: Set[str]) -> None:
        outside = {*outside, *(line.function for line in program)}
        outside |= set(variables((line for line in program if not line.function), ast.Store))
        self._scopes = {
            name: Scope(_within(program, name), _within(model, name), outside)
            for name in {line.function for line in program}
        }
        self._model = model
        self._inside: dict[tuple[Line, bool], list[Edit]] = {}

    def of(
        self, program: Program, suspects: Set[int], raised_at: int, may_guess: bool
    ) -> list[Edit]:
        """Return the edits, the likeliest first.

        Args:
            program: What to edit.
            suspects: The rows that ran in a case that failed, from 1; empty if that is unknown.
            raised_at: The row that raised an error, or 0.
            may_guess: Whether to list the edits that nothing but the cases would speak for.
        """
        ran = {program[row - 1].function for row in suspects if program[row - 1].head != "def"}
        found = list(self._throughout(program, may_guess))
        for index, line in enumerate(program):
            if not line.quote or (ran - {""} and line.function not in ran):
                continue
            edits = list(self._around(program, index, may_guess))
            if not suspects or index + 1 in suspects:
                edits += self._within_line(line, may_guess)
            is_raiser = index + 1 == raised_at
            found += [edit._replace(cost=edit.cost - 1.5) for edit in edits] if is_raiser else edits
        wanted = (edit for edit in found if may_guess or not edit.is_guess)
        return sorted(wanted, key=lambda edit: edit.cost)

    def _within_line(self, line: Line, may_guess: bool) -> list[Edit]:
        if (line, may_guess) not in self._inside:
            self._inside[line, may_guess] = list(self._line_edits(line, may_guess))
        return self._inside[line, may_guess]

    def _line_edits(self, line: Line, may_guess: bool) -> Iterator[Edit]:
        scope = self._scopes[line.function]
        before = scope.likeness(line.text)
        for cost, kind, text, part in self._rewrites(line, scope, may_guess):
            is_models = kind not in BORROWED and scope.is_models(text)
            if may_guess or is_models or kind.is_habit:
                if kind not in (Kind.EXPRESSION, Kind.CONDITION):
                    cost -= LIKENESS * min(max(scope.likeness(text) - before, -1), 3)
                yield Edit(cost, kind, (line,), (line._replace(text=text),), line, part, is_models)

    def _rewrites(self, line: Line, scope: Scope, may_borrow: bool) -> Iterator[Rewrite]:
        if len(line.text) > LONGEST_LINE:
            return
        yield from LineEdits(line.text, scope, may_borrow)
        for head in OTHER_HEADS.get(line.head, ()):
            yield Rewrite(4, Kind.FLOW, head + line.text.removeprefix(line.head), "")
        if line.head == "elif":
            yield Rewrite(3.5, Kind.CONDITION, "else:", "")
        if line.head in (*EXITS, "pass") and line.depth > 1:
            yield from (Rewrite(4, Kind.FLOW, text, "") for text in ("break", "continue"))
        if may_borrow and line.head in scope.by_head:
            kind = Kind.LOOP if line.head else Kind.EXPRESSION
            for distance, text in scope.by_head[line.head].nearest(line.text)[:6]:
                yield Rewrite(4.5 + 2 * distance, kind, text, "")

    def _throughout(self, program: Program, may_guess: bool) -> Iterator[Edit]:
        """Yield the edits that undo one slip wherever it was made."""
        powers = [line.text.replace(" ^ ", " ** ") for line in program]
        yield from _respelt(-2, Kind.POWER, program, powers, "")
        for function, group in groupby(program, lambda line: line.function) if may_guess else ():
            lines, scope = tuple(group), self._scopes[function]
            yield from _other_names(lines, scope)
            yield from _other_numbers(lines, scope)
            yield from _habits_of_r(lines)

    def _around(self, program: Program, index: int, may_guess: bool) -> Iterator[Edit]:
        """Yield the edits that move or drop the statement at `index`, or add one beside it."""
        line, end = program[index], block_end(program, index)
        block = program[index:end]
        if line.head == "def":
            yield from self._ends(block)
            yield from self._unwritten(block)
            return
        if not may_guess or line.head in ("import", "from", "class"):
            return
        if len(block) <= 3:
            gap = () if line.head in ("else", "elif") else (line._replace(text="pass"),)
            yield Edit(3 + len(block) / 2, Kind.EXTRA_STEP, block, gap, line)
        if line.head in ("if", "for", "while", "else") and len(block) > 1:
            yield Edit(4.5, Kind.EXTRA_STEP, block, _shifted(block[1:], -1), line)
        is_last = end == len(program) or program[end].depth < line.depth
        yield from _indentations(program, index)
        if not is_last:
            following = program[end : block_end(program, end)]
            if line.head not in ("else", "elif") and following[0].head not in ("else", "elif"):
                yield Edit(4, Kind.SEQUENCE, block + following, following + block, line)
        yield from self._additions(program, index, is_last)

    def _unwritten(self, function: Program) -> Iterator[Edit]:
        """Stand the model's function in for an empty one, to see whether the others are right."""
        header, *body = function
        is_empty = not header.depth and all(EMPTY_BODY.fullmatch(line.text) for line in body)
        has_others = len(self._scopes.keys() - {""}) > 1
        if is_empty and has_others and (theirs := _within(self._model, header.function)):
            lines = tuple(line._replace(quote="", number=-2 - line.number) for line in theirs)
            yield Edit(-2, Kind.UNWRITTEN, function, lines, header)

    def _ends(self, function: Program) -> Iterator[Edit]:
        """Yield the edits that give a function a first or a last step."""
        header, scope = function[0], self._scopes[function[0].function]
        last = next(line for line in reversed(function) if line.quote)
        start = header._replace(depth=header.depth + 1, number=-1)
        if not (last.head == "return" and last.depth == start.depth):
            results = [f"return {name}" for name in reversed(scope.stored)]
            results += [text for text in scope.statements if text.startswith("return ")][:8]
            has_return = any(line.head == "return" for line in function)
            for text in (*results, "return False", "return True", "return 0"):
                added = (function[-1], start._replace(text=text))
                yield Edit(1.5 if has_return else 0, Kind.RETURN, function[-1:], added, last)
        for name in scope.parameters:
            for result in ("0", name, "False"):
                guard = start._replace(text=f"if len({name}) == 0: return {result}")
                yield Edit(3, Kind.EMPTY, (header,), (header, guard), header)
        for name in (*scope.unknown, *scope.locals):
            for value in ("0", "[]"):
                first = start._replace(text=f"{name} = {value}")
                yield Edit(4, Kind.MISSING_STEP, (header,), (header, first), header)

    def _additions(self, program: Program, index: int, is_last: bool) -> Iterator[Edit]:
        line, scope = program[index], self._scopes[program[index].function]
        if line.head in ("else", "elif", "except", "finally"):
            return
        steps = list(scope.steps)
        if line.head == "return":
            steps += [f"{name}.reverse()" for name in names_in(line.text, ast.Load)[:2]]
        for text in steps:
            added = line._replace(text=text, number=-1)
            yield Edit(5.5, Kind.MISSING_STEP, (line,), (added, line), line)
        if is_last and line.depth > 1 and not line.opens_block and line.head not in EXITS:
            for cost, text in ((3, "break"), *((5.5, step) for step in steps)):
                added = line._replace(text=text, number=-1)
                yield Edit(cost, Kind.MISSING_STEP, (line,), (line, added), line)


def _indentations(program: Program, index: int) -> Iterator[Edit]:
    """Move the statement at `index` in or out, alone or with up to two that follow it."""
    line, end, above = program[index], index, program[index - 1].depth if index else 0
    for count in range(3):
        end = block_end(program, end)
        run, is_last = program[index:end], end == len(program) or program[end].depth < line.depth
        if above > line.depth:
            yield Edit(3 + count / 2, Kind.INDENTATION, run, _shifted(run, 1), line)
        if is_last:
            gap = (line._replace(text="pass", quote=""),) if above < line.depth else ()
            for out in range(1, line.depth - bool(line.function) + 1):
                yield Edit(
                    1 + (out + count) / 2, Kind.INDENTATION, run, gap + _shifted(run, -out), line
                )
            return


def _other_names(lines: Program, scope: Scope) -> Iterator[Edit]:
    owners = set(re.findall(r"(\w+)[.(]", source_of(lines)))
    strangers = [name for name in scope.read if name not in scope.stored and name not in owners]
    for name in dict.fromkeys([*scope.unknown, *strangers]):
        is_unknown = name in scope.unknown
        for other in scope.stored if is_unknown else (*scope.parameters, *scope.data):
            kind = Kind.FIXED if other in scope.parameters and not is_unknown else Kind.VARIABLE
            texts = [renamed(line.text, {name: other}) for line in lines]
            yield from _respelt(1, kind, lines, texts, name)


def _other_numbers(lines: Program, scope: Scope) -> Iterator[Edit]:
    def texts(new: dict[str, str]) -> list[str]:
        return [NUMBER.sub(lambda found: new.get(found[0], found[0]), line.text) for line in lines]

    numbers = list(dict.fromkeys(NUMBER.findall(source_of(lines))))[:8]
    given = [*scope.parameters, *(f"len({name})" for name in scope.parameters)]
    for number in numbers:
        for other in (*given, *scope.constants[:8]):
            kind = Kind.FIXED if other in given else Kind.NUMBER
            yield from _respelt(2.5, kind, lines, texts({number: other}), number)
    # An example's numbers are often all typed in, in place of arguments that then go unused.
    unused = [name for name in scope.parameters if name not in scope.read]
    for chosen in islice(permutations(numbers, len(unused)), 24 if unused[1:] else 0):
        yield from _respelt(1, Kind.FIXED, lines, texts(dict(zip(chosen, unused, strict=True))), "")


def _habits_of_r(lines: Program) -> Iterator[Edit]:
    """Count every position from 0, or take every largest and smallest entry by entry."""

    def lowered(position: re.Match[str]) -> str:
        return re.sub(r"\d+", lambda number: str(int(number[0]) - 1), position[0])

    if not any(re.search(r"\b0", each) for each in POSITION.findall(source_of(lines))):
        texts = [POSITION.sub(lowered, line.text) for line in lines]
        yield from _respelt(2.6, Kind.INDEX, lines, texts, "")
    texts = [EXTREME.sub(r"np.\1imum(", line.text) for line in lines]
    yield from _respelt(2.6, Kind.FUNCTION, lines, texts, "")


def _respelt(
    cost: float, kind: Kind, lines: Program, texts: list[str], part: str
) -> Iterator[Edit]:
    new = tuple(
        line._replace(text=text) if line.quote and line.head != "def" else line
        for line, text in zip(lines, texts, strict=True)
    )
    if changed := [i for i, line in enumerate(lines) if line != new[i]]:
        span = slice(changed[0], changed[-1] + 1)
        yield Edit(cost, kind, lines[span], new[span], lines[changed[0]], part)


def _within(program: Program, function: str) -> Program:
    return tuple(line for line in program if line.function == function)


def _shifted(lines: Program, by: int) -> Program:
    return tuple(line._replace(depth=line.depth + by) for line in lines)
