"""Our own tables of scores are written here, as CSV."""

from collections.abc import Collection, Mapping, Sequence

from ..gradebook import Gradebook, ScoreStatus, standings
from ..gradebook.assignments import registered
from ..gradebook.course_totals import TotalPolicy
from ..gradebook.scores import figure
from ..gradebook.student_scores import StudentScore
from ..terminal import natural
from .table import csv_table


def assignment_table(scores: Sequence[StudentScore]) -> bytes:
    return csv_table(
        ["student", "name", "status", "score", "points", "late_penalty", "note"],
        (
            [s.student, s.name, s.status, *map(figure, (s.score, s.points, s.penalty)), s.note]
            for s in scores
        ),
    )


def question_table(book: Gradebook, assignment: str) -> bytes:
    """Write a row for every graded answer, final or not, in the order of the questions."""
    asked = {t.name: [q.grade_id for q in t.questions] for t in registered(book, assignment)}
    rows = (
        [
            standing.student,
            mark.question,
            *map(figure, (mark.score, mark.points)),
            mark.result.diagnosis if mark.result else "",
        ]
        for standing in standings(book, assignment, details=True)
        if standing.student not in book.course.left_out
        for notebook in standing.notebooks
        for question in asked.get(notebook.name) or sorted(notebook.marks, key=natural)
        if (mark := notebook.marks.get(question))
    )
    return csv_table(["student", "question", "score", "points", "diagnosis"], rows)


def course_table(
    course: Mapping[str, Sequence[StudentScore]], policy: TotalPolicy, doubtful: Collection[str]
) -> bytes:
    """Write every assignment's scores. One that nobody has handed in is blank, and not counted.

    A `doubtful` student may be two people, and gets no total.
    """
    names = {each.student: each.name for scores in course.values() for each in scores}
    begun = {
        assignment: dict.fromkeys(
            names, StudentScore("", "", ScoreStatus.MISSING, False, points=scores[0].points)
        )
        | {each.student: each for each in scores}
        for assignment, scores in course.items()
        if any(each.submitted for each in scores)
    }

    def row(student: str) -> list[str]:
        own = {assignment: results[student] for assignment, results in begun.items()}
        cells = [student, names[student]]
        for each in map(own.get, course):
            cells += [figure(each.score), each.status] if each else ["", ""]
        total = policy.total(own)
        is_known = student not in doubtful
        dropped = [" ".join(total.dropped) if is_known else ""] if policy.drops else []
        return [*cells, figure(total.total if is_known else None), figure(total.points), *dropped]

    titles = [title for name in course for title in (name, f"{name} status")]
    titles += ["total", "points", *(["dropped"] if policy.drops else [])]
    return csv_table(["student", "name", *titles], map(row, sorted(names)))
