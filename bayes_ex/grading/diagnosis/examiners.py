"""An examiner runs edited programs in the sandbox, and says how near each comes to passing."""

import ast
from collections.abc import Callable, Hashable, Sequence, Set
from dataclasses import replace
from fractions import Fraction
from functools import lru_cache, partial
from math import inf
from typing import Any, NamedTuple

import numpy as np

from ...kit.result_changes import safely
from ...notebooks.python_code import analyse, dotted
from ...questions import Attempt, Case, Mistake, Question
from ...questions.evidence import Fault
from ...results import Status
from ...sandbox import Probe, VariantResult, Variants
from .program import Program, source_of

STEPS_PER_PROGRAM = 400  # what making, sending and compiling one is worth
SPARE_STEPS, SLOWER = 600, 4  # a program may take this many steps, and this many times the model's
CHECKS_FOR_ONE_EDIT, CHECKS_FOR_MORE = 3, 5  # with fewer asserts, an edit may pass by chance
EXACT = 1e-9


class Performance(NamedTuple):
    """How near one program came to passing."""

    passes: bool = False
    merit: float = 0  # from 0 to 1
    behaviour: Hashable = None
    suspects: Set[int] = frozenset()  # the rows that ran in a case that failed
    raised_at: int = 0
    error: str = ""  # the kind of the first


class Examiner:
    """Counts the steps that it has `spent`. `run` takes a step in the student's process."""

    def __init__(self, run: Callable[[Variants], Any], check: Variants) -> None:
        self._run, self._check = run, check
        self.spent = 0
        self.most_guesses = inf  # more edits than this could pass its cases by chance

    def calibrate(self, model: Program, original: Program) -> bool:
        """Learn how long a right answer takes, and say whether it passes here within the steps."""
        (result,) = self._results([model or original], self._check)
        if model and not self._accept_model(result):
            return False
        most = min(SPARE_STEPS + SLOWER * result.steps, self._check.most_steps)
        self._check = replace(self._check, most_steps=most)
        return True

    def _results(self, programs: Sequence[Program], check: Variants) -> Sequence[VariantResult]:
        results = self._run(replace(check, sources=[source_of(each) for each in programs]))
        if results.stopped:  # a limit of the sandbox's, which another batch might meet again
            self.spent += 10**9
            return [VariantResult()] * len(programs)
        self.spent += sum(STEPS_PER_PROGRAM + result.steps for result in results.each)
        return results.each

    def _accept_model(self, result: VariantResult) -> bool:
        raise NotImplementedError

    def examine(self, programs: Sequence[Program]) -> list[Performance]:
        raise NotImplementedError

    def mistake_in(self, program: Program) -> Mistake | None:
        """Return the listed mistake that accounts for all that a program gives."""
        return None


class AssertExaminer(Examiner):
    """Runs each statement of ordinary `tests`, also after one has failed."""

    def __init__(self, run: Callable[[Variants], Any], check: Variants, tests: list[str]) -> None:
        statements = [statement for test in tests for statement in _statements(test)]
        super().__init__(run, replace(check, statements=[text for text, _ in statements]))
        if (checks := sum(count for _, count in statements)) < CHECKS_FOR_MORE:
            self.most_guesses = int(checks >= CHECKS_FOR_ONE_EDIT)
        self._shapes: Sequence[str] = ()

    def _accept_model(self, result: VariantResult) -> bool:
        self._shapes = result.shapes
        return self._performance(result).passes

    def examine(self, programs: Sequence[Program]) -> list[Performance]:
        return [self._performance(result) for result in self._results(programs, self._check)]

    def _performance(self, result: VariantResult) -> Performance:
        count, merit = len(self._check.statements), 0.0
        for place, error in enumerate(result.errors):
            if error == "AssertionError":
                is_like = self._shapes[place : place + 1] == result.shapes[place : place + 1]
                merit += 0.5 if is_like else 0.25
            else:
                merit += 0.05 if error else 1
        behaviour = (*result.errors, *result.shapes, result.raised_at)
        passes = len(result.errors) == count and not any(result.errors)
        return Performance(
            passes,
            merit / count,
            behaviour,
            result.suspects,
            result.raised_at,
            next(filter(None, result.errors), ""),
        )


@lru_cache(maxsize=256)
def _statements(test: str) -> tuple[tuple[str, int], ...]:
    """Return a test's statements, each with the number of checks that it makes."""
    tree = analyse(test).tree
    return tuple((ast.unparse(each), _count_checks(each)) for each in tree.body) if tree else ()


def _count_checks(statement: ast.stmt) -> int:
    def is_check(node: ast.AST) -> bool:
        is_call = isinstance(node, ast.Call) and "assert" in dotted(node.func)
        return is_call or isinstance(node, ast.Assert)

    count = sum(map(is_check, ast.walk(statement)))
    return count * CHECKS_FOR_MORE if isinstance(statement, ast.For) else count


class KeyExaminer(Examiner):
    """Judges by the key, in this process. Only a program that passes `first` meets all `cases`."""

    def __init__(
        self,
        run: Callable[[Variants], Any],
        check: Variants,
        question: Question,
        cases: Sequence[Case],
        first: Case,
    ) -> None:
        self._question, self._cases, self._first = question, cases, first
        super().__init__(run, replace(check, probe=self._probe([first])))
        self._whole_steps = check.most_steps * len(cases)
        self._exact = [numbers_in(question.given_by(question.reference, first).value)]
        if not question.is_called:  # many sums give a number such as 1/4 or 12
            (right,) = self._exact
            self.most_guesses = 0 if right is None or all(map(is_round, right.flat[:3])) else 2
        self._known: dict[Hashable, tuple[bool, float]] = {}
        listed = (question.given_by(each.wrong, first) for each in question.possible_mistakes)
        self._listed = {_fingerprint(given.value) for given in listed}

    def _probe(self, cases: Sequence[Case]) -> Probe:
        question = self._question
        calls = [case.args for case in cases] if question.is_called else None
        return Probe(question.name, calls, question.adapter)

    def _accept_model(self, result: VariantResult) -> bool:
        self._exact += map(numbers_in, result.values)
        return self._is_right([self._first], result)

    def examine(self, programs: Sequence[Program]) -> list[Performance]:
        performances = [
            self._performance(result) for result in self._results(programs, self._check)
        ]
        for place, performance in enumerate(performances):
            if performance.passes and self._cases[1:]:
                if self._is_right(self._cases, self._on_all_cases(programs[place])):
                    break
                performances[place] = performance._replace(passes=False, merit=0.7)
        return performances

    def _on_all_cases(self, program: Program) -> VariantResult:
        whole = replace(self._check, probe=self._probe(self._cases), most_steps=self._whole_steps)
        return self._results([program], whole)[0]

    def mistake_in(self, program: Program) -> Mistake | None:
        result = self._on_all_cases(program)
        if len(result.errors) < len(self._cases) or any(result.errors):
            return None
        if len(set(map(_fingerprint, result.values))) == 1 < len(self._cases):
            return None  # many slips give one result on every case
        mistake = self._question.judge(self._cases, list(map(Attempt, result.values))).mistake
        is_exact = _fingerprint(result.values[0]) in self._listed
        return mistake if self._question.is_called or is_exact else None

    def _is_right(self, cases: Sequence[Case], result: VariantResult) -> bool:
        given = list(map(Attempt, result.values, result.errors))
        return len(given) == len(cases) and not any(
            map(partial(fault_in, self._question), cases, given)
        )

    def _performance(self, result: VariantResult) -> Performance:
        if not result.errors or result.errors[0]:
            merit = 0.1 if result.errors else 0
            behaviour: Hashable = (*result.errors, result.raised_at)
            return Performance(
                False, merit, behaviour, result.suspects, result.raised_at, *result.errors
            )
        behaviour = _fingerprint(result.values[0])
        if behaviour not in self._known:
            self._known[behaviour] = self._judged(result.values[0])
        passes, merit = self._known[behaviour]
        return Performance(passes, merit + 0.05 * (behaviour in self._listed), behaviour)

    def _judged(self, value: Any) -> tuple[bool, float]:
        if fault := fault_in(self._question, self._first, Attempt(value)):
            return False, 0.2 if fault.status == Status.UNREADABLE else 0.4
        # Among hundreds of edits, one lands within the tolerance of a single number by chance.
        is_exact = any(is_exactly(numbers_in(value), right) for right in self._exact)
        return self._question.is_called or is_exact, 0.4


def fault_in(question: Question, case: Case, given: Attempt) -> Fault | None:
    """Judge a made-up result or case, which may be one that the key's author never expected."""
    try:
        return question.fault(case, given)
    except Exception:
        return Fault(Status.UNDECIDED, "")


def is_round(number: float) -> bool:
    """Tell whether a number is a ratio of two small whole numbers."""
    near = Fraction(number).limit_denominator(12) if np.isfinite(number) else Fraction(0)
    return abs(near.numerator) <= 20 and abs(near - number) < EXACT


def is_exactly(one: np.ndarray | None, other: np.ndarray | None) -> bool:
    if one is None or other is None or one.shape != other.shape:
        return False
    return bool(np.all(abs(one - other) <= EXACT * abs(other).max(initial=0)))


def numbers_in(value: Any) -> np.ndarray | None:
    """Return a result as an array with no spare axes, or None if it is not made of numbers."""
    return None if value is None else safely(lambda x: np.asarray(x, float).squeeze(), value)


def _fingerprint(value: Any) -> Hashable:
    numbers = None if isinstance(value, str) else numbers_in(value)
    return repr(value) if numbers is None else (numbers.shape, numbers.round(12).tobytes())
