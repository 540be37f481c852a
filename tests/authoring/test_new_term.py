"""`new-term` carries the teaching material on, and leaves the students behind."""

import pytest

from bayes_ex.course import Course
from bayes_ex.gradebook import Gradebook
from bayes_ex.gradebook.lateness import Deadlines
from bayes_ex.workflow.confinement import hidden_folders
from bayes_ex.workflow.secret import read_secret
from tests.helpers import PS1, bayes_ex, configure, contents


def due(course):
    with Gradebook(course) as book:
        policy = Deadlines(book, PS1).policy
    return policy.show(policy.due)


def test_two_terms_on(graded, tmp_path):
    old = configure(
        graded,
        'c.BayesEx.time_zone = "Europe/London"',
        f'c.BayesEx.assignments = {{"{PS1}": {{"due": "1 Feb 2027 5pm"}}}}',
    )
    (old.root / "grades.csv").write_text("simulated0001")
    before = contents(old)
    bayes_ex(old, "new-term", tmp_path / "summer", "--weeks", 20)
    assert contents(old) == before
    new = Course.open(tmp_path / "summer")
    assert due(new) == "Mon 21 Jun 2027, 17:00 BST"
    assert new.setting(PS1, "due") == "2027-06-21 17:00"
    assert not any(b"simulated0001" in (data or b"") for data in contents(new).values())
    assert read_secret(new) != read_secret(old)
    assert new.course_id == "summer"
    assert (new.folder("release", PS1) / f"{PS1}.ipynb").exists()
    bayes_ex(new, "new-term", tmp_path / "next")
    last = Course.open(tmp_path / "next")
    assert due(last) == "Mon 19 Jun 2028, 17:00 BST"
    assert len({each.setting(PS1, "term") for each in (old, new, last)}) == 3
    assert [path.resolve() for path in last.earlier_terms] == [old.root, new.root]
    assert {str(old.root), str(new.root)} <= set(hidden_folders(last))


def test_a_computed_date_is_moved_in_the_gradebook(course, tmp_path):
    configure(course, 'c.BayesEx.due = "2027-02-01" + " 17:00 UTC"')
    assert "Change one of them" in bayes_ex(course, "new-term", tmp_path / "next")
    assert due(Course.open(tmp_path / "next")) == "Mon 31 Jan 2028, 17:00 UTC"


@pytest.mark.parametrize("setting", ["root = '{}'", "db_url = 'sqlite:///{}/gradebook.db'"])
def test_two_terms_never_share_a_gradebook(course, tmp_path, setting):
    configure(course, f"c.CourseDirectory.{setting.format(course.root)}")
    assert "would share" in bayes_ex(course, "new-term", tmp_path / "next", fails=True)
    assert not (tmp_path / "next").exists()


def test_a_folder_in_use_is_refused(course):
    assert "not empty" in bayes_ex(course, "new-term", ".", fails=True)
    assert "inside" in bayes_ex(course, "new-term", "source/next", fails=True)
