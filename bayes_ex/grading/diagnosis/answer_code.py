"""A search needs only the cells that one answer rests on, which are picked out here."""

from collections.abc import Mapping
from functools import cached_property

from ...notebooks.python_code import BUILTINS, analyse, names_used
from ...notebooks.repair import AlignedCell
from ...notebooks.template import SourceCell
from ..notebook_run import NotebookRun
from .program import Program, program_of


class AnswerCode:
    """The code behind one `check`. `models` has the model answers, by their cells' ids."""

    def __init__(self, run: NotebookRun, check: SourceCell, models: Mapping[str, str]) -> None:
        self.run, self.check = run, check
        above = run.above(check)
        self._cells = {i: c for i, c in above.items() if not (c.origin and c.origin.is_check)}
        self.own = [i for i in run.aligned.answers.get(check.grade_id, ()) if i in self._cells]
        origins = (self._cells[index].origin for index in self.own)
        names = [check.keyed] if check.keyed else [o.grade_id for o in origins if o]
        self._models = [models[name] for name in names if name in models]

    @cached_property
    def tests(self) -> list[str]:
        """An ordinary test, after the earlier ones of the same answer that it passed."""
        answers, found = self.run.aligned.answers, self.run.checks
        checks = (c.origin for c in self.run.above(self.check).values() if c.origin)
        passed = [
            check.source
            for check in checks
            if check.is_check and not check.keyed
            if answers.get(check.grade_id) == answers[self.check.grade_id]
            if not (found[check.grade_id].raised or found[check.grade_id].stopped)
        ]
        return [] if self.check.keyed else [*passed, self.check.source]

    @cached_property
    def reads(self) -> set[str]:
        """The names that may go into the answer, the model answer or the tests."""
        sources = [*(self._cells[index].source for index in self.own), *self._models, *self.tests]
        direct = set().union(*(analyse(source).reads for source in sources))
        return names_used(direct, (analyse(cell.source) for cell in self._earlier.values()))

    @cached_property
    def _earlier(self) -> dict[int, AlignedCell]:
        # An earlier test may import or define what a later one uses.
        cells = self.run.above(self.check)
        return {
            i: c
            for i, c in cells.items()
            if i not in self.own and not self.run.cells[i].stopped and c.source not in self.tests
        }

    @cached_property
    def needed(self) -> list[int]:
        """The places of the other cells that set one of those names."""
        codes = {index: analyse(cell.source) for index, cell in self._earlier.items()}
        return [i for i, code in codes.items() if code.writes & self.reads or code.is_opaque]

    @property
    def before(self) -> list[int]:
        """The cells that have to run first. Personal numbers come from a call of `identify`."""
        earlier = {i: analyse(c.source) for i, c in self._earlier.items() if i < self.own[0]}
        identity = {
            i for i, code in earlier.items() if "identify(" in code.source or "me" in code.binds
        }
        return sorted(identity.union(i for i in self.needed if i in earlier))

    @cached_property
    def sources(self) -> tuple[str, ...]:
        """All the text that the answer's results depend on."""
        return tuple(self.run.aligned.cells[i].source for i in sorted([*self.needed, *self.own]))

    @property
    def outside(self) -> set[str]:
        """The names that exist without the answer."""
        codes = (analyse(source) for source in self.sources)
        return set(BUILTINS).union(*(code.binds for code in codes))

    @cached_property
    def program(self) -> Program | None:
        """The answer's cells, with the needed ones between them and the check."""
        places = sorted([*self.own, *self._between])
        return program_of((self.run.aligned.cells[i].source, i in self.own) for i in places)

    @cached_property
    def model(self) -> Program:
        between = [self.run.aligned.cells[index].source for index in self._between]
        cells = [*((text, True) for text in self._models), *((text, False) for text in between)]
        return program_of(cells) or () if self._models else ()

    @property
    def _between(self) -> list[int]:
        return [index for index in self.needed if index > self.own[0]]
