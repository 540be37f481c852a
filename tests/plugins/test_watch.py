import getpass
import logging
import subprocess
import threading
import time
from contextlib import closing
from types import SimpleNamespace

import nbformat
import psutil
import pytest
from nbformat.v4 import new_code_cell
from nbgrader.coursedir import CourseDirectory

from bayes_ex.gradebook import Gradebook
from bayes_ex.notebooks.discovery import snapshot
from bayes_ex.plugins import ReleaseFeedback
from bayes_ex.workflow.dispatch import Workers
from bayes_ex.workflow.lock import exclusive, turn
from bayes_ex.workflow.watch import Watcher, answers, watcher
from bayes_ex.workflow.watch.watched_course import WatchedCourse
from bayes_ex.workflow.worker import close_graders, grade_submission
from tests.helpers import ENV
from tests.plugins.small_course import notebook
from tests.plugins.student import finish, page, page_path, submit
from tests.warm_sandboxes import warm_sandboxes

FUTURE = "2099-01-01 17:00"


@pytest.fixture
def send(small):
    small.configure(due=FUTURE, tries=2)
    course = small.course
    return lambda student, x=1, prose="Because.", **options: submit(
        course, student, "ps1", notebook(f"x = {x}", prose), **options
    )


@pytest.fixture
def running(small, send, monkeypatch):
    """One watcher that lives through the test. `go` deals with what waits, and gives its lines."""
    for wait in ("BUSY", "HELD", "FAILED"):
        monkeypatch.setattr(watcher, wait, 1000)
    said = []

    def go():
        said.clear()
        for duty in (one._answers, one._marks):
            duty._not_before.clear()  # as if that time had passed
        one.run(once=True)
        return "\n".join(said)

    with warm_sandboxes(), closing(Watcher(small.root, (), Workers(), said.append)) as one:
        yield SimpleNamespace(go=go, watcher=one)


def earned(small, student):
    return small.notebook_of(student).earned


def test_tries_are_counted_and_the_latest_work_counts(small, send):
    first, same, second, third = send("ann", 2), send("ann", 2), send("ann", 3), send("ann", 1)
    renamed = send("bob", name="Copy of ps1.ipynb")
    assert "ann, ps1: no tries left" in small.run("watch", "--once")
    assert "Try 1 of 2" in page(first)
    assert "Wrong" in page(first)
    assert "The same work as try 1" in page(same)
    assert "This was your last try" in page(second)
    assert "No tries left" in page(third)
    assert "Right" not in page(third)
    assert "Try 1 of 2" in page(renamed)
    assert (earned(small, "ann"), earned(small, "bob")) == (6, 6)
    assert page_path(first).stat().st_mode & 0o777 == 0o644
    assert page_path(first).parent.stat().st_mode & 0o777 == 0o711
    assert "0 new, 0 updated, 2 unchanged" in small.run("collect", "ps1")
    assert "0 graded now, 2 unchanged" in small.run("grade", "ps1")
    assert "ann" not in small.run("watch", "--once")


def test_late_work_waits_for_the_instructor_whatever_time_it_claims(small, send):
    send("ann", 2)
    small.run("watch", "--once")
    small.configure(due="2020-03-05 17:00")
    small.run("extend", "ps1", "ann", "--days", "1")
    late, backdated = send("ann", 1), small.submit("bob")
    backdated.chmod(0o777)
    assert "`bayes-ex collect ps1` takes it" in small.run("watch", "--once")
    assert "Fri 06 Mar 2020" in page(late)
    assert "After the deadline" in page(backdated)
    assert (earned(small, "ann"), small.course.submitters("ps1")) == (0, ["ann"])
    assert "1 new, 1 updated" in small.run("collect", "ps1")


def test_released_marks_stay_and_end_the_tries(small, send):
    first = send("ann", 2)
    small.run("watch", "--once")
    config = small.course.config
    coursedir = CourseDirectory(config=config, assignment_id="ps1")
    ReleaseFeedback(coursedir=coursedir, config=config, log=logging.getLogger("test")).start()
    released, second = page(first), send("ann", 1)
    assert "Feedback for" in released
    with Gradebook(small.course) as book:
        book.run("DELETE FROM bx_try")  # as when `watch` is first used in the middle of a term
    small.run("watch", "--once")
    assert page(first) == released
    assert "After the marks came out" in page(second)
    assert earned(small, "ann") == 0


def test_another_students_name_gives_no_try(small, send):
    small.configure("c.ExchangeCollect.check_owner = True\n")
    own, borrowed = send(getpass.getuser()), send("somebody-else")
    assert "check_owner" in small.run("watch", "--once")
    assert "Try 1 of 3" in page(own)
    assert "Sent from another account" in page(borrowed)
    assert small.course.submitters("ps1") == [getpass.getuser()]


def test_bad_submissions_use_no_try_and_stop_nothing(small, send, running, monkeypatch):
    damaged = submit(small.course, "ann", "ps1", "not a notebook")
    submit(small.course, "bob", "ps1", "text", "essay.txt")
    submit(small.course, "bob", "ps99", "{}")
    (damaged.parent / "stray").write_text("")
    half, good, unlucky = send("cat", finished=False), send("ann"), send("dan")
    whole = answers.snapshot
    with monkeypatch.context() as patch:
        patch.setattr(answers, "snapshot", lambda path: 1 / 0 if path == unlucky else whole(path))
        said = running.go()
    assert "There is no assignment 'ps99'" in said
    assert "dan, ps1: ZeroDivisionError" in said
    assert "This uses no try" in page(damaged)
    assert "Try 1 of 2" in page(good)
    assert small.course.submitters("ps1") == ["ann", "bob"]
    finish(half)
    assert "ps99" not in running.go()
    assert all("Try 1 of 2" in page(each) for each in (half, unlucky))


def test_it_follows_the_settings_and_the_build(small, send, running):
    small.configure(tries=5)
    send("ann")
    assert running.go() == "ann, ps1: try 1 of 5."
    small.configure("syntax error\n")
    send("bob")
    said = running.go()
    assert "The earlier settings stay in force" in said
    assert "bob, ps1: try 1 of 5" in said
    small.configure()
    small.set_points(9, 4)
    edited = send("cat")
    assert "Run `bayes-ex build ps1`" in running.go()
    assert "/ 6<" in page(edited)
    assert (running.watcher.owed, small.course.submitters("ps1")) == (2, ["ann"])
    small.run("build", "ps1")
    rebuilt = send("dan")
    running.go()
    assert "/ 9<" in page(rebuilt)
    assert [earned(small, who) for who in ("bob", "cat", "dan")] == [9, 9, 9]


def test_tries_go_on_beside_a_command_and_keep_a_markers_work(small, send, running):
    send("ann", 2)
    running.go()
    with small.stock() as stock:
        stock.find_grade("why", "ps1", "ps1", "ann").manual_score = 3
        stock.db.commit()
    with exclusive(small.course):
        second = send("ann", 1)
        running.go()
        assert "Try 2 of 2" in page(second)
        assert earned(small, "ann") == 3
    running.go()
    assert earned(small, "ann") == 9


def test_a_command_waits_for_its_turn(small):
    held, order = threading.Event(), []

    def write():
        with turn(small.course):
            held.set()
            time.sleep(0.2)
            order.append("watch")

    threading.Thread(target=write).start()
    held.wait()
    with exclusive(small.course):
        assert order == ["watch"]


@pytest.mark.parametrize(
    "step",
    ["answers.use_try", "duty.set_stage", "marks.save_submissions", "marks.compare_classmates"],
)
def test_a_run_that_dies_at_any_step_is_taken_up(small, send, monkeypatch, step):
    def die(*_):
        raise SystemExit(1)

    first = send("ann", 2)
    with monkeypatch.context() as patch:
        patch.setattr(f"bayes_ex.workflow.watch.{step}", die)
        small.run("watch", "--once", fails=True)
    second = send("ann", 1)
    small.run("watch", "--once")
    assert "Try 1 of 2" in page(first)
    assert "Try 2 of 2" in page(second)
    assert earned(small, "ann") == 6


@pytest.mark.parametrize("value", ["3", -1, True, 2.5])
def test_tries_must_be_a_count(small, value):
    small.configure(tries=value)
    assert "Set it to a whole number" in small.run("watch", "--once", fails=True)


def test_the_real_command_leaves_nothing_when_killed(small, send, tmp_path):
    def until(condition):
        deadline = time.monotonic() + 120
        while not condition():
            assert time.monotonic() < deadline
            time.sleep(0.05)

    (scratch := tmp_path / "scratch").mkdir()
    command, env = ["bayes-ex", "watch", "--workers", "1"], ENV | {"TMPDIR": str(scratch)}
    with subprocess.Popen(command, cwd=small.root, env=env, stdout=subprocess.PIPE) as process:
        try:
            assert b"Watching" in process.stdout.readline()
            assert "Another `bayes-ex watch`" in small.run("watch", "--once", fails=True)
            first = send("ann")
            until(lambda: page(first))
            family = psutil.Process(process.pid).children(recursive=True)
        finally:
            process.kill()
    until(lambda: not any(p.is_running() and p.status() != "zombie" for p in family))
    assert not list(scratch.iterdir())
    small.run("watch", "--once")
    assert "Try 1 of 2" in page(first)
    assert earned(small, "ann") == 6


def test_corrected_shared_data_reaches_the_next_submission(small):
    (table := small.root / "data/n.txt").parent.mkdir()
    table.write_text("1")
    small.configure(shared_folders=["data"])
    source = notebook("### BEGIN SOLUTION\nx = 1\n### END SOLUTION", "The model.")
    source.cells.insert(0, new_code_cell(f"import numpy\nn = numpy.loadtxt({str(table)!r})"))
    nbformat.write(source, small.root / "source/ps1/ps1.ipynb")
    small.run("build", "ps1")
    work = nbformat.read(small.root / "release/ps1/ps1.ipynb", 4)
    work.cells[1].source = "x = n"
    work = snapshot(submit(small.course, "ann", "ps1", work))
    watched, scores = WatchedCourse(small.root, unconfined=False), []
    try:
        for text in ("22", "1"):
            table.write_text(text)
            watched.refresh()
            (graded,) = grade_submission(watched.current("ps1").config, work, 0).notebooks
            scores.append(graded.results[0].score)
    finally:
        close_graders(watched.run_id)
        watched.book.db.close()
    assert scores == [0, 6]
