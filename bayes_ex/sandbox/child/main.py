"""A child's life: settle in, then answer one step after another."""

import os
import pickle
import resource
import socket
import sys
import traceback
from contextlib import suppress
from pathlib import Path
from typing import Any

import msgpack
import psutil

from .. import protocol
from ..folders import Folders, write_files
from ..jobs import Limits
from ..meter import MB, RESERVE_MB
from .figures import close_figures
from .interrupts import Interrupted, Interrupts
from .probes import run_probe
from .seeds import seed_everything
from .shell import Shell
from .tests import Tests

# Run once in the server, so that no child pays for the first use of anything.
REHEARSAL = (
    "import math, numpy as np, numpy.testing, matplotlib.pyplot as plt\nfrom scipy import stats",
    "%matplotlib inline",
    "print(np.random.default_rng().random(2), stats.beta(2, 3).ppf(0.5))\nnp.arange(3.0)",
    "plt.plot([0, 1], label='a'); plt.hist([0, 1]); plt.title('a'); plt.legend()",
    "raise NotImplementedError",
)


class Child:
    def __init__(self, folders: Folders, confined: bool) -> None:
        self._folders, self._confined = folders, confined
        self._shell = Shell.start()
        self._tests = Tests(self._shell)
        self._interrupts = Interrupts(self._shell.outputs.mute)

    def warm_up(self, code: str, hidden: list[Path]) -> None:
        """Runs in the server."""
        for name in [name for name in sys.modules if name.partition(".")[0] == "bayes_ex"]:
            del sys.modules[name]
        sys.modules["bayes_ex"] = None  # type: ignore[assignment]
        sys.argv[:] = ["ipykernel_launcher.py"]
        for cell in REHEARSAL:
            self._run_cell(cell, is_test=False, number=1, room=MB)
        exec(compile(code, "<warm-up>", "exec"), {"__name__": "warm_up"})
        close_figures()
        self._shell.forget()
        self._tests.remember_originals()

    def live(self, channel: socket.socket) -> None:
        """Runs in a new fork of the server."""
        os.setsid()
        channel.set_inheritable(False)
        try:
            files, seed, limits = pickle.loads(protocol.receive(channel))
            self._settle(files, seed, Limits(**limits))
        except Exception as error:
            protocol.send(channel, traceback.format_exception_only(error)[-1].encode())
            return
        protocol.send(channel, b"")
        pid = os.getpid()
        while True:
            token, request = pickle.loads(protocol.receive(channel))
            reply = [token, *self._answer(request)]
            if os.getpid() != pid:
                return  # the student's code forked, and this is the copy
            protocol.send(channel, msgpack.packb(reply, unicode_errors="replace"))

    def _settle(self, files: dict[str, bytes], seed: int, limits: Limits) -> None:
        os.chdir(self._folders.work)
        self._shell.outputs.capture_descriptors()
        write_files(self._folders.work, files)
        sys.path.append(str(self._folders.work))  # last, so that it cannot stand in for a library
        _set_limits(limits)
        seed_everything(seed)

    def _answer(self, request: dict[str, Any]) -> tuple[bool, Any]:
        """Whether the step was ended in an endless loop, and its reply."""
        reply: Any = None
        with suppress(Interrupted), self._interrupts:
            if "code" in request:
                reply = self._run_cell(**request)
            else:
                reply = run_probe(
                    self._shell, request["name"], request["calls"], request["through"]
                )
        if self._interrupts.fired:
            close_figures()
            reply = [self._shell.outputs.take(), None, None, ""]
        return self._interrupts.endless, reply

    def _run_cell(self, code: str, is_test: bool, number: int, room: int) -> list[Any]:
        self._shell.begin(number, room)
        if is_test:
            raised, value, tampered = self._tests.run(code)
        else:
            raised, value, tampered = self._shell.run(code), None, ""
            self._tests.note_names()
        return [self._shell.outputs.take(), raised, value, tampered]


def _set_limits(limits: Limits) -> None:
    """Hard ceilings, well above what the owner's meter lets pass, for the time between readings."""
    in_use = psutil.Process().memory_info().vms
    ceilings = {
        resource.RLIMIT_AS: in_use + (2 * limits.memory_mb + RESERVE_MB) * MB,
        resource.RLIMIT_FSIZE: (limits.disk_mb + 1) * MB,
        resource.RLIMIT_NOFILE: 512,
        resource.RLIMIT_CORE: 0,
    }
    for kind, ceiling in ceilings.items():
        with suppress(ValueError):  # it is lower already, or this is macOS
            resource.setrlimit(kind, (int(ceiling), int(ceiling)))
