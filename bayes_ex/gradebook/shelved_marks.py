"""A person's mark belongs to one answer. It is put aside when the answer changes, never lost."""

from .connection import Gradebook

# nbgrader keeps a comment on the answer cell, and the mark on the check cell.
COMMENT = """
    SELECT comment.id FROM grade
    JOIN base_cell question ON question.id = grade.cell_id
    JOIN comment ON comment.notebook_id = grade.notebook_id
    JOIN base_cell answer ON answer.id = comment.cell_id
    WHERE grade.id = ?1 AND question.name IN (answer.name, answer.name || '_check')"""


def shelve(book: Gradebook, grade_id: str) -> None:
    book.run(
        f"""INSERT OR REPLACE INTO bx_shelved
            SELECT id, digest, manual_score, extra_credit, reason,
                (SELECT manual_comment FROM comment WHERE id IN ({COMMENT})) AS remark
            FROM grade JOIN bx_result USING (id)
            WHERE id = ?1 AND coalesce(manual_score, extra_credit, remark) IS NOT NULL""",
        grade_id,
    )
    put_mark(book, grade_id, None, None, "", None)


def restore(book: Gradebook, grade_id: str, digest: str) -> None:
    where = "FROM bx_shelved WHERE id = ? AND digest = ?"
    found = book.run(
        f"SELECT manual_score, extra_credit, reason, comment {where}", grade_id, digest
    )
    if row := found.fetchone():
        put_mark(book, grade_id, *row)
        book.run(f"DELETE {where}", grade_id, digest)


def mark_on_same_text(book: Gradebook, grade_id: str, digest: str, score: float) -> bool:
    """Tell whether a mark other than `score` was shelved only because code around it changed."""
    return bool(
        book.one(
            "SELECT 1 FROM bx_shelved WHERE id = ? AND instr(digest, ?) = 1 AND manual_score != ?",
            *(grade_id, digest.partition("-")[0] + "-", score),
        )
    )


def put_mark(
    book: Gradebook,
    grade_id: str,
    score: float | None,
    extra: float | None,
    reason: str,
    comment: str | None,
) -> None:
    """Write all that a person gave one answer."""
    book.run(
        """UPDATE grade SET manual_score = ?2, extra_credit = ?3,
           needs_manual_grade = coalesce(?2, auto_score) IS NULL WHERE id = ?1""",
        *(grade_id, score, extra),
    )
    book.run("UPDATE bx_result SET reason = ? WHERE id = ?", reason, grade_id)
    book.run(f"UPDATE comment SET manual_comment = ?2 WHERE id IN ({COMMENT})", grade_id, comment)
