"""Assignments are registered here. Unlike nbgrader, we let questions change after grading."""

import json
from collections import Counter
from collections.abc import Sequence

from ..notebooks.assignment import source_fingerprint
from ..notebooks.template import SourceCell, Template
from . import void_questions
from .assignments import registered, registered_fingerprint
from .connection import Gradebook
from .last_scores import remember_scores
from .serialisers import dump_templates
from .shelved_marks import shelve

CELL_TABLES = {
    "GradeCell": "grade_cells",
    "TaskCell": "task_cells",
    "SolutionCell": "solution_cells",
}


def register(
    book: Gradebook, assignment: str, templates: Sequence[Template], read_as: str = ""
) -> None:
    """Make the gradebook's questions those of the templates.

    `read_as` is the source's fingerprint from before it was read, since it may be edited meanwhile.
    """
    fingerprint = read_as or source_fingerprint(book.course, assignment)
    if registered_fingerprint(book, assignment) == fingerprint:
        return
    with book.transaction("the question changed"):
        assignment_id, before = book.assignment_id(assignment), registered(book, assignment)
        if _questions(before) != _questions(templates):
            _await_regrade(book, assignment)
        with void_questions.lifted(book, assignment):
            _follow_new_ids(book, assignment_id, before, templates)
            _follow_renaming(book, assignment_id, templates)
            _register_notebooks(book, assignment_id, templates)
        row = assignment_id, fingerprint, dump_templates(templates)
        book.run("INSERT OR REPLACE INTO bx_assignment VALUES (?, ?, ?)", *row)


def _questions(templates: Sequence[Template]) -> set[tuple[str, str, float]]:
    return {(t.name, cell.grade_id, cell.points) for t in templates for cell in t.questions}


def _await_regrade(book: Gradebook, assignment: str) -> None:
    """Once questions or points change, scores wait for a regrade, even if the source goes back."""
    remember_scores(book, assignment)
    book.run(
        """UPDATE bx_submission SET fingerprint = 'reweighed' WHERE fingerprint != '' AND id IN
           (SELECT id FROM submitted_assignment WHERE assignment_id = ?)""",
        book.assignment_id(assignment),
    )


def _register_notebooks(book: Gradebook, assignment_id: str, templates: Sequence[Template]) -> None:
    kept = {_register_notebook(book, assignment_id, template) for template in templates}
    ours = "WHERE assignment_id = ?"
    for gone in {id for (id,) in book.run(f"SELECT id FROM notebook {ours}", assignment_id)} - kept:
        _register_cells(book, gone, ())
        book.run("DELETE FROM submitted_notebook WHERE notebook_id = ?", gone)
        book.run("DELETE FROM notebook WHERE id = ?", gone)
    for (submission,) in book.run(f"SELECT id FROM submitted_assignment {ours}", assignment_id):
        add_blank_marks(book, assignment_id, submission)


def add_blank_marks(book: Gradebook, assignment_id: str, submission_id: str) -> None:
    """Give a submission the grades and comments that it lacks, as nbgrader does for a new one."""
    for (notebook,) in book.run("SELECT id FROM notebook WHERE assignment_id = ?", assignment_id):
        key = {"assignment_id": submission_id, "notebook_id": notebook}
        sheet = book.row_id("submitted_notebook", {"flagged": False}, **key)
        for table, kind_without, defaults in (
            ("grade", "SolutionCell", {"needs_manual_grade": True}),
            ("comment", "GradeCell", {}),
        ):
            for (cell,) in book.run(
                f"""SELECT id FROM base_cell WHERE notebook_id = ? AND type != ?
                    AND id NOT IN (SELECT cell_id FROM {table} WHERE notebook_id = ?)""",
                *(notebook, kind_without, sheet),
            ).fetchall():
                book.add_row(table, defaults, notebook_id=sheet, cell_id=cell)


def _follow_renaming(book: Gradebook, assignment_id: str, templates: Sequence[Template]) -> None:
    """A new notebook that takes a missing one's place keeps the marks on unchanged answers."""
    rows = book.run("SELECT name, id FROM notebook WHERE assignment_id = ?", assignment_id)
    known = dict(map(tuple, rows))
    gone = {known[name] for name in known.keys() - {template.name for template in templates}}
    for template in templates:
        asked = {question.grade_id for question in template.questions}
        alike = [old for old in gone if asked & _cell_names(book, old)]
        if template.name not in known and len(alike) == 1:
            book.run("UPDATE notebook SET name = ? WHERE id = ?", template.name, *alike)
            gone.remove(*alike)


def _follow_new_ids(
    book: Gradebook, assignment_id: str, before: Sequence[Template], after: Sequence[Template]
) -> None:
    """A question that only got a new id keeps the marks on unchanged answers."""
    for old, new in ((old, new) for old in before for new in after if old.name == new.name):
        was, now = _signs(old), _signs(new)
        alike = [
            (a, b) for a in was for b in now if a not in now and b not in was and was[a] & now[b]
        ]
        counts = Counter(name for pair in alike for name in pair)
        for gone, come in alike:
            if counts[gone] == counts[come] == 1:
                book.run(
                    """UPDATE base_cell SET name = ? WHERE name = ? AND notebook_id IN
                       (SELECT id FROM notebook WHERE assignment_id = ? AND name = ?)""",
                    *(come, gone, assignment_id, new.name),
                )


def _signs(template: Template) -> dict[str, set[Sequence[str]]]:
    """A cell is known by Jupyter's own id for it, or by its text and that of the cell above."""
    above = ["", *(cell.source for cell in template.cells)]
    return {
        cell.grade_id: {cell.id, (prompt, cell.source)} - {""}
        for prompt, cell in zip(above, template.cells, strict=False)
        if cell.nbgrader
    }


def _cell_names(book: Gradebook, notebook_id: str) -> set[str]:
    rows = book.run("SELECT name FROM base_cell WHERE notebook_id = ?", notebook_id)
    return {row["name"] for row in rows}


def _register_notebook(book: Gradebook, assignment_id: str, template: Template) -> str:
    notebook_id = book.row_id("notebook", name=template.name, assignment_id=assignment_id)
    kernel = json.dumps(template.metadata.get("kernelspec", {}))
    book.run("UPDATE notebook SET kernelspec = ? WHERE id = ?", kernel, notebook_id)
    _register_cells(book, notebook_id, [cell for cell in template.cells if cell.nbgrader])
    return notebook_id


def _register_cells(book: Gradebook, notebook_id: str, cells: Sequence[SourceCell]) -> None:
    book.run("DELETE FROM source_cell WHERE notebook_id = ?", notebook_id)
    kept = set()
    for cell in cells:
        saved = {
            "cell_type": cell.cell_type,
            "locked": cell.is_locked,
            "source": cell.released if cell.is_answer else cell.source,
            "checksum": cell.checksum,
        }
        book.row_id("source_cell", saved, name=cell.grade_id, notebook_id=notebook_id)
        for kind in CELL_TABLES:
            if cell.nbgrader.get(kind.removesuffix("Cell").lower()):
                kept.add(_register_cell(book, notebook_id, cell, kind))
    # Answer cells go last, since they hold the comments that are shelved with the marks.
    for row in book.run(
        "SELECT id, type FROM base_cell WHERE notebook_id = ? ORDER BY type = 'SolutionCell'",
        notebook_id,
    ).fetchall():
        if row["id"] not in kept:
            _remove_cell(book, row["id"], row["type"])


def _register_cell(book: Gradebook, notebook_id: str, cell: SourceCell, kind: str) -> str:
    cell_id = book.row_id("base_cell", name=cell.grade_id, notebook_id=notebook_id, type=kind)
    table = CELL_TABLES[kind]
    if kind == "SolutionCell":
        return book.row_id(table, id=cell_id)
    before = book.one(f"SELECT max_score FROM {table} WHERE id = ?", cell_id)
    book.run(
        f"INSERT OR REPLACE INTO {table} VALUES (?, ?, ?)", cell_id, cell.points, cell.cell_type
    )
    grades = _grades_of(book, cell_id)
    if before is None and (removed := book.meta(f"removed {cell_id}")):
        before, grades = json.loads(removed)
    if before is not None and before != cell.points:
        _reweigh(book, grades, before, cell.points)
    return cell_id


def _grades_of(book: Gradebook, cell_id: str) -> list[str]:
    return [row["id"] for row in book.run("SELECT id FROM grade WHERE cell_id = ?", cell_id)]


def _reweigh(book: Gradebook, grades: list[str], old: float, new: float) -> None:
    """A mark keeps its share of the points, even through a time when there are none."""
    theirs = "id IN (SELECT value FROM json_each(?3))"
    values = old, new, json.dumps(grades)
    if not new:
        book.run(
            f"""INSERT INTO bx_marking (id, digest, marker, items, share)
                SELECT id, digest, '', '[]', manual_score / ?1 FROM (
                    SELECT id, digest, manual_score FROM grade JOIN bx_result USING (id)
                    UNION ALL SELECT id, digest, manual_score FROM bx_shelved
                ) WHERE {theirs} AND manual_score IS NOT NULL
                ON CONFLICT DO UPDATE SET share = excluded.share""",
            *values,
        )
    for table, digest, also in (
        (
            "grade",
            "(SELECT digest FROM bx_result WHERE id = t.id)",
            ", auto_score = auto_score / ?1 * ?2",
        ),
        ("bx_shelved", "t.digest", ""),
    ):
        # SQLite makes a division by 0 NULL.
        kept = f"""SELECT share FROM bx_marking
            WHERE id = t.id AND digest = {digest} AND t.manual_score = 0"""
        share = f"coalesce(manual_score / ?1, ({kept}))"
        book.run(
            f"UPDATE {table} AS t SET manual_score = {share} * ?2 {also} WHERE {theirs}", *values
        )


def _remove_cell(book: Gradebook, cell_id: str, kind: str) -> None:
    if grades := _grades_of(book, cell_id):
        # The shelved marks return if the question does, perhaps with other points.
        points = book.one(f"SELECT max_score FROM {CELL_TABLES[kind]} WHERE id = ?", cell_id)
        book.set_meta(f"removed {cell_id}", json.dumps([points, grades]))
    for grade in grades:
        shelve(book, grade)
        book.run("UPDATE grade SET auto_score = NULL WHERE id = ?", grade)
        book.run("DELETE FROM bx_result WHERE id = ?", grade)
    for table in ("grade", "comment"):
        book.run(f"DELETE FROM {table} WHERE cell_id = ?", cell_id)
    for table in (CELL_TABLES[kind], "base_cell"):
        book.run(f"DELETE FROM {table} WHERE id = ?", cell_id)
