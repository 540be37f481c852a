"""The fork server: warms up once, then forks a child whenever its owner asks."""

import gc
import os
import pickle
import select
import signal
import socket
import sys
import threading
import traceback
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any, NoReturn

from . import protocol
from .confinement import paths
from .folders import Folders, remove

if TYPE_CHECKING:
    from .child.main import Child

PATIENCE = 0.2  # seconds between looks at whether the owner is alive


def main(root: str, descriptor: str, owner: str) -> NoReturn:
    server = ForkServer(Folders(Path(root)), socket.socket(fileno=int(descriptor)), int(owner))
    try:
        server.serve()
    except (EOFError, ConnectionError):
        pass
    except BaseException as error:
        cause = traceback.format_exception_only(error)[-1].strip()
        server.answer((f"The sandbox could not start: {cause}",))
    finally:
        server.reap()
        remove(server.folders.root)
        os._exit(0)


class ForkServer:
    def __init__(self, folders: Folders, channel: socket.socket, owner: int) -> None:
        self.folders, self.channel, self.owner = folders, channel, owner
        self.child = 0
        channel.set_inheritable(False)

    def serve(self) -> NoReturn:
        with self.watching_owner():
            child = self.warm_up(**pickle.loads(self.folders.settings.read_bytes()))
        self.answer([*sys.path, sys.prefix, sys.base_prefix])
        while True:
            request, descriptors = self.next_request(child)
            self.answer(self.fork(child, *descriptors) if request == b"f" else self.reap())

    def warm_up(
        self, warm_up: str, hidden: list[Path], confined: bool, font_cache: Path
    ) -> "Child":
        gc.disable()  # nearly all that is made here stays
        hidden = [*hidden, *paths.our_own()]
        sys.path[:] = [str(self.folders.library), *paths.importable(hidden)]
        from .child.fonts import load_fonts

        load_fonts(font_cache)
        from .child.main import Child

        child = Child(self.folders, confined)
        child.warm_up(warm_up, hidden)
        os.chdir("/")
        self.folders.home.rename(self.folders.warm_home)
        self.folders.clear()
        gc.freeze()  # or a child's first collection would copy every page
        gc.enable()
        return child

    @contextmanager
    def watching_owner(self) -> Iterator[None]:
        """A warm-up can be long, and must not outlive the owner."""
        done = threading.Event()

        def watch() -> None:
            while not done.wait(PATIENCE):
                if os.getppid() != self.owner:
                    remove(self.folders.root)
                    os.killpg(0, signal.SIGKILL)

        watcher = threading.Thread(target=watch)
        watcher.start()
        try:
            yield
        finally:
            done.set()
            watcher.join()

    def next_request(self, child: "Child") -> tuple[bytes, list[int]]:
        # A forked copy of the owner may hold the channel open after the owner has died.
        while os.getppid() == self.owner:
            if select.select([self.channel], [], [], PATIENCE)[0]:
                request, descriptors, _, _ = socket.recv_fds(self.channel, 1, 1)
                if not request:
                    break
                return request, descriptors
        raise EOFError

    def answer(self, value: Any) -> None:
        protocol.send(self.channel, pickle.dumps(value))

    def fork(self, child: "Child", descriptor: int) -> int:
        self.child = os.fork()
        if not self.child:
            leave = os._exit
            try:
                self.channel.close()
                child.live(socket.socket(fileno=descriptor))
            finally:
                leave(1)
        os.close(descriptor)
        return self.child

    def reap(self) -> int:
        """Kill the child's process group, wait until it is empty, and return the exit code."""
        if not self.child:
            return 0
        group, self.child = self.child, 0
        os.kill(group, signal.SIGKILL)  # it may not have made its group yet
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(group, signal.SIGKILL)
        _, status = os.waitpid(group, 0)
        with suppress(ChildProcessError):
            while True:
                os.waitpid(-group, 0)  # on Linux the orphans are ours
        return os.waitstatus_to_exitcode(status)
