"""An assignment's key: its questions, judged in the order of the notebook."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from .question import Attempt, Case, Question, Verdict


@dataclass(frozen=True)
class Written:
    """Writing or a plot, for a TA. The rubric's items are pairs of points and what earns them."""

    name: str
    rubric: Sequence[tuple[float, str]]


@dataclass(frozen=True)
class Key:
    questions: Mapping[str, Question] = field(default_factory=dict)
    written: Mapping[str, Written] = field(default_factory=dict)
    warm_up: str = ""

    @classmethod
    def from_source(cls, source: str, filename: str) -> "Key":
        """Run a key file, and gather the questions that it assigns to names."""
        names: dict[str, Any] = {"__name__": "key"}
        exec(compile(source, filename, "exec"), names)
        return cls(
            {q.name: q for q in names.values() if isinstance(q, Question)},
            {q.name: q for q in names.values() if isinstance(q, Written)},
            names.get("WARM_UP", ""),
        )


@dataclass
class Marker:
    """Judges one notebook's answers in turn, and charges each named mistake once."""

    carried: dict[str, Any] = field(default_factory=dict)
    charged: dict[str, str] = field(default_factory=dict)

    def weigh(
        self, question: Question, cases: Sequence[Case], attempts: Sequence[Attempt]
    ) -> Verdict:
        verdict = question.judge(cases, attempts, self.carried)
        if not verdict.mistake or verdict.mistake.name not in self.charged:
            return verdict
        first = self.charged[verdict.mistake.name]
        message = f"{verdict.message} This has already been counted at `{first}`."
        return replace(verdict, status="follow-through", credit=1, message=message)

    def accept(self, question: Question, verdict: Verdict) -> None:
        if verdict.carried is not None:
            self.carried[question.name] = verdict.carried
        if verdict.mistake:
            self.charged.setdefault(verdict.mistake.name, question.name)
