"""`bayes-ex similarity` reports work that is unusually alike."""

import importlib
from pathlib import Path
from typing import TYPE_CHECKING

import click

from ..errors import UserError
from ..terminal import counted, inert
from .open_course import open_course

if TYPE_CHECKING:
    from ..gradebook import Gradebook

# Comparing takes a few hundredths of the time of grading, so `grade` does it only for a class
# that is small, or of which it has just graded a good part.
SMALL_CLASS, GOOD_PART = 100, 0.25


@click.command()
@click.argument("assignment")
@click.option(
    "--against",
    multiple=True,
    metavar="DIR",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    help="Also compare with an earlier term's course folder, or a folder of notebooks.",
)
def similarity(assignment: str, against: tuple[Path, ...]) -> None:
    """Write a page of work that is unusually alike. It changes no mark."""
    from ..similarity.comparison import compare
    from ..similarity.report import SimilarityReport

    with open_course(assignment, read_only=True) as (book, name):
        found = compare(book, name, against)
        page, table = SimilarityReport(found).write(book.course.root / "reports")
    click.echo(f"{name}: compared {counted(found.size, 'submission')} and the solution.")
    for folder, count in found.earlier.items():
        click.echo(f"Also compared: {counted(count, 'submission')} in {inert(folder)}")
    if found.pairs:
        pairs, students = counted(len(found.pairs), "pair"), counted(len(found.students), "student")
        click.echo(f"Unusually alike: {pairs}, with {students}. Alike does not mean copied.")
    else:
        click.echo("Nothing is unusually alike.")
    click.echo(f"Open {inert(page)}\nThe pairs are listed in {inert(table)}")


def load_comparison() -> None:
    """Import what `mention_similarity` needs, which takes longer than comparing a small class."""
    importlib.import_module("bayes_ex.similarity.comparison")


def mention_similarity(book: "Gradebook", assignment: str, graded: int) -> None:
    """After `graded` submissions were graded, say whether there is something to look at."""
    if not graded:
        return
    command = f"`bayes-ex similarity {assignment}`"
    size = len(book.course.submitters(assignment))
    if size > SMALL_CLASS and graded < GOOD_PART * size:
        click.echo(f"\nTo compare the new work with the rest of the class, run {command}.")
        return
    from ..similarity.comparison import compare

    try:
        students = compare(book, assignment).students
    except UserError as error:
        click.echo(f"\nThe work is graded, but was not compared. {inert(error)}")
        return
    if students:
        click.echo(
            f"\nUnusually like other work or the solution: {counted(len(students), 'submission')}. "
            f"Look with {command}."
        )
