"""This module opens gradebook.db, and runs queries and transactions on it.

We make and use nbgrader's tables with plain SQL, since importing its API takes seconds and it
commits after every row.
"""

import contextlib
import copy
import json
import re
import sqlite3
from collections.abc import Collection, Iterator
from datetime import datetime
from pathlib import Path
from typing import Any, Self

from ..course import Course
from ..digests import digest
from ..errors import UserError
from . import migrations
from .serialisers import stored

DAMAGED = ("SQLITE_CORRUPT", "SQLITE_NOTADB")
TEMPORARY = ""  # SQLite's name for a database that goes when it is closed
# nbgrader added each of these columns in one of its own migrations.
NBGRADER_COLUMNS = """
    SELECT kernelspec, extra_credit, type, lms_user_id, course_id
    FROM notebook, grade, base_cell, student, assignment LIMIT 0"""

Students = str | Collection[str] | None  # one, several, or the whole class


class Gradebook:
    """A Gradebook is always in the current format.

    Opening creates or upgrades the file. With `read_only` it does neither: a missing or older
    gradebook is read through an upgraded copy, and any attempt to write fails.
    """

    def __init__(self, course: Course, *, read_only: bool = False) -> None:
        self.course, self.read_only = course, read_only
        missing = not course.gradebook.exists()
        self.db = _connect(TEMPORARY if read_only and missing else course.gradebook)
        try:
            self._check_format()
            if self.version < migrations.latest():
                self._upgrade(read_only)
            self.run(f"PRAGMA query_only = {read_only}")
        except BaseException as error:
            self.db.close()
            # A sound gradebook can be locked or on a full disk, and a backup would lose marks.
            if getattr(error, "sqlite_errorname", "").startswith(DAMAGED):
                raise UserError(
                    f"Cannot use {course.gradebook}: {error}. Restore it from a backup."
                ) from error
            raise

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.db.close()

    @property
    def version(self) -> int:
        """The number of the last migration, which is 0 for stock nbgrader's gradebook."""
        return int(self.meta("version") or 0) if "bx_meta" in self._tables else 0

    @property
    def _tables(self) -> set[str]:
        return {name for (name,) in self.run("SELECT name FROM sqlite_master")}

    def _check_format(self) -> None:
        path = self.course.gradebook
        if self.version > migrations.latest():
            raise UserError(f"A newer bayes-ex wrote {path}. Upgrade bayes-ex.")
        try:
            if self._tables:
                self.run(NBGRADER_COLUMNS)
        except sqlite3.OperationalError as error:
            if error.sqlite_errorname != "SQLITE_ERROR":
                raise
            raise UserError(
                f"An older nbgrader made {path} ({error}). Run `nbgrader db upgrade`."
            ) from error

    def _upgrade(self, read_only: bool) -> None:
        if read_only:
            with contextlib.closing(self.db):
                self.db = self.scratch_copy().db
        with self.transaction():
            # This is asked again under the lock, since another process may be upgrading too.
            if self._tables and not read_only and self.version < migrations.latest():
                self._back_up()
            # `nbgrader db upgrade` leaves this one for nbgrader to add when it next opens the file.
            if "task_cells" not in (present := self._tables):
                for table, statement in _nbgrader_tables():
                    if table not in present:
                        self.run(statement)
            migrations.upgrade(self)

    def _back_up(self) -> None:
        """Copy the file as it is, through a second connection since ours holds the lock."""
        path = self.course.private / "backups" / f"gradebook-format-{self.version}.db"
        path.parent.mkdir(exist_ok=True)
        with (
            contextlib.closing(_connect(self.course.gradebook)) as source,
            contextlib.closing(_connect(path)) as backup,
        ):
            source.backup(backup)

    @property
    def data_version(self) -> int:
        """This number changes when another connection writes."""
        return self.one("PRAGMA data_version")

    def run(self, sql: str, *values: Any) -> sqlite3.Cursor:
        """Run one statement. Times are written as nbgrader writes them."""
        return self.db.execute(sql, [stored(v) if isinstance(v, datetime) else v for v in values])

    def one(self, sql: str, *values: Any) -> Any:
        """Return the first column of the first row, or None."""
        row = self.run(sql, *values).fetchone()
        return row[0] if row else None

    def for_students(self, sql: str, assignment: str, students: Students) -> sqlite3.Cursor:
        """Run a statement in which ?1 is the assignment, and `IN ?2` picks the students."""
        if students is None:
            return self.run(sql.replace("IN ?2", "NOT NULL"), assignment)
        chosen = json.dumps([students] if isinstance(students, str) else list(students))
        sql = sql.replace("IN ?2", "IN (SELECT value FROM json_each(?2))")
        return self.run(sql, assignment, chosen)

    def meta(self, name: str) -> str | None:
        return self.one("SELECT value FROM bx_meta WHERE name = ?", name)

    def set_meta(self, name: str, value: str) -> None:
        self.run("INSERT OR REPLACE INTO bx_meta VALUES (?, ?)", name, value)

    @contextlib.contextmanager
    def transaction(self, cause: str = "") -> Iterator[None]:
        """Write all or nothing. The history gives `cause` for each mark that changes.

        It joins any transaction that is open, which must have no cause of its own.
        """
        with contextlib.ExitStack() as stack:
            if not self.db.in_transaction:
                self.run("BEGIN IMMEDIATE")
                stack.enter_context(self.db)
            if cause:
                self.set_meta("cause", cause)
            yield
            if cause:
                self.run("DELETE FROM bx_meta WHERE name = 'cause'")

    @contextlib.contextmanager
    def snapshot(self) -> Iterator[None]:
        """Let several queries see one state, inside or outside a transaction."""
        self.run("SAVEPOINT reading")
        try:
            yield
        finally:
            self.run("RELEASE reading")

    def scratch_copy(self) -> Self:
        """Return a copy whose changes are thrown away when it is closed."""
        double = copy.copy(self)
        double.db, double.read_only = _connect(TEMPORARY), False
        self.db.backup(double.db)
        return double

    def row_id(self, table: str, defaults: dict[str, Any] | None = None, **key: Any) -> str:
        """Return the id of the row with this key in one of nbgrader's tables, added if need be."""
        where = " AND ".join(f"{column} = ?" for column in key)
        if found := self.one(f"SELECT id FROM {table} WHERE {where}", *key.values()):
            return found
        return self.add_row(table, defaults, **key)

    def add_row(self, table: str, defaults: dict[str, Any] | None = None, **key: Any) -> str:
        """Add a row whose id derives from its key, so that equal runs write equal gradebooks."""
        row = {"id": digest(table, key)} | key | (defaults or {})
        sql = f"""INSERT INTO {table} ({", ".join(row)}) VALUES ({", ".join("?" * len(row))})
                  ON CONFLICT (id) DO NOTHING"""
        while not self.run(sql, *row.values()).rowcount:  # a row that was since renamed has the id
            row["id"] = digest(row["id"])
        return row["id"]

    def assignment_id(self, name: str) -> str:
        course_id = self.course.course_id or "default_course"
        self.row_id("course", id=course_id)
        return self.row_id("assignment", {"course_id": course_id}, name=name)


def _connect(path: Path | str) -> sqlite3.Connection:
    db = sqlite3.connect(path, timeout=60, isolation_level=None)
    db.row_factory = sqlite3.Row
    return db


def _nbgrader_tables() -> list[tuple[str, str]]:
    """Pair the name of each of nbgrader's tables with each statement that makes or fills it."""
    script = Path(__file__).with_name("nbgrader_tables.sql").read_text("utf-8")
    found = re.finditer(r"^(?:CREATE TABLE|INSERT INTO) (\w+)[^;]*", script, re.MULTILINE)
    return [(statement[1], statement[0]) for statement in found]
