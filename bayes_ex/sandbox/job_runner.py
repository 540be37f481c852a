"""Runs a job step by step, and replays earlier steps in a new child after a crash."""

import pickle
import shutil
from dataclasses import dataclass, replace
from typing import Any

from .compiled_tests import compile_test
from .differences import Difference, DifferenceKind
from .jobs import Cell, CellResult, Job, Probe, ProbeResult, SandboxError, Variants, VariantsResult
from .protocol import ENDLESS
from .reply_parser import ReplyParser
from .resource_meter import MB
from .server_process import ServerProcess
from .supervisor import DISTURBED, OVERRUN, StepOutcome, Supervisor
from .value_decoder import MalformedReply

JOB_TIME_FACTOR = 20  # a whole job, replays included, gets this many times a step's seconds
JOB_OUTPUT_FACTOR = 8  # and this many times a cell's output
MAX_CHILDREN = 40

USED_UP = "It was not run: the notebook as a whole had used up its time or restarts."
UNREACHED = Difference(DifferenceKind.JOB_LIMIT)

StepResult = CellResult | ProbeResult


@dataclass
class ReplayStep:
    """A step that a new child must repeat to catch up."""

    request: dict[str, Any]
    seconds: float


class JobRunner:
    def __init__(self, server: ServerProcess, job: Job, patience: float) -> None:
        self._patience = patience
        self._server, self._job, self._limits = server, job, job.limits
        self._parser = ReplyParser(server.folders, server.library_paths())
        self._child: Supervisor | None = None
        self._history: list[ReplayStep] = []
        self._children = self._cells = 0
        self._seconds_left = JOB_TIME_FACTOR * max(job.limits.seconds, 1)
        self._output_left = JOB_OUTPUT_FACTOR * job.limits.output_kb * 1024
        self._has_tests = any(isinstance(step, Cell) and step.is_test for step in job.steps)

    def results(self, collects: bool) -> tuple[list[StepResult], dict[str, bytes]]:
        """Return each step's result and, if `collects`, the working folder's files at the end."""
        results, files = [self._result(step) for step in self._job.steps], {}
        if collects and (child := self._caught_up_child()):
            files = self._parser.files(child.run({"files": True}, self._limits.seconds).reply)
        self.end()
        return results, files

    def end(self) -> None:
        if self._child and self._child.alive:
            self._child.end()

    def step(self, step: Cell | Variants) -> StepResult | VariantsResult:
        """Run one more step. Variants leave no trace, so a new child need not repeat them."""
        if isinstance(step, Cell):
            return self._result(step)
        if not (child := self._caught_up_child()):
            return VariantsResult(stopped=USED_UP)
        request = vars(step) | self._request(step.probe)
        del request["probe"]
        outcome = self._run(child, request, self._limits.seconds)
        if outcome.stopped:
            return VariantsResult(stopped=outcome.stopped)
        try:
            return self._parser.variants(outcome.reply, len(step.sources))
        except MalformedReply:
            child.end()
            return VariantsResult(stopped=DISTURBED)

    def _result(self, step: Cell | Probe) -> StepResult:
        blank = CellResult() if isinstance(step, Cell) else ProbeResult(defined=True)
        if not (child := self._caught_up_child()):
            return replace(blank, stopped=USED_UP, unreached=True, differences=[UNREACHED])
        request = self._request(step)
        outcome = self._run(child, request, self._limits.seconds)
        if outcome.killed and (fresh := self._caught_up_child()):
            outcome = self._run(child := fresh, request, self._limits.seconds)
        if not child.alive:
            differences = self._parser.differences(outcome.noted, blank)
            return replace(blank, stopped=outcome.stopped, differences=differences)
        try:
            result = self._read(step, request, outcome)
        except MalformedReply:
            child.end()
            return replace(blank, stopped=DISTURBED)
        self._remember(step, request, outcome)
        return replace(result, differences=self._parser.differences(outcome.noted, result))

    def _request(self, step: Cell | Probe) -> dict[str, Any]:
        if isinstance(step, Probe):
            # Pickled one by one, so that no two calls share an argument.
            calls = None if step.calls is None else [pickle.dumps(call) for call in step.calls]
            return {"name": step.name, "calls": calls, "through": step.through}
        self._cells += 1
        room = max(min(self._limits.output_kb * 1024, self._output_left), 0)
        is_locked = step.is_locked and self._has_tests  # only a test needs the tamper check
        test = tuple(compile_test(step.code)) if step.is_test else None
        cell = {"code": step.code, "test": test, "is_locked": is_locked}
        return cell | {"number": self._cells, "room": room}

    def _read(
        self, step: Cell | Probe, request: dict[str, Any], outcome: StepOutcome
    ) -> StepResult:
        if isinstance(step, Probe):
            if outcome.stopped:
                finished = {} if outcome.stopped == ENDLESS else outcome.reply
                return self._parser.stopped_probe(finished, step, outcome.stopped)
            return self._parser.probe(outcome.reply, step)
        result, size = self._parser.cell(outcome.reply, request["number"], request["room"])
        self._output_left -= size
        if outcome.stopped:
            return CellResult(result.outputs, stopped=outcome.stopped)
        if result.raised and "[Errno 28]" in result.raised.message:
            self._check_disk()
        return result

    def _check_disk(self) -> None:
        root = self._server.folders.root
        if shutil.disk_usage(root).free < self._limits.disk_mb * MB:
            raise SandboxError(f"The disk that holds {root.parent} is full. Make room on it.")

    def _remember(self, step: Cell | Probe, request: dict[str, Any], outcome: StepOutcome) -> None:
        if not outcome.stopped:
            self._history.append(ReplayStep(request, self._limits.seconds))
        elif isinstance(step, Cell):  # what it defined before it hung is still wanted
            seconds = min(outcome.seconds / OVERRUN, self._limits.seconds)
            self._history.append(ReplayStep(request, seconds))

    def _run(self, child: Supervisor, request: dict[str, Any], seconds: float) -> StepOutcome:
        outcome = child.run(request, seconds)
        self._seconds_left -= outcome.seconds
        return outcome

    def _caught_up_child(self) -> Supervisor | None:
        while self._seconds_left > 0:
            if self._child and self._child.alive:
                return self._child
            if self._children == MAX_CHILDREN:
                break
            self._children += 1
            self._child = Supervisor(self._server, self._job, self._patience)
            self._replay(self._child)
        return None

    def _replay(self, child: Supervisor) -> None:
        for index, done in enumerate(self._history):
            self._run(child, {**done.request, "room": 0}, done.seconds)
            if not child.alive:
                del self._history[index]
            if not child.alive or self._seconds_left <= 0:
                return
