"""An instructor edits problem set 1's numbers, and `build` follows or refuses."""

import json

import pytest

from bayes_ex.authoring.build_checks import disagreements
from bayes_ex.notebooks.template import SourceCell, Template
from bayes_ex.questions import Key, Part, Random, Value, forms
from tests.helpers import PS1, bayes_ex, edit

NUMBERS, KEY, SOURCE = "lessons/ps1_numbers.py", f"keys/{PS1}.py", f"source/{PS1}/{PS1}.ipynb"


def text_of(course, step):
    cells = json.loads((course.folder(step, PS1) / f"{PS1}.ipynb").read_bytes())["cells"]
    return "\n".join("".join(cell["source"]) for cell in cells)


def test_one_edit_changes_the_base_rate_and_one_drops_a_question(new_course):
    course = new_course(personal=True)
    edit(course.root / NUMBERS, "= 0.05, 0.99", "= 0.02, 0.99")
    notebook = json.loads((course.root / SOURCE).read_bytes())
    notebook["cells"] = [c for c in notebook["cells"] if not c["id"].startswith("notation-")]
    notebook["cells"] = [c for c in notebook["cells"] if c["id"] != "notation"]
    (course.root / SOURCE).write_text(json.dumps(notebook))
    assert "Nothing to fix" in bayes_ex(course, "check", PS1)
    bayes_ex(course, "build", PS1)
    released, solutions = text_of(course, "release"), text_of(course, "solution")
    for expected in ("2% of people", "There are 19 points", "people in Question 1 ", 'me = ""'):
        assert expected in released
    assert "### Question 11: Bayes' rule and Bayesian inference (1 point)" in released
    assert "example=(0.1, 0.8, 0.7), gives=0.2286" in released
    assert "{{" not in released + solutions
    assert "infected = 10000 * 0.02" in solutions
    assert "only 200 are infected, and 198 of them" in solutions
    assert "true_positive = 0.99 * 0.22" in solutions


@pytest.mark.parametrize(
    ("path", "old", "new", "told"),
    [
        (SOURCE, "more of the people tested", "40% of the people tested", "has 40% typed in"),
        (SOURCE, "more of the people", "{{ outbreak.base_rate }} of", "differs between students"),
        (SOURCE, "{{ PEOPLE:, }} people take", "{{ CROWD }} people take", "{{ CROWD }}: name"),
        (NUMBERS, "number(0.1, 0.4,", "number(0, 0.4,", "to skip= of `outbreak`"),
        (NUMBERS, "= 0.05, 0.99", "= 0.4, 0.99", "is much lower than the sensitivity' is false"),
        (SOURCE, "ps1.belief.target / (1 - ps1.belief.target)", "9", "for the id 'trial"),
    ],
)
def test_build_refuses(new_course, path, old, new, told):
    course = new_course(personal=True)
    edit(course.root / path, old, new)
    assert told in bayes_ex(course, "build", PS1, fails=True)


@pytest.mark.parametrize(
    ("heading", "points", "told"),
    [
        ("(3 points)", 6, "stands over cells worth 6"),
        ("", 0, "is worth 0 points"),
        ("(2 pts)", 2, ""),
    ],
)
def test_points_must_be_there_and_agree_with_their_heading(heading, points, told):
    check = {"grade_id": "x_check", "grade": True, "points": points}
    cells = (
        SourceCell("", "markdown", "", f"### Question 1 {heading}"),
        SourceCell("", "code", "", "", {"grade_id": "x", "solution": True}),
        SourceCell("", "code", "", "", check, keyed="x"),
    )
    key = Key({"x": Value("x", forms.number, lambda: 1)})
    found = "".join(disagreements((Template("set", cells),), key))
    assert told in found if told else not found


def test_a_random_mistake_needs_when():
    question = Random("toss", forms.number, lambda: 1, [Part("any", fixed=[()])])
    question.mistake("Always tails")(lambda: 0)
    assert any("needs when=" in fault for fault in disagreements((), Key({"toss": question})))
