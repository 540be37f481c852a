"""Rules that the fork server builds once, and each child takes on for good."""

import os
import signal
import site
import sys
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import numpy as np
import pyprctl
from landlockpy import AccessFS, Ruleset, Scope

from . import paths, syscalls
from .signals import SignalBroker

READ_FILE = AccessFS.READ_FILE | AccessFS.EXECUTE
WRITE_FILE = AccessFS.WRITE_FILE | AccessFS.TRUNCATE
READ = READ_FILE | AccessFS.READ_DIR
WRITE = (
    WRITE_FILE
    | AccessFS.MAKE_REG
    | AccessFS.MAKE_DIR
    | AccessFS.MAKE_SYM
    | AccessFS.MAKE_FIFO
    | AccessFS.REMOVE_FILE
    | AccessFS.REMOVE_DIR
    | AccessFS.REFER
)


class Confinement:
    def __init__(self, scratch: Path, hidden: Sequence[Path]) -> None:
        self._ruleset = _ruleset(scratch, hidden)
        self._filter = syscalls.restricted_calls()
        self._filter.program  # noqa: B018 (compiled now, and not in every child)
        self.broker = None if self._ruleset.scoped & Scope.SIGNAL else SignalBroker()
        self._needed = [os.__file__, np.__file__, *filter(os.path.isdir, site.getsitepackages())]
        syscalls.known_calls().load()  # the server can live with it, and children inherit it free

    def enter(self) -> None:
        """Confine this process and all that it starts. It must have one thread."""
        pyprctl.set_pdeathsig(signal.SIGKILL)
        pyprctl.CapState().set_current()  # and no_new_privs keeps root from regaining any
        self._ruleset.restrict()
        self._ruleset.close()  # or the child could add rules for the next one
        if self.broker:
            self.broker.enlist()
        self._filter.load()
        for path in self._needed:  # better to fail here than in a student's import
            os.close(os.open(path, os.O_RDONLY))


def _ruleset(scratch: Path, hidden: Sequence[Path]) -> Ruleset:
    ruleset = Ruleset(scoped=Scope.SIGNAL | Scope.ABSTRACT_UNIX_SOCKET)
    for path in paths.readable(hidden):
        with suppress(FileNotFoundError, PermissionError):
            ruleset.allow_path(path, READ if path.is_dir() else READ_FILE)
    for entry in filter(os.path.isdir, sys.path):
        ruleset.allow_path(entry, AccessFS.READ_DIR)  # imports list the folder that they search
    ruleset.allow_path(os.devnull, AccessFS.READ_FILE | WRITE_FILE)
    ruleset.allow_path(scratch, READ | WRITE)
    return ruleset
