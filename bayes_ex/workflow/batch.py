"""A class is graded here, and its marks are recorded."""

import contextlib
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from ..errors import UserError
from ..gradebook import Gradebook, assignments, registration
from ..gradebook.classmates import compare_classmates
from ..gradebook.freshness import outdated
from ..notebooks.assignment import Assignment, fingerprint, source_fingerprint
from .backlog import Chore
from .dispatch import Finished, Workers, grade_submissions
from .lock import exclusive
from .publication import publish
from .save import save_submissions
from .secret import trusted_secret

Progress = Callable[[Iterator[Any], int], Iterable[Any]]

LARGEST_GROUP, LONGEST_WAIT = 20, 1  # submissions that are saved together, and seconds


@dataclass(frozen=True)
class GradeRequest:
    """A request says what to grade, and how."""

    assignment: str
    students: Sequence[str] = ()  # all, if none is named
    force: bool = False
    new_secret: bool = False
    workers: Workers = Workers()  # noqa: RUF009


def grade_class(
    book: Gradebook,
    request: GradeRequest,
    progress: Progress = lambda results, _: results,
    chores: Sequence[Chore] = (),
) -> list[str]:
    """Grade what is new or changed, and return whose submissions those were."""
    course, name = book.course, request.assignment
    with exclusive(course):
        # Taken first: if the key is edited during the run, the next run grades again.
        graded_by = fingerprint(course, name)
        if students := students_to_grade(book, request):
            assignment = prepare(book, name)
            secret = trusted_secret(book, request.new_secret)
            chores = [lambda: _warm_pages(assignment), *chores]
            results = grade_submissions(book, assignment, students, secret, request.workers, chores)
            with contextlib.closing(results):
                for group in _in_groups(progress(results, len(students)), len(students)):
                    save_submissions(book, name, group, graded_by)
        some = [*request.students, *compare_classmates(book, name)] if request.students else None
        publish(book, name, some)
    return students


def _warm_pages(assignment: Assignment) -> None:
    from ..pages.feedback_page import warm_up

    warm_up(assignment.templates)


def _in_groups(results: Iterable[Finished], count: int) -> Iterator[list[Finished]]:
    """Gather results that come in quick succession, since saving them together is cheaper.

    Groups shrink towards the end, so that little is left to do after the last result.
    """
    group, saved = [], time.monotonic()
    for done, finished in enumerate(results, 1):
        group.append(finished)
        is_full = len(group) >= min(LARGEST_GROUP, count - done)
        if is_full or time.monotonic() - saved > LONGEST_WAIT:
            yield group
            group, saved = [], time.monotonic()


def prepare(book: Gradebook, name: str) -> Assignment:
    """Bring the gradebook's questions up to date with the source, unless the key fails."""
    read_as = source_fingerprint(book.course, name)
    templates = assignments.current(book, name)
    assignment = Assignment.load(book.course, name, templates)
    if templates != assignments.registered(book, name):
        assignment.key()
    registration.register(book, name, templates, read_as)
    return assignment


def students_to_grade(book: Gradebook, request: GradeRequest) -> list[str]:
    name = request.assignment
    if not (submitters := book.course.submitters(name)):
        book.course.refuse_misplaced(name)
        raise UserError(
            f"Nobody has submitted {name}. Run `bayes-ex collect {name} ARCHIVE`, or try it out "
            f"with `bayes-ex simulate {name} --students 30`."
        )
    for student in set(request.students) - set(submitters):
        raise UserError(f"{student!r} has not submitted {name}. Collect their work first.")
    students = sorted(set(request.students)) or submitters
    if request.force or request.new_secret:
        return students
    return _not_up_to_date(book, name, students)


def _not_up_to_date(book: Gradebook, name: str, students: Sequence[str]) -> list[str]:
    course = book.course
    stale = outdated(book, name, students, retry=True)
    notebooks = [path.name for path in course.notebooks(name)]
    return [
        student
        for student in students
        if student in stale
        or not all((course.folder("autograded", name, student) / n).exists() for n in notebooks)
    ]
