"""What the grader does differently from a student's Jupyter moves no mark in silence."""

import json
from dataclasses import replace

import pytest

from bayes_ex.grading.grader import Grader
from bayes_ex.grading.working_folder import WorkingFolder
from bayes_ex.limits import Limits
from bayes_ex.notebooks.assignment import Assignment
from bayes_ex.notebooks.discovery import Snapshot
from bayes_ex.notebooks.template import Template
from bayes_ex.sandbox.differences import Difference, DifferenceKind
from tests.repair.course import (
    answer,
    check,
    function,
    locked,
    new,
    prose,
    submission,
    warm_grader,
)

HEAD = "def double(x):\n    "
RIGHT, WRONG = f"{HEAD}return 2 * x", f"{HEAD}return x + 1"
TEST = "assert double(1) == 2\n### BEGIN HIDDEN TESTS\nassert double(5) == 10\n### END HIDDEN TESTS"
MODEL = function("double(x)", "    return x + x")
CHAIN = f"{HEAD}chain = np.zeros(1)\n    chain[0] = np.array([2 * x, 0])\n    return chain[0]"


def doubling(test=TEST, model=MODEL, setup="import numpy as np"):
    text = prose("Write the function `double`, which gives twice the number that it is handed.")
    return Template("lab", (locked("setup", setup), text, answer("a", model), check("t", test)))


def written(template, code, above="", saved=None):
    """A notebook. `saved` maps a cell's id to its saved error; the other cells then ran cleanly."""
    notebook = submission(template, {"a": code})
    notebook["cells"].insert(2, new(above) | {"id": "new"})
    for count, cell in enumerate(notebook["cells"] if saved is not None else (), 1):
        error = {"output_type": "error", "ename": saved.get(cell["id"]), "evalue": "ignored"}
        cell.update(execution_count=count, outputs=[error] if error["ename"] else [])
    return notebook


def graded(template, notebook, files=(), supplied=(), key=""):
    """Grade a notebook from its file, on the shared sandbox."""
    grader = Grader.__new__(Grader)
    assignment = Assignment("lab", (template,), key, dict(supplied), (), Limits())
    vars(grader).update(vars(warm_grader()), assignment=assignment, _models={})
    grader.key = assignment.key()
    work = Snapshot({"lab.ipynb": json.dumps(notebook).encode(), **dict(files)})
    return grader.grade(work, 0)[0][0]


def outcome(code, template=None, **how):
    template = template or doubling()
    found = graded(template, written(template, code, **how))
    return found.results[-1].score, " ".join(flag.reason for flag in found.flags)


@pytest.mark.parametrize(
    ("code", "how", "reason"),
    [
        (
            f"{HEAD}return math.fsum([x, x])",
            {"above": "import os\nos.chdir(r'C:\\Users\\me')\nimport math"},
            "student's own computer",
        ),
        (
            f"two = int(open('/content/drive/two.txt').read())\n{HEAD}return two * x",
            {},
            "/content/drive/two.txt",
        ),
        (f"{HEAD}import made_up", {}, "No module named 'made_up'"),
        (f"{HEAD}return np.float_(2 * x)", {}, "grader's Python lacks"),
        (CHAIN, {"saved": {}}, "show this check passing"),
        (f"two = gone\n{HEAD}return two * x", {"saved": {}}, "name 'gone' is not defined"),
        (
            f"{HEAD}return two[0] * x",
            {"above": "two = [1]\ntwo.append(np.histogram([1], dropped=True))", "saved": {}},
            "dropped",
        ),
        (f"{HEAD}raise NotImplementedError()\n    return 2 * x", {}, "would earn 1 of 1"),
        (f"raise NotImplementedError()\n{RIGHT}", {}, "would earn 1 of 1"),
        (RIGHT.replace("double", "twice"), {}, "`twice` taken for `double`"),
        (doubling().cells[2].released, {"above": RIGHT.replace("double", "Doubel")}, "1 of 1"),
    ],
)
def test_a_loss_that_the_student_may_not_deserve_goes_to_a_person(code, how, reason):
    score, reasons = outcome(code, **how)
    assert score == 0
    assert reason in reasons


@pytest.mark.parametrize(
    ("code", "how", "score"),
    [
        (RIGHT, {"above": "import os\nos.chdir('/content/drive')", "saved": {}}, 1),
        (WRONG, {"above": "import os\nos.chdir('/content/drive')", "saved": {}}, 0),
        (f"{HEAD}return np.add(x, 1)", {"above": "import made_up\nimport numpy as np"}, 0),
        (f"{WRONG}\nimport made_up", {"saved": {}}, 0),
        (WRONG, {"saved": {}}, 0),
        (f"{HEAD}return 2 / (5 - x) * 4", {"saved": {}}, 0),
        (CHAIN, {"saved": {"t": "ValueError"}}, 0),
        (f"{HEAD}return np.twice(x)", {"saved": {"t": "AttributeError"}}, 0),
        (f"import made_up\n{RIGHT}", {"saved": {"a": "ModuleNotFoundError", "t": "NameError"}}, 0),
        (f"{HEAD}raise NotImplementedError()\n    return x", {}, 0),
        (WRONG.replace("double", "twice"), {}, 0),
    ],
)
def test_a_difference_that_moved_no_mark_troubles_nobody(code, how, score):
    assert outcome(code, **how) == (score, "")


@pytest.mark.parametrize(
    "model",
    [
        "pass",
        "# YOUR CODE HERE\nraise NotImplementedError()",
        f"{HEAD}# YOUR CODE HERE\n    return result",
        function("double(x)", "    pass"),
        f'{HEAD}"""Double it."""\n    raise NotImplementedError',
    ],
)
def test_the_tests_count_in_a_source_with_no_model_answers(model):
    template = doubling(f"{TEST}\n[double(1)]", model)
    assert [outcome(code, template) for code in (RIGHT, WRONG)] == [(1, ""), (0, "")]


def test_a_doubt_stands_when_another_order_of_the_cells_earns_part_of_the_marks():
    template = doubling("assert double(1) == 2\n1 if double(5) == 10 else 0.5")
    notebook = written(template, f"{HEAD}raise NotImplementedError()\n    return 2 * x")
    notebook["cells"].append(new(WRONG) | {"id": "below"})
    assert "would earn 1 of 1" in " ".join(f.reason for f in graded(template, notebook).flags)


def test_a_question_with_no_points_has_no_mark_to_flag():
    *cells, test = doubling().cells
    template = Template("lab", (*cells, replace(test, nbgrader={**test.nbgrader, "points": 0})))
    assert outcome(RIGHT.replace("double", "twice"), template) == (0, "")


@pytest.mark.parametrize(
    ("kind", "code", "step", "is_flagged"),
    [
        (DifferenceKind.REFUSAL, WRONG, "def double", True),
        (DifferenceKind.REFUSAL, WRONG, "assert", True),
        (DifferenceKind.REFUSAL, WRONG, "unrelated", False),
        (DifferenceKind.REFUSAL, RIGHT, "def double", False),
        (DifferenceKind.CUT_OUTPUT, WRONG, "def double", False),
        (DifferenceKind.OVERTIME, RIGHT, "assert", True),
        (DifferenceKind.OVERTIME, WRONG, "assert", False),
    ],
)
def test_the_sandbox_s_record_is_flagged_where_it_may_move_a_mark(
    monkeypatch, kind, code, step, is_flagged
):
    run = WorkingFolder.__call__

    def recording(folder, steps):
        return [
            replace(result, differences=[Difference(kind, "SECRET")] * (step in each.code))
            for each, result in zip(steps, run(folder, steps), strict=True)
        ]

    monkeypatch.setattr(WorkingFolder, "__call__", recording)
    assert outcome(code, above="unrelated = 1")[1] == kind.value * is_flagged


def test_a_library_that_the_test_lacks_is_flagged_without_a_model_answer_too():
    assert "lacks" in outcome(RIGHT, doubling(f"import made_up\n{TEST}", "pass"))[1]


COMPLAINER = "import sys\ndef expect(a, b):\n    if a != b:\n        print('No', file=sys.stderr)"
UNITTEST = (
    "import unittest\nclass T(unittest.TestCase):\n    def test(self):\n"
    "        self.assertEqual(double(5), 10)\nunittest.main(argv=[''], exit=False);"
)


@pytest.mark.parametrize(
    ("setup", "test"),
    [
        (COMPLAINER, "expect(double(5), 10)"),
        ("import helper", "helper.expect(double(5), 10)"),
        ("pass", UNITTEST),
    ],
)
def test_only_the_instructor_s_code_can_fail_an_answer_on_stderr(setup, test):
    template, supplied = doubling(test, setup=setup), {"helper.py": COMPLAINER.encode()}
    noisy = f"{HEAD}import warnings; warnings.warn('mine')\n    return 2 * x"
    wrong, right = (
        graded(template, written(template, code), supplied=supplied)
        for code in (WRONG, RIGHT if test == UNITTEST else noisy)
    )
    assert (wrong.results[0].score, "stderr" in wrong.flags[0].reason) == (None, True)
    assert (right.results[0].score, right.flags) == (1, ())


@pytest.mark.parametrize("ban", ["np.median = None", "del np.median"])
def test_the_instructor_s_ban_stands(ban):
    template = doubling(setup=f"import numpy as np\n{ban}")
    assert outcome(f"{HEAD}return 2 * np.median([x])", template) == (0, "")


@pytest.mark.parametrize(
    ("own", "is_told", "is_flagged"),
    [(WRONG, True, True), (f"{RIGHT}  # mine", True, False), (RIGHT.replace("\n", "\r\n"), 0, 0)],
)
def test_a_handed_in_module_is_not_replaced_in_silence(own, is_told, is_flagged):
    template = doubling(model="from mymod import double\nassert double")
    files, supplied = {"mymod.py": own.encode()}, {"mymod.py": RIGHT.encode()}
    found = graded(template, submission(template), files, supplied)
    assert found.results[0].score == 1
    assert any("`mymod.py`" in repair for repair in found.repairs) == is_told
    assert any("`mymod.py`" in flag.reason for flag in found.flags) == is_flagged


@pytest.mark.parametrize("code", [RIGHT, WRONG])
def test_a_notebook_in_other_words_is_flagged_only_if_it_loses_marks(code):
    text = new("Schreiben Sie eine Funktion, die eine Zahl verdoppelt. " * 5, "markdown")
    found = graded(doubling(), {"cells": [text, new(code)]})
    assert ["text is not the same" in flag.reason for flag in found.flags] == [True] * (
        code == WRONG
    )


FOLLOWING_KEY = """
from bayes_ex.kit import forms
from bayes_ex.questions import Function, Part, Value

double = Function("double", forms.number, lambda x: 2 * x, [Part("a", fixed=[(3,)])], checked="It.")
double.mistake("Squared")(lambda x: x * x)
ten = Value("ten", forms.number, lambda double: double(5), follows=[double], checked="It.")
"""


@pytest.mark.parametrize(
    ("ten", "tried", "score", "is_flagged"),
    [("double(5)", "", 1, False), ("50 / 2", "", 0, False), ("25", "double(5)", 0, True)],
)
def test_follow_through_comes_only_from_a_function_that_was_used(ten, tried, score, is_flagged):
    cells = answer("double", MODEL), check("double"), answer("ten", "ten = 10"), check("ten")
    template = replace(doubling(), cells=cells)
    notebook = submission(template, {"double": f"{HEAD}return x * x", "ten": f"ten = {ten}"})
    notebook["cells"].insert(2, new(tried))
    found = graded(template, notebook, key=FOLLOWING_KEY)
    assert (found.results[1].score, bool(found.flags)) == (score, is_flagged)


def failure(test, code=WRONG):
    template = doubling(test)
    return graded(template, written(template, code)).results[0]


def test_a_visible_assert_that_fails_is_shown_with_its_values():
    result = failure(f"assert double(1) == 2\nn = 3\nassert abs(double(n) - 6) < 0.1\n{TEST}")
    assert result.call == "assert abs(double(n) - 6) < 0.1"
    assert result.got == "n is 3\ndouble(n) is 4\nabs(double(n) - 6) is 2"


def test_a_visible_call_that_fails_is_shown_with_its_message():
    result = failure(f"for n in (1, 2):\n    np.testing.assert_equal(\n  double(n), 2 * n)\n{TEST}")
    assert "assert_equal(" in result.call
    assert "DESIRED: 4" in result.got


def test_a_student_who_fails_only_the_hidden_part_is_told_so():
    result = failure(TEST)
    assert "passes the visible part" in result.message
    assert (result.call, result.got) == ("", "")
    assert "double(5) is 6" in result.expected


@pytest.mark.parametrize(
    ("shown", "code", "is_flagged"),
    [
        ("numpy 1.x", f"{HEAD}return np.sum(x, old_keyword=2)", True),
        (None, f"{HEAD}return np.sum(x, old_keyword=2)", True),
        ("numpy 2.x", f"{HEAD}return np.sum(x, old_keyword=2)", False),
        ("numpy 1.x", RIGHT, False),
    ],
)
def test_an_error_is_flagged_unless_the_student_had_the_same_versions(shown, code, is_flagged):
    template = doubling(setup="import numpy as np\nprint('Your libraries: numpy 2.x')")
    notebook = written(template, code)
    if shown:
        printed = {"output_type": "stream", "name": "stdout", "text": f"Your libraries: {shown}\n"}
        notebook["cells"][0]["outputs"] = [printed]
    reasons = [flag.reason for flag in graded(template, notebook).flags]
    assert [("other versions" in reason) for reason in reasons] == [True] * is_flagged


@pytest.mark.parametrize(
    ("result", "is_flagged"),
    [
        ("np.histogram([x], normed=True)", True),
        ("np.sum(x for _ in 'ab')", True),
        ("np.array([0, 2 * x]).ptp()", True),
        ("np.sum([x, x], axsi=0)", False),
        ("np.array([2 * x]).meen()", False),
        ("[0, 2 * x].ptp()", False),
        ("double(x, normed=True)", False),
        ("{}['removed']", False),
    ],
)
def test_what_a_library_has_dropped_is_told_from_a_typo_without_saved_outputs(result, is_flagged):
    score, reasons = outcome(f"{HEAD}return {result}")
    assert (score, "lacks" in reasons) == (0, is_flagged)


def test_a_script_that_was_not_handed_in_is_flagged():
    assert "own computer" in outcome("%run doubling.py")[1]


def test_a_module_that_fails_here_is_flagged_though_the_answer_cell_is_untouched():
    model = "from mine import double\n### BEGIN SOLUTION\npass\n### END SOLUTION"
    template, files = doubling(model=model), {"mine.py": f"import made_up\n{RIGHT}".encode()}
    found = graded(template, submission(template, blank=True), files)
    assert "made_up" in found.flags[0].reason
