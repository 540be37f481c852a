"""A person edits a rubric here, and every mark that rests on it follows."""

import json
import sqlite3
from dataclasses import dataclass, replace

from ..errors import UserError
from .connection import Gradebook
from .marks import LONGEST_TEXT
from .notebook_notes import Conflict
from .rubrics import Rubric, RubricItem, add_item, rubric


@dataclass(frozen=True)
class ItemChange:
    """This adds an item, or changes or removes `old`."""

    question: str
    old: RubricItem | None
    new: RubricItem
    holders: tuple[str, ...] = ()  # the answers that its author saw to have the item
    spares_shelved: bool = False  # an undo knows of the shelved marks too, which no page shows

    def apply(self, book: Gradebook, marker: str, touched: set[str]) -> "ItemChange":
        question, old, new = self.question, self.old, self.new
        if book.one("SELECT 1 FROM bx_void WHERE id = ?", question):  # its marks could not follow
            raise Conflict("That question is void, so its rubric stays as it is.")
        before = rubric(book, question)
        if old and old != before.items.get(old.id):
            raise Conflict("That item was changed meanwhile. Look at the rubric again.")
        _check(new, before.points)
        holders = _holders(book, before, old.id) if old else []
        counted = {row["id"] for row in holders if row["is_current"] or self.spares_shelved}
        if unseen := counted - set(self.holders):
            raise Conflict(
                f"“{new.text}” has been given to {len(unseen)} more meanwhile, whose marks would "
                "move. Edit the rubric if you mean that."
            )
        book.set_meta("cause", f"rubric changed by {marker}: {new.text}")
        book.run(
            "INSERT INTO bx_rubric VALUES (?, '', 1) ON CONFLICT DO UPDATE SET edited = 1", question
        )
        id = old.id if old else add_item(book, question, new.points, new.text)
        book.run(
            "UPDATE bx_rubric_item SET points = ?, text = ?, removed = ?, out_of = ? WHERE id = ?",
            *(new.points, new.text.strip(), new.removed, before.points, id),
        )
        after = rubric(book, question)
        for row in holders:
            _mark_again(book, row, after.score(json.loads(row["items"])))
        touched.update(row["notebook_id"] for row in holders if row["is_current"])
        back = old or replace(after.items[id], removed=True)
        had = tuple(row["id"] for row in holders)
        return ItemChange(question, after.items[id], back, had, spares_shelved=True)


@dataclass(frozen=True)
class KeyDismissal:
    """A TA has seen this rubric in the key, and the gradebook's own stays."""

    question: str
    scheme: tuple[tuple[float, str], ...]

    def apply(self, book: Gradebook, marker: str, touched: set[str]) -> "KeyDismissal":
        before = book.one("SELECT origin FROM bx_rubric WHERE id = ?", self.question)
        row = self.question, json.dumps(self.scheme)
        book.run("INSERT OR REPLACE INTO bx_rubric VALUES (?, ?, 1)", *row)
        return replace(self, scheme=tuple(map(tuple, json.loads(before or "[]"))))


def _check(item: RubricItem, most: float) -> None:
    if not -most <= item.points <= most:
        raise UserError(
            f"An item of {item.points:g} points is refused. Give −{most:g} to {most:g}."
        )
    if not item.text.strip() or len(item.text) > LONGEST_TEXT:
        raise UserError(f"Say what earns the item, in at most {LONGEST_TEXT:,} characters.")


def _holders(book: Gradebook, own: Rubric, item: int) -> list[sqlite3.Row]:
    """Find the marks, current or shelved, that are a sum with this item in it."""
    rows = book.run(
        """SELECT m.id, m.digest, m.items, g.notebook_id, m.digest = r.digest AS is_current,
               iif(m.digest = r.digest, g.manual_score, s.manual_score) AS score
           FROM grade g JOIN bx_marking m ON m.id = g.id LEFT JOIN bx_result r ON r.id = g.id
           LEFT JOIN bx_shelved s ON s.id = m.id AND s.digest = m.digest WHERE g.cell_id = ?""",
        own.question,
    )
    return [
        row
        for row in rows
        if item in (ticks := json.loads(row["items"])) and own.explains(ticks, row["score"])
    ]


def _mark_again(book: Gradebook, holder: sqlite3.Row, score: float | None) -> None:
    if holder["is_current"]:
        book.run(
            """UPDATE grade SET manual_score = ?2,
               needs_manual_grade = coalesce(?2, auto_score) IS NULL WHERE id = ?1""",
            *(holder["id"], score),
        )
    else:
        book.run(
            "UPDATE bx_shelved SET manual_score = ? WHERE id = ? AND digest = ?",
            *(score, holder["id"], holder["digest"]),
        )
