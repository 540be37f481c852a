"""The viewer is whoever is at the page. Students' names are hidden from them until they ask."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial


@dataclass(frozen=True)
class Viewer:
    tab: str = ""  # a random name that the page gives itself
    ta: str = ""  # who they are, if they came by a link of their own
    sees_names: bool = False

    def label(self, student: str, name: str) -> str:
        """Return what the page calls a student, which is nothing while names are hidden."""
        if not self.sees_names:
            return ""
        return f"{name} ({student})" if name else student

    def mask(self, student: str, name: str) -> Callable[[str], str]:
        """Return a filter for flags and repairs, which may quote a file named after its author."""
        if self.sees_names:
            return str
        parts = [
            re.escape(part) if len(part) > 4 else rf"(?<![^\W_]){re.escape(part)}(?![^\W_])"
            for part in sorted({student, *re.findall(r"\w{2,}", name)}, key=len, reverse=True)
        ]
        return partial(re.sub, "|".join(parts), "…", flags=re.IGNORECASE)
