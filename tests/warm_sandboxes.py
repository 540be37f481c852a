"""Commands in tests share warm sandboxes, and grade in the test's own process.

Starting a worker and its fork server takes longer than grading a dozen students. Students' code
still runs in a real, confined child, and everything else about a run is new each time.
"""

import contextlib
from concurrent.futures import Executor, Future
from dataclasses import replace
from unittest import mock

from bayes_ex.sandbox import Sandbox
from bayes_ex.workflow.worker import close_graders

MOST_KEPT = 4
_kept = []  # pairs of a setup and its sandbox, the most recently used last


class SharedSandbox:
    """This stands in for a Sandbox, and leaves the real one running when it is closed."""

    def __init__(self, setup):
        # Courses in tests differ in their hidden folders, which lie outside all that is readable.
        key = replace(setup, hidden=())
        entry = next((each for each in _kept if each[0] == key), None) or (key, Sandbox(setup))
        _kept[:] = [*(each for each in _kept if each is not entry), entry][-MOST_KEPT:]
        self._sandbox = entry[1]

    def __getattr__(self, name):
        return getattr(self._sandbox, name)

    def close(self):
        pass


class InlineExecutor(Executor):
    def submit(self, function, /, *args):
        future = Future()
        try:
            future.set_result(function(*args))
        except Exception as error:
            future.set_exception(error)
        return future


@contextlib.contextmanager
def _inline_pool(run_id, _workers):
    try:
        yield InlineExecutor(), 1
    finally:
        close_graders(run_id)


@contextlib.contextmanager
def warm_sandboxes():
    with (
        mock.patch("bayes_ex.workflow.pools.on_cores", _inline_pool),
        mock.patch("bayes_ex.workflow.pools.on_threads", _inline_pool),
        mock.patch("bayes_ex.grading.grader.Sandbox", SharedSandbox),
        mock.patch("bayes_ex.workflow.confinement.MOST_EARLY", 0),
    ):
        yield
