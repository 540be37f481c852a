"""Turns a source notebook into its release and its template, by nbgrader's own steps.

The gradebook keeps the templates until the source changes, so most runs do without this module.
"""

import ast
import copy
import json
import logging
from dataclasses import replace
from pathlib import Path
from typing import Any

from ..course import Course
from ..errors import UserError
from .course_modules import KIT
from .nbgrader_steps import nbgrader, read_notebook
from .python_code import analyse
from .self_check import check_call
from .template import SourceCell, Template

QUIET = logging.Logger("nbgrader", logging.CRITICAL)  # its steps log a traceback, then raise
COMPLETE = (
    nbgrader.IncludeHeaderFooter,
    nbgrader.InstantiateTests,
    nbgrader.LockCells,
    nbgrader.ClearOutput,
    nbgrader.CheckCellMetadata,
)
CONCEAL = (
    nbgrader.ClearSolutions,
    nbgrader.ClearHiddenTests,
    nbgrader.ClearMarkScheme,
    nbgrader.ComputeChecksums,
    nbgrader.CheckCellMetadata,
)


def release(course: Course, path: Path) -> tuple[Template, Any]:
    """Return the template of the source notebook at `path`, and the notebook that students get."""
    try:
        source = read_notebook(path.read_text("utf-8-sig"))
        source = _apply(COMPLETE, course, path, source)
        uses_kit = any(KIT in cell.source for cell in source.cells if cell.cell_type == "code")
        if filler := _filler(course, path, source) if uses_kit else None:
            filler.fill()
        released = _apply(CONCEAL, course, path, copy.deepcopy(source))
    except UserError:
        raise
    except nbgrader.SchemaTooOldError as error:
        raise UserError(
            f"{path.name}, or a header added to it, has the metadata of an older nbgrader. "
            f"Run `nbgrader update {course.shown(course.folder('source'))}`."
        ) from error
    except Exception as error:
        raise UserError(
            f"nbgrader cannot release {path.name}: {_cause(error)}. Fix it in {path.parent}."
        ) from error
    language = source.metadata.get("kernelspec", {}).get("language", "python")
    if not language.lower().startswith("python"):
        raise UserError(
            f"{path.name} is in {language}, and bayes-ex runs only Python. Grade that assignment "
            "with stock nbgrader, in a course of its own."
        )
    cells = (
        _source_cell(*pair, uses_kit) for pair in zip(source.cells, released.cells, strict=True)
    )
    template = Template(path.stem, tuple(cells), _plain(released.metadata))
    if filler:
        template = filler.finish(template, released)
    _prepare_for_students(template, released, uses_kit)
    return template, released


def _prepare_for_students(template: Template, released: Any, uses_kit: bool) -> None:
    follows_answer = False
    for own, cell in zip(template.cells, released.cells, strict=True):
        follows_answer = follows_answer or own.is_answer
        if own.is_answer and "attachment:" not in own.released:
            cell.pop("attachments", None)  # nbgrader leaves a model answer's pictures in
        if uses_kit and own.cell_type == "code" and follows_answer:
            # Run All then carries on past a skipped question, and past whatever uses its answer.
            cell.metadata["tags"] = sorted({*cell.metadata.get("tags", ()), "raises-exception"})


def _cause(error: BaseException) -> str:
    if hasattr(error, "evalue"):  # as nbgrader raises it, it cannot be printed
        return f"an AUTOTEST cell fails with {error.evalue}"
    if isinstance(error.__context__, nbgrader.ValidationError):  # which says more
        error = error.__context__ or error
    return str(error).partition("\n")[0].rstrip(".") or type(error).__name__


def _filler(course: Course, path: Path, source: Any) -> Any:
    from .source_filler import SourceFiller  # an ordinary course does without NumPy

    return SourceFiller.of(course, path, source)


def _apply(chain: tuple[type, ...], course: Course, path: Path, notebook: Any) -> Any:
    resources = {"metadata": {"path": str(path.parent)}, "nbgrader": {"notebook": path.stem}}
    for each in chain:
        notebook, resources = each(config=course.config, log=QUIET)(notebook, resources)
    return notebook


def _source_cell(cell: Any, released: Any, uses_kit: bool) -> SourceCell:
    marks = _plain(released.metadata.get("nbgrader", {}))
    pasted = _plain(cell.get("attachments", {}))
    plain = SourceCell(
        cell.get("id", ""), cell.cell_type, cell.source, released.source, attachments=pasted
    )
    if not any(map(marks.get, ("grade", "solution", "locked", "task"))):
        return plain
    is_test = cell.cell_type == "code" and marks.get("grade") and not marks.get("solution")
    return replace(
        plain,
        nbgrader=marks,
        keyed=_checked_name(cell.source, marks["grade_id"]) if uses_kit and is_test else "",
        checksum=nbgrader.compute_checksum(released if marks.get("solution") else cell),
    )


def _checked_name(code: str, grade_id: str) -> str:
    """Return the name that a cell's self-check is about, or nothing for an ordinary test."""
    if analyse(code).tree is None and not code.lstrip().startswith("%%"):
        raise UserError(f"Cell `{grade_id}` has a syntax error. Run it to see where, and fix it.")
    if not (call := check_call(code)):
        return ""
    name = grade_id.removesuffix("_check")
    if name == grade_id or not call.args or ast.unparse(call.args[0]) != repr(name):
        raise UserError(
            f'Cell `{grade_id}` and its self-check disagree: check("NAME", ...) '
            "needs the id NAME_check."
        )
    return name


def _plain(node: Any) -> Any:
    return json.loads(json.dumps(node))
