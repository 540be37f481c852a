"""Writes what an instructor posts: a zip, and notebooks that need no other file."""

import json
import shutil
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any

from ..archives import zipped
from ..course import HANDOUTS, Course
from ..files import write_whole
from ..kit.practice import PRACTICE
from ..kit.recorded import EXAMPLES
from ..notebooks.assignment import Assignment
from ..notebooks.course_modules import KIT
from ..notebooks.kit_cell import kit_cell
from ..questions import Key
from .kit_folder import QUESTIONS, release_kit
from .practice_notebook import practice_notebook
from .recorded_results import RecordedResults

FOR_PRACTICE = "_practice"


class Handouts:
    """All that students get of an assignment. Without its `key`, there is no diagnosis in it."""

    def __init__(self, assignment: Assignment, releases: Sequence[Any], key: Key | None) -> None:
        self._name = assignment.name
        self._notebooks = list(zip(assignment.templates, releases, strict=True))
        self._results = {
            t.name: RecordedResults(assignment, t, key) for t in assignment.templates if key
        }
        self._files = {**assignment.files, **release_kit(assignment)}  # beside the notebooks
        if examples := {
            n: r for each in self._results.values() for n, r in each.examples().items()
        }:
            self._files[f"{KIT}/{EXAMPLES}"] = json.dumps(examples).encode()

    @cached_property
    def release(self) -> dict[str, bytes]:
        """The files of the release folder."""
        return self._files | {f"{t.name}.ipynb": as_file(each) for t, each in self._notebooks}

    def write(self, course: Course, with_practice: bool) -> None:
        """Write the assignment's files in `handouts/`, in place of those that were there."""
        name, folder = self._name, course.root / HANDOUTS
        made = {f"{name}.zip": zipped({f"{name}/{p}": data for p, data in self.release.items()})}
        for template, notebook in self._notebooks:
            stem = name if len(self._notebooks) == 1 else f"{name}/{template.name}"
            made[f"{stem}.ipynb"] = as_file(_self_contained(notebook, self._files))
            results = self._results.get(template.name)
            if with_practice and results and (records := results.practice()):
                own = {
                    f"{KIT}/{PRACTICE}": json.dumps(records).encode(),
                    f"{KIT}/{QUESTIONS}": b"{}",
                }
                practice = practice_notebook(template, notebook, records)
                whole = _self_contained(practice, self._files | own)
                made[f"{stem}{FOR_PRACTICE}.ipynb"] = as_file(whole)
        if name + FOR_PRACTICE in course.assignments:  # that assignment has the file's name
            made.pop(f"{name}{FOR_PRACTICE}.ipynb", None)
        remove_handouts(course, name)  # this build may have fewer notebooks
        for path, content in made.items():
            write_whole(folder / path, content)


def remove_handouts(course: Course, name: str) -> None:
    """Remove the files in `handouts/` of the assignment called `name`."""
    folder = course.root / HANDOUTS
    shutil.rmtree(folder / name, ignore_errors=True)
    (folder / f"{name}.zip").unlink(missing_ok=True)
    for stem in {name, name + FOR_PRACTICE} - (set(course.assignments) - {name}):
        (folder / f"{stem}.ipynb").unlink(missing_ok=True)


def _self_contained(notebook: Mapping[str, Any], files: Mapping[str, bytes]) -> dict[str, Any]:
    """Return the notebook with a first cell that unpacks `files`, if there are any."""
    cells = [kit_cell(zipped(files))] if files else []
    if notebook["nbformat_minor"] >= 5:
        cells = [cell | {"id": "bayes-kit"} for cell in cells]
    return {**notebook, "cells": [*cells, *notebook["cells"]]}


def as_file(notebook: Mapping[str, Any]) -> bytes:
    """Write out a notebook. It is valid already, and nbformat would take long to confirm that."""
    cells = [cell | {"source": cell["source"].splitlines(True)} for cell in notebook["cells"]]
    text = json.dumps({**notebook, "cells": cells}, indent=1, sort_keys=True, ensure_ascii=False)
    return f"{text}\n".encode()
