"""Align a submitted notebook to the instructor's. So far by nbgrader's metadata only."""

from typing import Any

from bayes_ex.grading.repair.aligned import Aligned, AlignedCell
from bayes_ex.grading.template import Template

__all__ = ["Aligned", "AlignedCell", "align"]


def align(template: Template, notebook: dict[str, Any]) -> Aligned:
    origins = {cell.grade_id: cell for cell in template.cells if cell.grade_id}
    cells, answers, untouched, last = [], {}, set(), 0
    for index, cell in enumerate(notebook["cells"]):
        origin = origins.pop(cell["metadata"].get("nbgrader", {}).get("grade_id"), None)
        source = origin.source if origin and origin.is_locked else "".join(cell["source"])
        cells.append(AlignedCell(cell["cell_type"], source, cell.get("attachments", {}), origin))
        if origin and origin.is_answer:
            last = index
        if origin and (origin.is_check or origin.is_manual):
            answers[origin.grade_id] = (last,)
            if (stub := cells[last].origin) and cells[last].source == stub.released:
                untouched.add(origin.grade_id)
    return Aligned(tuple(cells), (), (), answers, frozenset(untouched), frozenset(), {}, {})
