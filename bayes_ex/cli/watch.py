"""`bayes-ex watch` answers submissions in the exchange as they arrive."""

import signal
import time
from contextlib import closing, suppress
from pathlib import Path

import click

from ..errors import UserError
from ..terminal import counted


@click.command()
@click.argument("assignments", nargs=-1, metavar="[ASSIGNMENT]...")
@click.option("--once", is_flag=True, help="Deal with what is waiting, and stop.")
@click.option("--workers", type=click.IntRange(1), metavar="N", help="[default: one for each core]")
@click.option("--unconfined", is_flag=True, help="Let students' code do whatever you can do.")
def watch(assignments: tuple[str, ...], once: bool, workers: int | None, unconfined: bool) -> None:
    """Give feedback on each submission as it reaches the exchange.

    Each student has c.BayesEx.tries tries before their deadline, 3 unless you set it. The mark that
    counts is recorded as well, and stays with you until you release it.
    """
    from ..workflow.dispatch import Workers
    from ..workflow.watch import Watcher

    def started() -> None:
        inbound = watcher.watched.exchange.inbound
        _say(f"Watching {inbound} for {', '.join(watcher.only) or 'every assignment'}.")
        if not inbound.is_dir():
            _say("That folder is not there yet. `nbgrader release_assignment` makes it.")

    watcher = Watcher(Path(), assignments, Workers(workers, unconfined=unconfined), _say)
    if not once:
        signal.signal(signal.SIGTERM, signal.default_int_handler)
    with closing(watcher), suppress(KeyboardInterrupt):
        watcher.run(started, once=once)
    if once and watcher.owed:
        raise UserError(f"{counted(watcher.owed, 'submission')} had to wait. Run this again.")
    _say("Stopped. The next run goes on from here.")


def _say(text: str) -> None:
    click.echo(f"{time.strftime('%a %H:%M:%S')}  {text}")
