"""Reads or calls an answer without leaving a trace in the notebook."""

import pickle
from collections.abc import Callable, Iterator
from functools import partial
from itertools import tee
from typing import Any

import numpy as np

from . import __builtins__  # noqa: F401
from .figures import close_figures, open_figures
from .interrupts import Interrupted
from .shell import NotebookShell
from .tracebacks import describe
from .value_encoder import ValueEncoder

SMALL_BYTES = 4096


def run_probe(
    shell: NotebookShell,
    finished: dict[int, Any],
    name: str,
    calls: list[bytes] | None,
    through: str,
) -> list[Any] | None:
    """Return the fields of each Reply, or None if the name is not defined.

    Each call's reply also goes into `finished` at once, where an interrupt leaves it.
    """
    names = shell.user_ns
    if name not in names:
        return None
    answer = names[name]
    if isinstance(answer, Iterator) and calls is None and not through:
        answer, names[name] = tee(answer)  # reading a generator would use it up
    before, figures = dict(names), open_figures()
    shell.outputs.begin(0)
    shell.outputs.mute()  # so that no call spends its time on drawing
    try:
        with shell.builtin_trap:
            return _replies(shell, finished, answer, calls, through)
    finally:
        close_figures(but=figures)
        for added in names.keys() - before.keys():
            del names[added]
        names.update(before)


def _replies(
    shell: NotebookShell,
    finished: dict[int, Any],
    answer: Any,
    calls: list[bytes] | None,
    through: str,
) -> list[Any]:
    encoder = ValueEncoder()
    if through:
        answer, raised = _attempt(partial(adapted, answer, through))
        if raised:
            return [[None, raised, False, False]] * (1 if calls is None else len(calls))

    def reply(call: bytes | None) -> list[Any]:
        arguments = () if call is None else pickle.loads(call)
        shell.outputs.printed, shell.inputs = False, 0
        value, raised = _attempt(
            lambda: encoder.encode(answer if call is None else answer(*arguments))
        )
        shell.outputs.drain()
        changed = call is not None and not _same(arguments, pickle.loads(call))
        return [value, raised, shell.outputs.printed, changed]

    if calls is None:
        return [reply(None)]
    # Large inputs go last, so that a slow answer can show that it is right on the others.
    for place, call in sorted(enumerate(calls), key=lambda each: len(each[1]) // SMALL_BYTES):
        finished[place] = reply(call)
    return [finished[place] for place in range(len(calls))]


def _attempt(action: Callable[[], Any]) -> tuple[Any, list[Any] | None]:
    try:
        return action(), None
    except Interrupted:
        raise
    except BaseException as error:
        return None, describe(error)


def adapted(answer: Any, source: str) -> Any:
    names: dict[str, Any] = {"np": np, "__name__": "adapter"}
    exec(compile(source, "<adapter>", "exec"), names)
    return names["adapt"](answer)


def _same(used: Any, fresh: Any) -> bool:
    if type(used) is not type(fresh):
        return False
    if isinstance(fresh, np.ndarray):
        if fresh.dtype.hasobject:
            return _same(used.tolist(), fresh.tolist())
        return used.shape == fresh.shape and used.tobytes() == fresh.tobytes()
    if hasattr(fresh, "equals"):  # a DataFrame or a Series
        return bool(fresh.equals(used))
    if isinstance(fresh, dict):
        return _same(list(used.items()), list(fresh.items()))
    if isinstance(fresh, list | tuple):
        return len(used) == len(fresh) and all(map(_same, used, fresh))
    return bool(used == fresh or fresh != fresh)  # NaN is the same as NaN
