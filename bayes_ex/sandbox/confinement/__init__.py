"""Keeps a child away from everything but Python, the libraries and its scratch folder."""

import sys

from ..jobs import CannotConfine


def check_confinement() -> None:
    """Raise CannotConfine, with the cause, unless this system can confine a child."""
    if sys.platform != "linux":
        raise CannotConfine("Confinement needs Linux.")
