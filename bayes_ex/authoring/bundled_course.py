"""The course that comes with the package, and the record of it that a course keeps."""

import zipfile
from collections.abc import Mapping
from pathlib import Path

from traitlets.config import Config

from .. import version1
from ..archives import zipped
from ..config import EXCHANGE, REHEARSAL
from ..course import HANDOUTS, KEYS, LESSONS, Course
from ..errors import UserError
from ..files import write_whole
from ..notebooks.assignment import used_modules
from ..notebooks.course_modules import KIT

PACKAGE = Path(__file__).parents[1]
# A wheel carries the course inside the package; a checkout is itself the course.
BUNDLED = PACKAGE / "bundled" if (PACKAGE / "bundled").is_dir() else PACKAGE.parent
BASE = "update_base.zip"  # the bundled files as the course last took them
GITIGNORE = ".gitignore"

IGNORED = f"""\
# Student work, marks and the secret stay out of version control.
/.bayes-ex/
/{REHEARSAL}/*/
/autograded/
/{EXCHANGE}/
/feedback/
/gradebook.db*
/release/
/reports/
/submitted/
# So do an LMS's downloads, zipped or not, its sheets and our uploads, wherever they are saved.
*.zip
*.csv
*.tsv
*.xls
*.xlsx
/submissions*/
*_assignsubmission_*
*_attempt_20*
*_[0-9][0-9][0-9]*_[0-9][0-9][0-9]*_*
[0-9]*-[0-9]* - *
# An assignment's own data is kept.
!/source/**
!/solutions/**
!/keys/**
!/lessons/**
!/{BASE}
# This is made afresh.
/{HANDOUTS}/
bayes_kit/
.ipynb_checkpoints/
__pycache__/
"""


def bundled_assignments() -> list[str]:
    return Course(BUNDLED, Config()).assignments


def bundled_files(names: list[str]) -> dict[str, bytes]:
    """Return what a course with these assignments starts with, by the paths in its folder."""
    bundled = Course(BUNDLED, Config())
    folders = [bundled.folder("source", name) for name in names]
    # These helpers know no subject, so even an empty course starts with them.
    paths = {f"{LESSONS}/pictures.py", f"{LESSONS}/tables.py"}
    if {*names} == {*bundled.assignments}:  # they use every module, which is slow to find out
        folders += [BUNDLED / KEYS, BUNDLED / LESSONS]
    else:
        paths.update(*({f"{KEYS}/{name}.py", *used_modules(bundled, name)} for name in names))
    found = (path.relative_to(BUNDLED) for folder in folders for path in folder.rglob("*"))
    paths |= {path.as_posix() for path in found if not any(map(_is_litter, path.parts))}
    files = {path: (BUNDLED / path).read_bytes() for path in paths if (BUNDLED / path).is_file()}
    return files | {GITIGNORE: IGNORED.encode()}


def _is_litter(name: str) -> bool:
    return name in (KIT, "__pycache__") or name.startswith(".")


def read_base(course: Course) -> dict[str, bytes]:
    """Return the bundled files as this course last took them."""
    if not (course.root / BASE).exists():
        return version1.original_files()
    try:
        with zipfile.ZipFile(course.root / BASE) as archive:
            return {name: archive.read(name) for name in archive.namelist()}
    except zipfile.BadZipFile as error:
        raise UserError(f"{BASE} is damaged ({error}). Restore it from version control.") from error


def write_base(folder: Path, files: Mapping[str, bytes]) -> None:
    write_whole(folder / BASE, zipped(files))
