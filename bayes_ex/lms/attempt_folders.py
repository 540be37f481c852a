"""One of a student's attempts is in submitted/, and the others are set aside.

A folder is only ever moved, never emptied or written over, so a kill or a full disk loses nothing.
"""

import re
import shutil
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from datetime import datetime
from pathlib import Path

from ..course import Course
from ..errors import UserError
from ..files import write_whole
from ..gradebook.serialisers import stored
from ..notebooks.discovery import snapshot
from ..notebooks.discovery.snapshots import RECEIPTS
from ..typed_times import stamped_time
from .download import NOT_COLLECTED, StagedAttempt, files_digest, sha

TIMESTAMP = "timestamp.txt"
STAGING = "incoming"
NOTEBOOK = re.compile(r"\.(ipynb|zip)\b", re.IGNORECASE)
DOCUMENT = re.compile(r"(\.(pdf|html?|docx?|png|jpe?g)|^receipt\.txt)$", re.IGNORECASE)


@contextmanager
def staging(course: Course) -> Iterator[Path]:
    """Yield an empty folder. It holds only copies, so what a killed run left there can go."""
    folder = course.private / STAGING
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir()
    try:
        yield folder
    finally:
        shutil.rmtree(folder, ignore_errors=True)


def accumulated(attempts: Sequence[StagedAttempt], notebooks: int) -> list[StagedAttempt]:
    """Add earlier files to each attempt, since students hand in a forgotten file by itself."""
    built: list[StagedAttempt] = []
    for attempt in attempts:
        before = built[-1].files if built else {}
        if notebooks == 1 and any(map(NOTEBOOK.search, attempt.files)):
            before = {name: file for name, file in before.items() if not NOTEBOOK.search(name)}
        kept = {name: file for name, file in before.items() if _fits(name, attempt)}
        built.append(replace(attempt, files=kept | attempt.files))
    return built


def first_times(attempts: Sequence[StagedAttempt]) -> list[StagedAttempt]:
    """Give repeated work the time when it first came in, so that repeating it is never late."""
    first: dict[str, StagedAttempt] = {}
    return [replace(each, time=first.setdefault(each.digest, each).time) for each in attempts]


def _fits(name: str, attempt: StagedAttempt) -> bool:
    """Tell whether an earlier file was collected, and clashes with nothing in the attempt."""
    path = f"{name.casefold()}/"
    own = (f"{other.casefold().removesuffix(NOT_COLLECTED)}/" for other in attempt.files)
    clashes = any(other.startswith(path) or path.startswith(other) for other in own)
    return not (clashes or name.endswith(NOT_COLLECTED))


def only_documents(names: Iterable[str]) -> bool:
    return all(DOCUMENT.search(name) or name in RECEIPTS for name in names)


def _others(course: Course, assignment: str, student: str) -> Path:
    return course.private / "attempts" / assignment / student


def passed_over(course: Course, assignment: str, student: str) -> bool:
    """Tell whether the student has an attempt that was never the one to grade."""
    kept = _others(course, assignment, student).glob("*")
    return any(not folder.name.endswith("-replaced") for folder in kept)


class AttemptFolders:
    """This moves the folders of one student's attempts at one assignment."""

    def __init__(self, course: Course, assignment: str, student: str) -> None:
        self.folder = course.folder("submitted", assignment, student)
        self.others = _others(course, assignment, student)
        self.staging = course.private / STAGING
        self.digest, self.time, self.has_work = "", None, False
        if self.folder.exists():
            there = snapshot(self.folder)
            files = there.files | there.receipts
            self.time = stamped_time(course, files.pop(TIMESTAMP, b""))
            self.digest = files_digest({name: sha(data) for name, data in files.items()})
            self.has_work = not only_documents(files)

    def _kept(self) -> list[str]:
        return [path.name for path in self.others.glob("*")]

    def has_replaced(self, digest: str) -> bool:
        return any(name.endswith(f"{digest}-replaced") for name in self._kept())

    def keep(self, attempt: StagedAttempt) -> None:
        if not any(attempt.digest in name for name in self._kept()):
            self._set_aside(self._build(attempt), attempt.digest)

    def install(self, attempt: StagedAttempt, displaced: str) -> None:
        built = self._build(attempt)
        if self.folder.exists():
            self._set_aside(self.folder, f"{displaced}-replaced")
        self.folder.parent.mkdir(parents=True, exist_ok=True)
        shutil.move(built, self.folder)

    def bring_back(self, digest: str, displaced: str) -> None:
        if self.digest == digest:
            return
        kept = [name for name in self._kept() if digest in name]
        if not kept:
            raise UserError(f"That attempt is gone from {self.others}. Collect it with --force.")
        if self.folder.exists():
            self._set_aside(self.folder, displaced)
        shutil.move(self.others / max(kept), self.folder)

    def retime(self, time: datetime | None) -> bool:
        if time is None or time == self.time:
            return False
        write_whole(self.folder / TIMESTAMP, _stamp(time))
        return True

    def _set_aside(self, folder: Path, label: str) -> None:
        self.others.mkdir(parents=True, exist_ok=True)
        number = len(self._kept()) + 1
        while (place := self.others / f"{number:02}-{label}").exists():
            number += 1
        shutil.move(folder, place)

    def _build(self, attempt: StagedAttempt) -> Path:
        folder = self.staging / "attempt"
        folder.mkdir()
        for name, file in attempt.files.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(file, folder / name)
        if attempt.time:
            (folder / TIMESTAMP).write_bytes(_stamp(attempt.time))
        return folder


def _stamp(time: datetime) -> bytes:
    return f"{stored(time)} UTC".encode()
