"""A mark rests on some of the cells that ran before its check. This module finds them."""

from functools import cached_property

from ..notebooks.python_code import BUILTINS, Code, analyse, names_used
from ..notebooks.template import SourceCell
from .notebook_run import NotebookRun


class InputCells:
    """It follows the names that one question uses back through a run. Numbers index its cells."""

    def __init__(self, question: SourceCell, run: NotebookRun) -> None:
        self.question, self.run = question, run
        self.own = run.aligned.answers.get(question.grade_id, ())

    @cached_property
    def _codes(self) -> dict[int, Code]:
        cells = self.run.above(self.question)
        cells |= {i: self.run.aligned.cells[i] for i in self.own if i in self.run.cells}
        return {index: analyse(cell.source) for index, cell in cells.items()}

    @cached_property
    def _used(self) -> set[str]:
        """The names that may go into the mark, apart from libraries that were imported."""
        asked = {self.question.keyed} if self.question.keyed else set()
        if self.question.is_check and not asked:
            asked = set(analyse(self.question.source).reads)
        asked = asked.union(*(self._codes[i].reads for i in self.own if i in self._codes))
        imported: set[str] = set()
        for index, code in self._codes.items():
            done = code.statements[: self._reached(index)] if code.imports else ()
            imported = imported.union(*(c.binds for c in map(analyse, done) if not c.assigns))
        return names_used(asked - imported, self._codes.values()) - imported - BUILTINS

    def _reached(self, index: int) -> int:
        """Count the statements of a cell that ran to their end."""
        ran, statements = self.run.cells[index], self._codes[index].statements
        if not (ran.raised or ran.stopped):
            return len(statements)
        row = ran.raised.row if ran.raised else 0
        for count, statement in enumerate(statements):
            if (row := row - statement.count("\n") - 1) <= 0:
                return count
        return 0

    def bears(self, index: int) -> bool:
        """Tell whether the cell at this index may bear on the mark."""
        code = self._codes.get(index)
        return bool(code and (index in self.own or code.is_opaque or code.writes & self._used))

    @cached_property
    def failed(self) -> list[int]:
        """The cells that failed before they had done all that the mark may rest on."""
        found = []
        for index, code in self._codes.items():
            if self.run.cells[index].raised or self.run.cells[index].stopped:
                rest = analyse("\n".join(code.statements[self._reached(index) :]))
                # A method such as `model.fit` changes its object without any assignment.
                owners = {name.partition(".")[0] for name, _ in rest.calls if "." in name}
                is_drawn = self.question.is_manual and index in self.own
                if is_drawn or rest.is_opaque or self._used & (rest.touches | owners):
                    found.append(index)
        return [i for i in found if i in self.own or not self.question.is_manual]
