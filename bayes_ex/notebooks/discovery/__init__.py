"""Discovery finds an assignment's notebooks in a student's folder, whatever they are called."""

from .selection import FoundNotebook, SubmittedFiles, identify
from .snapshots import Snapshot, snapshot

__all__ = ["FoundNotebook", "Snapshot", "SubmittedFiles", "identify", "snapshot"]
