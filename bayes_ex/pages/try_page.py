"""These are the pages with which `watch` answers a submission."""

from collections.abc import Collection, Sequence

from ..gradebook import Mark
from ..notebooks.template import Template
from ..results import GradedNotebook, Result
from .feedback_page import FeedbackEntry, own_answer
from .layout import render
from .markup import markdown
from .pictures import Pictures
from .questions import NumberedQuestion, questions, title


class TryEntry(FeedbackEntry):
    """An entry on a try's page. No person is going to look at it."""

    @property
    def outcome(self) -> str:
        return "Not marked on a try" if self.result.score is None else super().outcome


def try_page(
    template: Template,
    graded: GradedNotebook,
    pictures: Pictures,
    void: Collection[str],
    student: str,
    number: int,
    allowed: int,
) -> str:
    """Return the feedback on one notebook of the try with this `number`."""
    results = {result.question: result for result in graded.results}
    entries = [_entry(q, results[q.id], pictures) for q in questions(template) if q.id not in void]
    marked = [entry.mark for entry in entries if entry.mark.score is not None]
    return render(
        "try.html",
        title=title(template),
        student=student,
        number=number,
        allowed=allowed,
        earned=sum(mark.score or 0 for mark in marked),
        marked=sum(mark.points for mark in marked),
        unmarked=sum(entry.mark.points for entry in entries if entry.mark.score is None),
        doubts=[flag.reason for flag in graded.flags if flag.question not in void],
        notebook=graded,
        entries=entries,
        comments=(),
        released=False,
    )


def _entry(question: NumberedQuestion, result: Result, pictures: Pictures) -> TryEntry:
    points, status = question.cell.points, result.status
    mark = Mark("", question.id, points, result.score, None, None, status, None, None, None)
    prompt = markdown(question.prompt, pictures)
    return TryEntry(question, mark, result, prompt, own_answer(question, result))


def receipt_page(assignment: str, student: str, heading: str, sentences: Sequence[str]) -> str:
    """Return the page for a submission that gets no feedback, which says why."""
    return render(
        "receipt.html", title=assignment, student=student, heading=heading, sentences=sentences
    )
