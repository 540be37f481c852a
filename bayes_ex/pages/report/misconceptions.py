"""Wrong answers are grouped into the misconceptions that students share."""

import builtins
from collections import Counter
from collections.abc import Sequence, Set
from dataclasses import dataclass, field
from functools import cached_property

from ...notebooks.python_code import analyse
from ...results import Cause, Result, Status
from .disguise import example
from .question_stats import QuestionStats, has_full_marks

FEWEST_UNNAMED = 3  # two equal wrong answers are too often a coincidence
UNJUDGED = {
    Status.UNREADABLE: (
        "An answer that could not be read",
        "It is not of the form that was asked for. Check that the prompt makes the form plain.",
    ),
    Status.STOPPED: ("Code that did not finish", "It ran into a limit on time or on memory."),
}


@dataclass
class Misconception:
    name: str  # empty for a shared wrong result that the key does not know
    words: Set[str] = field(repr=False)
    students: set[str] = field(default_factory=set)
    seen: list[tuple[QuestionStats, Result]] = field(default_factory=list)

    @property
    def shared(self) -> bool:
        """A mistake is put on show only if several students made it."""
        return len(self.students) > 1

    @property
    def labels(self) -> list[str]:
        return list(dict.fromkeys(stats.label for stats, _ in self.seen))

    @cached_property
    def typical(self) -> list[tuple[QuestionStats, Result]]:
        """These are its answers to the question where it most often cost marks.

        A function is preferred to a value, because its code shows the mistake.
        """
        charged = [
            each for each in self.seen if each[1].status != Status.FOLLOW_THROUGH
        ] or self.seen
        charged = [each for each in charged if each[1].call] or charged
        [(label, _)] = Counter(stats.label for stats, _ in charged).most_common(1)
        return [(stats, result) for stats, result in charged if stats.label == label]

    @property
    def explanation(self) -> str:
        return next(c.explanation for c in _causes(self.typical[0][1]) if c.name == self.name)

    @cached_property
    def example(self) -> str:
        cells = self.typical[0][0].question.answers
        asked = frozenset().union(*(analyse(cell.source).binds for cell in cells))
        return example([result.answer for _, result in self.typical], self.words, asked)


def misconceptions(questions: Sequence[QuestionStats], words: Set[str]) -> list[Misconception]:
    """Return the class's misconceptions, the most common first."""
    found: dict[tuple[str, ...], Misconception] = {}
    for stats in questions:
        for student, mark in stats.marks.items():
            overridden = mark.manual is not None and has_full_marks(mark)
            if mark.status == Status.RIGHT or overridden or not (result := mark.result):
                continue
            for cause in _causes(result):
                place = (stats.label, stats.question.id) if cause.is_local else ()
                key = (cause.name or result.signature, *place)
                shared = found.setdefault(key, Misconception(cause.name, words))
                shared.students.add(student)
                shared.seen.append((stats, result))
    kept = [each for each in found.values() if each.name or len(each.students) >= FEWEST_UNNAMED]
    return sorted(kept, key=lambda each: -len(each.students))


def _causes(result: Result) -> Sequence[Cause]:
    """Say why an answer lost marks, in words that cannot quote a student."""
    if result.mistake:
        return [Cause(result.mistake, result.message)]
    if result.causes:
        return result.causes
    if result.status == Status.ERROR:
        kind = result.got.partition(":")[0]
        name = f"An error: `{kind}`" if kind in vars(builtins) else "An error"
        return [Cause(name, "The code raised an error, so it gave no result.", is_local=True)]
    if result.status in UNJUDGED:
        return [Cause(*UNJUDGED[result.status], is_local=True)]
    is_wrong = result.signature and result.status in (Status.WRONG, Status.PARTIAL)
    return [Cause("", "", is_local=True)] if is_wrong else []
