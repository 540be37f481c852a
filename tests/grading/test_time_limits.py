import csv

import pytest

from bayes_ex.limits import UNLIMITED_SECONDS
from bayes_ex.notebooks.assignment import limits
from bayes_ex.notebooks.discovery import Snapshot
from bayes_ex.workflow import batch, worker
from bayes_ex.workflow.backlog import Backlog, QueuedSubmission
from tests.helpers import (
    PS1,
    bayes_ex,
    configure,
    hand_in,
    solved,
    standing_of,
    template_of,
)

SPIN = "for _ in __import__('itertools').count(): pass"


@pytest.mark.parametrize(
    ("timeout", "seconds"),
    [("", 30), (45, 45), (-1, UNLIMITED_SECONDS), (None, UNLIMITED_SECONDS)],
)
def test_nbgraders_limit_applies(new_course, timeout, seconds):
    setting = f"c.ExecutePreprocessor.timeout = {timeout}" * (timeout != "")
    assert limits(configure(new_course(), setting), PS1).seconds == seconds


def test_a_class_that_is_slow_throughout_is_soon_no_longer_postponed():
    backlog = Backlog((QueuedSubmission(None, str(n), Snapshot({}), 0) for n in range(50)), 48)
    starts, finished = 0, []
    for each in backlog:
        starts += 1
        backlog.postpone(each) if each.may_wait else finished.append(each.student)
    assert sorted(map(int, finished)) == list(range(50)) and 50 < starts < 60


def test_a_runaway_finishes_last_and_is_named_and_a_slow_answer_is_flagged(new_course, monkeypatch):
    course = configure(new_course(), "c.BayesEx.seconds = 0.6")
    monkeypatch.setattr(worker, "LEAST_PATIENCE", 0.6)
    order, save = [], batch.save_submissions
    monkeypatch.setattr(
        batch, "save_submissions", lambda *a: (order.extend(each[0] for each in a[2]), save(*a))
    )
    template = template_of(course)
    slow = (
        "def positive_predictive_value(base_rate, sensitivity, specificity, calls=[]):\n"
        f"    calls.append(1)\n    if len(calls) > 3:\n        {SPIN}\n"
        "    found = base_rate * sensitivity\n"
        "    return found / (found + (1 - base_rate) * (1 - specificity))"
    )
    hand_in(course, "a_runaway", solved(template, covid_ppv=f"covid_ppv = 0\n{SPIN}"))
    hand_in(course, "b_right", solved(template))
    hand_in(course, "c_slow", solved(template, positive_predictive_value=slow))
    said = bayes_ex(course, "grade", PS1, "--workers", 1)
    assert order[-1] == "a_runaway"
    note = "Timed out or was stopped on covid_ppv_check."
    assert f"a_runaway: {note}" in said
    (flag,) = standing_of(course)["c_slow"].open_flags
    assert "may only be slow" in flag.reason
    bayes_ex(course, "export", PS1, "--output", "out.csv")
    rows = list(csv.reader((course.root / "out.csv").read_text().splitlines()))
    assert [row[0] for row in rows if note in " ".join(row)] == ["a_runaway"]
