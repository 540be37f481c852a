"""What grading left is read here: a question's results across the class, and the notebooks."""

import json
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from ..results import Flag, Result
from .connection import Gradebook
from .serialisers import load_flags, load_result
from .standings import FROM_NOTEBOOKS, FULL_NAME

EXCUSED = """EXISTS (SELECT 1 FROM bx_extension e
    WHERE e.assignment = a.name AND e.student = sa.student_id AND e.excused)"""


@dataclass(frozen=True)
class GradedAnswer:
    id: str  # of the row in nbgrader's grade table
    student: str
    student_name: str
    notebook: Path  # in autograded/
    stored_result: str
    stored_flags: str
    cleared: bool
    excused: bool

    @cached_property
    def result(self) -> Result:
        return load_result(self.stored_result)

    @cached_property
    def flags(self) -> list[Flag]:
        """The flags on this question, and those on the whole notebook that are not cleared."""
        about = {self.result.question} | (set() if self.cleared else {""})
        return [flag for flag in load_flags(self.stored_flags) if flag.question in about]


def graded_answers(book: Gradebook, column: str, values: Iterable[str]) -> dict[str, GradedAnswer]:
    """Read the answers whose id, cell_id or notebook_id in the grade table is one of `values`."""
    rows = book.run(
        f"""SELECT g.id, sa.student_id, a.name, n.name, {FULL_NAME},
                r.result, b.flags, b.cleared, {EXCUSED}
            {FROM_NOTEBOOKS} JOIN grade g ON g.notebook_id = sn.id JOIN bx_result r ON r.id = g.id
            JOIN notebook n ON n.id = sn.notebook_id LEFT JOIN bx_notebook b ON b.id = sn.id
            LEFT JOIN student ON student.id = sa.student_id
            WHERE g.{column} IN (SELECT value FROM json_each(?))""",
        json.dumps(list(values)),
    )
    folder = book.course.folder
    return {
        id: GradedAnswer(
            id, who, name, folder("autograded", assignment, who) / f"{notebook}.ipynb", *stored
        )
        for id, who, assignment, notebook, name, *stored in rows
    }


def count_handed_in(book: Gradebook, question: str) -> int:
    return book.one("SELECT count(*) FROM grade WHERE cell_id = ?", question)


def answer_counts(book: Gradebook, question: str) -> dict[str, int]:
    """Count a question's answers, by what they need from a TA."""
    return dict(
        book.run(
            f"""SELECT count(*) AS answers,
                total(coalesce(manual_score, auto_score) IS NULL AND NOT excused) AS waiting,
                total(status = 'unanswered') AS blank,
                total(missed) AS missed,
                total(missed AND json_extract(result, '$.mistake') = ''
                      AND json_extract(result, '$.causes[0]') IS NULL) AS unexplained,
                total(manual_score IS NOT NULL) AS by_hand
               FROM (SELECT manual_score, auto_score, r.status, r.result, {EXCUSED} AS excused,
                        r.status IN ('wrong', 'partial', 'unreadable', 'error', 'stopped') AS missed
                     {FROM_NOTEBOOKS} JOIN grade g ON g.notebook_id = sn.id
                     JOIN bx_result r ON r.id = g.id WHERE g.cell_id = ?)""",
            question,
        ).fetchone()
    )


def executed_cells(path: Path) -> list[Any]:
    """Read a notebook's cells. There are none if the file is gone or damaged."""
    try:
        return json.loads(path.read_bytes())["cells"]
    except (FileNotFoundError, ValueError):
        return []
