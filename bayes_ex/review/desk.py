"""The desk is the one thread that uses the gradebook. Between calls, it updates feedback."""

import asyncio
import queue
import sqlite3
import threading
import uuid
from collections import Counter
from collections.abc import Callable
from concurrent.futures import Future
from functools import partial
from typing import Any, Self

from ..course import Course
from ..errors import UserError
from ..gradebook import Gradebook, feedback_queue
from ..workflow.publication import publish
from .viewer import Viewer

PAUSE = 0.25  # seconds of quiet before feedback is written, so that a run of keys costs one page


class Desk:
    book: Gradebook

    def __init__(self, course: Course) -> None:
        self.course = course
        self.trouble = ""  # why some feedback lags behind its marks
        self._failed = 0  # the last entry of the feedback queue that was tried in vain
        self.viewer = Viewer()  # who made the call that is running
        self._writes: Counter[str] = Counter()  # by tab
        self._calls: queue.SimpleQueue[tuple[Callable[[], Any], Future] | None]
        self._calls = queue.SimpleQueue()
        self._thread = threading.Thread(target=self._work)

    def __enter__(self) -> Self:
        # A gradebook that cannot be used is reported before the thread starts.
        Gradebook(self.course, read_only=True).db.close()
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._calls.put(None)
        self._thread.join()
        if self.trouble:
            raise UserError(self.trouble)

    @property
    def revision(self) -> str:
        """This changes whenever anyone but the page that is asking writes to the gradebook."""
        by_others = self._writes.total() - self._writes[self.viewer.tab]
        return f"{self._start}.{self.book.data_version}.{by_others}"

    async def run(
        self, call: Callable[..., Any], viewer: Viewer | None = None, writes: bool = False
    ) -> Any:
        """Call a function with this desk, on its thread."""
        done: Future = Future()
        self._calls.put((partial(self._call, call, viewer or Viewer(), writes), done))
        return await asyncio.wrap_future(done)

    def _open(self, read_only: bool) -> None:
        self._modified = self.course.gradebook.stat().st_mtime_ns
        self.book = Gradebook(self.course, read_only=read_only)
        self._start = uuid.uuid4().hex

    def _reopen_if_needed(self, writes: bool) -> None:
        """Until the first write the gradebook is read-only, and so may be a copy that ages."""
        old = self.book
        if old.read_only and (writes or self._modified != self.course.gradebook.stat().st_mtime_ns):
            self._open(read_only=not writes)
            old.db.close()

    def _call(self, call: Callable[..., Any], viewer: Viewer, writes: bool) -> Any:
        self._reopen_if_needed(writes)
        self.viewer, before = viewer, self.book.db.total_changes
        reply = call(self)
        self._writes[viewer.tab] += self.book.db.total_changes - before
        return reply

    def _work(self) -> None:
        self._open(read_only=True)
        while job := self._next_call():
            call, done = job
            if done.set_running_or_notify_cancel():
                try:
                    done.set_result(call())
                except Exception as error:
                    done.set_exception(error)
        self._failed, self.trouble = 0, ""
        while self._publish_one():
            pass
        self.book.db.close()

    def _next_call(self) -> tuple[Callable[[], Any], Future] | None:
        try:
            return self._calls.get(timeout=PAUSE)
        except queue.Empty:
            while self._publish_one() and self._calls.empty():
                pass
            return self._calls.get()

    def _publish_one(self) -> bool:
        """Write the next student's feedback, and return False if nobody is left to try."""
        row = None
        try:
            if row := feedback_queue.oldest(self.book, after=self._failed):
                self._reopen_if_needed(writes=True)
                publish(self.book, row["assignment"], [row["student"]])
                feedback_queue.remove(self.book, row["id"])
            if not (first := feedback_queue.oldest(self.book)) or first["id"] > self._failed:
                self.trouble = ""
        except Exception as error:
            self._failed = row["id"] if row else self._failed
            expected = isinstance(error, OSError | UserError | sqlite3.Error)
            cause = getattr(error, "strerror", None) or (str(error) if expected else repr(error))
            self.trouble = (
                f"The marks are saved, but some feedback could not be written: {cause}. "
                "Put that right, then run `bayes-ex review` or `bayes-ex grade` again."
            )
        return bool(row)
