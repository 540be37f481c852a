"""`init` as a user runs it, with its assignments released side by side."""

from bayes_ex.authoring.bundled_course import bundled_assignments, bundled_files
from bayes_ex.course import Course
from bayes_ex.gradebook import Gradebook, assignments
from bayes_ex.notebooks.assignment import source_fingerprint
from tests.helpers import program


def test_every_assignment_is_registered_and_released_with_its_data(course):
    program(course, "bayes-ex", "init", "whole/course")
    whole = Course.open(course.root / "whole/course")
    assert whole.assignments == bundled_assignments()
    with Gradebook(whole) as book:
        for name in whole.assignments:
            assert assignments.registered_fingerprint(book, name) == source_fingerprint(whole, name)
            assert (whole.folder("release", name) / f"{name}.ipynb").exists()
    for recipe in whole.root.glob("*/*.toml"):
        assert recipe.with_suffix(".csv").exists()


def test_the_bundled_assignments_use_every_bundled_module():
    names = bundled_assignments()
    used = bundled_files(names[:1]) | bundled_files(names[1:])
    assert used.keys() == bundled_files(names).keys()
