import gc
import signal
import tarfile
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from bayes_ex.course import Course
from tests.helpers import bayes_ex, configure, copy_of

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=60,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("seeded")

# A shell's background job ignores Ctrl-C, and so would the commands that tests interrupt.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.hookimpl(wrapper=True)
def pytest_collection():
    """What collection imports stays for good, so the garbage collector need never search it."""
    gc.disable()
    try:
        return (yield)
    finally:
        gc.freeze()
        gc.enable()


@pytest.fixture(scope="session")
def new_course(tmp_path_factory):
    """Copies a course fresh from `init`, with only the named assignments, into a new folder.

    Unless it is `personal`, everyone has the default numbers, and a notebook needs no id.
    """
    from bayes_ex.authoring.new_course import start_course
    from bayes_ex.authoring.releases import release_all

    made = {}

    def start(only, personal):
        course = start_course(tmp_path_factory.mktemp("pristine") / "course", only)
        if not personal:
            course = configure(course, "c.BayesEx.personal = False")
            assert not release_all(course)
        return course

    def copy(only="ps1_bayes_rule", personal=False):
        if (only, personal) not in made:
            made[only, personal] = start(only, personal)
        return copy_of(made[only, personal], tmp_path_factory.mktemp("copy"))

    return copy


@pytest.fixture
def course(new_course):
    return new_course()


@pytest.fixture(scope="session")
def graded_once(new_course):
    course = new_course()
    bayes_ex(course, "simulate", "ps1_bayes_rule", "--students", "12")
    bayes_ex(course, "grade", "ps1_bayes_rule", "--workers", "1")
    return course


@pytest.fixture
def graded(graded_once, tmp_path):
    """A copy of a course in which simulated0001 to simulated0012 are graded on ps1."""
    return copy_of(graded_once, tmp_path)


@pytest.fixture
def format_1(tmp_path):
    """A course as the first release left it. fixtures/make_format_1.py says what is in it."""
    with tarfile.open(Path(__file__).with_name("fixtures") / "format_1.tar.xz") as archive:
        archive.extractall(tmp_path, filter="data")
    return Course.open(tmp_path / "course")
