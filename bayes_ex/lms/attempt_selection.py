"""This picks the attempt that counts for each student, and puts it in submitted/."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from enum import StrEnum

from ..course import Course
from ..gradebook import attempts as records
from ..gradebook.attempts import AttemptRecord
from ..gradebook.connection import Gradebook
from ..gradebook.lateness import Arrival, Deadlines
from ..terminal import counted, inert
from .attempt_folders import AttemptFolders, accumulated, first_times, only_documents
from .download import StagedAttempt


class Placement(StrEnum):
    """This is what became of an attempt. With the last three, an earlier one counts."""

    NEW = "new"
    UPDATED = "updated"
    UNCHANGED = "unchanged"
    OLDER = "older"
    TOO_LATE = "too late"
    NO_WORK = "no work"


TAKEN = (Placement.NEW, Placement.UPDATED, Placement.UNCHANGED)
PASSED_OVER = {
    Placement.OLDER: "This attempt is older than the one collected before, which stays",
    Placement.TOO_LATE: "The last attempt is too late to earn marks, so an earlier one counts",
    Placement.NO_WORK: "The last attempt has no notebook or code, so an earlier one counts",
}


@dataclass
class CollectionReport:
    """The report holds what one run of `collect` has to tell the instructor."""

    source: str
    students: dict[Placement, list[str]] = field(default_factory=lambda: defaultdict(list))
    unplaced: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    def lines(self, course: Course, assignment: str) -> Iterator[str]:
        new, updated, unchanged = (len(self.students[placement]) for placement in TAKEN)
        counts = f"{new} new, {updated} updated, {unchanged} unchanged"
        yield f"{assignment} from {self.source}: {counts}."
        for placement, sentence in PASSED_OVER.items():
            if students := dict.fromkeys(self.students[placement]):
                yield inert(f"{sentence}: {', '.join(students)}.")
        if updated or any(self.students[placement] for placement in PASSED_OVER):
            kept = course.shown(course.private / "attempts" / assignment)
            yield f"Attempts that do not count are kept in {kept}."
        yield from (inert(note.strip()) for note in self.notes)
        if self.unplaced:
            yield f"\n{counted(len(self.unplaced), 'file')} could not be collected:"
            yield from (inert(f"  {sentence}") for sentence in self.unplaced)
            yield f"Put any that is a student's work in submitted/STUDENT/{assignment}/."
        yield f"Next: bayes-ex {f'grade {assignment}' if new or updated else 'status'}"


class AttemptSelector:
    """This chooses the attempt to grade for each student, and moves it into submitted/."""

    def __init__(
        self, book: Gradebook, assignment: str, report: CollectionReport, *, force: bool
    ) -> None:
        self.book, self.assignment, self.report, self.force = book, assignment, report, force
        self.deadlines = Deadlines(book, assignment)
        self.before = records.current_attempts(book, assignment)
        self.notebooks = len(book.course.notebooks(assignment))
        self.now = datetime.now(UTC)

    def place_all(
        self,
        attempts: dict[str, list[StagedAttempt]],
        *,
        stand_alone: bool = False,
        is_partial: bool = False,
    ) -> None:
        """Move every student's folders, and then record them all in one transaction.

        With `stand_alone`, each attempt has all of the student's files, and takes none from others.
        With `is_partial`, this is part of the class, so a killed collection stays unended.
        """
        book, assignment = self.book, self.assignment
        is_unended = is_partial and records.is_collecting(book, assignment)
        records.set_collecting(book, assignment, running=True)
        built = {
            who: first_times(own if stand_alone else accumulated(own, self.notebooks))
            for who, own in sorted(attempts.items())
        }
        taken = {who: self._place(who, attempts[who], own) for who, own in built.items()}
        with book.transaction():
            for student, current in taken.items():
                for attempt in built[student]:
                    records.add_attempt(book, assignment, student, self._record_of(attempt))
                if current:
                    records.make_current(book, assignment, student, current)
                if self.force:
                    records.forget_others(book, assignment, student)
            records.set_collecting(book, assignment, running=is_unended)

    def _place(
        self, student: str, attempts: list[StagedAttempt], built: list[StagedAttempt]
    ) -> AttemptRecord | None:
        """Return the attempt that is now in submitted/, or None if the earlier one stays."""
        folders = AttemptFolders(self.book.course, self.assignment, student)
        old = self.before.get(student)
        chosen, objection = self._choose(student, attempts, built)
        placement = self._placement(student, folders, chosen, objection)
        taken = placement in TAKEN
        there = (folders.digest, old and old.digest, taken and chosen.digest)
        for attempt in built:
            if attempt.digest not in there:
                folders.keep(attempt)
        current = self._record_of(chosen)
        if placement == Placement.UNCHANGED:
            placement, current = self._repeated(folders, chosen, old, current)
        elif taken:
            folders.install(chosen, old.digest if old else folders.digest)
        self.report.students[placement].append(student)
        return current if taken else None

    def _record_of(self, attempt: StagedAttempt) -> AttemptRecord:
        return AttemptRecord(
            *(self.report.source, attempt.digest, attempt.position, attempt.packed, attempt.late),
            *(attempt.reply, self.now, attempt.time, not only_documents(attempt.files)),
        )

    def _choose(
        self, student: str, attempts: list[StagedAttempt], built: list[StagedAttempt]
    ) -> tuple[StagedAttempt, Placement | None]:
        """Return the last attempt that can earn marks, or else the last with work in it."""
        objections = [self._objection(student, attempt) for attempt in attempts]
        rank = {None: 2, Placement.TOO_LATE: 1, Placement.NO_WORK: 0}
        best = max(range(len(built)), key=lambda i: (rank[objections[i]], i))
        if (last := objections[-1]) and built[best].digest != built[-1].digest:
            self.report.students[last].append(student)
        return built[best], objections[best]

    def _objection(self, student: str, attempt: StagedAttempt) -> Placement | None:
        """Say why this should not take the place of an earlier attempt."""
        if only_documents(attempt.files):
            return Placement.NO_WORK
        worthless = self._worthless(student, attempt.time, attempt.late)
        return Placement.TOO_LATE if worthless and not self.force else None

    def _worthless(self, student: str, time: datetime | None, late: bool | None) -> bool:
        return self.deadlines.judge(student, Arrival(time, late, self.now)).deduction == 1

    def _placement(
        self, student: str, folders: AttemptFolders, new: StagedAttempt, objection: Placement | None
    ) -> Placement:
        old = self.before.get(student)
        if not folders.digest:
            return Placement.NEW
        if new.digest == folders.digest:
            return Placement.UNCHANGED
        if self.force:
            return Placement.UPDATED
        if old and new.digest == old.digest:  # and the instructor has since mended the folder
            return Placement.UNCHANGED
        if _is_older(new, old, folders):
            return Placement.OLDER
        if objection == Placement.NO_WORK and folders.has_work:
            return objection
        if objection == Placement.TOO_LATE and folders.has_work:
            late = old.late if old else None
            return Placement.UPDATED if self._worthless(student, folders.time, late) else objection
        return Placement.UPDATED

    def _repeated(
        self,
        folders: AttemptFolders,
        new: StagedAttempt,
        old: AttemptRecord | None,
        current: AttemptRecord,
    ) -> tuple[Placement, AttemptRecord]:
        """Count repeated work from when it first came in, unless its time is being corrected."""
        time = new.time
        corrected = self.force or bool(old and new.position and new.position == old.position)
        if time and folders.time and not corrected:
            time = min(time, folders.time)
        if old and old.digest == new.digest:
            current = replace(
                # With the later position, collecting once more would pass for a correction.
                current if new.position >= old.position and time == new.time else old,
                late=new.late if self.force or old.late is None else old.late and new.late,
                packed=max(old.packed, new.packed),
                seen=old.seen,
            )
        changed = folders.retime(time) or bool(old and bool(old.late) != bool(current.late))
        current = replace(current, time=time or folders.time)
        return Placement.UPDATED if changed else Placement.UNCHANGED, current


def _is_older(new: StagedAttempt, old: AttemptRecord | None, folders: AttemptFolders) -> bool:
    if old and old.position and new.position and old.position != new.position:
        return new.position < old.position
    if folders.has_replaced(new.digest):
        return True
    if new.time and folders.time and new.time != folders.time:
        return new.time < folders.time
    return bool(old and new.packed and new.packed < old.packed)
