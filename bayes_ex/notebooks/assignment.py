"""Reads an assignment into plain values, so that a worker needs no course folder."""

import json
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from fnmatch import fnmatch
from functools import lru_cache
from hashlib import sha256
from pathlib import Path
from typing import TYPE_CHECKING

from .. import __version__, version1
from ..archives import is_litter
from ..config_files import RELEASE_SECTIONS, STEP_BASES
from ..course import CONFIG, KEYS, LIMITS, Course
from ..digests import digest
from ..errors import UserError
from ..limits import UNLIMITED_SECONDS, Limits
from ..results import SearchDepth
from .course_modules import KIT, NUMBERS_IMPORT, Files, imported_by, read_modules
from .key_loader import key_seconds, load_key
from .shared_folders import shared_folders
from .template import Template

if TYPE_CHECKING:
    from ..questions import Key


@dataclass(frozen=True)
class Assignment:
    """All that grading one assignment needs from the course."""

    name: str
    templates: tuple[Template, ...]
    key_source: str
    files: Mapping[str, bytes]  # supplied beside the notebooks
    editable: tuple[str, ...]  # those of the files that a student may replace
    limits: Limits
    modules: Files = field(default_factory=dict)  # the lessons and shared key modules that it uses
    shared: Mapping[str, str] = field(default_factory=dict)  # folders of data, as in `Setup`
    search_depth: SearchDepth = SearchDepth.QUICK  # no mark rests on it

    @classmethod
    def load(cls, course: Course, name: str, templates: tuple[Template, ...]) -> "Assignment":
        """Read the assignment called `name`, whose notebooks are `templates`, from a course."""
        files = supplied_files(course, name)
        return cls(
            name,
            templates,
            key_source(course, name),
            files,
            _editable(course, name),
            limits(course, name),
            _modules(course, name, list(student_code(templates, files))),
            shared=shared_folders(course, name),
            search_depth=_search_depth(course, name),
        )

    def key(self) -> "Key":
        """Load the key. It must cover every self-check, since one earns no marks by itself."""
        path = _key_path(self.name)
        key = load_key(path, _with_key(self.modules, self.name, self.key_source))
        for template in self.templates:
            for cell in template.cells:
                if cell.keyed and cell.keyed not in key.questions:
                    raise UserError(
                        f"{self.name}: question `{cell.keyed}` has no key. Add it to {path}, "
                        "assigned to a variable, or restore that file."
                    )
                # It would run as an ordinary test that tests nothing, and give everyone full marks.
                name = cell.grade_id.removesuffix("_check")
                if cell.is_check and not cell.keyed and name in key.questions:
                    raise UserError(
                        f"{self.name}: `{name}` is in the key, but the cell `{cell.grade_id}` does "
                        f'not call check("{name}", ...). Put that call back, spelt just so.'
                    )
        return key


def key_source(course: Course, name: str) -> str:
    """Return the text of the key to the assignment called `name`, or nothing if it has none."""
    try:
        return course.key(name).read_text("utf-8-sig") if course.key(name).exists() else ""
    except UnicodeDecodeError:
        raise UserError(f"keys/{name}.py is not in UTF-8. Save it in that encoding.") from None


def course_key(course: Course, name: str) -> "Key":
    """Load an assignment's key before its notebooks have been read."""
    modules = _imported(course, name, [], read_modules(course, name))
    files = _with_key(modules, name, key_source(course, name))
    return _loaded_key(_key_path(name), tuple(files.items()))


@lru_cache(1)  # filling a source in and writing its handouts need the same key in turn
def _loaded_key(path: str, files: tuple[tuple[str, bytes], ...]) -> "Key":
    return load_key(path, dict(files))


def personal_scope(course: Course, name: str) -> str:
    """Return what personal numbers come from besides the id, or nothing if they are off."""
    is_personal = course.setting(name, "personal", True)
    if is_personal not in (True, False):  # to Python, "no" and "False" are true
        raise UserError(f"In {CONFIG}, personal is {is_personal!r}. Set it to True or False.")
    return f"{course.course_id}/{course.setting(name, 'term') or ''}/{name}" if is_personal else ""


def supplied_files(course: Course, name: str, named: str = "*") -> dict[str, bytes]:
    """Read the files that stand beside an assignment's source notebooks, by their paths there."""
    folder = course.folder("source", name)
    ignored = [*course.config.CourseDirectory.ignore, "*.ipynb", KIT]
    paths = (path.relative_to(folder) for path in sorted(folder.rglob(named)) if path.is_file())
    return {
        path.as_posix(): (folder / path).read_bytes()
        for path in paths
        if not any(fnmatch(part, pattern) for part in path.parts for pattern in ignored)
        and not any(map(is_litter, path.parts))
    }


def student_code(templates: Iterable[Template], files: Files) -> Iterator[str]:
    """Yield the code that an assignment supplies: its cells, and its Python files."""
    yield from (c.source for t in templates for c in t.cells if c.cell_type == "code")
    yield from (files[path].decode("utf-8-sig", "replace") for path in files if path[-3:] == ".py")


def used_modules(course: Course, name: str) -> dict[str, bytes]:
    """Return the lessons and shared key modules that marks rest on, without needing nbgrader."""
    return _imported(course, name, source_code(course, name), read_modules(course, name))


def source_code(course: Course, name: str) -> list[str]:
    """Return what `student_code` does, straight from the source and before it is checked."""
    code = list(student_code((), supplied_files(course, name, "*.py")))
    for path in _sources(course, name):
        with suppress(OSError, ValueError, LookupError, TypeError):  # releasing it reports that
            cells = json.loads(path.read_bytes())["cells"]
            code += ["".join(cell["source"]) for cell in cells if cell["cell_type"] == "code"]
    return code


def _sources(course: Course, name: str) -> list[Path]:
    return [*course.notebooks(name), *(course.root / path for path in course.header_and_footer)]


def _modules(course: Course, name: str, code: list[str]) -> dict[str, bytes]:
    files = read_modules(course, name)
    if any(KIT in source for source in code):
        code = [*code, version1.handed_out_imports(files)]
    return _imported(course, name, code, files)


def _imported(course: Course, name: str, code: list[str], files: Files) -> dict[str, bytes]:
    key = version1.upgraded_key(key_source(course, name))
    return imported_by(code, files) | imported_by([key], files, KEYS)


def _key_path(name: str) -> str:
    return f"{KEYS}/{name}.py"


def _with_key(modules: Files, name: str, source: str) -> dict[str, bytes]:
    return {**modules, _key_path(name): version1.upgraded_key(source).encode()}


def limits(course: Course, name: str) -> Limits:
    """Return an assignment's limits: from the configuration, then its key, then our defaults."""
    chosen = {limit: course.setting(name, limit) for limit in LIMITS}
    sections = (course.config.Execute, course.config.ExecutePreprocessor)
    timeout = next((section.timeout or -1 for section in sections if "timeout" in section), 0)
    if chosen["seconds"] is None and timeout > 0:
        chosen["seconds"] = timeout
    if chosen["seconds"] is None:
        files = _with_key(read_modules(course, name), name, key_source(course, name))
        chosen["seconds"] = key_seconds(_key_path(name), files)
    if chosen["seconds"] is None and timeout < 0:
        chosen["seconds"] = UNLIMITED_SECONDS
    for limit, value in chosen.items():
        if value is not None and not (isinstance(value, int | float) and value > 0):
            raise UserError(f"In {CONFIG}, {limit} is {value!r}. Set it to a number above 0.")
    return Limits(**{limit: value for limit, value in chosen.items() if value is not None})


def _search_depth(course: Course, name: str) -> SearchDepth:
    chosen = course.setting(name, "diagnosis", SearchDepth.QUICK)
    try:
        return SearchDepth(str(chosen).lower())
    except ValueError:
        options = ", ".join(f'"{depth}"' for depth in SearchDepth)
        raise UserError(f"In {CONFIG}, diagnosis is {chosen!r}. Choose from {options}.") from None


def _editable(course: Course, name: str) -> tuple[str, ...]:
    return tuple(course.config.Autograde.exclude_overwriting.get(name, ()))


def source_fingerprint(course: Course, name: str) -> str:
    """This changes when the templates may have, so that stored ones are read again."""
    inherited = [repr(settings) for base in STEP_BASES if (settings := course.config.get(base))]
    return digest(__version__, _source_digest(course, name), *inherited)


def fingerprint(course: Course, name: str) -> str:
    """This changes when the instructor changes anything that a mark rests on.

    It holds none of our defaults and not our version, so an upgrade leaves final scores final.
    """
    limits(course, name)  # refuses a setting that is no number
    chosen = {limit: course.setting(name, limit) for limit in LIMITS}
    timeouts = [course.config[s].get("timeout") for s in ("Execute", "ExecutePreprocessor")]
    return digest(
        _source_digest(course, name),
        key_source(course, name),
        sorted(
            (path, sha256(data).hexdigest()) for path, data in supplied_files(course, name).items()
        ),
        sorted(used_modules(course, name).items()),
        sorted(_editable(course, name)),
        sorted((limit, value) for limit, value in chosen.items() if value is not None),
        timeouts,
        *sorted(shared_folders(course, name)),
    )


def _filled_from(course: Course, name: str, notebooks: bytes) -> list[tuple[str, str]]:
    """Digest what `build` writes into an assignment's notebooks, if it has a numbers file."""
    if not (found := list(NUMBERS_IMPORT.finditer(notebooks.decode(errors="replace")))):
        return []
    modules = _imported(course, name, [line[0] for line in found], read_modules(course, name))
    rest = digest(personal_scope(course, name), key_source(course, name))
    return [("", rest), *((path, sha256(modules[path]).hexdigest()) for path in sorted(modules))]


def _source_digest(course: Course, name: str) -> str:
    paths = _sources(course, name)
    paths += [course.root / "autotests.yml", course.folder("source", name) / "autotests.yml"]
    contents = [(path.name, path.read_bytes()) for path in paths if path.exists()]
    notebooks = [(title, sha256(content).hexdigest()) for title, content in contents]
    notebooks += _filled_from(course, name, b"".join(content for _, content in contents))
    settings = [course.config[section] for section in RELEASE_SECTIONS]
    return digest(notebooks, json.dumps(settings, sort_keys=True, default=str))
