"""The commands `update` and `new-term`."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING

import click

from ..errors import UserError
from ..terminal import counted, inert, table
from .open_course import open_course

if TYPE_CHECKING:
    from ..authoring.course_update import Update
    from ..course import Course


NONE = "none"


@click.command()
@click.argument("assignments", metavar="[ASSIGNMENT]...", nargs=-1)
@click.option(
    "--handed-out",
    metavar="NAMES",
    help=f'The assignments that students have but have not handed in, with commas, or "{NONE}".',
)
@click.option("--preview", is_flag=True, help="Show what would change, and write nothing.")
def update(assignments: tuple[str, ...], handed_out: str | None, preview: bool) -> None:
    """Merge in this version's fixes and new assignments.

    An assignment that students already have stays as it is, unless you give it as ASSIGNMENT.
    """
    from contextlib import nullcontext

    from ..authoring import course_update
    from ..course import Course
    from ..workflow.lock import exclusive

    course = Course.open()
    named = set(map(course.assignment, assignments))
    with nullcontext() if preview else exclusive(course):
        held = {*course_update.in_use(course), *_typed_names(course, handed_out or "")} - named
        found = course_update.plan(course, held)
        unknown = [name for name in found.reissued if name not in named]
        is_unsure = bool(unknown) and handed_out is None
        if is_unsure and not preview:
            held |= _typed_names(course, _ask_handed_out(unknown)) - named
            found = course_update.plan(course, held)
        left = [name for name in course_update.plan(course).changed if name in held] if held else []
        backup = None if preview else course_update.apply(course, found)
    _show(course, found, left)
    if preview and (found.changes or found.clashes):
        asks = " `update` will first ask what students have, and leave that as it is."
        click.echo(f"\nNothing was written.{asks if is_unsure else ''}")
    elif backup and backup.exists():
        click.echo(f"\nWhat was replaced, and any clashes, are kept in {course.shown(backup)}.")
    if found.changes and not preview:
        click.echo("Next: bayes-ex build")


def _typed_names(course: "Course", typed: str) -> set[str]:
    return {course.assignment(n) for n in typed.replace(",", " ").split() if n.lower() != NONE}


def _ask_handed_out(names: list[str]) -> str:
    """Only the instructor knows what is posted on an LMS, and a wrong guess would cost marks."""
    click.echo(f"The update changes what students get of {', '.join(names)}.")
    if not sys.stdin.isatty():
        raise UserError(
            "Nothing was written. Say which of these students have already, so that they stay as "
            f"they are: --handed-out {names[0]}, or --handed-out {NONE}."
        )
    return click.prompt(f'Which of these do students have already? Type the names, or "{NONE}"')


def _show(course: "Course", found: "Update", held: list[str]) -> None:
    if not (found.changes or found.clashes or held):
        click.echo("The course is up to date.")
    replaced = [change for change in found.changes if change.before is not None]
    for change in replaced:
        verb = "merged with your edits" if change.was_edited else "updated"
        click.echo(inert(f"{change.path}: {'deleted' if change.after is None else verb}"))
    if added := len(found.changes) - len(replaced):
        click.echo(counted(added, "new file"))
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
    if held:
        click.echo(
            f"\nLeft unchanged, since students have them: {', '.join(held)}. Update again after "
            "`new-term`. `bayes-ex update ASSIGNMENT` changes one now, but students' notebooks "
            "may then not fit, and lose marks."
        )
    if folders := sorted({path.rpartition("/")[0] for path in found.copies}):
        click.echo(f"They keep their own copies of shared files, in {', '.join(folders)}.")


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
    from ..authoring.bundled_course import bundled_assignments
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
    is_ours = set(bundled_assignments()) & set(term.course.assignments)
    step = f"update --handed-out {NONE}" if is_ours else "build"
    click.echo(f"Next, in that folder: bayes-ex {step}")
