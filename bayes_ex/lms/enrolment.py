"""Each person in a download or a roster is matched here to a student of the course.

Two people are never joined on a doubt. One person under two ids costs a split row in the course's
table; two people under one id could cost a mark.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import chain, count

from anyascii import anyascii

from ..errors import UserError
from ..gradebook import lms_ids
from ..gradebook.connection import Gradebook
from ..gradebook.extensions import claim_extensions
from ..gradebook.students import FOLDER, People, kind_of, spelt, value_of
from .download import storable
from .system import Person, System


def enrol(
    book: Gradebook, assignment: str, system: System, batch: Sequence[Person], *, force: bool
) -> tuple[dict[str, str], list[str]]:
    """Return the student for each LMS id, and notes on those who were kept apart."""
    with book.transaction():
        _check_moodle_ids(book, assignment, batch, force=force)
        matcher = _Matcher(People(book, assignment), system, batch)
        for step in (matcher.by_lms_id, matcher.by_key, matcher.by_name, matcher.as_new):
            for person in batch:
                if person.lms_id not in matcher.found and (student := step(person)):
                    matcher.found[person.lms_id] = student
                    matcher.placed.add(student)
        for person in batch:
            student = matcher.found[person.lms_id]
            lms_ids.add_student(book, student, person.name, person.keys)
            lms_ids.link(book, assignment, person.lms_id, student, person.name)
            if matcher.is_only_one_listed(person):
                lms_ids.trust_name(book, student)
            elif student in matcher.named_only:
                lms_ids.doubt_name(book, student)
        claim_extensions(book, assignment)
    return matcher.found, matcher.notes()


def _check_moodle_ids(
    book: Gradebook, assignment: str, batch: Sequence[Person], *, force: bool
) -> None:
    """Refuse another assignment's download, which shows since Moodle's ids belong to one."""
    own = {person.lms_id for person in batch if kind_of(person.lms_id) == "Moodle"}
    names = {spelt(person.name) for person in batch if person.lms_id in own and person.name}
    enrolled = People(book, assignment).enrolled
    known = {
        lms_id: spelt(at.name) for lms_id, at in enrolled.items() if kind_of(lms_id) == "Moodle"
    }
    if own & known.keys() or len(names & set(known.values())) < 2:
        return
    if not force:
        raise UserError(
            f"This download has the students of {assignment} under other Moodle ids, so it is of "
            "another assignment in Moodle. If it is the right one, add --force."
        )
    lms_ids.unlink_all(book, assignment, "Moodle")


class _Matcher:
    def __init__(self, people: People, system: System, batch: Sequence[Person]) -> None:
        self.people, self.system = people, system
        self.found: dict[str, str] = {}
        self.placed: set[str] = set()
        self.taken = {student.casefold() for student in people.names}
        self.names = Counter(spelt(person.name) for person in batch)
        self.called: dict[str, list[str]] = defaultdict(list)
        for student, name in people.names.items():
            self.called[spelt(name)].append(student)
        self.keys_of: dict[str, set[str]] = defaultdict(set)
        for key, student in people.keys.items():
            self.keys_of[student].add(key)
        for lms_id, at in people.enrolled.items():
            self.keys_of[at.student].add(lms_id)
        self.named_only: set[str] = set()  # whom nothing but a name ties to an earlier week
        self.apart: dict[str, list[str]] = defaultdict(list)

    def by_lms_id(self, person: Person) -> str:
        known = self.people.enrolled.get(person.lms_id)
        return known.student if known else ""

    def by_key(self, person: Person) -> str:
        # The system's own id outranks a login, which may pass from one person to another.
        if person.lms_id in self.people.keys:
            return self._only(person, {self.people.keys[person.lms_id]}, kinds=set())
        return self._only(person, self.people.holders(person.keys), kinds={kind_of(person.lms_id)})

    def by_name(self, person: Person) -> str:
        name = spelt(person.name)
        if not (self.system.links_by_name and name and self.names[name] == 1):
            return ""
        own = {kind_of(key) for key in (person.lms_id, *person.keys)}
        student = self._only(person, set(self.called[name]), kinds=own)
        if student and kind_of(person.lms_id) == "Moodle" and not self.keys_of[student]:
            self.named_only.add(student)
        return student

    def is_only_one_listed(self, person: Person) -> bool:
        return person.is_listed and self.names[spelt(person.name)] == 1

    def _only(self, person: Person, students: set[str], kinds: set[str]) -> str:
        """Return the one student, unless they are placed or have another key of these kinds."""
        if len(students) != 1 or students & self.placed:
            return ""
        (student,) = students
        own = {person.lms_id, *person.keys}
        theirs = self.keys_of[student]
        shared = {kind_of(key) for key in theirs & own}
        differing = {kind_of(key) for key in theirs - own} - shared
        return "" if differing & kinds else student

    def as_new(self, person: Person) -> str:
        name = spelt(person.name)
        namesake = (
            self.system.links_by_name and name and (self.names[name] > 1 or self.called[name])
        )
        ids = [_folder_name(text) for text in (person.ids[-1:] if namesake else person.ids)]
        if kind_of(person.lms_id) == FOLDER and re.fullmatch(r"\w[\w.@-]{0,79}", person.ids[0]):
            ids = [*person.ids]
        ids = [storable(each) for each in ids if each] or [
            _folder_name(value_of(person.lms_id)) or "student"
        ]
        numbered = (f"{ids[-1]}-{number}" for number in count(2))
        student = next(each for each in chain(ids, numbered) if each.casefold() not in self.taken)
        self.taken.add(student.casefold())
        if namesake and not any(
            kind_of(key) in ("email", "number", "login") for key in person.keys
        ):
            self.apart[person.name].append(student)
        return student

    def notes(self) -> list[str]:
        return [
            f"More than one student may be called {name}. Kept apart as {', '.join(students)}. "
            + self.system.namesakes
            for name, students in self.apart.items()
        ]


def _folder_name(text: str) -> str:
    """Return a name that is safe in a path, a glob, a URL and a shell, on any system."""
    name = re.sub(r"[^a-z0-9_.@]+", "-", anyascii(text).lower().replace("'", ""))
    return name[-80:].strip("-._@")
