"""Which file is which notebook."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from bayes_ex.grading.finding.snapshots import Snapshot
from bayes_ex.grading.template import Template
from bayes_ex.results import Flag


@dataclass(frozen=True)
class Found:
    notebook: dict[str, Any] | None
    repairs: tuple[str, ...] = ()
    flags: tuple[Flag, ...] = ()


@dataclass(frozen=True)
class Identified:
    notebooks: dict[str, Found]
    files: dict[str, bytes]


def identify(snapshot: Snapshot, templates: Sequence[Template]) -> Identified:
    """So far by file name only."""
    files, found = dict(snapshot.files), {}
    for template in templates:
        try:
            found[template.name] = Found(json.loads(files.pop(f"{template.name}.ipynb")))
        except (KeyError, ValueError):
            flag = Flag("No notebook could be read.", "Ask the student for it.")
            found[template.name] = Found(None, flags=(flag,))
    return Identified(found, files)
