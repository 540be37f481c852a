"""`bayes-ex void` takes a question out of the score, or brings it back."""

from functools import partial

import click

from ..errors import UserError
from ..terminal import inert
from .open_course import open_course
from .preview import show_scores


@click.command()
@click.argument("assignment")
@click.argument("cell", metavar="CELL_ID")
@click.option("--reason", default="", metavar="TEXT", help="Students read it in their feedback.")
@click.option("--undo", is_flag=True, help="Let it count again, with the marks that it had.")
@click.option("--preview", is_flag=True, help="Show whose scores would change, and write nothing.")
def void(assignment: str, cell: str, reason: str, undo: bool, preview: bool) -> None:
    """Take a bad question out of everyone's score and maximum."""
    from ..workflow.preview import try_out
    from ..workflow.void import set_void

    if undo == bool(reason.strip()):
        raise UserError("Give either --reason TEXT, which students will read, or --undo.")
    with open_course(assignment, read_only=preview, lock=not preview) as (book, name):
        action = partial(set_void, assignment=name, typed=cell, reason=reason.strip() or None)
        if preview:
            return show_scores(try_out(book, name, action))
        question = action(book)
    state = "counts again" if undo else "is void"
    click.echo(inert(f"{question} {state}, and the feedback is up to date."))
    click.echo(f"If its scores are already in the LMS, export {name} again.")
