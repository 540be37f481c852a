"""A void question is out of every door's score and maximum, and comes back whole."""

import csv
import io
from itertools import product

import pytest
from nbgrader.api import Gradebook as StockGradebook

from bayes_ex.authoring.mistake_cells import as_answer
from bayes_ex.gradebook import Gradebook
from bayes_ex.notebooks.assignment import course_key
from bayes_ex.review.question_lookup import registered_questions
from tests.helpers import (
    PS1,
    bayes_ex,
    configure,
    contents,
    hand_in,
    solved,
    standing_of,
    template_of,
)

WHO = "simulated0001"


def stock(course):
    return StockGradebook(f"sqlite:///{course.gradebook}")


def mark_all(course):
    with stock(course) as book:
        for submission in book.assignment_submissions(PS1):
            for grade in submission.notebooks[0].grades:
                if grade.needs_manual_grade:
                    grade.manual_score = 1
        book.db.commit()


def ours(course):
    rows = csv.DictReader(io.StringIO(bayes_ex(course, "export", PS1)))
    return {r["student"]: (float(r["score"]), float(r["points"])) for r in rows if r["score"]}


def nbgraders(course):
    with stock(course) as book:
        return {
            each.student.id: (round(each.score - each.late_submission_penalty, 2), each.max_score)
            for each in book.assignment_submissions(PS1)
            if not each.needs_manual_grade
        }


def page(course, student=WHO):
    return (course.folder("feedback", PS1, student) / f"{PS1}.html").read_text()


def test_every_door_leaves_it_out_until_it_is_undone(graded):
    course = configure(
        graded, 'c.BayesEx.due = "2020-01-01 12:00 UTC"', "c.BayesEx.late_per_day = 0.1"
    )
    template = template_of(course)
    check = next(q for q in template.questions if q.keyed)
    essay = next(q for q in template.questions if q.is_manual)
    hand_in(course, "late", solved(template))
    hand_in(course, "late", b"2020-01-01 13:00:00 UTC", name="timestamp.txt")
    bayes_ex(course, "extend", PS1, WHO, "--waive")
    bayes_ex(course, "grade", PS1, "--workers", 1)
    mark_all(course)
    before, earned = ours(course), standing_of(course)["late"].earned
    files = contents(course)
    said = bayes_ex(course, "void", PS1, check.keyed, "--reason", "A typo.", "--preview")
    assert f"{0.9 * (earned - check.points):g}/{before['late'][1] - check.points:g}" in said
    assert contents(course) == files
    bayes_ex(course, "void", PS1, check.keyed, "--reason", "A <typo> in it.")
    bayes_ex(course, "void", PS1, essay.grade_id, "--reason", "Unclear.")
    theirs, after = nbgraders(course), ours(course)
    points = before["late"][1] - check.points - essay.points
    assert after["late"] == (pytest.approx(0.9 * (earned - check.points - 1)), points)
    assert after == {student: theirs[student] for student in before}
    assert "is void" in page(course)
    with Gradebook(course) as book:
        assert len(registered_questions(book, PS1)) == len(template.questions) - 2
    assert "A &lt;typo&gt; in it." in page(course)
    assert check.grade_id not in bayes_ex(course, "export", PS1, "--by-question")
    assert "was voided: Unclear." in bayes_ex(course, "history", PS1, WHO)
    assert "is void" in bayes_ex(course, "gradescope", PS1, "--output", "a.zip", fails=True)
    for command in (["report"], ["grade", "--force", "--workers", 1]):
        bayes_ex(course, *command, PS1)
    assert ours(course) == after
    report = (course.root / "reports" / f"{PS1}.html").read_text()
    assert report.count('\n<span class="soft small counts">') == len(template.questions) - 2
    for question in (check, essay):
        bayes_ex(course, "void", PS1, question.grade_id, "--undo")
    theirs = nbgraders(course)
    assert ours(course) == before == {student: theirs[student] for student in before}
    assert "is void" not in page(course)


def test_work_that_changes_while_a_question_is_void_is_judged_afresh(graded):
    template = template_of(graded)
    essay = next(q for q in template.questions if q.is_manual)
    hand_in(graded, WHO, solved(template))
    bayes_ex(graded, "grade", PS1, "--workers", 1)
    mark_all(graded)
    bayes_ex(graded, "void", PS1, essay.grade_id, "--reason", "Unclear.")
    for student in (WHO, "new"):
        hand_in(graded, student, solved(template, **{essay.grade_id: "Another thought."}))
    bayes_ex(graded, "grade", PS1, "--workers", 1)
    assert WHO in ours(graded)
    assert essay.grade_id not in standing_of(graded)["new"].notebooks[0].marks
    bayes_ex(graded, "void", PS1, essay.grade_id, "--undo")
    for student in (WHO, "new"):
        mark = standing_of(graded)[student].notebooks[0].marks[essay.grade_id]
        assert (mark.score, mark.points) == (None, essay.points)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["mark"], "--reason TEXT"),
        (["marc", "--reason", "x"], "Choose from: mark_check"),
        (["mark", "--undo"], "is not void"),
        (["mark", "--reason", "x"], "no points left"),
    ],
)
def test_what_is_refused(week, options, cause):
    assert cause in week.run("void", "ps1", *options, fails=True)


def test_a_mistake_that_only_a_void_question_charged_is_flagged(course, monkeypatch):
    template, questions = template_of(course), course_key(course, PS1).questions
    first, later = "probability_of_positive", "positive_predictive_value"
    pairs = product(questions[first].mistakes, questions[later].mistakes)
    one, other = next((a, b) for a, b in pairs if a.name == b.name)
    once = {later: as_answer(questions[later], other)}
    twice = {first: as_answer(questions[first], one), **once}
    hand_in(course, "once", solved(template, **once))
    hand_in(course, "twice", solved(template, **twice))

    def flagged():
        notebooks = {who: each.notebooks[0] for who, each in standing_of(course).items()}
        return {(who, flag.question) for who, n in notebooks.items() for flag in n.open_flags}

    bayes_ex(course, "grade", PS1, "--workers", 1)
    assert not flagged()
    bayes_ex(course, "void", PS1, first, "--reason", "A typo.")
    earned = {who: standing.earned for who, standing in standing_of(course).items()}
    assert earned["twice"] > earned["once"]
    assert flagged() == {("twice", f"{later}_check")}
    hand_in(course, "late", solved(template, **twice))
    bayes_ex(course, "grade", PS1, "--workers", 1)
    assert flagged() == {("twice", f"{later}_check"), ("late", f"{later}_check")}

    def mark(score):
        with stock(course) as book:
            book.find_grade(f"{later}_check", PS1, PS1, "twice").manual_score = score
            book.db.commit()

    mark(0)
    assert f"twice ({later}_check)" in bayes_ex(course, "void", PS1, first, "--undo", fails=True)
    mark(None)
    bayes_ex(course, "void", PS1, first, "--undo")
    assert not flagged()
    with monkeypatch.context() as stopped:  # as if it was killed after its transaction
        stopped.setattr("bayes_ex.workflow.void.publish", lambda *_: None)
        bayes_ex(course, "void", PS1, first, "--reason", "A typo.")
    rows = csv.DictReader(io.StringIO(bayes_ex(course, "export", PS1)))
    assert {row["student"] for row in rows if row["status"] == "flagged"} == {"twice", "late"}


def test_voiding_what_nobody_had_right_calls_for_a_new_export(course):
    template = template_of(course)
    essay = next(q for q in template.questions if q.is_manual)
    hand_in(course, "blank", solved(template, **{essay.grade_id: ""}))
    bayes_ex(course, "grade", PS1, "--workers", 1)
    bayes_ex(course, "export", PS1, "--output", "scores.csv")
    assert "it is exported" in bayes_ex(course, "status", PS1)
    bayes_ex(course, "void", PS1, essay.grade_id, "--reason", "Unclear.")
    assert "bayes-ex export" in bayes_ex(course, "status", PS1)
