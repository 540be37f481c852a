"""Many sources hold no model answers. Their run then proves nothing, and the tests count."""

import ast
import re
from collections.abc import Collection
from pathlib import PurePosixPath

from ..notebooks.python_code import analyse, is_stub_raise
from ..notebooks.repair.outline import outline_of
from ..notebooks.template import SourceCell, Template, once_per_template

REGION = re.compile(r"BEGIN SOLUTION.*?\n(.*?)^[^\n]*END SOLUTION", re.S | re.M)


def has_model_answer(template: Template, check: SourceCell, editable: Collection[str]) -> bool:
    """Tell whether the source answers all that this check tests.

    A module that is `editable` is released as it stands in the source, so it holds no answer.
    """
    outline = outline_of(template)
    blank = _blank_answers(template)
    tested = outline.tests[outline.by_grade_id[check.grade_id]]
    if editable and _uses(editable, template, [check, *(template.cells[at] for at in tested)]):
        return False
    return len(blank) < len(outline.code_answers) and blank.isdisjoint(tested)


def answered_part(template: Template) -> int:
    """Count the cells above the first blank answer. Those below it may fail for want of it."""
    is_keyed = any(cell.keyed for cell in template.cells)  # a key needs every model answer
    return min(() if is_keyed else _blank_answers(template), default=len(template.cells))


@once_per_template
def _blank_answers(template: Template) -> set[int]:
    return {at for at in outline_of(template).code_answers if _is_blank(template.cells[at])}


def _uses(files: Collection[str], template: Template, cells: list[SourceCell]) -> bool:
    modules = {PurePosixPath(file).parts[0].removesuffix(".py") for file in files if file}
    codes = (analyse(cell.source) for cell in template.cells if cell.cell_type == "code")
    statements = (analyse(text) for code in codes if code.imports for text in code.statements)
    imports = (each for each in statements if modules & {i.package for i in each.imports})
    names = {name for each in imports for name in each.binds}
    return any(names & (analyse(c.source).reads | analyse(c.source).binds) for c in cells)


def _is_blank(answer: SourceCell) -> bool:
    regions = REGION.findall(answer.source)
    if not regions and "YOUR CODE HERE" in answer.source.upper():
        return True
    return all(map(_does_nothing, regions or [answer.source]))


def _does_nothing(source: str) -> bool:
    code = analyse(source)
    return code.tree is not None and all(map(_is_filler, code.tree.body))


def _is_filler(statement: ast.stmt) -> bool:
    match statement:
        case ast.FunctionDef() | ast.ClassDef():
            return all(map(_is_filler, statement.body))
        case ast.Assign(value=ast.Constant(value)) | ast.Return(value=ast.Constant(value)):
            return value in (None, ...)
        case ast.Pass() | ast.Import() | ast.ImportFrom() | ast.Expr(value=ast.Constant()):
            return True
    return is_stub_raise(statement)
