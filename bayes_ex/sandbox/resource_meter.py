"""Measures what a child, and every process that it started, is using."""

import os
import signal
import stat
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, suppress
from pathlib import Path

import psutil

from ..limits import Limits
from .folders import SandboxFolders

MB = 2**20
TICK = 0.05  # seconds between readings
RESERVE_MB = 1024  # address space for thread stacks and libraries, which is mostly never touched
FASTEST_WRITING = 5000 * MB  # a second
PAUSE_ABOVE = 6  # processes
BUSY = (psutil.STATUS_RUNNING, psutil.STATUS_DISK_SLEEP)


class ResourceMeter:
    def __init__(self, pid: int, folders: SandboxFolders, limits: Limits) -> None:
        self._leader = psutil.Process(pid)
        self._folders, self._limits = folders, limits
        self._memory_at_start = self._leader.memory_info()
        self._disk_allowed = folders.bytes_used(float("inf")) + limits.disk_mb * MB
        self._disk_due = time.monotonic() + limits.disk_mb * MB / FASTEST_WRITING
        self._members = [self._leader]
        self.tasks, self._used = 1, 0.0
        self.start_step()

    def start_step(self) -> None:
        self.processor = self.asleep = 0.0
        self._last: tuple[float, float] | None = None

    def leader_is_alive(self) -> bool:
        with suppress(psutil.Error):
            return self._leader.status() != psutil.STATUS_ZOMBIE
        return False

    def read_clocks(self) -> None:
        """Update the step's clocks, which start at its first reading. Call `excess` first."""
        now, used = time.monotonic(), self._used
        if self._last:
            worked = max(used - self._last[1], 0)
            self.processor += worked
            if not any(map(_wants_processor, self._members)):
                # A long gap means that we were held up ourselves, perhaps by Ctrl-Z.
                self.asleep += max(min(now - self._last[0], 2 * TICK) - worked, 0)
        self._last = now, used

    def excess(self, thorough: bool) -> str:
        """Return a sentence on the limit that is passed, if any. The caller checks the time.

        Only a thorough reading searches for new processes.
        """
        limits, leader = self._limits, self._leader.pid
        crowded = f"It started more than {limits.processes} processes and threads."
        pids = psutil.pids() if thorough else [member.pid for member in self._members]
        others = [pid for pid in pids if pid != leader and _group(pid) == leader]
        if len(others) >= limits.processes:
            return crowded
        with _paused(leader) if len(others) > PAUSE_ABOVE else nullcontext():
            self._update_members(others, thorough)
            if self.tasks > limits.processes:
                return crowded
            if self._too_much_memory():
                return f"It used more than {limits.memory_mb} MB of memory."
            if (thorough or time.monotonic() > self._disk_due) and self._too_much_disk():
                return f"It wrote more than {limits.disk_mb} MB to disk."
        return ""

    def _update_members(self, others: list[int], thorough: bool) -> None:
        self._members, self.tasks = [], 0
        for pid in (self._leader.pid, *others):
            with suppress(psutil.Error):
                member = self._leader if pid == self._leader.pid else psutil.Process(pid)
                self.tasks += member.num_threads()
                self._members.append(member)
        if thorough:
            self._used = sum(map(_processor_seconds, self._members))

    def _too_much_disk(self) -> bool:
        """Measure the disk, and note how soon the room that is left could be filled."""
        now = time.monotonic()
        deleted = dict(file for member in self._members for file in _deleted_files(member))
        named = self._folders.bytes_used(self._disk_allowed)
        room = self._disk_allowed - named - sum(deleted.values())
        self._disk_due = now + room / FASTEST_WRITING
        return room < 0

    def _too_much_memory(self) -> bool:
        limit, start = self._limits.memory_mb * MB, self._memory_at_start
        resident = 0
        for member in self._members:
            with suppress(psutil.Error):
                memory = member.memory_info()
                resident += memory.rss
                # Reserved and never touched, it would still leave later cells with none.
                if sys.platform == "linux" and memory.vms - start.vms > limit + RESERVE_MB * MB:
                    return True
        if resident - start.rss > limit and len(self._members) > 1:
            resident = sum(map(_share_of_memory, self._members))  # slower, but fair to forks
        return resident - start.rss > limit


@contextmanager
def _paused(group: int) -> Iterator[None]:
    """Suspend a large process group, which would starve the meter and grow as it was measured."""
    with suppress(OSError):
        os.killpg(group, signal.SIGSTOP)
    try:
        yield
    finally:
        with suppress(OSError):
            os.killpg(group, signal.SIGCONT)


def _group(pid: int) -> int | None:
    try:
        return os.getpgid(pid)
    except OSError:
        return None


def _processor_seconds(process: psutil.Process) -> float:
    with suppress(psutil.Error):
        return sum(process.cpu_times()[:4])  # its own, and those of the children it waited for
    return 0


def _wants_processor(process: psutil.Process) -> bool:
    with suppress(psutil.Error):
        if process.status() in BUSY:
            return True
        if sys.platform == "linux" and process.num_threads() > 1:
            return any(psutil.Process(thread.id).status() in BUSY for thread in process.threads())
    return False


def _share_of_memory(process: psutil.Process) -> int:
    with suppress(psutil.Error):
        with suppress(psutil.AccessDenied):
            memory = process.memory_full_info()
            return getattr(memory, "pss", memory.uss)
        return process.memory_info().rss
    return 0


def _deleted_files(process: psutil.Process) -> list[tuple[int, int]]:
    """List the inode and size of each open file whose name is gone, yet which takes up disk."""
    files = []
    with suppress(OSError), os.scandir(f"/proc/{process.pid}/fd") as links:
        for link in links:
            with suppress(OSError):
                status = link.stat()
                is_gone = not status.st_nlink or Path(link).readlink().name.endswith(" (deleted)")
                if stat.S_ISREG(status.st_mode) and is_gone:
                    files.append((status.st_ino, status.st_blocks * 512))
    return files
