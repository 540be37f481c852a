"""Writes the class's numbers, question numbers, points and worked results into a source."""

import json
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

from ..course import Course
from ..digests import digest
from ..errors import UserError
from ..kit.identity import ME, Identity, numbers_of
from ..kit.parameters import is_plain
from ..kit.placeholders import PLACEHOLDER
from .assignment import course_key, personal_scope
from .assignment_numbers import IDENTIFY, AssignmentNumbers
from .course_modules import read_modules
from .nbgrader_steps import nbgrader
from .self_check import check_options
from .template import SourceCell, Template

NUMBERED = re.compile(r"^#{1,6} .*\{\{ number \}\}", re.MULTILINE)
STATED_POINTS = re.compile(r"[(\[](\d+(?:\.\d+)?) (?:points?|pts?|marks?)[)\]]", re.IGNORECASE)
GIVES = re.compile(r"\bgives=\.\.\.")
# 0, 1 and 2 belong to formulas. Code, a link's address and a list's marker hold no given number.
TYPED_NUMBER = re.compile(r"(?<![\w.])(?![012](?![\d%]|[.,]\d))\d+(?:[.,]\d+)*%?")
NOT_PROSE = re.compile(r"```[\s\S]*?```|`[^`]*`|\]\([^)]*\)|^ *\d+\. |^#.*", re.MULTILINE)


class SourceFiller:
    """Fills in one source notebook that imports a numbers file."""

    def __init__(self, numbers: AssignmentNumbers, scope: str, path: Path, cells: Any) -> None:
        self.numbers, self.scope, self.path, self.cells = numbers, scope, path, cells
        starts = [i for i, cell in enumerate(cells) if NUMBERED.search(cell.source)]
        self.sections = [
            range(*ends) for ends in zip(starts, [*starts[1:], len(cells)], strict=False)
        ]

    @classmethod
    def of(cls, course: Course, path: Path, notebook: Any) -> "SourceFiller | None":
        """Return the filler of the `notebook` read from `path`, if it has a numbers file."""
        name = next((n for n in course.assignments if path in course.notebooks(n)), path.stem)
        files = read_modules(course, name)
        numbers = AssignmentNumbers.of(notebook.cells, files, lambda: course_key(course, name))
        return cls(numbers, personal_scope(course, name), path, notebook.cells) if numbers else None

    def fill(self) -> None:
        """Fill in all that is the same for the whole class, in place."""
        self._require_id_cells()
        texts = []
        for index, cell in enumerate(self.cells):
            with self._reported(index), numbers_of(None):
                texts.append(self._code(cell) if cell.cell_type == "code" else self._prose(index))
        for cell, text in zip(self.cells, texts, strict=True):
            cell.source = text

    def finish(self, template: Template, released: Any) -> Template:
        """Blank the id in the release, and give the template's model answers the defaults."""
        cells = []
        for index, (own, cell) in enumerate(zip(template.cells, released.cells, strict=True)):
            if own.is_answer and own.grade_id == ME:
                cell.source = f'{ME} = ""'
                checksum = cell.metadata.nbgrader["checksum"] = nbgrader.compute_checksum(cell)
                marks = {**own.nbgrader, "checksum": checksum}
                own = replace(own, released=cell.source, nbgrader=marks, checksum=checksum)
            elif own.is_answer:
                with self._reported(index), numbers_of(Identity()):
                    own = self._with_defaults(own)
            cells.append(own)
        return replace(template, cells=tuple(cells))

    def _with_defaults(self, cell: SourceCell) -> SourceCell:
        text = self.numbers.written_in(cell.cell_type, cell.source)
        is_personal = text != cell.source or self.numbers.groups_in([cell])
        return replace(cell, source=text, personal_source=cell.source) if is_personal else cell

    def _require_id_cells(self) -> None:
        code = [cell for cell in self.cells if cell.cell_type == "code"]
        has_me = any(_marks(c).get("solution") and _name(c) == ME for c in code)
        has_call = any(IDENTIFY.search(c.source) and _marks(c).get("locked") for c in code)
        if self.numbers.groups and not (has_me and has_call):
            raise UserError(
                f"{self.path.name} has personal numbers. Give it an answer cell with the id `me` "
                'that holds me = "default", and below that a read-only cell with identify().'
            )

    def _code(self, cell: Any) -> str:
        text = self.numbers.written_in("code", cell.source)
        text = IDENTIFY.sub(
            lambda _: f'identify({json.dumps(self.scope)}, "{self._edition}")', text
        )
        if _marks(cell).get("grade") and GIVES.search(text):
            result = self._worked_result(_name(cell), cell.source)
            return GIVES.sub(lambda _: f"gives={result!r}", text)
        return text

    def _worked_result(self, name: str, check: str) -> Any:
        """Work out what the key's function gives on a self-check's example."""
        if not (given := check_options(check, ("example",), self.numbers.imported)):
            raise ValueError("gives=... needs example=, or it would give the answer away")
        result = self.numbers.answer(name, *given["example"])
        return _rounded(self.numbers.key.questions[name].form.to_plain(result))

    @property
    def _edition(self) -> str:
        """A short code that changes with the numbers, though not with their wording."""
        names = self.numbers.names
        found = {name: names[name] for name in names if name[0] != "_" and is_plain(names[name])}
        for name, group in self.numbers.groups.items():
            found[name] = [group.versions]
            for version in (None, *group.versions[:5]):
                with numbers_of(Identity(version=version)):
                    found[name] += filter(is_plain, group.as_dict().values())
        return digest(sorted(found.items()))[:6]

    def _prose(self, index: int) -> str:
        cell = self.cells[index]
        names: dict[str, Any] = {
            "total": self._points(range(len(self.cells))),
            "question": self._question,
        }
        for number, section in enumerate(self.sections, start=1):
            if index in section:
                names |= {"number": number, "points": self._points(section)}
            if index == section.start:
                self._refuse_typed_numbers(cell.source, section)
        text = self.numbers.written_in(cell.cell_type, cell.source, **names)
        if not _marks(cell).get("solution") and (left := PLACEHOLDER.search(text)):
            raise ValueError(f"{left[0]} differs between students, so a show() cell must give it")
        return text

    def _refuse_typed_numbers(self, prompt: str, section: range) -> None:
        """A number that is typed into a value's prompt could contradict the key unnoticed."""
        checks = (self.cells[index] for index in section if _marks(self.cells[index]).get("grade"))
        if not any(re.search(r"\bcheck\((?![\s\S]*example=)", cell.source) for cell in checks):
            return
        prose = NOT_PROSE.sub(" ", PLACEHOLDER.sub(" ", prompt))
        if typed := list(dict.fromkeys(TYPED_NUMBER.findall(prose))):
            raise ValueError(
                f"the prompt has {', '.join(typed)} typed in, which the key cannot follow. Take "
                f"each number from {self.numbers.path}, as {{{{ NAME }}}}. If no answer rests on "
                f'it, write {{{{ "{typed[0]}" }}}}'
            )

    def _points(self, section: range) -> str:
        marks = (_marks(self.cells[index]) for index in section)
        points = sum(float(m.get("points", 0)) for m in marks if m.get("grade") or m.get("task"))
        return f"{points:g} point{'' if points == 1 else 's'}"

    def _question(self, name: str) -> str:
        for number, section in enumerate(self.sections, start=1):
            if any(_name(self.cells[index]) == name for index in section):
                return f"Question {number}"
        raise LookupError(f"there is no question `{name}` under a numbered heading")

    @contextmanager
    def _reported(self, index: int) -> Iterator[None]:
        try:
            yield
        except UserError:
            raise
        except Exception as error:
            place = ", ".join([f"cell {index + 1}", *getattr(error, "__notes__", ())])
            raise UserError(f"{self.path.name}, {place}: {error}. Fix it, and build.") from error


def _marks(cell: Any) -> Any:
    return cell.metadata.get("nbgrader", {})


def _name(cell: Any) -> str:
    return _marks(cell).get("grade_id", "").removesuffix("_check")


def _rounded(value: Any) -> Any:
    """Keep four decimals, or four significant digits of a small number."""
    value = value.tolist() if hasattr(value, "tolist") else value
    if isinstance(value, dict):
        return {name: _rounded(item) for name, item in value.items()}
    if isinstance(value, list | tuple):
        return [_rounded(item) for item in value]
    if isinstance(value, float):
        return round(value, 4) if abs(value) >= 0.01 else float(f"{value:.4g}")
    return value
