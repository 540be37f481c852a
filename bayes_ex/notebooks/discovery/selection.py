"""One file is chosen to be graded as each notebook, and a doubtful choice is flagged."""

from collections.abc import Collection, Iterator, Sequence
from typing import Any, NamedTuple

from ...results import Flag
from ...terminal import listed
from ..template import Template
from .file_kinds import Candidate, FileKinds
from .helper_files import helper_files
from .snapshots import Snapshot

ASK = "Ask the student for the .ipynb file of this assignment, and grade again."


class FoundNotebook(NamedTuple):
    notebook: dict[str, Any] | None
    repairs: tuple[str, ...] = ()
    flags: tuple[Flag, ...] = ()
    doubts: tuple[Flag, ...] = ()  # flags that full marks on every check lay to rest
    rivals: tuple[Candidate, ...] = ()  # if several have work in them: all, the graded one first


class SubmittedFiles(NamedTuple):
    notebooks: dict[str, FoundNotebook]
    files: dict[str, bytes]  # helper and data files, relative to the notebook


def identify(
    snapshot: Snapshot, templates: Sequence[Template], supplied: Collection[str] = ()
) -> SubmittedFiles:
    """Choose a file for each template. `supplied` files need no flag if they are too large."""
    files = FileKinds(snapshot, templates, supplied)
    notebooks, homes = {}, []
    for template in templates:
        if ours := [each for each in files.candidates if each.template is template]:
            chosen = _best(ours, snapshot.chosen)
            notebooks[template.name] = _found(chosen, ours, chosen.path in snapshot.chosen, files)
            homes.append(chosen.path)
        else:
            flags = (_none_found(template, files), *_backup(template, files))
            notebooks[template.name] = FoundNotebook(None, flags=flags)
    return SubmittedFiles(notebooks, helper_files(files.others, homes))


def _best(candidates: list[Candidate], chosen: Collection[str]) -> Candidate:
    if len(candidates) == 1:  # which saves aligning it to count its answers
        return candidates[0]
    return max(candidates, key=lambda c: (c.path in chosen, c.answered, c.is_named, c.match.score))


def _found(
    chosen: Candidate, candidates: list[Candidate], is_settled: bool, files: FileKinds
) -> FoundNotebook:
    rivals = [c for c in candidates if c is not chosen and c.answered and c.work != chosen.work]
    return FoundNotebook(
        chosen.read.notebook,
        tuple(_repairs(chosen, is_settled)),
        tuple(_flags(chosen, [] if is_settled else rivals, files)),
        tuple(_doubts(chosen)),
        (chosen, *rivals) if rivals else (),
    )


def _repairs(chosen: Candidate, is_settled: bool) -> Iterator[str]:
    if chosen.path != (expected := f"{chosen.template.name}.ipynb"):
        yield f"The file `{chosen.path}` was graded as `{expected}`."
    if is_settled:
        yield f"A marker chose `{chosen.path}` among the notebooks that were handed in."


def _doubts(chosen: Candidate) -> Iterator[Flag]:
    if chosen.match.reworded:
        yield Flag(
            f"`{chosen.path}` uses this assignment's names, but its text is not the same.",
            "Check that it is not another assignment, or another version of this one.",
        )


def _flags(chosen: Candidate, others: list[Candidate], files: FileKinds) -> Iterator[Flag]:
    if rivals := [f"`{other.path}`" for other in others]:
        yield Flag(
            f"`{chosen.path}` was graded, but there is other work in {listed(rivals)}.",
            "Choose the one that the student meant in `bayes-ex review`, and grade again.",
        )
    if unread := _unread(chosen.template, files):
        yield Flag(
            f"`{chosen.path}` was graded, but {_explained(unread)}.",
            "Check whether that holds the student's work, or data for it. If so, ask for it again.",
        )
    if (files.substitutes or files.has_backups) and not chosen.answered:
        if files.substitutes:
            yield Flag(f"`{chosen.path}` has no answers, and {_explained(files.substitutes)}.", ASK)
        yield from _backup(chosen.template, files)


def _unread(template: Template, files: FileKinds) -> dict[str, str]:
    """A file that bears the name of another of the notebooks is that one's trouble."""
    return {
        path: why
        for path, why in files.unread.items()
        if template.name in (files.named_in(path) or [template.name])
    }


def _backup(template: Template, files: FileKinds) -> list[Flag]:
    return [
        Flag(
            f"No answers were handed in, but Jupyter's own backup `{backup.path}` has some.",
            "To grade the backup, copy it over the notebook and grade again.",
        )
        for backup in files.backups
        if backup.template is template and backup.answered
    ][:1]


def _none_found(template: Template, files: FileKinds) -> Flag:
    names = [f"`{name}`" for name in (*(c.path for c in files.candidates), *files.others)]
    cause = _explained(_unread(template, files) | files.substitutes) or (
        f"the submission holds only {listed(names)}" if names else "no saved notebook was handed in"
    )
    return Flag(f"There is no `{template.name}.ipynb` to grade: {cause}.", ASK)


def _explained(causes: dict[str, str]) -> str:
    return listed([f"`{path}` {why}" for path, why in causes.items()], "; ")
