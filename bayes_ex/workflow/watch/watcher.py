"""The watcher is a backlog that never ends. It fills from the exchange, and puts tries first."""

import logging
import time
from collections.abc import Callable, Collection, Iterator
from contextlib import closing, contextmanager
from functools import partial
from pathlib import Path

from filelock import Timeout

from ...errors import UserError
from ...gradebook.tries import TryStage, stage_of
from ...lms.inbox import Inbox
from ...terminal import inert
from .. import pools
from ..backlog import Backlog, QueuedSubmission
from ..dispatch import Workers, dispatch
from ..lock import alone
from ..worker import WorkerResult
from .answers import Answers, allowed_tries
from .duty import Duty, Submitter
from .marks import Marks
from .watched_course import WatchedCourse

# These are in seconds.
INTERVAL = 0.1  # between looks at the exchange
HEARTBEAT = 5  # between readings of the settings and the whole inbound folder, while none arrives
BUSY, HELD, FAILED = 0.5, 5, 60  # to wait for another command, for a correction, after a failure
SILENCE = 3600  # before a complaint is repeated
# Workers are replaced after this many seconds or jobs, so that no library's cache grows for a term.
LONGEST_SHIFT, MOST_JOBS = 24 * 3600, 2000


class Watcher(Backlog):
    """This watches the course in `folder`, or only the assignments that are named."""

    def __init__(
        self, folder: Path, only: Collection[str], workers: Workers, say: Callable[[str], None]
    ) -> None:
        super().__init__(())
        self.watched, self._say = WatchedCourse(folder, workers.unconfined), say
        course = self.watched.book.course
        self.only = [course.assignment(typed) for typed in only]
        for name in self.only or course.assignments:
            allowed_tries(course, name)
        # With two at least, an endless loop holds up nobody else.
        self._size = workers.count or max(pools.cores(), 2)
        self._marks = Marks(self.watched, say)
        self._answers = Answers(self.watched, say, self._marks)
        self._inbox = Inbox(self.watched.exchange.inbound)
        self._complaints: dict[str, float] = {}
        self._next_beat = self._next_settling = self._shift_ends = 0.0
        self._jobs = 0

    @property
    def owed(self) -> int:
        """How many submissions wait for their answer or their mark."""
        lists = *self._answers.waiting.values(), *self._marks.waiting.values()
        return sum(map(len, (*lists, *self._marks.unsettled.values())))

    def run(self, started: Callable[[], None] = lambda: None, *, once: bool = False) -> None:
        """Watch until interrupted or, with `once`, until nothing more can be done now."""
        refusal = "Another `bayes-ex watch` is watching this course. Stop that one first."
        # The workers of one that was just killed hold its lock for a moment.
        with alone(self.watched.book.course, "watch", refusal, seconds=2):
            started()
            self._shift(0 if once else LONGEST_SHIFT)
            while not once:
                self._shift(LONGEST_SHIFT)

    def close(self) -> None:
        self.watched.book.db.close()

    def _shift(self, seconds: float) -> None:
        self.interval, self._jobs, self._next_beat = INTERVAL, 0, 0
        self._shift_ends = time.monotonic() + seconds
        results = dispatch(self.watched.run_id, Workers(self._size), self)
        with self._surviving("The workers stopped", lambda _: time.sleep(HELD)), closing(results):
            for job, outcome in results:
                self._finish(job, outcome)
        self._answers.running.clear()
        self._marks.running.clear()

    def __next__(self) -> QueuedSubmission:
        with self._surviving("Could not look for submissions"):
            self._look()
        job = self._start(self._answers)
        # One worker stays free for the next try.
        if not job and len(self._marks.running) < max(self._size - 1, 1):
            job = self._start(self._marks)
        if job:
            return job
        if not self._marks.running:
            self._settle()
        is_over = self._jobs >= MOST_JOBS or time.monotonic() >= self._shift_ends
        if is_over and not (self._answers.running or self._marks.running):
            self.interval = None
        raise StopIteration

    def _look(self) -> None:
        if is_beat := time.monotonic() >= self._next_beat:
            self._refresh()
        for number, folder in enumerate(self._inbox.arrivals(thorough=is_beat)):
            if not (number or is_beat):
                self._refresh()
            if not self.only or folder.assignment in self.only:
                stage = stage_of(self.watched.book, folder.path.name)
                if stage != TryStage.DONE:
                    (self._marks if stage == TryStage.ANSWERED else self._answers).add(folder)
        for name in self._inbox.abandoned if is_beat else ():
            self._complain(f"{name} in the exchange is no whole submission, and is passed over.")

    def _refresh(self) -> None:
        self._next_beat = time.monotonic() + HEARTBEAT
        with self._surviving("The earlier settings stay in force"):
            self.watched.refresh()
        if self._inbox.folder != self.watched.exchange.inbound:
            self._inbox = Inbox(self.watched.exchange.inbound)

    def _start(self, duty: Duty) -> QueuedSubmission | None:
        while who := duty.next_ready():
            with self._attending(duty, who):
                if job := duty.start(who):
                    return job
        return None

    def _finish(self, job: QueuedSubmission, outcome: WorkerResult | UserError) -> None:
        duty = self._answers if job.is_try else self._marks
        who = Submitter(job.config.assignment.name, job.student)
        self._jobs += 1
        with self._attending(duty, who):
            if isinstance(outcome, UserError):
                self._complain(f"Grading of {who.assignment} waits. {outcome}")
                duty.put_off(who, FAILED)
            else:
                duty.finish(who, job, outcome)

    def _settle(self) -> None:
        def put_off(seconds: float) -> None:
            self._next_settling = time.monotonic() + seconds

        for name in [*self._marks.unsettled] if time.monotonic() >= self._next_settling else ():
            with self._surviving(f"The marks of {name} wait", put_off):
                self._marks.settle(name)

    @contextmanager
    def _attending(self, duty: Duty, who: Submitter) -> Iterator[None]:
        what = "Tries" if duty is self._answers else "The marks"
        with self._surviving(f"{what} of {who.assignment} wait", partial(duty.put_off, who), who):
            yield

    @contextmanager
    def _surviving(
        self,
        effect: str,
        put_off: Callable[[float], None] = lambda _: None,
        who: Submitter | None = None,
    ) -> Iterator[None]:
        """Say what went wrong, and have that one step tried again later."""
        try:
            yield
        except Timeout:
            put_off(BUSY)
        except UserError as error:
            self._complain(f"{effect}. {error}")
            put_off(HELD)
        except Exception as error:
            logging.getLogger(__name__).debug("watching failed", exc_info=True)
            cause = f"{type(error).__name__}: {str(error)[:300]}"
            self._complain(f"{who or effect}: {cause}. This will be tried again.")
            put_off(FAILED)

    def _complain(self, text: str) -> None:
        now = time.monotonic()
        if now >= self._complaints.get(text, now):
            self._complaints = {said: end for said, end in self._complaints.items() if end > now}
            self._complaints[text] = now + SILENCE
            self._say(inert(text))
