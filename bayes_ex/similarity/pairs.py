"""The evidence of all questions is added up, and gives the pairs that are reported."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np

from . import evidence
from .evidence import Array, FingerprintTable, Keys
from .fingerprints import Fingerprints
from .works import ComparedAnswer, Handout, Work

THRESHOLD = 6.5  # names at most 1% of honest students in both halves of benchmarks/similarity.py
PUBLISHED = 2  # the log odds that a whole copy is of the solution, which anyone can get
A_FEW, NEARLY_ALL = 2.5, 0.95  # a copier takes about that many answers, or that share of them
MOST_PARTNERS = 10  # for each work, so that a ring of hundreds gives no millions of pairs
BLOCK = 250_000  # pairs that are scored at a time
BLANK = ComparedAnswer("")


@dataclass(frozen=True)
class SharedAnswer:
    question: str
    evidence: float
    others: int  # how many third parties come as close, or have their wrong result
    is_same_wrong: bool


@dataclass(frozen=True)
class SimilarPair:
    student: Work
    other: Work
    score: float
    shared: tuple[SharedAnswer, ...]


class QuestionTables:
    """These are the tables of one question. The solution's row is the last."""

    def __init__(self, question: str, works: Sequence[Work], handout: Handout) -> None:
        self.question, self.is_code = question, handout.is_code[question]

        @cache
        def keys(text: str) -> tuple[Keys, Keys]:
            found = Fingerprints(text, self.is_code)
            substance = found.substance.keys() - handout.supplied
            both = substance | (found.surface.keys() - handout.supplied)
            # Unlike sets, arrays take little room and give the garbage collector no work.
            return np.fromiter(substance, np.int64), np.fromiter(both, np.int64)

        answers = [work.answers.get(question, BLANK) for work in [*works, handout.solution]]
        self.keys = [keys(answer.text) for answer in answers]
        self.wrong = FingerprintTable(
            [np.array([hash(a.wrong)] if a.wrong else [], np.int64) for a in answers], 1
        )
        self.wrong.size = max(len(works) - 2, 0)
        self.has_wrong = any(answer.wrong for answer in answers)
        self.tables: list[FingerprintTable] = []
        self.is_solution = False

    def compare_with(self, solution: bool) -> None:
        """What classmates share with the solution is no evidence that they saw each other's."""
        ignored = [] if solution else self.keys[-1][1].tolist()
        weight = (evidence.NATURAL if self.is_code else 1) if solution else None
        self.is_solution = solution
        self.tables = [
            FingerprintTable([keys[view] for keys in self.keys], weight, ignored)
            for view in range(1 + self.is_code)
        ]

    def score(self, rows: slice) -> "QuestionScore":
        overlaps = [table.overlap(rows) for table in self.tables]
        if self.is_code:
            ratio: Array = (evidence.code_ratio(overlaps[0]) + evidence.code_ratio(overlaps[1])) / 2
        else:
            ring = np.inf if self.is_solution else evidence.RING
            ratio = evidence.writing_ratio(overlaps[0], ring)
        wrong = self.wrong.overlap(rows) if self.has_wrong else None
        if wrong:
            ratio = evidence.with_wrong_results(ratio, wrong)
        common = evidence.length_ratio(overlaps[0])
        return QuestionScore(self.question, ratio, common, overlaps, wrong)


@dataclass(frozen=True)
class QuestionScore:
    question: str
    ratio: Array
    ratio_if_common: Array  # where nearly everything matches, even common answers count
    overlaps: list[evidence.Overlap]
    wrong: evidence.Overlap | None

    def shared(self, at: tuple[int, int]) -> SharedAnswer | None:
        ratio = float(max(self.ratio[at], self.ratio_if_common[at]))
        if ratio < 1.2:
            return None
        wrong = [self.wrong] if self.wrong and self.wrong.share[at] else []
        others = min(int(each.others[at]) for each in wrong or self.overlaps if each.amount[at])
        return SharedAnswer(self.question, np.log(ratio), others, bool(wrong))


def similar_pairs(
    works: Sequence[Work], handout: Handout, threshold: float = THRESHOLD
) -> list[SimilarPair]:
    """Return the pairs that score above the threshold, the highest first."""
    tables = [QuestionTables(question, works, handout) for question in handout.is_code]
    everyone = [*works, handout.solution]
    best: dict[frozenset[int], SimilarPair] = {}
    for row, column, score, shared in _matches(tables, everyone, threshold) if tables else ():
        first, second = sorted((row, column), key=lambda at: (not everyone[at].is_current, at))
        known = best.get(key := frozenset((row, column)))
        if known is None or score > known.score:
            best[key] = SimilarPair(everyone[first], everyone[second], score, shared)
    return sorted(best.values(), key=lambda p: (-round(p.score, 2), p.student.name, p.other.name))


def _matches(
    tables: list[QuestionTables], everyone: list[Work], threshold: float
) -> Iterator[tuple[int, int, float, tuple[SharedAnswer, ...]]]:
    """Look for each work inside all others, so that padding a copy hides nothing."""
    count = len(everyone) - 1
    is_current = np.array([work.is_current for work in everyone])
    step = max(BLOCK // len(everyone), 1)
    blocks = [slice(start, min(start + step, count)) for start in range(0, count, step)]
    for is_solution, slices in ((True, [slice(count, count + 1)]), (False, blocks)):
        for table in tables:
            table.compare_with(is_solution)
        for rows in slices:
            scores = [table.score(rows) for table in tables]
            total = _total(scores, count, is_solution)
            total[~(is_current[rows, None] | is_current)] = -np.inf
            for at, row in enumerate(range(rows.start, rows.stop)):
                total[at, [row, count]] = -np.inf
                above = np.flatnonzero(total[at] > threshold)
                above = above[np.argsort(-total[at, above].round(2), kind="stable")]
                for column in map(int, above if is_solution else above[:MOST_PARTNERS]):
                    shared = tuple(filter(None, (s.shared((at, column)) for s in scores)))
                    yield row, column, float(total[at, column]), shared


def _total(scores: list[QuestionScore], size: int, is_solution: bool) -> Array:
    """Take the likeliest account: a few answers are copied, or all are, rare or common."""
    crowd = np.log(size + evidence.PRIOR)  # in a larger class, someone is alike by chance
    ratios = [score.ratio for score in scores]
    few = min(A_FEW / len(scores), 0.5)
    rare = np.maximum(_summed(ratios, few), _summed(ratios, NEARLY_ALL)) - crowd
    common = _summed([score.ratio_if_common for score in scores], NEARLY_ALL)
    return np.maximum(rare, common + (PUBLISHED if is_solution else -crowd))


def _summed(ratios: list[Array], copied: float) -> Array:
    return sum((np.log(1 - copied + copied * ratio) for ratio in ratios), np.zeros((), np.float32))
