"""Putting cells together as nbformat notebooks."""

from collections.abc import Mapping
from typing import Any

from ..results import Result
from .repair import AlignedCell
from .running import Run
from .template import Template


def filled_in(template: Template, sources: Mapping[str, str] = {}) -> dict[str, Any]:
    """The release, with the text of some answer cells replaced."""
    cells = []
    for index, cell in enumerate(template.cells):
        text = sources.get(cell.grade_id, cell.released)
        pasted = dict(cell.attachments) if "attachment:" in text else {}
        made = _cell(AlignedCell(cell.cell_type, text, pasted, cell), index)
        cells.append(made | {"id": cell.id or made["id"]})
    return _notebook(template, cells)


def model_answers(template: Template) -> dict[str, str]:
    return {cell.grade_id: cell.source for cell in template.cells if cell.is_answer}


def executed(template: Template, run: Run, results: Mapping[str, Result]) -> dict[str, Any]:
    cells = [_cell(cell, index) for index, cell in enumerate(run.aligned.cells)]
    for count, (index, ran) in enumerate(run.cells.items(), start=1):
        origin = run.aligned.cells[index].origin
        outputs = [*ran.outputs, *([_printed(ran.stopped, "stderr")] if ran.stopped else [])]
        if origin and origin.keyed:
            outputs = [_printed(results[origin.grade_id].summary, "stdout")]
        cells[index] |= {"execution_count": count, "outputs": outputs}
    return _notebook(template, cells)


def _printed(text: str, stream: str) -> dict[str, str]:
    return {"output_type": "stream", "name": stream, "text": text + "\n"}


def _cell(cell: AlignedCell, index: int) -> dict[str, Any]:
    marks = dict(cell.origin.nbgrader) if cell.origin else {}
    made: dict[str, Any] = {
        "id": f"cell-{index}",
        "cell_type": cell.cell_type,
        "metadata": {"nbgrader": marks} if marks else {},
        "source": cell.source,
    }
    if cell.cell_type == "code":
        return made | {"execution_count": None, "outputs": []}
    return made | ({"attachments": cell.attachments} if cell.attachments else {})


def _notebook(template: Template, cells: list[dict[str, Any]]) -> dict[str, Any]:
    return {"nbformat": 4, "nbformat_minor": 5, "metadata": dict(template.metadata), "cells": cells}
