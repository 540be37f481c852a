"""Starts the fork server, and asks it for children. The server never sees a job."""

import os
import pickle
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import weakref
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from . import protocol
from .confinement import ConfinementMode, users
from .data_copies import DataCopies
from .environment import environment
from .folders import FIRST_STAGE, SECOND_STAGE, SandboxFolders, remove, write_files
from .jobs import CannotConfine, SandboxError, Setup

# The package is found by its place, so the server needs neither our sys.path nor our folder.
START = """
import gc, sys
gc.disable()  # nearly all that the warm-up makes will stay
sys.path.insert(0, sys.argv[1])
import bayes_ex
del sys.path[0]
from bayes_ex.sandbox.fork_server import main
main(*sys.argv[2:])
"""
EXIT_SECONDS = 5

Process = subprocess.Popen[bytes]


class ServerDied(SandboxError):
    """The fork server has exited, so the job may be tried again with a new one."""


class ServerProcess:
    """The grader's handle on a fork server, which imports its libraries until it is `set_up`."""

    def __init__(self, first_stage: Setup) -> None:
        self.first_stage = first_stage
        self._claim: tuple[int, socket.socket] | None = None
        self._child: list[int] = []
        self._library_paths: list[str] | None = None
        with _starting(), ExitStack() as undo:
            self.folders = SandboxFolders(Path(tempfile.mkdtemp(prefix="bayes-ex-")).resolve(), {})
            undo.callback(remove, self.folders.root)
            self._channel, theirs = socket.socketpair()
            with theirs:
                self._process = _start(self.folders, first_stage, theirs)
            undo.pop_all()
        self._own()

    def _own(self) -> None:
        parts = os.getpid(), self._process, self._channel, self._child, self.folders
        self._stop = weakref.finalize(self, _stop, *parts)

    def take(self) -> bool:
        """Take the server for this process, unless another that inherited it has done so."""
        try:
            self.folders.library.mkdir()
        except OSError:
            return False
        self._stop.detach()
        self._own()
        return True

    def set_up(self, setup: Setup, mode: ConfinementMode) -> None:
        if mode == ConfinementMode.SEPARATE_USER and setup.user is None:
            self._claim = users.claim_user()  # each server's own, so that workers stay apart
            setup = replace(setup, user=self._claim[0])
        self.folders = SandboxFolders(self.folders.root, dict(setup.shared))
        with _starting():
            _write_second_stage(self.folders, setup, mode)
            self._copies = DataCopies(self.folders.root)
        self._data = setup.opening.files if setup.opening else {}
        with suppress(ConnectionError):
            self._channel.sendall(protocol.ServerCommand.SET_UP)

    def close(self) -> None:
        self._stop()
        if self._claim:
            users.remove_leftovers(self._claim[0])
            self._claim[1].close()
            self._claim = None

    def library_paths(self) -> list[str]:
        """Return the folders that children import from. The first call waits for the warm-up."""
        if self._library_paths is None:
            self._library_paths = self._answer()
        return self._library_paths

    def fork(self) -> tuple[int, socket.socket]:
        """Start a child that leads its own process group, and return its id and its channel."""
        self.library_paths()
        self.folders.fill_scratch()
        write_files(self.folders.work, self._data, self._copies.link)
        ours, theirs = socket.socketpair()
        with theirs, suppress(ConnectionError):
            socket.send_fds(self._channel, [protocol.ServerCommand.FORK], [theirs.fileno()])
        self._child.append(self._answer())
        return self._child[0], ours

    def reap(self) -> int:
        """End the child and all that it started, and return its exit code."""
        with suppress(ConnectionError):
            self._channel.sendall(protocol.ServerCommand.REAP)
        code: int = self._answer()
        self._child.clear()
        self.folders.clear()
        if self._claim:
            users.remove_leftovers(self._claim[0])
        return code

    def _answer(self) -> Any:
        try:
            with self._channel.makefile("rb") as answers:  # one is in flight at a time
                answer = pickle.load(answers)
        except (EOFError, ConnectionError, pickle.UnpicklingError):
            raise ServerDied(f"The sandbox's server stopped. {self._last_log_line()}") from None
        if isinstance(answer, tuple):
            is_systems_lack, message = answer
            raise (CannotConfine if is_systems_lack else SandboxError)(message)
        return answer

    def _last_log_line(self) -> str:
        with suppress(OSError):
            return self.folders.log.read_text(errors="replace").strip().rpartition("\n")[2]
        return ""


@contextmanager
def _starting() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise SandboxError(f"The sandbox could not start: {error}") from error


def _write_second_stage(folders: SandboxFolders, setup: Setup, mode: ConfinementMode) -> None:
    for folder in (folders.library, folders.work):
        folder.mkdir(parents=True, exist_ok=True)
    write_files(folders.library, setup.library)
    if setup.user is not None:  # the course is closed to that user, with the data that it holds
        folders.shared = {
            place: str(shutil.copytree(folder, folders.library / f"shared-{number}"))
            for number, (place, folder) in enumerate(setup.shared.items())
        }
    settings = folders, replace(setup, library={}), mode, os.getpid()
    (folders.root / SECOND_STAGE).write_bytes(pickle.dumps(settings))


def _start(folders: SandboxFolders, setup: Setup, channel: socket.socket) -> Process:
    for folder in (folders.home, folders.tmp, folders.work):
        folder.mkdir(parents=True)
    hidden = [Path(folder).resolve() for folder in setup.hidden]
    cache = Path(os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache"))  # noqa: PTH111
    (folders.root / FIRST_STAGE).write_bytes(pickle.dumps((setup, hidden, cache / "bayes-ex")))
    arguments = [Path(__file__).parents[2], folders.root, channel.fileno(), os.getpid()]
    with folders.log.open("wb") as log:
        return subprocess.Popen(
            [sys.executable, "-P", "-c", START, *map(str, arguments)],
            env=environment(folders),
            cwd=folders.work,
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=log,
            pass_fds=[channel.fileno()],
            start_new_session=True,  # Ctrl-C is for the grader alone
        )


def _stop(
    grader: int, process: Process, channel: socket.socket, child: list[int], folders: SandboxFolders
) -> None:
    if os.getpid() != grader:
        return  # a forked copy of the grader is ending
    if child:
        with suppress(OSError):
            os.killpg(child[0], signal.SIGKILL)
    if folders.warm_home.exists():  # let it reap its child, which may be a dead worker's
        _await_exit(channel)
    with suppress(OSError):  # its id stays its own until its parent has waited for it
        os.killpg(process.pid, signal.SIGKILL)
    _await_exit(channel)
    process.wait()  # this returns at once if the server had a head start in another process
    channel.close()
    remove(folders.root)


def _await_exit(channel: socket.socket) -> None:
    """Tell the server to end, and wait until its end of the channel has closed."""
    with suppress(OSError):
        channel.shutdown(socket.SHUT_WR)
        channel.settimeout(EXIT_SECONDS)
        while channel.recv(2**16):
            pass
