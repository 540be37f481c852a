"""The setting `shared_folders` names data that every notebook may read where it lies."""

import os
from collections.abc import Iterable
from pathlib import Path

from ..course import CONFIG, KEYS, PRIVATE, STEPS, Course
from ..digests import digest
from ..errors import UserError


def shared_folders(course: Course, assignment: str) -> dict[str, str]:
    """Map the path by which a notebook reaches each shared folder to the folder's real path.

    nbgrader runs a notebook in autograded/STUDENT/ASSIGNMENT, so `data` is at `../../../data`.
    """
    course = course.original
    names = course.setting(assignment, "shared_folders", [])
    names = [names] if isinstance(names, str | Path) else names
    if not isinstance(names, list | tuple) or not all(isinstance(n, str | Path) for n in names):
        raise UserError(f'In {CONFIG}, write shared_folders as a list, such as ["data"].')
    working, found = course.folder("autograded", assignment, "student"), {}
    for name in names:
        folder = course.root / Path(name).expanduser()
        _refuse_unsafe(course, str(name), folder.resolve())
        found[Path(os.path.relpath(folder, working)).as_posix()] = str(folder.resolve())
    return found


def state_of(folders: Iterable[str]) -> str:
    """Return a text that changes when a file in these folders does, without reading any."""
    paths = sorted(path for folder in folders for path in Path(folder).rglob("*") if path.is_file())
    found = ((path, path.stat()) for path in paths)
    return digest([ascii((path, each.st_size, each.st_ctime_ns)) for path, each in found])


def _refuse_unsafe(course: Course, name: str, folder: Path) -> None:
    if not folder.is_dir():
        raise UserError(
            f"In {CONFIG}, shared_folders names {name!r}, but there is no folder {folder}. "
            "Give its path from the course's folder."
        )
    exchange = course.config.Exchange.get("root") or "exchange"
    others = (KEYS, PRIVATE, ".git", "reports", exchange, course.gradebook)
    for path in [*map(course.folder, STEPS), *(course.root / other for other in others)]:
        if folder.is_relative_to(path.resolve()) or path.resolve().is_relative_to(folder):
            raise UserError(
                f"In {CONFIG}, shared_folders names {name!r}, which would let students' code read "
                f"in {course.shown(path)}. Move the data to a folder of its own."
            )
