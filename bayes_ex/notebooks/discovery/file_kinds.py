"""Sort a submission's files: our notebooks, damaged ones, things in their place, and the rest."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import PurePosixPath
from typing import Any

from ... import archives
from ..kit_cell import is_practice
from ..repair import align
from ..repair.outline import outline_of
from ..template import Template
from . import parser
from .assignment_match import AssignmentMatch, assignment_match
from .helper_files import DROPPED
from .snapshots import Snapshot

MOST_NOTEBOOKS = 20


@dataclass(frozen=True)
class Candidate:
    path: str
    read: parser.ParsedNotebook
    template: Template
    match: AssignmentMatch

    @property
    def is_named(self) -> bool:
        return PurePosixPath(self.path).name == f"{self.template.name}.ipynb"

    @cached_property
    def work(self) -> tuple[int, list[tuple[str, dict[str, Any]]]]:
        """How many questions it answers, and the text and pictures that bear on the marks."""
        aligned = align(self.template, self.read.notebook)
        blank = aligned.untouched | aligned.absent
        held = {i for name, cells in aligned.answers.items() if name not in blank for i in cells}
        held |= {
            index
            for index, cell in enumerate(aligned.cells)
            if cell.cell_type == "code" and cell.is_students
            if not (cell.origin and cell.origin.is_answer)
        }
        cells = (aligned.cells[index] for index in sorted(held))
        contents = [(c.source.strip(), c.attachments) for c in cells if c.source.strip()]
        return len(aligned.answers) - len(blank), contents

    @property
    def answered(self) -> int:
        return self.work[0]


class FileKinds:
    """A submission's files, sorted by kind.

    `unread` and `substitutes` map a path to the words that follow it, such as "is empty".
    """

    def __init__(
        self, snapshot: Snapshot, templates: Sequence[Template], supplied: Collection[str]
    ) -> None:
        self.templates = templates
        opened = archives.unzip_all({n: d for n, d in snapshot.files.items() if n not in supplied})
        self._files = opened.files
        paths = [name for name, data in opened.files.items() if parser.may_be_notebook(name, data)]
        paths.sort(key=lambda path: (not self.named_in(path), path.count("/")))
        self._backups = [path for path in paths if ".ipynb_checkpoints/" in path]
        self.has_backups = bool(self._backups)
        self.others = _other_files(snapshot.files, opened.files, paths)
        self.unread = {  # any of these may be the real work, or something that it needs
            refusal.name: refusal.reason
            for refusal in (*snapshot.refused, *opened.refused)
            if refusal.name not in supplied and DROPPED.isdisjoint(refusal.name.split("/"))
        }
        self.substitutes = {
            name: f"is {kind}, not a notebook"
            for name, data in opened.files.items()
            if (kind := parser.export_kind(name, data))
        }
        aside = {*self._backups, *self.substitutes}
        saved = [path for path in paths if path not in aside]
        too_many = f"is past the limit of {MOST_NOTEBOOKS} notebooks"
        self.unread |= dict.fromkeys(saved[MOST_NOTEBOOKS:], too_many)
        self.candidates = self._recognise(saved[:MOST_NOTEBOOKS], self.unread, self.substitutes)

    @cached_property
    def backups(self) -> list[Candidate]:
        """Jupyter's own copies, which are never graded unasked."""
        return self._recognise(self._backups[:MOST_NOTEBOOKS], {}, {})

    def named_in(self, path: str) -> list[str]:
        name = PurePosixPath(path).name.lower()
        return [template.name for template in self.templates if template.name.lower() in name]

    def _recognise(
        self, paths: list[str], unread: dict[str, str], substitutes: dict[str, str]
    ) -> list[Candidate]:
        candidates = []
        for path in paths:
            try:
                read = parser.read(self._files[path])
            except parser.BlankNotebook as fault:
                # Jupyter makes one at a click, so it matters only where there is no other work.
                (unread if self.named_in(path) else substitutes)[path] = str(fault)
                continue
            except parser.UnreadableNotebook as fault:
                unread[path] = str(fault)
                continue
            if is_practice([cell.source for cell in read.cells if cell.is_code]):
                substitutes[path] = "is the practice notebook, with other numbers and no marks"
                continue
            fits = [
                Candidate(path, read, template, alike)
                for template in self.templates
                if (alike := assignment_match(read.cells, outline_of(template))).is_ours(
                    named=template.name in self.named_in(path)
                )
            ]
            if fits:
                candidates.append(max(fits, key=lambda fit: (fit.match.score, fit.is_named)))
            else:
                substitutes[path] = (
                    "is a notebook, but seems to be of another assignment or an earlier release"
                )
        return candidates


def _other_files(
    handed_in: dict[str, bytes], opened: dict[str, bytes], notebooks: list[str]
) -> dict[str, bytes]:
    """A zip with no notebook in it is kept as well as opened: the code may read either."""
    wrappers = {str(folder) for path in notebooks for folder in PurePosixPath(path).parents}
    files = {name: data for name, data in handed_in.items() if name not in wrappers} | opened
    for path in notebooks:
        del files[path]
    return files
