"""This takes a bad question out of everyone's score, and brings it back."""

from ..errors import UserError
from ..gradebook import Gradebook, Standing, assignments, registration, standings
from ..gradebook.history import remember
from ..gradebook.void_questions import UNCHARGED, set_reason, void_questions
from ..terminal import inert, suggest
from .publication import publish


def set_void(book: Gradebook, assignment: str, typed: str, reason: str | None) -> str:
    """Void the question that was `typed` or, with no reason, let it count again. Return its id."""
    if not assignments.registered(book, assignment):  # otherwise the source may be half edited
        registration.register(book, assignment, assignments.current(book, assignment))
    with book.transaction("a question was voided"):
        place = _find(book, assignment, typed)
        question = place[1]
        before = standings(book, assignment)
        if any(standing.work is None for standing in before):
            raise UserError(
                f"Stock nbgrader graded some of this work. First run `bayes-ex grade {assignment}`."
            )
        _check(book, assignment, place, is_undone=reason is None)
        if reason is None:
            _refuse_double_charge(question, before)
        set_reason(book, assignment, assignments.question_ids(book, assignment)[place], reason)
        cause = f"{question} was voided: {reason}" if reason else f"{question} counts again"
        for old, new in zip(before, standings(book, assignment), strict=True):
            remember(book, assignment, old.student, cause, (old.score, new.score))
    publish(book, assignment)
    return question


def _find(book: Gradebook, assignment: str, typed: str) -> tuple[str, str]:
    """Return the notebook and grade_id meant by the id of a graded cell, or of its answer."""
    known = assignments.question_ids(book, assignment)
    notebook, _, name = typed.rpartition("/")
    for wanted in (name, f"{name}_check"):
        found = [(n, q) for n, q in known if q == wanted and notebook in ("", n, f"{n}.ipynb")]
        if len(found) == 1:
            return found[0]
        if found:
            choices = " or ".join(map("/".join, sorted(found)))
            raise UserError(f"Several notebooks have {typed!r}. Write {choices}.")
    hint = suggest(name, sorted(question for _, question in known))
    raise UserError(f"{assignment} has no cell {typed!r} that carries points. {hint}")


def _check(book: Gradebook, assignment: str, place: tuple[str, str], *, is_undone: bool) -> None:
    already = {(row["notebook"], row["question"]) for row in void_questions(book, assignment)}
    if is_undone and place not in already:
        raise UserError(f"{place[1]} is not void, so there is nothing to undo.")
    templates = assignments.registered(book, assignment)
    worth = {(t.name, q.grade_id) for t in templates for q in t.questions if q.points}
    if not is_undone and not worth - already - {place}:
        raise UserError(
            f"{assignment} would have no points left. To leave it out of the course's total, "
            "set its weight to 0."
        )


def _refuse_double_charge(question: str, everyone: list[Standing]) -> None:
    """Refuse while people's marks on later answers bear the charge that `question` takes back."""
    reason = UNCHARGED.format(question.removesuffix("_check"))
    if lowered := [
        f"{standing.student} ({flag.question})"
        for standing in everyone
        for notebook in standing.notebooks
        for flag in notebook.flags
        if flag.reason == reason and (mark := notebook.marks.get(flag.question))
        if mark.manual is not None and mark.manual < (mark.auto or 0)
    ]:
        raise UserError(
            f"These would pay twice for one mistake, at {question} and in a person's mark on a "
            f"later answer: {inert(', '.join(lowered))}. In `bayes-ex review`, take those marks "
            "away under Flagged. Then run this again."
        )
