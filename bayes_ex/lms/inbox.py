"""Submissions arrive in these folders of the exchange, and feedback is fetched from them."""

import glob
import itertools
import os
import stat
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any, Self

from ..course import CONFIG, UNDECODED, Course
from ..errors import UserError
from ..files import write_whole
from .exchange import SECRET

SETTLING = 2  # seconds; a folder's time is too coarse to show a change that follows sooner
COPYING = timedelta(minutes=1)  # what Submit may take between stamping the time and finishing


@dataclass(frozen=True)
class InboundFolder:
    """One press of Submit leaves this folder."""

    path: Path
    student: str
    assignment: str

    @classmethod
    def named(cls, path: Path) -> Self | None:
        """Read a name of the form STUDENT+ASSIGNMENT+TIME, which may have a random ending."""
        student, *rest = path.name.rsplit("+", 3)
        is_usable = student[:1] not in ("", ".") and not UNDECODED.search(path.name)
        return cls(path, student, rest[0]) if len(rest) >= 2 and is_usable else None

    @property
    def secret(self) -> bytes:
        """What the name of its feedback derives from. It is empty until Submit has finished."""
        with suppress(OSError):
            folder, file = self.path.lstat(), (self.path / SECRET).lstat()
            # Submit writes the secret last, and then opens the folder to everyone.
            is_whole = folder.st_mode & 0o777 == 0o777 or time.time() - file.st_mtime > SETTLING
            if is_whole and stat.S_ISDIR(folder.st_mode) and stat.S_ISREG(file.st_mode):
                return (self.path / SECRET).read_bytes() if file.st_size < 1000 else b""
        return b""

    @property
    def owner(self) -> str:
        with suppress(KeyError):
            return self.path.owner()
        return "an unknown account"

    def time(self, stamped: datetime | None) -> datetime:
        """Return when it came in. A student can write any time, but cannot age the folder."""
        changed = datetime.fromtimestamp(self.path.lstat().st_ctime, UTC)
        return max(stamped or changed, changed - COPYING)


@dataclass(frozen=True)
class SharedExchange:
    """This is a course's part of the exchange, where that is a shared folder."""

    root: Path
    checks_owner: bool = True
    is_group_shared: bool = False

    @classmethod
    def of(cls, course: Course) -> Self:
        from nbgrader.exchange import ExchangeFactory, default

        collector: Any = ExchangeFactory(config=course.config).collect
        if not issubclass(collector, default.ExchangeCollect):
            raise UserError(
                f"`watch` needs nbgrader's own exchange, and {CONFIG} names another. "
                "Use `bayes-ex collect` and `bayes-ex grade`."
            )
        if not course.course_id:
            raise UserError(f"The exchange needs c.CourseDirectory.course_id. Set it in {CONFIG}.")
        settings = collector(config=course.config)
        is_shared = bool(course.config.CourseDirectory.get("groupshared"))
        return cls(
            Path(settings.root, course.course_id).absolute(), settings.check_owner, is_shared
        )

    @property
    def inbound(self) -> Path:
        return self.root / "inbound"

    def is_genuine(self, folder: InboundFolder) -> bool:
        """Anyone can submit under any name, and would otherwise have tries without end."""
        return not self.checks_owner or folder.owner == folder.student

    def submissions(self, assignment: str, student: str) -> list[InboundFolder]:
        """List what was submitted in a student's name, oldest first."""
        paths = sorted(self.inbound.glob(glob.escape(f"{student}+{assignment}+") + "*"))
        return [InboundFolder(path, student, assignment) for path in paths]

    def page(self, secret: bytes, notebook: str) -> Path:
        """Return where a student's nbgrader looks for the feedback on one submitted notebook."""
        from nbgrader.utils import notebook_hash

        checksum = notebook_hash(secret=secret.decode(errors="replace"), notebook_id=notebook)
        return self.root / "feedback" / f"{checksum}.html"

    def release(self, secret: bytes, names: Sequence[str], pages: Mapping[str, bytes]) -> None:
        """Give every named notebook a page, since the student's list shows no link otherwise."""
        if not (folder := self.root / "feedback").exists():
            folder.mkdir(mode=0o700)
            folder.chmod(0o2771 if self.is_group_shared else 0o711)  # students cannot list it
        unclaimed = [page for name, page in pages.items() if name not in names]
        spare = itertools.cycle(unclaimed or pages.values())
        mode = 0o664 if self.is_group_shared else 0o644
        for name in names:
            write_whole(self.page(secret, name), pages.get(name) or next(spare), mode)


def notebook_names(folder: Path) -> list[str]:
    return sorted(
        path.stem for path in folder.glob("[!.]*.ipynb") if not UNDECODED.search(path.name)
    )


class Inbox:
    """This finds each submission once, when it is whole. While none comes, a look is one `stat`."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._found: set[str] = set()
        self._unfinished: dict[str, float] = {}  # since when, by name
        self._listed_as_of = 0.0
        self._busy_until = 0.0

    @property
    def abandoned(self) -> list[str]:
        """The names of what has been there for some time, and is no whole submission."""
        long_ago = time.monotonic() - COPYING.total_seconds()
        return [name for name, since in self._unfinished.items() if since < long_ago]

    def arrivals(self, *, thorough: bool = False) -> Iterator[InboundFolder]:
        """Yield what is new, oldest first. If `thorough`, do not trust the folder's time."""
        try:
            changed, now = self.folder.stat().st_mtime, time.monotonic()
        except FileNotFoundError:  # nothing has been released yet
            return
        if changed != self._listed_as_of:
            self._listed_as_of, self._busy_until = changed, now + 2 * SETTLING
        if not (thorough or now < self._busy_until):
            return
        names = set(os.listdir(self.folder))  # noqa: PTH208
        self._found &= names
        self._unfinished = {name: self._unfinished.get(name, now) for name in names - self._found}
        for name in sorted(self._unfinished, key=lambda name: name.rsplit("+", 3)[2:]):
            if (found := InboundFolder.named(self.folder / name)) and found.secret:
                yield found
                self._found.add(name)  # only now, in case the caller failed on it
                del self._unfinished[name]
