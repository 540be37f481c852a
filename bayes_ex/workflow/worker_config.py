"""All the submissions of one run share what a worker is told here."""

from dataclasses import dataclass

from .. import __version__
from ..notebooks.assignment import Assignment


@dataclass(frozen=True)
class WorkerConfig:
    run_id: str
    assignment: Assignment
    hidden: tuple[str, ...]
    confined: bool
    user: int | None = None  # whom students' code runs as, if not ourselves
    version: str = __version__
    shared_state: str = ""  # a warm grader may hold shared data, and is replaced if this changes
