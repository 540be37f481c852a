"""`bayes-ex extend` moves one student's deadline, or excuses them."""

from typing import TYPE_CHECKING

import click

from ..errors import UserError
from ..terminal import inert
from .open_course import open_course

if TYPE_CHECKING:
    from ..gradebook import Gradebook


@click.command()
@click.argument("assignment")
@click.argument("student")
@click.option(
    "--days", type=click.FloatRange(0, 3650), metavar="N", help="This long after the due date."
)
@click.option("--until", metavar="TIME", help='A deadline of their own: "2027-03-05 17:00".')
@click.option("--waive", is_flag=True, help="No late penalty, however late.")
@click.option("--excuse", is_flag=True, help="The assignment does not count for them.")
@click.option("--handed-in", metavar="TIME", help="When the work came in, if the LMS did not say.")
@click.option("--earlier-attempt", is_flag=True, help="Go back to one that was not too late.")
@click.option("--clear", is_flag=True, help="Take back what they were given.")
@click.option("--reason", default="", help="For the history; the student does not see it.")
@click.option("--new", is_flag=True, help="STUDENT is not known yet, and is no misspelling.")
def extend(
    assignment: str,
    student: str,
    days: float | None,
    until: str | None,
    waive: bool,
    excuse: bool,
    handed_in: str | None,
    earlier_attempt: bool,
    clear: bool,
    reason: str,
    new: bool,
) -> None:
    """Give a student more time, or excuse them.

    STUDENT is their id here or in the LMS, their login, email or name.
    """
    from ..lms.extension_request import ExtensionRequest, extend
    from ..workflow.publication import publish

    request = ExtensionRequest(days, until, waive, excuse, handed_in, clear, earlier_attempt)
    if request == ExtensionRequest():
        raise UserError("Add one of --days N, --until TIME, --waive, --excuse, --handed-in TIME.")
    with open_course(assignment, lock=earlier_attempt) as (book, name):
        who, granted = extend(book, name, student, request, reason, new=new)
        publish(book, name, [who])
        click.echo(inert(f"{who}, {name}: {granted}."))
        if earlier_attempt:
            click.echo(f"Next: bayes-ex grade {name}")
        else:
            _show_effect(book, name, who)


def _show_effect(book: "Gradebook", assignment: str, student: str) -> None:
    from ..gradebook import ScoreStatus, standings
    from ..gradebook.extensions import unclaimed
    from ..gradebook.scores import figure
    from ..lms.attempt_folders import passed_over

    if student in unclaimed(book, assignment):
        click.echo("No such student is known yet. It will apply to the first with that id or name.")
    for standing in standings(book, assignment, student):
        late = standing.lateness
        if standing.status == ScoreStatus.GRADED:
            click.echo(f"Their score is {figure(standing.score)} of {figure(standing.points)}.")
        if late.undecided or late.deduction:
            click.echo(inert(late.undecided or late.explanation))
    if passed_over(book.course, assignment, student):
        click.echo("They have other attempts. If one was too late to count, collect again.")
