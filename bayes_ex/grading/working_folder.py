"""A notebook runs in a folder that holds itself, and what the notebooks before it left there."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from ..notebooks.assembly import cell_json, notebook_json
from ..notebooks.repair import Aligned
from ..notebooks.template import Template
from ..sandbox import Cell, Job, Probe, Sandbox


@dataclass
class WorkingFolder:
    """Every run starts from the job's files. If `is_kept`, the first one's are `left` behind."""

    sandbox: Sandbox
    job: Job
    is_kept: bool
    left: Mapping[str, bytes] | None = None

    def __call__(self, steps: Sequence[Cell | Probe]) -> Sequence[Any]:
        job = replace(self.job, steps=steps)
        if not self.is_kept or self.left is not None:
            return self.sandbox.run(job)
        results, files = self.sandbox.run_and_collect(job)
        self.left = {**job.files, **files}  # a crash or a limit may keep some from coming back
        return results


def own_notebook(template: Template, aligned: Aligned) -> dict[str, bytes]:
    """Return the file that a test finds if it opens its own notebook. It has no hidden test."""
    cells = []
    for index, cell in enumerate(aligned.cells):
        text = cell.origin.released if cell.origin and not cell.origin.is_answer else cell.source
        cells.append(cell_json(cell, index) | {"source": text.splitlines(keepends=True)})
        cells[-1].pop("attachments", None)
    written = json.dumps(notebook_json(template, cells), ensure_ascii=False)
    return {f"{template.name}.ipynb": written.encode(errors="replace")}
