"""This estimates whether one marker gives less than the others do for the same questions.

Answers that are the same count once, since they took one judgement. The interval is Welch's, taken
over the questions, and widened so that all markers' intervals hold together 95 times in 100.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean

from ..gradebook import marks
from ..gradebook.graded_answers import graded_answers
from ..gradebook.teaching_assistants import assignee, invited
from ..results import Status
from . import student_work
from .desk import Desk
from .fragments import render
from .question_lookup import registered_questions

FEWEST = 5  # answers to a question, from the marker and from the others, for it to count
RISK = 0.05
# This is added to each sum of squares, so that a few equal marks do not pass for certainty.
DOUBT = 0.25

Shares = Mapping[str, Sequence[float]]  # of one question's points, by marker


@dataclass(frozen=True)
class Strictness:
    marker: str
    answers: int
    mean: float
    difference: float | None = None  # from the others, as a share of the points
    margin: float = math.inf


def compare_markers(questions: Sequence[Shares]) -> list[Strictness]:
    markers = sorted({marker for shares in questions for marker in shares})
    # Two markers make one comparison.
    risk = RISK / (len(markers) if len(markers) > 2 else 1)
    return [_strictness(marker, questions, risk) for marker in markers]


def _strictness(marker: str, questions: Sequence[Shares], risk: float) -> Strictness:
    from scipy.special import stdtrit

    sides = [
        (shares.get(marker, ()), [x for name in shares if name != marker for x in shares[name]])
        for shares in questions
    ]
    given = [share for own, _ in sides for share in own]
    if not (sides := [pair for pair in sides if min(map(len, pair)) >= FEWEST]):
        return Strictness(marker, len(given), fmean(given))
    weights = [1 / (1 / len(own) + 1 / len(rest)) for own, rest in sides]
    difference = fmean([fmean(own) - fmean(rest) for own, rest in sides], weights)
    parts = [
        ((weight / sum(weights)) ** 2 * _variance_of_mean(side), len(side) - 1)
        for weight, pair in zip(weights, sides, strict=True)
        for side in pair
    ]
    variance = sum(part for part, _ in parts)
    freedom = variance**2 / sum(part**2 / degrees for part, degrees in parts)
    margin = float(stdtrit(freedom, 1 - risk / 2)) * math.sqrt(variance)
    return Strictness(marker, len(given), fmean(given), difference, margin)


def _variance_of_mean(shares: Sequence[float]) -> float:
    mean, count = fmean(shares), len(shares)
    return (DOUBT + sum((share - mean) ** 2 for share in shares)) / (count - 1) / count


def comparison(desk: Desk, assignment: str) -> str:
    """Render the table of markers, and how much each TA has left of their share."""
    book, questions, left = desk.book, [], Counter[str]()
    tas = invited(book)
    for asked in registered_questions(book, assignment):
        with book.snapshot():
            graded = graded_answers(book, "cell_id", [asked.id])
            answers = marks.answers(book, "cell_id", [asked.id])
        judgements: defaultdict[str, dict[tuple[str, float], float]] = defaultdict(dict)
        for answer in answers:
            own, score = graded[answer.id], answer.decision.score
            if own.result.status != Status.WRITTEN:
                continue
            content = student_work.content(asked.question, own).digest
            if score is not None and answer.points:
                judgements[answer.marker][content, score] = score / answer.points
            elif score is None and tas and not own.excused:
                left[assignee(tas, asked.id, content)] += 1
        questions.append({marker: list(own.values()) for marker, own in judgements.items()})
    return render("markers.html", rows=compare_markers(questions), fewest=FEWEST, left=left)
