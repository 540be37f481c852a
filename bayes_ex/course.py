"""A course knows where the parts of its folder are, and what its nbgrader_config.py sets."""

import glob
import os
import re
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from traitlets.config import Config

from .config_files import load_config, settle
from .errors import UserError
from .terminal import inert, listed, numbered_first, suggest

CONFIG = "nbgrader_config.py"
PRIVATE = ".bayes-ex"
KEYS, LESSONS, HANDOUTS = "keys", "lessons", "handouts"
STEPS = ("source", "solution", "submitted", "autograded", "feedback")  # not for students' eyes
FORMAT, FORMAT_FILE = 2, "course_format.txt"  # a folder without that file has format 1
UNDECODED = re.compile("[\ud800-\udfff]")  # bytes of a name that are no UTF-8; SQLite refuses them

# Each can be set for the course, as c.BayesEx.NAME, or in c.BayesEx.assignments[ASSIGNMENT].
LIMITS = ("seconds", "memory_mb", "output_kb", "disk_mb", "processes")
DEADLINES = ("due", "time_zone", "grace_minutes", "late_per_day", "late_cutoff_days")
TERM = ("weight", "drop_lowest", "term", "earlier_terms", "personal")
SETTINGS = (
    *LIMITS,
    *DEADLINES,
    *TERM,
    "diagnosis",
    "release_answers",
    "shared_folders",
    "tries",
    "unconfined",
)


@dataclass(frozen=True)
class Course:
    """A course is its root folder and nbgrader's configuration for it."""

    root: Path
    config: Config

    def __post_init__(self) -> None:
        settle(self.config)

    @classmethod
    def open(cls, folder: Path = Path()) -> "Course":
        """Open the course in `folder`, with the configuration files that nbgrader would read."""
        config = load_config(folder)
        return cls.configured(folder / config.CourseDirectory.get("root", ""), config)

    @classmethod
    def configured(cls, root: Path, config: Config) -> "Course":
        """Open the course at `root` under a configuration that is already loaded."""
        course = cls(root.resolve(), config)
        if not course.folder("source").is_dir():
            raise UserError(
                f"{course.root} is not a course: it has no source folder. "
                "Change to your course's folder, or make one with `bayes-ex init DIR`."
            )
        course._check_settings()
        return course

    def folder(self, step: str, assignment: str = ".", student: str = ".") -> Path:
        """Return the folder of a step, which is "release" or one of `STEPS`."""
        places = self.config.CourseDirectory
        layout = places.get("directory_structure", "{nbgrader_step}/{student_id}/{assignment_id}")
        name = places.get(f"{step}_directory", "solutions" if step == "solution" else step)
        return self.root / layout.format(
            nbgrader_step=name, student_id=student, assignment_id=assignment
        )

    @property
    def original(self) -> "Course":
        """The course itself, unless this is a copy that a command is being tried on."""
        return self

    @property
    def private(self) -> Path:
        """The folder for the secret, locks and earlier attempts, which is made on first use."""
        folder = self.root / PRIVATE
        if not folder.exists():
            folder.mkdir(mode=0o700, exist_ok=True)
            (folder / ".gitignore").write_text("*\n")
        return folder

    @property
    def format(self) -> int:
        """The version of the folder's layout."""
        path = self.root / FORMAT_FILE
        found = path.read_text("utf-8-sig", errors="replace").strip() if path.exists() else "1"
        if found not in map(str, range(1, FORMAT + 1)):
            raise UserError(
                f"{FORMAT_FILE} says {found[:20]!r}, and this bayes-ex knows formats up to "
                f"{FORMAT}. Upgrade bayes-ex, or restore that file."
            )
        return int(found)

    @property
    def course_id(self) -> str:
        return self.config.CourseDirectory.get("course_id", "")

    @property
    def late_plugin(self) -> str:
        """The name of the course's own plug-in for late penalties, if it has one."""
        plugin = self.config.AssignLatePenalties.get("plugin_class", "")
        name = f"{plugin.__module__}.{plugin.__name__}" if isinstance(plugin, type) else str(plugin)
        return "" if name.startswith(("nbgrader.", "bayes_ex.")) else name

    @property
    def earlier_terms(self) -> list[Path]:
        """The course folders of the terms that `new-term` carried this one from."""
        listed = self.config.BayesEx.get("earlier_terms", [])
        return [self.root / path for path in ([listed] if isinstance(listed, str) else listed)]

    @property
    def header_and_footer(self) -> list[str]:
        """The paths of the notebooks that nbgrader adds to every source, if there are any."""
        return list(filter(None, map(self.config.IncludeHeaderFooter.get, ("header", "footer"))))

    @property
    def gradebook(self) -> Path:
        url = self.config.CourseDirectory.get("db_url") or "sqlite:///gradebook.db"
        if not url.startswith("sqlite:///"):
            raise UserError(f"bayes-ex needs an SQLite gradebook. Remove db_url from {CONFIG}.")
        return self.root / url.removeprefix("sqlite:///")

    @staticmethod
    def shown(path: Path) -> str:
        """Return a path as the user would type it."""
        try:
            return os.path.relpath(path)
        except ValueError:  # on Windows it is on another drive, or behind a mapped one
            return str(path)

    def key(self, assignment: str) -> Path:
        return self.root / KEYS / f"{assignment}.py"

    def notebooks(self, assignment: str) -> list[Path]:
        # Fingerprints rest on this order, and Windows would sort paths without regard to case.
        return sorted(self.folder("source", assignment).glob("[!.]*.ipynb"), key=str)

    @cached_property
    def assignments(self) -> list[str]:
        names = _names(self.folder("source", "\0"))
        return sorted((name for name in names if self.notebooks(name)), key=numbered_first)

    def assignment(self, typed: str) -> str:
        """Return the assignment that a user `typed`, perhaps as a path such as source/ps1/."""
        name = Path(typed).name
        if name in self.assignments:
            return name
        raise UserError(f"There is no assignment {typed!r}. {suggest(name, self.assignments)}")

    @cached_property
    def left_out(self) -> set[str]:
        """The students whom nbgrader's `student_id_exclude` names."""
        return set(self.config.CourseDirectory.get("student_id_exclude", "").split(","))

    def submitters(self, assignment: str) -> list[str]:
        """Return the ids of the students who have a folder for `assignment` in submitted/."""
        return [student for student in self._students(assignment) if not UNDECODED.search(student)]

    def refuse_misplaced(self, assignment: str) -> None:
        """Raise an error that names any work on `assignment` that is in the wrong folder."""
        if paths := [inert(self.shown(path)) for path in self._misplaced(assignment)]:
            raise UserError(
                f"Not graded: {listed(paths, most=5)}. Move that work into a folder "
                f"{self.shown(self.folder('submitted', assignment, 'ID'))}, with a readable ID "
                "that starts with no dot, and grade again."
            )

    def _misplaced(self, assignment: str) -> list[Path]:
        """List the work on this assignment that grading would pass over, because of its path."""
        present = self._students(assignment)
        found = [self.folder("submitted", assignment, s) for s in present if UNDECODED.search(s)]
        hidden = _names(self.folder("submitted", assignment, ".\0"))
        found += [self.folder("submitted", assignment, f".{student}") for student in hidden]
        for student in set(self._students(".")) - set(present):
            if student.lower() == assignment.lower():  # the two folders are swapped
                inside = _names(self.folder("submitted", "\0", student), files=True)
                found += [self.folder("submitted", name, student) for name in inside]
            found += [
                self.folder("submitted", name, student)
                for name in _names(self.folder("submitted", "\0", student), files=True)
                if name.lower() in [f"{assignment.lower()}{end}" for end in ("", ".ipynb", ".zip")]
            ]
        return sorted(found)

    def _students(self, assignment: str) -> list[str]:
        return [
            s for s in _names(self.folder("submitted", assignment, "\0")) if s not in self.left_out
        ]

    def setting(self, assignment: str, name: str, default: Any = None) -> Any:
        """Return the setting `name` for `assignment`, or else the course's, or else `default`."""
        ours = self.config.BayesEx
        return ours.get("assignments", {}).get(assignment, {}).get(name, ours.get(name, default))

    def _check_settings(self) -> None:
        ours = dict(self.config.BayesEx)
        each = ours.pop("assignments", {})
        if not isinstance(each, dict) or not all(isinstance(s, dict) for s in each.values()):
            raise UserError(
                f'In {CONFIG}, write c.BayesEx.assignments = {{"NAME": {{"due": ...}}, ...}}.'
            )
        # A misspelt name would drop a deadline or a limit in silence.
        for name in each.keys() - set(self.assignments):
            hint = suggest(name, self.assignments)
            raise UserError(f"{CONFIG} has settings for {name!r}, which is no assignment. {hint}")
        for name in set(ours).union(*each.values()) - set(SETTINGS):
            raise UserError(f"{CONFIG} has an unknown setting {name!r}. {suggest(name, SETTINGS)}")


def _names(pattern: Path, files: bool = False) -> list[str]:
    """List what fills the place of the NUL in `pattern`, in folders or also in `files`."""
    before, _, after = str(pattern).partition("\0")
    found = glob.glob(f"{glob.escape(before)}*{glob.escape(after)}")  # noqa: PTH207
    found = found if files else list(filter(os.path.isdir, found))
    name = re.compile(f"{re.escape(before)}(.*){re.escape(after)}", re.DOTALL)
    return sorted(match[1] for path in found if (match := name.fullmatch(path)))
