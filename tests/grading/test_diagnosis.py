"""A wrong answer is told its cause and its line, and never the right code."""

import logging
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from bayes_ex.gradebook.serialisers import dump_result, load_result
from bayes_ex.grading.diagnosis import Diagnoser
from bayes_ex.grading.grader import Grader
from bayes_ex.limits import Limits
from bayes_ex.notebooks.assembly import filled_in, model_answers
from bayes_ex.notebooks.assignment import Assignment
from bayes_ex.notebooks.template import SourceCell, Template
from bayes_ex.questions import Attempt, Choice, Part, Random, forms
from bayes_ex.questions.value_text import literal
from bayes_ex.results import SearchDepth

KEY = '''
import numpy as np
from bayes_ex.questions import Function, Part, Value, forms

def right(rate, hit, clear):
    return hit * rate / (hit * rate + (1 - clear) * (1 - rate))

rates = Part("rates", lambda rng: tuple(rng.uniform(0.1, 0.9, 3).tolist()))
ppv = Function("ppv", forms.probability, right, [rates])

@ppv.mistake("No prior above")
def _(rate, hit, clear):
    """The top lacks the rate."""
    return hit / (hit * rate + (1 - clear) * (1 - rate))

@ppv.mistake("Everyone healthy")
def _(rate, hit, clear):
    """Not everyone is healthy."""
    return hit * rate / (hit * rate + (1 - clear))

@ppv.mistake("False alarms")
def _(rate, hit, clear):
    """Those who are cleared are no false alarms."""
    return hit * rate / (hit * rate + clear * (1 - rate))

value = Value("value", forms.probability, lambda: right(0.03, 0.91, 0.87))
quarter = Value("quarter", forms.number, lambda: 0.25)
draws = Part("draws", lambda rng: (rng.random(2000), rng.uniform(0.2, 0.4), 0.7))
between = Function(
    "between",
    forms.probability,
    lambda draws, low, high: np.mean((draws > low) & (draws < high)),
    [draws],
    keeps_arguments=1,
)

@between.mistake("Either end")
def _(draws, low, high):
    """Both have to hold."""
    return np.mean((draws > low) | (draws < high))
'''
PPV, BETWEEN, LARGEST = (
    "def ppv(rate, hit, clear):\n    ",
    "def between(draws, low, high):\n    ",
    "def largest(xs):\n    ",
)
MODELS = {
    "ppv": PPV + "SECRET = hit * rate\n    return SECRET / (SECRET + (1 - clear) * (1 - rate))",
    "value": "value = 0.91 * 0.03 / (0.91 * 0.03 + (1 - 0.87) * (1 - 0.03))",
    "quarter": "quarter = 1 / 4",
    "between": BETWEEN + "return np.mean((draws > low) & (draws < high))",
    "largest": LARGEST
    + "top = xs[0]\n    for x in xs:\n        if x > top:\n            top = x\n    return top",
    "total": "total = 3 * 4",
}
LISTS = ([1, 2], [5, 3], [-4, -2, -3], [7], [2, 9, 4], [0, 0, 1])
TESTS = {
    "largest": "\n".join(f"assert largest({xs}) == {max(xs)}" for xs in LISTS),
    "total": "assert total == 12",
}


def cells():
    yield SourceCell("", "code", *["import numpy as np"] * 2, {"grade_id": "setup", "locked": True})
    for name, model in MODELS.items():
        stub = "# YOUR CODE HERE\nraise NotImplementedError()"
        yield SourceCell("", "code", model, stub, {"grade_id": name, "solution": True})
        marks = {"grade_id": f"{name}_check", "grade": True, "locked": True, "points": 1}
        test = TESTS.get(name, f"check({name!r})")
        yield SourceCell(
            "", "code", test, test.split("\n")[0], marks, "" if name in TESTS else name
        )


TEMPLATE = Template("lab", tuple(cells()))


@pytest.fixture(scope="module")
def grader():
    assignment = Assignment("lab", (TEMPLATE,), KEY, {}, (), Limits(seconds=1))
    with Grader(assignment, (), confined=True) as grader:
        yield grader


@pytest.fixture
def diagnose(grader, caplog):
    caplog.set_level(logging.DEBUG, "bayes_ex.grading.diagnosis")

    def diagnose(name, code, diagnoser=grader.diagnoser, seed=0):
        notebook = filled_in(TEMPLATE, model_answers(TEMPLATE) | {name: code})
        judge = grader.judge(TEMPLATE, notebook, {}, seed)
        (result,) = diagnoser.diagnosed(judge).values()
        before = judge.results[f"{name}_check"]
        assert (result.score, result.status) == (before.score, before.status)
        assert "SECRET" not in dump_result(result)
        assert all(cause.line in code and cause.part in cause.line for cause in result.causes)
        assert load_result(dump_result(result)) == result
        assert not caplog.records
        return result

    return diagnose


BOTTOM = "(hit * rate + (1 - clear) * (1 - rate))"
LOOP = "for x in xs:\n        if x > best:\n            best = x\n    "


@pytest.mark.parametrize(
    ("name", "code", "causes"),
    [
        (
            "ppv",
            PPV + "return hit / (hit * rate + 1 - clear)",
            ["No prior above", "Everyone healthy"],
        ),
        ("ppv", PPV + f"print(hit * rate / {BOTTOM})", ["Printed, not returned"]),
        ("ppv", PPV + f"return rate, hit * rate / {BOTTOM}", ["An extra value"]),
        ("ppv", PPV + f"return 1 - hit * rate / {BOTTOM}", ["The opposite event"]),
        ("ppv", PPV + f"return hit * rate / {BOTTOM[:-1]}", ["Unbalanced brackets"]),
        ("ppv", PPV + "return 0.123", ["The same result for any input"]),
        ("ppv", PPV + "return np.tanh(rate + hit)", []),
        (
            "ppv",
            PPV + "a = hit * rate\n    b = 1 - clear * (1 - rate)\n    return a / (a + b)",
            ["Brackets (at: b = 1 - clear * (1 - rate))"],
        ),
        (
            "ppv",
            PPV + "a = hit + rate\n    b = clear * (1 - rate)\n    return a / (a + b)",
            ["A wrong operator (at: a = hit + rate)", "False alarms (at: b = clear * (1 - rate))"],
        ),
        ("ppv", PPV + f"a = hit * rate\n    return c / {BOTTOM}", ["A wrong variable"]),
        ("value", "value <- 0.178", ["`<-` for assignment"]),
        ("value", "value = 0.91 * 0.03 / (0.91 * 0.03 - 0.13 * 0.97)", ["A wrong operator"]),
        # One edit gives 0.1780, which is within the tolerance of the right 0.17797.
        ("value", "value = 0.089 + 0.089 * 3", []),
        ("quarter", "quarter = 2 / 7", []),
        (
            "between",
            BETWEEN + "return len((draws > low) & (draws < high)) / len(draws)",
            ["A wrong function"],
        ),
        ("between", BETWEEN + "return np.mean((draws > low) | (draws < high))", ["Either end"]),
        ("between", BETWEEN + "return np.mean(draws > low & draws < high)", ["without brackets"]),
        ("between", BETWEEN + "return np.sum((draws > low) & (draws < high)) / 50", ["A fixed"]),
        ("value", "value = which.max([1, 2])", ["A name from R"]),
        (
            "ppv",
            PPV + "w = [hit * rate, (1 - clear) * (1 - rate)]\n    return w[1] / (w[1] + w[2])",
            ["A position off by one"],
        ),
        ("largest", LARGEST + f"best = 0\n    {LOOP}return best", ["(at: best = 0)"]),
        ("largest", LARGEST + f"best = xs[0]\n    {LOOP}    return best", ["Indentation"]),
        (
            "largest",
            LARGEST + "best, i = xs[0], 0\n    while i < len(xs):\n"
            "        best = max(best, xs[i])\n        i + 1\n    return best",
            ["A result that is not kept (at: i + 1)"],
        ),
        ("total", "total = 6 - 6", []),
        ("total", "total = 3 + 4", ["A wrong operator"]),
    ],
)
def test_a_wrong_answer_gets_its_cause_or_none(diagnose, name, code, causes):
    found = diagnose(name, code).diagnosis
    assert found.count("; ") + bool(found) == len(causes), found
    assert all(cause in found for cause in causes), found


def test_one_of_two_mistakes_does_not_claim_that_the_rest_is_right(diagnose):
    first, _ = diagnose("ppv", PPV + "return hit / (hit * rate + 1 - clear)").causes
    assert first.explanation == "If this were the only slip: The top lacks the rate."


@pytest.mark.parametrize(("size", "is_named"), [(2, False), (400, True)])
def test_a_few_draws_do_not_show_a_mistake_in_their_distribution(size, is_named):
    parts = [Part("any", fixed=[(400,)])]
    question = Random("draw", forms.numbers, np.zeros, parts, verify=lambda draws, n: "No.")
    question.mistake("Shifted", when=lambda draws, n: draws.mean() > 0.5)(np.ones)
    assert bool(question.judge(question.cases(0), [Attempt(np.ones(size))]).mistake) == is_named


def test_a_search_finds_the_same_for_any_student_and_is_not_repeated(diagnose, grader, monkeypatch):
    code = PPV + f"return hit + rate / {BOTTOM}"
    first = diagnose("ppv", code, seed=1)
    assert first.causes
    assert diagnose("ppv", code, Diagnoser(SearchDepth.QUICK), seed=2).causes == first.causes
    monkeypatch.setattr(grader.sandbox, "session", None)
    assert diagnose("ppv", code, seed=3).causes == first.causes
    assert not diagnose("ppv", code, Diagnoser(SearchDepth.OFF)).causes


def test_an_empty_function_is_pointed_at_beside_a_slip_in_another(grader):
    model = "def twice(x):\n    return 2 * x\n\ndef half(x):\n    return x / 2"
    test = "\n".join(f"assert half(twice({n})) == {n}" for n in range(3, 8))
    setup, answer, check = TEMPLATE.cells[0], *TEMPLATE.cells[-2:]
    template = Template("two", (setup, replace(answer, source=model), replace(check, source=test)))
    code = "def twice(x):\n    return 2 + x\n\ndef half(x):\n    return"
    judge = grader.judge(template, filled_in(template, {"total": code}), {}, diagnoses=True)
    assert {(cause.name, cause.line) for cause in judge.results["total_check"].causes} == {
        ("A function that is not written", "def half(x):"),
        ("A wrong operator", "return 2 + x"),
    }


def test_a_right_notebook_runs_nothing_more(grader, monkeypatch):
    judge = grader.judge(TEMPLATE, filled_in(TEMPLATE, model_answers(TEMPLATE)), {})
    judge.run = replace(judge.run, execute=None)
    assert judge.total == len(MODELS)
    assert grader.diagnoser.diagnosed(judge) == {}


@pytest.mark.parametrize(("depth", "longest"), [("quick", 500), ("off", 50_000)])
def test_the_failing_input_can_be_pasted_and_fails_as_shown(diagnose, depth, longest):
    code = BETWEEN + "return np.median(draws) * low"
    result = diagnose("between", code, Diagnoser(SearchDepth(depth)))
    for source, shown in ((code, result.got), (MODELS["between"], result.expected)):
        exec(source, names := {"np": np})
        assert eval(result.call, names) == pytest.approx(float(shown), rel=1e-5)
    assert len(result.call) < longest
    assert not result.parts  # it changed no argument, so it is not told that it did


@pytest.mark.parametrize(
    "value",
    [np.linspace(0, 1, 99), np.ones(50) / 50, np.array([[-np.inf, 1 / 3]]), (1,), {"a": [0.1]}],
)
def test_an_input_is_written_exactly(value):
    np.testing.assert_equal(eval(literal(value)), value)
    assert len(literal(value)) < 50
    frame = pd.DataFrame({"n": [1, 2], "word": ["a", "b"]})
    assert eval(literal(frame)).equals(frame)


@pytest.mark.parametrize(
    ("form", "right", "chosen", "told", "unexplained"),
    [
        (forms.one_of(*"abcd"), "c", "A", [('Choosing "a"', "Not a.")], ["d"]),
        (forms.some_of(*"abcd"), ["b", "c"], ["a", "c"], [('Choosing "a"', "Not a.")], ["d"]),
        (
            forms.matching("xy", "abc"),
            {"x": "a", "y": "c"},
            {"x": "b", "y": "c"},
            [('Choosing "b" for "x"', "Not b.")],
            ["c"],
        ),
    ],
)
def test_a_wrong_choice_is_told_why_it_fails(form, right, chosen, told, unexplained):
    question = Choice("pick", form, right, reasons={"a": "Not a.", "b": "Not b."})
    verdict = question.judge(question.cases(0), [Attempt(chosen)])
    assert [(cause.name, cause.explanation) for cause in verdict.causes] == told
    assert (verdict.credit, question.unexplained) == (0, unexplained)


def test_a_shortened_input_shows_nothing_from_a_classmate_s_run(diagnose):
    code, shared = BETWEEN + "return np.random.random()", Diagnoser(SearchDepth.QUICK)
    diagnose("between", code, shared, seed=1)
    alone = diagnose("between", code, Diagnoser(SearchDepth.QUICK), seed=2)
    assert diagnose("between", code, shared, seed=2) == alone
