"""A submission runs under these limits, which a course sets and the sandbox enforces."""

from dataclasses import dataclass

UNLIMITED_SECONDS = 300  # where nbgrader's timeout is turned off; an endless loop must still end


@dataclass(frozen=True)
class Limits:
    seconds: float = 30  # of processor time for one step; nbgrader's default for a cell
    memory_mb: int = 2048
    output_kb: int = 2048  # kept from one cell
    disk_mb: int = 256
    processes: int = 64  # threads count too
