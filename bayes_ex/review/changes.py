"""The page's actions are read here, and handed to the gradebook."""

from dataclasses import replace

import msgspec

from ..errors import UserError
from ..gradebook import marks
from ..gradebook.actions import Action, perform
from ..gradebook.teaching_assistants import LONGEST_NAME
from ..terminal import inert
from .desk import Desk
from .key_rubric import readable_scheme
from .question_lookup import find_question
from .rival_notebooks import with_path


def act(desk: Desk, body: bytes) -> dict[str, str]:
    """Perform an action under the name in the TA's link, or else under the name that it gives."""
    book = desk.book
    try:
        action = msgspec.json.decode(body, type=Action)
    except (msgspec.DecodeError, UnicodeDecodeError) as error:
        raise UserError(f"The desk could not read that ({error}). Load the page again.") from error
    action = replace(
        action,
        marker=desk.viewer.ta or inert(action.marker.strip()[:LONGEST_NAME]) or "a TA",
        marks=tuple(replace(change, marker="") for change in action.marks),
        choices=tuple(with_path(book, change) for change in action.choices),
    )
    ticked = marks.answers(book, "id", [change.id for change in action.marks if change.items])
    questions = {answer.question for answer in ticked} | {each.question for each in action.items}
    schemes = {id: readable_scheme(book, find_question(book, id)) for id in questions}
    return perform(book, action, {id: each for id, each in schemes.items() if each is not None})
