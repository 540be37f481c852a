"""The gradebook's format changes through the numbered files in this folder.

To change it, add the next number: `NNN_what.sql`, or `NNN_what.py` with a function `migrate(book)`.
They run in one transaction, after a backup. They also run on a copy for commands that only look,
so they may read the course folder and must write nothing but the gradebook.
"""

import importlib
import sqlite3
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from ..connection import Gradebook

MIGRATIONS = sorted(Path(__file__).parent.glob("[0-9][0-9][0-9]_*"))


def number(migration: Path) -> int:
    return int(migration.name[:3])


def latest() -> int:
    return number(MIGRATIONS[-1])


def upgrade(book: "Gradebook") -> None:
    """Apply the migrations that the gradebook lacks."""
    for migration in [each for each in MIGRATIONS if number(each) > book.version]:
        with book.transaction("bayes-ex was upgraded" if book.version else ""):
            _apply(book, migration)
            book.set_meta("version", str(number(migration)))


def _apply(book: "Gradebook", migration: Path) -> None:
    if migration.suffix == ".py":
        importlib.import_module(f".{migration.stem}", __name__).migrate(book)
    else:
        for statement in _statements(migration.read_text("utf-8")):
            book.run(statement)


def _statements(script: str) -> Iterator[str]:
    """Split a script, since `executescript` would commit the transaction around it."""
    statement = ""
    for line in script.splitlines(keepends=True):
        if sqlite3.complete_statement(statement := statement + line):
            yield statement
            statement = ""
    yield statement
