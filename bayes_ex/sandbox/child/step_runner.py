"""Confines the forked process, then runs its cells and probes."""

import gc
import os
import pickle
import resource
import socket
import sys
import tempfile
import traceback
from collections.abc import Callable, Iterable, Sequence
from contextlib import nullcontext, suppress
from pathlib import Path
from typing import Any

import msgpack
import psutil

from ...limits import Limits
from .. import protocol
from ..compiled_tests import CompiledTest
from ..confinement import users
from ..folders import SandboxFolders, read_files, write_files
from ..jobs import CannotConfine, Opening
from ..resource_meter import MB, RESERVE_MB
from . import __builtins__, difference_log  # noqa: F401
from .assert_tests import AssertTestRunner
from .figures import close_figures, rehearse_drawing
from .import_path import add_working_folder
from .interrupts import interruptible
from .opening_guard import NotRepeatable, repeatable
from .probes import run_probe
from .seeds import seed_everything
from .shell import NotebookShell
from .tamper_check import TamperCheck
from .variants import run_variants

SPARE_TASKS = 1024  # for whatever else the user starts meanwhile

# Run once in the server, so that no child pays for the first use of anything. A cell that
# names a library runs only if that one is to be rehearsed.
REHEARSAL = (
    ("", "import math, numpy as np, numpy.testing"),
    ("matplotlib", "import matplotlib.pyplot as plt\n%matplotlib inline"),
    ("", "print(np.random.default_rng().random(2))\nnp.arange(3.0)"),
    ("pandas", "import pandas as pd\npd.DataFrame({'a': [0.5], 'b': ['c']})"),
    ("scipy.stats", "from scipy import stats\nprint(stats.beta(2, 3).ppf(0.5))"),
    ("", "raise NotImplementedError"),
)


class StepRunner:
    """Runs steps in a child. The fork server makes it once, so that every child starts warm."""

    def __init__(self, rehearsed: Sequence[str]) -> None:
        self._shell = shell = NotebookShell.start()
        self._interrupted = self._is_endless = False
        sys.setrecursionlimit(3000)  # as in a kernel that has imported an older jedi
        sys.argv[:] = ["ipykernel_launcher.py"]
        for cell in (cell for library, cell in REHEARSAL if library in ("", *rehearsed)):
            shell.begin(1, MB)
            shell.run(cell)

    def warm_up(self, folders: SandboxFolders, code: str, user: int | None) -> None:
        """Run the assignment's own warm-up, and then trust the libraries as it leaves them."""
        self._folders, self._user, shell = folders, user, self._shell
        exec(compile(code, "<warm-up>", "exec"), {"__name__": "warm_up"})
        close_figures()
        shell.clear_namespace()
        tempfile.gettempdir()  # it tries the folder out, once
        self._tamper_check = TamperCheck(shell.user_ns)
        self._tests = AssertTestRunner(shell, self._tamper_check)
        self._done: list[tuple[str, list[Any]]] = []  # the opening's cells, with their replies

    def rehearse_drawing(self) -> None:
        with suppress(Exception):  # it only saves time
            rehearse_drawing()
        gc.collect()
        gc.freeze()

    def run_opening(self, opening: Opening, readable: Iterable[Path]) -> None:
        """Run the cells that every child would start with, and keep their replies for it."""
        work, room = self._folders.work, opening.limits.output_kb * 1024
        self._folders.link_shared()
        write_files(work, opening.files)
        os.chdir(work)
        difference_log.take()  # the warm-up's
        with repeatable(self._folders, readable, opening.limits):
            replies = [
                self._run_cell(cell.code, None, cell.is_locked, number, room)
                for number, cell in enumerate(opening.cells, start=1)
            ]
        has_error = any(raised for _, raised, *_ in replies)
        if has_error or difference_log.take() or len(pickle.dumps(replies)) > room:
            raise NotRepeatable("an error, a difference from Jupyter or a long output")
        self._done = [
            (cell.code, reply) for cell, reply in zip(opening.cells, replies, strict=True)
        ]

    def serve(self, channel: socket.socket, confine: Callable[[], None]) -> None:
        """Confine the forked process, then run its steps until the channel closes."""
        os.setsid()
        channel.set_inheritable(False)
        requests = channel.makefile("rb")
        try:
            files, seed, limits = pickle.load(requests)
            self._prepare(files, seed, Limits(**limits))
            if self._user is not None:
                users.switch_user(self._user, self._folders)
            confine()
            users.check_access(self._folders)
        except CannotConfine as error:
            protocol.send(channel, f"{protocol.CANNOT_CONFINE}{error}".encode())
            return
        except Exception as error:
            protocol.send(channel, traceback.format_exception_only(error)[-1].strip().encode())
            return
        protocol.send(channel, b"")
        difference_log.take()  # what the warm-up met is not the student's
        pid = os.getpid()
        while True:
            token, request = pickle.load(requests)
            reply = [token, self._run_step(request), difference_log.take(), self._is_endless]
            if os.getpid() != pid:
                return  # the student's code forked, and this is the copy
            protocol.send(channel, msgpack.packb(reply, unicode_errors="replace"))

    def _prepare(self, files: dict[str, bytes], seed: int, limits: Limits) -> None:
        os.chdir(self._folders.work)
        self._shell.outputs.capture_descriptors()
        write_files(self._folders.work, files)
        add_working_folder(self._folders.work)
        self._first_look = min(limits.seconds / 10, 1)  # for an endless loop
        _set_limits(limits)
        seed_everything(seed)

    def _run_step(self, request: dict[str, Any]) -> Any:
        self._interrupted = self._is_endless = False
        finished: dict[int, Any] = {}
        with interruptible(self._on_interrupt, self._first_look):
            if "code" in request:
                reply: Any = self._run_cell(**request)
            elif "sources" in request:
                reply = run_variants(self._shell, **request)
            elif "files" in request:
                reply = self._files()
            else:
                name, calls, through = request["name"], request["calls"], request["through"]
                reply = run_probe(self._shell, finished, name, calls, through)
        if not self._interrupted:
            return reply
        close_figures()
        return (
            [self._shell.outputs.collected(), None, None, "", []] if "code" in request else finished
        )

    def _on_interrupt(self, is_endless: bool) -> None:
        self._interrupted, self._is_endless = True, is_endless
        self._shell.outputs.mute()

    def _files(self) -> dict[str, str]:
        with suppress(OSError, RecursionError):
            files = read_files(self._folders.work, protocol.MAX_BYTES // 2)
            return {name: data.decode("latin-1") for name, data in files.items()}
        return {}

    def _run_cell(
        self, code: str, test: tuple[Any, ...] | None, is_locked: bool, number: int, room: int
    ) -> list[Any]:
        while self._done:  # a session may leave some out, and any other cell ends the opening
            done, reply = self._done.pop(0)
            if done == code:
                return reply
        self._shell.begin(number, room)
        if test:
            self._shell.enter_test()
            raised, value, tampered = self._tests.run(code, CompiledTest(*test))
        else:
            with self._tamper_check.instructors_cell() if is_locked else nullcontext():
                raised, value, tampered = self._shell.run(code), None, ""
        outputs = self._shell.outputs
        return [outputs.collected(), raised, value, tampered, list(map(list, outputs.stderr_from))]


def _set_limits(limits: Limits) -> None:
    """Set the kernel's ceilings, which hold between the meter's readings, well above the limits."""
    in_use = psutil.Process().memory_info().vms
    ceilings = {
        resource.RLIMIT_AS: in_use + (2 * limits.memory_mb + RESERVE_MB) * MB,
        resource.RLIMIT_FSIZE: (limits.disk_mb + 1) * MB,
        resource.RLIMIT_NOFILE: 512,
        resource.RLIMIT_CORE: 0,
    }
    with suppress(OSError):
        # This counts all of the user's tasks, so start from the machine's. Root ignores it.
        running = int(Path("/proc/loadavg").read_text().split()[3].partition("/")[2])
        ceilings[resource.RLIMIT_NPROC] = running + limits.processes + SPARE_TASKS
    for kind, ceiling in ceilings.items():
        with suppress(ValueError):  # it is lower already, or this is macOS
            resource.setrlimit(kind, (int(ceiling), int(ceiling)))
