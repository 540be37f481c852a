"""Each student's feedback files are kept in step with the gradebook."""

import json
import re
from collections.abc import Collection, Iterator, Mapping
from functools import cache
from pathlib import Path

from ..digests import digest
from ..files import write_whole
from ..gradebook import Gradebook, Standing, standings
from ..gradebook.assignments import registered, registered_fingerprint
from ..gradebook.connection import Students
from ..gradebook.rubrics import Scheme, ticked
from ..notebooks.discovery.snapshots import RECEIPTS

AT_ONCE = 20  # students whose pages are written under one hold of the gradebook's lock
STAMP = re.compile(rb"<!-- [0-9a-f]{32} -->\n")

Ticks = Mapping[str, Scheme]


def refresh(
    book: Gradebook, assignment: str, students: Students = None, stale: Collection[str] = ()
) -> int:
    """Write the pages that are missing or have changed, and count the students who got new ones.

    `stale` names those whose work waits to be graded again.
    """
    with book.snapshot():
        stamped = _stamped(book, assignment, students, stale)
        behind = [each.student for each, _, stamp in stamped if not _is_fresh(book, each, stamp)]
    groups = (behind[start : start + AT_ONCE] for start in range(0, len(behind), AT_ONCE))
    return sum(rewrite(book, assignment, group, stale) for group in groups)


def rewrite(
    book: Gradebook, assignment: str, students: Students, stale: Collection[str] = ()
) -> int:
    """Compose the pages whatever their stamps say, since a regrade can change outputs alone."""
    from .feedback_page import compose  # Jinja and Markdown load only when a page is stale

    written = 0
    # While this holds the write lock, no mark can change and nobody else can write the pages.
    with book.transaction():
        templates = {template.name: template for template in registered(book, assignment)}
        for standing, ticks, stamp in _stamped(book, assignment, students, stale, details=True):
            pages = {
                f"{notebook.name}.html": stamp
                + compose(book.course, template, standing, notebook, ticks).encode(errors="replace")
                for notebook in standing.notebooks
                if (template := templates.get(notebook.name))
            }
            written += bool(pages) and _save(book, standing, pages)
    return written


def _stamped(
    book: Gradebook,
    assignment: str,
    students: Students,
    stale: Collection[str],
    details: bool = False,
) -> Iterator[tuple[Standing, Ticks, bytes]]:
    shared, ticks = _assignment_digest(book, assignment), ticked(book, assignment, students)
    for standing in standings(book, assignment, students, details=details):
        if standing.work is not None:  # or else stock nbgrader graded it
            standing.is_outdated = standing.student in stale
            yield standing, ticks, _stamp(standing, ticks, shared)


def _save(book: Gradebook, standing: Standing, pages: Mapping[str, bytes]) -> bool:
    """Write the files that differ, and return whether any did."""
    folder = book.course.folder("feedback", standing.assignment, standing.student)
    graded = book.course.folder("autograded", standing.assignment, standing.student)
    # nbgrader's release_feedback needs the receipts. The pages come last, since a fresh one
    # says that all of this was done.
    wanted = {name: _read(graded / name) for name in RECEIPTS}
    # Our page for a notebook that was since renamed or removed would go out with its old marks.
    wanted |= {page.name: None for page in folder.glob("*.html") if is_ours(page)}
    wanted |= pages
    changed = {name: new for name, new in wanted.items() if new != _read(folder / name)}
    for name, content in changed.items():
        if content is None:
            (folder / name).unlink(missing_ok=True)
        else:
            write_whole(folder / name, content)
    return bool(changed)


def is_ours(page: Path) -> bool:
    """Tell whether a file is one of the pages with the marks that count."""
    return page.is_file() and bool(STAMP.match(_first_bytes(page, 64)))


def _read(path: Path) -> bytes | None:
    return path.read_bytes() if path.is_file() else None


def _is_fresh(book: Gradebook, standing: Standing, stamp: bytes) -> bool:
    folder = book.course.folder("feedback", standing.assignment, standing.student)
    try:
        return all(
            _first_bytes(folder / f"{s.name}.html", len(stamp)) == stamp for s in standing.notebooks
        )
    except FileNotFoundError:
        return False


def _first_bytes(path: Path, size: int) -> bytes:
    with path.open("rb", buffering=0) as file:
        return file.read(size)


def _stamp(standing: Standing, ticks: Ticks, shared: str) -> bytes:
    """Return a page's first line, a digest of all that it shows.

    Verdicts and outputs are left out, since they follow from the work and the fingerprint.
    """
    notebooks = [
        (
            (
                notebook.name,
                notebook.repairs,
                notebook.open_flags,
                sorted(notebook.comments.items()),
                notebook.void,
            ),
            [
                (name, m.auto, m.manual, m.extra, m.status, m.digest, m.reason, ticks.get(m.id))
                for name, m in sorted(notebook.marks.items())
            ],
        )
        for notebook in standing.notebooks
    ]
    own = (standing.work, standing.fingerprint, standing.student, standing.name, standing.lateness)
    marks = json.dumps(notebooks, default=vars)  # much faster to digest as one text
    return f"<!-- {digest(own, standing.is_outdated, marks, shared)} -->\n".encode()


def _assignment_digest(book: Gradebook, assignment: str) -> str:
    source = registered_fingerprint(book, assignment)
    return digest(source, book.course.setting(assignment, "release_answers"), _renderer_digest())


@cache
def _renderer_digest() -> str:
    """Digest this package's code and templates, so that an upgrade rewrites every page."""
    folder = Path(__file__).parent
    paths = sorted([*folder.glob("*.py"), *folder.glob("templates/*")])
    return digest([path.read_bytes() for path in paths])
