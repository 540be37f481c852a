"""`bayes-ex history` lists the changes to one student's marks."""

import click

from ..errors import UserError
from ..terminal import table
from .open_course import open_course
from .preview import shown_mark


@click.command()
@click.argument("assignment")
@click.argument("student")
def history(assignment: str, student: str) -> None:
    """Show when and why each of a student's marks changed."""
    from ..gradebook.history import mark_history
    from ..gradebook.students import submitter_named

    with open_course(assignment, read_only=True) as (book, name):
        student = submitter_named(book, name, student)
        changes = mark_history(book, name, student)
    if not changes:
        raise UserError(
            f"No mark of {student!r} for {name} has been given or changed here. "
            f"`bayes-ex export {name}` shows where they stand."
        )
    rows = [
        (t, q or "(whole score)", *map(shown_mark if q else _penalty, (old, new)), why)
        if said is None
        else (t, q, "", "", f"{why}: {said!r} became {says!r}")
        for t, q, old, new, why, said, says in changes
    ]
    click.echo(table(("Time (UTC)", "Question", "From", "To", "Cause"), rows))


def _penalty(points: float | None) -> str:
    return "" if points is None else f"{points:.4g}"
