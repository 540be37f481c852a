"""Each submission is answered with the feedback on a try, or with the reason why it is none."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path

from ...course import CONFIG, Course
from ...digests import digest
from ...errors import UserError
from ...gradebook.lateness import Deadlines
from ...gradebook.tries import TryStage, other_tries, use_try
from ...gradebook.void_questions import void_questions
from ...lms.attempt_folders import TIMESTAMP
from ...lms.inbox import InboundFolder, notebook_names
from ...notebooks.discovery import Snapshot, snapshot
from ...pages.feedback import is_ours
from ...pages.pictures import Pictures
from ...pages.try_page import receipt_page, try_page
from ...results import Status
from ...terminal import inert
from ...typed_times import stamped_time
from ..backlog import QueuedSubmission
from ..secret import seed_for, trusted_secret
from ..worker import WorkerResult
from .duty import Duty, Submitter
from .watched_course import Edition, WatchedCourse

DEFAULT_TRIES = 3
COUNTS = "Your work is handed in, and your latest submission is the one that counts."
KEPT = (
    "Your work is kept, and so is what you handed in before. It counts only once the course staff "
    "take it in, under the course's rules on late work."
)


@dataclass(frozen=True)
class Acknowledgement:
    """This tells a student why a submission has no feedback."""

    heading: str
    sentences: tuple[str, ...]
    is_taken: bool = True  # otherwise, it stays in the exchange until the instructor collects it
    advice: str = ""  # for the instructor


def allowed_tries(course: Course, assignment: str) -> int:
    tries = course.setting(assignment, "tries", DEFAULT_TRIES)
    if type(tries) is not int or tries < 0:
        raise UserError(f"In {CONFIG}, tries is {tries!r}. Set it to a whole number, 0 or more.")
    return tries


class Answers(Duty):
    """This answers each student's submissions in order, and passes on those that count."""

    def __init__(self, watched: WatchedCourse, say: Callable[[str], None], marks: Duty) -> None:
        super().__init__(watched, say)
        self._marks = marks

    def start(self, who: Submitter) -> QueuedSubmission | None:
        book, folder = self.watched.book, self.waiting[who][0]
        if not folder.path.exists():
            self._drop(who, [folder])
            return None
        edition, work = self.watched.for_tries(who.assignment), snapshot(folder.path)
        if not (receipt := self._refusal(who, folder, work)):
            used = other_tries(book, folder.path.name, *who)
            if not (receipt := self._no_try(folder, used, _tried(work, edition))):
                seed = seed_for(trusted_secret(book), *who, len(used) + 1)
                self.running[who] = edition, [folder]
                return QueuedSubmission(edition.config, who.student, work, seed, is_try=True)
        self._acknowledge(who, folder, receipt)
        return None

    def _refusal(
        self, who: Submitter, folder: InboundFolder, work: Snapshot
    ) -> Acknowledgement | None:
        """Find a reason why only the instructor may let this replace the work that counts."""
        book, exchange = self.watched.book, self.watched.exchange
        if not exchange.is_genuine(folder):
            return Acknowledgement(
                "Sent from another account",
                ("Submit from your own account, or tell the course staff.", KEPT),
                False,
                f" It belongs to {inert(folder.owner)}. If students share an account, set "
                "c.ExchangeCollect.check_owner = False.",
            )
        deadlines = Deadlines(book, *who)
        time = folder.time(stamped_time(book.course, work.receipts.get(TIMESTAMP, b"")))
        if (due := deadlines.due(who.student)) and deadlines.policy.days_late(time, due):
            ended = f"Tries ended at your deadline, {deadlines.policy.show(due)}."
            return Acknowledgement("After the deadline", (ended, KEPT), False)
        if any(map(self._has_marks, filter(exchange.is_genuine, exchange.submissions(*who)))):
            ended = "Tries ended when your marks were released."
            return Acknowledgement("After the marks came out", (ended, KEPT), False)
        return None

    def _no_try(
        self, folder: InboundFolder, used: Mapping[str, int], work: str
    ) -> Acknowledgement | None:
        allowed = allowed_tries(self.watched.book.course, folder.assignment)
        later = "Feedback on it comes with your marks."
        if not notebook_names(folder.path):
            return Acknowledgement("No notebook to put feedback beside", ())
        if work in used:
            same = f"This uses no try. Its feedback is beside your submission for try {used[work]}."
            save = "If you have changed something since, save the notebook, and submit again."
            return Acknowledgement(f"The same work as try {used[work]}", (same, save, COUNTS))
        if len(used) >= allowed:
            return Acknowledgement("No tries left" if allowed else "Handed in", (COUNTS, later))
        return None

    def finish(self, who: Submitter, job: QueuedSubmission, outcome: WorkerResult) -> None:
        edition, (folder,) = self.running.pop(who)
        book, notebooks = self.watched.book, outcome.notebooks
        if all(r.status == Status.UNDECIDED for notebook in notebooks for r in notebook.results):
            flags = [flag for notebook in notebooks for flag in notebook.flags]
            sentences = (*dict.fromkeys(flag.reason for flag in flags), "This uses no try.", COUNTS)
            cause = f" {inert(flags[0].next_step)}" if outcome.our_fault and flags else ""
            self._acknowledge(
                who, folder, Acknowledgement("Could not be graded", sentences, advice=cause)
            )
            return
        assignment, voids = edition.config.assignment, void_questions(book, who.assignment)
        number = len(other_tries(book, folder.path.name, *who)) + 1
        allowed, pages = allowed_tries(book.course, who.assignment), {}
        for template, graded in zip(assignment.templates, notebooks, strict=True):
            void = {row["question"] for row in voids if row["notebook"] == template.name}
            pages[template.name] = try_page(
                template, graded, Pictures(assignment.files), void, who.student, number, allowed
            )
        use_try(book, folder.path.name, *who, number, _tried(job.work, edition))
        self._release(who, folder, pages, is_taken=True)
        self.say(f"{who}: try {number} of {allowed}.")

    def _acknowledge(self, who: Submitter, folder: InboundFolder, receipt: Acknowledgement) -> None:
        page = receipt_page(*who, receipt.heading, receipt.sentences)
        self._release(who, folder, {"": page}, receipt.is_taken)
        left = "" if receipt.is_taken else f" `bayes-ex collect {inert(who.assignment)}` takes it."
        self.say(f"{who}: {receipt.heading.lower()}.{receipt.advice}{left}")

    def _release(
        self, who: Submitter, folder: InboundFolder, pages: Mapping[str, str], is_taken: bool
    ) -> None:
        if (secret := folder.secret) and not self._has_marks(folder):
            encoded = {name: page.encode(errors="replace") for name, page in pages.items()}
            self.watched.exchange.release(secret, notebook_names(folder.path), encoded)
        self._reached(folder, TryStage.ANSWERED if is_taken else TryStage.DONE)
        self._drop(who, [folder])
        if is_taken:
            self._marks.add(folder)

    def _has_marks(self, folder: InboundFolder) -> bool:
        """Tell whether the instructor has released the feedback that counts on a submission."""
        return any(map(is_ours, self._pages(folder)))

    def _pages(self, folder: InboundFolder) -> list[Path]:
        names = notebook_names(folder.path) if (secret := folder.secret) else []
        return [self.watched.exchange.page(secret, name) for name in names]


def _tried(work: Snapshot, edition: Edition) -> str:
    """Digest a try. The same work is worth another one once the key has changed."""
    return digest(work.digest, edition.fingerprint)
