"""Every command and plug-in grades through this module, which finds, repairs, runs and judges."""

import copy
from collections.abc import Callable, Mapping, Sequence
from contextlib import nullcontext
from dataclasses import replace
from functools import cached_property, partial
from typing import Any, Self

from ..digests import digest
from ..kit.identity import numbers_of
from ..notebooks.assembly import filled_in, model_answers
from ..notebooks.assignment import Assignment
from ..notebooks.assignment_numbers import AssignmentNumbers
from ..notebooks.discovery import FoundNotebook, Snapshot, identify
from ..notebooks.repair import Aligned, align
from ..notebooks.template import Template
from ..results import Flag, GradedNotebook, Result, Status
from ..sandbox import Job, Sandbox
from .diagnosis import Diagnoser
from .executed_notebook import executed
from .judge import MARK_IT, Judge
from .notebook_run import run
from .personal_numbers import PersonalNumbers
from .replaced_files import replaced_files, with_notice
from .sandbox_setup import sandbox_setup
from .student_work import StudentWork
from .tries import blank_answers, for_student, try_key, try_template
from .working_folder import WorkingFolder, own_notebook


class Grader:
    """Grades one assignment's submissions, one at a time, from a warm sandbox."""

    def __init__(
        self, assignment: Assignment, hidden: Sequence[str], confined: bool, user: int | None = None
    ) -> None:
        self.assignment = assignment
        self.key = assignment.key()
        self.personal = {  # by the name of each notebook that has a numbers file
            t.name: PersonalNumbers(numbers, t)
            for t in assignment.templates
            if (numbers := AssignmentNumbers.of(t.cells, assignment.modules, lambda: self.key))
        }
        self.sandbox = Sandbox(sandbox_setup(assignment, self.key, hidden, confined, user))
        self.diagnoser = Diagnoser(assignment.search_depth)
        self._models: dict[str, Judge] = {}
        self._stand_ins: dict[str, str] = {}  # for the model answers that a try must not run
        self._is_try = False

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.sandbox.close()

    def grade(self, work: Snapshot, seed: int) -> tuple[list[GradedNotebook], dict[str, bytes]]:
        """Return the graded notebooks, not yet sanitised, and the files that they ran beside."""
        assignment = self.assignment
        handed_in = identify(
            work, assignment.templates, assignment.files.keys() - set(assignment.editable)
        )
        own = {name: data for name, data in handed_in.files.items() if name in assignment.editable}
        files = {**handed_in.files, **assignment.files, **own}

        def graded(files: Mapping[str, bytes]) -> list[GradedNotebook]:
            carried: dict[str, bytes] = {}
            return [
                self._grade(each, handed_in.notebooks[each.name], files, seed, work.digest, carried)
                for each in assignment.templates
            ]

        if replaced := replaced_files(assignment, handed_in.files):
            pairs = zip(graded(files), graded(files | replaced), strict=True)
            return [with_notice(*pair, replaced) for pair in pairs], files
        return graded(files), files

    def grade_try(self, work: Snapshot, seed: int) -> list[GradedNotebook]:
        """Grade a try, and return only what its student may read."""
        pairs = zip(self._for_tries.grade(work, seed)[0], self.assignment.templates, strict=True)
        return [for_student(graded, template, self.key) for graded, template in pairs]

    @cached_property
    def _for_tries(self) -> Self:
        """A grader that shares the warm sandbox, and knows no hidden test or case of the mark."""
        twin, templates = copy.copy(self), tuple(map(try_template, self.assignment.templates))
        twin.assignment, twin.key = replace(self.assignment, templates=templates), try_key(self.key)
        twin.diagnoser, twin._models = Diagnoser(self.assignment.search_depth), {}
        twin._stand_ins, twin._is_try = blank_answers(self.key), True
        return twin

    def _grade(
        self,
        template: Template,
        found: FoundNotebook,
        files: Mapping[str, bytes],
        seed: int,
        work: str,
        carried: dict[str, bytes],
    ) -> GradedNotebook:
        """Grade one notebook, and add the files that it leaves to those `carried` to the next."""
        if found.notebook is None:
            return ungraded(template, found.flags, work)
        model = partial(self.model, template)
        judge = self.judge(template, found.notebook, files, seed, model, carried, diagnoses=True)
        carried.update(judge.run.execute.left or {})
        aligned = judge.run.aligned
        points = sum(question.points for question in template.questions if question.is_check)
        doubts = () if points and judge.total >= points - 1e-9 else found.doubts
        return GradedNotebook(
            template.name,
            executed(template, judge.run, judge.results),
            tuple(judge.results.values()),
            (*found.repairs, *aligned.repairs),
            (*found.flags, *doubts, *aligned.flags, *judge.flags),
        )

    def judge(
        self,
        template: Template,
        notebook: dict[str, Any],
        files: Mapping[str, bytes],
        seed: int = 0,
        model: Callable[[], Judge] | None = None,
        carried: Mapping[str, bytes] = {},
        *,
        diagnoses: bool = False,
    ) -> Judge:
        """Judge a notebook on the numbers of the id that it holds."""
        personal = self.personal.get(template.name)
        with numbers_of(personal.identity(notebook)) if personal else nullcontext():
            judge = self._in_better_order(template, notebook, files, seed, model, carried)
            if diagnoses:
                judge.results |= self.diagnoser.diagnosed(judge)
            if personal:
                judge.flags += personal.flags(notebook, judge.results, judge.run.checks)
                judge.results |= personal.described(judge.results)
        return judge

    def _in_better_order(
        self,
        template: Template,
        notebook: dict[str, Any],
        files: Mapping[str, bytes],
        seed: int,
        model: Callable[[], Judge] | None,
        carried: Mapping[str, bytes],
    ) -> Judge:
        """Judge a notebook in the student's order and, if that loses marks, in the assignment's."""
        personal = self.personal.get(template.name)
        models = personal.model_answers() if personal else model_answers(template)
        models = {**models, **self._stand_ins}
        supplied = self.assignment.files
        own = {name: data for name, data in files.items() if data != supplied.get(name)}
        work = StudentWork(template, notebook, supplied, self.assignment.editable)

        def judged(aligned: Aligned) -> Judge:
            present = {**files, **carried, **own_notebook(template, aligned)}
            job = Job((), present, seed % 2**32, self.assignment.limits)
            execute = WorkingFolder(self.sandbox, job, template != self.assignment.templates[-1])
            ran = run(execute, personal.pinned(aligned) if personal else aligned, self.key, seed)
            judge = Judge(ran, self.key, work, model, own, models, self._is_try)
            for question in template.questions:
                judge.judge(question)
            return judge

        first = judged(align(template, notebook))
        checks = [question for question in template.questions if question.is_check]
        has_lost = any((first.results[q.grade_id].score or 0) < q.points for q in checks)
        if model and has_lost and not self._is_try:
            reordered = first.run.aligned.reordered()
            return _better(first, judged(reordered)) if reordered else first
        return first

    def model(self, template: Template) -> Judge:
        """Judge the instructor's own answers, so that our faults are not the student's."""
        if template.name not in self._models:
            notebook = filled_in(template, model_answers(template))
            files, carried = self.assignment.files, self.carried_to(template)
            self._models[template.name] = self.judge(template, notebook, files, carried=carried)
        return self._models[template.name]

    def carried_to(self, template: Template) -> Mapping[str, bytes]:
        """Return the files that the model answers to the earlier notebooks leave for this one."""
        place = self.assignment.templates.index(template)
        left = self.model(self.assignment.templates[place - 1]).run.execute.left if place else None
        return left or {}


def _better(submitted: Judge, reordered: Judge) -> Judge:
    """Choose the run that earns more, and flag each question on which the other does or may."""
    found = [[(r.status, r.got) for r in j.results.values()] for j in (submitted, reordered)]
    gain = reordered.total - submitted.total
    is_better = gain > 0 or (gain == 0 and found[0] != found[1])
    chosen, other = (reordered, submitted) if is_better else (submitted, reordered)
    settled = {flag.question for flag in chosen.flags}
    settled |= {name for name, result in chosen.results.items() if result.status == Status.RIGHT}
    chosen.flags += [flag for flag in other.flags if flag.question not in settled]
    for name, result in other.results.items():
        if (result.score or 0) > (chosen.results[name].score or 0):
            reason = f"This question earns {result.score:g} when the cells run in another order."
            chosen.flags.append(Flag(reason, MARK_IT, name))
    return chosen


def ungraded(template: Template, flags: Sequence[Flag], work: str) -> GradedNotebook:
    """A notebook with no scores. A person's marks on it last until the submission changes."""
    results = (
        Result(q.grade_id, Status.UNDECIDED, None, digest=digest(work)) for q in template.questions
    )
    return GradedNotebook(template.name, filled_in(template), tuple(results), flags=tuple(flags))
