"""Names, counts and tables are written here for people to read, whatever students typed."""

import difflib
import re
from collections.abc import Iterable, Sequence


def inert(text: object) -> str:
    """Return text on one line, with escape sequences and other control characters spelt out."""
    return "".join(c if c.isprintable() else ascii(c)[1:-1] for c in str(text))


def table(header: Sequence[str], rows: Sequence[Sequence[object]]) -> str:
    lines = [[inert(cell) for cell in row] for row in (header, *rows)]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    return "\n".join("  ".join(map(str.ljust, line, widths)).rstrip() for line in lines)


def counted(number: float, noun: str) -> str:
    return f"{number:g} {noun}{'' if number == 1 else 's'}"


def listed(names: Sequence[str], separator: str = ", ", *, most: int = 6) -> str:
    """Join the first few names, and say how many more there are."""
    more = f" and {len(names) - most} more" if len(names) > most else ""
    return separator.join(names[:most]) + more


def natural(name: str) -> list[str | int]:
    """Return a key that sorts ps2 before ps10."""
    return [int(part) if i % 2 else part for i, part in enumerate(re.split(r"(\d+)", name))]


def numbered_first(name: str) -> tuple[bool, list[str | int]]:
    """Return a key that sorts ps2 before ps10, and both before a name without a number."""
    parts = natural(name)
    return len(parts) == 1, parts


def suggest(typed: str, names: Iterable[str]) -> str:
    """Return a sentence that offers the one of `names` nearest to what was `typed`."""
    known = list(names)
    # A name with the number that was typed comes first, so ps1 never suggests ps10.
    alike = [name for name in known if natural(name)[1:2] == natural(typed)[1:2]] or known
    close = [name for name in alike if name.startswith(typed.lower())]
    close = close if len(close) == 1 else difflib.get_close_matches(typed.lower(), alike, n=1)
    return f"Did you mean {close[0]}?" if close else f"Choose from: {', '.join(known[:12])}."
