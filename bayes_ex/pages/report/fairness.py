"""Questions that strong students fail. With a dozen questions, chance alone must raise no alarm."""

import statistics
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from .tallies import Tally, posterior

FEWEST = 16  # attempts at a question; with fewer, hardly any result could be told from chance
SURE = 0.998
APART = 0.01  # of each posterior may reach past the other's bound; about 1 in 2,000 by chance


@dataclass(frozen=True)
class Doubt:
    tally: Tally
    strong: list[bool]  # whether each of the strongest students got full marks
    others: list[bool]

    @property
    def is_reversed(self) -> bool:
        """The strongest students do clearly worse than the rest."""
        return posterior(self.strong).quantile(1 - APART) < posterior(self.others).quantile(APART)


def doubts(tallies: Sequence[Tally]) -> list[Doubt] | None:
    """None if there are too few answers to tell."""
    tried = [tally for tally in tallies if len(tally.attempts) >= FEWEST]
    if len(tried) < 3:
        return None
    # Where every question is hard, one more hard question is no surprise.
    low = min(0.5, 0.6 * statistics.median(tally.rate for tally in tried))
    passed: Counter[str] = Counter()
    marked: Counter[str] = Counter()
    for tally in tallies:
        marked.update(tally.marks.keys())
        passed.update(student for student, success in tally.attempts.items() if success)
    split = (_split(tally, passed, marked) for tally in tried)
    return [each for each in split if posterior(each.strong).cdf(low) > SURE or each.is_reversed]


def _split(tally: Tally, passed: Counter[str], marked: Counter[str]) -> Doubt:
    """The top third, or up to half of a small class, by their success on the other questions."""

    def elsewhere(student: str) -> float:
        return (passed[student] - tally.attempts[student]) / max(marked[student] - 1, 1)

    ranked = [tally.attempts[s] for s in sorted(tally.attempts, key=elsewhere, reverse=True)]
    top = max(len(ranked) // 3, min(len(ranked) // 2, 15))
    return Doubt(tally, ranked[:top], ranked[top:])
