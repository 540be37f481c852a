"""Checks an assignment, then writes its release and solutions and registers it."""

from collections.abc import Iterator
from contextlib import contextmanager

from ..course import CONFIG, Course
from ..errors import UserError
from ..files import replace_folder
from ..gradebook import Gradebook
from ..notebooks.assignment import Assignment
from ..sandbox import SandboxError
from ..workflow.lock import exclusive
from . import build_checks, kit_folder, number_checks
from .handouts import as_file
from .leak_checks import leaks
from .releases import Release, refuse
from .solved_notebook import solve


def build(book: Gradebook, name: str) -> None:
    """Check the assignment called `name`, and write nothing unless all of it is sound."""
    course = book.course
    if course.config.GenerateAssignment.get("preprocessors", []) != []:
        raise UserError(
            "c.GenerateAssignment.preprocessors is not run, so the release could hold what one of "
            f"them strips. Mark that as a solution or a hidden test, and remove it from {CONFIG}."
        )
    with exclusive(course):
        release = Release.read(course, name)
        solutions = _checked_solutions(course, release.assignment)
        release.write(book, with_practice=True)
        replace_folder(course.folder("solution", name), solutions)


def _checked_solutions(course: Course, assignment: Assignment) -> dict[str, bytes]:
    """Run every check, and return the files of the solutions' folder."""
    name, templates = assignment.name, assignment.templates
    files = {**assignment.files, **kit_folder.release_kit(assignment)}
    with _sandbox_faults(name), build_checks.trial_grader(course, assignment) as grader:
        refuse(name, build_checks.key_faults(grader))
        for personal in grader.personal.values():
            refuse(name, number_checks.unfair_numbers(personal.numbers, personal.template))
        refuse(name, (leak for t in templates for leak in leaks(t, files)))
        refuse(name, (failure for t in templates for failure in build_checks.failures(grader, t)))
        for each in grader.personal.values():
            refuse(name, number_checks.personal_failures(grader, each.numbers, each.template))
        solutions = [solve(grader, template, files) for template in templates]
        refuse(name, (problem for _, problems in solutions for problem in problems))
    pairs = zip(templates, solutions, strict=True)
    return files | {f"{t.name}.ipynb": as_file(notebook) for t, (notebook, _) in pairs}


@contextmanager
def _sandbox_faults(name: str) -> Iterator[None]:
    try:
        yield
    except SandboxError as error:
        cause = str(error).strip().rpartition("\n")[2].rstrip(".")
        raise UserError(
            f"{name} could not be run: {cause}. Check its key's WARM_UP, and build again."
        ) from error
