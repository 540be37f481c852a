"""A server can import its libraries while the command that will need it is still getting ready."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress

from .confinement import ConfinementMode
from .jobs import SandboxError, Setup
from .server_process import ServerProcess

_early: list[ServerProcess] = []


@contextmanager
def head_start(first_stage: Setup, count: int = 1) -> Iterator[None]:
    """Start servers now, for the first sandboxes that this process or its forks make."""
    with suppress(SandboxError):  # those will meet it too, and say so
        _early.extend(ServerProcess(first_stage) for _ in range(count))
    try:
        yield
    finally:
        while _early:
            _early.pop().close()


def start_server(setup: Setup, mode: ConfinementMode) -> ServerProcess:
    """Set up an early server that has imported just what `setup` asks for, or else a new one."""
    early = (each for each in _early if each.first_stage == setup.first_stage and each.take())
    server = next(early, None) or ServerProcess(setup.first_stage)
    server.set_up(setup, mode)
    return server
