"""Others' zips and folders are read here, within limits and never through a link.

Our own zips are written here too.
"""

import io
import os
import re
import stat
import zipfile
import zlib
from collections import deque
from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from .errors import UserError

MB = 2**20
LITTER = frozenset(
    {"__MACOSX", ".DS_Store", "__pycache__", "Thumbs.db", "desktop.ini", ".git", ".venv"}
)
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\ud800-\udfff]")
_DAMAGE = (
    zipfile.BadZipFile,
    zlib.error,
    EOFError,
    OSError,
    OverflowError,
    RuntimeError,
    ValueError,
)


@dataclass(frozen=True)
class ArchiveLimits:
    """The defaults suit one submission."""

    file_bytes: int = 50 * MB
    total_bytes: int = 100 * MB
    members: int = 2_000
    depth: int = 12  # folders within folders
    nesting: int = 3  # zips within zips


SUBMISSION = ArchiveLimits()
CLASS = ArchiveLimits(file_bytes=100 * MB, total_bytes=20_000 * MB, members=200_000)


@dataclass(frozen=True)
class Member:
    name: str  # relative, with forward slashes and no `..`
    data: bytes


@dataclass(frozen=True)
class Refused:
    name: str  # only for showing: it may be absolute or hold `..`
    reason: str  # follows the name in a sentence: "is a link"


@dataclass(frozen=True)
class Contents:
    files: dict[str, bytes]
    refused: tuple[Refused, ...] = ()


class ArchiveError(UserError):
    """The archive as a whole cannot be read."""

    def __init__(self, name: str, reason: str) -> None:
        super().__init__(name, reason)
        self.name, self.reason = name, reason

    def __str__(self) -> str:
        return f"{self.name} {self.reason}. Check it, or download it again."


def members(source: Path | bytes, limits: ArchiveLimits = CLASS) -> Iterator[Member | Refused]:
    """Yield the files of a zip or a folder, one in memory at a time. Inner zips stay closed."""
    if isinstance(source, Path) and source.is_dir():
        return _walk(source, _Allowance(limits))
    return _unzip(source, _Allowance(limits))


def read(source: Path | bytes, limits: ArchiveLimits = SUBMISSION) -> Contents:
    """Return all the files of a zip or a folder. Inner zips stay closed."""
    return _gather(members(source, limits))


def unzip_all(files: dict[str, bytes], limits: ArchiveLimits = SUBMISSION) -> Contents:
    """Replace each zip by a folder of the same name. All of them share one allowance."""
    allowance = _Allowance(limits)

    def opened(item: Member | Refused, nesting: int) -> Iterator[Member | Refused]:
        if isinstance(item, Refused) or not is_zip(item.name, item.data):
            yield item
        elif nesting >= limits.nesting:
            yield Refused(item.name, f"is past the limit of {limits.nesting} zips within zips")
        else:
            try:
                for inner in _unzip(item.data, allowance):
                    yield from opened(replace(inner, name=f"{item.name}/{inner.name}"), nesting + 1)
            except ArchiveError as error:
                yield Refused(item.name, error.reason)

    return _gather(item for name, data in files.items() for item in opened(Member(name, data), 0))


def is_zip(name: str, data: bytes) -> bool:
    """Spreadsheets and .npz files are zips inside too, but are meant to stay whole."""
    return data.startswith(b"PK") and bool(re.search(r"\.(zip|ipynb)\b|(^|/)[^./]*$", name, re.I))


def _gather(items: Iterator[Member | Refused]) -> Contents:
    files: dict[str, bytes] = {}
    refused = []
    for item in items:
        if isinstance(item, Refused):
            refused.append(item)
        elif files.setdefault(item.name, item.data) != item.data:
            refused.append(Refused(item.name, "is there twice, with different contents"))
    return Contents(files, tuple(refused))


class _Allowance:
    def __init__(self, limits: ArchiveLimits) -> None:
        self.limits, self.bytes, self.members = limits, limits.total_bytes, limits.members

    def take(self, name: str, size: int, load: Callable[[], bytes], fault: str) -> Member | Refused:
        shown = _UNPRINTABLE.sub("_", name).replace("\\", "/")
        parts = [part for part in shown.split("/") if part not in ("", ".")]
        if fault := fault or self._name_fault(shown, parts) or self._size_fault(size):
            return Refused(shown[:300], fault)
        self.bytes -= size
        try:
            return Member("/".join(parts), load())
        except _DAMAGE:
            return Refused(shown, "is damaged or cannot be read")

    def _name_fault(self, name: str, parts: list[str]) -> str:
        if not parts or ".." in parts or re.match("/|[A-Za-z]:/", name):
            return "points outside its folder"
        if len(parts) > self.limits.depth + 1:
            return f"is past the limit of {self.limits.depth} folders within folders"
        if len(name) > 1000 or any(len(part.encode()) > 255 for part in parts):
            return "has too long a name"
        return ""

    def _size_fault(self, size: int) -> str:
        if size > self.limits.file_bytes:
            return f"is larger than the limit of {self.limits.file_bytes / MB:g} MB for a file"
        if size > self.bytes:
            return f"is past the limit of {self.limits.total_bytes / MB:g} MB for all files"
        return ""


def is_litter(part: str) -> bool:
    """Tell whether a file or folder of this name is a tool's own, and nobody's work."""
    return part in LITTER or part.startswith("._")


def _unzip(source: Path | bytes, allowance: _Allowance) -> Iterator[Member | Refused]:
    name = str(source) if isinstance(source, Path) else "The zip"
    if isinstance(source, Path) and not source.is_file():
        raise ArchiveError(name, "is not a file or a folder")
    try:
        archive = zipfile.ZipFile(source if isinstance(source, Path) else io.BytesIO(source))
    except _DAMAGE as error:
        raise ArchiveError(name, "is not a zip, or is damaged or cut off") from error
    with archive:
        paths = ((info, re.split(r"[/\\]", info.filename)) for info in archive.infolist())
        wanted = [info for info, parts in paths if parts[-1] and not any(map(is_litter, parts))]
        allowance.members -= len(wanted)
        if allowance.members < 0:
            raise ArchiveError(name, f"is past the limit of {allowance.limits.members:,} files")
        for info in wanted:
            load = partial(_inflate, archive, info)
            yield allowance.take(info.filename, info.file_size, load, _zip_fault(info))


def _inflate(archive: zipfile.ZipFile, info: zipfile.ZipInfo) -> bytes:
    with archive.open(info) as file:
        return file.read(info.file_size + 1)  # without a size, zipfile inflates all there is


def _zip_fault(info: zipfile.ZipInfo) -> str:
    if info.flag_bits & 1:
        return "needs a password"
    if info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        return "is compressed by a method other than Deflate"  # zipfile cannot bound the others
    mode = info.external_attr >> 16
    # A zip made from a pipe records the pipe's mode beside ordinary data.
    return "" if not stat.S_IFMT(mode) or (stat.S_ISFIFO(mode) and info.file_size) else _odd(mode)


def _odd(mode: int) -> str:
    if stat.S_ISLNK(mode):
        return "is a link"
    return "" if stat.S_ISREG(mode) else "is not an ordinary file"


def _walk(root: Path, allowance: _Allowance) -> Iterator[Member | Refused]:
    """Go breadth first, so that a limit cuts off the depths and spares the notebook at the top."""
    folders = deque([""])
    while folders:
        folder = folders.popleft()
        try:
            entries = _listing(root / folder, allowance)
        except OSError:
            yield Refused(_UNPRINTABLE.sub("_", folder) or ".", "cannot be read")
            continue
        if allowance.members < 0:
            reason = f"is past the limit of {allowance.limits.members:,} files"
            yield Refused(_UNPRINTABLE.sub("_", folder) or ".", reason)
            return
        for name, status in entries:
            path = folder + name
            if not stat.S_ISDIR(status.st_mode):
                load = partial(_load, root / path, status)
                yield allowance.take(path, status.st_size, load, _odd(status.st_mode))
            elif folder.count("/") < allowance.limits.depth:
                folders.append(path + "/")
            else:
                fault = f"is past the limit of {allowance.limits.depth} folders within folders"
                yield allowance.take(path, 0, bytes, fault)


def _listing(folder: Path, allowance: _Allowance) -> list[tuple[str, os.stat_result]]:
    found = []
    with os.scandir(folder) as entries:
        for entry in entries:
            allowance.members -= 1
            if allowance.members < 0:
                break
            if not is_litter(entry.name):
                found.append((entry.name, os.lstat(entry)))
    return sorted(found)


def _load(path: Path, listed: os.stat_result) -> bytes:
    careful = getattr(os, "O_NOFOLLOW", 0) | getattr(os, "O_NONBLOCK", 0)  # Windows has neither
    with open(path, "rb", opener=lambda name, flags: os.open(name, flags | careful)) as file:
        if not os.path.samestat(listed, os.fstat(file.fileno())):
            raise OSError("replaced since it was listed")
        return file.read(listed.st_size)


def zipped(files: Mapping[str, bytes], executable: Collection[str] = ()) -> bytes:
    """Return a zip of `files`. It is undated, so that equal files give an equal zip."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for path in sorted(files):
            entry = zipfile.ZipInfo(path)
            entry.external_attr = (0o100755 if path in executable else 0o100644) << 16
            archive.writestr(entry, files[path], zipfile.ZIP_DEFLATED)
    return buffer.getvalue()
