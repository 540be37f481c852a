"""Cells that were split are joined here, and cells that were merged are separated."""

import re
from itertools import groupby, pairwise

from ..python_code import analyse
from .cells import Cells, Lines, Repair, SubmittedCell
from .outline import Outline

MAX_PARTS = 5  # of one split cell
MAX_CELLS = 3000
MIN_TELLING_LENGTH = 12  # shorter unlocked text, such as a rule, turns up by chance
_CONTINUES = re.compile(r"(?:[ \t]*(?:#.*)?\n)*+(?:[ \t]+\S|(?:else|elif|except|finally)\b)")


def restore_boundaries(cells: Cells, outline: Outline) -> Cells:
    """Join and separate in turn, since either may show the need for the other."""
    for _ in range(3):
        joined = _join(cells, outline)
        whole = {cell.lines for cell in joined}
        parts = [part for cell in joined for part in _separate(cell, whole, outline)]
        if parts == cells or len(parts) > MAX_CELLS:
            break
        cells = parts
    return _separate_answers(cells, outline)


def _join(cells: Cells, outline: Outline) -> Cells:
    joined, start = [], 0
    while start < len(cells):
        parts = _parts(cells[start : start + MAX_PARTS], outline)
        start += len(parts)
        if len(parts) > 1:
            tagged = next((part for part in parts if outline.claim(part) is not None), parts[0])
            kind = "code" if any(part.is_code for part in parts) else tagged.cell_type
            source = "\n".join(part.source for part in parts)
            parts = [tagged.repaired(Repair.JOINED, source=source, cell_type=kind)]
        joined += parts
    return joined


def _parts(cells: Cells, outline: Outline) -> Cells:
    """Return the first cell and those that complete it, as the instructor's or as a statement."""
    best, source, lines = 1, cells[0].source, cells[0].lines
    for count, (above, cell) in enumerate(pairwise(cells), 2):
        if not lines or above.lines in outline.by_text or cell.lines in outline.by_text:
            break
        lines += cell.lines
        if cell.lines and lines in outline.by_text:
            return cells[:count]
        if cell.lines and _completes(source, cell.source, above.is_code or cell.is_code):
            best = count
        source += f"\n{cell.source}"
    return cells[:best]


def _completes(above: str, below: str, is_code: bool) -> bool:
    broken = (is_code or "(" in above) and not analyse(above).is_valid
    if not (broken or _CONTINUES.match(below)) or not analyse(f"{above}\n{below}").has_effect:
        return False
    # IPython runs an indented cell, so that alone does not make it a part of the one above.
    last, rest = above.rstrip().rpartition("\n")[2], analyse(below)
    ended = rest.indent and re.match(rf"{rest.indent}(return|raise)\b", last)
    return broken or (not ended and (not rest.is_valid or last.startswith(rest.indent)))


def _separate(cell: SubmittedCell, whole: set[Lines], outline: Outline) -> Cells:
    """Cut the instructor's text out of a cell that holds more than that."""
    if cell.lines in outline.by_text or outline.all_lines.isdisjoint(cell.lines):
        return [cell]
    kinds = _merged_lines(cell, whole, outline)
    if not any(kinds):
        return [cell]
    rows = iter(kinds)
    kind: tuple[str, int] | None = None
    marked = [
        (kind := next(rows) if line.strip() else kind, line) for line in cell.source.split("\n")
    ]
    runs = [(k, "\n".join(line for _, line in run)) for k, run in groupby(marked, lambda m: m[0])]
    runs = [(k, text) for k, text in runs if text.strip() not in ("", "```", "```python")]
    claim = outline.claim(cell)
    heir = claim in outline.answers and sum(k is None for k, _ in runs) == 1
    ids = {"grade_id": cell.grade_id, "id": cell.id} if heir else {}
    return [
        cell.piece(text, Repair.SEPARATED, cell_type=k[0])
        if k
        else cell.piece(text, Repair.SEPARATED, **ids)
        for k, text in runs
    ]


def _merged_lines(
    cell: SubmittedCell, whole: set[Lines], outline: Outline
) -> list[tuple[str, int] | None]:
    """Give each line of the instructor's that was merged in its cell's type and first row."""
    lines = cell.lines
    kinds: list[tuple[str, int] | None] = [None] * len(lines)
    # A student may paste a test into a cell, or quote the question. That is no damage.
    is_sound = cell.code.is_valid if cell.is_code else not _holds_code(cell, outline)
    for row, line in enumerate(lines):
        for text in () if kinds[row] else outline.by_first_line.get(line, ()):
            original = outline.cells[outline.by_text[text][0]]
            is_telling = original.grade_id or sum(map(len, text)) >= MIN_TELLING_LENGTH
            is_editable = original.cell_type == cell.cell_type == "code" and not original.grade_id
            is_lost = text not in whole and is_telling and not is_editable
            if lines[row : row + len(text)] == text and (is_lost or not is_sound):
                kinds[row : row + len(text)] = [(original.cell_type, row)] * len(text)
                break
    for rows in () if is_sound else (range(len(lines)), range(len(lines))[::-1]):
        for row in rows:  # a part of a paragraph, at either end
            if lines[row] not in outline.prose or not _holds_code(cell, outline):
                break
            kinds[row] = kinds[row] or ("markdown", -1)
    return kinds


def _holds_code(cell: SubmittedCell, outline: Outline) -> bool:
    """Tell whether the cell has more than the assignment's text, and that looks like code."""
    own = "\n".join(line for line in cell.lines if line not in outline.prose)
    code = analyse(own)
    return bool(own) and (cell.is_code or code.has_effect or bool(code.indent or code.attempts))


def _separate_answers(cells: Cells, outline: Outline) -> Cells:
    """Cut a cell that answers several questions, if those have no cells of their own."""
    claimed = {outline.claim(cell) for cell in cells}
    if claimed.issuperset(outline.names):
        return cells
    owners = {name: at for at, names in outline.names.items() for name in names - outline.shared}
    separated = []
    for cell in cells:
        held = cell.code.attempts & owners.keys()
        if len({owners[name] for name in held}) > 1:
            elsewhere = (other.code.attempts for other in cells if other.lines != cell.lines)
            free = {n for n in held.difference(*elsewhere) if owners[n] not in claimed}
            free |= held & outline.names.get(outline.claim(cell), set())  # type: ignore[arg-type]
            separated += _cut_after_each_answer(cell, {name: owners[name] for name in free})
        else:
            separated.append(cell)
    return separated


def _cut_after_each_answer(cell: SubmittedCell, owners: dict[str, int]) -> Cells:
    statements = cell.code.statements
    ends = {
        owners[name]: row
        for row, code in enumerate(map(analyse, statements), 1)
        for name in sorted((code.attempts | code.changes) & owners.keys())
    }
    cuts = [0, *sorted(set(ends.values()))[:-1], len(statements)]
    pieces = [cell.piece("\n".join(statements[i:j]), Repair.SEPARATED) for i, j in pairwise(cuts)]
    return pieces if len(pieces) > 1 else [cell]
