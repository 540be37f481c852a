"""A course is carried into a new folder for the next term, without any student's data."""

import json
import os
import re
import secrets
import shutil
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from ..course import CONFIG, FORMAT_FILE, KEYS, LESSONS, STEPS, Course
from ..deadlines import LatePolicy
from ..errors import UserError
from ..gradebook import Gradebook
from ..gradebook.lateness import Deadlines
from ..gradebook.nbgrader_columns import set_due_date
from ..gradebook.void_questions import void_questions
from ..notebooks.shared_folders import shared_folders
from ..workflow.secret import read_secret
from .bundled_course import BASE, GITIGNORE
from .new_course import course_id_for, make_folder
from .releases import release_all

CARRIED = (KEYS, LESSONS, FORMAT_FILE, BASE, GITIGNORE, "autotests.yml", "nbgrader_config.json")


@dataclass(frozen=True)
class NewTerm:
    course: Course
    dates: dict[str, tuple[str, str]]  # each assignment's old and new due date, as shown
    notes: list[str]


def start_term(book: Gradebook, folder: Path, weeks: int) -> NewTerm:
    """Copy the teaching material of `book`'s course to `folder`, with its dates `weeks` later."""
    old = book.course
    if folder.exists() and (folder.is_file() or any(folder.iterdir())):
        raise UserError(f"{folder} is not empty. Choose a new folder.")
    if any(folder.resolve().is_relative_to(path) for path in _material(old)):
        raise UserError(f"{folder} is inside what would be copied. Choose another folder.")
    policies = {name: Deadlines(book, name).policy for name in old.assignments}
    make_folder(folder)
    try:
        course = _copy(old, folder, 7 * weeks)
    except BaseException:
        shutil.rmtree(folder)  # it was empty
        raise
    read_secret(course)
    dates, notes = {}, [*_reminders(book), *release_all(course)]
    with Gradebook(course) as new_book:
        for name, policy in policies.items():
            if policy.due:
                due = policy.later(policy.due, 7 * weeks)
                dates[name] = (policy.show(policy.due), policy.show(due))
                notes += filter(None, [_set_due(new_book, name, due)])
    return NewTerm(course, dates, notes)


def _material(course: Course) -> list[Path]:
    """Return what is carried. It is a fixed list, since any other file may be about students."""
    names = [*CARRIED, *course.header_and_footer]
    paths = [course.folder("source"), *course.root.glob("*.py"), *(course.root / n for n in names)]
    for name in course.assignments:
        paths += map(Path, shared_folders(course, name).values())
    inside = (Path(os.path.normpath(path)) for path in paths if path.exists())
    return sorted({path for path in inside if course.root in path.parents})


def _copy(old: Course, folder: Path, days: int) -> Course:
    for path in _material(old):
        target = folder / path.relative_to(old.root)
        target.parent.mkdir(parents=True, exist_ok=True)
        if path.is_dir():
            litter = shutil.ignore_patterns("__pycache__", ".ipynb_checkpoints")
            shutil.copytree(path, target, ignore=litter, dirs_exist_ok=True)
        else:
            shutil.copy(path, target)
    config = old.root / CONFIG
    text = config.read_text("utf-8") if config.exists() else "c = get_config()\n"
    earlier = [os.path.relpath(path, folder.resolve()) for path in (*old.earlier_terms, old.root)]
    course_id = course_id_for(folder)
    # The exchange files work by this id, so the old one would bring back last term's.
    term = f"{course_id}-{secrets.token_hex(2)}"
    settings = {
        "CourseDirectory.course_id": term if course_id == old.course_id else course_id,
        "BayesEx.term": term,
        "BayesEx.earlier_terms": earlier,
    }
    text = _with_moved_dates(text, old, days)
    for name, value in settings.items():
        text = _with_setting(text, name, value)
    (folder / CONFIG).write_text(text, "utf-8")
    return _checked(Course.open(folder), old, folder)


def _with_setting(config: str, name: str, value: object) -> str:
    """Replace a setting where it is written plainly, or else override it at the end."""
    line = f"c.{name} = {json.dumps(value, ensure_ascii=False)}"
    plain = rf"""(?m)^c\.{re.escape(name)} *= *(["'].*["']|\[.*\]) *$"""
    replaced, count = re.subn(plain, lambda _: line, config)
    return replaced if count else f"{config.rstrip()}\n{line}\n"


def _with_moved_dates(config: str, course: Course, days: int) -> str:
    written = {str(course.setting(name, "due")): name for name in course.assignments}

    def moved(string: re.Match[str]) -> str:
        quote, text = string.groups()
        policy = LatePolicy.of(course, written[text])
        if not policy.due:
            return string[0]
        time = policy.local(policy.later(policy.due, days))
        return f"{quote}{time:%Y-%m-%d %H:%M}{'' if policy.zone else ' UTC'}{quote}"

    dates = "|".join(map(re.escape, written))
    return re.sub(rf"""(["'])({dates})\1""", moved, config) if written else config


def _checked(course: Course, old: Course, folder: Path) -> Course:
    """Refuse a configuration under which the two terms would share their work or marks."""
    places = [course.gradebook, *(course.folder(step) for step in STEPS)]
    for path in places:
        if not path.resolve().is_relative_to(folder.resolve()):
            raise UserError(
                f"{CONFIG} fixes the path {path}, so the new term would share it with this one. "
                "Make that setting relative to the course's folder, and try again."
            )
    if course.course_id == old.course_id:
        raise UserError(
            f"Both terms would have one course_id. Set it only in {CONFIG}, and try again."
        )
    return course


def _set_due(book: Gradebook, assignment: str, due: datetime) -> str:
    """Move a date that the configuration computes or lacks, as the formgrader would."""
    set_due_date(book, assignment, due)
    return Deadlines(book, assignment).disagreement


def _reminders(book: Gradebook) -> Iterator[str]:
    for name in book.course.assignments:
        for row in void_questions(book, name):
            yield f"{row['question']} of {name} was void, so mend it: {row['reason']}"
