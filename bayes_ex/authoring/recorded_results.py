"""Works out, from the key, the results with which the kit diagnoses an answer offline.

Students get them. So no marked value may be among them, as a right result or as a mistake's.
"""

import json
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from typing import Any

import numpy as np

from ..kit.forms import Numbers
from ..kit.identity import PRACTICE_VERSION, Identity, numbers_of
from ..kit.recorded import is_alike, reads_as
from ..kit.result_changes import safely
from ..notebooks.assignment import Assignment
from ..notebooks.assignment_numbers import AssignmentNumbers
from ..notebooks.self_check import check_options
from ..notebooks.template import Template
from ..questions import Attempt, Case, Choice, Function, Key, Mistake, Question, Random, Value
from ..questions.value_text import literal, shown
from .leak_checks import concealed, squeezed

Record = dict[str, Any]

EXAMPLE = ("example", "gives", "within")  # the options of a self-check that describe one
CASES_PER_PART = 2
LONGEST = 30_000  # characters, of one case's arguments or result
RIVALS = 5  # how many students' numbers a practice value is tried on
FORMULA = re.compile(r"\$(\S[^$]*(?<! ))\$")  # a check's message is plain text
NUMBER = re.compile(r"(\d*\.\d+|\d+)(%?)")


class RecordedResults:
    """The records of one notebook's questions, by their names."""

    def __init__(self, assignment: Assignment, template: Template, key: Key) -> None:
        self._template = template
        numbers = AssignmentNumbers.of(template.cells, assignment.modules, lambda: key)
        self._names = numbers.imported if numbers else {}
        self._asked = {cell.keyed: cell for cell in template.cells if cell.keyed}
        self._questions = [
            question for name, question in key.questions.items() if name in self._asked
        ]

    def examples(self) -> dict[str, Record]:
        """Return what each function's mistakes give on its self-check's worked example."""
        records = {}
        for question in filter(_is_plain_function, self._questions):
            # The example may use the notebook's own names, or be for another adapter.
            with suppress(Exception), numbers_of(None):
                given = check_options(self._asked[question.name].source, EXAMPLE, self._names)
                case = Case(tuple(given["example"]))
                right = _plain(question, question.given_by(question.reference, case))
                if is_alike(question.form, given["gives"], right, (given.get("within", 1e-3), 0)):
                    mistakes = self._mistakes(question, [case])
                    # Too many slips give 0 or 1 for one example to tell them apart.
                    telling = [each for each in mistakes if each["gives"] not in ([0], [1])]
                    records[question.name] = {"tolerance": _within(question), "mistakes": telling}
        return records

    def practice(self) -> dict[str, Record]:
        """Return the right and the mistaken results of each question that can be practised."""
        records = {}
        for question in self._questions:
            # The key may fail on the practice numbers, or give what cannot be written out.
            with suppress(Exception), numbers_of(identity := Identity(version=PRACTICE_VERSION)):
                if cases := self._practice_cases(question, identity):
                    records[question.name] = self._record(question, cases)
        return records

    def _practice_cases(self, question: Question, identity: Identity) -> list[Case]:
        # Knowing that an option is right, or wrong, for any numbers says too much about a choice.
        if isinstance(question, Choice | Random) or question.through:
            return []
        if isinstance(question, Function):
            cases = self._fresh_cases(question)
            return cases if not identity.read or _has_own_numbers(identity) else []
        cases = question.cases(0)
        if not _has_own_numbers(identity):
            return []
        right = question.given_by(question.reference, cases[0])
        return [] if _suits_students(question, right) else cases

    def _fresh_cases(self, question: Function) -> list[Case]:
        """Draw cases that are not the class's hidden ones, and do not give a marked value."""
        seen = {literal(case.args) for case in question.cases(0) if case.shared}
        rng, cases = np.random.default_rng(2), []
        for part in question.parts:
            for _ in range(CASES_PER_PART if part.draw else 0):
                case = Case(tuple(part.draw(rng)), part.name)  # type: ignore[misc]
                text = literal(case.args)
                right = _plain(question, question.given_by(question.reference, case))
                is_short = max(len(text), len(repr(right))) <= LONGEST
                if is_short and text not in seen and _is_code(text) and not self._is_marked(right):
                    cases.append(case)
                seen.add(text)
        return cases

    def _record(self, question: Question, cases: Sequence[Case]) -> Record:
        parts = getattr(question, "parts", ())
        written = []
        for case in cases:
            right = _plain(question, question.given_by(question.reference, case))
            if question.fault(case, Attempt(right)):
                raise ValueError("the right result does not survive being written out")
            args = literal(case.args) if question.is_called else None
            call = f"{question.name}({', '.join(map(literal, case.args))})"
            written.append({"args": args, "call": call, "right": right, "shown": shown(right)})
        return {
            "cases": written,
            "tolerance": _within(question),
            "mistakes": self._mistakes(question, cases),
            "is_unique": type(question) in (Value, Function)
            and not any(each.verify for each in (question, *parts)),
            "keeps_arguments": bool(getattr(question, "keeps_arguments", 0)),
            "untried": [p.name for p in parts if all(case.part != p.name for case in cases)],
        }

    def _mistakes(self, question: Question, cases: Sequence[Case]) -> list[Record]:
        records: list[Record] = []
        for mistake in question.possible_mistakes:
            with suppress(Exception):  # one that raises, or gives no plain data, has no result
                attempts = [question.given_by(mistake.wrong, case) for case in cases]
                gives = [_plain(question, given) for given in attempts]
                is_wrong = any(map(question.fault, cases, attempts))
                if is_wrong and len(repr(gives)) <= LONGEST * len(cases):
                    records += self._unless_revealing(mistake, gives)
        return records

    def _unless_revealing(self, mistake: Mistake, gives: list[Any]) -> Iterator[Record]:
        """A mistake, such as keeping an earlier question's number, can give a marked value."""
        text = mistake.explanation
        told = [float(n) / (100 if percent else 1) for n, percent in NUMBER.findall(text)]
        is_quoted = any(line in squeezed(text) for line in self._model_lines)
        if not is_quoted and not any(map(self._is_marked, [*gives, *told])):
            plain = FORMULA.sub(
                lambda found: found[1].replace(r"\mid", "|").replace("\\", ""), text
            )
            yield {"name": mistake.name, "explanation": plain, "gives": gives}

    def _is_marked(self, value: Any) -> bool:
        size = safely(np.size, value)
        alike = ((q, right) for q, right in self._marked if right.size == size)
        return any(reads_as(q.form, value, right, _within(q)) for q, right in alike)

    @cached_property
    def _marked(self) -> list[tuple[Question, Any]]:
        """The values that are marked, for the class or with the default numbers."""
        marked: list[tuple[Question, Any]] = []
        for question in self._questions:
            if (
                isinstance(question, Value)
                and isinstance(question.form, Numbers)
                and not question.through
            ):
                with suppress(Exception), numbers_of(Identity()):
                    marked.append((question, question.form.read(question.right)))
        return marked

    @cached_property
    def _model_lines(self) -> list[str]:
        answers = (c for c in self._template.cells if c.is_answer and c.cell_type == "code")
        lines = (squeezed(line) for cell in answers for line in concealed(cell).splitlines())
        return [bare for line in lines if len(bare := line.removeprefix("return")) >= 15]


def _has_own_numbers(identity: Identity) -> bool:
    """Say whether the numbers that have been read are ones that no student has."""
    return any(group.sets_practice_apart(names) for group, names in identity.read.items())


def _is_plain_function(question: Question) -> bool:
    return isinstance(question, Function) and not (isinstance(question, Random) or question.through)


def _suits_students(question: Question, right: Attempt) -> bool:
    """Say whether the practice value would earn the marks, as when the numbers hardly move it."""
    passes = []
    # These are ids, since a version may repeat the practice numbers, which no id gets.
    for identity in (Identity(), *(Identity("trial", str(n)) for n in range(RIVALS))):
        with numbers_of(identity):
            passes.append(not question.fault(question.cases(0)[0], right))
    return any(passes)


def _within(question: Question) -> tuple[float, float]:
    return question.tolerance, question.relative


def _plain(question: Question, given: Attempt) -> Any:
    """Return a result as JSON will give it back."""
    if given.error or given.value is None:
        raise ValueError("there is no result")
    return json.loads(json.dumps(question.form.to_plain(given.value), default=lambda v: v.tolist()))


def _is_code(text: str) -> bool:
    """Say whether written-out arguments can be run again, as a function among them cannot."""
    return not re.search(r"<|\b(?!np\.|pd\.)(?<![.\w])[A-Za-z_]\w*\(", text)
