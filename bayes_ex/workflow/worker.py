"""A worker grades one submission at a time. It needs nothing from the course folder."""

import logging
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from math import inf

from .. import __version__
from ..errors import UserError
from ..grading.grader import Grader, ungraded
from ..notebooks.discovery import Snapshot
from ..pages.formgrader_notebook import sanitise
from ..results import Flag, GradedNotebook
from ..sandbox import CannotConfine, Cell, Job, SandboxError, SlowStep
from .confinement import cannot_confine
from .worker_config import WorkerConfig

PATIENCE = 1 / 6  # the share of the time limit after which a submission waits for the others
LEAST_PATIENCE = 2  # seconds


@dataclass(frozen=True)
class WorkerResult:
    notebooks: list[GradedNotebook]
    our_fault: bool = False  # then the next run tries again
    postponed: bool = False  # it was slow and has no marks yet


# Warm graders that no thread of this process is using, by run and assignment.
_idle: dict[tuple[str, str], list[tuple[WorkerConfig, Grader]]] = {}


def grade_submission(
    config: WorkerConfig, work: Snapshot, seed: int, may_wait: bool = False, is_try: bool = False
) -> WorkerResult:
    if config.version != __version__:
        raise UserError(f"A worker has bayes-ex {__version__}. Install {config.version} on it.")
    patience = max(PATIENCE * config.assignment.limits.seconds, LEAST_PATIENCE) if may_wait else inf
    try:
        with _warm(config) as grader, grader.sandbox.impatient(patience):
            if is_try:
                return WorkerResult(grader.grade_try(work, seed))
            notebooks, files = grader.grade(work, seed)
        return WorkerResult([replace(n, notebook=sanitise(n.notebook, files)) for n in notebooks])
    except SlowStep:
        return WorkerResult([], postponed=True)
    except CannotConfine as error:
        raise cannot_confine(error) from error
    except UserError:
        raise
    except Exception as error:
        logging.getLogger(__name__).debug("grading failed", exc_info=True)
        if isinstance(error, SandboxError):
            _require_sandbox(config)
        return failure_result(config, work, f"{type(error).__name__}: {str(error)[:300]}")


def failure_result(config: WorkerConfig, work: Snapshot, cause: str) -> WorkerResult:
    flag = Flag(
        "The grader failed on this submission, through no fault of the student.",
        f"Grade again; if it recurs, mark it in `bayes-ex review`. {cause}",
    )
    blank = [ungraded(template, [flag], work.digest) for template in config.assignment.templates]
    return WorkerResult([replace(n, notebook=sanitise(n.notebook, {})) for n in blank], True)


def _require_sandbox(config: WorkerConfig) -> None:
    """A fault that every submission would meet stops the run, and leaves their marks alone."""
    try:
        with _warm(config) as grader:
            grader.sandbox.run(Job([Cell("pass")], config.assignment.files))
    except SandboxError as error:
        raise UserError(
            f"{str(error)[:500].rstrip('.')}. Check the free space in {tempfile.gettempdir()} and "
            "the key's WARM_UP, then grade again; what was recorded is kept."
        ) from error


@contextmanager
def _warm(config: WorkerConfig) -> Iterator[Grader]:
    key = config.run_id, config.assignment.name
    try:
        made_for, grader = _idle.get(key, []).pop()
    except IndexError:
        made_for, grader = config, None
    if grader and made_for != config:  # a run of `watch` outlasts a rebuild
        grader.sandbox.close()
        grader = None
    grader = grader or Grader(config.assignment, config.hidden, config.confined, config.user)
    try:
        yield grader
    finally:
        _idle.setdefault(key, []).append((config, grader))


def close_graders(run_id: str) -> None:
    for key in [key for key in _idle if key[0] == run_id]:
        for _, grader in _idle.pop(key):
            grader.sandbox.close()
