"""`bayes-ex status` shows how far each assignment has come."""

import click

from ..terminal import table
from .notices import announce_new_rules, warn_of_deadlines
from .open_course import open_course


@click.command()
@click.argument("assignment", required=False)
def status(assignment: str | None) -> None:
    """Show how far each assignment is, and the next command."""
    from ..gradebook import ScoreStatus
    from ..workflow.progress import progress

    shown = [status for status in ScoreStatus if status != ScoreStatus.UNCOLLECTED]
    with open_course(assignment, read_only=True) as (book, chosen):
        names = [chosen] if chosen else book.course.assignments
        found = {name: progress(book, name) for name in names}
        header = ("Submitted", "Graded", "To grade", "Flagged", "For a TA", "Excused", "Missing")
        rows = [
            (name, each.submitted, *(each.counts[status] for status in shown), each.next)
            for name, each in found.items()
        ]
        click.echo(table(("Assignment", *header, "Next"), rows))
        for name in names:
            announce_new_rules(book, name)
            warn_of_deadlines(book, name)
