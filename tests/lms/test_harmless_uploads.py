"""An upload is on a scale that we understood, and students' data stays where it belongs."""

import io
import shutil
import subprocess
import zipfile
from pathlib import Path

import nbformat
import pytest

from bayes_ex.gradebook import Gradebook
from bayes_ex.gradebook.migrations import MIGRATIONS
from bayes_ex.lms.feedback_formats import as_notebook
from bayes_ex.pages.markup import message
from bayes_ex.terminal import suggest
from tests.lms.samples import BLACKBOARD, BRIGHTSPACE, CANVAS, MOODLE, SAMPLES, moodle, worksheet

ON_TIME, LATE = '"Friday, 5 March 2027, 5:00 PM"', '"Monday, 8 March 2027, 10:00 AM"'


def graded(week, sample):
    week.collect(sample.files)
    week.grade()


@pytest.mark.parametrize("display", ["Percentage", "Letter", "Complete/Incomplete"])
def test_a_blackboard_column_that_shows_no_score_is_refused(week, display):
    graded(week, BLACKBOARD)
    for options in ([], ["--points", 40]):
        written, said = week.fill(BLACKBOARD.blank.replace("Score", display), *options, fails=True)
        assert not written
        assert "primary display to Score" in said


def test_blackboards_other_headers(week):
    graded(week, BLACKBOARD)
    for bracket in ("up to 40 Score", "40"):
        sheet = BLACKBOARD.sheet.replace("40 Score", bracket)
        assert week.fill(sheet.format("", "", ""))[0] == sheet.format(34, 24, 0)
    unknown = BLACKBOARD.blank.replace("Score", "Prozentsatz")
    assert "'40 Prozentsatz'" in week.fill(unknown.encode(), fails=True)[1]


@pytest.mark.parametrize("title", ["Scale", "Maximum Grade"])
def test_a_moodle_scale_is_refused(week, title):
    graded(week, MOODLE)
    sheet = MOODLE.blank.replace("Maximum Grade", title).replace("100.00", '"0\n1\n2\n3"')
    for options in ([], ["--points", 3]):
        assert "on a scale" in week.fill(sheet, *options, fails=True)[1]


def test_a_locked_moodle_row_is_named_and_left_out(week):
    graded(week, MOODLE)
    sheet = MOODLE.sheet.replace("Maximum Grade", "Maximum Grade,Grade can be changed")
    sheet = sheet.replace("100.00", "100.00,Yes").replace("Yes", "No", 1)
    written, said = week.fill(sheet.format("", "", ""))
    assert written == sheet.format("", 60, 0)
    assert "with 2 scores" in said
    assert "cannot be changed (unlock it):\n  Simulated Ñandú" in said


def test_a_moodle_override_of_the_due_date_is_adopted(week):
    def sheet(due):
        return (
            "Identifier,Full name,Due date,Grade,Maximum Grade,Last modified (submission)\n"
            f"Participant 1,Simulated Emu,{due},,20,{LATE}\n"
            f"Participant 2,Simulated Moa,{ON_TIME},,20,{LATE}\n"
        )

    week.configure(due="2027-03-05 17:00", time_zone="UTC", late_per_day=0.1)
    files = {moodle("Simulated Emu", 1): 10, moodle("Simulated Moa", 2): 10}
    week.collect(files, roster=sheet(ON_TIME))
    week.grade()
    overridden = sheet('"Tuesday, 9 March 2027, 5:00 PM"')
    written, said = week.fill(overridden.encode())
    assert written.decode().splitlines()[1:] == ["Participant 2,Simulated Moa,7"]
    assert "newer extension" in said
    assert week.collect(files, roster=overridden).count("deadline extended") == 1
    assert week.scores() == {"simulated-emu": 10, "simulated-moa": 7}


@pytest.mark.parametrize(
    ("sample", "old", "new"),
    [
        (CANVAS, "    Points Possible,,,,,10.00,50.00,(read only)\n", ""),
        (CANVAS, "Points Possible", "Punkte"),
        (CANVAS, "10.00", "0.00"),
        (MOODLE, "Maximum Grade", "Most"),
        (BLACKBOARD, " [Total Pts: 40 Score]", ""),
        (BRIGHTSPACE, " <Numeric MaxPoints:20 Weight:5>", ""),
    ],
)
def test_a_sheet_that_does_not_give_its_points_needs_them(week, sample, old, new):
    graded(week, sample)
    sheet = sample.blank.replace(old, new).encode()
    written, said = week.fill(sheet, fails=True)
    assert not written
    assert "--points" in said
    assert b",170" in week.fill(sheet, "--points", 200)[0]


def two_weeks(week):
    for number, assignment in enumerate(("ps1", "ps2"), 1):
        week.collect({moodle("Simulated Emu", number): 5 * number}, assignment=assignment)
        week.grade(assignment)


def test_a_name_alone_gives_no_course_total_until_a_roster_shows_one_holder(week):
    two_weeks(week)
    assert week.table()["simulated-emu"]["total"] == ""
    assert "--roster" in week.run("export")
    week.collect({moodle("Simulated Emu", 1): 5}, roster=worksheet((1, "Simulated Emu", "a", "")))
    assert week.table()["simulated-emu"]["total"] == "15"


def test_the_upgrade_finds_weeks_that_were_already_joined_by_name(week):
    two_weeks(week)
    week.collect({moodle("Simulated Moa", 3): 1})
    with Gradebook(week.course) as book:
        for table in ("bx_void", "bx_void_grade", "bx_named_only"):
            book.run(f"DROP TABLE {table}")
        book.db.executescript(MIGRATIONS[3].read_text())
    assert week.ask("SELECT * FROM bx_named_only") == [("simulated-emu",)]


def test_a_roster_that_shows_two_holders_gives_the_joined_weeks_no_total(week):
    two_weeks(week)
    both = worksheet((1, "Simulated Emu", "a", ""), (3, "Simulated Emu", "b", ""))
    week.collect({moodle("Simulated Emu", 1): 5}, roster=both)
    assert week.table()["simulated-emu"]["total"] == ""


def test_canvas_feedback_opens_under_the_name_of_the_students_file(week):
    packed = week.zip({"ps1.ipynb": 4}).read_bytes()
    week.collect(
        {
            "emu_40117_880231_ps1.ipynb": 17,
            "emu_40117_880232_notes.pdf": "%PDF",
            "moa_40152_880377_work.zip": packed,
        }
    )
    week.run("grade", "ps1", "--workers", 1)
    week.fill(CANVAS.blank)
    files = week.feedback()
    assert set(files) == {"emu_40117_880231_feedback.ipynb", "moa_40152_880377_feedback.zip"}
    notebook = nbformat.reads(files["emu_40117_880231_feedback.ipynb"].decode(), 4)
    nbformat.validate(notebook)
    assert '<span class="score">17</span>' in notebook.cells[0].source
    inner = zipfile.ZipFile(io.BytesIO(files["moa_40152_880377_feedback.zip"]))
    assert b'<span class="score">4</span>' in inner.read("ps1-feedback.html")


def test_feedback_as_a_notebook_keeps_mathematics_and_dollars_apart():
    page = f"<main>{message('$a<b$')}<pre>$1\n\n$2</pre></main>"
    source = nbformat.reads(as_notebook({"ps1": page.encode()}).decode(), 4).cells[0].source
    assert r"$a\lt b$" in source
    assert source.count("$") == 2
    assert "\n" not in source


@pytest.mark.parametrize("place", ["clone", "init"])
def test_git_takes_no_students_data(course, tmp_path, place):
    ignored = (Path(__file__).parents[2] if place == "clone" else course.root) / ".gitignore"
    shutil.copy(ignored, tmp_path)
    private = ["submissions.zip", "sheet.csv", "upload.csv", "upload-feedback.zip", "week/gc.xls"]
    private += [
        f"week/{name}" for s in SAMPLES.values() for name in s.files if name != "index.html"
    ]
    private += ["submitted/a/ps1/ps1.ipynb", "gradebook.db", "source/ps1/bayes_kit/checks.py"]
    kept = [".gitignore", "keys/ps1.py", "source/ps1/data.csv", "source/ps1/ps1.ipynb"]
    for name in (*private, *kept[1:]):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).touch()
    for command in (["init"], ["add", "-A"], ["ls-files"]):
        ran = subprocess.run(["git", *command], cwd=tmp_path, capture_output=True, check=True)
    assert ran.stdout.decode().split() == kept


def test_swapped_folders_and_dotted_ids_are_named(week):
    week.hand_in("ps1", 3, assignment="bo")
    week.hand_in(".al", 4)
    week.hand_in("cy", 5)
    said = week.run("grade", "ps1", "--workers", 1, fails=True)
    assert "Not graded: submitted/.al/ps1, submitted/ps1/bo." in said
    assert "submitted/ps1/bo" in week.run("export", "ps1")
    assert week.scores()["cy"] == 5


@pytest.mark.parametrize("wrapper", ["", "Exercise 1/Abgaben/"])
def test_an_archive_with_a_folder_for_each_student(week, wrapper):
    week.hand_in("sn1", 1, assignment="ps2")
    week.grade("ps2")
    files = {"sn1/ps1.ipynb": 17, "S0092/work/ps_1_2_final.ipynb": 12, "Emu_Sim_7/ps1.ipynb": 3}
    files = {wrapper + name: mark for name, mark in files.items()} | {"list.xlsx": "x"}
    assert "list.xlsx is not named as" in week.collect(files)
    assert week.submitted() == {"sn1": 17, "S0092": 12, "Emu_Sim_7": 3}
    assert "3 unchanged" in week.collect(files)
    week.grade()
    assert week.fill(CANVAS.blank)[0] == CANVAS.sheet.format(8.5, 6, "")


def test_one_students_own_zip_is_no_class(week):
    assert "several students" in week.collect(
        {"ps1/ps1.ipynb": 1, "ps1/data/a.csv": "1"}, fails=True
    )


def test_ps1_and_ps10_are_never_confused(week):
    shutil.copytree(week.root / "source/ps1", week.root / "source/ps10")
    assert week.course.assignments == ["ps1", "ps2", "ps10"]
    assert suggest("ps1", ["ps10_a", "ps11_a", "ps1_bayes_rule"]) == "Did you mean ps1_bayes_rule?"
    assert suggest("ps10", ["ps1", "ps10_regression"]) == "Did you mean ps10_regression?"
    graded(week, CANVAS)
    week.collect(CANVAS.files, "--force", assignment="ps10")
    week.grade("ps10")
    for name, title in (("ps1", b"PS 1 (5521)"), ("ps10", b"PS 10 (5530)")):
        upload = week.fill(CANVAS.blank.encode(), assignment=name)[0]
        assert upload.splitlines()[0].endswith(b"Section," + title)
    assert "Give --column" in week.fill(CANVAS.blank.replace("PS 1 ", "Quiz "), fails=True)[1]
