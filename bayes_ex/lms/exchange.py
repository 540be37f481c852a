"""Work is collected from nbgrader's exchange, through the class that the course configures."""

import copy
import logging
import sys
from collections.abc import Iterable
from itertools import zip_longest
from logging.handlers import BufferingHandler
from pathlib import Path
from typing import Any

from ..course import CONFIG, Course
from ..errors import UserError
from ..typed_times import stamped_time
from .attempt_folders import TIMESTAMP
from .attempt_selection import CollectionReport
from .download import StagedAttempt, stage

SECRET = "submission_secret.txt"


def inbound_folders(
    course: Course, assignment: str, staging: Path, report: CollectionReport
) -> list[tuple[str, Path]]:
    """Return the student and the folder of every attempt in the exchange, oldest first."""
    inbox = staging / "inbox"
    report.notes += dict.fromkeys(_collect(course, assignment, inbox))
    entries = sorted(inbox.glob("*/*/*"), reverse=True)
    return [(e.parent.name, e.readlink() if e.is_symlink() else e) for e in entries]


def staged_attempts(
    course: Course,
    assignment: str,
    folders: Iterable[tuple[str, Path]],
    staging: Path,
    report: CollectionReport,
) -> dict[str, list[StagedAttempt]]:
    """Return each student's attempts, in the order of `folders`."""
    attempts: dict[str, list[StagedAttempt]] = {}
    for student, folder in folders:
        if folder.is_symlink() or not folder.is_dir():
            report.unplaced.append(f"{folder.name} is not a folder.")
            continue
        attempt, refused = _staged(course, folder, staging)
        report.unplaced += [f"{student}: {sentence}" for sentence in refused]
        attempts.setdefault(student, []).append(attempt)
    report.unplaced[:] = dict.fromkeys(report.unplaced)
    for student, own in attempts.items():
        there = course.folder("submitted", assignment, student)
        _share_secrets([_staged(course, there, staging)[0], *own] if there.is_dir() else own)
    return attempts


def _staged(course: Course, folder: Path, staging: Path) -> tuple[StagedAttempt, list[str]]:
    files, refused = stage(folder, staging)
    stamp = files.get(TIMESTAMP)
    time = stamped_time(course, stamp.read_bytes()) if stamp else None
    if time:  # one that cannot be read stays as it is, for grading to flag
        del files[TIMESTAMP]
    return StagedAttempt(files, f"{time:%Y-%m-%dT%H:%M:%S.%f}" if time else "", time=time), refused


def _share_secrets(attempts: list[StagedAttempt]) -> None:
    """Give repeated work one secret, since nbgrader's fresh one would make it look new."""
    first: dict[frozenset[tuple[str, Path]], Path] = {}
    for attempt in attempts:
        if secret := attempt.files.pop(SECRET, None):
            attempt.files[SECRET] = first.setdefault(frozenset(attempt.files.items()), secret)


def _collect(course: Course, assignment: str, inbox: Path) -> list[str]:
    """Have nbgrader link each attempt into `inbox`/AGE/STUDENT/, and return its warnings."""
    from nbgrader.auth import Authenticator
    from nbgrader.coursedir import CourseDirectory
    from nbgrader.exchange import ExchangeError, ExchangeFactory

    config = copy.deepcopy(course.config)
    config.CourseDirectory.update(
        root=str(course.root),
        db_url=f"sqlite:///{course.gradebook}",
        assignment_id=assignment,
        submitted_directory=str(inbox / "00000"),
        directory_structure="{nbgrader_step}/{student_id}/{assignment_id}",
    )
    if config.ExchangeFactory.get("collect") == "bayes_ex.plugins.Collect":  # which leads here
        del config.ExchangeFactory["collect"]
    configured: Any = ExchangeFactory(config=config).collect

    class Pointing(configured):
        histories: tuple[list[Any], ...] = ()

        def _sort_by_timestamp(self, records: list[Any]) -> list[Any]:
            self.histories += (super()._sort_by_timestamp(records),)
            return self.histories[-1]

        def copy_files(self) -> None:
            super().copy_files()  # the one attempt that nbgrader takes from each student
            taken = zip(self.histories, self.src_records, strict=True) if self.histories else ()
            earlier = [records[records.index(last) + 1 :] for records, last in taken]
            for age, records in enumerate(zip_longest(*earlier), 1):
                self.coursedir.submitted_directory = str(inbox / f"{age:05}")
                self.src_records: list[Any] = list(filter(None, records))
                super().copy_files()

        def do_copy(self, src: str, dest: str, log: object = None) -> None:
            # nbgrader's copy follows a student's links, and stops at one folder that is too big.
            Path(dest).symlink_to(Path(src).absolute())

    log = logging.Logger("exchange", logging.WARNING)
    log.addHandler(warnings := BufferingHandler(capacity=sys.maxsize))
    try:
        Pointing(
            coursedir=CourseDirectory(config=config),
            authenticator=Authenticator(config=config),
            config=config,
            log=log,
        ).start()
    except (ExchangeError, ValueError) as error:
        raise UserError(
            f"nbgrader's exchange says: {str(error).rstrip('.')}. Name the LMS's download after "
            f"the assignment, or check c.Exchange.root and c.CourseDirectory.course_id in {CONFIG}."
        ) from error
    return [" ".join(record.getMessage().split()) for record in warnings.buffer]
