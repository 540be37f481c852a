"""This Jupyter server extension stands in front of some of the formgrader's handlers.

In a course that uses bayes-ex, they refuse a tab that is out of date, say why a score is held, and
carry each edit through to the penalty and the feedback. In any other course they are nbgrader's.
"""

import json
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from types import SimpleNamespace
from typing import Any

from jupyter_server.utils import url_path_join
from nbgrader.apps.api import NbGraderAPI
from nbgrader.converters import Autograde
from nbgrader.server_extensions.formgrader import apihandlers, handlers
from nbgrader.utils import capture_log, temp_attrs
from tornado import web

from ..errors import UserError
from ..gradebook import Gradebook, standings
from ..gradebook.formgrader_edits import edit_row, row_owner, row_state
from ..gradebook.freshness import outdated
from ..gradebook.nbgrader_columns import sync
from ..gradebook.standings import MARKERS_FLAG
from ..pages.markup import message
from ..workflow.publication import publish
from .converters import GradeExporter
from .course_access import course_of

SCRIPT = Path(__file__).with_name("formgrader.js").read_text("utf-8")
PANEL = '<div class="panel-body">'  # the first one holds the notebook


class CourseAPI(NbGraderAPI):
    """This is nbgrader's API, with our view of what is graded."""

    def get_autograded_students(self, assignment_id: str) -> set[str]:
        with Gradebook(course_of(self.coursedir)) as book:
            if assignment_id not in book.course.assignments:
                return super().get_autograded_students(assignment_id)
            sync(book, assignment_id)
            by_stock = {s.student for s in standings(book, assignment_id) if s.work is None}
            ours = set(book.course.submitters(assignment_id)) - set(outdated(book, assignment_id))
        return ours | (by_stock and by_stock & super().get_autograded_students(assignment_id))

    def autograde(self, assignment_id: str, student_id: str, force: bool = True, **_: Any) -> Any:
        """Grade without nbgrader's search for a notebook, since we also read zips and scripts."""
        with temp_attrs(self.coursedir, assignment_id=assignment_id, student_id=student_id):
            converter = Autograde(coursedir=self.coursedir, parent=self, force=force)
            return capture_log(
                SimpleNamespace(log=converter.log, start=lambda: GradeExporter(converter))
            )


class CourseHandler(handlers.BaseHandler):
    """This is mixed into each of the handlers that we stand in front of."""

    @property
    def is_ours(self) -> bool:
        exporter = self.coursedir.parent.config.Autograde.get("exporter_class")
        return str(exporter).startswith("bayes_ex.")

    @property
    def api(self) -> Any:
        stock = super().api
        if not self.is_ours:
            return stock
        return CourseAPI(stock.coursedir, stock.authenticator, parent=stock.parent)

    @contextmanager
    def book(self) -> Iterator[Gradebook]:
        self.gradebook.db.rollback()  # nbgrader's session remembers rows that we have changed since
        try:
            with Gradebook(course_of(self.coursedir)) as book:
                yield book
        except UserError as error:
            raise web.HTTPError(409, "%s", str(error)) from error

    def log_exception(self, kind: Any, error: Any, traceback: Any) -> None:
        if not _is_refusal(error):
            super().log_exception(kind, error, traceback)

    def write_error(self, status_code: int, **details: Any) -> None:
        if _is_refusal(error := details.get("exc_info", [None] * 3)[1]):
            self.finish({"refusal": error.log_message % error.args})
        else:
            super().write_error(status_code, **details)


def _is_refusal(error: Any) -> bool:
    return isinstance(error, web.HTTPError) and error.status_code == 409


class RowList(CourseHandler):
    """Each grade or comment goes out with a note of its state, which the page sends back."""

    table: str

    def get(self) -> None:
        if not self.is_ours:
            return super().get()
        # The transaction keeps writers out between nbgrader's reading and ours.
        with self.book() as self.open_book, self.open_book.transaction():
            return super().get()

    def write(self, chunk: Any) -> None:
        if self.is_ours and self.get_status() == 200:
            tab, book = uuid.uuid4().hex, self.open_book
            rows = json.loads(chunk)
            chunk = json.dumps(
                [row | {"seen": f"{tab}.{row_state(book, self.table, row['id'])}"} for row in rows]
            )
        super().write(chunk)


class RowEdit(CourseHandler):
    """An edit is refused unless the row is as its tab last saw it, or left it."""

    table: str

    @web.authenticated
    def put(self, row: str) -> None:
        if not self.is_ours:
            return super().put(row)
        edit = self.get_json_body() or {}
        tab, _, seen = str(edit.get("seen")).partition(".")
        # A tab may send its next edit before the reply to its last one has come.
        written = self.settings.setdefault("bayes_ex_written", {})
        with self.book() as book:
            written[tab, row] = edit_row(book, self.table, row, written.get((tab, row), seen), edit)
            assignment, student = row_owner(book, self.table, row)
            publish(book, assignment, [student])
            return super().get(row)


class FlagToggle(CourseHandler):
    """A marker can raise a flag and take it down. The grader's own flags need a decision."""

    @web.authenticated
    def post(self, notebook: str) -> None:
        if not self.is_ours:
            return super().post(notebook)
        with self.book() as book:
            assignment, student = row_owner(book, "submitted_notebook", notebook)
            sync(book, assignment, [student])
            (standing,) = standings(book, assignment, student)
            flags = [f for own in standing.notebooks if own.id == notebook for f in own.open_flags]
            if flags and MARKERS_FLAG not in flags:
                raise UserError(
                    "The grader raised this flag. Mark the questions that it is about, or settle "
                    "it in `bayes-ex review`."
                )
            super().post(notebook)
            publish(book, assignment, [student])
        return None


class DueDateEdit(CourseHandler):
    """A due date that is edited here counts at once."""

    @web.authenticated
    def put(self, assignment: str) -> None:
        if not self.is_ours:
            return super().put(assignment)
        with self.book() as book:
            known = assignment in book.course.assignments
            if known:
                sync(book, assignment)  # or a changed setting, once noticed, would undo this edit
            super().put(assignment)
            if known:
                publish(book, assignment)
        return None


class MarkingPage(CourseHandler):
    """The page says why the score is held, and shows it when an edit is refused."""

    def write(self, chunk: Any) -> None:
        if self.is_ours and isinstance(chunk, str) and self.get_status() == 200:
            notes = "".join(f"<p>{message(note)}</p>" for note in self._reasons())
            held = notes and f'<div class="alert alert-warning"><b>Not final</b>{notes}</div>'
            chunk = chunk.replace(PANEL, f"{PANEL}<script>{SCRIPT}</script>{held}", 1)
        super().write(chunk)

    def _reasons(self) -> list[str]:
        with self.book() as book:
            assignment, student = row_owner(book, "submitted_notebook", self.path_args[0])
            if assignment not in book.course.assignments:
                return []
            sync(book, assignment, [student])
            (standing,) = standings(book, assignment, student)
            reasons = [f"{flag.reason} {flag.next_step}" for flag in standing.open_flags]
            if why := outdated(book, assignment, [student]).get(student):
                reasons.append(f"{why} Press Autograde, or run `bayes-ex grade {assignment}`.")
        return [*reasons, *filter(None, [standing.lateness.undecided])]


IN_FRONT: dict[type, tuple[type, str]] = {
    apihandlers.GradeCollectionHandler: (RowList, "grade"),
    apihandlers.CommentCollectionHandler: (RowList, "comment"),
    apihandlers.GradeHandler: (RowEdit, "grade"),
    apihandlers.CommentHandler: (RowEdit, "comment"),
    apihandlers.FlagSubmissionHandler: (FlagToggle, ""),
    apihandlers.AssignmentHandler: (DueDateEdit, ""),
    apihandlers.SubmissionCollectionHandler: (CourseHandler, ""),
    apihandlers.SubmissionHandler: (CourseHandler, ""),
    apihandlers.StudentSubmissionCollectionHandler: (CourseHandler, ""),
    apihandlers.AutogradeHandler: (CourseHandler, ""),
    handlers.SubmissionHandler: (MarkingPage, ""),
}


def routes(base_url: str) -> list[tuple[str, type]]:
    """List our handlers under nbgrader's own paths."""
    return [
        (url_path_join(base_url, path), type(stock.__name__, (ours, stock), {"table": table}))
        for path, stock, *_ in [*handlers.default_handlers, *apihandlers.default_handlers]
        if stock in IN_FRONT
        for ours, table in [IN_FRONT[stock]]
    ]
