"""This is the bayes-ex command. Each subcommand imports late, so that help is instant."""

import atexit
import gc
import importlib
import io
import os
import pkgutil
import sqlite3
import sys
from typing import Any

import click

from .. import __version__
from ..errors import UserError


class Commands(click.Group):
    """This group shows errors that the user can put right without a traceback."""

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except UserError as error:
            raise click.ClickException(str(error)) from error
        except BrokenPipeError:
            raise
        except (OSError, sqlite3.OperationalError) as error:
            raise click.ClickException(
                f"{error}. Check the free disk space and the permissions, and close any program "
                "that has the file open. Then run the command again; what was recorded is kept."
            ) from error


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__)
def main() -> None:
    """Build, grade and return nbgrader assignments.

    Start with `bayes-ex demo` or `bayes-ex init DIR`. The other commands run in a course folder.
    """
    if isinstance(sys.stdout, io.TextIOWrapper) and not sys.stdout.isatty():
        # Windows' default for a file or a pipe lacks most letters.
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")
    # jsonschema would spend a second on importing this, for a check of IRIs that nothing here uses.
    sys.modules.setdefault("rfc3987_syntax", None)  # type: ignore[arg-type]
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # its idle threads spin, on a worker's core
    # Most of what a command makes comes from imports and stays, so searching it is wasted time.
    gc.set_threshold(300_000)
    atexit.register(gc.freeze)


for _module in pkgutil.iter_modules(__path__):
    for _command in vars(importlib.import_module(f".{_module.name}", __name__)).values():
        if isinstance(_command, click.Command):
            main.add_command(_command)
