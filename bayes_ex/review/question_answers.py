"""These calls show one question across the class: its rubric, and its answers in groups."""

from collections import Counter
from dataclasses import asdict
from textwrap import shorten
from typing import Any

from markupsafe import Markup

from ..digests import digest
from ..errors import UserError
from ..gradebook import marks, rubrics
from ..gradebook.graded_answers import GradedAnswer, count_handed_in, graded_answers
from ..gradebook.history import answer_history
from ..gradebook.teaching_assistants import assignee, invited
from ..notebooks.assignment import supplied_files
from ..pages import cells
from ..pages.feedback_page import OUTCOMES
from ..pages.html_filter import printable
from ..pages.markup import markdown, message
from ..pages.pictures import Pictures
from ..results import Result, Status
from . import student_work
from .answer_groups import similarity_order
from .desk import Desk
from .fragments import render
from .key_rubric import readable_scheme, scheme
from .question_lookup import find_question

# Writing and wrong answers come first, with rank 0. What needs no visit comes last.
RANKS = {Status.UNDECIDED: 1, Status.FOLLOW_THROUGH: 2, Status.RIGHT: 3, Status.UNANSWERED: 4}


def question(desk: Desk, id: str) -> dict[str, Any]:
    asked = find_question(desk.book, id)
    own = asked.question
    newer, problem = None, ""
    if own.cell.is_manual:
        try:
            keys = scheme(desk.book, asked)
            newer = keys if rubrics.conflicts_with_key(desk.book, id, keys) else None
        except UserError as error:
            problem = str(error)
    pictures = Pictures(supplied_files(desk.course, asked.assignment))
    return {
        "assignment": asked.assignment,
        "name": own.id,
        "number": own.number,
        "written": own.cell.is_manual,
        "newer": newer,
        "html": render(
            "question.html",
            title=own.title,
            prompt=markdown(own.prompt, pictures),
            model=cells.cells(own.model_answer),
            written=own.cell.is_manual,
            newer=newer,
            problem=problem,
            ungraded=len(student_work.to_grade(desk.book, asked.assignment)),
        ),
    }


def answer_json(answer: marks.Answer) -> dict[str, Any]:
    items = [vars(item) for item in answer.items]
    return vars(answer) | {
        "decision": vars(answer.decision),
        "version": answer.version,
        "items": items,
    }


def answer_list(desk: Desk, id: str) -> dict[str, Any]:
    book = desk.book
    with book.snapshot():
        asked = find_question(book, id)
        own = asked.question
        answers = marks.answers(book, "cell_id", [id])
        graded = graded_answers(book, "cell_id", [id])
        rubric = rubrics.shown_rubric(book, id, readable_scheme(book, asked))
        handed_in = count_handed_in(book, id)
        tas = invited(book) if desk.viewer.ta and own.cell.is_manual else []
    contents = {each.id: student_work.content(own, graded[each.id]) for each in answers}
    rows = []
    for answer in answers:
        each, content = graded[answer.id], contents[answer.id].digest
        is_blank = each.result.status == Status.UNANSWERED
        by_verdict = own.cell.is_check or is_blank
        rows.append(
            answer_json(answer)
            | {
                "content": content,
                "group": _verdict_group(each, content) if by_verdict else content,
                "mine": not is_blank and assignee(tas, id, content) == desk.viewer.ta,
                "excused": bool(each.excused),
                "status": each.result.status,
                "heading": _heading(each.result),
                "student": desk.viewer.label(each.student, each.student_name),
            }
        )
    return {
        "has_share": desk.viewer.ta in tas,
        "ungraded": handed_in - len(rows),
        "points": rubric.points,
        "rubric": [
            {"item": asdict(item), "html": message(item.text)} for item in rubric.live(rubric.items)
        ],
        "answers": _in_order(rows, {id: each.text for id, each in contents.items()}),
    }


def _verdict_group(graded: GradedAnswer, content: str) -> str:
    result = graded.result
    if graded.flags or result.status == Status.UNDECIDED:
        return content
    if result.status in (Status.RIGHT, Status.UNANSWERED):
        return digest(result.status, result.score)
    cause = result.mistake or result.signature or (result.message, result.got)
    return digest(result.status, result.score, cause, *(each.name for each in result.causes))


def _heading(result: Result) -> str:
    words = OUTCOMES.get(result.status, ("Undecided",))[0]
    if result.mistake:
        return message(f"{words}: {result.mistake}" if result.status in RANKS else result.mistake)
    cause = message(f"{words}: {result.causes[0].name}") if result.causes else ""
    if result.status not in (Status.WRONG, Status.PARTIAL):
        return cause or words
    # One cause can head several groups, which differ in what their answers give.
    given = shorten(printable(result.got[:200]), 40, placeholder="…")
    cause = cause or Markup('<span class="unknown">No known cause</span>')
    return cause + Markup(" · gave <code>{}</code>").format(given) if given else cause


def _in_order(rows: list[dict[str, Any]], texts: dict[str, str]) -> list[dict[str, Any]]:
    """Large groups come first, and similar texts come together."""
    groups = Counter(row["group"] for row in rows)
    contents = Counter(row["content"] for row in rows)
    places = similarity_order(frozenset(texts.values()))
    return sorted(
        rows,
        key=lambda row: (
            RANKS.get(row["status"], 0),
            row["excused"],
            (-groups[row["group"]], places[texts[row["id"]]], row["group"]),
            (-contents[row["content"]], row["content"]),
        ),
    )


def shown_work(desk: Desk, id: str, answer: str) -> dict[str, str]:
    """Render an answer under its content's digest, so that the page can tell if it has changed."""
    own = find_question(desk.book, id).question
    return {
        student_work.content(own, each).digest: student_work.show(own, each, desk.viewer)
        for each in graded_answers(desk.book, "id", [answer]).values()
    }


def history(desk: Desk, id: str) -> str:
    return render("history.html", changes=answer_history(desk.book, id))
