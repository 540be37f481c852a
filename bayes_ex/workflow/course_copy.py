"""A command can be tried on a copy of the course, which is then thrown away."""

import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from ..course import CONFIG, FORMAT_FILE, KEYS, LESSONS, PRIVATE, Course
from ..gradebook import Gradebook


@dataclass(frozen=True)
class CourseCopy(Course):
    """All of a copy's folders lie under its own root, except that it reads the real submitted/."""

    copied_from: Course

    @property
    def original(self) -> Course:
        return self.copied_from

    def folder(self, step: str, assignment: str = ".", student: str = ".") -> Path:
        if step == "submitted":
            return self.original.folder(step, assignment, student)
        return self.root / step / student / assignment

    @property
    def gradebook(self) -> Path:
        return self.root / "gradebook.db"


@contextmanager
def copied(book: Gradebook, assignment: str) -> Iterator[Gradebook]:
    """Yield the gradebook of a copy that holds every source, and one assignment's results."""
    with tempfile.TemporaryDirectory(prefix="bayes-ex-") as root, book.scratch_copy() as copy:
        copy.course = CourseCopy(Path(root).resolve(), book.course.config, book.course)
        for source, target in _parts(book.course, copy.course, assignment):
            if source.is_dir():
                shutil.copytree(source, target, dirs_exist_ok=True, ignore_dangling_symlinks=True)
            elif source.is_file():
                target.parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(source, target)
        yield copy


def _parts(course: Course, copy: Course, assignment: str) -> Iterator[tuple[Path, Path]]:
    added = course.header_and_footer
    private = f"{PRIVATE}/secret", f"{PRIVATE}/nbgrader/{assignment}"
    for path in (CONFIG, FORMAT_FILE, KEYS, LESSONS, "autotests.yml", *added, *private):
        if (copy.root / path).resolve().is_relative_to(copy.root):
            yield course.root / path, copy.root / path
    for name in course.assignments:
        yield course.folder("source", name), copy.folder("source", name)
    for student in course.submitters(assignment):
        place = "autograded", assignment, student
        yield course.folder(*place), copy.folder(*place)
