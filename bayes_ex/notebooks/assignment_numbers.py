"""An assignment's numbers file, and the model answers and text that it gives for one student."""

import ast
import re
from collections.abc import Callable, Iterable
from functools import cached_property
from types import SimpleNamespace
from typing import Any

from ..kit.identity import NoIdentity
from ..kit.parameters import Personal, is_plain
from ..kit.placeholders import PLACEHOLDER, filled
from ..questions import Key, Value
from .course_modules import NUMBERS_IMPORT, Files, numbers_path
from .key_loader import reported
from .module_loader import ModuleLoader
from .template import SourceCell, Template

IDENTIFY = re.compile(r"^identify\((.*)\)[ \t]*$", re.MULTILINE)
LONGEST_LITERAL = 200


class AssignmentNumbers:
    """The names of a numbers file, as the notebook that imports it sees them.

    Args:
        code: The notebook's code, which holds the import.
        files: The course's modules.
        key: Gives the key, if a placeholder asks for an answer.
    """

    def __init__(self, code: re.Match[str], files: Files, key: Callable[[], Key]) -> None:
        self.path, self.alias, self._key = numbers_path(code), code[2] or code[1], key
        with reported(self.path, files):
            if self.path not in files:
                raise FileNotFoundError("the notebook imports it, but there is no such file")
            self.names = vars(ModuleLoader(files).load(self.path))
        self.groups = {n: value for n, value in self.names.items() if isinstance(value, Personal)}
        self._reference = re.compile(rf"(?<![\w.]){self.alias}((?:\.[A-Za-z]\w*)+)")

    @classmethod
    def of(
        cls, cells: Iterable[Any], files: Files, key: Callable[[], Key]
    ) -> "AssignmentNumbers | None":
        """Return the numbers that a notebook's `cells` import, if they import any."""
        code = "\n".join(cell.source for cell in cells if cell.cell_type == "code")
        return cls(found, files, key) if (found := NUMBERS_IMPORT.search(code)) else None

    @cached_property
    def key(self) -> Key:
        return self._key()

    @property
    def imported(self) -> dict[str, Any]:
        """The name that the notebook's import binds, with its value."""
        return {self.alias: SimpleNamespace(**self.names)}

    def answer(self, name: str, *args: Any) -> Any:
        """Return the key's right value for a question, or what its function gives on `args`."""
        if name not in self.key.questions:
            raise LookupError(f"question `{name}` has no key")
        question = self.key.questions[name]
        return question.right if isinstance(question, Value) else question.reference(*args)

    def written_in(self, cell_type: str, text: str, **more: Any) -> str:
        """Write the numbers that are in force into a cell. Those of nobody stay as they are."""
        if cell_type == "code":
            return self._reference.sub(self._literal, text)
        names = self.names | {"answer": self.answer} | more

        def fill(found: re.Match[str]) -> str:
            try:
                return filled(found[0], names)
            except NoIdentity:
                return found[0]
            except Exception as error:
                error.add_note(found[0])
                raise

        return PLACEHOLDER.sub(fill, text)

    def _literal(self, found: re.Match[str]) -> str:
        first, *rest = found[1][1:].split(".")
        if first not in self.names:
            raise NameError(f"{self.path} has no `{first}`")
        value = self.names[first]
        try:
            while rest and not is_plain(value) and isinstance(value, Personal | tuple):
                value = getattr(value, rest.pop(0))
        except NoIdentity:
            return found[0]
        if not is_plain(value) or len(text := ast.unparse(ast.Constant(value))) > LONGEST_LITERAL:
            return found[0]
        is_bare = not (text.startswith("-") or (rest and text[0].isdigit()))
        return ".".join([text if is_bare else f"({text})", *rest])

    def model_answer(self, cell: SourceCell) -> str:
        """Return an answer cell's model answer, for the numbers that are in force."""
        if not cell.personal_source:
            return cell.source
        return self.written_in(cell.cell_type, cell.personal_source)

    def groups_in(self, cells: Iterable[SourceCell]) -> list[Personal]:
        """Return the personal groups that some cells show or use."""
        named: list[str] = []
        for cell in cells:
            if cell.cell_type == "code":
                found = self._reference.findall(cell.personal_source or cell.source)
                named += [path.split(".")[1] for path in found]
            else:
                for expression, _ in PLACEHOLDER.findall(cell.personal_source):
                    named += re.findall(r"(\w+)\.", expression)
        return [self.groups[name] for name in dict.fromkeys(named) if name in self.groups]


def scope_of(template: Template) -> str:
    """Return the course, term and assignment that `build` wrote into the `identify` cell."""
    for cell in template.cells:
        if cell.cell_type == "code" and (found := IDENTIFY.search(cell.source)):
            return ast.literal_eval(f"[{found[1]}]")[0]
    return ""
