"""Each way to explain a wrong answer is tried in turn, until one holds."""

import ast
from collections.abc import Hashable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property, partial
from itertools import takewhile

from ...kit.error_slips import explained, habit_in
from ...kit.identity import current
from ...notebooks.key_excerpt import NotPortable, definition
from ...notebooks.python_code import analyse
from ...notebooks.template import SourceCell
from ...questions import Attempt, Case, Choice, Question, Random, Verdict
from ...results import Cause, Status
from ...sandbox import Cell, Probe, Variants
from ..follow_through import faulty_inputs
from ..judge import Judge
from ..keyed_questions import as_attempt
from ..notebook_run import MODEL_ANSWER
from .answer_code import AnswerCode
from .examiners import AssertExaminer, Examiner, KeyExaminer, fault_in
from .remedies import Remedy, find_remedy, is_searchable
from .replay import Replay
from .result_slips import CONSTANT, ignores_arguments, slips_in, without_result
from .search_cache import SearchCache
from .small_inputs import is_long, smaller_cases

FEWEST_PROGRAMS = 10  # an answer that is too slow to run this often in a round is not searched


class WrongAnswer:
    """One answer that lost marks. Diagnosis changes its `result`, but never the score."""

    def __init__(
        self, judge: Judge, check: SourceCell, rounds: Sequence[int], cache: SearchCache
    ) -> None:
        self._judge, self._rounds, self._cache = judge, rounds, cache
        self._question = judge.key.questions.get(check.keyed)
        self._found = judge.run.checks[check.grade_id]
        self.check, self.result = check, judge.results[check.grade_id]
        self.remedy: Remedy | None = None

    def find_causes(self, replay: Replay) -> None:
        result = self.result
        if not (result.mistake or result.causes):
            self.result = replace(result, causes=self._causes(replay))
        elif result.mistake and self._is_doubtful() and (causes := self._edits(replay)):
            self.result = replace(result, mistake="", message="", causes=causes)

    def _causes(self, replay: Replay) -> tuple[Cause, ...]:
        question, tried, got = self._question, self._tried, self.result.got
        has_raised = self.result.status == Status.ERROR or any(
            given.error == got for given in tried.values()
        )
        error = got if has_raised else ""
        if habit := habit_in(error):
            return (Cause(*habit),)
        if question and tried:
            if not self._failed:
                return ()  # it only changes its arguments, as its message says
            if slips := without_result(question, tried) or slips_in(question, tried):
                # Two mistakes can add up to just what one small slip gives, which is likelier.
                edits = self._edits(replay) if slips[1:] else ()
                return edits if self.remedy and self.remedy.is_one_slip else slips
        if causes := self._edits(replay):
            return causes
        if ignores_arguments(tried):
            return (Cause(*CONSTANT),)
        return (Cause(*meaning, is_local=True),) if (meaning := explained(error)) else ()

    @cached_property
    def _tried(self) -> dict[Case, Attempt]:
        if not (self._question and self._found.replies):
            return {}
        cases = self._judge.run.cases[self.check.grade_id]
        return dict(zip(cases, map(as_attempt, self._found.replies), strict=True))

    @cached_property
    def _failed(self) -> list[Case]:
        question = self._question
        return [c for c, given in self._tried.items() if question and question.fault(c, given)]

    @cached_property
    def _first_case(self) -> Case | None:
        """A small case that fails, and if possible one that the whole class has."""
        cases = self._failed or self._judge.run.cases.get(self.check.grade_id, [])
        return min(cases, key=lambda case: (not case.shared, case.size), default=None)

    @cached_property
    def _code(self) -> AnswerCode:
        judge = self._judge
        models = judge.model_answers if judge.work.has_model_answer(self.check) else {}
        return AnswerCode(judge.run, self.check, models)

    def _is_doubtful(self) -> bool:
        """Many slips give one result on every case, so there the code must resemble the mistake."""
        if not (self._question and ignores_arguments(self._tried)):
            return False
        mistake = next(m for m in self._question.mistakes if m.name == self.result.mistake)
        listed: set[object] = set()
        with suppress(NotPortable):
            listed = _operations(definition(self.check.keyed, mistake.wrong))
        marks = listed - _operations(self._judge.model_answers.get(self.check.keyed, ""))
        theirs = _operations(self.result.answer)
        return not (marks <= theirs if marks else theirs <= listed)

    def _search_key(self, error: str) -> Hashable:
        """Return what a search depends on, so that classmates can share its finding."""
        judge, question, case = self._judge, self._question, self._first_case
        return (
            (judge.work.template.name, self.check.grade_id),
            current().id if question and question.personal else "",
            question.describe(case) if question and case else "",
            hash(frozenset(judge.own_files.items())),
            (*self._code.sources, *self._code.tests, *self._faulty_inputs),
            "NameError" in error,
        )

    @cached_property
    def _faulty_inputs(self) -> list[str]:
        """The earlier answers that this one uses, whose mistakes have their own diagnoses."""
        if not self._question:
            return []
        results = self._judge.results.items()
        earlier = dict(takewhile(lambda each: each[0] != self.check.grade_id, results))
        return [each.keyed for each in faulty_inputs(self._judge.run, self.check, earlier)]

    def _edits(self, replay: Replay) -> tuple[Cause, ...]:
        """Return the places and kinds of the smallest edits that make the answer pass."""
        question, found = self._question, self._found
        if question:  # a value that needs an adapter is an object, such as a whole fit
            is_fit = question.is_called or not (question.through or isinstance(question, Choice))
        else:  # a test that gives a share of its points does not say where it failed
            is_fit = bool(found.raised or found.stopped)
        if not (self._rounds and is_fit and is_searchable(self._code)):
            return ()
        error = f"{self.result.got} {self.result.message}"
        self.remedy = self._cache.get(
            self._search_key(error),
            lambda: find_remedy(self._code, self._examiner(replay), self._rounds, error),
        )
        return self.remedy.causes if self.remedy else ()

    def _examiner(self, replay: Replay) -> Examiner:
        judge, code, question, first = self._judge, self._code, self._question, self._first_case
        cells = [judge.run.aligned.cells[index].source for index in code.before]
        check = Variants((), self._rounds[0] // FEWEST_PROGRAMS, sorted(code.reads))
        if not (question and first):
            return AssertExaminer(partial(replay.run, cells), check, code.tests)
        for name in self._faulty_inputs:
            cells.append(MODEL_ANSWER.format(name=name, source=judge.model_answers[name]))
        cases = list(dict.fromkeys([first, *question.cases(0)]))
        return KeyExaminer(partial(replay.run, cells), check, question, cases, first)

    def shorten_input(self) -> None:
        """Show a shorter input on which a function fails in the same way, if its own is long."""
        question, result, long = self._question, self.result, self._first_case
        if not (question and long and self._rounds and self._failed and self._code.own):
            return
        if isinstance(question, Random) or question.through or not all(map(is_long, self._failed)):
            return
        # This shows the student's own case and output, so classmates never share it.
        if small := self._failure(question, long):
            faults = (question.fault(case, self._tried[case]) for case in self._failed)
            is_about_case = any(fault and fault.message == result.message for fault in faults)
            message = small.message if is_about_case else result.message
            self.result = replace(
                result, call=small.call, got=small.got, expected=small.expected, message=message
            )

    def _failure(self, question: Question, long: Case) -> Verdict | None:
        run, code = self._judge.run, self._code
        cells = [run.aligned.cells[i] for i in sorted({*code.before, *code.needed, *code.own})]
        cases = list(smaller_cases(question, long))
        if not cases or any(cell.origin and cell.origin.has_hidden_part for cell in cells):
            return None
        probe = Probe(question.name, [case.args for case in cases], question.adapter)
        replies = run.execute([*(Cell(cell.source) for cell in cells), probe])[-1].replies
        was = self._tried[long].error.partition(":")[0]
        for case, given in zip(cases, map(as_attempt, replies), strict=False):
            fault = fault_in(question, case, given)
            if fault and fault.message and given.error.partition(":")[0] == was:
                return question.shown_on(case, given, fault)
        return None


def _operations(source: str) -> set[object]:
    code, signs = analyse(source), ast.operator | ast.cmpop | ast.boolop
    called: set[object] = {name.rpartition(".")[2] for name, _ in code.calls}
    return called | {type(node) for node in code.nodes if isinstance(node, signs)}
