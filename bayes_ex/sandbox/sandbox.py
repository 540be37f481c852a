"""The Sandbox is the entry point: it keeps a fork server and runs jobs in its children."""

import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from math import inf
from typing import Any, Self

from .confinement import ConfinementMode, check_confinement
from .early_servers import start_server
from .job_runner import JobRunner, StepResult
from .jobs import Cell, Job, SandboxError, Setup, SlowStep, Variants
from .libraries import imports_matplotlib
from .server_process import ServerDied, ServerProcess


class Sandbox:
    """Runs one job at a time. It warms up in the background from the moment it is made."""

    def __init__(self, setup: Setup) -> None:
        self._mode = check_confinement() if setup.confined else ConfinementMode.NONE
        self._setup, self._patience = setup, inf
        # The tailored server may have run the opening, and may lack matplotlib. The general one
        # starts when a job first does not fit it.
        rehearsed = tuple(sorted({*setup.rehearsed, "matplotlib"}))
        self._general = replace(setup, opening=None, rehearsed=rehearsed)
        self._servers: dict[bool, ServerProcess] = {}
        self._started(is_tailored=True)

    @contextmanager
    def impatient(self, seconds: float) -> Iterator[None]:
        """Within this context, a step that takes over `seconds` ends its job with SlowStep."""
        self._patience = seconds
        try:
            yield
        finally:
            self._patience = inf

    def run(self, job: Job) -> list[StepResult]:
        """Return one result for each of the job's steps."""
        return self._run(job, collects=False)[0]

    def run_and_collect(self, job: Job) -> tuple[list[StepResult], dict[str, bytes]]:
        """Return the results, and the files that the job left in its working folder."""
        return self._run(job, collects=True)

    def _run(self, job: Job, collects: bool) -> tuple[list[StepResult], dict[str, bytes]]:
        try:
            return self._attempt(job, collects)
        except ServerDied:
            return self._attempt(job, collects)

    def _attempt(self, job: Job, collects: bool) -> tuple[list[StepResult], dict[str, bytes]]:
        with self._runner(job) as runner:
            return runner.results(collects)

    @contextmanager
    def session(self, job: Job) -> Iterator[Callable[[Cell | Variants], Any]]:
        """Start a job whose steps are given one by one, each after the result of the last."""
        with self._runner(job) as runner:
            yield runner.step
            runner.end()

    @contextmanager
    def _runner(self, job: Job) -> Iterator[JobRunner]:
        is_tailored = self._fits_tailored(job)
        if is_tailored and (opening := self._setup.opening):  # the server has these files
            job = replace(job, files={n: d for n, d in job.files.items() if n not in opening.files})
        server = self._started(is_tailored)
        try:
            yield JobRunner(server, job, self._patience)
        except SlowStep:
            raise
        except BaseException as error:
            self.close()  # we may be halfway through a message, so the next job starts afresh
            if isinstance(error, OSError):
                raise SandboxError(f"The sandbox could not run the notebook: {error}") from error
            raise

    def _started(self, is_tailored: bool) -> ServerProcess:
        if is_tailored not in self._servers:
            setup = self._setup if is_tailored else self._general
            self._servers[is_tailored] = start_server(setup, self._mode)
        return self._servers[is_tailored]

    def _fits_tailored(self, job: Job) -> bool:
        """Tell whether the job suits the libraries and the opening of the first server."""
        if "matplotlib" not in self._setup.rehearsed and imports_matplotlib(job):
            return False
        if not (opening := self._setup.opening):
            return True
        if not opening.fits(job):
            return False
        try:
            self._started(is_tailored=True).library_paths()
        except SandboxError as error:  # if it is not the opening's fault, the next server has it
            logging.getLogger(__name__).debug("each child runs the first cells: %s", error)
            self._servers.pop(True).close()
            self._setup = replace(self._setup, opening=None)
        return True

    def close(self) -> None:
        while self._servers:
            self._servers.popitem()[1].close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
