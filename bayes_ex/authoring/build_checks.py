"""Finds the faults for which `build` refuses an assignment. Each check yields sentences."""

import ast
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Any

import numpy as np

from ..course import Course
from ..grading.grader import Grader
from ..grading.judge import Judge
from ..grading.model_answers import answered_part
from ..kit.forms import Numbers
from ..kit.identity import Identity, numbers_of
from ..notebooks.assembly import filled_in
from ..notebooks.assignment import Assignment
from ..notebooks.python_code import analyse
from ..notebooks.source_filler import STATED_POINTS
from ..notebooks.template import SourceCell, Template
from ..questions import Key, Mistake, Question, Random, Value
from ..questions.evidence import attempt
from ..results import Result, Status
from ..workflow.confinement import can_confine, hidden_folders, wants_confinement

HEADING = re.compile(r"^(#{1,6}) +(.+)|^```[\s\S]*?^```", re.MULTILINE)


def trial_grader(course: Course, assignment: Assignment) -> Grader:
    """Return a grader that is confined where it can be, so that the source meets what work will."""
    is_confined = wants_confinement(course, assignment.name, unconfined=not can_confine())
    return Grader(assignment, hidden_folders(course), is_confined)


def key_faults(grader: Grader) -> list[str]:
    """Return the `disagreements` of a grader's assignment, on the default numbers."""
    with numbers_of(Identity()):
        return list(disagreements(grader.assignment.templates, grader.key, bool(grader.personal)))


def disagreements(
    templates: tuple[Template, ...], key: Key, can_drop: bool = False
) -> Iterator[str]:
    """Yield each way in which the notebooks and the key disagree, or the key is unsound.

    Where `build` numbers the questions, an author `can_drop` one by deleting all its cells.
    """
    cells = [cell for template in templates for cell in template.cells]
    answers = {cell.grade_id for cell in cells if cell.is_answer}
    checked = [cell.keyed for cell in cells if cell.keyed]
    written = {cell.grade_id: cell for cell in cells if cell.is_manual}
    present = {cell.grade_id.removesuffix("_check") for cell in cells}
    dropped = {*key.questions, *key.written} - present if can_drop else set()
    for name in key.questions.keys() - set(checked) - dropped:
        yield f'`{name}` is in the key, but no graded cell has check("{name}", ...).'
    for name in set(checked) - answers:
        yield f"`{name}` has a check cell, but no answer cell with that id."
    yield from _faulty_cells(cells, key)
    for name, question in key.written.items():
        total = sum(points for points, _ in question.rubric if points > 0)
        if name in dropped:
            continue
        if name not in written:
            yield f"`{name}` has a rubric in the key, but no manually graded cell with that id."
        elif abs(total - written[name].points) > 1e-9:
            yield f"`{name}` has {written[name].points:g} points; its rubric has {total:g}."
    for keyed in (key.questions[name] for name in key.questions if name not in dropped):
        yield from _faulty_mistakes(keyed)
        yield from _zero_passes(keyed)
    for template in templates if key.questions else ():
        yield from _wrong_headings(template)


def _faulty_cells(cells: list[SourceCell], key: Key) -> Iterator[str]:
    for cell in cells:
        if cell.keyed and _has_tests(cell.source):
            yield f"`{cell.keyed}` has tests in its check cell, which earn nothing. Use the key."
        if (cell.keyed or cell.grade_id in key.written) and not cell.points:
            yield f"`{cell.keyed or cell.grade_id}` is worth 0 points. Give its cell its points."


def _wrong_headings(template: Template) -> Iterator[str]:
    """Yield each heading that states other points than the cells below it carry."""
    headings = [
        (index, len(found[1]), found[2])
        for index, cell in enumerate(template.cells)
        if cell.cell_type == "markdown" and not cell.is_answer
        for found in HEADING.finditer(cell.released)
        if found[1]
    ]
    for place, (start, level, text) in enumerate(headings, start=1):
        end = next((index for index, other, _ in headings[place:] if other <= level), None)
        points = sum(c.points for c in template.cells[start:end] if c.is_check or c.is_manual)
        if (stated := STATED_POINTS.search(text)) and abs(float(stated[1]) - points) > 1e-9:
            yield f"The heading {text!r} stands over cells worth {points:g}. Make them agree."


def _has_tests(source: str) -> bool:
    return "BEGIN HIDDEN TESTS" in source or ast.Assert in map(type, analyse(source).nodes)


def _faulty_mistakes(question: Question) -> Iterator[str]:
    for mistake in question.mistakes:
        subject = f"`{question.name}`: the mistake {mistake.name!r}"
        if not mistake.docstring:
            yield f"{subject} needs a docstring that explains it."
        if isinstance(question, Random) and not (mistake.when or _is_no_result(question, mistake)):
            yield f"{subject} needs when=, since a random answer never equals another."
        if set(mistake.passes) - set(question.weights):
            yield f"{subject} passes a part that the question does not have."
        elif earns_full_marks(question, mistake.wrong):
            yield f"{subject} earns full marks. Change the numbers, the cases or the tolerance."


def _is_no_result(question: Question, mistake: Mistake) -> bool:
    """Say whether a mistake is known by an error, or by changing its arguments."""
    given = attempt(mistake.wrong, question.cases(0)[0].args)
    return bool(given.error or given.changed_arguments)


def _zero_passes(question: Question) -> Iterator[str]:
    """Yield a complaint if the right value is so small that 0 is within the tolerance."""
    if not isinstance(question, Value) or question.verify or not isinstance(question.form, Numbers):
        return
    with suppress(Exception):  # the model answer's run reports a reference that fails
        right = question.form.read(question.right)
        if abs(right).max() > 1e-12 and question.same(np.zeros_like(right), right):
            yield f"`{question.name}`: an answer of 0 would be near enough. Lower its tolerance."


def earns_full_marks(question: Question, answer: Callable[..., Any]) -> bool:
    """Say whether `answer` passes. It counts as failing if only the sandbox could tell."""
    if question.through or isinstance(question, Random):
        return False
    with suppress(Exception):  # as above
        cases = question.cases(0)
        return question.judge(cases, [attempt(answer, case.args) for case in cases]).credit == 1
    return False


def failures(grader: Grader, template: Template) -> Iterator[str]:
    """Run a notebook, and yield each model answer that fails and each stub that passes."""
    model = grader.model(template)
    stub = grader.judge(template, filled_in(template), grader.assignment.files)
    for question in template.questions:
        name, subject = question.grade_id, f"`{question.keyed or question.grade_id}`"
        result = model.results[name]
        is_answered = question.keyed or (
            question.is_check and model.work.has_model_answer(question)
        )
        if is_answered and result.status != Status.RIGHT:
            why = " ".join(failure_lines(result))
            yield f"{subject}: the model answer does not get full marks. {why}"
        elif question.is_check and stub.results[name].score:
            yield f"{subject}: the untouched stub earns marks. Check more than the stub gives."
    for place, cause in cell_errors(model):
        yield f"{place} fails when the model answers are run. {cause}"


def failure_lines(result: Result) -> list[str]:
    """Return what the instructor is told of a model answer's wrong `result`."""
    parts = {"": result.message, "Call: ": result.call, "Got: ": result.got}
    parts["Expected: "] = result.expected
    return [label + text for label, text in parts.items() if text]


def cell_errors(model: Judge) -> Iterator[tuple[str, str]]:
    """Yield the name and the error of each cell, other than a check, that fails in the source."""
    answered = answered_part(model.work.template)
    for index, ran in model.run.cells.items():
        origin = model.run.aligned.cells[index].origin
        if index < answered and (ran.raised or ran.stopped) and not (origin and origin.is_check):
            cause = f"{ran.raised.kind}: {ran.raised.message}" if ran.raised else ran.stopped
            place = f"`{origin.grade_id}`" if origin and origin.grade_id else f"Cell {index + 1}"
            yield place, cause
