"""Publishing carries the gradebook's marks through to everything that shows them."""

from collections.abc import Collection

from ..gradebook import Gradebook
from ..gradebook.classmates import compare_classmates
from ..gradebook.freshness import outdated
from ..gradebook.nbgrader_columns import sync
from ..pages import feedback


def publish(book: Gradebook, assignment: str, students: Collection[str] | None = None) -> None:
    if students is None:
        compare_classmates(book, assignment)  # here, since a run may have been stopped before it
    sync(book, assignment, students)
    submitters = set(book.course.submitters(assignment))
    if students is not None:
        submitters &= set(students)
    feedback.refresh(book, assignment, students, stale=outdated(book, assignment, submitters))
