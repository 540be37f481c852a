"""A try is graded with nothing that the mark rests on, so its feedback cannot give that away.

Hiding results afterwards would not do. A student's code can keep the inputs that it is given and
show them in a later error, and follow-through would tell whether a choice was right.
"""

import copy
from dataclasses import replace

from ..kit.forms import OneOf
from ..notebooks.template import SourceCell, Template
from ..questions import Function, Key, Question, Value
from ..results import GradedNotebook, Result, Status

CHOICE = "Your choice can be read. A try does not say whether it is right."
HELD_OUT = "Your answer can be read. It meets the held-out data only for the mark that counts."
HIDDEN_TEST = "The visible test passes. Its hidden part is run only for the mark that counts."
NO_CASES = "This answer is tested only for the mark that counts."
WRITTEN = "A person marks this, for the mark that counts."


def try_template(template: Template) -> Template:
    """Return the template without its hidden tests."""
    cells = (replace(c, source=c.released) if c.has_hidden_part else c for c in template.cells)
    return replace(template, cells=tuple(cells))


def try_key(key: Key) -> Key:
    """Return a key that draws every case afresh, and passes any sealed answer that is sound."""
    return replace(key, questions={name: _try_question(q) for name, q in key.questions.items()})


def _try_question(question: Question) -> Question:
    if _seal(question):
        return _form_only(question)
    twin = copy.copy(question)
    if isinstance(twin, Function):
        vars(twin).pop("weights", None)
        twin.parts = [
            replace(p, fixed=(), shared=0, personal=len(p.fixed) + p.shared + p.personal)
            for p in twin.parts
            if p.draw
        ]
        twin.mistakes = [
            replace(each, passes=tuple(name for name in each.passes if name in twin.weights))
            for each in twin.mistakes
        ]
    return twin


def _form_only(question: Question) -> Value:
    """Make the question afresh, since its mistakes and a subclass's `judge` know the answer too."""
    twin = Value(
        question.name,
        question.form,
        lambda: question.given_by(question.reference, question.cases(0)[0]).value,
        checked=question.checked,
        verify=lambda _: None,
        through=question.through,
        personal=question.personal,
    )
    twin.adapter = question.adapter
    return twin


def blank_answers(key: Key) -> dict[str, str]:
    """Return what stands in for the sealed model answers, which follow-through would run."""
    return {name: f"{name} = None" for name, each in key.questions.items() if _seal(each)}


def _seal(question: Question) -> str:
    """Return what a try says in place of its verdict on a sealed question, or else nothing."""
    if not isinstance(question, Value):
        return ""
    return HELD_OUT if question.held_out else CHOICE if isinstance(question.form, OneOf) else ""


def for_student(graded: GradedNotebook, template: Template, key: Key) -> GradedNotebook:
    """Keep what the student may read, given the whole `template` and `key`."""
    pairs = zip(template.questions, graded.results, strict=True)
    results = tuple(
        _result_for_student(result, cell, key.questions.get(cell.keyed)) for cell, result in pairs
    )
    unmarked = {result.question for result in results if result.status == Status.WRITTEN}
    flags = tuple(flag for flag in graded.flags if flag.question not in unmarked)
    return replace(graded, notebook={}, results=results, flags=flags)


def _result_for_student(result: Result, cell: SourceCell, question: Question | None) -> Result:
    if reason := _why_unmarked(result, cell, question):
        blank = Result(result.question, Status.WRITTEN, None, result.answer, message=reason)
        return replace(blank, numbers=result.numbers)
    parts = question.parts if isinstance(question, Function) else ()
    if untried := "; ".join(part.name for part in parts if not part.draw):
        result = replace(result, checked=f"{result.checked} Not checked on a try: {untried}.")
    return replace(result, expected="", model="")


def _why_unmarked(result: Result, cell: SourceCell, question: Question | None) -> str:
    if result.status == Status.WRITTEN:
        return WRITTEN
    if isinstance(question, Function) and not any(part.draw for part in question.parts):
        return NO_CASES if result.answer and result.status != Status.UNANSWERED else ""
    if result.status not in (Status.RIGHT, Status.PARTIAL, Status.FOLLOW_THROUGH):
        return ""
    if question:
        return _seal(question)
    return HIDDEN_TEST if cell.has_hidden_part else ""
