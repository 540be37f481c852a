"""A question's rubric starts as the key's and then lives in the gradebook."""

import json
import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from ..digests import digest
from .connection import Gradebook, Students
from .standings import FROM_NOTEBOOKS

POINTS = """coalesce((SELECT max_score FROM grade_cells WHERE id = ?1),
                     (SELECT max_score FROM task_cells WHERE id = ?1), 0)"""

Scheme = Sequence[tuple[float, str]]


@dataclass(frozen=True)
class RubricItem:
    id: int
    points: float
    text: str
    removed: bool = False


@dataclass(frozen=True)
class Rubric:
    question: str  # the id of its row in nbgrader's base_cell table
    points: float
    items: dict[int, RubricItem]

    def live(self, ticks: Iterable[int]) -> list[RubricItem]:
        chosen = set(ticks)
        return [item for item in self.items.values() if item.id in chosen and not item.removed]

    def score(self, ticks: Iterable[int]) -> float | None:
        """Sum the items, within the question's range. With nothing ticked there is no mark."""
        items = self.live(ticks)
        total = round(math.fsum(item.points for item in items), 9)
        return min(max(total, 0.0), self.points) if items else None

    def explains(self, ticks: Sequence[int], mark: float | None) -> bool:
        score = self.score(ticks)
        if score is None or mark is None:
            return bool(ticks) and score is mark
        return math.isclose(score, mark, abs_tol=1e-6)


def rubric(book: Gradebook, question: str) -> Rubric:
    points = book.one(f"SELECT {POINTS}", question)
    rows = book.run(
        """SELECT id, coalesce(points * (?2 / out_of), points), text, removed
           FROM bx_rubric_item WHERE question = ?1 ORDER BY id""",
        question,
        float(points),
    )
    items = {id: RubricItem(id, worth, text, bool(removed)) for id, worth, text, removed in rows}
    return Rubric(question, points, items)


def add_item(
    book: Gradebook, question: str, points: float, text: str, id: int | None = None
) -> int:
    return book.one(
        f"""INSERT INTO bx_rubric_item (question, points, out_of, text, id)
            VALUES (?1, ?2, {POINTS}, ?3, ?4) RETURNING id""",
        *(question, points, text, id),
    )


def shown_rubric(book: Gradebook, question: str, scheme: Scheme | None) -> Rubric:
    """Return the rubric as it will be after `follow_key`, and write nothing."""
    stored = rubric(book, question)
    if scheme is None or _agrees(book, question, scheme) or _is_own(book, question):
        return stored
    # The ids come from the key, so that a tick made on this view holds once it is stored.
    first = int(digest(question, json.dumps(scheme))[:10], 16) * 1000
    items = {id: RubricItem(id, *item) for id, item in enumerate(scheme, first)}
    return replace(stored, items=items)


def follow_key(book: Gradebook, question: str, scheme: Scheme) -> None:
    """Store the key's rubric, unless a TA has used or edited this one."""
    if _agrees(book, question, scheme) or _is_own(book, question):
        return
    items = shown_rubric(book, question, scheme).items
    book.run("DELETE FROM bx_rubric_item WHERE question = ?", question)
    for item in items.values():
        add_item(book, question, item.points, item.text, item.id)
    book.run("INSERT OR REPLACE INTO bx_rubric VALUES (?, ?, 0)", question, json.dumps(scheme))


def conflicts_with_key(book: Gradebook, question: str, scheme: Scheme) -> bool:
    """Tell whether the key's rubric changed after a TA used or edited this one."""
    return not _agrees(book, question, scheme) and _is_own(book, question)


def _agrees(book: Gradebook, question: str, scheme: Scheme) -> bool:
    return book.one("SELECT origin FROM bx_rubric WHERE id = ?", question) == json.dumps(scheme)


def _is_own(book: Gradebook, question: str) -> bool:
    return bool(
        book.one(
            """SELECT 1 FROM bx_rubric WHERE id = ?1 AND edited UNION ALL
               SELECT 1 FROM bx_marking JOIN grade USING (id)
               WHERE cell_id = ?1 AND items != '[]'""",
            question,
        )
    )


def ticked(book: Gradebook, assignment: str, students: Students = None) -> dict[str, Scheme]:
    """Return, by Mark.id, the points and text of the items that make up each current mark."""
    rows = book.for_students(
        f"""SELECT g.id, g.cell_id, g.manual_score, m.items {FROM_NOTEBOOKS}
            JOIN grade g ON g.notebook_id = sn.id JOIN bx_result r ON r.id = g.id
            JOIN bx_marking m ON m.id = g.id AND m.digest = r.digest
            WHERE a.name = ?1 AND student_id IN ?2
            AND g.manual_score IS NOT NULL AND m.items != '[]'""",
        *(assignment, students),
    ).fetchall()
    rubrics = {question: rubric(book, question) for question in {row["cell_id"] for row in rows}}
    found: dict[str, Scheme] = {}
    for mark, question, score, stored in rows:
        own, ticks = rubrics[question], json.loads(stored)
        if own.explains(ticks, score):
            found[mark] = [(item.points, item.text) for item in own.live(ticks)]
    return found
