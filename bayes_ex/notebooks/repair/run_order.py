"""A notebook can run in two orders: the student's own, and the assignment's."""

from itertools import takewhile

from ..python_code import BUILTINS, Code, analyse, names_needed
from .cell_matches import in_order, origins
from .cells import Cells, Repair, SubmittedCell
from .outline import Outline

MAX_POSTPONED = 50  # cells that wait at one time


def as_submitted(cells: Cells, outline: Outline) -> Cells:
    """Keep the student's order, and put back the nbgrader cells that are missing."""
    present = {cell.origin for cell in cells}
    cells = _without_copies(cells, outline, also_code=False)
    for at, original in enumerate(outline.cells):
        if at not in present and original.nbgrader:
            cells = _insert(cells, _released(at, outline), outline)
    return cells


def as_assigned(cells: Cells, outline: Outline) -> Cells:
    """Put the template's cells in its order, each once, and each cell below what it uses."""
    cells = _without_copies(cells, outline, also_code=True)
    steady = in_order(origins(cells), outline)
    strays = {
        at: cells[i].repaired(Repair.REORDERED) for i, at in origins(cells) if i not in steady
    }
    strays |= {at: _released(at, outline) for at in _missing(cells, outline)}
    cells = [cell for cell in cells if cell.origin not in strays]
    for at in sorted(strays):
        cells = _insert(cells, strays[at], outline)
    for at in outline.names:
        cells = _stubs_first(cells, at, outline)
    for check in reversed(outline.tests):  # reversed, so that moved tests keep their order
        cells = _check_last(cells, check, outline)
    return _postponed(_helpers_first(cells), outline)


def sections(cells: Cells, outline: Outline) -> dict[int, Cells]:
    """Find the student's new cells that stand at each answer cell and task."""
    found: dict[int, Cells] = {at: [] for at in outline.asked}
    after, run = -1, []
    for cell in [*cells, None]:
        if cell and cell.origin is None:
            run.append(cell)
            continue
        before = cell.origin if cell else None
        for at in found if run else ():
            if at <= after <= outline.reach[at] or (at == before and outline.cells[at].is_answer):
                found[at] += run
        after, run = before or 0, []
    for cell in cells:
        claim = outline.claim(cell) if cell.origin is None else None
        if claim is not None and claim in found and cell not in found[claim]:
            found[claim].append(cell)
    return found


def definers(cells: Cells, at: int, outline: Outline) -> Cells:
    """Return the cells that write an answer's names, and are not another question's."""
    names = outline.names[at]
    found = [
        cell
        for cell in cells
        if cell.is_code and not names.isdisjoint(cell.code.touches)
        if _is_try_at(cell, at, outline)
    ]
    if names & outline.shared and any(cell.origin != at for cell in found):
        near = sections(cells, outline)[at]
        return [cell for cell in found if cell.origin == at or cell in near]
    return found


def _is_try_at(cell: SubmittedCell, at: int, outline: Outline) -> bool:
    if cell.origin is None or cell.origin == at:
        return outline.has_work(cell, at)
    # An unlocked cell may come with the right value, for use in the later questions.
    given = analyse(outline.cells[cell.origin].released)
    return outline.is_edited(cell) and outline.names[at].isdisjoint(given.touches)


def code_run(cell: SubmittedCell, outline: Outline) -> Code:
    """Say what runs in a cell's place, which includes the hidden tests."""
    if cell.is_code and cell.origin is not None and outline.cells[cell.origin].is_locked:
        return analyse(outline.cells[cell.origin].source)
    return cell.code


def _released(at: int, outline: Outline) -> SubmittedCell:
    original = outline.cells[at]
    return SubmittedCell(original.cell_type, original.released, origin=at).repaired(Repair.RESTORED)


def _without_copies(cells: Cells, outline: Outline, also_code: bool) -> Cells:
    """Leave out exact copies of matched cells. Only `also_code` drops those that do something."""
    matched = {cell.content: cell for cell in cells if cell.origin is not None and cell.lines}
    copies = {
        cell
        for cell in cells
        if cell.origin is None and (twin := matched.get(cell.content))
        if (also_code and cell.code.writes and twin.is_code)
        or (cell.grade_id and (not cell.is_code or twin.origin in outline.tests))
    }
    twins = {matched[cell.content] for cell in copies}
    return [c.repaired(Repair.DEDUPLICATED) if c in twins else c for c in cells if c not in copies]


def _missing(cells: Cells, outline: Outline) -> list[int]:
    """Every nbgrader cell comes back. Other supplied code does if its names are missed."""
    present = {cell.origin for cell in cells}
    gone = [at for at in range(len(outline.cells)) if at not in present]
    missing = [at for at in gone if outline.cells[at].nbgrader]
    if unlocked := [
        at for at in gone if at not in missing and outline.cells[at].cell_type == "code"
    ]:
        codes = [code_run(c, outline) for c in [*cells, *(_released(a, outline) for a in missing)]]
        bound = set().union(*(code.binds for code in codes))
        missed = set().union(*(code.reads for code in codes)) - bound
        for at in reversed(unlocked):
            if (code := analyse(outline.cells[at].released)).binds & missed:
                missing.append(at)
                missed |= code.reads - bound
    return missing


def _insert(cells: Cells, cell: SubmittedCell, outline: Outline) -> Cells:
    """Put a cell below the one that precedes it in the template, and the rest of that answer."""
    earlier = [(at, index) for index, at in origins(cells) if at < (cell.origin or 0)]
    at, index = max(earlier, default=(-1, -1))
    end = _end_of_answer(cells, index, at, outline) if at in outline.asked else index
    return [*cells[: end + 1], cell, *cells[end + 1 :]]


def _end_of_answer(cells: Cells, start: int, at: int, outline: Outline) -> int:
    """Return the index of the last new cell that carries on from the one at `start`."""
    names, first = outline.names.get(at), cells[start].code
    end, done = start, set(first.assigns)
    for index, cell in enumerate(takewhile(lambda c: c.origin is None, cells[start + 1 :]), 1):
        if not names:
            carries_on = cell.cell_type == outline.cells[at].cell_type
        elif any(map(cell.code.starts, names & done)):
            break
        else:
            carries_on = bool(cell.code.writes & (names | first.defers))
        end, done = start + index if carries_on else end, done | cell.code.assigns
    return end


def _stubs_first(cells: Cells, at: int, outline: Outline) -> Cells:
    """Move each stub above the answer that it would overwrite."""
    names = outline.names[at]
    real = next((c for c in definers(cells, at, outline) if names & c.code.assigns), None)
    if real is None:
        return cells
    start = cells.index(real)
    stubs = [
        cell
        for cell in cells[start + 1 :]
        if cell.origin == at or (cell.origin is None and not names & outline.shared)
        if names & cell.code.binds and not outline.has_work(cell, at)
    ]
    rest = [cell for cell in cells[start:] if cell not in stubs]
    return [*cells[:start], *(stub.repaired(Repair.STUB_FIRST) for stub in stubs), *rest]


def _check_last(cells: Cells, check: int, outline: Outline) -> Cells:
    """Move a check below a new cell that holds its answer, if nothing above it does."""
    start = end = next(index for index, cell in enumerate(cells) if cell.origin == check)
    for at in outline.tests[check]:
        own = definers(cells, at, outline)
        for name in outline.names[at]:
            if first := next((cell for cell in own if name in cell.code.assigns), None):
                index = cells.index(first)
                end = max(end, _end_of_answer(cells, index, at, outline) if index > start else 0)
    if end == start:
        return cells
    moved = cells[start].repaired(Repair.CHECK_MOVED)
    return [*cells[:start], *cells[start + 1 : end + 1], moved, *cells[end + 1 :]]


def _helpers_first(cells: Cells) -> Cells:
    """Move a new cell that only defines functions above the first cell that calls for one."""
    for cell in cells[::-1]:
        code = cell.code
        if cell.origin is None and code.binds and code.binds == code.functions.keys():
            first = next(c for c in cells if code.binds & (c.code.reads | c.code.binds))
            if not (code.needs or code.binds & first.code.binds):
                rest = [other for other in cells if other is not cell]
                at = rest.index(first)
                cells = [*rest[:at], cell.repaired(Repair.HELPER_FIRST), *rest[at:]]
    return cells


def _postponed(cells: Cells, outline: Outline) -> Cells:
    """Let a cell wait for a name that only a later cell defines, as a student who went back did.

    A check waits for its own answer and that answer's helpers, never for another answer.
    """
    codes = {cell: code_run(cell, outline) for cell in cells}
    later = set().union(*(code.binds for code in codes.values())) - BUILTINS
    defined: dict[str, Code] = {}
    done: Cells = []
    waiting: Cells = []

    def is_ready(cell: SubmittedCell) -> bool:
        needs = codes[cell].needs
        if cell.origin in outline.tests:
            answers = outline.tests[cell.origin]
            if any(other.origin in answers for other in waiting):
                return False
            needs = needs.union(*(outline.names[at] for at in answers)).intersection(defined)
        elif not outline.is_students(cell):
            return True
        return later.isdisjoint(names_needed(needs, defined).difference(defined))

    for cell in cells:
        waiting.append(cell)
        while ready := next(filter(is_ready, waiting), None):
            waiting.remove(ready)
            done.append(ready)
            defined |= dict.fromkeys(codes[ready].binds, codes[ready])
        if len(waiting) > MAX_POSTPONED:
            return cells
    # What never became ready fails wherever it runs, so it stays where it was.
    moved = iter(done)
    order = [cell if cell in waiting else next(moved) for cell in cells]
    place = {cell: index for index, cell in enumerate(cells)}
    return [
        cell.repaired(Repair.POSTPONED) if index > place[cell] else cell
        for index, cell in enumerate(order)
    ]
