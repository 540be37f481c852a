"""The class report shows what to teach again. It names no student, so it can be projected."""

from collections import Counter
from pathlib import Path

from ...errors import UserError
from ...files import write_whole
from ...gradebook import Gradebook, ScoreStatus, standings
from ...gradebook.assignments import registered
from ...gradebook.freshness import outdated
from ...notebooks.assignment import supplied_files
from ..layout import render
from ..pictures import Pictures
from ..questions import title
from .disguise import vocabulary
from .item_analysis import FEWEST, suspect_questions
from .misconceptions import misconceptions
from .question_stats import MASS, question_stats
from .score_distribution import distribution


def write(book: Gradebook, assignment: str) -> Path:
    path = book.course.root / "reports" / f"{assignment}.html"
    write_whole(path, page(book, assignment).encode(errors="replace"))
    return path


def page(book: Gradebook, assignment: str) -> str:
    with book.snapshot():
        templates = registered(book, assignment)
        recorded = standings(book, assignment, details=True)
    everyone = [each for each in recorded if each.student not in book.course.left_out]
    behind = set(outdated(book, assignment))
    if not templates or not everyone:
        raise UserError(f"Nothing of {assignment} is graded. Run `bayes-ex grade {assignment}`.")
    counted = [standing for standing in everyone if standing.status != ScoreStatus.EXCUSED]
    questions = question_stats(templates, counted)
    graded = {standing.student for standing in everyone}
    return render(
        "report.html",
        assignment=assignment,
        title=title(templates[0]) if len(templates) == 1 else assignment,
        size=len(counted),
        statuses=Counter(standing.status for standing in everyone),
        ungraded=len(behind - graded),
        stale=len(behind & graded),
        scores=distribution(questions, counted),
        questions=questions,
        mass=MASS,
        pictures=Pictures(supplied_files(book.course, assignment)),
        misconceptions=misconceptions(questions, vocabulary(templates, recorded)),
        suspect_questions=suspect_questions(questions),
        fewest=FEWEST,
    )
