"""However a run ends, running it again gives what an unbroken run gives."""

import errno
import itertools
import os
import random
import signal
import sqlite3
import subprocess
import time
from pathlib import Path
from types import SimpleNamespace

import psutil
import pytest

from bayes_ex.gradebook import Gradebook
from bayes_ex.workflow import batch
from bayes_ex.workflow.lock import exclusive
from bayes_ex.workflow.secret import read_secret
from tests.helpers import ENV, PS1, bayes_ex, copy_of


def state_of(course):
    with Gradebook(course) as book:
        tables = [row[0] for row in book.run("SELECT name FROM sqlite_master WHERE type = 'table'")]
        rows = {
            table: sorted(
                repr(tuple(row)[table == "bx_history" :])
                for row in book.run(f"SELECT * FROM {table}")
            )
            for table in tables
        }
    paths = [*course.root.glob("autograded/**/*"), *course.root.glob("feedback/**/*")]
    return rows, {p.relative_to(course.root): p.read_bytes() for p in paths if p.is_file()}


@pytest.fixture(scope="module")
def ungraded_and_expected(new_course, tmp_path_factory):
    course = new_course()
    bayes_ex(course, "simulate", PS1, "--students", "30")
    read_secret(course)
    unbroken = copy_of(course, tmp_path_factory.mktemp("unbroken"))
    bayes_ex(unbroken, "grade", PS1, cold=True)
    return course, state_of(unbroken)


@pytest.fixture
def course(ungraded_and_expected, tmp_path):
    return copy_of(ungraded_and_expected[0], tmp_path)


@pytest.fixture
def expected(ungraded_and_expected):
    return ungraded_and_expected[1]


def stop_midway(course, signal_number, rng):
    """Signal the grader once it has got a few students further. Returns what it printed."""
    target = len(list(course.root.glob("autograded/*"))) + rng.randint(1, 4)
    grader = subprocess.Popen(
        ["bayes-ex", "grade", PS1],
        cwd=course.root,
        env=ENV,
        stderr=subprocess.PIPE,
        process_group=0,
    )
    while len(list(course.root.glob("autograded/*"))) < target:
        assert grader.poll() is None
        time.sleep(0.001)
    time.sleep(rng.uniform(0, 0.01))
    family = psutil.Process(grader.pid).children(recursive=True)
    # A terminal sends Ctrl-C to the whole group.
    (os.killpg if signal_number == signal.SIGINT else os.kill)(grader.pid, signal_number)
    printed = grader.communicate(timeout=60)[1].decode()
    assert grader.returncode != 0
    _, alive = psutil.wait_procs(family, timeout=5)
    assert [p for p in alive if p.status() != psutil.STATUS_ZOMBIE] == []
    return printed


def test_after_kills_and_ctrl_c(course, expected):
    rng = random.Random(0)
    stop_midway(course, signal.SIGKILL, rng)
    assert "Traceback" not in stop_midway(course, signal.SIGINT, rng)
    stop_midway(course, signal.SIGKILL, rng)
    bayes_ex(course, "grade", PS1)
    assert state_of(course) == expected


def test_after_a_full_disk(course, expected, monkeypatch):
    write_bytes, connect, writes = Path.write_bytes, sqlite3.connect, itertools.count()

    def half_written(path, content):
        if next(writes) < 5:
            return write_bytes(path, content)
        write_bytes(path, content[: len(content) // 2])
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    def nearly_full(*args, **kwargs):
        db = connect(*args, **kwargs)
        db.execute(f"PRAGMA max_page_count = {db.execute('PRAGMA page_count').fetchone()[0] + 9}")
        return db

    for owner, name, fault in [
        (Path, "write_bytes", half_written),
        (sqlite3, "connect", nearly_full),
    ]:
        with monkeypatch.context() as patch:
            patch.setattr(owner, name, fault)
            assert "free disk space" in bayes_ex(course, "grade", PS1, "--workers", 1, fails=True)
    bayes_ex(course, "grade", PS1)
    assert state_of(course) == expected


def test_a_run_with_nothing_new_writes_nothing(graded):
    def times():
        paths = [
            graded.gradebook,
            *graded.root.glob("autograded/**/*"),
            *graded.root.glob("feedback/**/*"),
        ]
        return {path: path.stat().st_mtime_ns for path in paths}

    before = times()
    assert "0 graded now, 12 unchanged" in bayes_ex(graded, "grade", PS1)
    assert times() == before


def test_a_second_run_is_refused(course):
    with exclusive(course):
        assert "Another bayes-ex command" in bayes_ex(course, "grade", PS1, fails=True)


def test_on_a_dask_cluster_that_loses_a_worker(course, expected):
    distributed = pytest.importorskip("distributed")
    options = {"threads_per_worker": 1, "dashboard_address": "127.0.0.1:0", "host": "127.0.0.1"}
    with distributed.LocalCluster(n_workers=2, silence_logs=50, **options) as cluster:
        command = ["bayes-ex", "grade", PS1, "--scheduler", cluster.scheduler_address]
        grader = subprocess.Popen(command, cwd=course.root, env=ENV)
        while len(list(course.root.glob("autograded/*"))) < 4:
            assert grader.poll() is None
            time.sleep(0.005)
        os.kill(cluster.workers[0].pid, signal.SIGKILL)
        assert len(list(course.root.glob("autograded/*"))) < 30
        assert grader.wait(timeout=120) == 0
    assert state_of(course) == expected


@pytest.mark.parametrize(("pause", "sizes"), [(0, [20, 15, 8, 4, 2, 1]), (2, [1] * 50)])
def test_quick_results_are_saved_together_and_slow_ones_at_once(monkeypatch, pause, sizes):
    monkeypatch.setattr(
        batch, "time", SimpleNamespace(monotonic=itertools.count(0, pause).__next__)
    )
    groups = list(batch._in_groups(range(50), 50))
    assert list(map(len, groups)) == sizes and list(itertools.chain(*groups)) == list(range(50))
