"""Starts an assignment that builds as it comes, with an example of each kind of question."""

import re
import tomllib
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import nbformat

from ..course import LESSONS, Course
from ..errors import UserError
from ..files import write_whole
from ..notebooks.course_modules import KIT
from .kit_folder import write_source_kit
from .releases import Release

STARTER = Path(__file__).with_name("starter")
# nbgrader refuses a "+", and a dot would be read as a file's suffix.
VALID_NAME = re.compile(r"[A-Za-z0-9][A-Za-z0-9_-]{0,63}")
KERNEL = {"display_name": "Python 3", "language": "python", "name": "python3"}


def start_assignment(course: Course, name: str) -> list[Path]:
    """Write the notebook, the key and the numbers file of an assignment, and return their paths."""
    if not VALID_NAME.fullmatch(name):
        raise UserError(
            f"{name!r} cannot name an assignment. Use up to 64 letters, digits, - and _, "
            "as in week_3."
        )
    module = f"{'a' * name[0].isdigit()}{name.replace('-', '_')}_numbers"

    def starter(file: str) -> str:
        text = (STARTER / file).read_text("utf-8")
        return re.sub("NAME|MODULE", lambda found: name if found[0] == "NAME" else module, text)

    folder = course.folder("source", name)
    files = {
        folder / f"{name}.ipynb": _notebook(tomllib.loads(starter("notebook.toml"))["cells"]),
        course.key(name): starter("key.txt"),
        course.root / LESSONS / f"{module}.py": starter("numbers.txt"),
    }
    # On a Mac or Windows, names that differ only in letter case are one file.
    alike = (course.folder("source", n) for n in course.assignments if n.lower() == name.lower())
    for path in (*alike, *files, *folder.glob(KIT)):
        if path.exists():
            raise UserError(f"{course.shown(path)} exists already. Choose another name.")
    for path, text in files.items():
        write_whole(path, text.encode())
    course = Course.configured(course.root, course.config)  # which now lists the assignment
    write_source_kit(course, Release.read(course, name).assignment)
    return list(files)


def _notebook(entries: list[Mapping[str, Any]]) -> str:
    cells = [cell for entry in entries for cell in _cells(entry)]
    return nbformat.writes(nbformat.v4.new_notebook(cells=cells, metadata={"kernelspec": KERNEL}))


def _cells(entry: Mapping[str, Any]) -> Iterator[Any]:
    answer, points = entry.get("answer"), entry.get("points")
    if not answer:
        yield _cell(entry, entry.get("id"), locked=True)
    elif "check" in entry:
        yield _cell(entry, answer, solution=True)
        check = {"code": f'check("{answer}", {entry["check"]})'}
        yield _cell(check, f"{answer}_check", locked=True, grade=True, points=points)
    else:
        marks = {"grade": True, "points": points} if points else {}
        yield _cell(entry, answer, solution=True, **marks)


def _cell(entry: Mapping[str, Any], grade_id: str | None, **marks: Any) -> Any:
    plain = dict.fromkeys(("grade", "locked", "solution", "task"), False)
    metadata = {"nbgrader": plain | marks | {"grade_id": grade_id, "schema_version": 3}}
    make = nbformat.v4.new_code_cell if "code" in entry else nbformat.v4.new_markdown_cell
    return make(entry.get("code") or entry["text"], metadata=metadata if grade_id else {})
