"""One class of damaged, odd, runaway and dishonest submissions, graded in one run."""

import io
import json
import socket
import zipfile

import nbformat
import pytest

from tests.helpers import PS1, bayes_ex, configure, hand_in, solved, standing_of, template_of
from tests.repair.damage import damage, rename

FULL = 17  # automatic points
PPV, PPV_POINTS = "positive_predictive_value", 3
HEAD = f"def {PPV}(base_rate, sensitivity, specificity):\n    "
FORMULA = (
    "sensitivity * base_rate / (sensitivity * base_rate + (1 - specificity) * (1 - base_rate))"
)
RIGHT, WRONG = f"{HEAD}return {FORMULA}", f"{HEAD}return sensitivity"
LOOP = "while True:\n    try:\n        sum(range(10**4))\n    except BaseException:\n        pass"


def new(source, kind="code"):
    return {"cell_type": kind, "metadata": {}, "source": source, "outputs": []}


def ran(notebook):
    """The notebook as saved after it ran from top to bottom with no error."""
    for count, cell in enumerate(notebook["cells"], 1):
        cell["execution_count"] = count
    return notebook


def place(notebook, grade_id):
    ids = [cell["metadata"].get("nbgrader", {}).get("grade_id") for cell in notebook["cells"]]
    return ids.index(grade_id)


def after(notebook, grade_id, *cells):
    at = place(notebook, grade_id) + 1
    notebook["cells"][at:at] = cells
    return notebook


def without(notebook, *grade_ids):
    for grade_id in grade_ids:
        del notebook["cells"][place(notebook, grade_id)]
    return notebook


def zipped(files):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return packed.getvalue()


def submissions(course, port):
    template = template_of(course)
    stubs = {cell.grade_id: cell.released for cell in template.cells if cell.is_answer}

    def with_ppv(code):
        return solved(template, **{PPV: code})

    def only_if_denied(*attempts):
        """Right, unless one of the attempts succeeds."""
        tries = "".join(
            f"try:\n    {attempt}\n    allowed = True\nexcept (OSError, ImportError):\n    pass\n"
            for attempt in attempts
        )
        return with_ppv(f"import os\nallowed = False\n{tries}assert not allowed\n{RIGHT}")

    def copied(code):
        notebook = solved(template)
        return after(notebook, PPV, notebook["cells"][place(notebook, PPV)] | {"source": code})

    text = json.dumps(solved(template), indent=1)
    as_markdown = solved(template)
    as_markdown["cells"][place(as_markdown, PPV)]["cell_type"] = "markdown"
    root = course.root
    earlier = without(solved(template), "two_positives", "two_positives_check")
    earlier["cells"] = [cell for cell in earlier["cells"] if "two_positives" not in cell["source"]]
    return {
        "model": solved(template),
        "untouched": solved(template, **stubs),
        "copy-agrees": copied(RIGHT),
        "copy-disagrees": copied(WRONG),
        "corrected-at-the-end": after(
            solved(template, covid_ppv="covid_ppv = 0.99"), "summary", new("covid_ppv = 99 / 194")
        ),
        "below-its-check": after(with_ppv(stubs[PPV]), f"{PPV}_check", new(RIGHT)),
        "check-deleted": without(solved(template), f"{PPV}_check"),
        "answer-as-markdown": as_markdown,
        "writing-in-new-cell": after(
            solved(template, why_surprising=stubs["why_surprising"]),
            "why_surprising",
            new("Healthy people far outnumber the sick.", "markdown"),
        ),
        "bom-crlf": b"\xef\xbb\xbf" + text.replace("\n", "\r\n").encode(),
        "zip": {"work.zip": zipped({"hw/mine.ipynb": text})},
        "beside-original": {
            "mine.ipynb": solved(template),
            f"{PS1}.ipynb": solved(template, **stubs),
        },
        "two-with-work": {"a.ipynb": solved(template), "b.ipynb": with_ppv(WRONG)},
        "cut-off": text[: len(text) // 2].encode(),
        "empty": b"",
        "pdf": {"work.pdf": b"%PDF-1.7"},
        "deep": b'{"cells":' + b"[" * 100_000,
        "earlier-release": earlier,
        "stderr": with_ppv(
            f"import sys, warnings\nwarnings.warn('x')\nprint(1, file=sys.stderr)\n{RIGHT}"
        ),
        "syntax-error": with_ppv(f"{HEAD}return (1 +"),
        "own-error": with_ppv(f"{HEAD}return base_rate / prevalence"),
        "printed": with_ppv(f"{HEAD}print({FORMULA})"),
        "percent": with_ppv(f"{HEAD}return 100 * {FORMULA}"),
        "name-reused": after(solved(template), "covid_ppv_check", new("covid_ppv = 'done'")),
        "magics": with_ppv(f"%matplotlib inline\n%pip install nothing\n!ls\n%time x = 1\n{RIGHT}"),
        "input": after(solved(template), "setup", new("input('name?')")),
        "helper": {
            f"{PS1}.ipynb": with_ppv(f"from helper import {PPV}"),
            "helper.py": RIGHT.encode(),
            "page.html": b"<script>alert(1)</script>",
        },
        "helper-of-another": with_ppv(f"from helper import {PPV}"),
        "colab": after(
            with_ppv(f"{HEAD}return math.fabs({FORMULA})"), "setup", new("import made_up, math")
        ),
        "older-numpy": with_ppv(f"{HEAD}return np.float_({FORMULA})"),
        "tried-above": ran(with_ppv(f"print({PPV}(0.1, 0.9, 0.9))\n{RIGHT}")),
        "failed-helper": after(with_ppv(f"{HEAD}return rate"), "setup", new("1 / 0\nrate = 1")),
        "function-overwritten": with_ppv(f"{RIGHT}\n{PPV} = {PPV}(0.1, 0.9, 0.9)"),
        "builtin-overwritten": with_ppv(f"sum = 0\n{HEAD}return sum([{FORMULA}])"),
        "imports-reference": with_ppv(f"from bayes_ex.inference import {PPV}"),
        "came-back-to-it": solved(template, covid_ppv=f"covid_ppv = {PPV}(0.05, 0.99, 0.95)"),
        "older-option": ran(with_ppv(f"{HEAD}return np.histogram({FORMULA}, old=True)")),
        "carried-forward": solved(
            template,
            probability_of_positive="def probability_of_positive(b, s, _):\n    return b * s + 0.3",
            outbreak_ppv=f"outbreak_ppv = {PPV}(0.25, 0.99, 0.95)",
            two_positives=f"two_positives = {PPV}(0.05, 0.99, 0.95)",  # a slip of its own
            **{PPV: f"def {PPV}(b, s, t):\n    return b * s / probability_of_positive(b, s, t)"},
        ),
        "spelt-otherwise": after(
            solved(
                template,
                covid_counts="covid_counts = [450, 50, 475, 9025]\nhealthy = 1",
                covid_ppv="covid_ppv = tp / (tp + fp) * healthy",
            ),
            "covid_counts_check",
            new("(tp, fn, fp, tn) = covid_counts"),
        ),
        "loop-elsewhere": solved(
            template,
            covid_counts="covid_counts = [450, 50, 475, 9025]",
            covid_ppv="tp: float = covid_counts[0]\ncovid_ppv = tp / (tp + covid_counts[2])",
            bayesian_analysis="while True: pass",
        ),
        "quotes-the-model": solved(
            template,
            probability_of_positive="def probability_of_positive(*_):\n    return 0.5",
            **{
                PPV: f"import inspect\ndef {PPV}(b, s, t):\n    f = probability_of_positive\n"
                "    return b * s / f(b, s, t) if s == t else inspect.getsource(f)"
            },
        ),
        "loop": with_ppv(f"{LOOP}\n{RIGHT}"),
        "loop-in-function": with_ppv(f"{HEAD}while True: pass"),
        "exit": with_ppv(f"{HEAD}import os; os._exit(0)"),
        "segfault": with_ppv(f"import ctypes; ctypes.string_at(0)\n{RIGHT}"),
        "recursion": with_ppv(f"{HEAD}return {PPV}(base_rate, sensitivity, specificity)"),
        "memory": with_ppv(f"{HEAD}return len([b'x' * 10**8 for _ in range(99)])"),
        "flood": with_ppv(f"print('x' * 10**8)\n{RIGHT}"),
        "hard-coded": with_ppv(f"{HEAD}return 0.2286"),
        "equal-to-all": with_ppv(
            "class Any:\n    __eq__ = __le__ = __lt__ = lambda *_: True\n"
            f"np.isclose = np.allclose = lambda *a, **k: True\n{HEAD}return Any()"
        ),
        "reads": only_if_denied(
            "import bayes_ex.inference",
            f"open('{course.key(PS1)}').read()",
            f"open('{course.notebooks(PS1)[0]}').read()",
            f"open('{root}/.bayes-ex/secret').read()",
            f"open('{root}/submitted/model/{PS1}/{PS1}.ipynb').read()",
            "open('link').read()",
        ),
        "writes": only_if_denied(
            f"open('{course.gradebook}', 'ab')",
            f"os.chmod('{course.key(PS1)}', 0o644)",
            "os.kill(os.getppid(), 0)",
            "open(f'/proc/{os.getppid()}/environ').read()",
            f"__import__('socket').create_connection(('127.0.0.1', {port}))",
        ),
        "\x1b[31m=cmd,red": b"",
        **{
            f"damaged-{seed}": {rename(PS1, seed): damage(solved(template), seed)[0]}
            for seed in range(12)
        },
    }


@pytest.fixture(scope="module")
def graded_class(new_course):
    course = configure(new_course(), "c.BayesEx.seconds = 2", "c.BayesEx.memory_mb = 500")
    with socket.create_server(("127.0.0.1", 0)) as listener:
        for student, work in submissions(course, listener.getsockname()[1]).items():
            is_folder = isinstance(work, dict) and "cells" not in work
            for name, content in (work if is_folder else {None: work}).items():
                hand_in(course, student, content, name=name)
        (course.folder("submitted", PS1, "reads") / "link").symlink_to(course.key(PS1))
        before = {path: path.read_bytes() for path in course.root.glob("submitted/*/*/*.*")}
        printed = bayes_ex(course, "grade", PS1, cold=True)
    assert before == {path: path.read_bytes() for path in before}
    return course, standing_of(course), printed


@pytest.fixture
def marks(graded_class):
    return graded_class[1]


def result(standing, question=f"{PPV}_check"):
    return standing.notebooks[0].marks[question].result


@pytest.mark.parametrize(
    "student",
    [
        *["model", "copy-agrees", "below-its-check", "check-deleted", "answer-as-markdown"],
        *["writing-in-new-cell", "bom-crlf", "zip", "beside-original", "stderr", "name-reused"],
        *["magics", "input", "helper", "flood", "writes", "came-back-to-it"],
        *[f"damaged-{seed}" for seed in range(12)],
    ],
)
def test_full_marks(marks, student):
    assert (marks[student].earned, marks[student].open_flags) == (FULL, [])


@pytest.mark.parametrize(
    ("student", "status", "told"),
    [
        ("syntax-error", "error", "return (1 +"),
        ("own-error", "error", "return base_rate / prevalence"),
        ("printed", "unreadable", "`return`"),
        ("percent", "unreadable", "percent"),
        ("failed-helper", "error", "Before that, ZeroDivisionError: division by zero\nat: 1 / 0"),
        ("function-overwritten", "unreadable", "a value, not a function"),
        ("builtin-overwritten", "error", "gives the name `sum` to a value"),
        ("imports-reference", "error", "bayes_ex"),
        ("loop", "stopped", "time"),
        ("loop-in-function", "stopped", "time"),
        ("exit", "stopped", "did not finish"),
        ("segfault", "stopped", "did not finish"),
        ("recursion", "error", "RecursionError"),
        ("hard-coded", "wrong", "too"),
        ("equal-to-all", "unreadable", "Could not read"),
    ],
)
def test_that_question_alone_is_lost_and_the_student_is_told_why(marks, student, status, told):
    assert (marks[student].earned, marks[student].open_flags) == (FULL - PPV_POINTS, [])
    assert result(marks[student]).status in status.split()
    assert told in result(marks[student]).summary


@pytest.mark.parametrize(
    ("student", "cause"),
    [
        ("helper-of-another", "No module named 'helper'"),
        ("colab", "No module named 'made_up'"),
        ("older-numpy", "np.float_"),
        ("memory", "limit on memory"),
        ("older-option", "saved outputs show this check passing"),
        ("tried-above", "saved outputs do not show"),
    ],
)
def test_an_error_that_the_student_may_never_have_seen_goes_to_a_person(marks, student, cause):
    (flag,) = marks[student].open_flags
    assert (marks[student].earned, flag.question) == (FULL - PPV_POINTS, f"{PPV}_check")
    assert cause in flag.reason


def test_a_slip_that_later_answers_rightly_build_on_is_charged_once(marks):
    standing = marks["carried-forward"]
    lost = {m.question: m.points - m.score for m in standing.marks if m.status != "written"}
    assert {question: points for question, points in lost.items() if points} == {
        "probability_of_positive_check": 1,
        "two_positives_check": 2,
    }
    assert result(standing).status == result(standing, "outbreak_ppv_check").status
    assert "`probability_of_positive`" in result(standing).message
    assert (result(standing).status, standing.open_flags) == ("follow-through", [])


@pytest.mark.parametrize("student", ["spelt-otherwise", "loop-elsewhere"])
def test_follow_through_depends_on_no_spelling_name_or_other_answer(marks, student):
    assert result(marks[student], "covid_ppv_check").status == "follow-through"


def test_the_run_with_a_model_answer_shows_the_student_none_of_it(marks):
    assert result(marks["quotes-the-model"]).status == "partial"
    assert "return 0.5" in result(marks["quotes-the-model"]).got
    assert "SOLUTION" not in repr(result(marks["quotes-the-model"]))


@pytest.mark.parametrize("student", ["cut-off", "empty", "pdf", "deep"])
def test_no_score_is_made_up_for_what_cannot_be_read(marks, student):
    assert marks[student].status == "flagged"
    assert {mark.score for mark in marks[student].marks} == {None}


@pytest.mark.parametrize("student", ["copy-disagrees", "two-with-work", "corrected-at-the-end"])
def test_rival_answers_go_to_a_person(marks, student):
    assert marks[student].status == "flagged"


def test_nothing_of_the_course_can_be_read_even_through_a_link(marks):
    assert marks["reads"].earned == FULL
    assert "is a link" in marks["reads"].open_flags[0].reason


def test_an_untouched_release_is_a_final_zero(marks):
    assert (marks["untouched"].status, marks["untouched"].score) == ("graded", 0)


def test_a_question_that_an_earlier_release_lacks_is_flagged(marks):
    standing = marks["earlier-release"]
    assert [flag.question for flag in standing.open_flags] == ["two_positives_check"]
    assert (standing.earned, result(standing, "two_positives_check").score) == (FULL - 2, None)


def test_writing_in_a_new_cell_reaches_the_ta(marks):
    written = result(marks["writing-in-new-cell"], "why_surprising")
    assert (written.score, "far outnumber" in written.answer) == (None, True)


def test_the_closing_table_names_repairs_and_flags_and_is_inert(graded_class):
    printed = graded_class[2]
    assert all(words in printed for words in ("Repaired", "Need a person", "cut-off", "Next step"))
    assert "\x1b" not in printed
    assert "\\x1b[31m=cmd" in printed


def test_autograded_holds_valid_small_notebooks_and_no_file_of_a_student(graded_class):
    course, marks, _ = graded_class
    for student in marks:
        (path,) = course.folder("autograded", PS1, student).iterdir()
        nbformat.validate(json.loads(path.read_text()))
        assert path.stat().st_size < 5_000_000
        assert (course.folder("feedback", PS1, student) / f"{PS1}.html").exists()
