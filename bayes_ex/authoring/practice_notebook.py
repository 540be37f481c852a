"""Turns a released notebook into its practice notebook, which has other numbers and no marks."""

import ast
import re
from collections.abc import Collection, Iterator, Mapping
from typing import Any

from ..kit.identity import ME
from ..notebooks.assignment_numbers import IDENTIFY
from ..notebooks.kit_cell import PRACTICE_START
from ..notebooks.self_check import check_call
from ..notebooks.source_filler import STATED_POINTS
from ..notebooks.template import SourceCell, Template

BANNER = """\
# Practice: do not hand this in

This copy of the assignment has its own numbers and earns no marks, whatever the text below says \
about points, self-checks or handing in. Its checks tell you at once whether an answer is \
right and, if they can, why not. Where a verdict would give a marked answer away, a note stands in \
place of the check.\
"""
MARKED = "*No practice check: a verdict here could give away the answer that is marked.*"
EXAMPLE_ONLY = "*No practice verdict: only the grader can judge this. Here is its self-check.*"
SUMMARY = re.compile(r"^summary\(\)", re.MULTILINE)


def practice_notebook(
    template: Template, released: Mapping[str, Any], practised: Collection[str]
) -> dict[str, Any]:
    """Return the practice notebook, in which the `practised` questions have a verdict."""
    cells = [_new("markdown", BANNER), _new("code", PRACTICE_START)]
    for at, (own, cell) in enumerate(zip(template.cells, released["cells"], strict=True)):
        if not _is_about_id(template, at):
            cells += _practice_cells(own, cell, own.keyed in practised)
    cells = [cell | {"id": f"practice-{at}"} for at, cell in enumerate(cells)]
    return {**released, "cells": cells, "nbformat_minor": 5}


def _is_about_id(template: Template, at: int) -> bool:
    """Say whether a cell takes the student's id, or is the short text that asks for it."""
    cell, below = template.cells[at], template.cells[at + 1 : at + 2]
    if cell.cell_type == "code":
        return cell.grade_id == ME or bool(IDENTIFY.fullmatch(cell.released.strip()))
    is_paragraph = "\n\n" not in cell.released.strip()
    return is_paragraph and any(each.grade_id == ME for each in below)


def _practice_cells(
    own: SourceCell, cell: Mapping[str, Any], is_practised: bool
) -> Iterator[dict[str, Any]]:
    text = cell["source"]
    if own.keyed and (call := check_call(own.source)):
        given = {keyword.arg: keyword.value for keyword in call.keywords}
        if is_practised:
            form = ast.unparse(given.get("form") or call.args[1])
            verdict = f'practice.check("{own.keyed}", {form})'
            text = text.replace(ast.get_source_segment(text, call) or text, verdict)
        else:
            yield _new("markdown", EXAMPLE_ONLY if "example" in given else MARKED)
            if "example" not in given:
                return
    elif own.cell_type == "code":
        text = SUMMARY.sub("practice.summary()", IDENTIFY.sub("", text))
    else:
        text = re.sub(r"(?m)^#.*", lambda heading: STATED_POINTS.sub("", heading[0]).rstrip(), text)
    metadata = {name: value for name, value in cell["metadata"].items() if name != "nbgrader"}
    yield {**cell, "metadata": metadata, "source": text}


def _new(cell_type: str, source: str) -> dict[str, Any]:
    cell = {"cell_type": cell_type, "metadata": {}, "source": source}
    return cell | {"execution_count": None, "outputs": []} if cell_type == "code" else cell
