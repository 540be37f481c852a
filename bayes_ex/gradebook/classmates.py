"""Flags what shows only after grading: a shared id, a classmate's numbers, a void's effect."""

import json
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from ..results import Flag, Status
from ..terminal import listed
from .connection import Gradebook
from .serialisers import dump_flags, load_flags
from .standings import FROM_NOTEBOOKS
from .void_questions import uncharged_mistakes

NUMBER = re.compile(r"-?\d+\.?\d*(?:e[-+]\d+)?")
TELLING_DIGITS = 5  # so many do not agree by chance
FEW_VALUES = 20  # among so few right values, three digits seldom do
SHARED_ID = "Another student's notebook has the same id in the cell `me`."
SUITS_CLASSMATE = "`{}` is right for a classmate's numbers, and not for this student's own."
ASK = "It may be a slip or chance, so ask before you conclude anything. The marks stand."


class PersonalAnswer(NamedTuple):
    notebook: str  # the row in submitted_notebook
    student: str
    question: str
    typed_id: str
    status: str
    mistake: str
    got: str
    expected: str


def compare_classmates(book: Gradebook, assignment: str) -> list[str]:
    """Bring those flags up to date, and return the students for whom they changed."""
    changed = []
    with book.transaction():
        found: defaultdict[str, list[Flag]] = defaultdict(list)
        answers = _personal_answers(book, assignment)
        uncharged = uncharged_mistakes(book, assignment)
        for notebook, flag in (*_shared_ids(answers), *_borrowed_numbers(answers), *uncharged):
            found[notebook].append(flag)
        for notebook, student, stored in book.run(
            f"""SELECT sn.id, sa.student_id, b.flags {FROM_NOTEBOOKS}
                JOIN bx_notebook b ON b.id = sn.id WHERE a.name = ?""",
            assignment,
        ).fetchall():
            before = load_flags(stored)
            flags = [flag for flag in before if not flag.is_classwide] + found[notebook]
            if flags != before:
                _store(book, notebook, flags, before)
                changed.append(student)
    return changed


def _store(book: Gradebook, notebook: str, flags: list[Flag], before: list[Flag]) -> None:
    """Flags that a person has cleared stay cleared, unless there is a new reason."""
    is_new = bool({flag.reason for flag in flags} - {flag.reason for flag in before})
    book.run(
        "UPDATE bx_notebook SET flags = ?, cleared = cleared AND NOT ? WHERE id = ?",
        *(dump_flags(flags), is_new, notebook),
    )


def _personal_answers(book: Gradebook, assignment: str) -> list[PersonalAnswer]:
    paths = ", ".join(f"'$.{name}'" for name in PersonalAnswer._fields[2:])
    rows = book.run(
        f"""SELECT sn.id, sa.student_id, json_extract(r.result, {paths}) {FROM_NOTEBOOKS}
            JOIN grade g ON g.notebook_id = sn.id JOIN bx_result r ON r.id = g.id
            WHERE a.name = ? AND json_extract(r.result, '$.typed_id') != ''""",
        assignment,
    )
    left_out = book.course.left_out
    return sorted(PersonalAnswer(id, s, *json.loads(r)) for id, s, r in rows if s not in left_out)


def _shared_ids(answers: Sequence[PersonalAnswer]) -> Iterator[tuple[str, Flag]]:
    students = defaultdict(set)
    for answer in answers:
        students[answer.typed_id].add(answer.student)
    for notebook, student, typed in dict.fromkeys(
        (a.notebook, a.student, a.typed_id) for a in answers
    ):
        if len(students[typed]) > 1:
            others = listed(sorted(students[typed] - {student}), most=3)
            step = f"They have the same numbers as {others}. Ask whose id it is. The marks stand."
            yield notebook, Flag(SHARED_ID, step, is_classwide=True)


def _borrowed_numbers(answers: Sequence[PersonalAnswer]) -> Iterator[tuple[str, Flag]]:
    """Yield flags for wrong values that are a classmate's right ones, beyond likely chance."""
    right: defaultdict[str, defaultdict[str, set[str]]] = defaultdict(lambda: defaultdict(set))
    for answer in answers:
        right[answer.question][answer.expected].add(answer.student)
    owners = {
        answer: {
            student
            for value, students in right[answer.question].items()
            if _agree(answer.got, value)
            for student in students - {answer.student}
        }
        for answer in answers
        if answer.status == Status.WRONG and not answer.mistake and _digits(answer.got) >= 2
    }
    pairs = Counter((answer.student, owner) for answer in owners for owner in owners[answer])
    for answer, students in owners.items():
        is_rare = len(right[answer.question]) <= FEW_VALUES and _digits(answer.got) >= 3
        repeated = {student for student in students if pairs[answer.student, student] > 1}
        is_telling = is_rare or _digits(answer.got) >= TELLING_DIGITS
        if named := repeated or (students if is_telling else None):
            reason = SUITS_CLASSMATE.format(answer.question.removesuffix("_check"))
            step = f"It is right for {listed(sorted(named), most=3)}. {ASK}"
            yield answer.notebook, Flag(reason, step, answer.question, is_classwide=True)


def _agree(got: str, expected: str) -> bool:
    """Say whether `got` is `expected`, perhaps rounded to three decimals or more."""
    ours, theirs = _numbers(got), _numbers(expected)
    return len(ours) == len(theirs) and all(
        abs(a - b) <= slack for (a, slack), (b, _) in zip(ours, theirs, strict=True)
    )


@lru_cache(maxsize=4096)  # each wrong value meets every classmate's right one
def _numbers(text: str) -> list[tuple[float, float]]:
    """Return each number in `text`, with how far rounding may have moved it."""
    return [
        (float(number), 0 if "e" in number else 0.51 / 10 ** max(len(number.partition(".")[2]), 3))
        for number in NUMBER.findall(text)
    ]


def _digits(text: str) -> int:
    """Count the significant digits of all the numbers in `text`."""
    return sum(len(re.sub(r"e.*|\D", "", number).strip("0")) for number in NUMBER.findall(text))
