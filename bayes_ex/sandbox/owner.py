"""The sandbox as its owner sees it."""

from types import TracebackType
from typing import Self

from .confinement import check_confinement
from .jobs import CellResult, Job, ProbeResult, SandboxError, Setup
from .launcher import Server, ServerDied
from .runs import Run


class Sandbox:
    """Runs one job at a time. It warms up in the background from the moment it is made."""

    def __init__(self, setup: Setup) -> None:
        if setup.confined:
            check_confinement()
        self._setup = setup
        self._server: Server | None = Server(setup)

    def run(self, job: Job) -> list[CellResult | ProbeResult]:
        """One result for each of the job's steps."""
        try:
            return self._attempt(job)
        except ServerDied:
            return self._attempt(job)

    def _attempt(self, job: Job) -> list[CellResult | ProbeResult]:
        self._server = self._server or Server(self._setup)
        try:
            return Run(self._server, job).results()
        except BaseException as error:
            self.close()  # we may be halfway through a message, so the next job starts afresh
            if isinstance(error, OSError):
                raise SandboxError(f"The sandbox could not run the notebook: {error}") from error
            raise

    def close(self) -> None:
        if self._server:
            self._server.close()
            self._server = None

    def __enter__(self) -> Self:
        return self

    def __exit__(
        self,
        kind: type[BaseException] | None,
        error: BaseException | None,
        traceback: TracebackType | None,
    ) -> None:
        self.close()
