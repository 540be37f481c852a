"""The instructor's notebook, as repair and judging see it."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property, wraps
from typing import Any, TypeVar

T = TypeVar("T")
MOST_KEPT = 32


@dataclass(frozen=True)
class SourceCell:
    id: str  # nbformat's cell id; empty in notebooks older than format 4.5
    cell_type: str
    source: str  # with the model answer and hidden tests
    released: str  # as students got it
    nbgrader: Mapping[str, Any] = field(default_factory=dict)  # its metadata in the release
    keyed: str = ""  # for a check cell that a key judges: the name that the answer defines
    checksum: str = ""  # nbgrader's, of the cell as its gradebook keeps it
    attachments: Mapping[str, Any] = field(default_factory=dict)  # pictures pasted into it
    personal_source: str = ""  # a personal model answer, of which `source` has the default numbers

    @cached_property
    def grade_id(self) -> str:
        return self.nbgrader.get("grade_id", "")

    @cached_property
    def points(self) -> float:
        return float(self.nbgrader.get("points", 0))

    @cached_property
    def is_answer(self) -> bool:
        return bool(self.nbgrader.get("solution"))

    @cached_property
    def is_check(self) -> bool:
        """Marked by machine: a keyed check or an ordinary nbgrader test."""
        return bool(self.nbgrader.get("grade")) and not self.is_answer and self.cell_type == "code"

    @cached_property
    def is_manual(self) -> bool:
        """Marked by a person: writing, a plot or a task."""
        return bool(self.nbgrader.get("grade") or self.nbgrader.get("task")) and not self.is_check

    @cached_property
    def has_hidden_part(self) -> bool:
        return self.is_locked and self.source.strip() != self.released.strip()

    @cached_property
    def is_locked(self) -> bool:
        return not self.is_answer and any(map(self.nbgrader.get, ("locked", "grade", "task")))


@dataclass(frozen=True)
class Template:
    name: str  # the file name without .ipynb
    cells: tuple[SourceCell, ...]
    metadata: Mapping[str, Any] = field(default_factory=dict)

    @cached_property
    def questions(self) -> list[SourceCell]:
        return [cell for cell in self.cells if cell.is_check or cell.is_manual]


def once_per_template(derive: Callable[[Template], T]) -> Callable[[Template], T]:
    """Keep what `derive` gives for the last few templates, which a whole class shares."""
    kept: dict[int, tuple[Template, T]] = {}  # with the template, so that its id is not reused

    @wraps(derive)
    def derived(template: Template) -> T:
        if not (found := kept.get(id(template))):
            if len(kept) >= MOST_KEPT:
                kept.clear()
            found = kept[id(template)] = template, derive(template)
        return found[1]

    return derived
