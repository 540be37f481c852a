"""Format 8 keeps only a digest of each TA's token. The links that were given out still work."""

from ...digests import digest
from ..connection import Gradebook


def migrate(book: Gradebook) -> None:
    invited = book.run("SELECT name, token FROM bx_ta").fetchall()
    book.run("DROP TABLE bx_ta")
    book.run("CREATE TABLE bx_ta (name TEXT PRIMARY KEY COLLATE NOCASE, digest TEXT NOT NULL)")
    for name, token in invited:
        book.run("INSERT INTO bx_ta VALUES (?, ?)", name, digest(token))
