"""Reads an assignment's source, registers it and writes what students get. Nothing is run."""

import gc
import multiprocessing
import sys
import threading
from collections.abc import Iterable, Sequence
from concurrent.futures import ProcessPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, Self

from .. import version1
from ..course import Course
from ..errors import UserError
from ..files import replace_folder, write_whole
from ..gradebook import Gradebook, registration
from ..gradebook.nbgrader_columns import sync
from ..notebooks.assignment import Assignment, course_key, source_fingerprint
from ..notebooks.course_modules import is_lesson, own_copy
from ..notebooks.data_recipes import recipe_of
from ..notebooks.release import release
from ..questions import Key
from . import kit_folder
from .handouts import Handouts
from .leak_checks import unconcealed

MOST_WORKERS = 4


@dataclass(frozen=True)
class Release:
    """This is an assignment as its source stands, with the notebooks that students would get."""

    assignment: Assignment
    notebooks: Sequence[Any]
    fingerprint: str  # of the source, taken before it was read

    @classmethod
    def read(cls, course: Course, name: str) -> Self:
        """Read the assignment called `name`, unless writing it would leak or lose something."""
        fingerprint = source_fingerprint(course, name)
        pairs = [release(course, path) for path in course.notebooks(name)]
        assignment = Assignment.load(course, name, tuple(template for template, _ in pairs))
        refuse(name, unconcealed(assignment))
        refuse(name, kit_folder.edits(course, assignment))
        return cls(assignment, [notebook for _, notebook in pairs], fingerprint)

    def write(self, book: Gradebook, with_practice: bool = False) -> None:
        """Register the assignment, and write its release and its handouts.

        A practice notebook gives the key's verdicts, so it waits until `build` has checked the key.
        """
        course, assignment, name = book.course, self.assignment, self.assignment.name
        with book.transaction():  # as a lock, since two workers may need the same file
            _write_implied(course, assignment)
        handouts = Handouts(assignment, self.notebooks, _installed_key(course, name))
        registration.register(book, name, assignment.templates, self.fingerprint)
        sync(book, name)
        replace_folder(course.folder("release", name), handouts.release)
        handouts.write(course, with_practice)
        kit_folder.write_source_kit(course, assignment)


def release_all(course: Course) -> list[str]:
    """Write every assignment of a new course, and return why any could not be."""
    names = course.assignments
    with Gradebook(course):  # made once, before the workers open it
        pass
    write = partial(_refusal, course.root)  # a configuration may hold what cannot be pickled
    # A spawned worker would import all again, and forking is safe only with one thread.
    if len(names) < 2 or sys.platform != "linux" or threading.active_count() > 1:
        return list(filter(None, map(write, names)))
    gc.freeze()  # a collection in a worker would copy the pages that it shares
    workers = min(multiprocessing.cpu_count(), MOST_WORKERS)
    with ProcessPoolExecutor(workers, multiprocessing.get_context("fork")) as pool:
        # The later assignments are the slow ones, so they go first.
        return list(filter(None, pool.map(write, names[::-1])))[::-1]


def _refusal(root: Path, name: str) -> str:
    try:
        with Gradebook(Course.open(root)) as book:
            Release.read(book.course, name).write(book)
    except UserError as refusal:
        return str(refusal)
    return ""


def _write_implied(course: Course, assignment: Assignment) -> None:
    """Write out the data and lessons that so far came from a package, since marks rest on them."""
    for path, content in assignment.modules.items():
        if any((course.root / each).exists() for each in (path, own_copy(path, assignment.name))):
            continue
        if recipe_of(path) in assignment.modules:
            is_own = (course.root / own_copy(recipe_of(path), assignment.name)).exists()
            place = own_copy(path, assignment.name) if is_own else path
            write_whole(course.root / place, content)
        elif is_lesson(path):
            version1.migrate(course)


def _installed_key(course: Course, name: str) -> Key | None:
    """Load the key if it can be. A new course must not need every assignment's libraries."""
    with suppress(UserError):
        return course_key(course, name)
    return None


def refuse(name: str, problems: Iterable[str]) -> None:
    """Raise an error that lists the `problems` of the assignment called `name`, if it has any."""
    if found := [" ".join(problem.split()) for problem in problems]:
        raise UserError("\n  ".join([f"{name} was not built. Fix these, and build again:", *found]))
