"""The gradebook's assignments, with their templates and questions, are read here."""

from ..notebooks.assignment import source_fingerprint
from ..notebooks.template import Template
from ..terminal import numbered_first
from .connection import Gradebook
from .serialisers import load_templates

CELLS = """FROM base_cell c JOIN notebook n ON n.id = c.notebook_id
           JOIN assignment a ON a.id = n.assignment_id"""
REGISTERED = """FROM bx_assignment JOIN assignment USING (id) WHERE name = ?
    AND EXISTS (SELECT 1 FROM notebook WHERE assignment_id = assignment.id)"""


def registered(book: Gradebook, assignment: str) -> tuple[Template, ...]:
    """Return the templates that the gradebook's questions come from, if it has any."""
    return load_templates(book.one(f"SELECT templates {REGISTERED}", assignment))


def registered_fingerprint(book: Gradebook, assignment: str) -> str | None:
    return book.one(f"SELECT fingerprint {REGISTERED}", assignment)


def graded_assignments(book: Gradebook) -> list[str]:
    rows = book.run(
        """SELECT DISTINCT a.name FROM assignment a JOIN bx_assignment USING (id)
           JOIN submitted_assignment sa ON sa.assignment_id = a.id
           JOIN bx_submission s ON s.id = sa.id"""
    )
    return sorted((name for (name,) in rows), key=numbered_first)


def assignments_with_work(book: Gradebook) -> set[str]:
    """Return those that have a submission, also one that only stock nbgrader recorded."""
    rows = book.run(
        "SELECT a.name FROM assignment a JOIN submitted_assignment sa ON sa.assignment_id = a.id"
    )
    return {name for (name,) in rows}


def question_ids(book: Gradebook, assignment: str) -> dict[tuple[str, str], str]:
    """Map each question's notebook and grade_id to its id in nbgrader's base_cell table."""
    rows = book.run(
        f"SELECT n.name, c.name, c.id {CELLS} WHERE a.name = ? AND c.type != 'SolutionCell'",
        assignment,
    )
    return {(notebook, name): id for notebook, name, id in rows}


def assignment_of(book: Gradebook, question: str) -> str:
    return book.one(f"SELECT a.name {CELLS} WHERE c.id = ?", question) or ""


def current(book: Gradebook, assignment: str) -> tuple[Template, ...]:
    """Return the templates of the source as it is now, and write nothing."""
    course = book.course
    if registered_fingerprint(book, assignment) == source_fingerprint(course, assignment):
        return registered(book, assignment)
    from ..notebooks.release import release

    return tuple(release(course, path)[0] for path in course.notebooks(assignment))
