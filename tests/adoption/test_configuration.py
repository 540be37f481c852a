"""A stock course's configuration means to us what it means to nbgrader."""

import subprocess
import sys

import pytest

from bayes_ex.errors import UserError
from bayes_ex.gradebook import Gradebook
from bayes_ex.gradebook.lateness import Deadlines
from bayes_ex.notebooks.assignment import Assignment, fingerprint, limits
from bayes_ex.notebooks.release import release
from bayes_ex.notebooks.shared_folders import shared_folders
from tests.adoption.courses import stock_course
from tests.helpers import bayes_ex, configure, edit

FILES = {f"source/lab/{name}": "" for name in ("solution.py", "mine.py", "old.pyc")}


def test_append_and_update_start_from_nbgraders_defaults(tmp_path):
    config = (
        "c.CourseDirectory.ignore.append('solution.py')\n"
        "c.Autograde.exclude_overwriting.update({'lab': ['mine.py']})\n"
        "c.BayesEx.assignments.update({'lab': {'seconds': 7}})"
    )
    assignment = Assignment.load(stock_course(tmp_path, config, FILES), "lab", ())
    assert list(assignment.files) == ["mine.py"]
    assert (assignment.editable, assignment.limits.seconds) == (("mine.py",), 7)


def test_a_file_that_the_json_configuration_ignores_is_not_released(tmp_path):
    json = {"nbgrader_config.json": '{"CourseDirectory": {"ignore": ["solution.py"]}}'}
    course = stock_course(tmp_path, "c.CourseDirectory.ignore = []", FILES | json)
    bayes_ex(course, "build")
    released = {path.name for path in course.folder("release", "lab").iterdir()}
    assert released == {"lab.ipynb", "mine.py", "old.pyc"}


def test_a_broken_json_configuration_is_named(tmp_path):
    with pytest.raises(UserError, match=r"nbgrader_config\.json fails with JSONDecodeError"):
        stock_course(tmp_path, files={"nbgrader_config.json": "{"})


def test_old_and_nested_names_count(tmp_path):
    config = (
        "c.NbGrader.submitted_directory = 'inbox'\n"
        "c.Exchange.course_id = 'stat101'\n"
        "c.Autograde.Execute.timeout = 77"
    )
    course = stock_course(tmp_path, config)
    assert course.folder("submitted") == course.root / "inbox"
    assert (course.course_id, limits(course, "lab").seconds) == ("stat101", 77)


def test_opening_a_course_does_not_import_nbgrader(tmp_path):
    stock_course(tmp_path, "c.CourseDirectory.ignore.append('solution.py')")
    code = "import sys, bayes_ex.course as c; c.Course.open(); sys.exit('nbgrader' in sys.modules)"
    subprocess.run([sys.executable, "-c", code], cwd=tmp_path, check=True)


@pytest.mark.parametrize(
    ("plugin", "is_custom"),
    [
        ("'stat101_nbgrader.Late'", True),
        ("__import__('stat101_nbgrader').Late", True),
        ("'nbgrader.plugins.LateSubmissionPlugin'", False),
        ("__import__('nbgrader.plugins').plugins.LateSubmissionPlugin", False),
    ],
)
def test_a_late_plugin_is_nbgraders_only_if_it_is_in_nbgrader(tmp_path, plugin, is_custom):
    files = {"stat101_nbgrader.py": "class Late: pass"}
    course = stock_course(tmp_path, f"c.AssignLatePenalties.plugin_class = {plugin}", files)
    assert not (tmp_path / "__pycache__").exists()
    with Gradebook(course, read_only=True) as book:
        assert Deadlines(book, "lab").foreign_plugin == is_custom


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"schema_version": 3', '"schema_version": 1', "Run `nbgrader update .*source`"),
        ('"grade_id": "test_x"', '"grade_id": "x"', "Duplicate grade id: x"),
    ],
)
def test_faulty_metadata_is_named(tmp_path, old, new, message):
    course = stock_course(tmp_path)
    edit(course.notebooks("lab")[0], old, new)
    with pytest.raises(UserError, match=message):
        release(course, course.notebooks("lab")[0])


@pytest.mark.parametrize("name", [".", "..", "source", "source/lab", "submitted", "link", "gone"])
def test_only_a_folder_of_data_can_be_shared(tmp_path, name):
    files = {"submitted/ann/lab/notes.txt": ""}
    course = stock_course(tmp_path, f"c.BayesEx.shared_folders = [{name!r}]", files)
    (tmp_path / "link").symlink_to("source")
    with pytest.raises(UserError, match="shared_folders names"):
        shared_folders(course, "lab")


def test_sharing_a_folder_asks_for_a_regrade(tmp_path):
    course = stock_course(tmp_path, files={"data/n.txt": "7"})
    shared = configure(course, "c.BayesEx.shared_folders.append('data')")
    assert fingerprint(shared, "lab") != fingerprint(course, "lab")


@pytest.mark.parametrize(
    "config",
    [
        "c.BayesEx.assignments = {'lab': {DUE}}\nc.BayesEx.assignments = {'lab': {'weight': 2}}",
        "c.BayesEx.assignments = {'lab': {DUE}}\nc.BayesEx.assignments = {}",
        "c.BayesEx.assignments = {'lab': {DUE}, 'lab': {'weight': 2}}",
        "c.BayesEx.assignments = {'lab': {DUE}}\nc.BayesEx.assignments['lab'] = {'weight': 2}",
        "c.BayesEx.assignments = {'lab': {DUE}}\nc.BayesEx.assignments.update(lab={'weight': 2})",
    ],
)
def test_a_deadline_that_a_later_line_drops_is_refused(tmp_path, config):
    with pytest.raises(UserError, match=r"sets 'due' for lab on line \d, and a later line drops"):
        stock_course(tmp_path, config.replace("DUE", "'due': '2027-02-01'"))


def test_a_later_line_may_change_a_deadline(tmp_path):
    lines = (f"c.BayesEx.assignments = {{'lab': {{'due': '2027-02-0{n}'}}}}" for n in (1, 2))
    assert stock_course(tmp_path, "\n".join(lines)).setting("lab", "due") == "2027-02-02"
