"""Carrying the gradebook's marks through to everything that shows them."""

from collections.abc import Sequence

from ..pages import feedback
from ..records import Gradebook
from ..records.lateness import settle


def publish(book: Gradebook, assignment: str, students: Sequence[str] | None = None) -> None:
    settle(book, assignment, students)
    feedback.refresh(book, assignment, students)
