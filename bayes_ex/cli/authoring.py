"""The commands for writing a course: init, new, build and simulate."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from ..errors import UserError
from ..terminal import counted

if TYPE_CHECKING:
    from ..course import Course


@click.command()
@click.argument("folder", metavar="DIR", type=click.Path(path_type=Path))
@click.option("--empty", is_flag=True, help="Leave the assignments out, to write your own.")
def init(folder: Path, empty: bool) -> None:
    """Start a course with the bundled assignments."""
    from ..authoring.new_course import start_course

    course = start_course(folder, "" if empty else "*")
    if empty:
        click.echo(f"{folder} is an empty course.\nNext, in that folder: bayes-ex new NAME")
        return
    click.echo(
        f"{folder} is a course with {counted(len(course.assignments), 'assignment')}, ready to "
        f"hand out from {folder / 'handouts'}.\nNext, in that folder: bayes-ex status"
    )


@click.command()
@click.argument("assignment")
def new(assignment: str) -> None:
    """Start an assignment, with an example of each kind of question."""
    from ..course import Course

    course = Course.open()

    from ..authoring.new_assignment import start_assignment

    notebook, key, numbers = map(course.shown, start_assignment(course, assignment))
    click.echo(
        f"Questions: {notebook}\nKey:       {key}\nNumbers:   {numbers}\n"
        f"Edit them, and then: bayes-ex build {assignment}"
    )


@click.command()
@click.argument("assignment", required=False)
def build(assignment: str | None) -> None:
    """Check assignments, and write their handouts and solutions."""
    from ..course import FORMAT_FILE, HANDOUTS, LESSONS, Course

    course = Course.open()
    names = [course.assignment(assignment)] if assignment else course.assignments
    if not names:
        raise UserError("There is no assignment to build. Start one with `bayes-ex new NAME`.")

    refusals, format_before = [], course.format
    handouts = Path(course.shown(course.root / HANDOUTS))
    for name in names:
        try:
            _build(course, name)
            click.echo(f"Built {name}: hand out {handouts / name}.zip")
        except UserError as refusal:
            refusals.append(str(refusal))
    if course.format != format_before:
        click.echo(f"The lessons are now yours to edit. Commit {LESSONS}/ and {FORMAT_FILE}.")
    if refusals:
        raise UserError("\n".join(dict.fromkeys(refusals)))


def _build(course: "Course", name: str) -> None:
    from ..workflow.confinement import can_confine, early_sandboxes

    with early_sandboxes(course, name, unconfined=not can_confine()):
        from ..authoring.build import build
        from ..gradebook import Gradebook

        with Gradebook(course) as book:
            build(book, name)


@click.command()
@click.argument("assignment")
@click.option("--students", type=click.IntRange(1, 100_000), default=30, show_default=True)
@click.option("--seed", type=int, default=0, show_default=True)
def simulate(assignment: str, students: int, seed: int) -> None:
    """Write a simulated class's submissions, to try the feedback."""
    from ..authoring import simulated_class
    from ..course import Course
    from ..gradebook import Gradebook, assignments
    from ..notebooks.assignment import Assignment

    course = Course.open()
    name = course.assignment(assignment)
    with Gradebook(course) as book:
        loaded = Assignment.load(course, name, assignments.current(book, name))
    scores = simulated_class.simulate(course, loaded, students, seed)
    saved = simulated_class.save_true_scores(course, name, scores)
    click.echo(
        f"{counted(students, 'simulated student')} submitted {name}; their true scores are in "
        f"{course.shown(saved)}.\nNext: bayes-ex grade {name}"
    )
