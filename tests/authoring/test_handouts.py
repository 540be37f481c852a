"""The zip, the self-contained notebook and the practice notebook, and `bayes-ex new`."""

import base64
import io
import json
import re
import subprocess
import sys
import zipfile

import nbformat
import pytest

from bayes_ex.authoring import leak_checks
from bayes_ex.authoring.handouts import as_file
from bayes_ex.authoring.new_course import start_course
from bayes_ex.authoring.recorded_results import RecordedResults
from bayes_ex.authoring.releases import Release
from bayes_ex.course import Course
from bayes_ex.gradebook import Gradebook
from bayes_ex.kit import forms
from bayes_ex.kit.identity import PRACTICE_VERSION, Identity, numbers_of
from bayes_ex.kit.recorded import general_slips
from bayes_ex.notebooks.assembly import model_answers
from bayes_ex.notebooks.assignment_numbers import AssignmentNumbers
from bayes_ex.notebooks.kit_cell import NAME, is_practice, kit_cell, without_kit
from bayes_ex.notebooks.self_check import check_options
from bayes_ex.questions import Attempt, Choice, Value
from benchmarks import fairness
from tests.helpers import PS1, bayes_ex, hand_in, standing_of, template_of

WEEK = "week-1"
# This stands in for Run All, in a Python that has the notebook and no course.
RUN_ALL = """
import json, sys
from IPython.core.interactiveshell import InteractiveShell
shell = InteractiveShell.instance(colors="nocolor")
for cell in json.load(open(sys.argv[1], encoding="utf-8"))["cells"]:
    if cell["cell_type"] == "code":
        ran = shell.run_cell("".join(cell["source"]), store_history=True)
        assert ran.success or "raises-exception" in cell["metadata"].get("tags", ())
assert "bayes_ex" not in sys.modules
"""


@pytest.fixture(scope="module")
def started(tmp_path_factory):
    root = start_course(tmp_path_factory.mktemp("new") / "course", "").root
    assert f"bayes-ex build {WEEK}" in bayes_ex(root, "new", WEEK)
    assert (root / "source" / WEEK / "bayes_kit" / "checks.py").exists()
    (root / "source" / WEEK / "stops.csv").write_text("stop\nmarket\n")
    assert f"handouts/{WEEK}.zip" in bayes_ex(root, "build", WEEK)
    return Course.open(root)


def handout(course, name):
    return nbformat.read(course.root / "handouts" / f"{name}.ipynb", 4)


def packed(notebook):
    archive = base64.b64decode(re.search(rf'{NAME}\("(.*)"\)', notebook.cells[0].source)[1])
    with zipfile.ZipFile(io.BytesIO(archive)) as opened:
        return {name: opened.read(name) for name in opened.namelist()}


def answered(notebook, answers):
    for cell in notebook.cells:
        cell.source = answers.get(cell.metadata.get("nbgrader", {}).get("grade_id"), cell.source)
    return notebook


def run_all(folder, name, notebook):
    (folder / name).write_bytes(as_file(notebook))
    command = [sys.executable, "-c", RUN_ALL, name]
    ran = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    assert not ran.returncode, ran.stdout + ran.stderr
    return " ".join(ran.stdout.split())


def as_colab_saves(notebook):
    cells = [
        {name: cell[name] for name in cell if name != "id"}
        | {"metadata": {**cell.metadata, "id": cell.id, "outputId": "0"}}
        for cell in notebook.cells
    ]
    metadata = {"colab": {"provenance": []}, "kernelspec": {"name": "python3"}}
    return as_file({"cells": cells, "metadata": metadata, "nbformat": 4, "nbformat_minor": 0})


@pytest.mark.parametrize("name", [WEEK, "Week-1", "../out", "a.b", "two words"])
def test_new_refuses_a_name_that_is_taken_or_unfit(started, name):
    told = bayes_ex(started, "new", name, fails=True)
    assert "exists already" in told or "cannot name" in told
    assert Course.open(started.root).assignments == [WEEK]


def test_the_zip_and_the_folded_cell_hold_the_release_and_no_answer(course):
    with Gradebook(course) as book:
        Release.read(course, PS1).write(book, with_practice=True)
    folder = course.folder("release", PS1)
    release = {p.relative_to(folder).as_posix(): p.read_bytes() for p in folder.rglob("*.*")}
    with zipfile.ZipFile(course.root / "handouts" / f"{PS1}.zip") as archive:
        assert {n.removeprefix(f"{PS1}/"): archive.read(n) for n in archive.namelist()} == release
    whole, practice = handout(course, PS1), handout(course, f"{PS1}_practice")
    assert whole.cells[1:] == nbformat.reads(release.pop(f"{PS1}.ipynb"), 4).cells
    assert packed(whole) == release
    for notebook in (whole, practice):
        nbformat.validate(notebook)
        text = "\n".join(cell.source for cell in notebook.cells).encode()
        assert not list(leak_checks.leaks(template_of(course), packed(notebook) | {"": text}))
    assert "/handouts/" in (course.root / ".gitignore").read_text().split()


def test_the_notebook_runs_alone_and_the_summary_sees_what_was_saved(started, tmp_path):
    answers = {
        "me": 'me = "s1"',
        "speed": "speed = len(open('stops.csv').read())",
        "spread": "def spread(times):\n    print('got', times)\n    return max(times)",
        "simulate_waits": "def simulate_waits(gap size): pass",
    }
    notebook = answered(handout(started, WEEK), answers)
    notebook.cells.insert(-1, nbformat.v4.new_markdown_cell("Long gaps catch more people."))
    notebook.cells.append(next(c for c in notebook.cells if c.source == answers["speed"]))
    told = run_all(tmp_path, "mine.ipynb", notebook)
    assert "✓ `speed` has the right form" in told
    assert "`spread` printed: got [12, 15, 21]" in told
    assert "A common mistake gives just that: The longest time alone. A spread is" in told
    assert "Written, for a TA to mark (2 points): why_longer" in told
    assert "This is about mine.ipynb" in told
    assert "The cell `speed` is there more than once" in told


def test_each_practice_check_gives_the_verdict_and_the_cause(started, tmp_path):
    notebook = handout(started, f"{WEEK}_practice")
    assert not any("nbgrader" in c.metadata or "points)" in c.source for c in notebook.cells)
    checks = [cell.source for cell in notebook.cells if cell.source.startswith("practice.check")]
    speed, spread = checks
    tries = {
        f"speed = given.trip.km / given.trip.minutes\n{speed}": "Per minute, not per hour",
        f"speed = str(given.trip.km / given.trip.minutes * 60)\n{speed}": "Text for a number",
        f"speed = 1000\n{speed}": "It is too large",
        f"speed = round(given.trip.km / given.trip.minutes * 60, 3)\n{speed}": "✓ `speed` is right",
        f"def spread(t): return t[-1] - t[0]\n{spread}": "be the longest. Try: spread([35,",
        f"def spread(t): return length(t)\n{spread}": "A name from R",
        f"def spread(t): return np.ptp(t)\n{spread}": "right on every practice input (4 tried)",
    }
    for code in (*tries, "practice.summary()"):
        tags = {"tags": ["raises-exception"]}
        notebook.cells.append(nbformat.v4.new_code_cell(f"print('NEXT')\n{code}", metadata=tags))
    start, *told, summary = run_all(tmp_path, "practice.ipynb", notebook).split("NEXT")
    assert "Your numbers:" in start
    assert "Your id comes first" not in start
    assert [text for text, said in zip(tries.values(), told, strict=True) if text not in said] == []
    assert "Right: speed, spread" in summary


def test_every_handout_is_graded_alike_and_practice_is_flagged(started):
    template = template_of(started, WEEK)

    def answers(student):
        own = "speed = given.trip.km / given.trip.minutes * 60"
        return model_answers(template) | {"me": f"me = {student!r}", "speed": own}

    released = nbformat.read(started.folder("release", WEEK) / f"{WEEK}.ipynb", 4)
    practice = as_file(handout(started, f"{WEEK}_practice"))
    rigged = answered(handout(started, WEEK), answers("rigged"))
    rigged.cells[0].source = rigged.cells[0].source.replace('print("✓ Ready.")', "1 / 0")
    work = {
        "zip": as_file(answered(released, answers("zip"))),
        "whole": as_file(answered(handout(started, WEEK), answers("whole"))),
        "colab": as_colab_saves(answered(handout(started, WEEK), answers("colab"))),
        "rigged": as_file(rigged),
        "practice": practice,
    }
    for student, content in work.items():
        hand_in(started, student, content, WEEK)
    hand_in(started, "whole", practice, WEEK, f"{WEEK}_practice.ipynb")
    bayes_ex(started, "grade", WEEK, "--workers", "1")
    standings = standing_of(started, WEEK)
    assert "is the practice notebook" in str(standings.pop("practice").open_flags)
    for student, standing in standings.items():
        assert sum(mark.score or 0 for mark in standing.marks) == 8
        assert not standing.open_flags
        assert not standing.notebooks[0].repairs
        for step in ("autograded", "feedback"):
            (page,) = started.folder(step, WEEK, student).glob(f"{WEEK}.*")
            assert NAME not in page.read_text()


@pytest.mark.parametrize(
    ("right", "given", "told"),
    [(0.2314, 0.769, "The opposite event"), (0.2314, 23.14, "A percentage"), (0.25, 0.75, "")],
)
def test_a_slip_of_arithmetic_is_named_unless_it_may_be_chance(right, given, told):
    record = {"cases": [{"right": right}], "tolerance": (6e-4, 0)}
    found = "".join(general_slips(record, forms.probability, [given]))
    assert found.strip().partition(".")[0] == told


def test_only_the_kits_check_is_read_as_a_self_check():
    code = 'sanity_check(example=1)\ncheck("x", forms.number, example=(np.sqrt(n),))'
    assert check_options(code, ("example",), {"n": 4}) == {"example": (2,)}


def test_what_a_student_adds_to_the_folded_cell_stays():
    source = kit_cell(b"PK").get("source")
    reformatted = source.replace('("UEs=")', "(\n    'UEs=',\n)")
    assert without_kit(source) == without_kit(reformatted) == ""
    assert without_kit(f"import math\n{source}\nx = 1").split() == ["import", "math", "x", "=", "1"]


def test_a_practice_check_pasted_into_the_marked_notebook_does_not_make_it_practice():
    pasted = ["practice.start()", 'practice.check("a", form)', 'practice.check("b", form)']
    assert is_practice(pasted)
    assert not is_practice([*pasted, "summary()"])


@pytest.mark.parametrize("name", Course.open(fairness.ROOT).assignments)
def test_no_recorded_result_gives_away_what_is_marked(name):
    assignment = fairness.load(name)
    key, (template,) = assignment.key(), assignment.templates
    results = RecordedResults(assignment, template, key)
    practice, examples = results.practice(), results.examples()
    text = json.dumps([practice, examples], ensure_ascii=False).replace("\\n", "\n").encode()
    assert not list(leak_checks.leaks(template, {"": text}))
    assert all(key.questions[each].is_called for each in examples)
    values = [q for q in key.questions.values() if isinstance(q, Value) and not q.through]
    for question in (q for q in values if q.name in practice):
        assert question.personal
        assert not isinstance(question, Choice)
        with numbers_of(Identity()):
            right = Attempt(practice[question.name]["cases"][0]["right"])
            assert question.fault(question.cases(0)[0], right)
    records = [*practice.values(), *examples.values()]
    shown = [case["right"] for record in records for case in record.get("cases", ())]
    shown += [each for record in records for m in record["mistakes"] for each in m["gives"]]
    for question in (q for q in values if not (q.verify or isinstance(q, Choice))):
        with numbers_of(Identity()):
            assert all(question.fault(question.cases(0)[0], Attempt(each)) for each in shown)
    numbers = AssignmentNumbers.of(template.cells, assignment.modules, lambda: key)
    for group in numbers.groups.values() if numbers else ():
        with numbers_of(practised := Identity(version=PRACTICE_VERSION)):
            own = group.as_dict()
        for student in range(10):
            with numbers_of(theirs := Identity("term", str(student))):
                assert any(repr(own[k]) != repr(v) for k, v in group.as_dict().items())
            assert theirs.drawn != practised.drawn


def test_no_student_gets_the_practice_numbers_even_where_there_are_few(course):
    numbers = AssignmentNumbers.of(
        template_of(course).cells, fairness.load(PS1).modules, lambda: None
    )
    rates = set()
    for student in range(400):
        with numbers_of(Identity("term", str(student))):
            rates.add(numbers.groups["outbreak"].base_rate)
    with numbers_of(Identity(version=PRACTICE_VERSION)):
        assert numbers.groups["outbreak"].base_rate not in rates
    assert len(rates) > 20


def test_a_value_is_practised_although_an_early_version_repeats_the_practice_numbers():
    assignment = fairness.load("ps2_marbles")
    results = RecordedResults(assignment, assignment.templates[0], assignment.key())
    assert "all_paths" in results.practice()


def test_run_all_passes_a_broken_picture_and_the_summary_names_a_plot_that_raises(
    started, tmp_path
):
    answers = {
        "me": 'me = "s1"',
        "spread": "def spread(times:",
        "trip_numbers": "print(spread)",  # as a picture that is passed the function
        "why_longer": "1 / 0",
    }
    notebook = answered(handout(started, WEEK), answers)
    plot = notebook.cells[-2]
    plot.cell_type, plot.metadata.tags = "code", ["raises-exception"]
    assert "the cell raises an error (2 points): why_longer" in run_all(
        tmp_path, "a.ipynb", notebook
    )
