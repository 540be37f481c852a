"""Collects what a step prints and displays, up to its limit."""

import base64
import io
import json
import os
import sys
import tempfile
from contextlib import suppress
from typing import Any

from .. import protocol
from ..reply_parser import JSON_MIME
from . import __builtins__  # noqa: F401
from .tracebacks import describe, running_lines, traceback_lines

DESCRIPTORS = {"stdout": 1, "stderr": 2}
OVERHEAD = 64  # charged for each output, so that empty ones are limited too
MAX_FIGURES = 50  # from one cell; drawing more would use up its time
MAX_WRITERS = 20  # places that wrote to stderr in one step
MAX_ERRORS = 3  # shown after a cell has run out of room


class OutputCollector:
    def __init__(self) -> None:
        self.streams = {name: CapturedStream(name, self) for name in DESCRIPTORS}
        self._files: dict[str, int] = {}
        self.in_fork = False
        self.begin(0)

    def begin(self, room: int) -> None:
        self._items: list[list[Any]] = []
        self.first_error: list[Any] | None = None
        self.stderr_from: dict[tuple[str, ...], None] = {}
        self._room, self._figures, self._errors = room, 0, 0
        self._cut = self._clear_next = self._muted = self.printed = False

    def mute(self) -> None:
        self._muted = True

    def capture_descriptors(self) -> None:
        """Send what subprocesses and C code print to files, which unlike pipes never block."""
        for name, number in DESCRIPTORS.items():
            with tempfile.TemporaryFile("a+b") as file:
                self._files[name] = os.dup(file.fileno())
            os.dup2(self._files[name], number)
        os.register_at_fork(after_in_child=lambda: setattr(self, "in_fork", True))

    def drain(self) -> None:
        """Take in what was written to the descriptors."""
        for name, file in self._files.items():
            with suppress(OSError):
                if not self.in_fork and os.lseek(file, 0, os.SEEK_CUR):
                    self.write(name, os.pread(file, self._room + 1, 0).decode(errors="replace"))
                    os.ftruncate(file, 0)
                    os.lseek(file, 0, os.SEEK_SET)

    def write(self, name: str, text: str) -> None:
        self.printed |= name == "stdout" and bool(text)
        if not text or not self._is_open():
            return
        if not self._items or self._items[-1][:2] != ["stream", name]:
            self._items.append(["stream", name, io.StringIO()])
            self._room = max(self._room - OVERHEAD, 0)
        self._items[-1][2].write(text[: self._room])
        self._spend(len(text))

    def show(self, kind: str, data: dict[str, Any], metadata: Any) -> None:
        self.drain()
        self.printed = True
        if self._is_open():
            bundle = {
                str(mime): _as_text(str(mime), content)
                for mime, content in data.items()
                if "jupyter.widget" not in str(mime)  # it names a model that is gone
            }
            extra = _as_json(metadata if isinstance(metadata, dict) else {})
            if self._spend(OVERHEAD + len(extra) + sum(map(len, [*bundle, *bundle.values()]))):
                self._items.append([kind, bundle, extra])

    def error(self, error: BaseException) -> None:
        self.drain()
        fields, lines = describe(error), traceback_lines(error)
        self.first_error = self.first_error or fields
        self._errors += 1
        fits = self._is_open() and self._spend(OVERHEAD + 2 * sum(map(len, lines)))
        if not self._muted and (fits or self._errors <= MAX_ERRORS):
            self._items.append(["error", fields[:2], lines])

    def wants_figure(self) -> bool:
        """Even a figure with no room is drawn, since a test may read what drawing sets."""
        self._figures += 1
        if self._is_open() and self._figures > MAX_FIGURES:
            self._spend(sys.maxsize)
        return self._figures <= MAX_FIGURES and not self._muted

    def clear(self, wait: bool) -> None:
        self._clear_next = wait
        if not wait and not self._cut:
            self._items.clear()

    def collected(self) -> list[list[Any]]:
        self.drain()
        return [[a, b, c.getvalue() if a == "stream" else c] for a, b, c in self._items]

    def _is_open(self) -> bool:
        if self._clear_next:
            self.clear(wait=False)
        return not (self._cut or self._muted)

    def _spend(self, size: int) -> bool:
        self._cut = size > self._room
        self._room = max(self._room - size, 0)
        if self._cut:
            self._items.append(["stream", "stderr", io.StringIO(protocol.CUT)])
        return not self._cut


class CapturedStream(io.TextIOBase):
    encoding = "utf-8"

    def __init__(self, name: str, outputs: OutputCollector) -> None:
        self.name, self._outputs = name, outputs
        self.buffer = open(DESCRIPTORS[name], "wb", buffering=0, closefd=False)  # noqa: SIM115

    def write(self, text: str) -> int:
        if not isinstance(text, str):
            raise TypeError(f"write() argument must be str, not {type(text).__name__}")
        if self._outputs.in_fork:
            self.buffer.write(text.encode(errors="replace"))
        else:
            self._outputs.write(self.name, text)
            if self.name == "stderr" and text and len(self._outputs.stderr_from) < MAX_WRITERS:
                self._outputs.stderr_from[running_lines()] = None
        return len(text)

    def writable(self) -> bool:
        return True

    def fileno(self) -> int:
        return DESCRIPTORS[self.name]

    def close(self) -> None:
        """Do nothing, since later cells still need the stream."""


def _as_text(mime: str, content: Any) -> str:
    if JSON_MIME.fullmatch(mime):
        return _as_json(content)
    return base64.b64encode(content).decode() if isinstance(content, bytes) else str(content)


def _as_json(content: Any) -> str:
    try:
        return json.dumps(content, default=str)
    except (TypeError, ValueError, RecursionError):
        return "{}"
