"""Which file is which notebook."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import PurePosixPath
from typing import Any

from bayes_ex import archives
from bayes_ex.grading.finding import reading
from bayes_ex.grading.finding.companions import companions
from bayes_ex.grading.finding.recognising import Likeness, likeness
from bayes_ex.grading.finding.snapshots import Snapshot
from bayes_ex.grading.repair import align
from bayes_ex.grading.repair.outline import outline_of
from bayes_ex.grading.template import Template
from bayes_ex.results import Flag

MOST_NOTEBOOKS = 40
SHOWN = 3
ASK = "Ask the student for the .ipynb file of this assignment, and grade again."


@dataclass(frozen=True)
class Found:
    notebook: dict[str, Any] | None
    repairs: tuple[str, ...] = ()
    flags: tuple[Flag, ...] = ()


@dataclass(frozen=True)
class Identified:
    notebooks: dict[str, Found]
    files: dict[str, bytes]  # helper and data files, relative to the notebook


@dataclass(frozen=True)
class Candidate:
    path: str
    read: reading.Read
    template: Template
    likeness: Likeness

    @property
    def is_named(self) -> bool:
        return PurePosixPath(self.path).name == f"{self.template.name}.ipynb"

    def work(self) -> tuple[int, tuple[str, ...]]:
        """How many questions it answers, and the text of every cell that bears on the marks."""
        aligned = align(self.template, self.read.notebook)
        blank = aligned.untouched | aligned.absent
        held = {i for q, cells in aligned.answers.items() if q not in blank for i in cells}
        sources = tuple(
            cell.source.strip()
            for index, cell in enumerate(aligned.cells)
            if index in held
            or (cell.cell_type == "code" and not cell.origin and cell.source.strip())
        )
        return len(aligned.answers) - len(blank), sources


def identify(snapshot: Snapshot, templates: Sequence[Template]) -> Identified:
    contents = archives.unzip_all(snapshot.files)
    files = contents.files
    paths = [name for name, data in files.items() if reading.may_be_notebook(name, data)]
    paths.sort(
        key=lambda path: (_is_autosaved(path), _names(path, templates) == [], path.count("/"))
    )
    saved = [path for path in paths if not _is_autosaved(path)]
    candidates, faults, strangers = _sort_out(saved[:MOST_NOTEBOOKS], files, templates)
    lost = {refusal.name: refusal.reason for refusal in (*snapshot.refused, *contents.refused)}
    lost |= dict.fromkeys(
        saved[MOST_NOTEBOOKS:], f"is past the limit of {MOST_NOTEBOOKS} notebooks"
    )
    autosaves = [path for path in paths if _is_autosaved(path)][:MOST_NOTEBOOKS]
    notebooks, homes = {}, []
    for template in templates:
        ours = [candidate for candidate in candidates if candidate.template is template]
        # A damaged file that bears the name of another of the notebooks is that one's trouble.
        unread = {
            path: why
            for path, why in (faults | lost).items()
            if template.name in (_names(path, templates) or [template.name])
        }
        if ours:
            chosen, found = _choose(ours, unread)
            homes.append(chosen.path)
        else:
            found = Found(None, flags=(_none_found(template, unread | strangers, files),))
        if autosaves and (not ours or _is_blank(chosen)):
            found = _mention_autosave(found, template, autosaves, files, templates)
        notebooks[template.name] = found
    others = {name: data for name, data in files.items() if name not in paths}
    return Identified(notebooks, companions(others, homes))


def _is_autosaved(path: str) -> bool:
    return ".ipynb_checkpoints/" in path


def _names(path: str, templates: Sequence[Template]) -> list[str]:
    name = PurePosixPath(path).name.lower()
    return [template.name for template in templates if template.name.lower() in name]


def _sort_out(
    paths: list[str], files: dict[str, bytes], templates: Sequence[Template]
) -> tuple[list[Candidate], dict[str, str], dict[str, str]]:
    """The assignment's notebooks; the unreadable files; and the other notebooks."""
    candidates, faults, strangers = [], {}, {}
    for path in paths:
        try:
            read = reading.read(path, files[path])
        except reading.Unreadable as fault:
            faults[path] = str(fault)
            continue
        named = _names(path, templates)
        fits = [Candidate(path, read, t, likeness(read.cells, outline_of(t))) for t in templates]
        fits = [fit for fit in fits if fit.likeness.is_ours(fit.template.name in named)]
        if fits:
            candidates.append(max(fits, key=lambda fit: (fit.likeness.score, fit.is_named)))
        else:
            strangers[path] = "is a notebook, but not of this assignment"
    return candidates, faults, strangers


def _choose(ours: list[Candidate], unread: dict[str, str]) -> tuple[Candidate, Found]:
    repairs, flags = [], []
    chosen = ours[0]
    if len(ours) > 1:
        work = {candidate.path: candidate.work() for candidate in ours}
        chosen = max(ours, key=lambda c: (work[c.path][0], c.is_named, c.likeness.score))
        rivals = [path for path, done in work.items() if done[0] and done != work[chosen.path]]
        if rivals:
            reason = f"`{chosen.path}` was graded, but {_listed(rivals)} also holds work."
            flags.append(
                Flag(reason, "Remove the files that the student did not mean, and grade again.")
            )
    expected = f"{chosen.template.name}.ipynb"
    if chosen.path != expected:
        repairs.append(f"The file `{chosen.path}` was graded as `{expected}`.")
    if chosen.read.old_format:
        repairs.append("The notebook was in an old format, and was converted.")
    if chosen.likeness.reworded:
        reason = f"`{chosen.path}` uses this assignment's names, but its text is not the same."
        flags.append(Flag(reason, "Check that it is not another assignment."))
    # An export beside the notebook is common and harmless. Any other file may be the real work.
    if unread := {path: why for path, why in unread.items() if "not a notebook" not in why}:
        reason = f"`{chosen.path}` was graded, but {_explained(unread)}."
        flags.append(Flag(reason, "Check whether the student's work needs it; if so, ask for it."))
    return chosen, Found(chosen.read.notebook, tuple(repairs), tuple(flags))


def _is_blank(candidate: Candidate) -> bool:
    return not candidate.work()[0]


def _mention_autosave(
    found: Found,
    template: Template,
    paths: list[str],
    files: dict[str, bytes],
    templates: Sequence[Template],
) -> Found:
    for copy in _sort_out(paths, files, templates)[0]:
        if copy.template is template and not _is_blank(copy):
            flag = Flag(
                f"No answers were handed in, but Jupyter's own backup `{copy.path}` has some.",
                "To grade the backup, copy it over the notebook and grade again.",
            )
            return replace(found, flags=(*found.flags, flag))
    return found


def _none_found(template: Template, causes: dict[str, str], files: dict[str, bytes]) -> Flag:
    for name, data in files.items():
        if name not in causes and (kind := reading.export_kind(name, data)):
            causes[name] = f"is {kind}, not a notebook"
    if causes:
        cause = _explained(causes)
    else:
        cause = (
            f"the submission holds only {_listed(list(files))}"
            if files
            else "the submission has no files"
        )
    return Flag(f"There is no `{template.name}.ipynb` to grade: {cause}.", ASK)


def _explained(causes: dict[str, str]) -> str:
    more = f"; and {len(causes) - SHOWN} more" if len(causes) > SHOWN else ""
    return "; ".join([f"`{path}` {why}" for path, why in causes.items()][:SHOWN]) + more


def _listed(paths: list[str]) -> str:
    more = f" and {len(paths) - SHOWN} more" if len(paths) > SHOWN else ""
    return ", ".join(f"`{path}`" for path in paths[:SHOWN]) + more
