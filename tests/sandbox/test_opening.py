"""The server runs an assignment's first cells once, but only if that changes nothing."""

import json
import os
import subprocess
import sys
from dataclasses import replace

import pytest

from bayes_ex.grading.sandbox_setup import LARGE_DATA, sandbox_setup
from bayes_ex.limits import Limits
from bayes_ex.notebooks.assignment import Assignment
from bayes_ex.notebooks.template import SourceCell, Template
from bayes_ex.sandbox import Cell, Job, Opening, Probe, Setup

FILES = {"data.txt": b"1 2 3"}
LOAD = Cell(
    "import os\nwith open('data.txt') as file:\n    rows = file.read().split()\n"
    "loaded_by = os.getpid()\nprint(len(rows))",
    is_locked=True,
)
CHANGE = Cell("rows.append(open('data.txt').read()); open('data.txt', 'w').write('spoilt')")
SEEN = [Cell("seen = [rows, loaded_by == os.getpid()]"), Probe("seen")]


def test_children_start_after_the_opening_and_share_nothing(cold_sandbox):
    with cold_sandbox(Setup(opening=Opening([LOAD], FILES, Limits()))) as sandbox:
        for _ in range(2):
            first, *_, seen = sandbox.run(Job([LOAD, CHANGE, *SEEN], FILES))
            assert first.outputs[0]["text"] == "3\n"
            assert seen.replies[0].value == [["1", "2", "3", "1 2 3"], False]
        *_, seen = sandbox.run(Job([LOAD, Cell("os._exit(1)"), *SEEN], FILES))
        assert seen.replies[0].value == [["1", "2", "3"], False]
        *_, seen = sandbox.run(Job([LOAD, *SEEN], {"data.txt": b"7"}))
        assert seen.replies[0].value == [["7"], True]


def test_nothing_that_a_child_does_to_the_data_reaches_the_next(cold_sandbox):
    files = FILES | {"empty.txt": b""}
    changes = [
        "was = os.stat('data.txt'); open('data.txt', 'w').write('4 5 6')\n"
        "os.utime('data.txt', ns=(was.st_atime_ns, was.st_mtime_ns))",
        "open('data.txt', 'w').write('1 2')",
        "open('empty.txt', 'a').write('more')",
        "os.chmod('data.txt', 0o400)",
        "os.utime('data.txt', (5, 5))",
        "file = open('data.txt', 'a'); os.remove('data.txt'); file.write('4'); file.flush()",
    ]
    look = Cell(
        "status = os.stat('data.txt')\n"
        "seen = [open(name).read() for name in ('data.txt', 'empty.txt')]\n"
        "seen += [status.st_mode & 0o200, status.st_mtime > 5, loaded_by == os.getpid()]"
    )
    with cold_sandbox(Setup(opening=Opening([LOAD], files, Limits()))) as sandbox:
        for change in changes:
            assert not sandbox.run(Job([LOAD, Cell(change)], files))[-1].raised
            seen = sandbox.run(Job([LOAD, look, Probe("seen")], files))[-1]
            assert seen.replies[0].value == ["1 2 3", "", 0o200, True, False]


def test_data_that_is_deleted_and_still_written_to_counts_against_the_disk(cold_sandbox):
    limits, files = Limits(disk_mb=2), FILES | {"other.txt": b"4"}
    fill = Cell(
        "kept = [open(name, 'ab', 0) for name in ('data.txt', 'other.txt')]\n"
        "for file in kept:\n    os.remove(file.name); file.write(bytes(1_500_000))"
    )
    with cold_sandbox(Setup(opening=Opening([LOAD], files, limits))) as sandbox:
        assert "2 MB to disk" in sandbox.run(Job([LOAD, fill], files, limits=limits))[-1].stopped


def test_an_opening_that_draws_random_numbers_is_run_by_each_child(cold_sandbox):
    draw = Cell("import numpy as np\nx = np.random.default_rng().random()", is_locked=True)
    with cold_sandbox(Setup(opening=Opening([draw], {}, Limits()))) as sandbox:
        jobs = (Job([draw, Probe("x")], seed=seed) for seed in (1, 2, 1))
        one, two, again = (sandbox.run(job)[-1].replies[0].value for job in jobs)
    assert one == again != two


@pytest.mark.parametrize(
    "changed",
    [
        {"steps": [CHANGE, LOAD]},
        {"steps": [replace(LOAD, is_locked=False)]},
        {"files": {}},
        {"files": FILES | {"pandas.py": b""}},
        {"limits": Limits(seconds=1)},
    ],
)
def test_a_job_that_differs_does_not_fit(changed):
    opening, job = Opening([LOAD], FILES, Limits()), Job([LOAD], FILES | {"own.png": b""})
    assert opening.fits(job)
    assert not opening.fits(replace(job, **changed))


GUARDED = """
import json, os, random, sys, numpy as np
from pathlib import Path
from bayes_ex.limits import Limits
from bayes_ex.sandbox.child.opening_guard import NotRepeatable, repeatable
from bayes_ex.sandbox.folders import SandboxFolders
folders, passed = SandboxFolders(Path(sys.argv[1]), {}), []
folders.work.mkdir(parents=True)
os.chdir(folders.work)
for path in ("data.txt", "../../key.txt"):
    Path(path).write_text("1")
for code in json.loads(sys.argv[2]):
    try:
        with repeatable(folders, map(Path, sys.path[1:]), Limits(memory_mb=100)):
            exec(code)
        passed.append(code)
    except NotRepeatable:
        pass
print(json.dumps(passed))
"""


def test_the_guard_passes_only_what_every_child_would_repeat(tmp_path):
    same = ["x = np.loadtxt('data.txt')", "np.random.default_rng(1).random()"]
    same += ["try:\n    open('/no/such/settings')\nexcept OSError:\n    pass"]
    differ = [
        *("random.random()", "np.random.rand()", "np.random.seed(1)", "np.random.default_rng()"),
        *("open('new', 'w')", "open('../../key.txt')", "os.listdir('.')", "os.system('true')"),
        *("try:\n    open('own.csv')\nexcept:\n    pass", "kept = open('data.txt')"),
        "import mmap; shared = mmap.mmap(-1, 1)",
        "large = np.ones(5_000_000)",
    ]
    command = [sys.executable, "-Pc", GUARDED, tmp_path.resolve(), json.dumps(same + differ)]
    ran = subprocess.run(command, capture_output=True, env=os.environ | {"OMP_NUM_THREADS": "1"})
    assert ran.returncode == 0, ran.stderr
    assert json.loads(ran.stdout) == same


@pytest.mark.parametrize(
    "last",
    [
        SourceCell("", "code", "x = 1", "x = 1", {"solution": True}),
        SourceCell("", "code", "x = 1", "x = 1", {"grade": True}),
        SourceCell("", "code", "x = 1\nhidden = 2", "x = 1", {"locked": True}),
        *(SourceCell("", "code", c, c) for c in ("import time", "!ls", "pd.Timestamp.now()")),
    ],
)
def test_the_opening_ends_above_the_first_cell_that_may_differ(last):
    code = "%matplotlib inline\nimport pandas as pd"
    first = SourceCell("", "code", code, code)
    templates = (Template("a", (first, last, first)),)

    def opening(files):
        assignment = Assignment("a", templates, "", files, (), Limits())
        return sandbox_setup(assignment, assignment.key(), (), True, None).opening

    large = {"table.csv": bytes(LARGE_DATA + 1)}
    assert opening(large).cells == [Cell(code, is_locked=True)]
    assert opening(FILES) is opening(large | {"helper.py": b""}) is None
