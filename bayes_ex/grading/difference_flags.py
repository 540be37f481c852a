"""A mark goes to a person if a difference from the student's own Jupyter may have moved it.

The sandbox records what it did differently. The student's saved outputs show the rest: an error
that arises here, and did not arise there, may be the grader's doing.
"""

import ast
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from ..kit.versions import HEADING as VERSIONS
from ..notebooks.python_code import analyse
from ..notebooks.template import SourceCell
from ..questions import Question, Verdict
from ..results import Flag, Status
from ..sandbox import CellResult, ProbeResult, Raised
from ..sandbox.differences import DifferenceKind
from .hidden_tests import failed_line
from .input_cells import InputCells
from .library_changes import is_about_dropped_feature
from .notebook_run import NotebookRun
from .student_work import StudentWork

MAY_COST = {
    DifferenceKind.REFUSAL,
    DifferenceKind.PRIVATE_TMP,
    DifferenceKind.SPACE_LIMIT,
    DifferenceKind.JOB_LIMIT,
    DifferenceKind.UNDONE_PATCH,
}
MAY_GIVE = {DifferenceKind.OVERTIME}
HISTORY = {"In", "Out", "_i", "_ii", "_iii", "_ih", "_oh"}
SETTLE = "Settle the mark in `bayes-ex review`."
SUPPLY = (
    "If students may use it, install or supply it and grade with --force; if it is the student's "
    "own file, ask for it. Otherwise settle the mark in `bayes-ex review`."
)
OTHER_VERSIONS = "The grader has {}, and the answer may have been written for other versions."
THEIRS = SETTLE + " The versions in the notebook's saved outputs: {}."
WHY_UNSEEN = (
    "A library's version, chance, the order in which cells were run or a later edit may be why. "
    + SETTLE
)


@dataclass
class DifferenceFlags:
    """Finds the differences that bear on one question."""

    question: SourceCell
    run: NotebookRun
    work: StudentWork

    def for_loss(self) -> Iterator[Flag]:
        """Yield the flags for an answer that lost marks, the most telling first."""
        yield from self._recorded(MAY_COST)
        yield from self.for_lack()
        for index in self._inputs.failed:
            ran, saved = self.run.cells[index], self.work.saved(self.run.aligned.cells[index])
            kind = ran.raised.kind if ran.raised else "KeyboardInterrupt"
            if saved and kind not in saved.errors and not self._has_hidden_part(index):
                what = _brief(ran.raised) if ran.raised else "it does not finish"
                reason = (
                    f"A cell fails in a way that the notebook's saved outputs do not show ({what})."
                )
                yield self._flag(reason, WHY_UNSEEN)
        if self.run.aligned.repairs and HISTORY & analyse(self.question.source).reads:
            yield self._flag("The test reads the cells above it, which repair changed.", SETTLE)
        if self._passed_for_student() and self._fails_openly():
            reason = "The notebook's saved outputs show this check passing, but it fails here."
            yield self._flag(reason, WHY_UNSEEN)

    def for_versions(self, verdict: Verdict, keyed: Question | None) -> Iterator[Flag]:
        """Yield a flag for a loss that another major version of a library may have caused.

        It concerns errors, and answers that the key reads through a library. A named mistake
        explains the loss, unless the same function got its worked example right for the student.
        """
        if not (verdict.status == Status.ERROR or (keyed and keyed.through)):
            return
        if verdict.mistake and not (keyed and keyed.is_called and self._passed_for_student()):
            return
        for index, ran in self.run.cells.items():
            ours = "".join(output.get("text", "") for output in ran.outputs[:1]).strip()
            if ours.startswith(VERSIONS):
                saved = self.work.saved(self.run.aligned.cells[index])
                if (theirs := saved.printed.strip() if saved else "") != ours:
                    here, there = (text.partition(": ")[2] for text in (ours, theirs))
                    yield self._flag(OTHER_VERSIONS.format(here), THEIRS.format(there or "none"))

    def for_gain(self) -> Iterator[Flag]:
        """Yield the flags for an answer that earned marks."""
        return self._recorded(MAY_GIVE)

    def for_lack(self) -> Iterator[Flag]:
        """Yield a flag for each library or file that the student's computer may well have."""
        for index, error in self._errors():
            saved = self.work.saved(self.run.aligned.cells[index])
            if (saved and error.kind in saved.errors) or not (lacked := _lacked(error)):
                continue
            if not self._is_withheld(error):
                is_hidden = self._has_hidden_part(index) and not self.work.wrote(error.line)
                what = error.kind if is_hidden else _brief(error)
                yield self._flag(f"The answer needs {lacked} ({what}).", SUPPLY)

    def _recorded(self, kinds: set[DifferenceKind]) -> Iterator[Flag]:
        steps = [
            ran for i, ran in self.run.cells.items() if ran.differences and self._inputs.bears(i)
        ]
        for step in filter(None, [*steps, self._check]):
            for difference in step.differences:
                if difference.kind in kinds:
                    detail = f" It concerns: {difference.detail}" if difference.detail else ""
                    yield self._flag(difference.kind.value, SETTLE + detail)

    def _flag(self, reason: str, next_step: str) -> Flag:
        return Flag(reason, next_step, self.question.grade_id)

    @cached_property
    def _inputs(self) -> InputCells:
        return InputCells(self.question, self.run)

    @property
    def _check(self) -> CellResult | ProbeResult | None:
        return self.run.checks.get(self.question.grade_id)

    def _errors(self) -> Iterator[tuple[int, Raised]]:
        for index in self._inputs.failed:
            if raised := self.run.cells[index].raised:
                yield index, raised
        check, place = self._check, self.run.place(self.question)
        if isinstance(check, ProbeResult):
            yield from ((place, reply.raised) for reply in check.replies if reply.raised)
        elif check and check.raised:
            # If the model answer passes, what the test itself misses is the student's to make.
            is_proven = self.work.has_model_answer(self.question)
            if self.work.wrote(check.raised.line) or not is_proven:
                yield place, check.raised

    def _has_hidden_part(self, index: int) -> bool:
        origin = self.run.aligned.cells[index].origin
        return bool(origin and not origin.keyed and (origin.has_hidden_part or origin.is_check))

    def _is_withheld(self, error: Raised) -> bool:
        """The reference is kept from students, and a test may delete a function to ban it."""
        given = (analyse(c.source) for c in self.work.template.cells if not c.is_answer)
        names = {"bayes_ex"}
        for code in (code for code in given if "del" in code.source):
            attributes = (node for node in code.nodes if isinstance(node, ast.Attribute))
            names |= {node.attr for node in attributes if isinstance(node.ctx, ast.Del)}
            if any(called.endswith("delattr") for called, _ in code.calls):
                names.update(code.strings)
        return not names.isdisjoint(re.findall(r"'(\w+)", error.message)[-1:])

    def _passed_for_student(self) -> bool:
        """Tell whether the check last ran after the answer did, and showed no error."""
        cells = self.run.aligned.cells
        check = self.work.saved(cells[self.run.place(self.question)])
        own = [self.work.saved(cells[index]) for index in self._inputs.own]
        return bool(check and not check.errors and all(s and s.count <= check.count for s in own))

    def _fails_openly(self) -> bool:
        """Tell whether the part of the check that the student can run would fail here too."""
        check = self._check
        if isinstance(check, ProbeResult):
            return not check.stopped and all(reply.raised for reply in check.replies)
        if check and check.raised:
            place = failed_line(self.run, self.question, check.raised.row)
            return place.is_open or bool(place.statement)
        return bool(check and check.stopped and not self.question.has_hidden_part)


def _lacked(error: Raised) -> str:
    """Say what an error shows to be missing here, if anything."""
    is_about_name = any(word in error.kind for word in ("Import", "Module", "Attribute"))
    if (error.is_lack and is_about_name) or is_about_dropped_feature(error):
        return "something that the grader's Python lacks"
    if error.is_lack:
        return "a file, a folder or a connection that may exist only on the student's own computer"
    return ""


def _brief(error: Raised) -> str:
    return f"{error.kind}: {error.message.partition(chr(10))[0][:160]}".rstrip(": .")
