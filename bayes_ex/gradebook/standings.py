"""Where each student stands on an assignment, as the gradebook has it."""

import json
from dataclasses import dataclass, field
from enum import StrEnum
from functools import cached_property
from typing import Any

from ..results import Flag, Result, Status
from .connection import Gradebook, Students
from .lateness import Deadlines, Lateness
from .scores import net_score, penalty
from .serialisers import load_flags, load_result
from .void_questions import void_questions

# The trigger bx_flagged_elsewhere adds this in the same words, so they are part of the format.
MARKERS_FLAG = Flag(
    "A marker flagged this notebook for a second look.",
    "Settle it in `bayes-ex review`, or take the flag down in the formgrader.",
)


class ScoreStatus(StrEnum):
    """How far a student's score has come. Only a graded one is final."""

    GRADED = "graded"
    UNGRADED = "ungraded"  # the work, key or source is newer than the marks
    FLAGGED = "flagged"
    UNMARKED = "unmarked"
    EXCUSED = "excused"
    MISSING = "missing"
    UNCOLLECTED = "uncollected"  # the LMS has newer work or a newer extension


@dataclass
class Mark:
    """One question of one submitted notebook, with its automatic and manual marks."""

    id: str  # of the row in nbgrader's grade table
    question: str
    points: float
    auto: float | None
    manual: float | None
    extra: float | None
    status: Status | None  # None until the question has been graded by us
    digest: str | None
    reason: str | None  # for overriding the automatic mark
    stored: str | None = field(repr=False)

    @property
    def score(self) -> float | None:
        """The mark that counts, which is None while it waits for a person."""
        base = self.auto if self.manual is None else self.manual
        return None if base is None else base + (self.extra or 0)

    @cached_property
    def result(self) -> Result | None:
        """The grader's result, if the standings were read with their details."""
        return load_result(self.stored) if self.stored else None


@dataclass
class SubmittedNotebook:
    """One notebook of a submission."""

    id: str  # of the row in nbgrader's submitted_notebook table
    name: str
    repairs: list[str]
    flags: list[Flag]
    cleared: bool  # a person has seen the flags and repairs
    marks: dict[str, Mark] = field(default_factory=dict)  # by question, in no set order
    comments: dict[str, str] = field(default_factory=dict)  # by the answer cell's grade_id
    void: dict[str, str] = field(default_factory=dict)  # the reason, by question; none has a mark

    @property
    def open_flags(self) -> list[Flag]:
        return [flag for flag in self.flags if not self._settled(flag)]

    def _settled(self, flag: Flag) -> bool:
        if flag.question in self.void:
            return True
        if flag == MARKERS_FLAG:
            return self.cleared
        marks = [m for m in self.marks.values() if flag.question in ("", m.question)]
        if any(mark.status == Status.UNDECIDED and mark.score is None for mark in marks):
            return False
        return self.cleared or (bool(marks) and all(mark.manual is not None for mark in marks))

    @property
    def earned(self) -> float:
        return sum(mark.score or 0 for mark in self.marks.values())

    @property
    def points(self) -> float:
        return sum(mark.points for mark in self.marks.values())


@dataclass
class Standing:
    """One student's recorded submission to one assignment."""

    assignment: str
    student: str
    name: str
    work: str | None  # the digests of what was graded; None if stock nbgrader graded it
    fingerprint: str | None
    lateness: Lateness
    notebooks: list[SubmittedNotebook] = field(default_factory=list)
    is_outdated: bool = False  # for the caller to set, since it takes reading the work

    @property
    def counted(self) -> list[SubmittedNotebook]:
        """The notebooks whose marks count, which are none if the student is excused."""
        return [] if self.lateness.excused else self.notebooks

    @property
    def marks(self) -> list[Mark]:
        return [mark for notebook in self.notebooks for mark in notebook.marks.values()]

    @property
    def open_flags(self) -> list[Flag]:
        return [flag for notebook in self.counted for flag in notebook.open_flags]

    @property
    def stopped(self) -> str:
        """A sentence that names the questions lost to a limit or a crash, or an empty string."""
        lost = [m.question for m in self.marks if m.status == Status.STOPPED and m.manual is None]
        return f"Timed out or was stopped on {', '.join(sorted(lost))}." if lost else ""

    @property
    def status(self) -> ScoreStatus:
        if self.lateness.excused:
            return ScoreStatus.EXCUSED
        if self.is_outdated:
            return ScoreStatus.UNGRADED
        if self.open_flags or self.lateness.undecided:
            return ScoreStatus.FLAGGED
        waiting = any(mark.score is None for mark in self.marks)
        return ScoreStatus.UNMARKED if waiting else ScoreStatus.GRADED

    @property
    def points(self) -> float:
        return sum(notebook.points for notebook in self.notebooks)

    @property
    def earned(self) -> float:
        """The sum of the marks so far, before any late penalty."""
        return sum(notebook.earned for notebook in self.notebooks)

    @property
    def score(self) -> float:
        """The score of record: rounded, and after any late penalty."""
        return net_score(self.earned, self.lateness.deduction)

    @property
    def penalty(self) -> float:
        return penalty(self.earned, self.lateness.deduction)


FULL_NAME = "trim(coalesce(first_name, '') || ' ' || coalesce(last_name, ''))"
FROM_NOTEBOOKS = """
    FROM assignment a
    JOIN submitted_assignment sa ON sa.assignment_id = a.id
    JOIN submitted_notebook sn ON sn.assignment_id = sa.id"""


def standings(
    book: Gradebook, assignment: str, students: Students = None, *, details: bool = False
) -> list[Standing]:
    """Read the recorded submissions, ordered by student. `details` adds each mark's result."""

    def rows(columns: str, joins: str, order: str = "") -> Any:
        sql = f"SELECT {columns} {FROM_NOTEBOOKS} {joins} WHERE a.name = ?1 AND student_id IN ?2"
        return book.for_students(f"{sql} {order}", assignment, students)

    with book.snapshot():
        deadlines = Deadlines(book, assignment, students)
        found: dict[str, Standing] = {}
        notebooks: dict[str, SubmittedNotebook] = {}
        for who, name, work, fingerprint, row_id, title, repairs, flags, cleared in rows(
            f"""sa.student_id, {FULL_NAME}, s.work, s.fingerprint,
                sn.id, n.name, b.repairs, b.flags, b.cleared""",
            """JOIN notebook n ON n.id = sn.notebook_id
               LEFT JOIN student ON student.id = sa.student_id
               LEFT JOIN bx_submission s ON s.id = sa.id LEFT JOIN bx_notebook b ON b.id = sn.id""",
            "ORDER BY sa.student_id, n.name",
        ):
            notebooks[row_id] = SubmittedNotebook(
                row_id, title, json.loads(repairs or "[]"), load_flags(flags), bool(cleared)
            )
            if who not in found:
                late = deadlines.recorded(who)
                found[who] = Standing(assignment, who, name, work, fingerprint, late)
            found[who].notebooks.append(notebooks[row_id])
        for row_id, *fields in rows(
            f"""sn.id, g.id, c.name, coalesce(gc.max_score, tc.max_score), g.auto_score,
                g.manual_score, g.extra_credit, r.status, r.digest, r.reason,
                {"r.result" if details else "NULL"}""",
            """JOIN grade g ON g.notebook_id = sn.id JOIN base_cell c ON c.id = g.cell_id
               LEFT JOIN grade_cells gc ON gc.id = c.id LEFT JOIN task_cells tc ON tc.id = c.id
               LEFT JOIN bx_result r ON r.id = g.id""",
        ):
            mark = Mark(*fields)
            notebooks[row_id].marks[mark.question] = mark
        for row_id, cell, comment in rows(
            "sn.id, c.name, m.manual_comment",
            """JOIN comment m ON m.notebook_id = sn.id AND m.manual_comment != ''
               JOIN base_cell c ON c.id = m.cell_id""",
        ):
            notebooks[row_id].comments[cell] = comment
        for _, title, question, reason in void_questions(book, assignment):
            for notebook in (each for each in notebooks.values() if each.name == title):
                notebook.void[question] = reason
    return list(found.values())
