"""Sending submissions to workers, and getting their marks back. Nothing is recorded here."""

import itertools
import uuid
from collections.abc import Generator, Sequence
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Future, wait
from contextlib import AbstractContextManager
from dataclasses import dataclass

from ..course import Course
from ..errors import UserError
from ..grading.assignment import Assignment
from ..grading.finding import Snapshot, snapshot
from ..sandbox import CannotConfine, check_confinement
from . import pools
from .secret import seed_for
from .worker import Brief, Outcome, cannot_confine, grade_submission

STEPS = ("source", "solution", "submitted", "autograded", "feedback")


@dataclass(frozen=True)
class Workers:
    count: int | None = None
    scheduler: str | None = None
    unconfined: bool = False


def hidden_folders(course: Course) -> tuple[str, ...]:
    """The course, and those of its parts that are configured or linked to be elsewhere."""
    parts = [*map(course.folder, STEPS), course.key("").parent, course.gradebook]
    outside = {path for part in parts if not (path := part.resolve()).is_relative_to(course.root)}
    return str(course.root), *sorted(map(str, outside))


def can_confine() -> bool:
    try:
        check_confinement()
    except CannotConfine:
        return False
    return True


def brief_for(
    course: Course, assignment: Assignment, run_id: str, unconfined: bool = False
) -> Brief:
    confined = not (unconfined or course.setting(assignment.name, "unconfined") is True)
    return Brief(run_id, assignment, hidden_folders(course), confined)


def mark(
    course: Course, assignment: Assignment, students: Sequence[str], secret: bytes, workers: Workers
) -> Generator[tuple[str, Snapshot, Outcome], None, None]:
    """Each student's work and marks, as they finish. Few are held in memory at a time."""
    brief = brief_for(course, assignment, uuid.uuid4().hex, workers.unconfined)
    waiting = iter(students)
    running: dict[Future[Outcome], tuple[str, Snapshot]] = {}
    try:
        with _pool(brief, workers, len(students)) as (executor, size):
            while True:
                for student in itertools.islice(waiting, 3 * size - len(running)):
                    work = snapshot(course.folder("submitted", assignment.name, student))
                    seed = seed_for(secret, assignment.name, student)
                    running[executor.submit(grade_submission, brief, work, seed)] = student, work
                if not running:
                    return
                for future in wait(running, return_when=FIRST_COMPLETED).done:
                    yield *running.pop(future), future.result()
    except BrokenExecutor as error:
        raise UserError(
            "A worker died, perhaps for lack of memory. Grade again, with fewer --workers if "
            "it recurs; what was recorded is kept."
        ) from error


def _pool(brief: Brief, workers: Workers, submissions: int) -> AbstractContextManager[pools.Pool]:
    if workers.scheduler:
        return pools.on_cluster(brief.run_id, workers.scheduler)
    if brief.confined:
        try:
            check_confinement()
        except CannotConfine as error:
            raise cannot_confine(error) from error
    return pools.on_cores(brief.run_id, min(workers.count or pools.cores(), submissions))
