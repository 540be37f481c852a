"""An LMS's download is taken apart here into each student's attempts."""

import hashlib
import re
import sys
import unicodedata
import zipfile
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path, PurePosixPath

from .. import archives
from ..digests import digest
from ..errors import UserError
from ..notebooks.discovery.snapshots import RECEIPTS
from .sheets import SYSTEMS
from .student_folders import FOLDERS
from .system import Person, System, Upload

NOT_COLLECTED = ".not-collected.txt"
# Windows refuses these in a name, drops them, or writes to a device or a hidden stream instead.
NOT_ON_WINDOWS = re.compile(r'(?i)[<>:"|?*]|[. ]$|^(?=(con|prn|aux|nul|com\d|lpt\d) *(\.|$))')


@dataclass(frozen=True)
class StagedAttempt:
    """A student handed in these files together."""

    files: dict[str, Path]  # as `stage` left them
    position: str = ""
    clock: datetime | None = None
    time: datetime | None = None
    late: bool | None = None
    reply: str = ""
    packed: str = ""

    @property
    def digest(self) -> str:
        return files_digest({name: file.name for name, file in self.files.items()})


@dataclass
class Download:
    """This holds everyone in an LMS's download, with their attempts, by LMS id."""

    system: System
    people: dict[str, Person] = field(default_factory=dict)
    attempts: dict[str, list[StagedAttempt]] = field(default_factory=dict)  # oldest first
    unplaced: list[str] = field(default_factory=list)  # sentences


def sha(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def files_digest(files: dict[str, str]) -> str:
    return digest(sorted(files.items()))[:16]


def stage(source: Path, folder: Path) -> tuple[dict[str, Path], list[str]]:
    """Copy a download to a folder. Return its files by name, and a sentence for each refusal.

    Each copy is named by its digest. It waits on disk, as a class's files may not fit in memory.
    """
    files: dict[str, Path] = {}
    refused = []
    for number, member in enumerate(archives.members(source)):
        name = unicodedata.normalize("NFC", member.name)
        if isinstance(member, archives.Refused):
            refused.append(f"{name} {member.reason}.")
            # A note takes its place, so that its student is flagged and not taken for absent.
            name, data = name + NOT_COLLECTED, f"This file {member.reason}.\n".encode()
        else:
            data = member.data
        while name in files:
            name = _renumbered(name, number)
        files[name] = folder / sha(data)
        files[name].write_bytes(data)
    return files, refused


def read(source: Path, folder: Path, known_ids: set[str]) -> Download:
    files, refused = stage(source, folder)
    system = _recognise(source, files)
    uploads = system.uploads(files, known_ids)
    download = Download(system, unplaced=refused)
    download.unplaced += [
        f"{name} is not named as {system.name} names a student's file."
        for name in files
        if name not in uploads
        and not name.endswith(NOT_COLLECTED)
        and PurePosixPath(name).name not in system.extras
    ]
    grouped: dict[str, dict[str, dict[str, Upload]]] = defaultdict(lambda: defaultdict(dict))
    for name, upload in uploads.items():
        grouped[upload.person.lms_id][upload.attempt][name] = upload
    packed = _packed(source)
    for lms_id, groups in grouped.items():
        own = {name: upload for group in groups.values() for name, upload in group.items()}
        if doubt := _doubt(own.values()):
            download.unplaced += [f"{name} {doubt}." for name in own]
            continue
        attempts = [_attempt(system, group, files, packed) for group in groups.values()]
        download.people[lms_id] = next(iter(own.values())).person
        download.attempts[lms_id] = sorted(attempts, key=lambda attempt: attempt.position)
    return download


def _recognise(source: Path, names: Collection[str]) -> System:
    votes = Counter(next((s for s in SYSTEMS if s.pattern.search(name)), None) for name in names)
    system = max(SYSTEMS, key=lambda system: votes[system])
    # In a student's own folder, a file may be named like an LMS's by chance.
    plain = [name for name in names if not system.pattern.search(name)]
    if len(FOLDERS.students(plain)) > votes[system]:
        return FOLDERS
    if not votes[system]:
        example = f"Its files are named like {next(iter(names))!r}" if votes else "It is empty"
        raise UserError(
            f"{source} is no download from Canvas, Moodle, Blackboard or Brightspace, and has "
            f"no folder for each of several students. {example}. Download all submissions again, "
            "or put each in submitted/STUDENT/ASSIGNMENT/."
        )
    return system


def _doubt(uploads: Iterable[Upload]) -> str:
    each = list(uploads)
    if len({upload.person.ids for upload in each}) > 1:
        return "shares its id with a file under another name"
    if len({upload.attempt for upload in each}) > 1 and not all(u.position for u in each):
        return "is one of several attempts whose dates cannot be read; download in English"
    return ""


def _packed(source: Path) -> str:
    if source.is_dir():
        return ""
    with zipfile.ZipFile(source) as archive:
        newest = max(info.date_time for info in archive.infolist())
    return "-".join(f"{part:02}" for part in newest)


def _attempt(
    system: System, uploads: dict[str, Upload], staged: dict[str, Path], packed: str
) -> StagedAttempt:
    # A receipt also shows the current grade, so it is kept only where there is nothing else.
    named = {path: upload.name for path, upload in uploads.items() if upload.name}
    named = named or dict.fromkeys(uploads, "receipt.txt")
    newest_first = sorted(named, key=lambda path: (uploads[path].position, path), reverse=True)
    files = laid_out((named[path], staged[path]) for path in newest_first)
    files = {system.own_name(name): file for name, file in reversed(files.items())} | files
    last = max(uploads.values(), key=lambda upload: upload.position)
    reply = system.reply(uploads.values())
    return StagedAttempt(files, last.position, last.clock, None, last.late, reply, packed)


def laid_out(files: Iterable[tuple[str, Path]]) -> dict[str, Path]:
    """Give files names that stay in their folder, do not clash, and are no receipt's."""
    placed: dict[str, Path] = {}
    taken, folders = set(RECEIPTS), set[str]()
    for number, (wanted, file) in enumerate(files, 2):
        parts = re.split(r"[/\\]", wanted)
        name = "/".join(storable(part) for part in parts if part.strip(". ")) or "file"
        if taken.intersection(map(str, PurePosixPath(name.casefold()).parents)):
            name = storable(name.replace("/", "_"))
        while name.casefold() in taken or name.casefold() in folders:
            name = _renumbered(name, number)
        taken.add(name.casefold())
        folders.update(map(str, PurePosixPath(name.casefold()).parents))
        placed[name] = file
    return placed


def storable(name: str) -> str:
    """Change a name as little as this system needs, since a student's code may open it."""
    name = re.sub(r"[\x00-\x1f]", "_", name).encode(errors="replace")[-220:].decode(errors="ignore")
    return NOT_ON_WINDOWS.sub("_", name) if sys.platform == "win32" else name


def _renumbered(name: str, number: int) -> str:
    suffix = PurePosixPath(name).suffix
    return f"{name.removesuffix(suffix)} ({number}){suffix}"
