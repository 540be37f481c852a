"""`bayes-ex report` writes the class report."""

import click

from ..terminal import inert
from .open_course import open_course


@click.command()
@click.argument("assignment")
def report(assignment: str) -> None:
    """Write an anonymous page of what the class misunderstood."""

    from ..pages.report import write

    with open_course(assignment, read_only=True) as (book, name):
        click.echo(f"Open {inert(write(book, name))}")
