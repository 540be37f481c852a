"""What the sandbox found for a keyed question is turned into a verdict here."""

from collections.abc import Mapping, Sequence
from typing import Any

from ..questions import Attempt, Case, Question, Verdict
from ..results import Status
from ..sandbox import CellResult, ProbeResult, Raised, Reply

UNANSWERED = Verdict(Status.UNANSWERED, 0, "There is no answer to this question.")
PLACEHOLDER = "NotImplementedError"


def judge_keyed(
    carried: Mapping[str, Any],
    question: Question,
    cases: Sequence[Case],
    probe: ProbeResult,
    own_cells: Sequence[CellResult],
) -> Verdict:
    """Judge one answer by its key.

    Args:
        carried: The student's earlier mistakes that this answer may follow from.
        question: The key's question.
        cases: What the answer was tried on.
        probe: What the answer gave on them.
        own_cells: How the answer's cells ran, which explains a name that is not defined.
    """
    if probe.finished and not any(
        question.fault(cases[place], as_attempt(reply)) for place, reply in probe.finished.items()
    ):
        done = f"It is right on the {len(probe.finished)} of {len(cases)} cases that it finished"
        return Verdict(Status.UNDECIDED, 0, f"{done}, so it may only be slow. {probe.stopped}")
    if probe.stopped:
        return stopped(probe.stopped)
    if not probe.defined:
        return failure_in(own_cells) or Verdict(
            Status.UNREADABLE,
            0,
            f"Could not read your answer: nothing is called `{question.name}` when its check runs. "
            "Look at the spelling, and assign the result to that name.",
        )
    stubs = [r.raised for r in probe.replies if r.raised and r.raised.kind == PLACEHOLDER]
    if len(stubs) == len(probe.replies):
        return error_verdict(stubs[0])
    if question.is_called and all(map(_is_no_function, probe.replies)):
        return Verdict(
            Status.UNREADABLE,
            0,
            f"Could not read your answer: `{question.name}` is a value, not a function, when its "
            "check runs. Define it with `def`, and give its results other names.",
        )
    return question.judge(cases, [as_attempt(reply) for reply in probe.replies], carried)


def _is_no_function(reply: Reply) -> bool:
    error = reply.raised
    return bool(error and not error.line and error.message.endswith("object is not callable"))


def failure_in(cells: Sequence[CellResult]) -> Verdict | None:
    """Return the verdict for the first of `cells` that raised or was stopped, if any."""
    for cell in cells:
        if cell.stopped:
            return stopped(cell.stopped)
        if cell.raised:
            return error_verdict(cell.raised)
    return None


def stopped(why: str) -> Verdict:
    """Return the verdict for code that a limit ended; `why` names the limit."""
    return Verdict(Status.STOPPED, 0, f"Your code did not finish. {why}", signature=why)


def error_verdict(error: Raised) -> Verdict:
    """Return the verdict for code that raised an error which the student may read."""
    message = "It raised an error."
    if error.kind == PLACEHOLDER:
        message = "It reached a `raise NotImplementedError()` that is still in the notebook."
    return Verdict(Status.ERROR, 0, message, got=told(error), signature=error.kind)


def told(error: Raised) -> str:
    """Describe an `error` for the student, with the line of theirs that raised it."""
    line = f"\nat: {error.line}" if error.line else ""
    return f"{error.kind}: {error.message[:500].strip()}{line}"


def as_attempt(reply: Reply) -> Attempt:
    error = told(reply.raised) if reply.raised else ""
    return Attempt(reply.value, error, reply.printed, reply.changed_arguments)
