import numpy as np
import pytest
from scipy import stats

from bayes_ex.gradebook import Mark, Standing
from bayes_ex.gradebook.lateness import Lateness
from bayes_ex.notebooks.template import Template
from bayes_ex.pages import report
from bayes_ex.pages.questions import questions
from bayes_ex.pages.report.disguise import example, vocabulary
from bayes_ex.pages.report.item_analysis import suspect_questions
from bayes_ex.pages.report.question_stats import QuestionStats
from bayes_ex.pages.report.score_distribution import Distribution
from bayes_ex.results import Cause, Flag, Result
from tests.helpers import bayes_ex
from tests.pages.samples import TEMPLATE, grade, mark, prose, words

WRITTEN = Result("why", "written", None)


def slip(question="mean_check", status="wrong", score=0, answer="mean = 3 / 4"):
    return Result(question, status, score, answer, message="It has no prior.", mistake="No prior")


def enrol(book, *results):
    for number, result in enumerate(results):
        grade(book, f"student{number}", *([result] if result else []))


def text(book):
    return words(report.page(book, "ps"))


def test_the_command_writes_the_report_or_says_what_to_do_first(book):
    assert "Run `bayes-ex grade ps`" in bayes_ex(book.course, "report", "ps", fails=True)
    enrol(book, None)
    assert "reports/ps.html" in bayes_ex(book.course, "report", "ps")
    written = (book.course.root / "reports/ps.html").read_text()
    assert written == report.page(book, "ps")
    assert "Do not project it" in written
    assert "too few answers to tell" in written
    assert "not final" not in written


def test_blanks_and_marks_in_doubt_are_not_counted_as_wrong(book):
    enrol(book, None, None, None, slip(), Result("mean_check", "unanswered", 0))
    grade(book, "flagged", slip(), flags=(Flag("Two answers.", "Choose.", "mean_check"),))
    assert "1. About mean 3 of 4 answers · 1 blank · 1 to be marked 75%" in text(book)
    assert "2. About spread 6 of 6 answers 100%" in text(book)
    assert "1 flagged submission" in text(book)
    assert "5 students, out of 10 points" in text(book)


def test_the_interval_is_the_narrowest_with_nine_tenths_of_the_posterior():
    [tally] = tallies_of(np.array([[True]] * 9 + [[False]] * 3))
    exact = stats.beta(10, 4)
    low, high = tally.interval
    assert exact.cdf(high) - exact.cdf(low) == pytest.approx(0.9)
    assert exact.pdf(low) == pytest.approx(exact.pdf(high))


def test_scores_leave_out_a_question_until_it_is_marked(book):
    enrol(book, WRITTEN, WRITTEN, Result("why", "unanswered", 0))
    assert "Median 7 / 7 marked so far" in text(book)
    assert "This leaves out question 4, still being marked." in text(book)
    mark(book, "why", 2)
    assert "Median 9 / 10 Too few" in text(book)


@pytest.mark.parametrize("points", [0, 0.5, 17, 20, 21, 100, 1000])
def test_every_score_is_in_one_bar(points):
    scores = [0, points / 3, points, points + 2]
    bars = Distribution(scores, points, []).bars
    assert sum(count for _, count in bars) == len(scores)
    assert len(bars) <= 21


def test_work_that_the_marks_do_not_reflect_is_owned_up_to(book):
    enrol(book, None, None)
    (book.course.folder("submitted", "ps", "student0") / "ps.ipynb").write_text("changed")
    book.course.folder("submitted", "ps", "newcomer").mkdir(parents=True)
    assert "The marks of 1 submission are out of date" in text(book)
    assert "Not graded yet, and left out: 1 submission" in text(book)


def test_a_misconception_counts_each_student_once(book):
    enrol(book, slip(), slip(), None)
    grade(book, "twice", slip(), slip("spread_check", "follow-through", 2))
    assert (
        "No prior 3 of 4 students It has no prior. mean = 3 / 4 "
        "An answer to question 1, About mean (also seen in question 2)"
    ) in text(book)


def test_one_students_mistake_has_no_example_and_an_overruled_one_is_none(book):
    enrol(book, slip(), None)
    assert "No prior11" in text(book)
    assert "3 / 4" not in text(book)
    mark(book, "mean_check", 2)
    assert "No prior" not in text(book)


def test_a_shared_wrong_result_is_shown_without_what_students_or_the_key_wrote(book):
    private = {"message": "PRIVATE", "got": "PRIVATE", "expected": "PRIVATE"}
    enrol(
        book, *[Result("total_test", "wrong", 0, "total = 1", signature="PRIVATE", **private)] * 3
    )
    assert "no known mistake explains 3 of 3 students" in text(book)
    for secret in ("PRIVATE", "MODEL_", "HIDDEN_TEST", "MARK_SCHEME", "student0"):
        assert secret not in report.page(book, "ps")


@pytest.mark.parametrize(
    ("answer", "shown"),
    [
        ("mean = 1  # by Quokka", "mean = 1"),
        (
            'def mean(x):\n    """Quokka."""\n    return np.sum(x)',
            "def mean(x):\n    return np.sum(x)",
        ),
        ("print('Quokka', f'{mean} Quokka', b'Quokka')", "print('…', f'{mean}…', ...)"),
        ("quokkas_mean = 2\nmean = quokkas_mean", "name1 = 2\nmean = name1"),
        ("import quokka\nÑandú.quokka(quokka=1)", "name2.name1(name1=1)"),
        ("id = 20271234\nmean = 9405 / 100000", "id = ...\nmean = 9405 / 100000"),
        ("wombat = 'Wombat'\nmean = 'b'", "name1 = '…'\nmean = 'b'"),
        ("%time quokka", ""),
        ("(" * 500 + ")" * 500, ""),
    ],
    ids=range(9),
)
def test_an_example_names_nobody(answer, shown):
    story = Template("n", (*TEMPLATE.cells, prose("A wombat uses np.")))
    enrolled = Standing("ps", "s1", "Simulated Wombat", None, None, Lateness())
    assert example([answer], vocabulary([story], [enrolled])) == shown


def tallies_of(passed):
    """From an array with a row for each student and a column for each question."""
    question = questions(TEMPLATE)[0]
    marks = [Mark("", "", 1, score, None, None, "wrong", "", "", None) for score in (0, 1)]
    return [
        QuestionStats(question, str(place), {str(s): marks[ok] for s, ok in enumerate(column)})
        for place, column in enumerate(passed.T.tolist())
    ]


def simulate(rng, students, spread, ease):
    ability = rng.normal(0, spread, (students, 1))
    return rng.logistic(size=(students, 12)) < ability + ease, ability[:, 0]


@pytest.mark.parametrize("students", [20, 200])
@pytest.mark.parametrize(("spread", "ease"), [(0, 0), (0, -1), (0, 1.5), (1.5, 0.5)])
def test_chance_alone_seldom_raises_an_alarm(students, spread, ease):
    rng = np.random.default_rng(0)
    classes = (simulate(rng, students, spread, ease)[0] for _ in range(40))
    assert sum(bool(suspect_questions(tallies_of(passed))) for passed in classes) <= 1


@pytest.mark.parametrize(("students", "fault"), [(30, "fails all"), (200, "reversed")])
def test_an_unfair_question_is_found(students, fault):
    rng = np.random.default_rng(0)
    passed, ability = simulate(rng, students, 1.5, 1)
    passed[:, 4] = rng.logistic(size=students) < 1.5 - ability if fault == "reversed" else False
    [doubt] = suspect_questions(tallies_of(passed))
    assert (doubt.stats.label, doubt.is_reversed) == ("4", fault == "reversed")


def test_errors_and_slips_are_ranked_with_the_listed_mistakes(book):
    printed = Cause("Printed, not returned", "It needs a `return`.", "print(ada)")
    enrol(
        book,
        *[Result("mean_check", "error", 0, got="KeyError: 'ada'", signature="KeyError")] * 5,
        *[Result("mean_check", "unreadable", 0, causes=(printed,))] * 2,
        *[Result("spread_check", "unreadable", 0, causes=(printed,))] * 2,
        *[Result("spread_check", "unreadable", 0, message="Could not read `ada`.")] * 3,
        *[slip()] * 2,
    )
    page = text(book)
    ranked = ["KeyError 5 of", "not returned 4 of", "could not be read 3 of", "No prior 2 of"]
    assert sorted(ranked, key=page.index) == ranked
    assert "ada" not in page


def test_follow_through_is_no_success_and_an_excluded_student_is_not_counted(book):
    enrol(book, None, slip(status="follow-through", score=2), slip())
    book.course.config.CourseDirectory.student_id_exclude = "student2"
    vars(book.course).pop("left_out", None)
    assert "About mean 1 of 2 answers · 1 followed through" in text(book)


def test_an_example_loses_a_number_that_is_no_part_of_the_answer():
    answer = "student = 4100\nn = 4000\nmean = n / 2"
    assert example([answer], {"student", "n", "mean"}, {"mean"}) == "n = 4000\nmean = n / 2"
