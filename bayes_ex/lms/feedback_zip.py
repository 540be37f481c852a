"""The feedback pages are zipped here, for an LMS to hand back to each student."""

import io
import zipfile
from collections.abc import Sequence
from dataclasses import dataclass, field

from ..gradebook import ScoreStatus
from ..gradebook.attempts import current_attempts
from ..gradebook.connection import Gradebook
from ..gradebook.student_scores import StudentScore
from .sheets import SYSTEMS
from .student_folders import FOLDERS
from .system import System


@dataclass
class FeedbackZip:
    """The zip comes with the students whom it does and does not reach."""

    systems: list[System]
    students: int = 0
    unreachable: list[str] = field(default_factory=list)
    content: bytes = b""


def feedback_archive(
    book: Gradebook, assignment: str, scores: Sequence[StudentScore]
) -> FeedbackZip | None:
    """Zip the pages of those whose score is final, if the work came from an LMS."""
    records = current_attempts(book, assignment)
    used = {record.system for record in records.values()}
    systems = {system.name: system for system in (*SYSTEMS, FOLDERS) if system.name in used}
    if not systems:
        return None
    returned, buffer = FeedbackZip(list(systems.values())), io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for student in (each.student for each in scores if each.status == ScoreStatus.GRADED):
            record, files = records.get(student), {}
            paths = sorted(book.course.folder("feedback", assignment, student).glob("*.html"))
            if record and record.reply and paths:
                pages = {path.stem: path.read_bytes() for path in paths}
                work = book.course.folder("submitted", assignment, student)
                files = systems[record.system].feedback_files(record.reply, pages, work)
            if files:
                returned.students += 1
            else:
                returned.unreachable.append(student)
            for name, content in files.items():
                archive.writestr(name, content)
    returned.content = buffer.getvalue()
    return returned
