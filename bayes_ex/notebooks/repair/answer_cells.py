"""This finds the cells that hold each answer, and what a person should know about them."""

from collections.abc import Iterator
from functools import cached_property

from ...results import Flag
from ..python_code import analyse, names_used
from .cell_types import code_in
from .cells import Cells, Repair, SubmittedCell
from .outline import Outline
from .run_order import code_run, definers, sections

MIN_STRAY_WORDS = 8  # writing that stands at no question counts from a sentence up
MARK_IT = "Read the notebook, and mark the question yourself."


class AnswerCells:
    """A view of cells in running order. Numbers are positions in the template."""

    def __init__(self, cells: Cells, outline: Outline) -> None:
        self.cells, self.outline = cells, outline
        self.place = {cell: index for index, cell in enumerate(cells)}
        self.matched = {cell.origin: cell for cell in cells if cell.origin is not None}
        self.new = [cell for cell in cells if cell.origin is None and outline.has_work(cell)]
        self.near = {
            at: [cell for cell in section if outline.has_work(cell)]
            for at, section in sections(cells, outline).items()
        }
        self._code = {at: self._code_work(at) for at in outline.code_answers}

    def places(self, cells: Cells) -> tuple[int, ...]:
        return tuple(sorted({self.place[cell] for cell in cells}))

    def work(self, at: int) -> Cells:
        """Return the cells with the student's own lines for an answer cell or a task."""
        held = self._code.get(at, [])
        if self.outline.cells[at].is_manual:
            held = held + self._writing(at)
        return list({cell.content: cell for cell in held}.values())

    def is_asked(self, at: int) -> bool:
        """Tell whether the notebook has the cell, its prompt word for word, or its own check."""
        checks = [check for check, tested in self.outline.tests.items() if tested[-1:] == [at]]
        prompt = self.outline.prompt(at)
        cell = self.matched.get(prompt) if prompt is not None else None
        is_prompted = cell and not cell.repairs & {Repair.RESTORED, Repair.REVERTED}
        is_prompted = is_prompted and cell and not self.outline.has_work(cell, prompt)
        return bool(is_prompted) or not all(map(self.is_restored, (at, *checks)))

    def is_restored(self, at: int) -> bool:
        return Repair.RESTORED in self.matched[at].repairs

    def _answer_cell(self, at: int) -> Cells:
        cell, original = self.matched[at], self.outline.cells[at]
        if not original.is_answer:
            return []
        # Deleting the stub's `raise`, or the options that are wrong, may be all that is asked.
        is_trimmed = (cell.is_code and cell.code.assigns - analyse(original.released).assigns) or (
            original.is_manual and self.outline.is_trimmed(cell, at)
        )
        return [cell] if self.outline.has_work(cell, at) or cell.attachments or is_trimmed else []

    def _code_work(self, at: int) -> Cells:
        names, near = self.outline.names[at], self.near[at]
        checks = [self.matched[c] for c, tested in self.outline.tests.items() if at in tested]
        end = min(map(self.place.__getitem__, checks), default=len(self.cells))
        own = definers(self.cells, at, self.outline)
        above = [cell for cell in own if self.place[cell] < end]
        held = self._answer_cell(at) + [cell for cell in above if cell in near]
        held += [c for c in near if self.outline.claim(c) == at and self.place[c] < end]
        held += [cell for cell in above if names & cell.code.assigns][-1:]
        held = held or own or [c for c in near if c.is_code and (c.code.is_opaque or not names)]
        if not held:  # in another question's answer cell, or as text
            held = [c for c in self.cells[:end] if self._answers_in_passing(c, at)][-1:]
        return held or self._texts(at)

    def _answers_in_passing(self, cell: SubmittedCell, at: int) -> bool:
        if cell.origin is None or cell.origin == at or cell.origin not in self.outline.names:
            return False
        names = (self.outline.names[at] & cell.code.assigns) - self.outline.shared
        return bool(names and names - analyse(self.outline.cells[cell.origin].source).writes)

    def _texts(self, at: int) -> Cells:
        """Return text cells that seem to hold a code answer, or a part of it."""
        return [
            cell
            for cell in self.new
            if not cell.is_code and self.outline.claim(cell) in (None, at)
            if self.outline.claim(cell) == at
            or self.outline.names[at] & code_in(cell.source).attempts
            or (cell in self.near[at] and self.is_restored(at) and self.is_asked(at))
        ]

    @cached_property
    def _spare(self) -> Cells:
        """New cells that answer no automatically marked question."""
        cells = self.outline.cells
        used = {c for at, held in self._code.items() if not cells[at].is_manual for c in held}
        return [cell for cell in self.new if cell not in used]

    def _writing(self, at: int) -> Cells:
        """Writing at the question. If there is none, a TA sees any that stands at no question."""
        outline, kind = self.outline, self.outline.cells[at].cell_type
        held = self._answer_cell(at) + [cell for cell in self.near[at] if cell in self._spare]
        if not self.is_asked(at):
            return [c for c in held if c.cell_type == kind and outline.claim(c) == at]
        prompt = outline.prompt(at)
        if prompt in self.matched and outline.has_work(self.matched[prompt], prompt):
            held.append(self.matched[prompt])
        if any(cell.cell_type == kind for cell in held):
            return held
        return held + [
            cell
            for cell in self._strays
            if cell.cell_type == kind
            if self.is_restored(at)
            or (not cell.is_code and len(cell.source.split()) >= MIN_STRAY_WORDS)
        ]

    @cached_property
    def _strays(self) -> Cells:
        """New cells, and unlocked text that was added to, that belong to no other answer."""
        outline = self.outline
        written = [at for at in outline.answers if at not in outline.names]
        placed = {cell for at in written for cell in self.near[at]}
        prompts = set(map(outline.prompt, written))
        edited = [
            cell
            for cell in filter(outline.is_edited, self.cells)
            if not cell.is_code and outline.has_work(cell) and cell.origin not in prompts
        ]
        return [cell for cell in self._spare if cell not in placed] + edited

    def alternatives(self, check: int) -> tuple[Cells, Cells]:
        """Return the last cells of the other attempts: copies of the answer cell, and the rest."""
        rivals: Cells = []
        reuses: Cells = []
        end = self.place[self.matched[check]]
        for at in self.outline.tests[check]:
            attempts = self._attempts(at, end)
            judged = next((a for a in reversed(attempts) if self.place[a[0]] < end), [])
            for attempt in attempts:
                if [c.lines for c in attempt] != [c.lines for c in judged]:
                    first = attempt[0]
                    is_copy = judged and {self.outline.claim(c) for c in (first, judged[0])} == {at}
                    is_copy = is_copy and any(map(first.code.starts, self.outline.names[at]))
                    (rivals if is_copy else reuses).append(attempt[-1])
        return rivals, reuses

    def _attempts(self, at: int, check: int) -> list[Cells]:
        """Group an answer's cells into runs that each build one value. The check ends a run."""
        names = self.outline.names[at]
        own = definers(self.cells, at, self.outline)
        attempts: list[Cells] = []
        for cell in self.cells:
            if names.isdisjoint(cell.code.assigns) and names.isdisjoint(cell.code.changes):
                continue
            if not (cell in own or self._answers_in_passing(cell, at)):
                continue
            last = attempts[-1] if attempts else []
            again = any(cell.code.starts(n) and n in c.code.assigns for c in last for n in names)
            if not last or again or self.place[last[-1]] < check < self.place[cell]:
                attempts.append([])
            attempts[-1].append(cell)
        return attempts

    def suspicions(self, check: int) -> Iterator[Flag]:
        """Flag damage that repair could not undo, and that may be why this check fails."""
        for reason in filter(None, self._loose_ends(check)):
            yield Flag(reason, MARK_IT, self.outline.cells[check].grade_id)

    def _loose_ends(self, check: int) -> Iterator[str]:
        outline, answers = self.outline, self.outline.tests[check]
        names = set().union(*(outline.names[at] for at in answers))
        codes = [code_run(cell, outline) for cell in self.cells]
        tried = (c for c in self.cells if outline.is_students(c) and outline.has_work(c))
        is_misnamed = names and not any(names & cell.code.attempts for cell in tried)
        is_worked = any(self._code[at] or self.near[at] for at in answers)
        if is_misnamed and is_worked and self._has_other_check(check):
            yield "This notebook's check asks for another name. It may be of an earlier release."
        used = names_used(names | codes[self.place[self.matched[check]]].reads, codes)
        for cell in filter(outline.is_students, self.cells):
            yield self._loose_end(cell, used, answers)
        if any(Repair.POSTPONED in self.matched[at].repairs for at in answers):
            yield "The answer uses a name that only a later cell defines, so it ran out of order."

    def _has_other_check(self, check: int) -> bool:
        near = (cell for at in self.outline.tests[check] for cell in self.near[at])
        is_foreign = any(cell.grade_id and self.outline.claim(cell) is None for cell in near)
        return is_foreign or Repair.DISABLED in self.matched[check].repairs

    def _loose_end(self, cell: SubmittedCell, used: set[str], answers: list[int]) -> str:
        """Say why this cell may be a stray part of what gives the `used` names their values."""
        outline = self.outline
        code = cell.code if cell.is_code else code_in(cell.source)
        touches = used & code.touches
        if cell.cell_type == "raw" and outline.claim(cell) in outline.given:
            return ""  # a change to a read-only cell
        is_new, has_work = cell.origin is None, outline.has_work(cell)
        is_held = any(cell in self._code[at] for at in answers)
        if not cell.is_code and has_work and (is_held or (touches and code.calls)):
            return "A text cell seems to hold a part of the answer, and was not run as code."
        is_body = code.has_return or (cell.is_code and code.indent and code.has_effect)
        if is_body and has_work and (is_new or is_held) and used & self._unfinished:
            return "A cell holds a part of a function, and it is not clear where that part belongs."
        if touches and (is_new or not code.is_valid) and self._is_rearranged:
            return "Cells were moved, cut or merged, and it is not clear where one of them belongs."
        return ""

    @cached_property
    def _unfinished(self) -> set[str]:
        """The names of the functions that do not parse, or that end without returning."""
        codes = (cell.code for cell in self.cells if self.outline.is_students(cell))
        return set().union(*(code.attempts for code in codes if code.is_unfinished))

    @cached_property
    def _is_rearranged(self) -> bool:
        order = [cell.origin for cell in self.cells if cell.origin is not None]
        moves = {Repair.REORDERED, Repair.SEPARATED, Repair.JOINED}
        is_lost = any(map(self.is_restored, self.outline.answers))
        return is_lost or order != sorted(order) or any(c.repairs & moves for c in self.cells)
