"""One alignment of a submitted notebook to the instructor's, which reports what it did."""

from bayes_ex.grading.repair.aligned import Aligned, AlignedCell
from bayes_ex.grading.repair.aligning import align

__all__ = ["Aligned", "AlignedCell", "align"]
