"""Delimited text is read here as an LMS or a spreadsheet saves it, and written."""

import csv
import io
import re
import unicodedata
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import islice
from pathlib import Path
from typing import TypeVar

from ..archives import MB
from ..errors import UserError
from ..terminal import inert

LARGEST = 50 * MB
ABOVE_HEADER = 30  # rows
FORMULA = re.compile(r"\s*(?!-[\d.]+$)[=+@-]")  # a negative number is none
T = TypeVar("T")


@dataclass(frozen=True)
class Table:
    """A table is a header and the lines of cells below it."""

    header: list[str]
    lines: list[list[str]]
    delimiter: str
    encoding: str

    @cached_property
    def titles(self) -> list[str]:
        return [unicodedata.normalize("NFKC", cell).strip() for cell in self.header]

    @cached_property
    def _indexes(self) -> dict[str, int]:
        return {squeezed(title): i for i, title in reversed(list(enumerate(self.titles)))}

    def find(self, *titles: str) -> list[int]:
        """Return the columns with these titles, whatever their case and spacing."""
        return [self._indexes[t] for t in map(squeezed, titles) if t in self._indexes]

    def cell(self, line: list[str], *titles: str) -> str:
        return next((cell_at(line, index) for index in self.find(*titles)), "")

    def name(self, line: list[str]) -> tuple[str, str]:
        return self.cell(line, "First Name"), self.cell(line, "Last Name")


def cell_at(line: list[str], index: int) -> str:
    return line[index].strip() if index < len(line) else ""


@lru_cache(1024)
def squeezed(title: str) -> str:
    return "".join(filter(str.isalnum, title.casefold()))


def read_table(path: Path, recognise: Callable[[Table], T | None]) -> tuple[T, Table] | None:
    """Try each delimiter, and each of the first rows as the header, until one is recognised."""
    text, encoding = _decoded(path)
    try:
        for delimiter in ",;\t|":
            reader = csv.reader(
                io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True
            )
            rows = list(islice(reader, 2 * ABOVE_HEADER))
            for below, header in enumerate(rows[:ABOVE_HEADER], 1):
                if kind := recognise(Table(header, rows[below:], delimiter, encoding)):
                    return kind, Table(header, [*rows[below:], *reader], delimiter, encoding)
    except csv.Error as error:
        raise UserError(
            f"{path}, line {reader.line_num}: {error}. Export the sheet again."
        ) from error
    return None


def _decoded(path: Path) -> tuple[str, str]:
    """Return a sheet's text, and the encoding in which to write one like it."""
    from bs4.dammit import UnicodeDammit

    if not path.is_file():
        raise UserError(f"There is no file {path}. Give the sheet that the LMS exported.")
    if path.stat().st_size > LARGEST:
        raise UserError(f"{path} is past the limit of {LARGEST // MB} MB for a grade sheet.")
    data = path.read_bytes()
    if not data:
        raise UserError(f"{path} is empty. Export the sheet again.")
    if data.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        raise UserError(f"{path} is a workbook or a zip. Export or save the sheet as CSV.")
    read = UnicodeDammit(data, user_encodings=["utf-8", "windows-1252", "latin-1"])
    encoding = read.original_encoding or "utf-8"
    if len(read.markup) < len(data):  # it had a byte-order mark, which these codecs write
        encoding = "utf-8-sig" if encoding == "utf-8" else encoding[:6]
    return read.unicode_markup or "", encoding


def csv_text(rows: Iterable[list[str]], delimiter: str = ",") -> str:
    out = io.StringIO()
    csv.writer(out, delimiter=delimiter).writerows(rows)
    return out.getvalue()


def csv_table(header: list[str], rows: Iterable[Iterable[str]]) -> bytes:
    """Write a table of our own, in which no cell can act as a formula or a terminal's command."""
    text = csv_text([_harmless(cell) for cell in row] for row in (header, *rows))
    # Excel needs the byte-order mark to read accents; scripts are better off without it.
    return text.encode("utf-8" if text.isascii() else "utf-8-sig", errors="replace")


def _harmless(cell: str) -> str:
    cell = re.sub(r"[\x00-\x1f\x7f-\x9f]", lambda match: inert(match[0]), cell)
    return f"'{cell}" if FORMULA.match(cell) else cell


def number(text: str) -> float | None:
    """Read either decimal mark. Return None for words, and for 1,000, which is ambiguous."""
    text = re.sub(r"[\s']", "", text)
    match = re.fullmatch(r"(\d{1,9}(?:[.,]\d{3})*?)(?:[.,](\d+))?", text)
    if not match or re.fullmatch(r"[1-9]\d{0,2}[.,]\d{3}", text):
        return None
    return float(f"{re.sub('[.,]', '', match[1])}.{match[2] or 0}")
