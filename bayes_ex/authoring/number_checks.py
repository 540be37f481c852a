"""Tries every version of an assignment's numbers, and finds those that would be unfair."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from functools import partial

import numpy as np

from ..grading.grader import Grader
from ..kit.forms import Numbers, Tolerance, Unreadable
from ..kit.identity import ME, Identity, numbers_of
from ..kit.parameters import Personal
from ..notebooks.assembly import filled_in
from ..notebooks.assignment_numbers import AssignmentNumbers, scope_of
from ..notebooks.template import Template
from ..questions import Choice, Claim, Mistake, Question, Value
from ..results import Status
from .build_checks import earns_full_marks, failure_lines

TRIAL_IDS = 2  # for which the model answers are run, besides one for each right choice
MOST_LISTED = 40

Check = Callable[[], Iterable[str]]  # yields what is wrong with the numbers that are in force


def unfair_numbers(numbers: AssignmentNumbers, template: Template) -> Iterator[str]:
    """Yield each fault that the defaults or any version of the personal numbers would have."""
    asked = {cell.keyed for cell in template.cells}
    for question in numbers.key.questions.values():
        if question.name in asked:
            yield from in_every_version(numbers, partial(_question_faults, question))
    for claim in numbers.key.claims:
        yield from in_every_version(numbers, partial(_claim_faults, claim))
    for group in numbers.groups.values():
        yield from in_every_version(numbers, partial(_text_faults, group))


def in_every_version(numbers: AssignmentNumbers, check: Check) -> Iterator[str]:
    """Yield what `check` finds, with the versions to skip. The defaults show which it reads."""
    defaults = Identity()
    if faults := _faults(check, defaults):
        yield from (f"{fault}. Change the numbers in {numbers.path}." for fault in faults)
        return
    unfair: defaultdict[str, list[Identity]] = defaultdict(list)
    for version in sorted({v for name in defaults.drawn for v in numbers.groups[name].versions}):
        for fault in _faults(check, identity := Identity(version=version)):
            unfair[fault].append(identity)
    for fault, identities in unfair.items():
        name = next(iter(defaults.drawn))
        versions = sorted({each.drawn.get(name) or 0 for each in identities})
        skip = f", or add {versions} to skip= of `{name}`" if len(versions) <= MOST_LISTED else ""
        yield (
            f"{fault}, in {len(versions)} of {len(numbers.groups[name].versions)} versions. "
            f"Change what {numbers.path} draws{skip}."
        )


def _faults(check: Check, identity: Identity) -> list[str]:
    with numbers_of(identity):
        try:
            return list(check())
        except Exception as error:
            return [f"The key or its numbers fail with {type(error).__name__}: {error}"]


def _text_faults(group: Personal) -> Iterator[str]:
    if not group.as_text():
        yield f"`{group.group_name}` has no docstring to show to the student"


def _claim_faults(claim: Claim) -> Iterator[str]:
    if not claim.holds():
        yield f"The claim {claim.text!r} is false"


def _question_faults(question: Question) -> Iterator[str]:
    subject = f"`{question.name}`"
    if isinstance(question, Value):
        (case,) = question.cases(0)
        if fault := question.fault(case, case.known[question.reference]):
            yield f"{subject}: the key rejects its own answer. {fault.message.rstrip('.')}"
        elif _zero_is_near(question):
            yield f"{subject}: an answer of 0 is within twice the tolerance"
    for mistake in question.possible_mistakes:
        mistake.explanation  # noqa: B018  (its placeholders may fail)
        if _is_near_right(question, mistake):
            yield (
                f"{subject}: the mistake {mistake.name!r} comes within twice the tolerance of the "
                "right answer"
            )


def _zero_is_near(question: Value) -> bool:
    if question.verify or not isinstance(question.form, Numbers):
        return False
    return 1e-12 < np.abs(question.form.read(question.right)).max() <= 2 * question.tolerance


def _is_near_right(question: Question, mistake: Mistake) -> bool:
    if question.is_called and not question.personal:
        return False  # the numbers do not touch its cases
    if question.verify or question.through or not isinstance(question, Value):
        return earns_full_marks(question, mistake.wrong)
    form, twice = question.form, Tolerance(2 * question.tolerance, 2 * question.relative)
    try:
        wrong, right = (form.read(form.to_plain(v)) for v in (mistake.wrong(), question.right))
    except Unreadable:
        return False
    return form.same(wrong, right, twice)


def personal_failures(
    grader: Grader, numbers: AssignmentNumbers, template: Template
) -> Iterator[str]:
    """Run the personal model answers for a few ids, and yield those that ignore the numbers."""
    scope, key = scope_of(template), numbers.key.questions
    cells = [cell for cell in template.cells if cell.is_answer]
    questions = [key[c.keyed] for c in template.questions if c.keyed and key[c.keyed].personal]
    names = {q.name for q in questions} | {c.grade_id for c in cells if c.personal_source}
    # An ordinary test may rest on any answer, and may compare it with a personal number.
    has_tests = any(cell.is_check and not cell.keyed for cell in template.questions)
    failed = {}
    for id in _trial_ids(scope, questions) if scope and numbers.groups else ():
        with numbers_of(Identity(scope, id)):
            answers = {
                cell.grade_id: numbers.model_answer(cell)
                for cell in cells
                if has_tests or cell.grade_id in names
            }
        notebook = filled_in(template, answers | {ME: f"{ME} = {id!r}"})
        results = grader.judge(template, notebook, grader.assignment.files).results
        for cell in template.questions:
            name, result = cell.keyed or cell.grade_id, results[cell.grade_id]
            if cell.is_check and (has_tests or name in names) and result.status != Status.RIGHT:
                failed[name] = f"for the id {id!r}. {' '.join(failure_lines(result))}"
    for name, why in failed.items():
        yield (
            f"`{name}`: the model answer does not get full marks {why} Both it and the key, with "
            f"personal=True, must take their numbers from {numbers.path}."
        )


def _trial_ids(scope: str, questions: list[Question]) -> list[str]:
    ids = [f"trial{number}" for number in range(40)]
    chosen: dict[tuple[str, str], str] = {}
    for id in reversed(ids):
        with numbers_of(Identity(scope, id)):
            chosen |= {(q.name, repr(q.right)): id for q in questions if isinstance(q, Choice)}
    return sorted({*ids[:TRIAL_IDS], *chosen.values()})[: 3 * TRIAL_IDS]
