"""`bayes-ex collect` takes in the students' work."""

from pathlib import Path

import click

from .open_course import open_course


@click.command()
@click.argument("assignment")
@click.argument("archive", required=False, type=click.Path(path_type=Path))
@click.option(
    "--roster",
    metavar="SHEET",
    type=click.Path(path_type=Path),
    help="The LMS's grade sheet: for names, absent students, namesakes and Moodle's times.",
)
@click.option("--force", is_flag=True, help="Take these attempts, whatever was collected before.")
def collect(assignment: str, archive: Path | None, roster: Path | None, force: bool) -> None:
    """Take in an LMS's download, or nbgrader's exchange.

    ARCHIVE is a zip or a folder from Canvas, Moodle, Blackboard or Brightspace, or one with a
    folder for each student.
    """
    from ..errors import UserError
    from ..lms import collection
    from ..workflow.publication import publish

    if roster and not archive:
        raise UserError("--roster goes with a download. Name the download after the assignment.")
    with open_course(assignment, lock=True) as (book, name):
        if archive:
            report = collection.collect(book, name, archive, roster, force=force)
        else:
            report = collection.collect_exchange(book, name, force=force)
        publish(book, name)
    for line in report.lines(book.course, name):
        click.echo(line)
