"""The search finds the fewest and likeliest edits that make a program pass every case.

All single edits come first. Those that bring the program nearest to passing are then edited again.
The search is bounded by a count of steps, so that a regrade finds the same.
"""

import ast
import heapq
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from .edit_kinds import BORROWED
from .examiners import Examiner, Performance
from .program import Edit, Program, source_of, variables
from .program_edits import ProgramEdits

BATCH = 24  # programs sent to the sandbox at once
MOST_KEPT = 12  # of one round's programs, to be edited again
MOST_ALIKE = 2  # of those, with the same behaviour


class EditedProgram(NamedTuple):
    program: Program
    edits: tuple[Edit, ...]
    performance: Performance
    earlier: "EditedProgram | None" = None  # as it was before the last edit


class EditSearch:
    """One search. `rounds` has the steps that may be spent on first edits, on second ones, etc."""

    def __init__(self, examiner: Examiner, edits: ProgramEdits, rounds: Sequence[int]) -> None:
        self._examiner, self._edits, self._rounds = examiner, edits, rounds
        self._seen: set[str] = set()

    def remedy(self, original: EditedProgram) -> EditedProgram | None:
        """Return an edited program that passes, if one is found."""
        self._seen.add(source_of(original.program))
        kept, limit = [original], self._examiner.spent
        for steps in self._rounds:
            limit += steps
            tried: list[EditedProgram] = []
            waiting = self._successors(kept, original.program)
            while self._examiner.spent < limit and (batch := list(islice(waiting, BATCH))):
                performances = self._examiner.examine([program for program, _, _ in batch])
                for (program, edit, earlier), performance in zip(batch, performances, strict=True):
                    candidate = EditedProgram(program, (*earlier.edits, edit), performance, earlier)
                    if performance.passes:
                        return self._trimmed(candidate, original)
                    tried.append(candidate)
            kept = _most_promising(tried)
        return None

    def _successors(
        self, kept: list[EditedProgram], original: Program
    ) -> Iterator[tuple[Program, Edit, EditedProgram]]:
        """Yield new programs, giving more turns to the candidates that stand earlier in `kept`."""
        queue = [(BATCH * (rank + 1), rank) for rank in range(len(kept))]
        lists = [self._edited(candidate, original) for candidate in kept]
        while queue:
            turn, rank = heapq.heappop(queue)
            if found := next(lists[rank], None):
                yield *found, kept[rank]
                heapq.heappush(queue, (turn + rank + 1, rank))

    def _edited(
        self, candidate: EditedProgram, original: Program
    ) -> Iterator[tuple[Program, Edit]]:
        suspects, raised_at = candidate.performance.suspects, candidate.performance.raised_at
        may_guess = sum(edit.is_guess for edit in candidate.edits) < self._examiner.most_guesses
        for edit in self._edits.of(candidate.program, suspects, raised_at, may_guess):
            program = edit.applied(candidate.program)
            if program and (source := source_of(program)) not in self._seen:
                self._seen.add(source)
                if _keeps_the_work(original, program, (*candidate.edits, edit)):
                    yield program, edit

    def _trimmed(self, found: EditedProgram, original: EditedProgram) -> EditedProgram:
        """Drop each edit that the others do not need, since it would blame a sound line."""
        for spare in found.edits if found.edits[1:] else ():
            rest = tuple(edit for edit in found.edits if edit is not spare)
            program: Program | None = original.program
            for edit in rest:
                program = program and edit.applied(program)
            if program and (performance := self._examiner.examine([program])[0]).passes:
                return self._trimmed(EditedProgram(program, rest, performance, original), original)
        return found


def _most_promising(tried: list[EditedProgram]) -> list[EditedProgram]:
    def rank(candidate: EditedProgram) -> float:
        return sum(edit.cost for edit in candidate.edits) / 40 - candidate.performance.merit

    kept, alike = [], Counter[object]()
    for candidate in sorted(tried, key=rank):
        assert candidate.earlier
        behaviour = candidate.performance.behaviour
        is_idle = (
            behaviour == candidate.earlier.performance.behaviour and candidate.edits[-1].cost > 1
        )
        if candidate.performance.merit and not is_idle and alike[behaviour] < MOST_ALIKE:
            alike[behaviour] += 1
            kept.append(candidate)
    return kept[:MOST_KEPT]


def _keeps_the_work(original: Program, edited: Program, edits: Sequence[Edit]) -> bool:
    """Refuse edits that pass by going round the student's code, or by writing most of it anew."""
    own = sum(1 for line in original if line.quote)
    if len({edit.place.number for edit in edits}) > max(2, own // 2):
        return False
    borrowed = [edit for edit in edits if edit.kind in BORROWED]
    if len(borrowed) > max(1, own // 4):
        return False
    if not borrowed or borrowed[-1] is not edits[-1]:
        return True
    before, after = (
        [ln for ln in p if ln.function == edits[-1].place.function] for p in (original, edited)
    )
    made = variables((line for line in before if line.head not in ("def", "for")), ast.Store)
    lost = set(variables(before, ast.Load)) - set(variables(after, ast.Load))
    return lost.isdisjoint(made)
