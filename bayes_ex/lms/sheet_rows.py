"""A grade sheet's rows are matched to students. A row with two candidates gets neither's mark."""

from collections import defaultdict
from collections.abc import Sequence

from ..errors import UserError
from ..gradebook import lms_ids
from ..gradebook.connection import Gradebook
from ..gradebook.students import Enrolment, People, key, kind_of, student_named, value_of
from .sheets import GradeSheet
from .system import Row


def match(
    book: Gradebook, assignment: str, sheet: GradeSheet, submitters: set[str]
) -> dict[Row, str]:
    """Return the student of each row."""
    people, system = People(book, assignment), sheet.system
    # Earlier weeks count too: a namesake who handed in nothing this week still has a row.
    lasting = {key: who for key, who in people.keys.items() if kind_of(key) == system.name}
    enrolled = {key: Enrolment(who, people.names.get(who, "")) for key, who in lasting.items()}
    enrolled |= people.enrolled
    row_ids = system.match_rows(sheet.rows, {lms_id: at.name for lms_id, at in enrolled.items()})
    # For work from Moodle, a worksheet with other ids is another assignment's.
    bound = {at.student for lms_id, at in people.enrolled.items() if kind_of(lms_id) == system.name}
    bound = bound & submitters if system.sheet_has_ids else set()
    pinned = lms_ids.matches(book, assignment)
    spoken_for = set(pinned.values())
    found, claims = {}, defaultdict(set)
    for row in sheet.rows:
        candidates = people.holders(row.person.keys) - bound
        if row in row_ids:
            candidates.add(enrolled[row_ids[row]].student)
        if not system.sheet_has_ids:
            candidates -= spoken_for
        candidates = candidates & submitters or candidates
        if row.person.lms_id in pinned:
            found[row] = pinned[row.person.lms_id]
        elif len(candidates) == 1:
            found[row] = student = candidates.pop()
            # The members of a group are several rows by right.
            claims[student].add(row_ids[row] if student in bound else row.person.lms_id)
    return {row: student for row, student in found.items() if len(claims[student]) < 2}


def pin(book: Gradebook, assignment: str, sheet: GradeSheet, pairs: Sequence[str]) -> None:
    """Remember the instructor's STUDENT=ID pairs, in place of those students' earlier ones."""
    people, chosen = People(book, assignment), {}
    for pair in pairs:
        typed, _, wanted = pair.partition("=")
        rows = {
            row.person.lms_id
            for row in sheet.rows
            if key("", wanted)
            in (key("", value_of(k)) for k in (row.person.lms_id, *row.person.keys))
        }
        if len(rows) != 1:
            raise UserError(
                f"--match {pair}: {'several rows' if rows else 'no row'} of {sheet.name} "
                f"can be {wanted!r}. Write STUDENT=ID, with the id or username in the sheet."
            )
        chosen[rows.pop()] = student_named(people, typed)
    # Without ids, a pair says who is who for the course. With them it may be one week's group.
    scope = assignment if sheet.system.sheet_has_ids else None
    lms_ids.save_matches(book, scope, chosen)
