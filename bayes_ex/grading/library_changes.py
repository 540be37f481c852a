"""Some errors show that the code was written for an older NumPy, SciPy or pandas.

The sandbox already reports a name that a module or a table lacks. The others are known by their
messages, which a typo does not give.
"""

import re

from ..sandbox import Raised

# These were dropped without a word in the error that they now give.
DROPPED_KEYWORDS = {
    "histogram2?d*": "normed",
    "quantile|percentile": "interpolation",
    "reshape": "newshape",
    "interval": "alpha",
    "simpson": "even",
    "fillna|replace": "method",
    "read_csv|read_table": "delim_whitespace|error_bad_lines|warn_bad_lines|squeeze|date_parser",
}
SIGNS = (
    r"\b(deprecated|no longer supported|(was|been) removed)\b",
    r"'numpy.ndarray' object has no attribute '(ptp|itemset|tostring|newbyteorder)'",
    r"interval\(\) missing 1 required positional argument: 'confidence'",
    *(
        rf"({functions})\(\) got an unexpected keyword argument '({keywords})'"
        for functions, keywords in DROPPED_KEYWORDS.items()
    ),
)


def is_about_dropped_feature(error: Raised) -> bool:
    """Tell whether a library refused something that its older versions took."""
    is_students_wording = error.line.startswith(("raise ", "assert "))
    return not is_students_wording and any(re.search(sign, error.message) for sign in SIGNS)
