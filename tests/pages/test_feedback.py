import subprocess
import sys
from types import SimpleNamespace

import pytest

from bayes_ex.errors import UserError
from bayes_ex.gradebook import actions, marks, rubrics, standings
from bayes_ex.gradebook.extensions import Extension, grant
from bayes_ex.gradebook.lateness import Deadlines, Lateness
from bayes_ex.pages import feedback
from bayes_ex.results import Cause, Flag, Result
from bayes_ex.review.flag_queue import queue
from bayes_ex.review.viewer import Viewer
from tests.pages.samples import (
    PNG,
    RIGHT,
    TASK,
    code_cell,
    display,
    grade,
    mark,
    markdown_cell,
    printed,
    words,
)

WRONG = Result(
    "mean_check",
    "partial",
    1,
    cells=(0,),
    message="The `prior` was left out.",
    mistake="Forgetting the prior",
    checked="Other grids.",
    parts=(("flat priors", True), ("other priors", False)),
    call="mean(3, 4)",
    got="0.75",
    expected="0.5",
)
WRONG_VALUE = Result("spread_check", "wrong", 0, got="2", expected="EXPECTED_VALUE")
WRITTEN = Result("why", "written", None, answer="Because.")
SECRETS = ("MODEL_CODE", "MODEL_PROSE", "HIDDEN_TEST", "MARK_SCHEME", "EXPECTED_VALUE")


def page(book):
    feedback.rewrite(book, "ps", "s1")
    return saved(book).read_text()


def saved(book, name="ps.html"):
    return book.course.folder("feedback", "ps", "s1") / name


def be_late(monkeypatch, late):
    monkeypatch.setattr(Deadlines, "recorded", lambda _, who: late if who == "s1" else Lateness())


def test_a_wrong_answer_is_explained(book):
    grade(book, "s1", WRONG, cells=[code_cell("mean = 3 / 4", display("image/png", PNG))])
    assert (
        "1. About mean Partly right 1 / 2 Define mean as p1. Your answer mean = 3 / 4 "
        "Forgetting the prior The prior was left out. Your answer matches this known mistake. "
        "Other working can lead to the same answer, so compare it with what you did. "
        "Tried onmean(3, 4)You gave0.75"
        "A right result0.5Checked Other grids. ✓Passed: flat priors ✗Failed: other priors"
    ) in words(page(book))
    assert PNG in page(book)
    assert "9 / 10" in words(page(book))
    assert "Provisional" not in page(book)


def test_a_cause_points_at_the_students_line(book):
    cause = Cause("Brackets", "Check them.", "mean = a<b + c", "b + c")
    grade(book, "s1", Result("mean_check", "wrong", 0, message="Too small.", causes=(cause,)))
    assert "<pre>mean = a&lt;<mark>b + c</mark></pre>" in page(book)
    assert "About mean Brackets" in words(page(book))
    assert "Too small" not in page(book)


@pytest.mark.parametrize(
    ("status", "outcome"),
    [
        ("unreadable", "Could not read"),
        ("wrong", "Wrong"),
        ("follow-through", "Follow-through"),
        ("unanswered", "Not answered"),
    ],
)
def test_outcomes_are_told_apart(book, status, outcome):
    grade(book, "s1", Result("mean_check", status, 0, message="The cause."))
    assert f"1. About mean {outcome} 0 / 2 Define mean as p1. The cause." in words(page(book))


def test_nothing_is_given_away_until_the_answers_are_released(book):
    test = code_cell("HIDDEN_TEST", printed("TEST_OUTPUT"), grade=True, grade_id="total_test")
    task = markdown_cell("MARK_SCHEME", metadata={"nbgrader": TASK})
    results = [Result(name, "wrong", 0, cells=(1, 2, 99)) for name in ("total_test", "draw")]
    grade(book, "s1", WRONG, WRONG_VALUE, *results, cells=[code_cell("mine"), test, task])
    assert not [secret for secret in (*SECRETS, "TEST_OUTPUT") if secret in page(book)]
    assert "without any hidden part assert total > 0" in words(page(book))
    book.course.config.BayesEx.release_answers = True
    assert all(secret in page(book) for secret in SECRETS)
    assert "BEGIN SOLUTION" not in page(book)


def test_a_setting_that_only_looks_false_releases_nothing(book):
    grade(book, "s1")
    book.course.config.BayesEx.release_answers = "False"
    with pytest.raises(UserError, match="Set it to True or False"):
        page(book)


def test_the_score_is_provisional_until_a_person_has_marked(book):
    grade(book, "s1", WRITTEN)
    assert "7 / 10 Provisional Your score is not final: 1 question, worth 3" in words(page(book))
    mark(book, "why", 2.5, comment="Nearly: say *which* $p$.")
    assert "9.5 / 10 Question" in words(page(book))
    assert "Because. From your marker Nearly: say which p." in words(page(book))


def test_only_ticked_rubric_items_are_shown_and_a_new_wording_arrives(book):
    grade(book, "s1", WRITTEN)
    [answer] = marks.answers(book, "id", [standings(book, "ps")[0].notebooks[0].marks["why"].id])
    item = rubrics.add_item(book, answer.question, 2, "Names the base rate.")
    rubrics.add_item(book, answer.question, 1, "UNTICKED")
    seen = tuple(rubrics.rubric(book, answer.question).items.values())
    change = marks.MarkChange(answer.id, answer.version, marks.Decision(ticks=(item,)), seen)
    actions.perform(book, actions.Action("first", "a TA", (change,)))
    feedback.refresh(book, "ps")
    assert "How it was marked +2 Names the base rate." in words(saved(book).read_text())
    assert "UNTICKED" not in saved(book).read_text()
    book.run("UPDATE bx_rubric_item SET text = 'Reworded.' WHERE id = ?", item)
    feedback.refresh(book, "ps")
    assert "+2 Reworded." in words(saved(book).read_text())


def test_an_excused_students_flags_wait_for_nobody_until_the_excuse_ends(book):
    grade(book, "s1", flags=(Flag("It is odd.", "Look.", "mean_check"),))
    for excused in (True, False):
        grant(book, "ps", "s1", Extension(excused=excused), "a test")
        assert ("staff will look" not in page(book)) == excused
        assert (not standings(book, "ps")[0].open_flags) == excused
        assert (not queue(SimpleNamespace(book=book, viewer=Viewer()), "ps", "flags")) == excused


def test_an_override_says_why(book):
    grade(book, "s1", WRONG)
    mark(book, "mean_check", 2, reason="The prompt allowed it.")
    text = words(page(book))
    assert "About mean Full marks 2 / 2" in text
    assert "changed the automatic mark from 1 to 2 The prompt allowed it." in text


def test_flags_and_repairs_are_told_without_the_staffs_next_step(book):
    flag = Flag("There are two answers.", "STAFF_ONLY", "mean_check")
    grade(book, "s1", flags=(flag,), repairs=("A check cell was restored.",))
    for said in ("Provisional", flag.reason, "A check cell was restored."):
        assert said in page(book)
    assert "STAFF_ONLY" not in page(book)


def test_an_unreadable_file_has_no_score(book):
    undecided = [Result(name, "undecided", None) for name in RIGHT]
    grade(book, "s1", *undecided, flags=(Flag("It is a PDF.", "Ask again."),))
    assert words(page(book)).endswith(
        "No score yet The course staff will look at this before your score is final It is a PDF."
    )


def test_a_late_penalty_is_explained(book, monkeypatch):
    grade(book, "s1")
    be_late(monkeypatch, Lateness(0.25, "It was 1 day late."))
    assert "7.5 / 10 Late penalty: 25% of the 10 points that you earned It was 1 day" in words(
        page(book)
    )
    be_late(monkeypatch, Lateness(undecided="STAFF_ONLY"))
    assert "Provisional" in page(book)
    assert "STAFF_ONLY" not in page(book)


CHANGES = {
    "mark": lambda book, _: mark(book, "why", 1),
    "reason": lambda book, _: mark(book, "mean_check", 2, reason="Another reason."),
    "comment": lambda book, _: mark(book, "why", None, comment="Good."),
    "extra credit": lambda book, _: book.run("UPDATE grade SET extra_credit = 1"),
    "name": lambda book, _: book.run("UPDATE student SET first_name = 'Simulated Ñandú'"),
    "flag": lambda book, _: book.run("UPDATE bx_notebook SET cleared = 1"),
    "work": lambda book, _: grade(book, "s1", WRONG, WRITTEN, cells=[code_cell("new")]),
    "lateness": lambda _, monkeypatch: be_late(monkeypatch, Lateness(0.1, "Late.")),
    "release": lambda book, _: book.course.config.BayesEx.update(release_answers=True),
    "deletion": lambda book, _: saved(book).unlink(),
}


@pytest.mark.parametrize("change", CHANGES)
def test_a_page_is_rewritten_when_what_it_shows_changes(book, monkeypatch, change):
    grade(book, "s1", WRONG, WRITTEN, flags=(Flag("Look.", "Do."),))
    mark(book, "mean_check", 2, reason="A reason.")
    assert [feedback.refresh(book, "ps") for _ in range(2)] == [1, 0]
    before = words(saved(book).read_text())
    CHANGES[change](book, monkeypatch)
    assert [feedback.refresh(book, "ps") for _ in range(2)] == [1, 0]
    assert saved(book).read_text() == page(book)
    assert words(page(book)) != before or change == "deletion"


def test_only_the_named_students_are_written_and_rewriting_repeats_the_same_bytes(book):
    grade(book, "s1")
    grade(book, "s2")
    assert feedback.refresh(book, "ps", ["s1", "nobody"]) == 1
    first = saved(book).read_bytes()
    assert feedback.refresh(book, "ps", ["s1"]) == 0
    assert feedback.rewrite(book, "ps", ["s1", "s2"]) == 1
    assert saved(book).read_bytes() == first


def test_a_regrade_of_the_same_work_reaches_the_page(book):
    for got in ("first", "second"):
        grade(book, "s1", Result("mean_check", "wrong", 0, got=got))
        feedback.rewrite(book, "ps", ["s1"])
        assert got in words(saved(book).read_text())


def test_receipts_follow_the_autograded_folder(book):
    grade(book, "s1")
    receipt = book.course.folder("autograded", "ps", "s1") / "submission_secret.txt"
    receipt.write_text("abc")
    feedback.refresh(book, "ps", ["s1"])
    assert saved(book, receipt.name).read_text() == "abc"
    receipt.unlink()
    feedback.rewrite(book, "ps", ["s1"])
    assert not saved(book, receipt.name).exists()


def test_what_stock_nbgrader_graded_is_left_alone(book):
    grade(book, "s1")
    book.run("DELETE FROM bx_submission")
    assert feedback.refresh(book, "ps") == 0
    assert feedback.rewrite(book, "ps", "s1") == 0 and not saved(book).exists()


def test_feedback_and_sanitising_import_nothing_heavy():
    script = (
        "import sys\nfrom bayes_ex.pages import feedback, feedback_page, formgrader_notebook\n"
        "assert not {'nbgrader', 'nbconvert', 'nbformat', 'scipy'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", script], check=True)
