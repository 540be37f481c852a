"""Each template cell is matched to one submitted cell: by id, by content, or else by place."""

from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

from ..python_code import analyse
from .cells import Cells, Repair, SubmittedCell, lines_of
from .outline import Outline

ALIKE = 75  # per cent, for a cell in the right place
ALIKE_WITH_ID = 50
COMPARED = 2000  # characters


class Gap(NamedTuple):
    """A cell's place, in terms of the matched cells around it."""

    after: int  # these two count only cells that are in order
    before: int
    follows: int  # the matched cell above it, in order or not

    def holds(self, at: int) -> bool:
        return self.after < at < self.before


# How well a cell in a gap fits a template position. Nothing, or zero, is no fit.
Fit = Callable[[SubmittedCell, Gap, int, Outline], tuple[float, ...] | bool]


def match(cells: Cells, outline: Outline) -> Cells:
    """Give cells their origins, and put the instructor's cells back as they were released."""
    cells = _match_best(_match_by_id(cells, outline), outline.given, _resembles, outline)
    cells = [part for cell in cells for part in _revert(cell, outline)]
    cells = _match_best(cells, outline.code_answers, _defines, outline)
    cells = _match_best(cells, outline.answers, _stands_there, outline)
    cells = _match_best(cells, outline.answers, _is_stub, outline)
    return [_with_original_type(cell, outline) for cell in cells]


def in_order(pairs: list[tuple[int, int]], outline: Outline) -> dict[int, int]:
    """Choose the heaviest (cell index, origin) pairs that keep both notebooks' order.

    Answers weigh most, since the student's own cells around them rely on their staying put.
    """
    if all(a[0] < b[0] and a[1] < b[1] for a, b in pairwise(pairs)):
        return dict(pairs)
    best: list[tuple[int, tuple]] = [(0, ())] * (len(outline.cells) + 1)  # by last origin, plus 1
    for index, at in sorted(pairs, key=lambda pair: (pair[0], -pair[1])):
        weight, chain = max(best[: at + 1], key=lambda found: found[0])
        weight += 3 if outline.cells[at].is_answer else 2
        if weight > best[at + 1][0]:
            best[at + 1] = weight, (*chain, (index, at))
    return dict(max(best, key=lambda found: found[0])[1])


def origins(cells: Cells) -> list[tuple[int, int]]:
    return [(index, cell.origin) for index, cell in enumerate(cells) if cell.origin is not None]


def _gaps(cells: Cells, outline: Outline) -> list[Gap]:
    steady = in_order(origins(cells), outline)
    befores = iter([*steady.values(), len(outline.cells)])
    gaps, gap = [], Gap(-1, next(befores), -1)
    for index, cell in enumerate(cells):
        if cell.origin is not None:
            ends = (cell.origin, next(befores)) if index in steady else gap[:2]
            gap = Gap(ends[0], ends[1], cell.origin)
        gaps.append(gap)
    return gaps


def _match_by_id(cells: Cells, outline: Outline) -> Cells:
    """Match by id or by exact text. Of several claimants, take the best and then one in order."""
    claims = {outline.claim(cell) for cell in cells}
    claimed = [(i, at) for i, cell in enumerate(cells) for at in _claimed(cell, claims, outline)]
    counts = Counter(at for _, at in claimed)
    ranks = {
        (i, at): _rank(cells[i], i, at, outline) if counts[at] > 1 else () for i, at in claimed
    }
    best: dict[int, tuple] = {}
    for (_, at), rank in ranks.items():
        best[at] = max(rank, best.get(at, rank))
    pairs = [pair for pair, rank in ranks.items() if rank == best[pair[1]]]
    chosen = in_order(pairs, outline)
    taken = set(chosen.values())
    for index, at in pairs:
        if index not in chosen and at not in taken:
            chosen[index] = at
            taken.add(at)
    return [replace(cell, origin=chosen.get(index)) for index, cell in enumerate(cells)]


def _claimed(cell: SubmittedCell, claims: set[int | None], outline: Outline) -> list[int]:
    at, copied = outline.claim(cell), outline.by_text.get(cell.lines, [])
    if at is None or (copied and at not in copied and not cell.grade_id):
        return copied
    if not outline.cells[at].is_answer:
        # Another release may give the same nbformat id to another cell.
        fits = cell.grade_id or at in copied or _likeness(cell, at, outline) >= ALIKE_WITH_ID
        return [at] if fits else []
    if claims.issuperset(outline.names):
        return [at]
    # A copy of one answer cell may have been overwritten with another answer.
    answered = {other for other, names in outline.names.items() if names & cell.code.attempts}
    return [] if outline.names.get(at) and answered and answered.isdisjoint(claims) else [at]


def _rank(cell: SubmittedCell, index: int, at: int, outline: Outline) -> tuple:
    original = outline.cells[at]
    if original.is_answer:
        names = outline.names.get(at, ())
        return outline.has_work(cell, at), cell.is_code, any(map(cell.code.starts, names))
    is_exact = at in outline.by_text.get(cell.lines, ())
    # Of the parts of a test, the last one stands where the test does.
    last = index if original.is_check and not is_exact else 0
    return bool(cell.grade_id) and outline.claim(cell) == at, is_exact, last


def _match_best(cells: Cells, places: Iterable[int], fit: Fit, outline: Outline) -> Cells:
    """Match the places that are still open to the unmatched cells that fit them best."""
    if not (missing := set(places) - {cell.origin for cell in cells}):
        return cells
    fits = [
        (score, -index, -at)
        for index, (cell, gap) in enumerate(zip(cells, _gaps(cells, outline), strict=True))
        if cell.origin is None and cell.lines
        for at in missing
        if (score := fit(cell, gap, at, outline))
    ]
    cells = list(cells)
    for _, index, at in sorted(fits, reverse=True):
        if cells[-index].origin is None and -at in missing:
            cells[-index] = replace(cells[-index], origin=-at)
            missing.remove(-at)
    return cells


def similarity(one: str, other: str) -> float:
    """Say how alike two texts are, in per cent."""
    from rapidfuzz import fuzz  # which only a damaged notebook needs

    return fuzz.ratio(one[:COMPARED], other[:COMPARED])


def _likeness(cell: SubmittedCell, at: int, outline: Outline) -> float:
    shared = sum(map(len, outline.known[at].intersection(cell.lines)))
    smaller = min(sum(map(len, lines)) for lines in (cell.lines, outline.released[at]))
    overlap = 100 * shared / smaller if shared > 3 and smaller else 0
    return max(overlap, similarity(cell.source, outline.cells[at].released))


def _resembles(cell: SubmittedCell, gap: Gap, at: int, outline: Outline) -> tuple | bool:
    original = outline.cells[at]
    if not gap.holds(at) or cell.cell_type != original.cell_type:
        return False
    likeness = _likeness(cell, at, outline)
    is_answer = cell.code.attempts & outline.answer_names or outline.claim(cell) in outline.answers
    return likeness >= ALIKE and not is_answer and (likeness,)


def _defines(cell: SubmittedCell, gap: Gap, at: int, outline: Outline) -> tuple | bool:
    names = outline.names[at] & cell.code.attempts
    # Where several questions ask for one name, only the place of a cell tells whose it is.
    is_near = gap.after <= outline.reach[at] and gap.before > at
    if not (names - outline.shared or (names and is_near)):
        return False
    return outline.has_work(cell, at), gap.holds(at), any(map(cell.code.starts, names)), is_near


def _stands_there(cell: SubmittedCell, gap: Gap, at: int, outline: Outline) -> tuple | bool:
    """An answer with no name to know it by is the student's first cell below its prompt."""
    prompt = outline.prompt(at)
    follows = gap.follows == (at - 1 if prompt is None else prompt)
    is_framed = gap.holds(at) and (gap.after == at - 1 or gap.before == at + 1)
    if not (follows or is_framed) or cell.grade_id:
        return False
    if at in outline.names:
        suits = cell.is_code and not cell.code.attempts & outline.answer_names
    else:
        suits = not cell.is_code or not (cell.code.is_valid or cell.code.attempts)
    is_stub = cell.lines == outline.released[at]
    return (is_stub or (suits and outline.has_work(cell))) and (is_stub, follows, is_framed)


def _is_stub(cell: SubmittedCell, gap: Gap, at: int, outline: Outline) -> tuple | bool:
    return cell.lines == outline.released[at] and (gap.holds(at),)


def _with_original_type(cell: SubmittedCell, outline: Outline) -> SubmittedCell:
    if cell.origin is None:
        return cell
    original = outline.cells[cell.origin]
    if original.is_answer and original.cell_type == "code" and not cell.is_code:
        return replace(cell, origin=None)  # it holds no code, so the stub comes back beside it
    if cell.cell_type != original.cell_type:
        cell = cell.repaired(Repair.RETYPED, cell_type=original.cell_type)
    is_lost = (original.is_check or original.is_manual) and not cell.grade_id
    return cell.repaired(Repair.RECOGNISED) if is_lost and not cell.repairs else cell


def _revert(cell: SubmittedCell, outline: Outline) -> Cells:
    """Restore a read-only cell, and keep what the student typed in cells around it.

    Additions run. Changes to the instructor's statements are kept as raw text, and do not.
    """
    at = cell.origin
    if at is None or not outline.cells[at].is_locked or at in outline.by_text.get(cell.lines, ()):
        return [cell]
    original = outline.cells[at]
    if cell.lines == outline.released[at]:
        return [cell]
    if original.cell_type == "code":
        above, changed, below = _sort_statements(cell.source, at, outline)
    else:
        above, changed = [], []
        below = [line for line in cell.source.split("\n") if line.rstrip() not in outline.known[at]]
    kind = original.cell_type if original.cell_type == "code" else cell.cell_type
    first, last = (cell.piece("\n".join(added), cell_type=kind) for added in (above, below))
    raw = cell.piece("\n".join(changed), cell_type="raw", grade_id=original.grade_id)
    repairs = [Repair.REVERTED] + [Repair.DISABLED] * bool(raw.lines)
    repairs += [Repair.KEPT] * bool(first.lines or last.lines)
    reverted = cell.repaired(*repairs, source=original.released)
    return [part for part in (first, reverted, raw, last) if part.lines or part is reverted]


def _sort_statements(source: str, at: int, outline: Outline) -> tuple[list[str], ...]:
    """Sort an edited cell's own statements into those to run above it, not at all, and below."""
    statements, is_check = analyse(source).statements, outline.cells[at].is_check
    own = {i for i, s in enumerate(statements) if not outline.known[at].issuperset(lines_of(s))}
    changed = {i for i in own if _is_change(statements[i], at, outline)}
    theirs = [i for i, s in enumerate(statements) if i not in own - changed and s[:1] != "#"]
    # A test comes after all that was typed into it, and set-up before.
    pivot = max(theirs, default=len(statements)) if is_check else min(theirs, default=0)
    added = own - changed
    groups = {i for i in added if i < pivot}, changed, {i for i in added if i >= pivot}
    return tuple([statements[i] for i in sorted(group)] for group in groups)


def _is_change(statement: str, at: int, outline: Outline) -> bool:
    code, original = analyse(statement), analyse(outline.cells[at].source)
    if code.imports or statement.startswith("#"):
        return False
    if code.attempts & outline.answer_names or code.writes:
        return not code.writes.isdisjoint(original.binds)
    is_alike = (similarity(statement, s) >= 60 for s in original.statements)
    return statement.startswith("assert ") or any(is_alike)
