"""Workers run on this machine's cores, or on a Dask cluster."""

import contextlib
import gc
import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Executor, Future, ProcessPoolExecutor, ThreadPoolExecutor
from multiprocessing.util import Finalize
from typing import Any

from ..errors import UserError
from .worker import close_graders

Pool = tuple[Executor, int]  # and how many submissions it works on at once


class ForkedPool(ProcessPoolExecutor):
    """Its workers inherit the first task's first argument, so that it is never sent to them.

    That is the assignment, with all of its data. They are forked when that task is submitted.
    """

    inherited: Any = None
    _has_forked = False

    def submit(self, task: Callable[..., Any], /, *arguments: Any) -> Future[Any]:  # type: ignore[override]
        if not self._has_forked:
            self._has_forked, ForkedPool.inherited = True, arguments[0]
        if arguments[0] is ForkedPool.inherited:
            return super().submit(_with_inherited, task, *arguments[1:])
        return super().submit(task, *arguments)


class ClusterPool(Executor):
    """It sends the tasks' first argument, the assignment with its data, to the cluster once."""

    def __init__(self, client: Any) -> None:
        self._client, self._executor = client, client.get_executor(pure=False)
        self._first = self._sent = None

    def submit(self, task: Callable[..., Any], /, *arguments: Any) -> Future[Any]:  # type: ignore[override]
        if arguments[0] is not self._first:
            self._first = arguments[0]
            (self._sent,) = self._client.scatter([self._first], broadcast=True, hash=False)
        return self._executor.submit(task, self._sent, *arguments[1:])


def _with_inherited(task: Callable[..., Any], *rest: Any) -> Any:
    return task(ForkedPool.inherited, *rest)


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@contextlib.contextmanager
def on_cores(run_id: str, workers: int) -> Iterator[Pool]:
    # A forked worker need not import everything again, but forking is safe only with one thread.
    # It never touches the gradebook that it inherits, and its copy of a lock ends with our own.
    is_safe = sys.platform == "linux" and threading.active_count() == 1
    context = multiprocessing.get_context("fork" if is_safe else "spawn")
    kind = ForkedPool if is_safe else ProcessPoolExecutor
    executor = kind(workers, context, _start_worker, (run_id,))
    try:
        yield executor, workers
    except BaseException:
        for worker in context.active_children():
            worker.kill()
        raise
    finally:
        executor.shutdown(cancel_futures=True)


@contextlib.contextmanager
def on_threads(run_id: str, workers: int) -> Iterator[Pool]:
    executor = ThreadPoolExecutor(workers)
    try:
        yield executor, workers
    finally:
        executor.shutdown(cancel_futures=True)
        close_graders(run_id)


def _start_worker(run_id: str) -> None:
    gc.freeze()  # a collection would copy the parent's pages, and finalise its objects
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    Finalize(None, close_graders, (run_id,), exitpriority=0)
    threading.Thread(target=_follow_parent, daemon=True).start()


def _follow_parent() -> None:
    parent = multiprocessing.parent_process()
    assert parent
    parent.join()
    os._exit(1)


@contextlib.contextmanager
def on_cluster(run_id: str, address: str) -> Iterator[Pool]:
    try:
        from distributed import Client
    except ImportError:
        raise UserError('--scheduler needs Dask. Install it with pip install ".[dask]".') from None
    try:
        client = Client(address, timeout="10s", set_as_default=False)
    except (OSError, ValueError) as error:
        raise UserError(f"No Dask scheduler answers at {address}. Check the address.") from error
    with client:
        try:
            client.wait_for_workers(1, timeout=30)
        except TimeoutError:
            raise UserError(f"The cluster at {address} has no workers. Start some.") from None
        try:
            yield ClusterPool(client), sum(client.nthreads().values())
        finally:
            client.run(close_graders, run_id, on_error="ignore")
