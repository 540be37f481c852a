"""A written question's rubric starts as the key's, which is read here."""

from ..digests import digest
from ..errors import UserError
from ..gradebook import Gradebook
from ..gradebook.assignments import registered
from ..gradebook.rubrics import Scheme
from ..notebooks.assignment import Assignment, key_source, used_modules
from .question_lookup import RegisteredQuestion

_schemes: dict[str, dict[str, Scheme]] = {}  # by a digest of the key and its modules


def scheme(book: Gradebook, asked: RegisteredQuestion) -> Scheme:
    """Return the key's rubric for a question, which is empty if there is no key."""
    course, name = book.course, asked.assignment
    if not (source := key_source(course, name)):
        return []
    if (version := digest(source, used_modules(course, name))) not in _schemes:
        written = Assignment.load(course, name, registered(book, name)).key().written
        _schemes[version] = {
            question: [(float(points), text) for points, text in each.rubric]
            for question, each in written.items()
        }
    return _schemes[version].get(asked.question.id, [])


def readable_scheme(book: Gradebook, asked: RegisteredQuestion) -> Scheme | None:
    """Return None for a question that is marked automatically, or if the key fails."""
    try:
        return scheme(book, asked) if asked.question.cell.is_manual else None
    except UserError:
        return None
