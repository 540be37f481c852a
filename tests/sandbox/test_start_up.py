import os
import subprocess
import sys

import psutil
import pytest

from bayes_ex.sandbox import Cell, Job, Probe, Sandbox, Setup
from bayes_ex.sandbox.early_servers import head_start
from bayes_ex.sandbox.fork_server import SMALL_CLASS
from bayes_ex.sandbox.libraries import to_rehearse

from .reading import value
from .test_lifetime import DAEMON, is_gone, wait_until

LEAN = Setup({"mine.py": b"ORIGIN = 'second stage'"}, rehearsed=())
WHO = Job([Cell("import os, mine\nfound = os.getppid(), mine.ORIGIN"), Probe("found")])


def started_since(before):
    (server,) = set(psutil.Process().children()) - before
    return server


def server_of(setup):
    with Sandbox(setup) as sandbox:
        server, origin = value(sandbox.run(WHO)[1])
    assert origin == "second stage"
    return server


@pytest.fixture(scope="module")
def lean():
    with Sandbox(LEAN) as sandbox:
        yield sandbox


def test_only_the_first_sandbox_that_it_fits_gets_the_early_server():
    before = set(psutil.Process().children())
    with head_start(LEAN.first_stage):
        early = started_since(before)
        elsewhere = Setup(LEAN.library, hidden=["/nonexistent"], rehearsed=())
        assert server_of(elsewhere) != early.pid
        assert server_of(LEAN) == early.pid
        assert server_of(LEAN) != early.pid
    assert set(psutil.Process().children()) == before


def test_an_early_server_that_nobody_took_is_removed():
    before = set(psutil.Process().children())
    with head_start(LEAN.first_stage):
        early = started_since(before)
        root = early.cwd().removesuffix("/scratch/work")
    assert not early.is_running() and not os.access(root, os.F_OK)


@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
def test_an_early_server_ends_with_the_forked_worker_that_took_it():
    before = set(psutil.Process().children())
    with head_start(LEAN.first_stage):
        early = started_since(before)
        if not (worker := os.fork()):
            try:
                sandbox = Sandbox(LEAN)
                os._exit(value(sandbox.run(WHO)[1])[0] != early.pid)
            finally:
                os._exit(2)
        assert os.waitpid(worker, 0)[1] == 0
        wait_until(lambda: is_gone(early))


@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
def test_nothing_outlives_a_killed_worker_when_the_command_ends_at_once():
    before = set(psutil.Process().children())
    with head_start(LEAN.first_stage):
        early = started_since(before)
        if not (worker := os.fork()):
            try:
                Sandbox(LEAN).run(Job([Cell(DAEMON), Cell("!sleep 60")]))
            finally:
                os._exit(2)
        wait_until(lambda: len(early.children(recursive=True)) >= 3)
        family = early.children(recursive=True)
        psutil.Process(worker).kill()
    os.waitpid(worker, 0)
    assert all(map(is_gone, family))


def test_matplotlib_is_loaded_only_for_code_that_shows_a_sign_of_it(lean):
    assert to_rehearse("import numpy", has_key=False) == ()
    assert to_rehearse("pandas.DataFrame().hist()", has_key=False) == ("matplotlib", "pandas")
    loaded = [Cell("import sys\nfound = 'matplotlib' in sys.modules"), Probe("found")]
    assert value(lean.run(Job(loaded))[1]) is False
    assert value(lean.run(Job(loaded, {"helper.py": b"import matplotlib"}))[1]) is True


@pytest.mark.parametrize(
    "start",
    [
        "import matplotlib; matplotlib.use('TkAgg'); import matplotlib.pyplot as plt",
        "plt = __import__('importlib').import_module('mat' + 'plotlib.pyplot')",
    ],
    ids=["plainly", "through another library"],
)
def test_a_student_may_draw_where_the_assignment_does_not(lean, start):
    steps = [Cell(start), Cell("plt.plot([1, 2]);"), Cell("plt.plot([2, 1]);", is_test=True)]
    _, *drawn = lean.run(Job(steps))
    for cell in drawn:
        assert not cell.raised
        assert ["image/png" in output["data"] for output in cell.outputs] == [True]


def test_a_picture_is_the_same_before_and_after_the_server_rehearses_drawing():
    style = "import matplotlib.pyplot as plt; plt.rc('font', size=20, family='no such font')"
    job = Job([Cell("plt = __import__('pylab'); plt.plot([1, 2]); plt.title(plt.gcf().number);")])
    with Sandbox(Setup(warm_up=style, rehearsed=("matplotlib",))) as sandbox:
        before = sandbox.run(job)
        for _ in range(SMALL_CLASS):
            sandbox.run(Job([Cell("pass")]))
        assert sandbox.run(job) == before and "image/png" in before[0].outputs[-1]["data"]


def test_a_grader_that_runs_optimised_still_checks_asserts():
    code = (
        "from bayes_ex.sandbox import *\n"
        "with Sandbox(Setup(rehearsed=())) as sandbox:\n"
        "    print(sandbox.run(Job([Cell('assert 1 == 2', is_test=True)]))[0].raised.kind)"
    )
    ran = subprocess.run([sys.executable, "-O", "-c", code], capture_output=True, text=True)
    assert ran.stdout == "AssertionError\n"
