"""From a student's folder to the notebooks of an assignment, whatever they are called."""

from bayes_ex.grading.finding.choosing import Found, Identified, identify
from bayes_ex.grading.finding.snapshots import Snapshot, snapshot

__all__ = ["Found", "Identified", "Snapshot", "identify", "snapshot"]
