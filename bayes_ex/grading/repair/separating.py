"""Part the instructor's text from the student's, where one cell holds both."""

from collections.abc import Iterator
from typing import NamedTuple

from rapidfuzz import fuzz, process

from bayes_ex.grading.repair import log as said
from bayes_ex.grading.repair.cells import Cell, Lines, lines_of
from bayes_ex.grading.repair.code import Code, code_of
from bayes_ex.grading.repair.log import Log
from bayes_ex.grading.repair.outline import Outline

TELLING_LENGTH = 12  # shorter unlocked text, such as a rule, turns up by chance


class Copy(NamedTuple):
    start: int  # lines of the cell that holds it
    end: int
    text: Lines


def unmerge(cells: list[Cell], outline: Outline, log: Log) -> list[Cell]:
    """Cut whole copies of the instructor's cells out of the cells that they were merged with."""
    whole = {cell.lines for cell in cells}
    return [piece for cell in cells for piece in _unmerge(cell, whole, outline, log)]


def _unmerge(cell: Cell, whole: set[Lines], outline: Outline, log: Log) -> list[Cell]:
    if cell.lines in outline.by_text or outline.by_first_line.keys().isdisjoint(cell.lines):
        return [cell]
    lines = cell.source.split("\n")
    copies = list(_copies(cell, lines, outline))
    if not any(_was_merged(cell, copy, copies, whole, outline) for copy in copies):
        return [cell]
    pieces, rest, done = [], [], 0
    for start, end, text in [*copies, Copy(len(lines), len(lines), ())]:
        if (own := cell.piece("\n".join(lines[done:start]))).lines:
            pieces.append(own)
            rest.append(own)
        if text:
            at = outline.by_text[text][0]
            pieces.append(cell.piece("\n".join(lines[start:end]), outline.cells[at].cell_type))
            if cell.is_code or cell.grade_id or outline.cells[at].grade_id:
                log.repaired(said.SEPARATED, at)
        done = end
    heirs = [piece for piece in pieces if cell.claim in outline.by_text.get(piece.lines, ())]
    if heirs or len(rest) == 1:
        heir = (heirs or rest)[0]
        heir.claim, heir.tagged, heir.grade_id = cell.claim, cell.tagged, cell.grade_id
    return pieces


def _copies(cell: Cell, lines: list[str], outline: Outline) -> Iterator[Copy]:
    rows = [row for row, line in enumerate(lines) if line.strip()]
    cuts = {*cell.code.boundaries, len(lines)} if cell.is_code and cell.code.runs else None
    rows.append(len(lines))
    at = 0
    while at < len(cell.lines):
        for text in outline.by_first_line.get(cell.lines[at], ()):
            end = at + len(text)
            if cell.lines[at:end] == text and (cuts is None or {rows[at], rows[end]} <= cuts):
                yield Copy(rows[at], rows[end], text)
                at = end - 1
                break
        at += 1


def _was_merged(
    cell: Cell, copy: Copy, copies: list[Copy], whole: set[Lines], outline: Outline
) -> bool:
    """A student may also paste a test or a question into a cell, and that is no damage."""
    places = outline.by_text[copy.text]
    original = outline.cells[places[0]]
    claimed = None if cell.claim is None else outline.cells[cell.claim]
    if claimed and (not claimed.is_answer or claimed.cell_type != cell.cell_type):
        return True
    if original.cell_type != "code" and not cell.code.runs:
        return True
    if copy.text not in whole:
        return bool(original.grade_id) or sum(map(len, copy.text)) >= TELLING_LENGTH
    # A failing test at the top of a cell would keep the answer below it from running.
    first = copy is copies[0] and copy.text == cell.lines[: len(copy.text)]
    answers = not outline.answer_names.isdisjoint(code_of(cell.source).attempts)
    return answers and (first if original.is_check else not (claimed or cell.is_code))


def dissect(cell: Cell, at: int, outline: Outline, log: Log) -> list[Cell]:
    """A changed read-only cell, with what the student added in cells around it.

    Additions run. Changes to what the instructor wrote are kept as raw text, and do not.
    """
    original = outline.cells[at]
    above: list[str] = []
    below: list[str] = []
    changed: list[str] = []
    if original.cell_type == "code":
        _sort_statements(cell, at, outline, above, below, changed)
    else:
        below = [line for line in cell.source.split("\n") if line.rstrip() not in outline.known[at]]
    kind = original.cell_type
    first, last, raw = (
        cell.piece("\n".join(parts), cell_type)
        for parts, cell_type in ((above, kind), (below, kind), (changed, "raw"))
    )
    raw.loose = False
    raw.claim = at if raw.lines else None
    log.repaired(said.REVERTED, at)
    if first.lines or last.lines:
        log.repaired(said.KEPT, at)
    if raw.lines:
        log.repaired(said.DISABLED, at)
    cell.cell_type = kind
    cell.rewrite(original.released)
    return [piece for piece in (first, cell, raw, last) if piece.lines or piece is cell]


def _sort_statements(
    cell: Cell, at: int, outline: Outline, above: list[str], below: list[str], changed: list[str]
) -> None:
    original = code_of(outline.cells[at].source)
    added: list[str] = []
    met = False
    for statement in code_of(cell.source).statements:
        if outline.known[at].issuperset(lines_of(statement)):
            is_theirs = bool(Code(statement).steps)
        elif is_theirs := _is_change(Code(statement), original, outline):
            changed.append(statement)
        else:
            added.append(statement)
        if is_theirs:  # a test comes after all that was typed above or into it; set-up comes first
            if outline.cells[at].is_check or not met:
                above += added
                added = []
            met = True
    (below if met or not outline.cells[at].is_check else above).extend(added)


def _is_change(statement: Code, original: Code, outline: Outline) -> bool:
    if statement.source.startswith(("import ", "from ", "#")):
        return False
    alike = process.extractOne(
        statement.source[:2000], original.statements, scorer=fuzz.ratio, score_cutoff=60
    )
    if not statement.attempts.isdisjoint(outline.answer_names):
        return alike is not None and not code_of(alike[0]).binds.isdisjoint(statement.attempts)
    if statement.writes:
        return not statement.writes.isdisjoint(original.binds)
    return bool(alike) or statement.source.startswith("assert ")


def split_answers(cells: list[Cell], outline: Outline, log: Log) -> list[Cell]:
    """Cut a cell that answers several questions, where those have no cells of their own."""
    owner = {name: at for at, names in outline.names.items() for name in names - outline.shared}
    holders: dict[int, set[Lines]] = {at: set() for at in outline.names}
    for cell in cells:
        if cell.origin is None:
            for at in holders.keys() & {cell.claim, *map(owner.get, cell.code.attempts)}:
                holders[at].add(cell.lines)
    pieces = []
    for cell in cells:
        held = {owner[name] for name in cell.code.attempts if name in owner}
        held = {at for at in held if holders[at] == {cell.lines} or at == cell.claim}
        several = len(held) > 1 and cell.origin is None
        pieces += (
            _cut(cell, {n: at for n, at in owner.items() if at in held}, log) if several else [cell]
        )
    return pieces


def _cut(cell: Cell, owner: dict[str, int], log: Log) -> list[Cell]:
    groups: dict[int, list[str]] = {}
    waiting: list[str] = []
    last, wanted = -1, set[str]()
    for statement in cell.code.statements:
        code = Code(statement)
        answers = {owner[name] for name in code.attempts | code.changes if name in owner}
        if len(answers) > 1 or (answers & groups.keys()) - {last}:
            return [cell]  # the answers are interwoven
        waiting.append(statement)
        if answers - {last}:
            last, wanted = answers.pop(), set()
        elif not answers and not (code.binds & wanted or (code.steps and not code.writes)):
            continue
        if last >= 0:
            groups.setdefault(last, []).extend(waiting)
            waiting, wanted = [], wanted | code.defers
    if len(groups) < 2:
        return [cell]
    groups[last] += waiting
    pieces = []
    for at, statements in groups.items():
        pieces.append(piece := cell.piece("\n".join(statements)))
        piece.claim, piece.tagged, piece.grade_id = at, cell.tagged, cell.grade_id
        piece.after, piece.before, piece.follows = cell.after, cell.before, cell.follows
        log.repaired(said.SEPARATED, at)
    return pieces
