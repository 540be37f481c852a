"""A notebook's missed questions are diagnosed once their marks are settled."""

import logging
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from ...results import Result, SearchDepth, Status
from ..judge import Judge
from .remedies import Remedy
from .replay import Replay
from .search_cache import SearchCache
from .wrong_answer import WrongAnswer

# The steps that may be spent on first edits, on second ones, and so on.
ROUNDS = {
    SearchDepth.OFF: (),
    SearchDepth.QUICK: (100_000, 50_000),
    SearchDepth.DEEP: (800_000, 2_200_000, 1_200_000, 600_000),
}
MISSED = (Status.WRONG, Status.PARTIAL, Status.UNREADABLE, Status.ERROR, Status.STOPPED)


class Diagnoser:
    """Diagnoses the answers to one assignment."""

    def __init__(self, depth: SearchDepth) -> None:
        self._rounds, self._cache = ROUNDS[depth], SearchCache()
        self.remedies: dict[str, Remedy | None] = {}  # of the last notebook, for benchmarks

    def diagnosed(self, judge: Judge) -> dict[str, Result]:
        """Return the results of a notebook's missed questions, with their causes."""
        answers = [
            WrongAnswer(judge, check, self._rounds, self._cache)
            for check in judge.work.template.questions
            if check.is_check and judge.results[check.grade_id].status in MISSED
        ]
        with _harmless(), ExitStack() as stack:
            replay = Replay(judge.run.execute, stack)
            for answer in answers:
                with _harmless():
                    answer.find_causes(replay)
        # The sandbox runs one job at a time, and these must hold nothing of a right answer.
        for answer in answers:
            with _harmless():
                answer.shorten_input()
        self.remedies = {answer.check.grade_id: answer.remedy for answer in answers}
        return {answer.check.grade_id: answer.result for answer in answers}


@contextmanager
def _harmless() -> Iterator[None]:
    """A diagnosis that fails must not cost the student their marks."""
    try:
        yield
    except Exception:
        logging.getLogger(__name__).debug("diagnosis failed", exc_info=True)
