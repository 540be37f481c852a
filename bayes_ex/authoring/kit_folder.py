"""The folder `bayes_kit`, as it stands beside a release and beside a source notebook."""

import hashlib
import json
import os
from collections.abc import Iterator
from pathlib import Path

from .. import version1
from ..course import LESSONS, Course
from ..files import replace_folder
from ..notebooks.assignment import Assignment, student_code
from ..notebooks.course_modules import (
    KIT,
    KIT_NAMES,
    imported_by,
    kit_files,
    read_modules,
)
from ..notebooks.template import Template

QUESTIONS = "questions.json"
CHECKSUMS = "checksums.json"  # of the source's copy, as it was written
LIVE_LESSONS = """
# Beside a source notebook, lessons come straight from the course, so an edit needs no build.
__path__ += [__path__[0] + way for way in {!r}]
"""


def release_kit(assignment: Assignment) -> dict[str, bytes]:
    """Return the kit and the lessons that an assignment uses, by their paths in its release."""
    if not _uses_kit(assignment):
        return {}
    used = imported_by(student_code(assignment.templates, assignment.files), assignment.modules)
    return kit_files(used) | {f"{KIT}/{QUESTIONS}": _questions(assignment)}


def write_source_kit(course: Course, assignment: Assignment) -> None:
    """Write the source's own `bayes_kit`, with which its notebooks run in Jupyter."""
    if _uses_kit(assignment):
        replace_folder(_folder(course, assignment.name), _source_kit(course, assignment))


def _source_kit(course: Course, assignment: Assignment) -> dict[str, bytes]:
    files = {path.partition("/")[2]: content for path, content in kit_files({}).items()}
    way = os.path.relpath(course.root / LESSONS, _folder(course, assignment.name).resolve())
    ways = [f"/{Path(way, own).as_posix()}" for own in (assignment.name, "")]
    files["__init__.py"] += LIVE_LESSONS.format(ways).encode()
    files[QUESTIONS] = _questions(assignment)
    checksums = {name: _checksum(content) for name, content in files.items()}
    return files | {CHECKSUMS: json.dumps(checksums, indent=1).encode()}


def edits(course: Course, assignment: Assignment) -> Iterator[str]:
    """Name each file in the source's `bayes_kit` whose content writing it afresh would lose."""
    if not _uses_kit(assignment):
        return
    folder = _folder(course, assignment.name)
    try:
        written = json.loads((folder / CHECKSUMS).read_bytes())
    except (OSError, ValueError):
        written = {}
    kept, fresh = read_modules(course, assignment.name), _source_kit(course, assignment)
    for path in sorted(path for path in folder.rglob("*") if path.is_file()):
        name, content = path.relative_to(folder).as_posix(), path.read_bytes()
        is_litter = any(part[0] == "." or part == "__pycache__" for part in name.split("/"))
        is_ours = name == CHECKSUMS or (name == QUESTIONS and not written)
        if is_litter or is_ours or written.get(name) == _checksum(content):
            continue
        if content in (fresh.get(name), kept.get(f"{LESSONS}/{name}")):
            continue
        if version1.was_handed_out(name, content):
            continue
        advice = (
            f"It is part of the kit: make your change in a file of {LESSONS}/, and delete this one."
            if name in fresh or Path(name).stem in KIT_NAMES
            else f"Move it to {LESSONS}/{name} to keep your change, or delete it."
        )
        yield f"{course.shown(path)} was edited, and build would replace that folder. {advice}"


def _uses_kit(assignment: Assignment) -> bool:
    return any(KIT in code for code in student_code(assignment.templates, assignment.files))


def _folder(course: Course, name: str) -> Path:
    return course.folder("source", name) / KIT


def _questions(assignment: Assignment) -> bytes:
    questions = {
        cell.keyed or cell.grade_id: {"notebook": template.name, "points": cell.points}
        | ({"stub": cell.released, "between": _around(template, at)} if cell.is_answer else {})
        for template in assignment.templates
        for at, cell in enumerate(template.cells)
        if cell.keyed or (cell.is_answer and cell.is_manual)
    }
    return json.dumps(questions, indent=1).encode()


def _around(template: Template, at: int) -> list[str]:
    """Return how the cells next to a written answer start, to tell a student's own from them."""
    near = template.cells[max(at - 1, 0) : at] + template.cells[at + 1 : at + 2]
    return [start for cell in near if (start := cell.released.strip()[:30])]


def _checksum(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:16]
