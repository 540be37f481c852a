"""This works out how far each assignment has come, and what to do next."""

import shlex
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from ..digests import digest
from ..gradebook import ScoreStatus
from ..gradebook.assignments import registered_fingerprint
from ..gradebook.attempts import is_collecting
from ..gradebook.connection import Gradebook
from ..gradebook.lateness import EARLIER
from ..gradebook.student_scores import StudentScore, student_scores
from ..notebooks.assignment import source_fingerprint


@dataclass(frozen=True)
class Progress:
    submitted: int
    counts: Counter[ScoreStatus]
    next: str


def progress(book: Gradebook, assignment: str) -> Progress:
    name = shlex.quote(assignment)
    if is_collecting(book, assignment):
        return Progress(0, Counter(), f"bayes-ex collect {name} ARCHIVE (it did not finish)")
    results = student_scores(book, assignment)
    submitted = sum(each.submitted for each in results)
    counts = Counter(each.status for each in results if submitted)
    undecided = [each for each in results if each.undecided]
    if not submitted:
        step = f"collect {name} ARCHIVE" if _is_built(book, assignment) else f"build {name}"
    elif counts[ScoreStatus.UNGRADED]:
        step = f"grade {name}"
    elif undecided:
        how = EARLIER if EARLIER in undecided[0].note else "--handed-in TIME (or --waive)"
        step = f"extend {name} {shlex.quote(undecided[0].student)} {how}"
    elif counts[ScoreStatus.FLAGGED] or counts[ScoreStatus.UNMARKED]:
        step = "review"
    elif book.meta(f"exported {assignment}") != _state(results):
        step = f"export {name} --into SHEET --output FILE"
    else:
        return Progress(submitted, counts, "nothing: it is exported")
    return Progress(submitted, counts, f"bayes-ex {step}")


def _is_built(book: Gradebook, assignment: str) -> bool:
    """Tell whether there is a release, and it is of the source and the term as they are now."""
    if not book.course.folder("release", assignment).is_dir():
        return False
    recorded = registered_fingerprint(book, assignment)  # None if stock nbgrader released it
    return recorded in (None, source_fingerprint(book.course, assignment))


def note_export(book: Gradebook, assignment: str, results: Sequence[StudentScore]) -> None:
    book.set_meta(f"exported {assignment}", _state(results))


def _state(results: Sequence[StudentScore]) -> str:
    """Digest what an export says. The points count, since an upload is scaled by them."""
    listed = (each for each in results if each.status != ScoreStatus.MISSING)
    return digest([(each.student, each.status.value, each.score, each.points) for each in listed])
