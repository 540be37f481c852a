"""The fork server warms up once, then forks a child whenever the grader asks."""

import gc
import itertools
import os
import pickle
import select
import signal
import socket
import sys
import traceback
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any, NoReturn

import psutil

from . import protocol
from .confinement import ConfinementMode, paths
from .folders import FIRST_STAGE, SECOND_STAGE, SandboxFolders, remove
from .jobs import CannotConfine, Setup
from .warm_cache import kept_cache, kept_fonts

if TYPE_CHECKING:
    from .child.step_runner import StepRunner
    from .confinement.call_broker import CallBroker

SMALL_CLASS = 5  # children; for so few, a rehearsal of drawing costs more than it saves
POLL_SECONDS = 0.2  # between looks at whether the grader is alive


def main(root: str, descriptor: str, parent: str) -> NoReturn:
    with socket.socket(fileno=int(descriptor)) as inherited:
        channel = inherited.dup()  # with a number low enough for select(), and closed on exec
    server = ForkServer(SandboxFolders(Path(root), {}), channel, int(parent))
    try:
        server.serve()
    except (EOFError, ConnectionError):
        pass
    except CannotConfine as error:
        server.answer((True, str(error)))
    except BaseException as error:
        cause = traceback.format_exception_only(error)[-1].strip()
        server.answer((False, f"The sandbox could not start: {cause}"))
    finally:
        server.reap()
        remove(server.folders.root)
        os._exit(0)


class ForkServer:
    def __init__(self, folders: SandboxFolders, channel: socket.socket, parent: int) -> None:
        self.folders, self.channel = folders, channel
        self.parent = self.grader = parent  # a forked worker may become the grader
        self.group = 0  # the running child's process id, which is also its group's
        self.confine: Callable[[], None] = lambda: None
        self.broker: CallBroker | None = None

    def serve(self) -> None:
        runner = self.import_libraries(*self.settings(FIRST_STAGE))
        self.next_request()
        self.folders, setup, mode, self.grader = self.settings(SECOND_STAGE)
        self.warm_up(runner, setup, mode)
        gc.freeze()  # or a child's first collection would copy every page
        gc.enable()
        self.answer([*sys.path, sys.prefix, sys.base_prefix])
        for count in itertools.count():
            if count == 2 * SMALL_CLASS:  # each child is forked and reaped
                runner.rehearse_drawing()
            request, descriptors = self.next_request()
            is_fork = request == protocol.ServerCommand.FORK
            self.answer(self.fork(runner, *descriptors) if is_fork else self.reap())

    def settings(self, stage: str) -> Any:
        return pickle.loads((self.folders.root / stage).read_bytes())

    def import_libraries(self, setup: Setup, hidden: list[Path], cache: Path) -> "StepRunner":
        """Do the part of the warm-up that needs to know nothing of the assignment."""
        self.hidden, self.cache = [*hidden, *paths.package_folders()], cache
        sys.path[:] = paths.importable(self.hidden)
        if setup.confined:
            from .confinement import file_shims, linux, process_shims

            self.shims, self.rules = file_shims.FileShims(self.folders), linux.Confinement
            process_shims.install()
        if sys.platform == "linux":
            import pyprctl

            with suppress(OSError):  # gVisor refuses, and then init reaps the orphans
                pyprctl.set_child_subreaper(True)
        from .child.step_runner import StepRunner

        with kept_fonts(cache):
            return StepRunner(setup.rehearsed)

    def warm_up(self, runner: "StepRunner", setup: Setup, mode: ConfinementMode) -> None:
        folders, hidden = self.folders, self.hidden
        _hide_package()
        sys.path.insert(0, str(folders.library))
        os.chdir(folders.work)
        with kept_cache(folders.home / ".cache", self.cache, setup.warm_up):
            runner.warm_up(folders, setup.warm_up, setup.user)
        if setup.opening:
            runner.run_opening(setup.opening, paths.readable(hidden, folders.shared.values()))
        if setup.confined:
            confinement = self.rules(folders, hidden, mode, has_user=setup.user is not None)

            def confine() -> None:
                confinement.enter()
                self.shims.is_on = True

            self.confine, self.broker = confine, confinement.broker
        os.chdir("/")
        folders.home.rename(folders.warm_home)
        folders.clear()

    def next_request(self) -> tuple[bytes, list[int]]:
        sources: list[Any] = [self.channel, self.broker] if self.broker else [self.channel]
        # A forked copy of the grader may hold the channel open after the grader has died.
        while os.getppid() == self.parent and psutil.pid_exists(self.grader):
            ready, _, _ = select.select(sources, [], [], POLL_SECONDS)
            if self.channel in ready:
                request, descriptors, _, _ = socket.recv_fds(self.channel, 1, 1)
                if not request:
                    break
                return request, descriptors
            if ready and self.broker:
                self.broker.handle_request(self.group)
        raise EOFError

    def answer(self, value: Any) -> None:
        self.channel.sendall(pickle.dumps(value))

    def fork(self, runner: "StepRunner", descriptor: int) -> int:
        self.group = os.fork()
        if not self.group:
            leave = os._exit
            try:
                self.channel.close()
                runner.serve(socket.socket(fileno=descriptor), self.confine)
            finally:
                leave(1)
        os.close(descriptor)
        return self.group

    def reap(self) -> int:
        """Kill the child's process group, wait until it is empty, and return the exit code."""
        if not self.group:
            return 0
        group, self.group = self.group, 0
        os.kill(group, signal.SIGKILL)  # it may not have made its group yet
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(group, signal.SIGKILL)
        _, status = os.waitpid(group, 0)
        with suppress(ChildProcessError):
            while True:
                os.waitpid(-group, 0)  # on Linux the orphans are ours
        if self.broker:
            self.broker.reset()
        return os.waitstatus_to_exitcode(status)


def _hide_package() -> None:
    """Make `import bayes_ex` fail as it does for a student. What is loaded goes on working."""
    for name in [name for name in sys.modules if name.partition(".")[0] == "bayes_ex"]:
        del sys.modules[name]
    sys.modules["bayes_ex"] = None  # type: ignore[assignment]
