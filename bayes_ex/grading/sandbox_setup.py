"""This works out what an assignment's fork server does once, so that no submission has to."""

import re
from collections.abc import Sequence
from itertools import takewhile

from ..notebooks.assignment import Assignment, student_code
from ..notebooks.course_modules import KIT, kit_files
from ..notebooks.python_code import analyse
from ..notebooks.template import SourceCell, Template
from ..questions import Key
from ..sandbox import Cell, Opening, Setup
from ..sandbox.jobs import MODULE_SUFFIXES
from ..sandbox.libraries import to_rehearse

# Libraries that are safe to import before forking. Each child imports any other for itself.
PRELOADED = {KIT, "ipywidgets", "matplotlib", "numpy", "pandas", "pytest", "scipy", "seaborn"}
PRELOADED |= {"sklearn", "statsmodels", "sympy"}
# An opening may import only these, so it has no plain way to the clock, the process or the id.
IN_AN_OPENING = (PRELOADED - {KIT, "ipywidgets"}) | {"collections", "csv", "itertools", "json"}
IN_AN_OPENING |= {"math", "re", "warnings"}
# Magics and these words may do what differs between children.
UNSTEADY = re.compile(r"^\s*[%!](?!matplotlib inline\s*$)|= *[%!]|\b(now|today|__\w+__)\b", re.M)
LARGE_DATA = 2**20  # bytes; less is read too quickly to matter


def sandbox_setup(
    assignment: Assignment, key: Key, hidden: Sequence[str], confined: bool, user: int | None
) -> Setup:
    code = "\n".join(student_code(assignment.templates, assignment.files))
    return Setup(
        kit_files(assignment.modules),
        _imports(assignment.templates) + key.warm_up,
        hidden,
        confined,
        user,
        assignment.shared,
        to_rehearse(code, bool(key.questions)),
        _opening(assignment),
    )


def _opening(assignment: Assignment) -> Opening | None:
    """Return the cells above the first answer, if they may have much data to load."""
    files = assignment.files
    is_large = sum(map(len, files.values())) > LARGE_DATA or assignment.shared
    if not is_large or any(name.endswith(MODULE_SUFFIXES) for name in files):
        return None
    code = (c for c in assignment.templates[0].cells if c.cell_type == "code" and c.source.strip())
    cells = [Cell(cell.source, is_locked=True) for cell in takewhile(_is_same_for_all, code)]
    return Opening(cells, files, assignment.limits) if cells else None


def _is_same_for_all(cell: SourceCell) -> bool:
    code = analyse(cell.source)
    return (
        not (cell.is_answer or cell.is_check or cell.source != cell.released)
        and code.is_valid
        and {each.package for each in code.imports} <= IN_AN_OPENING
        and not UNSTEADY.search(cell.source)
    )


def _imports(templates: Sequence[Template]) -> str:
    cells = (cell for t in templates for cell in t.cells if cell.cell_type == "code")
    statements = sorted(
        {
            f"from {module} import {name}" if name not in ("", "*") else f"import {module}"
            for cell in cells
            for module, name in analyse(cell.source).imports
            if module.partition(".")[0] in PRELOADED
        }
    )
    return "".join(f"try:\n    {line}\nexcept Exception:\n    pass\n" for line in statements)
