"""One copy of each data file serves child after child, for as long as it stays as it was.

Comparing a large file takes a quarter of the time of writing and deleting it.
"""

import mmap
import os
import tempfile
from pathlib import Path


class DataCopies:
    """The copies lie in a folder under `root`, and a child gets hard links to them."""

    def __init__(self, root: Path) -> None:
        self._folder = Path(tempfile.mkdtemp(dir=root))
        self._made: dict[Path, tuple[Path, tuple[int, ...]]] = {}  # by the link's path

    def link(self, path: Path, content: bytes) -> None:
        copy, state = self._made.get(path) or (self._folder / str(len(self._made)), ())
        if not (state and state == _state(copy) and _starts(content, copy)):
            copy.unlink(missing_ok=True)
            copy.write_bytes(content)
            self._made[path] = copy, _state(copy)
        os.link(copy, path)


def _state(path: Path) -> tuple[int, ...]:
    status = path.stat()
    return status.st_size, status.st_mode, status.st_mtime_ns


def _starts(content: bytes, copy: Path) -> bool:
    """Tell whether the content starts with the copy's bytes. A child can set the time back."""
    if not content:
        return True
    with copy.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as found:
        return content.startswith(found)
