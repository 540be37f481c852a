"""This brings the package's fixes and new assignments into a course that was edited."""

import shutil
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path, PurePosixPath

from .. import version1
from ..course import KEYS, Course
from ..errors import UserError
from ..files import write_whole
from ..gradebook import Gradebook
from ..gradebook.assignments import assignments_with_work
from ..notebooks.assignment import used_modules
from ..notebooks.course_modules import Files, imported_by, own_copy, read_modules
from ..notebooks.data_recipes import data_file, recipe_of
from .bundled_course import (
    BASE,
    BUNDLED,
    bundled_assignments,
    bundled_files,
    read_base,
    write_base,
)
from .handouts import remove_handouts
from .three_way_merge import Merge

STOCK_EXCHANGE = "/usr/local/share/nbgrader/exchange"


@dataclass(frozen=True)
class FileChange:
    """One file before and after the update. None means that it is not there."""

    path: str
    before: bytes | None
    after: bytes | None
    was_edited: bool


@dataclass(frozen=True)
class Update:
    """All that an update would do. Making one writes nothing."""

    changes: list[FileChange]
    clashes: list[str]
    arriving: list[str]  # new assignments
    changed: list[str]  # the course's assignments that rest on a changed file
    reissued: list[str]  # those of them whose handouts change, and not only the key
    copies: dict[str, bytes]  # of shared files as they are, for the assignments that are held
    base: dict[str, bytes]  # for the next update


def in_use(course: Course) -> list[str]:
    """Return the assignments that have been submitted, graded or released to the exchange."""
    with Gradebook(course, read_only=True) as book:
        graded = assignments_with_work(book)
    exchange = course.root / Path(course.config.Exchange.get("root", STOCK_EXCHANGE))
    return [
        name
        for name in course.assignments
        if name in graded
        or course.submitters(name)
        or (exchange / course.course_id / "outbound" / name).exists()
    ]


def plan(course: Course, held: Collection[str] = ()) -> Update:
    """Plan an update that leaves the `held` assignments, and all that they rest on, as they are."""
    if course.root == BUNDLED.resolve():
        raise UserError("This folder is bayes-ex's own checkout. Update it with git.")
    base, offered = read_base(course), bundled_assignments()
    had = [name for name in offered if _files_of(name, base)]
    kept = [name for name in had if name in course.assignments]
    if not (kept or (course.root / BASE).exists()):
        raise UserError(
            f"There is nothing to update: this course has no {BASE}, and no assignment of ours."
        )
    # A course on another subject wants none of ours, and one of the instructor's keeps its name.
    arriving = [n for n in offered if kept and n not in had and not _is_taken(course, n)]
    # What is held keeps its base too, so that a later update still brings its changes.
    kept = [name for name in kept if name not in held]
    new = bundled_files([*kept, *arriving])
    # Only an assignment's own files are ever deleted: the instructor's may import any lesson.
    paths = new.keys() | {path for name in kept for path in _files_of(name, base)}
    needed = bundled_files(arriving) if arriving else {}
    merge, changes = Merge(), []
    for path in sorted(paths):
        own = _read(course, path)
        old = None if own is None and path in needed else base.get(path)
        if (merged := merge.file(path, old, own, new.get(path))) != own:
            changes.append(FileChange(path, own, merged, was_edited=own != old))
    # A table is written before its recipe, so that a killed update can be run again.
    changes = [*_remade_tables(course, changes, paths, merge.clashes), *changes]
    touched = {change.path for change in changes}
    copies = {p: data for name in held for p, data in _copies(course, name, touched).items()}
    affected = {n: _affected(course, n, touched) for n in course.assignments if n not in held}
    changed = [name for name in affected if affected[name]]
    reissued = [name for name in changed if any(not p.startswith(KEYS) for p in affected[name])]
    base = {path: content for path, content in base.items() if path not in paths} | new | copies
    return Update(changes, merge.clashes, arriving, changed, reissued, copies, base)


def _shared(course: Course, name: str, modules: Files) -> set[str]:
    """Select those of the `modules` of which an assignment has no copy of its own."""
    return {path for path in modules if not (course.root / own_copy(path, name)).exists()}


def _affected(course: Course, name: str, touched: set[str]) -> set[str]:
    """Select those of the `touched` files that an assignment rests on."""
    shared = _shared(course, name, used_modules(course, name))
    return {*_files_of(name, touched), *(touched & shared)}


def _copies(course: Course, name: str, touched: set[str]) -> dict[str, bytes]:
    """Copy all that work on an assignment may rest on, if the update touches any of it."""
    files = read_modules(course, name)
    if used := used_modules(course, name):
        used |= imported_by([version1.handed_out_imports(files)], files)
    shared = _shared(course, name, used)
    return {own_copy(path, name): used[path] for path in shared} if touched & shared else {}


def _remade_tables(
    course: Course, changes: list[FileChange], merged: set[str], clashes: list[str]
) -> Iterator[FileChange]:
    """Make a CSV file again if its recipe changes, unless it is not what the old recipe makes."""
    for change in changes:
        path = f"{change.path.removesuffix('.toml')}.csv"
        if recipe_of(path) != change.path or path in merged:
            continue
        if not (change.before and change.after and (own := _read(course, path))):
            continue
        old, new = (data_file({change.path: each}, path) for each in (change.before, change.after))
        if new == old or own.splitlines() == new.splitlines():
            continue
        if own.splitlines() == old.splitlines():
            yield FileChange(path, own, new, was_edited=False)
        else:
            clashes.append(
                f"{path}: its recipe changes, but your file is not what the old one makes. "
                "Delete it and build, to have it made again."
            )


def _files_of(name: str, paths: Iterable[str]) -> list[str]:
    """Select an assignment's key, its source and its own copies of shared files."""
    return [path for path in paths if path == f"{KEYS}/{name}.py" or path.split("/")[1:2] == [name]]


def _is_taken(course: Course, name: str) -> bool:
    return course.folder("source", name).exists() or course.key(name).exists()


def _place(course: Course, path: str) -> Path:
    """Return where a bundled file belongs, whatever the course calls its source folder."""
    parts = PurePosixPath(path).parts
    if parts[0] == "source":
        return course.folder("source", parts[1]).joinpath(*parts[2:])
    return course.root / path


def _read(course: Course, path: str) -> bytes | None:
    place = _place(course, path)
    return place.read_bytes() if place.is_file() else version1.implied_lessons(course).get(path)


def apply(course: Course, update: Update) -> Path:
    """Write the update. Return the folder that holds the replaced files and the clashes."""
    backup = course.private / "backups" / f"update-{datetime.now(UTC):%Y-%m-%d-%H%M%S}"
    for change in update.changes:
        if change.before is not None:
            write_whole(backup / change.path, change.before)
    if update.clashes:
        write_whole(backup / "clashes.txt", "\n\n".join([*update.clashes, ""]).encode())
    write_base(course.root, read_base(course) | update.copies)
    for path, content in update.copies.items():
        write_whole(course.root / path, content)
    for name in update.reissued:  # or the old ones could be handed out, and graded by the new key
        remove_handouts(course, name)
        shutil.rmtree(course.folder("release", name), ignore_errors=True)
    if update.changes:
        version1.migrate(course)
    for change in update.changes:
        if change.after is None:
            (place := _place(course, change.path)).unlink()
            with suppress(OSError):
                place.parent.rmdir()
        else:
            write_whole(_place(course, change.path), change.after)
    write_base(course.root, update.base)  # last, so that a killed update can be run again
    return backup
