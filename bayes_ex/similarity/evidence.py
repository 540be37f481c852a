"""This says how much likelier an answer is to be a copy of another than alike by chance.

The chance is the share of the class that comes as close. Where nobody else does, it falls with the
amount that is shared, so a class of two can be judged. Evidence is a log likelihood ratio.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

Array = NDArray[np.floating]
Keys = NDArray[np.int64]

PRIOR = 3  # the length of what is shared counts as much as this many classmates
LEVELS = 60  # steps in which closeness is measured
CODE_SIZE, CODE_POWER = 4, 3  # n rare pieces of code recur with chance (1 + n / size) ** -power
WRITING_SIZE = 2.5  # each so many rare phrases make a chance match e times less likely
WRONG_CHANCE = 1e-4  # of the same wrong number, if no classmate has it
NATURAL = 0.2  # the weight of a piece of the model code, which honest students also arrive at
RING = 4  # a passage is still rare if this many others have it too
CLOSENESS = 12  # a copy of code keeps only the share s of its original with likelihood s ** this
MOST_EVIDENCE, MOST_IF_COMMON = 40, 1.4  # for one answer


@dataclass(frozen=True)
class Overlap:
    """Some answers (the rows) are set against everyone's (the columns)."""

    amount: Array  # the weight of the fingerprints in common
    share: Array  # the same, as a share of the row's
    others: Array  # how many third parties come as close to the row
    length: NDArray[np.integer]  # how many fingerprints each row has
    size: int  # the number of third parties

    def ratio(self, unseen: Array | float, kept: Array, others: Array) -> Array:
        """Divide the likelihood that a copy `kept` this much by that of a chance match.

        `unseen` is the chance of a match that none of the `others` has.
        """
        chance = (others + PRIOR * unseen) / (self.size + PRIOR)
        return np.where(self.length == 0, 1, kept / chance)


class FingerprintTable:
    """This holds everyone's fingerprints for one question, weighed by rarity or by `weight`."""

    def __init__(
        self, rows: Sequence[Keys], weight: float | None, ignored: Sequence[int] = ()
    ) -> None:
        keys = np.concatenate(rows)
        counted = ~np.isin(keys, np.array(ignored, np.int64))
        starts = np.append(0, counted.cumsum())[np.cumsum([0, *map(len, rows)])]
        keys = keys[counted]
        _, columns, counts = np.unique(keys, return_inverse=True, return_counts=True)
        padded = len(rows) + PRIOR
        rarity = np.log(padded / np.maximum(counts, 2)) / np.log(padded / 2)
        shape, ones = (len(rows), len(counts)), np.ones(len(keys), np.float32)
        weights = rarity[columns].astype(np.float32) if weight is None else weight * ones
        self.weighed = csr_array((weights, columns, starts), shape)
        self.holders = csr_array((ones, columns, starts), shape).T.tocsr()
        self.lengths = np.diff(starts)
        self.size = max(int(np.count_nonzero(self.lengths)) - 2, 0)

    def overlap(self, rows: slice) -> Overlap:
        amount = (self.weighed[rows] @ self.holders).toarray()
        own = self.weighed[rows].sum(axis=1)[:, None]
        share = amount / np.maximum(own, 1e-6)
        levels = (share * LEVELS + 0.5).astype(np.intp)
        levels += np.arange(len(own))[:, None] * (LEVELS + 1)
        counts = np.bincount(levels.ravel(), minlength=len(own) * (LEVELS + 1))
        as_close = counts.reshape(len(own), -1)[:, ::-1].cumsum(axis=1)[:, ::-1]
        others = np.maximum(as_close - 2, 0).astype(np.float32).ravel()[levels]
        return Overlap(amount, share, others, self.lengths[rows, None], self.size)


def code_ratio(overlap: Overlap) -> Array:
    unseen = (1 + overlap.amount / CODE_SIZE) ** -CODE_POWER
    return overlap.ratio(unseen, overlap.share**CLOSENESS, overlap.others)


def writing_ratio(overlap: Overlap, ring: float = RING) -> Array:
    unseen = np.exp(-np.minimum(overlap.amount * overlap.share / WRITING_SIZE, MOST_EVIDENCE))
    in_ring = np.minimum(overlap.others, ring)
    return overlap.ratio(unseen, overlap.share**2, overlap.others - in_ring + in_ring * unseen)


def with_wrong_results(ratio: Array, wrong: Overlap) -> Array:
    """A shared wrong result adds to what the code says, and counts even if the code differs."""
    both = np.maximum(ratio, 1) * wrong.ratio(WRONG_CHANCE, wrong.share, wrong.others)
    return np.where(wrong.share > 0, both, ratio)


def length_ratio(overlap: Overlap) -> Array:
    """Return the little that a match counts for even if most of the class has it."""
    most = np.exp(np.minimum(overlap.length / 5, MOST_IF_COMMON), dtype=np.float32)
    return np.where(overlap.length == 0, 1, overlap.share**6 * most)
