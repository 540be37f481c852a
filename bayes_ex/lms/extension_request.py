"""What the instructor typed becomes a student's extension."""

import math
from dataclasses import dataclass, replace

from ..course import CONFIG
from ..deadlines import LatePolicy
from ..errors import UserError
from ..gradebook.attempts import current_attempts, make_current
from ..gradebook.connection import Gradebook
from ..gradebook.extensions import Extension, extensions, grant
from ..gradebook.lateness import Deadlines
from ..gradebook.students import People, similar, student_named
from ..terminal import counted
from ..typed_times import deadline, moment
from .attempt_folders import AttemptFolders


@dataclass(frozen=True)
class ExtensionRequest:
    """These are the options of `extend`, as they were typed."""

    days: float | None = None
    until: str | None = None
    waive: bool = False
    excuse: bool = False
    handed_in: str | None = None
    clear: bool = False
    earlier_attempt: bool = False


def extend(
    book: Gradebook,
    assignment: str,
    typed: str,
    request: ExtensionRequest,
    reason: str,
    *,
    new: bool,
) -> tuple[str, str]:
    """Add to what the student had. Return their id, and in words all that they now have."""
    policy, granted = Deadlines(book, assignment).policy, extensions(book, assignment)
    people = People(book, assignment)
    waiting = typed not in people.names and typed in granted
    student = typed if waiting else _student(people, typed.strip(), new=new)
    given = Extension() if request.clear else granted.get(student, Extension())
    given = replace(
        _moved(given, request, policy, assignment),
        waived=given.waived or request.waive,
        excused=given.excused or request.excuse,
    )
    handed_in = None if request.earlier_attempt else given.handed_in
    if request.handed_in is not None:
        if student not in book.course.submitters(assignment):
            raise UserError(f"{student} has not handed in {assignment}. Collect their work first.")
        handed_in = moment(request.handed_in, policy.zone, "--handed-in")
    if request.earlier_attempt:
        _go_back(book, assignment, student)
    given = replace(given, handed_in=handed_in)
    words = _described(given, policy)
    if request.earlier_attempt:
        words = f"an earlier attempt counts; {words}"
    grant(book, assignment, student, given, f"{words} ({reason})" if reason else words)
    return student, words


def _go_back(book: Gradebook, assignment: str, student: str) -> None:
    if not (earlier := Deadlines(book, assignment, student).earlier_attempt(student)):
        raise UserError(f"{student} has no other attempt at {assignment} that could earn marks.")
    folders = AttemptFolders(book.course, assignment, student)
    folders.bring_back(earlier.digest, current_attempts(book, assignment)[student].digest)
    with book.transaction():
        make_current(book, assignment, student, earlier)


def _student(people: People, typed: str, *, new: bool) -> str:
    if people.find(typed) or not typed:
        return student_named(people, typed)
    if not new and (close := similar(people, typed)):
        raise UserError(
            f"There is no student {typed!r}. Did you mean {close}? If not, and they have handed "
            "in nothing yet, add --new."
        )
    return typed


def _moved(
    given: Extension, request: ExtensionRequest, policy: LatePolicy, assignment: str
) -> Extension:
    if request.days is None and request.until is None:
        return given
    if policy.due is None:
        raise UserError(
            f"{assignment} has no due date to extend. In {CONFIG}, set c.BayesEx.assignments = "
            f'{{"{assignment}": {{"due": "2027-03-05 17:00"}}}}.'
        )
    if request.until is None and not math.isnan(request.days or 0):
        return replace(given, days=request.days, seconds=None, until=None)
    if request.until is None or request.days is not None:
        raise UserError("Give either --days and a number, or --until and a time.")
    until = deadline(request.until, policy.zone, "--until")
    if until < policy.due:
        raise UserError(
            f"--until is {policy.show(until)}, before the due date, {policy.show(policy.due)}. "
            "Give a later time."
        )
    return replace(given, days=None, seconds=None, until=until)


def _described(given: Extension, policy: LatePolicy) -> str:
    parts = []
    if given.until or given.seconds:
        until = given.until or given.deadline(policy)
        parts.append(f"deadline extended to {policy.show(until)}" if until else "deadline extended")
    elif given.days is not None and (until := given.deadline(policy)):
        parts.append(f"deadline extended by {counted(given.days, 'day')}, to {policy.show(until)}")
    if given.handed_in:
        parts.append(f"handed in {policy.show(given.handed_in)}")
    parts += ["late penalty waived"] * given.waived + ["excused"] * given.excused
    return "; ".join(parts) or "no extension"
