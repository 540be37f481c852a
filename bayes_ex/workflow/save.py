"""Graded submissions are saved in this order: their files, their marks, then their feedback.

The gradebook's transaction is what makes them count as done, so a run that dies before it starts
them afresh, and one that dies after it has only the feedback left to write.
"""

import json
from collections.abc import Sequence
from pathlib import Path

from ..files import write_whole
from ..gradebook import Gradebook
from ..gradebook.freshness import RETRY, work_digest
from ..gradebook.graded_submissions import record
from ..gradebook.nbgrader_columns import sync
from ..notebooks.discovery.snapshots import RECEIPTS
from ..pages import feedback
from ..typed_times import stamped_time
from .dispatch import Finished
from .earlier_marks import back_up_stock_files, tie_earlier_marks


def save_submissions(
    book: Gradebook, assignment: str, finished: Sequence[Finished], fingerprint: str
) -> None:
    for student, work, outcome in finished:
        tie_earlier_marks(book, assignment, student, outcome.notebooks, work)
        back_up_stock_files(book, assignment, student)
        files = {
            f"{each.name}.ipynb": json.dumps(each.notebook, sort_keys=True).encode()
            for each in outcome.notebooks
        }
        _write_files(book.course.folder("autograded", assignment, student), files | work.receipts)
    students = [student for student, _, _ in finished]
    with book.transaction():
        for student, work, outcome in finished:
            stamp = work.receipts.get("timestamp.txt")
            record(
                *(book, assignment, student, outcome.notebooks),
                work=work_digest(work),
                fingerprint=RETRY + fingerprint if outcome.our_fault else fingerprint,
                submitted_at=stamped_time(book.course, stamp) if stamp else None,
            )
        sync(book, assignment, students)
    feedback.rewrite(book, assignment, students)


def _write_files(folder: Path, files: dict[str, bytes]) -> None:
    """Write our own files, and leave any that a TA keeps beside them."""
    for name, content in files.items():
        write_whole(folder / name, content)
    for name in set(RECEIPTS) - set(files):
        (folder / name).unlink(missing_ok=True)
