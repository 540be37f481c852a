"""The course is read again and again, since the instructor goes on working in it."""

import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path

from ...course import Course
from ...errors import UserError
from ...gradebook import Gradebook, assignments
from ...lms.inbox import SharedExchange
from ...notebooks.assignment import Assignment, fingerprint
from ...notebooks.shared_folders import state_of
from ...notebooks.template import Template
from ..confinement import require_confinement, worker_config
from ..lock import turn
from ..worker_config import WorkerConfig


@dataclass(frozen=True)
class Edition:
    """An edition is an assignment as it stood at one moment, with a key that loads."""

    config: WorkerConfig
    fingerprint: str


class WatchedCourse:
    """This holds the last settings, and each assignment's last edition, that could be used."""

    def __init__(self, folder: Path, unconfined: bool) -> None:
        self._folder, self._unconfined = folder.absolute(), unconfined
        self.run_id = uuid.uuid4().hex
        self._usable: dict[str, Edition] = {}
        self._sources: dict[str, tuple[str, tuple[Template, ...]]] = {}  # with their fingerprints
        self._read: dict[str, Edition | str] = {}  # since the last refresh; a text is an objection
        self._adopt(Course.open(self._folder))

    def _adopt(self, course: Course) -> None:
        settings = repr(course.config)  # taken first, since reading a section adds it
        self.exchange, self.book = SharedExchange.of(course), Gradebook(course)
        self._settings = settings

    def refresh(self) -> None:
        self._read.clear()
        earlier = self.book
        self._adopt(Course.open(self._folder))
        earlier.db.close()

    @contextmanager
    def changing(self) -> Iterator[Gradebook]:
        """Hold the course, or raise `Timeout`. Nothing is written under outdated settings."""
        with turn(self.book.course).acquire(timeout=0):
            if repr(Course.open(self._folder).config) != self._settings:
                self.refresh()
            yield self.book

    def current(self, name: str) -> Edition:
        """Return the edition that `grade` would use, or raise the reason why it has to wait."""
        if name not in self._read:
            try:
                self._read[name] = self._usable[name] = self._load(name)
            except (UserError, OSError, ValueError) as error:  # a file may be half saved
                self._read[name] = str(error)
        if isinstance(found := self._read[name], str):
            raise UserError(found)
        return found

    def for_tries(self, name: str) -> Edition:
        """Return the current edition or, while the instructor is editing, the one before."""
        with suppress(UserError):
            self.current(name)
        return self._usable.get(name) or self.current(name)

    def _load(self, name: str) -> Edition:
        course = self.book.course
        course.assignment(name)
        graded_by = fingerprint(course, name)
        if name not in self._sources or self._sources[name][0] != graded_by:
            self._sources[name] = graded_by, assignments.current(self.book, name)
        # A source that is saved halfway through an edit must not change the class's questions.
        if (templates := self._sources[name][1]) != assignments.registered(self.book, name):
            raise UserError(f"{name} has changed since it was built. Run `bayes-ex build {name}`.")
        assignment = Assignment.load(course, name, templates)
        config = worker_config(course, assignment, self.run_id, self._unconfined)
        config = replace(config, shared_state=state_of(assignment.shared.values()))
        if name not in self._usable or self._usable[name].config != config:
            assignment.key()
            require_confinement(config)
        return Edition(config, graded_by)
