"""A small course on text and tables, with a lesson, data, a form and a shared module of its own."""

import pickle
import shutil
import sys
import zipfile

import nbformat
import pytest

from bayes_ex.course import Course
from bayes_ex.gradebook import Gradebook, freshness
from bayes_ex.notebooks.course_modules import KIT_FOLDER
from benchmarks.ordinary import marked
from tests.helpers import (
    bayes_ex,
    copy_of,
    edit,
    hand_in,
    program,
    solved,
    standing_of,
    template_of,
)

LESSON = """
import io
from pathlib import Path

import pandas as pd

from bayes_kit import forms

rivers = pd.read_csv(io.BytesIO(__loader__.get_data(Path(__file__).with_name("geography.csv"))))
totals_form = forms.data_frame("country", "km", key="country")


class Complex(forms.Form):
    @staticmethod
    def to_plain(value):
        return [value.real, value.imag] if isinstance(value, complex) else value

    def read(self, value):
        if not isinstance(value, list):
            raise forms.Unreadable("it is not a complex number")
        return complex(*value)
"""
KEY = '''"""To try the data,
import it first."""
import pandas as pd

from bayes_ex.questions import Function, Part, Value, forms
from bayes_kit.geography import Complex, rivers, totals_form
from keys.tables import some_rivers

SECONDS = 2 * 60

longest = Value("longest", forms.phrase, lambda: rivers.name[rivers.km.idxmax()])
turned = Value("turned", Complex(), lambda: 3 + 4j)
totals = Function(
    "totals",
    totals_form,
    lambda table: table.groupby("country", as_index=False).km.sum(),
    [Part("other rivers", some_rivers)],
    keeps_arguments=1,
)


@totals.mistake("Means for totals")
def _(table):
    """These are the means."""
    return table.groupby("country").km.mean()
'''
TABLES = """
import pandas as pd

def some_rivers(rng):
    return (pd.DataFrame({"country": list("BABA"), "km": rng.uniform(1, 99, 4)}),)
"""
ANSWERS = {
    "longest": ('longest = "Long Water"', "forms.phrase"),
    "turned": ("turned = (4 - 3j) * 1j", "Complex()"),
    "totals": (
        'totals = lambda table: table.groupby("country")[["km"]].sum()',
        'totals_form, example=(rivers,), gives={"country": ["X", "Y"], "km": [30, 5]}',
    ),
}
SETUP = """from bayes_kit import check, forms
from bayes_kit.geography import Complex, rivers, totals_form"""
STUDENTS = {
    "right": {
        "longest": "longest = ' long  WATER'",
        "totals": "def totals(t):\n"
        "    sums = t.groupby('country').km.sum().sort_index(ascending=False)\n"
        "    return sums.rename('KM').reset_index().assign(note='')",
    },
    "wrong": {
        "longest": "longest = 'Short Beck'",
        "turned": "turned = 3 - 4j",
        "totals": "totals = lambda t: t.groupby('country').mean()",
    },
    "unreadable": {"longest": "longest = 1", "turned": "turned = 5", "totals": "totals = len"},
    "untidy": {
        "totals": "def totals(t):\n    t['n'] = 1\n    return t.groupby('country').sum()",
    },
}


@pytest.fixture(scope="module")
def graded(tmp_path_factory):
    root = tmp_path_factory.mktemp("geography")
    bayes_ex(root, "init", ".", "--empty")
    cells = [marked(SETUP, "setup", locked=True)]
    for name, (answer, check) in ANSWERS.items():
        cells += [
            marked(f"### BEGIN SOLUTION\n{answer}\n### END SOLUTION", name, solution=True),
            marked(f'check("{name}", {check})', f"{name}_check", grade=True, locked=True, points=2),
        ]
    kernel = {"kernelspec": {"name": "python3", "display_name": "Python 3", "language": "python"}}
    (root / "source/hw").mkdir()
    for path, text in {
        "source/hw/hw.ipynb": nbformat.writes(
            nbformat.v4.new_notebook(cells=cells, metadata=kernel)
        ),
        "lessons/geography.py": LESSON,
        "lessons/geography.csv": "name,country,km\nLong Water,X,20\nMid,X,10\nShort Beck,Y,5\n",
        "keys/hw.py": KEY,
        "keys/tables.py": TABLES,
    }.items():
        (root / path).write_text(text)
    bayes_ex(root, "build")
    course = Course.open(root)
    template = template_of(course, "hw")
    for student, answers in STUDENTS.items():
        hand_in(course, student, solved(template, **answers), "hw")
    bayes_ex(course, "grade", "hw", "--workers", 1)
    return course


def test_text_tables_and_a_form_of_ones_own_are_judged(graded):
    results = {s: [m.result for m in own.marks] for s, own in standing_of(graded, "hw").items()}
    assert {student: [(r.status, r.score) for r in own] for student, own in results.items()} == {
        "right": [("right", 2)] * 3,
        "wrong": [("wrong", 0)] * 3,
        "unreadable": [("unreadable", 0)] * 3,
        "untidy": [("right", 2), ("right", 2), ("partial", 1)],
    }
    assert results["wrong"][2].mistake == "Means for totals"


def test_the_release_holds_its_own_lesson_and_nothing_of_another_subject(graded):
    held = {path.name for path in (graded.folder("release", "hw") / "bayes_kit").iterdir()}
    kit = {path.name for path in KIT_FOLDER.iterdir()}
    assert held - kit == {"geography.py", "geography.csv", "questions.json"}
    lessons = {path.stem for path in (graded.root / "lessons").iterdir()}
    assert lessons == {"geography", "pictures", "tables"}


def test_the_gradescope_zip_needs_no_course_folder(graded, tmp_path):
    course = copy_of(graded, tmp_path)
    bayes_ex(course, "gradescope", "hw", "--output", packed := tmp_path / "autograder.zip")
    with zipfile.ZipFile(packed) as archive:
        assignment, *_ = pickle.loads(archive.read("assignment.pickle"))
        assert b"pandas==" in archive.read("requirements.txt")
    shutil.rmtree(course.root)
    assert assignment.key().questions["longest"].right == "Long Water"
    assert assignment.limits.seconds == 120


@pytest.mark.parametrize(
    ("path", "is_used"),
    [("lessons/geography.csv", True), ("keys/tables.py", True), ("lessons/pictures.py", False)],
)
def test_an_edit_asks_for_a_regrade_only_where_it_is_used(graded, tmp_path, path, is_used):
    course = copy_of(graded, tmp_path)
    (course.root / path).write_text((course.root / path).read_text() + "\n")
    with Gradebook(course) as book:
        assert bool(freshness.outdated(book, "hw")) == is_used


def test_the_source_notebook_sees_an_edited_lesson_without_a_build(graded, tmp_path):
    course = copy_of(graded, tmp_path)
    (course.root / "lessons/new.py").write_text("print('fresh')")
    code = "import os; os.chdir('source/hw'); import bayes_kit.new"
    assert program(course, sys.executable, "-c", code) == "fresh\n"


@pytest.mark.parametrize("name", ["checks.py", "geography.py"])
def test_an_edit_beside_the_source_is_never_reverted(graded, tmp_path, name):
    course = copy_of(graded, tmp_path)
    path = course.folder("source", "hw") / "bayes_kit" / name
    path.write_text("MINE = 1")
    assert f"bayes_kit/{name} was edited" in bayes_ex(course, "build", fails=True)
    assert path.read_text() == "MINE = 1"


def test_a_bare_build_fails_if_it_leaves_an_assignment_out(graded, tmp_path):
    course = copy_of(graded, tmp_path)
    edit(course.key("hw"), "import pandas as pd", "import not_installed")
    assert "keys/hw.py needs not_installed" in bayes_ex(course, "build", fails=True)
