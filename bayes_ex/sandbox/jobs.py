"""These plain values describe a job for the sandbox and its results."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from ..limits import Limits
from .differences import Difference

MODULE_SUFFIXES = (".py", ".pyc", ".so")  # such a file might stand in for a library


@dataclass(frozen=True)
class Opening:
    """The instructor's first cells and their data. The server may run them once for all jobs."""

    cells: Sequence["Cell"]
    files: Mapping[str, bytes]
    limits: Limits

    def fits(self, job: "Job") -> bool:
        """Tell whether the cells would do the same in this job. A session has no steps yet."""
        others = job.files.keys() - self.files.keys()
        return (
            (not job.steps or list(job.steps[: len(self.cells)]) == list(self.cells))
            and job.limits == self.limits
            and all(job.files.get(name) == data for name, data in self.files.items())
            and not any(name.endswith(MODULE_SUFFIXES) for name in others)
        )


@dataclass(frozen=True)
class Setup:
    """Holds what all submissions to one assignment share. None of it may contain an answer."""

    library: Mapping[str, bytes] = field(default_factory=dict)  # importable, read-only
    warm_up: str = ""  # trusted code that the fork server runs once, outside students' names
    hidden: Sequence[str] = ()  # folders that stay unreadable even inside a readable one
    confined: bool = True
    user: int | None = None  # the user and group id for student code, if the grader is root
    # Folders that students may read, even inside a hidden one. Each key is where the folder also
    # appears, relative to the working folder, such as "../../../data"; each value is its real path.
    shared: Mapping[str, str] = field(default_factory=dict)
    # The slow libraries that are imported and tried out beforehand. A child can import the others.
    rehearsed: Sequence[str] = ("matplotlib", "scipy.stats")
    opening: Opening | None = None

    @property
    def first_stage(self) -> "Setup":
        """The part that a server needs to import its libraries, before it is told the rest."""
        return Setup(hidden=tuple(self.hidden), confined=self.confined, rehearsed=self.rehearsed)


@dataclass(frozen=True)
class Cell:
    code: str
    is_test: bool = False  # an instructor's assert test: its last value is reported
    is_locked: bool = False  # the instructor's code, unchanged: the patches that it makes stand


@dataclass(frozen=True)
class Probe:
    """Read the value of `name`, or call it once for each tuple of arguments."""

    name: str
    calls: Sequence[tuple[Any, ...]] | None = None
    through: str = ""  # source that defines `adapt(answer)`; its result stands in for the answer


@dataclass(frozen=True)
class Variants:
    """Run each source in turn, then `statements` or else `probe`, and put the names back."""

    sources: Sequence[str]
    most_steps: int  # lines run and calls made, for each source
    reads: Sequence[str] = ()  # each source gets its own copy of the lists and arrays among these
    statements: Sequence[str] = ()
    probe: Probe = Probe("")


@dataclass(frozen=True)
class Job:
    steps: Sequence[Cell | Probe]
    files: Mapping[str, bytes] = field(default_factory=dict)  # the working folder
    seed: int = 0
    limits: Limits = field(default_factory=Limits)


@dataclass(frozen=True)
class Raised:
    kind: str  # such as "NameError"
    message: str
    line: str = ""  # the innermost line of notebook code that was running
    row: int = 0  # the line of the step's own code that was running, from 1; 0 if unknown
    is_lack: bool = False  # it is about a library, a file or something else of this machine's
    values: str = ""  # those inside a test's failed assert, which may be a hidden one


@dataclass(frozen=True)
class Opaque:
    """Stands for a value that is not plain data."""

    kind: str

    def __repr__(self) -> str:
        return f"<{self.kind}>"


@dataclass(frozen=True)
class Reply:
    value: Any = None
    raised: Raised | None = None
    printed: bool = False
    changed_arguments: bool = False


@dataclass(frozen=True)
class CellResult:
    outputs: Sequence[dict[str, Any]] = ()  # nbformat 4 outputs; well-formed but not sanitised
    raised: Raised | None = None
    value: Any = None  # of a test's last expression
    stopped: str = ""  # a sentence on the limit or crash that ended the step
    tampered: str = ""  # a sentence on why a test's result cannot be trusted
    unreached: bool = False  # the whole job ran out of time first; `stopped` says so too
    stderr_from: Sequence[Sequence[str]] = ()  # the lines that were running at each write to it
    differences: Sequence[Difference] = ()


@dataclass(frozen=True)
class ProbeResult:
    defined: bool = False
    replies: Sequence[Reply] = ()  # one for a value; one for each call
    stopped: str = ""
    unreached: bool = False
    differences: Sequence[Difference] = ()
    # If time ran out, the replies to the calls that had finished by then, by their place.
    finished: Mapping[int, Reply] = field(default_factory=dict)


@dataclass(frozen=True)
class VariantResult:
    """The first three have an entry for each statement or call that was reached."""

    values: Sequence[Any] = ()
    errors: Sequence[str] = ()  # their kinds; empty where there was none
    shapes: Sequence[str] = ()  # the type and length of what the source's code last returned
    steps: int = 0
    suspects: frozenset[int] = frozenset()  # the source's rows that ran for the first error
    raised_at: int = 0


@dataclass(frozen=True)
class VariantsResult:
    each: Sequence[VariantResult] = ()
    stopped: str = ""


class SlowStep(BaseException):
    """A step outlasted the sandbox's patience. Like a cancellation, it passes every handler."""


class SandboxError(Exception):
    """The sandbox failed, through no fault of the submission."""


class CannotConfine(SandboxError):
    """This system lacks what confinement needs."""
