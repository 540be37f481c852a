"""Starts a course, from the assignments that come with the package or with none."""

import fnmatch
import re
from pathlib import Path

from ..config import EXCHANGE, REHEARSAL
from ..course import CONFIG, FORMAT, FORMAT_FILE, KEYS, LESSONS, Course
from ..errors import UserError
from ..files import write_whole
from .bundled_course import GITIGNORE, bundled_assignments, bundled_files, write_base
from .releases import release_all

REHEARSAL_CONFIG = f"""\
# Your own Assignment List fetches into this folder, and reads its settings here.
from pathlib import Path

load_subconfig("{CONFIG}", path=str(Path(__file__).resolve().parents[1]))  # noqa: F821
"""


def start_course(folder: Path, only: str = "*") -> Course:
    """Start a course, and release and register its assignments, which were checked before shipping.

    Args:
        folder: Where the course is made.
        only: A pattern for the bundled assignments to copy. With none, the course is empty.
    """
    make_folder(folder)
    files = bundled_files(fnmatch.filter(bundled_assignments(), only))
    write_base(folder, files)
    with (folder / GITIGNORE).open("ab") as ignored:  # the folder may already have one
        ignored.write(files.pop(GITIGNORE))
    for path, content in files.items():
        write_whole(folder / path, content)
    (folder / FORMAT_FILE).write_text(f"{FORMAT}\n")
    config = Path(__file__).with_name("config.txt").read_text("utf-8")
    (folder / CONFIG).write_text(config.replace("COURSE_ID", course_id_for(folder)), "utf-8")
    course = Course.open(folder)
    if refusals := release_all(course):
        raise UserError("\n".join(refusals))
    return course


def make_folder(folder: Path) -> None:
    """Make the folders of a course, unless there is one there already."""
    parts = ("source", KEYS, LESSONS)
    if folder.is_file() or any((folder / name).exists() for name in (*parts, CONFIG)):
        raise UserError(f"{folder} already holds a course or a file. Choose a new folder.")
    folder.mkdir(parents=True, exist_ok=True)
    if not any(folder.iterdir()):
        folder.chmod(0o700)  # students may have accounts on this machine
    for part in (*parts, EXCHANGE):  # without an exchange the formgrader has no Release button
        (folder / part).mkdir(exist_ok=True)
    write_whole(folder / REHEARSAL / CONFIG, REHEARSAL_CONFIG.encode())


def course_id_for(folder: Path) -> str:
    return re.sub(r"[^\w-]+", "_", folder.resolve().name)
