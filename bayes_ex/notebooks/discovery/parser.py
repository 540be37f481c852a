"""The parser turns a file's bytes into a notebook, or says why they are none."""

import json
import re
import warnings
from contextlib import suppress
from typing import Any, NamedTuple

from ..repair.cells import SavedRun, SubmittedCell, read_cells

MOST_CELLS = 2_000
MOST_CHARACTERS = 1_000_000  # not counting pictures
MOST_LINES = 50_000
MOST_LEVELS = 100
MOST_BRACKETS = 2_000_000  # each becomes an object some thirty times its size

_JSON_OBJECT = re.compile(rb"[\xef\xbb\xbf\xfe\xff\x00\s]*+\{")
_CONFLICT = re.compile(rb"\n([<|=>])\1{6}[^\n]*")
_PICTURE = re.compile(r";base64,[\w+/=]+")  # Colab pastes pictures into the text
_EXPORTS = {
    "a PDF export": re.compile(rb"%PDF"),
    "an HTML page": re.compile(rb"(?i)(\xef\xbb\xbf)?\s*<(!doctype html|html)"),
    "a script export": re.compile(rb"(?sm).*^# (In\[[ \d]*\]:|%%)"),
}
_EXPORT_SUFFIXES = (".pdf", ".html", ".htm", ".py", ".txt")


class UnreadableNotebook(Exception):
    """A file cannot be read as a notebook. The message follows its name, as in "is empty"."""


class BlankNotebook(UnreadableNotebook):
    """The file holds nothing that anyone typed."""


class ParsedNotebook(NamedTuple):
    cells: list[SubmittedCell]

    @property
    def notebook(self) -> dict[str, Any]:
        """Only what grading uses. Of the saved outputs, that is what a `SavedRun` holds."""
        cells = [_as_json(cell) for cell in self.cells]
        return {"cells": cells, "metadata": {}, "nbformat": 4, "nbformat_minor": 5}


def _as_json(cell: SubmittedCell) -> dict[str, Any]:
    tags = {"nbgrader": {"grade_id": cell.grade_id}} if cell.grade_id else {}
    plain: dict[str, Any] = {"cell_type": cell.cell_type, "source": cell.source, "metadata": tags}
    if cell.id:
        plain["id"] = cell.id
    if cell.is_code:
        return plain | _outputs(cell.saved)
    return plain | {"attachments": cell.attachments} if cell.attachments else plain


def _outputs(saved: SavedRun | None) -> dict[str, Any]:
    if saved is None:
        return {"outputs": [], "execution_count": None}
    error = {"output_type": "error", "ename": saved.errors, "evalue": "", "traceback": []}
    printed = {"output_type": "stream", "name": "stdout", "text": saved.printed}
    output = error if saved.errors else printed
    return {"outputs": [output], "execution_count": saved.count or None}


def may_be_notebook(name: str, data: bytes) -> bool:
    if re.search(r"\.ipynb[^/.]*(\.json|\.txt)?$", name, re.I):
        return True
    if not _JSON_OBJECT.match(data):
        return False
    start = data[:2000].replace(b"\0", b"")
    return b'"cell_type"' in start or b'"nbformat"' in start or b'"nbformat"' in data


def export_kind(name: str, data: bytes) -> str:
    """Say what was handed in in place of a notebook, if it is one of the usual things."""
    named = ".ipynb" in name.lower() or name.lower().endswith(_EXPORT_SUFFIXES)
    if named and not _JSON_OBJECT.match(data):
        return next((kind for kind, sign in _EXPORTS.items() if sign.match(data[:5000])), "")
    return ""


def read(data: bytes) -> ParsedNotebook:
    """Parse a notebook. One with git's conflict markers is read if both sides hold the same."""
    if not _CONFLICT.search(data):
        return _parse(data)
    with suppress(UnreadableNotebook):
        ours, theirs = (_parse(_side(data, side)) for side in (b"<", b"="))
        work = [[(c.cell_type, c.content) for c in n.cells] for n in (ours, theirs)]
        if work[0] == work[1]:
            return ours
    raise UnreadableNotebook("has git conflict markers, and the two sides differ")


def _side(data: bytes, opening: bytes) -> bytes:
    """Keep the text outside conflicts, and in each the part that follows this marker."""
    parts = [b">", *_CONFLICT.split(data)]
    pairs = zip(parts[::2], parts[1::2], strict=True)
    return b"".join(text for marker, text in pairs if marker in (b">", opening))


def _parse(data: bytes) -> ParsedNotebook:
    notebook = _load(data)
    if not isinstance(notebook, dict):
        raise UnreadableNotebook("is JSON, but not a notebook")
    _limit_depth(notebook)
    if "cells" not in notebook and "worksheets" in notebook:
        notebook = _upgrade(notebook)
    if not isinstance(notebook.get("cells"), list):
        raise UnreadableNotebook("is JSON, but not a notebook")
    _limit(len(notebook["cells"]), MOST_CELLS, "cells")
    cells = read_cells(notebook)
    typed = (cell.source if cell.is_code else _PICTURE.sub("", cell.source) for cell in cells)
    _limit(sum(map(len, typed)), MOST_CHARACTERS, "characters of code and text")
    _limit(sum(cell.source.count("\n") for cell in cells), MOST_LINES, "lines")
    if not any(cell.lines for cell in cells):
        raise BlankNotebook("is a notebook with nothing in it")
    return ParsedNotebook(cells)


def _load(data: bytes) -> object:
    if not data.strip():
        raise BlankNotebook("is empty")
    _limit(data.count(b"[") + data.count(b"{"), MOST_BRACKETS, "brackets")
    try:
        return json.loads(data, strict=False)
    except RecursionError:
        raise UnreadableNotebook(f"is past the limit of {MOST_LEVELS} levels of nesting") from None
    except ValueError as error:
        raise UnreadableNotebook(_fault(data, error)) from None


def _fault(data: bytes, error: ValueError) -> str:
    if not _JSON_OBJECT.match(data):
        return "is not a notebook"
    if isinstance(error, UnicodeDecodeError) and error.end < len(data):
        return "was saved in an encoding other than UTF-8"
    if isinstance(error, json.JSONDecodeError):
        rest = error.doc[error.pos :].strip("\0 \r\n")
        if "\n" in rest and not error.msg.startswith("Unterminated"):
            return f"is damaged at line {error.lineno}"
    return "is cut off or damaged"


def _limit(count: int, most: int, what: str) -> None:
    if count > most:
        raise UnreadableNotebook(f"is past the limit of {most:,} {what}")


def _limit_depth(notebook: dict[str, Any]) -> None:
    level: list[Any] = [notebook]
    for _ in range(MOST_LEVELS):
        parts = (node.values() if type(node) is dict else node for node in level)
        level = [item for items in parts for item in items if type(item) in (dict, list)]
        if not level:
            return
    raise UnreadableNotebook(f"is past the limit of {MOST_LEVELS} levels of nesting")


def _upgrade(notebook: dict[str, Any]) -> dict[str, Any]:
    import nbformat

    try:
        with warnings.catch_warnings(action="ignore"):
            return nbformat.convert(nbformat.reader.reads(json.dumps(notebook)), 4)
    except Exception:  # nbformat lets through whatever a misshapen file makes it raise
        raise UnreadableNotebook("is in an old notebook format, and damaged") from None
