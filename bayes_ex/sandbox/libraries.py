"""A fork server imports and tries out the slow libraries that an assignment seems to use."""

import re

from .jobs import Cell, Job

SIGNS = {
    "matplotlib": "plot|pylab|seaborn|hist",
    "pandas": "pandas",
    "scipy.stats": r"stats|import scipy\b(?!\.)",
}
WITH_A_KEY = ("matplotlib", "scipy.stats")  # students may use any of the course's mathematics
IMPORTS_MATPLOTLIB = re.compile(rb"(?:import |from |%)(?:matplotlib|pylab|seaborn)")


def to_rehearse(code: str, has_key: bool) -> tuple[str, ...]:
    """Name the libraries of which an assignment's code shows a sign."""
    always = WITH_A_KEY if has_key else ()
    return tuple(name for name, sign in SIGNS.items() if name in always or re.search(sign, code))


def imports_matplotlib(job: Job) -> bool:
    texts = [data for name, data in job.files.items() if name.endswith((".py", ".ipynb"))]
    texts += [step.code.encode(errors="replace") for step in job.steps if isinstance(step, Cell)]
    return any(map(IMPORTS_MATPLOTLIB.search, texts))
