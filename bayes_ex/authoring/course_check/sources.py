"""Runs an assignment's source as grading would, and reports where its model answers fail."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

from ...course import Course
from ...deadlines import LatePolicy
from ...errors import UserError
from ...grading.grader import Grader
from ...notebooks.assembly import filled_in
from ...notebooks.assignment import Assignment
from ...notebooks.release import release
from ...notebooks.template import SourceCell, Template
from ...results import Status
from ...sandbox import SandboxError
from ...terminal import counted
from .. import build_checks
from ..leak_checks import unconcealed
from .findings import Finding, Severity
from .needs import unmet_needs


@dataclass(frozen=True)
class Trial:
    """What came of trying one assignment."""

    summary: str
    findings: list[Finding]


def try_assignment(course: Course, name: str) -> Trial:
    """Read and run the assignment called `name`. Whatever stops that becomes a finding."""
    try:
        LatePolicy.of(course, name)
        templates = tuple(release(course, path)[0] for path in course.notebooks(name))
        assignment = Assignment.load(course, name, templates)
        with build_checks.trial_grader(course, assignment) as grader:
            findings = list(unmet_needs(course, grader))
            for problem in (*unconcealed(assignment), *build_checks.key_faults(grader)):
                findings.append(Finding(Severity.FAULT, problem))
            for template in templates:
                findings += _notebook_findings(grader, template)
                findings += _free_marks(grader, template)
            return Trial(_summary(grader), findings)
    except (UserError, SandboxError) as error:
        return Trial("it could not be run", [Finding(Severity.FAULT, str(error))])


def _answered(grader: Grader, template: Template) -> list[SourceCell]:
    work = grader.model(template).work
    checks = (question for question in template.questions if question.is_check)
    return [check for check in checks if check.keyed or work.has_model_answer(check)]


def _summary(grader: Grader) -> str:
    templates = grader.assignment.templates
    tests = sum(question.is_check for t in templates for question in t.questions)
    results = [grader.model(t).results[c.grade_id] for t in templates for c in _answered(grader, t)]
    passed = sum(result.status == Status.RIGHT for result in results)
    if not tests:
        return "no question is marked automatically"
    if not results:
        return f"no model answers, so its {counted(tests, 'test')} will count untried"
    untried = f"; {tests - len(results)} more will count untried" * (tests > len(results))
    return f"the model answers pass {passed} of {counted(len(results), 'test')}{untried}"


def _notebook_findings(grader: Grader, template: Template) -> Iterator[Finding]:
    model, file = grader.model(template), f"{template.name}.ipynb"
    kernel = template.metadata.get("kernelspec", {}).get("name", "python3")
    if kernel not in ("python", "python3"):
        yield Finding(
            Severity.NOTE,
            f"{file} names the kernel {kernel}, but runs in the Python that runs bayes-ex. "
            "Install that kernel's libraries there.",
        )
    for place, error in build_checks.cell_errors(model):
        text = f"{file}: {place} fails. Fix the cell, or what it needs."
        yield Finding(Severity.FAULT, text, tuple(error.splitlines()))
    failures = defaultdict(list)
    for check in _answered(grader, template):
        if (result := model.results[check.grade_id]).status != Status.RIGHT:
            said = build_checks.failure_lines(result)
            is_meant = result.status == Status.PARTIAL and not check.keyed
            failures[is_meant, "\n".join(said)].append(f"`{check.grade_id}`")
    for (is_meant, why), names in failures.items():
        text = f"{file}: the model answer does not get full marks from {', '.join(names)}."
        step = "" if is_meant else " Fix the source, or each student who fails there is flagged."
        severity = Severity.NOTE if is_meant else Severity.FAULT
        yield Finding(severity, text + step, tuple(why.splitlines()))


def _free_marks(grader: Grader, template: Template) -> Iterator[Finding]:
    stub = grader.judge(template, filled_in(template), grader.assignment.files)
    if names := [f"`{name}`" for name, result in stub.results.items() if result.score]:
        yield Finding(
            Severity.NOTE,
            f"{template.name}.ipynb: an untouched notebook earns marks from {', '.join(names)}. "
            "`grade` gives them, as nbgrader does; `build` asks for a stricter test.",
        )
