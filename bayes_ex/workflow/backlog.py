"""The backlog orders a run's submissions so that a slow one holds up nobody else."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace

from ..notebooks.discovery import Snapshot
from .worker_config import WorkerConfig

Chore = Callable[[], object]  # work that is best done while the first results are awaited


@dataclass(frozen=True)
class QueuedSubmission:
    config: WorkerConfig
    student: str
    work: Snapshot
    seed: int
    may_wait: bool = False  # if it turns out to be slow, it is given up and started again last
    is_try: bool = False


class Backlog(Iterator[QueuedSubmission]):
    """Yields new submissions, then postponed ones. It fills again after it has run out.

    Only the first `postponable` have others behind them that are worth letting through.
    """

    interval: float | None = None  # if more may yet arrive, the seconds between looks

    def __init__(
        self, new: Iterable[QueuedSubmission], postponable: int = 0, chores: Iterable[Chore] = ()
    ) -> None:
        self._new, self._postponable, self.chores = iter(new), postponable, deque(chores)
        self._postponed: deque[QueuedSubmission] = deque()
        self._sent = 0

    def __next__(self) -> QueuedSubmission:
        if each := next(self._new, None):
            self._sent += 1
            # Where many are slow the assignment is, and starting them twice would be a waste.
            is_rare = len(self._postponed) <= 2 + self._sent // 10
            return replace(each, may_wait=is_rare and self._sent <= self._postponable)
        if self._postponed:
            return self._postponed.popleft()
        raise StopIteration

    def postpone(self, submission: QueuedSubmission) -> None:
        self._postponed.append(replace(submission, may_wait=False))
