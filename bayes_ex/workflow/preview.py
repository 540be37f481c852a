"""A preview does the real thing on a copy of the course, and compares the scores."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace

from ..gradebook import Gradebook, ScoreStatus, standings
from ..gradebook.freshness import outdated
from ..gradebook.last_scores import RecordedScore, recorded_scores, remembered_scores
from .course_copy import copied
from .publication import publish


@dataclass(frozen=True)
class MovedMark:
    student: str
    question: str
    old: float | None
    new: float | None


@dataclass(frozen=True)
class MovedScore:
    student: str
    old: RecordedScore | None  # None if the student has never been graded
    new: RecordedScore | None


@dataclass(frozen=True)
class Preview:
    marks: list[MovedMark]
    scores: list[MovedScore]


def try_out(book: Gradebook, assignment: str, action: Callable[[Gradebook], object]) -> Preview:
    """Return what `action` would change in an assignment, and write nothing.

    It is given the copy's gradebook, whose `course` is the copy. It must leave submitted/ alone.
    """
    with copied(book, assignment) as copy:
        old = _State.of(copy, assignment)
        action(copy)
        publish(copy, assignment)
        new = _State.of(copy, assignment)
    return Preview(list(_moved_marks(old, new)), list(_moved_scores(old, new)))


@dataclass(frozen=True)
class _State:
    marks: Mapping[tuple[str, str, str], float | None]
    scores: Mapping[str, RecordedScore]  # for outdated work, as they stood before it became so
    outdated: frozenset[str]

    @classmethod
    def of(cls, book: Gradebook, assignment: str) -> "_State":
        stale = frozenset(outdated(book, assignment))
        last = {who: s for who, s in remembered_scores(book, assignment).items() if who in stale}
        marks = {
            (standing.student, notebook.id, question): mark.score
            for standing in standings(book, assignment)
            for notebook in standing.notebooks
            for question, mark in notebook.marks.items()
        }
        return cls(marks, recorded_scores(book, assignment) | last, stale)


def _moved_marks(old: _State, new: _State) -> Iterator[MovedMark]:
    for place in sorted({**new.marks, **old.marks}, key=lambda place: place[0]):
        if (was := old.marks.get(place)) != (now := new.marks.get(place)):
            yield MovedMark(place[0], place[2], was, now)


def _moved_scores(old: _State, new: _State) -> Iterator[MovedScore]:
    for student in sorted({*old.scores, *new.scores} - (old.outdated & new.outdated)):
        was, now = old.scores.get(student), new.scores.get(student)
        if now and student in new.outdated:
            now = replace(now, status=ScoreStatus.UNGRADED)
        if was != now:
            yield MovedScore(student, was, now)
