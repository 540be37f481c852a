"""These plain values are what is compared."""

from dataclasses import dataclass, field

SOLUTION = "solution"


@dataclass(frozen=True)
class ComparedAnswer:
    text: str
    wrong: str = ""  # equal for answers that go wrong alike, in a way that the key does not list
    got: str = ""  # what such an answer gave


@dataclass(frozen=True, eq=False)
class Work:
    """A work is one person's answers, by question. Only this term's students are reported."""

    name: str
    answers: dict[str, ComparedAnswer]
    is_current: bool = True


@dataclass(frozen=True)
class Handout:
    """The instructor wrote this: the questions, what was supplied, and the model answers."""

    is_code: dict[str, bool]  # for each question
    solution: Work
    supplied: set[int] = field(default_factory=set)  # fingerprints
