"""A course's own Python: its lessons, its keys' shared modules, and which of them code imports.

Modules travel as plain values: bytes by their path in the course, such as `lessons/globe.py`.
"""

import ast
import io
import os
import re
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

from .. import version1
from ..course import KEYS, LESSONS, Course
from ..errors import UserError
from .data_recipes import data_file, recipe_of
from .python_code import analyse_trusted

KIT = "bayes_kit"
FOLDERS = {KIT: LESSONS, KEYS: KEYS}  # by the name under which each is imported
KIT_FOLDER = Path(__file__).parents[1] / "kit"
KIT_NAMES = {path.stem for path in KIT_FOLDER.iterdir()} | {"check", "identify", "summary"}
# By this line, a notebook names its numbers file and what it calls it.
NUMBERS_IMPORT = re.compile(rf"from {KIT} import (\w+_numbers)\b(?: as (\w+))?")

Files = Mapping[str, bytes]


def read_modules(course: Course, assignment: str = "") -> dict[str, bytes]:
    """Read a course's keys, its lessons, and the data files and recipes that they may name.

    An `assignment` may have its own copy of any of them, which takes the shared one's place.
    """
    files = dict(version1.implied_lessons(course))
    for part in (LESSONS, KEYS):
        found = (p for own in ("", assignment) for p in (course.root / part / own).glob("[!.]*"))
        paths = {path.name: path for path in found if path.is_file()}.values()
        code = {p.name: p.read_bytes() for p in paths if p.suffix == ".py"}
        for path in paths:
            if path.name in code or _is_named(path, code.values()):
                files[f"{part}/{path.name}"] = code.get(path.name) or path.read_bytes()
    return files


def own_copy(path: str, assignment: str) -> str:
    """Return where an assignment would keep its own copy of the shared file at `path`."""
    return path.replace("/", f"/{assignment}/", 1)


def _is_named(path: Path, code: Iterable[bytes]) -> bool:
    """Say whether some code names the file at `path`, or the table that it is the recipe of."""
    names = {path.name, f"{path.stem}.csv" if path.suffix == ".toml" else path.name}
    return any(os.fsencode(name) in source for source in code for name in names)


def imported_by(sources: Iterable[str], files: Files, package: str = "") -> dict[str, bytes]:
    """Select the modules that some code imports, directly or not, with the data that they name.

    Args:
        sources: Cells or whole files.
        files: The modules to select from.
        package: The package that the relative imports in `sources` refer to.
    """
    found: dict[str, bytes] = {}
    sources = list(sources)
    for source in sources if package else ():
        found |= _named_data(source, FOLDERS[package], files)
    waiting = [name for source in sources for name in _imported_names(source, package)]
    while waiting:
        name = waiting.pop()
        if (path := path_of(name)) not in files or path in found:
            continue
        if is_lesson(path) and name.partition(".")[2] in KIT_NAMES:
            raise UserError(f"{path} has the name of a part of {KIT}. Rename it.")
        found[path], source = files[path], text_of(files, path)
        waiting += _imported_names(source, package_of(path))
        found |= _named_data(source, path.partition("/")[0], files)
    return dict(sorted(found.items()))


def _named_data(source: str, folder: str, files: Files) -> dict[str, bytes]:
    """Only a file that a module names travels with it: lecture notes may stand beside it."""
    named = (_data(files, f"{folder}/{text}") for text in analyse_trusted(source).strings)
    return {path: content for data in named for path, content in data.items()}


def _data(files: Files, path: str) -> dict[str, bytes]:
    """Return the data file at `path`, if there is one, with the recipe that credits it."""
    if (recipe := recipe_of(path)) in files:
        return {path: data_file(files, path), recipe: files[recipe]}
    return {path: files[path]} if path in files and path[-3:] != ".py" else {}


def _imported_names(source: str, package: str) -> Iterator[str]:
    if not package and KIT not in source:
        return
    for node in analyse_trusted(source).nodes:
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            module = module_of(node, package)
            yield from (module, *(f"{module}.{alias.name}" for alias in node.names))


def module_of(statement: ast.ImportFrom, package: str) -> str:
    """Return the full name of the module in a `from` statement that stands in `package`."""
    return ".".join(filter(None, [package if statement.level else "", statement.module]))


def path_of(module: str) -> str:
    """Return where a course would keep a module, or nothing if the name is a library's."""
    package, _, name = module.partition(".")
    return f"{FOLDERS[package]}/{name}.py" if package in FOLDERS else ""


def numbers_path(line: re.Match[str]) -> str:
    """Return where the course keeps the numbers file that a match of `NUMBERS_IMPORT` names."""
    return path_of(f"{KIT}.{line[1]}")


def package_of(path: str) -> str:
    """Return the package that the module at `path` is imported from."""
    return KIT if is_lesson(path) else KEYS


def is_lesson(path: str) -> bool:
    return path.startswith(f"{LESSONS}/")


def text_of(files: Files, path: str) -> str:
    """Return the source of the module at `path`."""
    try:
        return io.TextIOWrapper(io.BytesIO(files[path]), "utf-8-sig").read()
    except UnicodeDecodeError:
        raise UserError(f"{path} is not in UTF-8. Save it in that encoding.") from None


def kit_files(modules: Files) -> dict[str, bytes]:
    """Return the folder `bayes_kit`: the kit, and the lessons among `modules`, but never a key."""
    files = {p.relative_to(KIT_FOLDER).as_posix(): p.read_bytes() for p in KIT_FOLDER.rglob("*.py")}
    files |= {path.partition("/")[2]: modules[path] for path in modules if is_lesson(path)}
    return {f"{KIT}/{name}": files[name] for name in sorted(files)}


def libraries(sources: Iterable[str]) -> set[str]:
    """Return the packages from outside the course that some code imports."""
    return {each.package for source in sources for each in analyse_trusted(source).imports} - set(
        FOLDERS
    )
