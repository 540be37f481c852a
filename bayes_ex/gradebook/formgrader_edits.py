"""The formgrader edits single rows. An edit is refused if it rests on an earlier state."""

import math
import sqlite3
from collections.abc import Mapping
from typing import Any

from ..digests import digest
from ..errors import UserError
from .connection import Gradebook
from .notebook_notes import owner

STALE = "Not saved: this changed after you opened the page. Copy any text you typed, then reload."
STATES = {
    "grade": """SELECT auto_score, manual_score, extra_credit, digest,
            coalesce(g.max_score, t.max_score)
        FROM grade LEFT JOIN bx_result USING (id)
        LEFT JOIN grade_cells g ON g.id = cell_id LEFT JOIN task_cells t ON t.id = cell_id
        WHERE grade.id = ?""",
    # An answer cell need not share a name with its check, so a comment rests on the whole notebook.
    "comment": """SELECT manual_comment, digest FROM comment
        LEFT JOIN grade USING (notebook_id) LEFT JOIN bx_result r ON r.id = grade.id
        WHERE comment.id = ? ORDER BY grade.id""",
}


def row_state(book: Gradebook, table: str, row: str) -> str:
    """Digest a grade or a comment, with the answer that it is about."""
    return digest([tuple(found) for found in book.run(STATES[table], row)])


def edit_row(book: Gradebook, table: str, row: str, seen: str, edit: Mapping[str, Any]) -> str:
    """Write what nbgrader would, if the row's state is still `seen`, and return its new state."""
    with book.transaction():
        if row_state(book, table, row) != seen:
            raise UserError(STALE)
        if table == "comment":
            sql = "UPDATE comment SET manual_comment = ? WHERE id = ?"
            book.run(sql, edit.get("manual_comment"), row)
        else:
            _edit_grade(book, row, edit.get("manual_score"), edit.get("extra_credit"))
        return row_state(book, table, row)


def _edit_grade(book: Gradebook, row: str, *typed: Any) -> None:
    try:
        numbers = [None if each is None else float(each) for each in typed]
        if not all(math.isfinite(number or 0) for number in numbers):
            raise ValueError("a mark must be finite")
        book.run("UPDATE grade SET manual_score = ?, extra_credit = ? WHERE id = ?", *numbers, row)
    except (ValueError, sqlite3.IntegrityError) as error:
        raise UserError(f"Not saved: {error}.") from error


def row_owner(book: Gradebook, table: str, row: str) -> tuple[str, str]:
    """Return the assignment and the student of a grade, a comment or a submitted notebook."""
    sheet = (
        book.one(f"SELECT notebook_id FROM {table} WHERE id = ?", row) if table in STATES else row
    )
    return owner(book, sheet)
