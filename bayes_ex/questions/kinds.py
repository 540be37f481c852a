"""The kinds of question. They differ in their cases, and in what counts as right."""

import re
import zlib
from collections.abc import Callable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from ..kit.forms import Form
from ..results import Status
from .evidence import Attempt, Case, Fault, Mistake, Verdict, attempt
from .question import KEEPS_ARGUMENTS, Question, Verify, parameters
from .value_text import literal

Args = tuple[Any, ...]
FEWEST_DRAWS = 10  # a statistical test of fewer accepts almost anything


@dataclass(eq=False)
class Value(Question):
    """A variable's value. `reference` takes the answers to the questions that it `follows`.

    With `held_out`, it is judged on data that students must not learn, and a try does not mark it.
    """

    _: KW_ONLY
    follows: Sequence[Question] = ()
    held_out: bool = False
    # Right to three decimals, however the third was rounded.
    tolerance: float = 6e-4

    @property
    def right(self) -> Any:
        return self.kept("right", lambda: self.given({}))

    @property
    def possible_mistakes(self) -> list[Mistake]:
        """A personal mistake returns None for the numbers with which it does not arise."""
        if not self.personal:
            return self.mistakes
        given = ((mistake, self.given_by(mistake.wrong, self._case)) for mistake in self.mistakes)
        return [mistake for mistake, wrong in given if wrong.error or wrong.value is not None]

    def given(self, carried: Mapping[str, Any]) -> Any:
        """The value that follows from earlier answers, right or `carried`."""
        earlier = [carried.get(q.name, _right_answer(q)) for q in self.follows]
        return self.reference(*earlier)

    def cases(self, seed: int) -> list[Case]:
        return [self._case]

    @property
    def _case(self) -> Case:
        return self.kept("case", lambda: Case(known={self.reference: Attempt(self.right)}))

    def carry(self, mistake: Mistake, attempts: Sequence[Attempt]) -> Any:
        return self._finite(attempts[0])

    def judge(
        self, cases: Sequence[Case], attempts: Sequence[Attempt], carried: Mapping[str, Any] = {}
    ) -> Verdict:
        verdict = super().judge(cases, attempts)
        slips = [question.name for question in self.follows if question.name in carried]
        if verdict.credit == 1 or not slips:
            return verdict
        answer = self._finite(attempts[0])
        follows = self._finite(attempt(lambda: self.given(carried), ()))
        if answer is None or follows is None or not self.same(answer, follows):
            return verdict
        message = (
            f"This is not the right value, but it follows from your answer to `{slips[0]}`, "
            "where the mistake has already been counted."
        )
        return replace(
            verdict,
            status=Status.FOLLOW_THROUGH,
            credit=1,
            message=message,
            mistake=None,
            carried=answer,
        )


def _right_answer(question: Question) -> Any:
    return question.right if isinstance(question, Value) else question.reference


class Property(Value):
    """Any value that `verify` accepts. `reference` gives one example."""

    def __init__(
        self, name: str, form: Form, reference: Callable[[], Any], *, verify: Verify, **rest: Any
    ) -> None:
        super().__init__(name, form, reference, verify=verify, **rest)


@dataclass(frozen=True)
class Part:
    """A part of a function's credit, which it earns if all the part's cases pass.

    Args:
        name: What the student is told that the part is about.
        draw: Makes one case's arguments from a random generator.
        fixed: The arguments of cases that are always tried.
        weight: The part's share of the points, relative to the others.
        shared: How many cases are drawn once for the class.
        personal: How many are drawn for each student.
        verify: Judges its cases in place of the question, as when it is about a piece of a result.
    """

    name: str
    draw: Callable[[np.random.Generator], Args] | None = None
    _: KW_ONLY
    fixed: Sequence[Args] = ()
    weight: float = 1
    shared: int = 2
    personal: int = 3
    verify: Verify | None = None


@dataclass(eq=False)
class Function(Question):
    """A function that is called on the cases of each of its `parts`.

    `keeps_arguments` is the weight of a further part, for leaving the arguments unchanged.
    """

    parts: Sequence[Part]
    _: KW_ONLY
    keeps_arguments: float = 0

    is_called = True

    @cached_property
    def weights(self) -> Mapping[str, float]:
        tidy = {KEEPS_ARGUMENTS: self.keeps_arguments} if self.keeps_arguments else {}
        return {part.name: part.weight for part in self.parts} | tidy

    def cases(self, seed: int) -> list[Case]:
        return [*self.kept("shared", self._shared), *self._drawn([1, seed], shared=False)]

    def _verify_for(self, case: Case) -> Verify | None:
        own = (part.verify for part in self.parts if part.name == case.part)
        return next(own, None) or self.verify

    def _shared(self) -> list[Case]:
        fixed = [Case(tuple(args), part.name) for part in self.parts for args in part.fixed]
        return [*fixed, *self._drawn([0], shared=True)]

    def _drawn(self, entropy: list[int], shared: bool) -> list[Case]:
        rng = np.random.default_rng([zlib.crc32(self.name.encode()), *entropy])
        return [
            Case(tuple(part.draw(rng)), part.name, shared)
            for part in self.parts
            if part.draw
            for _ in range(part.shared if shared else part.personal)
        ]

    def describe(self, case: Case) -> str:
        if not case.written:
            pairs = zip(parameters(self.reference), case.args, strict=False)
            arguments = ", ".join(f"{name}={literal(value)}" for name, value in pairs)
            case.written = self.name + (
                f", tried with {arguments}" if self.through else f"({arguments})"
            )
        return case.written

    def carry(self, mistake: Mistake, attempts: Sequence[Attempt]) -> Any:
        return mistake.wrong


class Random(Function):
    """A random procedure. `verify` is a statistical test, and each mistake has a `when`."""

    def _explains(
        self,
        mistake: Mistake,
        tried: Mapping[Case, Attempt],
        faults: Mapping[Case, Fault],
        passed: Sequence[str],
    ) -> bool:
        """A handful of numbers shows a mistake only if that mistake gives just as few."""
        if not super()._explains(mistake, tried, faults, passed):
            return False
        return not faults or any(
            (size := np.size(self._finite(tried[case]))) >= FEWEST_DRAWS
            or size == np.size(self._finite(self.given_by(mistake.wrong, case)))
            for case in faults
        )

    def expectation(self, case: Case) -> str:
        return ""

    def signature(self, tried: Mapping[Case, Attempt], faults: Mapping[Case, Fault]) -> str:
        # No two runs return the same, so answers are grouped by what is wrong with them.
        return re.sub(r"[-\d.,]+", "", next((fault.message for fault in faults.values()), ""))
