"""Writes the solutions by running the model answers as a student would, with the self-checks."""

import json
from collections.abc import Mapping
from typing import Any

from ..grading.grader import Grader
from ..grading.model_answers import answered_part
from ..kit.identity import ME
from ..notebooks.assembly import filled_in, model_answers
from ..notebooks.course_modules import KIT
from ..notebooks.template import Template
from ..sandbox import Cell, CellResult, Job
from .leak_checks import without_markers

# The kit is otherwise the grader's own copy, which skips self-checks and pictures.
AS_A_STUDENT = f"""
import os
del os.environ["BAYES_EX_GRADER"], os.environ["NBGRADER_EXECUTION"]
if os.path.isdir("{KIT}"):
    import {KIT}.progress
    {KIT}.progress.__file__ = os.path.abspath("{KIT}/progress.py")
    del {KIT}
del os
"""
WIDGET = "application/vnd.jupyter.widget-view+json"


def solve(
    grader: Grader, template: Template, files: Mapping[str, bytes]
) -> tuple[dict[str, Any], list[str]]:
    """Run the model answers beside `files`, and return the notebook and its self-checks' faults."""
    answers = {name: without_markers(code) for name, code in model_answers(template).items()}
    notebook = filled_in(template, answers)
    problems = []
    for index, ran in _run(grader, template, notebook, files).items():
        notebook["cells"][index] |= {"outputs": [_still(output) for output in ran.outputs]}
        cell = template.cells[index]
        if (ran.raised or ran.stopped) and _should_run(grader, template, index):
            cause = ran.raised.message if ran.raised else ran.stopped
            place = cell.keyed or cell.grade_id or f"cell {index + 1}"
            problems.append(f"`{place}` fails for a student who has the model answers. {cause}")
    stubs = filled_in(
        template, {ME: answers[ME]} if template.name in grader.personal and ME in answers else {}
    )
    for index, ran in _run(grader, template, stubs, files).items():
        if template.cells[index].keyed and not ran.raised:
            problems.append(f"`{template.cells[index].keyed}`: the stub passes the self-check.")
    code = [cell for cell in notebook["cells"] if cell["cell_type"] == "code"]
    for count, code_cell in enumerate(code, start=1):
        code_cell["execution_count"] = count
    return notebook, problems


def _should_run(grader: Grader, template: Template, index: int) -> bool:
    cell = template.cells[index]
    if cell.is_check and not cell.keyed and not grader.model(template).work.has_model_answer(cell):
        return False
    return index < answered_part(template)


def _run(
    grader: Grader, template: Template, notebook: dict[str, Any], files: Mapping[str, bytes]
) -> dict[int, CellResult]:
    code = {
        i: Cell(c["source"]) for i, c in enumerate(notebook["cells"]) if c["cell_type"] == "code"
    }
    saved = {
        **files,
        **grader.carried_to(template),
        f"{template.name}.ipynb": json.dumps(notebook).encode(),
    }
    job = Job([Cell(AS_A_STUDENT), *code.values()], saved, limits=grader.assignment.limits)
    results = [result for result in grader.sandbox.run(job) if isinstance(result, CellResult)]
    return dict(zip(code, results[1:], strict=True))


def _still(output: dict[str, Any]) -> dict[str, Any]:
    """A saved widget has no kernel behind it, so only its picture is kept."""
    if "data" not in output:
        return output
    return output | {
        "data": {kind: data for kind, data in output["data"].items() if kind != WIDGET}
    }
