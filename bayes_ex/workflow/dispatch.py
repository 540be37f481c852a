"""Submissions are sent to workers here, and their marks come back. Nothing is recorded."""

import itertools
import time
import uuid
from collections.abc import Generator, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Future, wait
from contextlib import AbstractContextManager, closing
from dataclasses import dataclass, replace

from ..errors import UserError
from ..gradebook import Gradebook
from ..gradebook.notebook_choices import submitted_work
from ..notebooks.assignment import Assignment
from ..notebooks.discovery import Snapshot
from . import pools
from .backlog import Backlog, Chore, QueuedSubmission
from .confinement import require_confinement, worker_config
from .secret import seed_for
from .worker import WorkerResult, failure_result, grade_submission

LULL = 0.03  # seconds, in which the pool's threads send the tasks undisturbed
WORKERS_DIE = (
    "Workers die even with nothing to grade. Check the free memory, the key and each worker's "
    "installation, then grade again; what was recorded is kept."
)


@dataclass(frozen=True)
class Workers:
    count: int | None = None
    scheduler: str | None = None
    unconfined: bool = False
    threads: bool = False  # inside another program, which a spawned worker would start again


Finished = tuple[str, Snapshot, WorkerResult]
# An error is one that every submission of that assignment would meet.
Returned = tuple[QueuedSubmission, WorkerResult | UserError]


def grade_submissions(
    book: Gradebook,
    assignment: Assignment,
    students: Sequence[str],
    secret: bytes,
    workers: Workers,
    chores: Sequence[Chore] = (),
) -> Generator[Finished, None, None]:
    """Yield each student's work and marks as they finish, with few in memory at a time."""
    config = worker_config(book.course, assignment, uuid.uuid4().hex, workers.unconfined)
    workers = replace(workers, count=min(workers.count or pools.cores(), len(students)))
    waiting = (
        QueuedSubmission(
            config,
            student,
            submitted_work(book, assignment.name, student),
            seed_for(secret, assignment.name, student),
        )
        for student in students
    )
    backlog = Backlog(waiting, len(students) - (workers.count or 1), chores)
    if not workers.scheduler:
        require_confinement(config)
    with closing(dispatch(config.run_id, workers, backlog)) as results:
        for each, outcome in results:
            if isinstance(outcome, UserError):
                raise outcome
            yield each.student, each.work, outcome


def dispatch(run_id: str, workers: Workers, backlog: Backlog) -> Generator[Returned, None, None]:
    """Yield the result for everything in the backlog, with the workers warm until it ends."""
    while lost := (yield from _send(run_id, workers, backlog)):
        yield from _one_by_one(run_id, workers, Backlog(lost))


def _one_by_one(run_id: str, workers: Workers, suspects: Backlog) -> Iterator[Returned]:
    """A worker that dies takes others' work down too. Only what kills one by itself is flagged."""
    while lost := (yield from _send(run_id, workers, suspects, singly=True)):
        (culprit,) = lost
        nothing = QueuedSubmission(culprit.config, "", Snapshot({}), 0)
        trial = [r for _, r in _send(run_id, workers, Backlog([nothing]), singly=True)]
        if trial and isinstance(trial[0], WorkerResult):
            yield culprit, failure_result(culprit.config, culprit.work, "Its worker died, twice.")
        else:
            yield culprit, trial[0] if trial else UserError(WORKERS_DIE)


def _send(
    run_id: str,
    workers: Workers,
    waiting: Backlog,
    singly: bool = False,
) -> Generator[Returned, None, list[QueuedSubmission]]:
    """Send until the backlog ends or a worker dies, and return those that were lost with it."""
    running: dict[Future[WorkerResult], QueuedSubmission] = {}
    lost: list[QueuedSubmission] = []
    with _pool(run_id, replace(workers, count=1) if singly else workers) as (executor, size):
        while True:
            room = 0 if lost else (1 if singly else 3 * size) - len(running)
            for each in itertools.islice(waiting, room):
                try:
                    task = each.config, each.work, each.seed, each.may_wait, each.is_try
                    running[executor.submit(grade_submission, *task)] = each
                except BrokenExecutor:
                    lost.append(each)
            if not running:
                if lost or waiting.interval is None:
                    return lost
                time.sleep(waiting.interval)
            while waiting.chores and not wait(running, LULL, FIRST_COMPLETED).done:
                waiting.chores.popleft()()
            for future in wait(running, waiting.interval, FIRST_COMPLETED).done:
                each, outcome = running.pop(future), _outcome(future)
                if outcome is None:
                    lost.append(each)
                elif isinstance(outcome, WorkerResult) and outcome.postponed:
                    waiting.postpone(each)
                else:
                    yield each, outcome


def _outcome(future: Future[WorkerResult]) -> WorkerResult | UserError | None:
    try:
        return future.result()
    except UserError as error:
        return error
    except Exception:  # workers turn their own errors into flags, so this one was lost
        return None


def _pool(run_id: str, workers: Workers) -> AbstractContextManager[pools.Pool]:
    if workers.scheduler:
        return pools.on_cluster(run_id, workers.scheduler)
    start = pools.on_threads if workers.threads else pools.on_cores
    return start(run_id, workers.count or 1)
