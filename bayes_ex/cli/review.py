"""`bayes-ex review` starts the server on which TAs mark."""

import click

from .open_course import open_course


@click.command()
@click.argument("assignment", required=False)
@click.option(
    "--port",
    type=click.IntRange(0, 65535),
    help="The port to listen on. By default, 8888 or a free one near it.",
)
@click.option("--ip", default="127.0.0.1", show_default=True, help="The address to listen on.")
@click.option("--no-browser", is_flag=True, help="Print the link, and open no browser.")
@click.option("--invite", multiple=True, metavar="NAME", help="Give a TA a share and a new link.")
@click.option("--withdraw", multiple=True, metavar="NAME", help="Stop a TA's link at once.")
def review(
    assignment: str | None,
    port: int | None,
    ip: str,
    no_browser: bool,
    invite: tuple[str, ...],
    withdraw: tuple[str, ...],
) -> None:
    """Mark written answers and settle flags, in the browser."""
    if invite or withdraw:
        return _change_links(invite, withdraw, f"http://{ip}:{port or 8888}/review?token=")

    from ..errors import UserError
    from ..gradebook.assignments import graded_assignments
    from ..gradebook.teaching_assistants import invited

    with open_course(assignment, read_only=True) as (book, name):
        ready, tas = graded_assignments(book), invited(book)
    if not ready or (name and name not in ready):
        raise UserError(
            f"Nothing has been graded yet. Run `bayes-ex grade {name or 'ASSIGNMENT'}` first."
        )

    from ..review.server import serve

    def announce(url: str) -> None:
        click.echo(f"Open {url}\nAnyone with this link can change marks. Ctrl-C stops the desk.")
        if tas:
            click.echo(f"These TAs' own links work at this host and port: {', '.join(tas)}.")

    serve(book.course, name, ip=ip, port=port, open_browser=not no_browser, announce=announce)


def _change_links(invite: tuple[str, ...], withdraw: tuple[str, ...], address: str) -> None:
    from ..gradebook import teaching_assistants

    with open_course(None) as (book, _), book.transaction():
        for name in withdraw:
            teaching_assistants.withdraw(book, name)
        links = {name: address + teaching_assistants.invite(book, name) for name in invite}
    for name in withdraw:
        click.echo(f"{name}'s link no longer works. Their marks stay.")
    for name, link in links.items():
        click.echo(f"{name}: {link}")
    if links:
        click.echo(
            "Pass each link on now: it is not shown again, and it replaces any earlier one.\n"
            "It works on any desk of this course, if its host and port are the desk's."
        )
