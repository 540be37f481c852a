"""Runs a notebook's cells in a confined process and returns plain data."""

import sys

from ..errors import UserError

if sys.platform == "win32":  # here, since the modules below cannot even be imported there
    raise UserError(
        "This command runs notebooks, which needs Linux. Run it in WSL2 or in the container, as "
        "docs/laptop.md describes."
    )

from .confinement import ConfinementMode, check_confinement
from .differences import Difference, DifferenceKind
from .jobs import (
    CannotConfine,
    Cell,
    CellResult,
    Job,
    Opaque,
    Opening,
    Probe,
    ProbeResult,
    Raised,
    Reply,
    SandboxError,
    Setup,
    SlowStep,
    VariantResult,
    Variants,
)
from .sandbox import Sandbox

__all__ = [
    "CannotConfine",
    "Cell",
    "CellResult",
    "ConfinementMode",
    "Difference",
    "DifferenceKind",
    "Job",
    "Opaque",
    "Opening",
    "Probe",
    "ProbeResult",
    "Raised",
    "Reply",
    "Sandbox",
    "SandboxError",
    "Setup",
    "SlowStep",
    "VariantResult",
    "Variants",
    "check_confinement",
]
