"""The mark that counts is recorded as `collect` and `grade` would do it, and is not released."""

from collections.abc import Callable

from ...gradebook.classmates import compare_classmates
from ...gradebook.freshness import outdated, work_digest
from ...gradebook.notebook_choices import submitted_work
from ...gradebook.tries import TryStage
from ...lms.collection import collect_exchange
from ...lms.inbox import InboundFolder
from ...notebooks.assignment import fingerprint
from ...terminal import inert
from ..backlog import QueuedSubmission
from ..publication import publish
from ..save import save_submissions
from ..secret import seed_for, trusted_secret
from ..worker import WorkerResult
from .duty import Duty, Submitter
from .watched_course import WatchedCourse


class Marks(Duty):
    """Each step holds the course only while it writes. If a command has it, `Timeout` is raised."""

    def __init__(self, watched: WatchedCourse, say: Callable[[str], None]) -> None:
        super().__init__(watched, say)
        self.unsettled: dict[str, list[InboundFolder]] = {}  # saved, by assignment

    def start(self, who: Submitter) -> QueuedSubmission | None:
        (name, student), folders = who, list(self.waiting[who])
        self.watched.current(name)  # work is not collected while it cannot be graded
        with self.watched.changing() as book:
            edition = self.watched.current(name)
            if present := [(student, f.path) for f in folders if f.path.exists()]:
                for sentence in collect_exchange(book, name, present).unplaced:
                    self.say(f"Not collected: {inert(sentence)}")
            is_there = book.course.folder("submitted", name, student).is_dir()
            is_counted = is_there and student not in book.course.left_out
            if is_counted and outdated(book, name, [student], retry=True):
                work = submitted_work(book, name, student)
                seed = seed_for(trusted_secret(book), *who)
                self.running[who] = edition, folders
                return QueuedSubmission(edition.config, student, work, seed)
        self._saved(who, folders)
        return None

    def finish(self, who: Submitter, job: QueuedSubmission, outcome: WorkerResult) -> None:
        edition, folders = self.running.pop(who)
        with self.watched.changing() as book:
            # A command may have run meanwhile. Then the submission stays in the queue.
            if (
                fingerprint(book.course, who.assignment) != edition.fingerprint
                or work_digest(submitted_work(book, *who)) != work_digest(job.work)
                or seed_for(trusted_secret(book), *who) != job.seed
            ):
                self.watched.refresh()
                return
            finished = who.student, job.work, outcome
            save_submissions(book, who.assignment, [finished], edition.fingerprint)
        self._saved(who, folders)

    def _saved(self, who: Submitter, folders: list[InboundFolder]) -> None:
        self._drop(who, folders)
        self.unsettled.setdefault(who.assignment, []).extend(folders)

    def settle(self, name: str) -> None:
        """Compare classmates, which reads the whole class and so is done once for many marks."""
        folders = self.unsettled[name]
        with self.watched.changing() as book:
            students = {*compare_classmates(book, name), *(each.student for each in folders)}
            publish(book, name, sorted(students))
            with book.transaction():
                for folder in folders:
                    self._reached(folder, TryStage.DONE)
        del self.unsettled[name]
