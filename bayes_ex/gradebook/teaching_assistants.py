"""Each TA has a token that names them, and a share of the answers.

Only a token's digest is stored, so that a copy of the gradebook opens no desk.
"""

import secrets
from collections.abc import Iterable

from ..digests import digest
from ..errors import UserError
from .connection import Gradebook

LONGEST_NAME = 80


def invited(book: Gradebook) -> list[str]:
    """Return the names of the TAs whose links work."""
    return [name for (name,) in book.run("SELECT name FROM bx_ta ORDER BY name")]


def holder_of(book: Gradebook, token: str) -> str | None:
    return book.one("SELECT name FROM bx_ta WHERE digest = ?", digest(token))


def invite(book: Gradebook, name: str) -> str:
    """Return a new token for a TA, which replaces any that they had."""
    if not 0 < len(name := name.strip()) <= LONGEST_NAME or not name.isprintable():
        raise UserError(f"Give the TA's name, in at most {LONGEST_NAME} characters.")
    token = secrets.token_hex(24)
    sql = "INSERT INTO bx_ta VALUES (?1, ?2) ON CONFLICT DO UPDATE SET digest = ?2"
    book.run(sql, name, digest(token))
    return token


def withdraw(book: Gradebook, name: str) -> None:
    if not book.run("DELETE FROM bx_ta WHERE name = ?", name.strip()).rowcount:
        raise UserError(
            f"{name!r} has no link. Those who have: {', '.join(invited(book)) or 'none'}."
        )


def assignee(names: Iterable[str], question: str, content: str) -> str:
    """Deal an answer as if by lot. No other answer moves when a TA comes or goes."""
    return max(names, key=lambda name: digest(name, question, content), default="")
