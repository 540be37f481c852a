"""The commands `update` and `new-term`."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from ..terminal import counted, inert, table
from .open_course import open_course

if TYPE_CHECKING:
    from ..authoring.course_update import Update
    from ..course import Course


@click.command()
@click.argument("assignments", metavar="[ASSIGNMENT]...", nargs=-1)
@click.option("--preview", is_flag=True, help="Show what would change, and write nothing.")
def update(assignments: tuple[str, ...], preview: bool) -> None:
    """Merge in this version's fixes and new assignments.

    An assignment that students already have stays as it is, unless you name it.
    """
    from contextlib import nullcontext

    from ..authoring import course_update
    from ..course import Course
    from ..workflow.lock import exclusive

    course = Course.open()
    with nullcontext() if preview else exclusive(course):
        found = course_update.plan(course, [course.assignment(name) for name in assignments])
        backup = None if preview else course_update.apply(course, found)
    if not (found.changes or found.clashes or found.held or found.waiting):
        return click.echo("The course is up to date.")
    _show(course, found)
    _show_holds(found)
    if not (found.changes or found.clashes):
        return None
    if not backup:
        return click.echo("\nNothing was written.")
    if backup.exists():
        click.echo(f"\nWhat was replaced, and any clashes, are kept in {course.shown(backup)}.")
    click.echo("Next: bayes-ex build")


def _show(course: "Course", found: "Update") -> None:
    for change in found.changes:
        verb = "merged with your edits" if change.was_edited else "updated"
        verb = "new" if change.before is None else "deleted" if change.after is None else verb
        click.echo(inert(f"{change.path}: {verb}"))
    if found.arriving:
        click.echo(f"\nNew assignments: {', '.join(found.arriving)}.")
    for name in found.changed:
        if students := course.submitters(name):
            click.echo(
                f"\n{name} has {counted(len(students), 'submission')}, with no final score after "
                f"the update until you grade again. `bayes-ex grade {name} --preview` then shows "
                "whose marks would move."
            )
    if found.clashes:
        click.echo(
            "\nYour version stays in these places. Take what you want of the update by hand:"
        )
        click.echo("\n\n".join(found.clashes))


def _show_holds(found: "Update") -> None:
    if found.held:
        click.echo(f"\nLeft unchanged, since students have them: {', '.join(found.held)}.")
    for reason in dict.fromkeys(found.waiting.values()):
        names = ", ".join(name for name, why in found.waiting.items() if why == reason)
        click.echo(f"\nHeld back, since they need a newer {inert(reason)}: {names}.")
    if found.held or found.waiting:
        click.echo(
            "\nRun `bayes-ex update` after `new-term` to get these. To change an assignment that "
            "students have, name it: `bayes-ex update ASSIGNMENT`. Their notebooks may then not "
            "fit, and lose marks."
        )


@click.command("new-term")
@click.argument("folder", metavar="DIR", type=click.Path(path_type=Path))
@click.option(
    "--weeks",
    type=click.IntRange(0, 5200),
    default=52,
    show_default=True,
    metavar="N",
    help="Move the due dates this far.",
)
def new_term(folder: Path, weeks: int) -> None:
    """Carry the course into a new folder, without its students."""
    from ..authoring.new_term import start_term

    with open_course(None, read_only=True) as (book, _):
        term = start_term(book, folder, weeks)
    assignments = counted(len(term.course.assignments), "assignment")
    click.echo(f"{folder} has {assignments}, a new secret and new personal numbers.")
    if term.dates:
        rows = [(name, *dates) for name, dates in term.dates.items()]
        click.echo("\n" + table(("Assignment", "Was due", "Now due"), rows) + "\n")
    for note in term.notes:
        click.echo(note)
    click.echo("Next, in that folder: bayes-ex update")
