"""This module decides what one student's feedback page shows, and what it keeps back."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from markupsafe import Markup

from ..course import CONFIG, Course
from ..errors import UserError
from ..gradebook import Mark, Standing, SubmittedNotebook
from ..gradebook.graded_answers import executed_cells
from ..gradebook.rubrics import Scheme
from ..notebooks.assignment import supplied_files
from ..notebooks.template import Template
from ..results import Flag, Result, Status
from .cells import Cell, cells
from .layout import environment, render
from .markup import markdown
from .pictures import Pictures
from .questions import NumberedQuestion, questions, title

OUTCOMES = {
    Status.RIGHT: ("Right", "good"),
    Status.FOLLOW_THROUGH: ("Follow-through", "info"),
    Status.PARTIAL: ("Partly right", "warn"),
    Status.WRONG: ("Wrong", "bad"),
    Status.UNREADABLE: ("Could not read", "warn"),
    Status.ERROR: ("Error", "bad"),
    Status.STOPPED: ("Stopped", "bad"),
    Status.UNANSWERED: ("Not answered", "plain"),
}


@dataclass(frozen=True)
class FeedbackEntry:
    """An entry is one question on a feedback page, with the student's answer and mark."""

    question: NumberedQuestion
    mark: Mark
    result: Result
    prompt: Markup
    answer: Markup
    model_answer: str = ""
    flags: Sequence[Flag] = ()
    comments: Sequence[str] = ()
    ticks: Scheme = ()

    @property
    def overridden(self) -> bool:
        mark = self.mark
        return mark.auto is not None and mark.manual not in (None, mark.auto)

    @property
    def shows_diagnosis(self) -> bool:
        waited = self.result.status in (Status.WRITTEN, Status.UNDECIDED)
        if waited and (self.flags or self.mark.score is not None):
            return False
        return bool(self.result.message or self.result.mistake or self.result.causes)

    @property
    def shows_message(self) -> bool:
        """Beside a cause, "It is too small" only distracts. What earned marks is still said."""
        result = self.result
        is_symptom = result.causes and self.question.cell.keyed and result.status != Status.PARTIAL
        return bool(result.message or result.mistake) and not is_symptom

    @property
    def cause_names(self) -> list[str]:
        names = [self.result.mistake, *(cause.name for cause in self.result.causes)]
        return list(dict.fromkeys(filter(None, names))) if self.shows_diagnosis else []

    @property
    def has_failing_call(self) -> bool:
        """The right result on one input helps to mend a function, and does not give it away."""
        is_judged = self.result.status != Status.UNDECIDED
        return bool(self.question.cell.keyed and self.result.call) and is_judged

    @property
    def starts_open(self) -> bool:
        """A right answer with no remark is folded away, so that the mistakes stand out."""
        said = self.flags or self.comments or self.shows_diagnosis or self.mark.extra
        return bool(self.result.status != Status.RIGHT or self.mark.manual is not None or said)

    @property
    def outcome(self) -> str:
        return self._outcome[0]

    @property
    def tone(self) -> str:
        return self._outcome[1]

    @property
    def _outcome(self) -> tuple[str, str]:
        mark = self.mark
        if mark.score is None:
            return "To be marked", "plain"
        if self.result.status in OUTCOMES and not self.overridden:
            return OUTCOMES[self.result.status]
        if mark.score >= mark.points:
            return "Full marks", "good"
        return ("Some marks", "warn") if mark.score > 0 else ("No marks", "bad")


def compose(
    course: Course,
    template: Template,
    standing: Standing,
    notebook: SubmittedNotebook,
    ticks: Mapping[str, Scheme],
) -> str:
    """Return the HTML of a student's feedback on one notebook."""
    released = _released(course, standing.assignment)
    folder = course.folder("autograded", standing.assignment, standing.student)
    executed = executed_cells(folder / f"{notebook.name}.ipynb")
    asked = [question for question in questions(template) if question.id in notebook.marks]
    void = [question for question in questions(template) if question.id in notebook.void]
    illustrated = any("![" in q.prompt or "<img" in q.prompt for q in asked)
    pictures = Pictures(supplied_files(course, standing.assignment) if illustrated else {})
    flags = notebook.open_flags if standing.counted else []
    comments = dict(notebook.comments)  # each is shown once, with the first question that has it
    entries = []
    for question in asked:
        mark = notebook.marks[question.id]
        result = mark.result or Result(question.id, Status.UNDECIDED, None)
        entries.append(
            FeedbackEntry(
                question,
                mark,
                result,
                prompt=markdown(question.prompt, pictures),
                answer=own_answer(question, result, executed),
                model_answer=cells(question.model_answer_for(result)) if released else "",
                flags=[flag for flag in flags if flag.question == question.id],
                comments=[comments.pop(name) for name in question.cell_ids if name in comments],
                ticks=ticks.get(mark.id, ()),
            )
        )
    on_void = {name for question in void for name in question.cell_ids}
    waiting = [mark for mark in standing.marks if mark.score is None]
    unscored = len(waiting) == len(standing.marks) > 0
    unread = unscored and not any(entry.answer or entry.comments for entry in entries)
    return render(
        "feedback.html",
        title=title(template),
        standing=standing,
        notebook=notebook,
        doubts=[flag.reason for flag in standing.open_flags],
        entries=[] if unread and notebook.open_flags else entries,
        comments=[text for name, text in comments.items() if name not in on_void],
        void=void,
        waiting=waiting,
        unscored=unscored,
        released=released,
    )


def warm_up(templates: Sequence[Template]) -> None:
    """Do ahead of time the work that all pages share, and that would fall to the first."""
    for name in ("base.html", "feedback.html"):
        environment().get_template(name)
    for template in templates:
        for question in questions(template):
            markdown(question.prompt)


def _released(course: Course, assignment: str) -> bool:
    setting = course.setting(assignment, "release_answers", False)
    # To Python, "no" and "False" are true.
    if setting not in (True, False, None):
        raise UserError(f"In {CONFIG}, release_answers is {setting!r}. Set it to True or False.")
    return bool(setting)


def own_answer(question: NumberedQuestion, result: Result, executed: Sequence[Cell] = ()) -> Markup:
    """Show the student's cells with their outputs or, failing those, the text of the answer."""
    if question.continues or result.status == Status.UNANSWERED:
        return Markup()
    own = [executed[i] for i in result.cells if i < len(executed) and _is_students(executed[i])]
    if own or not result.answer or not question.answers:
        return cells(own)
    return cells([{"cell_type": question.answers[-1].cell_type, "source": result.answer}])


def _is_students(cell: Cell) -> bool:
    """Tell the student's cells from the instructor's, which hold hidden tests and mark schemes."""
    marks = cell.get("metadata", {}).get("nbgrader", {})
    return bool(marks.get("solution")) or not any(map(marks.get, ("grade", "task", "locked")))
