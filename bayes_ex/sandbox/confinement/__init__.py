"""Keeps a child away from everything but Python, the libraries and its scratch folder."""

import platform
import sys

from ..jobs import CannotConfine


def check_confinement() -> None:
    """Raise CannotConfine, with the cause, unless this system can confine a child."""
    if sys.platform != "linux":
        raise CannotConfine(f"Confinement needs Linux, and this is {platform.system()}.")
    if (machine := platform.machine()) not in ("x86_64", "aarch64"):
        raise CannotConfine(f"Confinement needs an x86-64 or ARM64 processor, not {machine}.")
    import landlockpy
    import seccompy

    try:
        offered = landlockpy.abi_version()
    except OSError:
        offered = 0
    if not offered:
        raise CannotConfine(
            "Confinement needs Landlock (Linux 5.13 or later), which this kernel"
            f" ({platform.release()}) lacks, has turned off, or denies to this container."
        )
    if not seccompy.supported():
        raise CannotConfine("Confinement needs seccomp filters, which this kernel lacks.")
