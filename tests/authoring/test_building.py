"""An instructor adds a question as docs/questions.md says, and makes the usual slips."""

import re
import textwrap
from pathlib import Path

import nbformat
import pytest

from bayes_ex.authoring.build_checks import disagreements
from bayes_ex.course import Course
from bayes_ex.questions import Key, Value, forms
from bayes_ex.workflow.lock import exclusive
from benchmarks.ordinary import marked
from tests.helpers import bayes_ex, copy_of, edit, hand_in, solved, standing_of, template_of

MANUAL = (Path(__file__).parents[2] / "docs" / "questions.md").read_text()
ANSWER, CHECK, KEY = map(textwrap.dedent, re.findall(r"```python\n(.*?) *```", MANUAL, re.DOTALL))


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    root = tmp_path_factory.mktemp("own")
    cells = [
        marked("from bayes_kit import check, forms, summary", "setup", locked=True),
        nbformat.v4.new_markdown_cell("### Odds\nWrite `posterior_odds`. PROMPT"),
        marked(ANSWER, "posterior_odds", solution=True),
        marked(CHECK, "posterior_odds_check", grade=True, locked=True, points=2),
    ]
    kernel = {"kernelspec": {"name": "python3", "display_name": "Python 3", "language": "python"}}
    (root / "source" / "odds").mkdir(parents=True)
    nbformat.write(
        nbformat.v4.new_notebook(cells=cells, metadata=kernel), root / "source/odds/odds.ipynb"
    )
    (root / "keys").mkdir()
    (root / "keys" / "odds.py").write_text(KEY)
    assert "Built odds" in bayes_ex(root, "build")
    return Course.open(root)


def test_nothing_is_released_without_a_step_that_the_course_asks_for(built, tmp_path):
    course = copy_of(built, tmp_path)
    config = "c = get_config()\nc.GenerateAssignment.preprocessors.append('stat101.Scrub')\n"
    (course.root / "nbgrader_config.py").write_text(config)
    assert "preprocessors is not run" in bayes_ex(course, "build", "odds", fails=True)


def test_a_busy_course_is_refused_before_anything_is_checked(built, tmp_path):
    course = copy_of(built, tmp_path)
    course.key("odds").write_text("1 / 0")
    with exclusive(course):
        assert "Another bayes-ex command" in bayes_ex(course, "build", fails=True)


def test_the_question_is_released_solved_and_diagnosed(built, tmp_path):
    course = copy_of(built, tmp_path)
    assert "(1 - prior)" not in (course.root / "release/odds/odds.ipynb").read_text()
    assert (
        "gets the worked example right" in (course.root / "solutions/odds/odds.ipynb").read_text()
    )
    slip = "def posterior_odds(p, r):\n    return r * p"
    hand_in(course, "made-up", solved(template_of(course, "odds"), posterior_odds=slip), "odds")
    bayes_ex(course, "grade", "odds")
    assert (
        standing_of(course, "odds")["made-up"].marks[0].result.mistake
        == "A probability used as odds"
    )
    assert "Real students" in bayes_ex(course, "simulate", "odds", fails=True)


NOTEBOOK, KEY_FILE = "source/odds/odds.ipynb", "keys/odds.py"


@pytest.mark.parametrize(
    ("path", "old", "new", "told"),
    [
        (NOTEBOOK, "(1 - prior) * ratio", "(1 + prior) * ratio", "model answer does not get full"),
        (
            NOTEBOOK,
            "    ### BEGIN",
            "    return ratio / (1 / prior - 1)\\n    ### BEGIN",
            "stub earns",
        ),
        (NOTEBOOK, "gives=2", "gives=3", "fails for a student who has the model answers"),
        (NOTEBOOK, "PROMPT", "return prior / (1 - prior) * ratio", "also stands elsewhere"),
        (NOTEBOOK, '"posterior_odds_check"', '"test_posterior_odds"', "disagree"),
        (KEY_FILE, '"posterior_odds"', '"prior_odds"', "has no key"),
    ],
)
def test_build_refuses_names_the_question_and_keeps_the_release(
    built, tmp_path, path, old, new, told
):
    course = copy_of(built, tmp_path)
    edit(course.root / path, old, new)
    refusal = bayes_ex(course, "build", "odds", fails=True)
    assert told in refusal
    assert "posterior_odds`" in refusal
    released = "release/odds/odds.ipynb"
    assert (course.root / released).read_bytes() == (built.root / released).read_bytes()


@pytest.mark.parametrize(
    "hidden",
    ["### BEGIN HIDDEN TEST", "# begin hidden tests", "=== BEGIN MARKSCHEME ===", "BEGIN SOLUTON"],
)
def test_a_misspelt_marker_releases_nothing(built, tmp_path, hidden):
    course = copy_of(built, tmp_path)
    edit(course.root / NOTEBOOK, "PROMPT", hidden)
    assert "Cell 2: students would see" in bayes_ex(course, "build", fails=True)


def test_a_backup_of_the_source_is_not_released(built, tmp_path):
    course = copy_of(built, tmp_path)
    (course.root / f"{NOTEBOOK}~").write_bytes((course.root / NOTEBOOK).read_bytes())
    assert "odds.ipynb~ holds answers" in bayes_ex(course, "build", fails=True)


def test_a_key_that_fails_is_reported_by_line(built, tmp_path):
    course = copy_of(built, tmp_path)
    edit(course.key("odds"), "odds = Function", "odds = Funtion")
    assert "keys/odds.py, line 3, fails with NameError" in bayes_ex(course, "build", fails=True)


def test_a_warm_up_that_fails_gets_one_line(built, tmp_path):
    course = copy_of(built, tmp_path)
    course.key("odds").write_text(f'{KEY}\nWARM_UP = "1 / 0"')
    (line,) = bayes_ex(course, "build", fails=True).splitlines()
    assert "ZeroDivisionError" in line


def test_a_listed_mistake_that_earns_full_marks_is_refused(built, tmp_path):
    course = copy_of(built, tmp_path)
    edit(course.key("odds"), "    checked=", "    tolerance=100,\n    checked=")
    assert "'A probability used as odds' earns full marks" in bayes_ex(course, "build", fails=True)


@pytest.mark.parametrize(
    ("right", "options", "refused"),
    [
        (0.0004, {}, True),
        ([1e-5, -2e-4], {}, True),
        (0.0004, {"tolerance": 1e-6}, False),
        (0, {}, False),
        (0.002, {}, False),
    ],
)
def test_a_value_too_small_for_its_tolerance_is_refused(right, options, refused):
    form = forms.numbers if isinstance(right, list) else forms.number
    key = Key({"rare": Value("rare", form, lambda: right, **options)})
    assert any("answer of 0" in problem for problem in disagreements((), key)) == refused
