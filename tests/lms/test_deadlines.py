"""Due dates as instructors type them, and what lateness costs."""

from datetime import UTC, date, datetime, timedelta

import pytest
from nbgrader.api import Gradebook as StockGradebook

from bayes_ex.deadlines import LatePolicy
from bayes_ex.errors import UserError
from bayes_ex.typed_times import deadline, time_zone
from tests.lms.samples import BRIGHTSPACE, MOODLE, blackboard

NEW_YORK = time_zone("America/New_York")
DUE = "2027-03-05 17:00"


def utc(text):
    return datetime.fromisoformat(text).replace(tzinfo=UTC)


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        (DUE, "2027-03-05 22:00"),
        ("5 March 2027 5pm", "2027-03-05 22:00"),
        ("March 5, 2027 at 5:00 p.m. EST", "2027-03-05 22:00"),
        ("2027/03/05 17.00", "2027-03-05 22:00"),
        ("25.03.2027 17:00", "2027-03-25 21:00"),
        ("2027-03-05T17:00+05:30", "2027-03-05 11:30"),
        ("2027-03-05 17:00 UTC+2", "2027-03-05 15:00"),
        ("2027-03-05 17:00 Europe/Berlin", "2027-03-05 16:00"),
        (date(2027, 3, 5), "2027-03-06 04:59:59"),
        ("2027-03-05 23:59", "2027-03-06 04:59:59"),
        ("2027-11-07 01:30", "2027-11-07 06:30"),
    ],
)
def test_a_typed_deadline(typed, meant):
    assert deadline(str(typed), NEW_YORK, "due") == utc(meant)


@pytest.mark.parametrize(
    ("typed", "cause"),
    [
        ("03/05/2027 17:00", "day or the month first"),
        ("March 5 17:00", "no year"),
        ("March 2027", "not a whole date"),
        ("2027-07-05 17:00 CST", "not the course's time zone"),
        ("2027-02-30", "is no date"),
    ],
)
def test_a_deadline_is_never_guessed(typed, cause):
    with pytest.raises(UserError, match=cause):
        deadline(typed, NEW_YORK, "due")


@pytest.mark.parametrize(
    ("after", "share"),
    [(0, 0), (15, 0), (16, 0.1), (24 * 60 + 15, 0.1), (24 * 60 + 16, 0.2), (48 * 60 + 16, 1)],
)
def test_the_cost_of_each_minute(after, share):
    due = utc("2027-03-05 22:00")
    policy = LatePolicy(due, NEW_YORK, timedelta(minutes=15), per_day=0.1, cutoff_days=2)
    assert policy.cost(due + timedelta(minutes=after), due)[0] == share


def test_the_day_that_summer_time_ends_is_one_day():
    due = deadline("2027-11-06 17:00", NEW_YORK, "due")
    policy = LatePolicy(due, NEW_YORK, per_day=0.1)
    assert policy.later(due, 1) - due == timedelta(hours=25)
    assert policy.cost(policy.later(due, 1), due)[0] == 0.1


@pytest.mark.parametrize(
    ("settings", "advice"),
    [
        ({"due": DUE}, "in no time zone"),
        ({"time_zone": "EST"}, "America/New_York"),
        ({"time_zone": "Europe/Nowhere"}, "no time zone 'Europe/Nowhere'"),
        ({"late_per_day": 10}, 'write 0.1 or "10%"'),
        ({"grace_minutes": -5}, "0 or more"),
    ],
)
def test_a_doubtful_setting_is_refused(week, settings, advice):
    week.configure(**settings)
    assert advice in week.run("status", fails=True)


@pytest.fixture
def strict(week):
    week.configure(due=DUE, time_zone="america/new york", late_per_day="10%")
    return week


def test_the_penalty_covers_a_tas_mark_and_nbgrader_agrees(strict):
    strict.hand_in("emu", 10, "2027-03-07 12:00:00 UTC")
    strict.grade()
    assert strict.scores() == {"emu": 8}
    with StockGradebook(f"sqlite:///{strict.course.gradebook}", "small") as stock:
        stock.find_grade("mark_check", "ps1", "ps1", "emu").manual_score = 15
        stock.db.commit()
    strict.run("extend", "ps1", "emu", "--days", 1, "--reason", "ill")
    assert strict.scores() == {"emu": 13.5}
    with StockGradebook(f"sqlite:///{strict.course.gradebook}", "small") as stock:
        own = stock.find_submission("ps1", "emu")
        assert own.score - own.late_submission_penalty == 13.5
        assert own.duedate == datetime(2027, 3, 6, 22)
    page = (strict.root / "feedback/emu/ps1/ps1.html").read_text()
    assert "extended to Sat 06 Mar 2027, 17:00 EST" in page
    assert "10% for 1 day" in page
    history = strict.ask("SELECT old, new, cause FROM bx_history WHERE question = ''")
    assert [row[:2] for row in history] == [(0, -2), (None, None), (-3, -1.5)]
    assert history[1][2].endswith("(ill)")
    strict.run("extend", "ps1", "emu", "--clear")
    assert strict.scores() == {"emu": 12}


def test_a_time_that_cannot_be_read_is_flagged_once_it_could_cost_marks(week):
    stamps = {
        "emu": "2015-02-02 14:58:23.948203 PST",
        "kea": "01/02/2027 10:00",
        "moa": "0999-01-01 10:00:00.2027 UTC",
    }
    for student, stamp in stamps.items():
        week.hand_in(student, 10, stamp)
    week.grade()
    assert week.scores() == dict.fromkeys(stamps, 10)
    week.configure(due=DUE, time_zone="America/New_York", late_per_day="10%")
    assert week.scores() == dict.fromkeys(stamps, "flagged")
    assert week.run("export", "ps1").count("timestamp.txt could not be read") == 3
    week.run("extend", "ps1", "emu", "--handed-in", "2027-03-06 12:00")
    week.hand_in("kea", 10, "2027-02-01 10:00:00 UTC")
    week.grade()
    assert week.scores() == {"emu": 9, "kea": 10, "moa": "flagged"}


def test_removing_the_due_date_removes_the_penalty(strict):
    strict.hand_in("emu", 10, "2027-03-07 12:00:00 UTC")
    strict.grade()
    strict.configure(due=None)
    assert strict.scores() == {"emu": 10}
    assert strict.ask("SELECT late_submission_penalty FROM submitted_notebook") == [(None,)]


def test_an_nbgrader_course_keeps_its_due_date_extensions_and_method(week):
    week.configure("c.LateSubmissionPlugin.penalty_method = 'zero'")
    for student in ("emu", "kea"):
        week.hand_in(student, 10, "2027-03-06 12:00:00 UTC")
    week.grade()
    with StockGradebook(f"sqlite:///{week.course.gradebook}", "small") as stock:
        stock.update_or_create_assignment("ps1", duedate=f"{DUE}:00 UTC")
        stock.grant_extension("ps1", "kea", days=1)
    assert week.scores() == {"emu": 0, "kea": 10}


def test_a_late_penalty_plugin_is_not_ignored_in_silence(week):
    week.configure("c.AssignLatePenalties.plugin_class = 'late.Halve'", due=f"{DUE} UTC")
    week.hand_in("emu", 10, "2027-03-06 12:00:00 UTC")
    week.grade()
    assert week.scores() == {"emu": "flagged"}


def test_local_times_are_read_in_the_courses_zone(strict):
    strict.collect(BRIGHTSPACE.files)
    assert strict.time("simulated-kiwi-moa") == "2027-03-07 02:26:00.000000 UTC"
    assert strict.time("moni-he") == "2027-03-05 05:05:00.000000 UTC"


def test_without_a_zone_no_time_is_invented(week):
    files = {blackboard("emu", "05-10"): 10}
    assert "none is recorded" in week.collect(files)
    assert week.time("emu") is None
    for zone, hour in [("Europe/Berlin", "09"), ("America/New_York", "15")]:
        week.configure(time_zone=zone)
        assert "1 updated" in week.collect(files)
        assert week.time("emu") == f"2027-03-05 {hour}:00:00.000000 UTC"


def test_moodle_has_times_only_with_its_worksheet(strict):
    strict.configure(due="2020-01-01")
    assert "has no time for 3 submissions" in strict.collect(MOODLE.files)
    strict.grade()
    assert "No time is known for 3 submissions" in strict.run("export", "ps1")
    assert "(7301) was late, but the download had no" in strict.fill(MOODLE.blank, fails=True)[1]
    strict.configure(due=DUE)
    strict.collect(MOODLE.files, roster=MOODLE.blank)
    strict.grade()
    assert strict.fill(MOODLE.blank)[0] == MOODLE.sheet.format(85, 48, 0)


def test_canvass_late_mark_waits_for_the_instructor(strict):
    strict.configure(due="2020-03-05 17:00")
    strict.collect(
        {"emu_LATE_1_10_ps.ipynb": 10, "kea_LATE_2_11_ps.ipynb": 10, "moa_3_12_ps.ipynb": 10}
    )
    strict.grade()
    assert strict.scores() == {"emu-1": "flagged", "kea-2": "flagged", "moa-3": 10}
    assert "bayes-ex extend ps1 emu-1 --handed-in TIME" in strict.run("status")
    assert "score is 8 of 20" in strict.run("extend", "ps1", "1", "--handed-in", "2020-03-07 9:00")
    strict.run("extend", "ps1", "kea-2", "--until", "2099-01-01")
    assert strict.scores() == {"emu-1": 8, "kea-2": 10, "moa-3": 10}
    strict.collect({"emu_LATE_1_13_ps.ipynb": 20})
    strict.grade()
    assert strict.scores()["emu-1"] == "flagged"
    strict.run("extend", "ps1", "emu-1", "--waive")
    assert strict.scores()["emu-1"] == 20


def test_canvass_late_mark_is_enough_where_late_work_earns_nothing(strict):
    strict.configure(due="2020-03-05 17:00", late_cutoff_days=0)
    strict.collect({"emu_1_10_ps.ipynb": 10})
    strict.collect({"emu_LATE_1_12_ps.ipynb": 20, "kea_LATE_2_11_ps.ipynb": 10})
    strict.grade()
    assert strict.scores() == {"emu-1": 10, "kea-2": 0}


def test_the_same_work_handed_in_again_is_not_late(strict):
    strict.collect({blackboard("emu", "05-10"): 10, blackboard("emu", "07-10"): 10})
    assert strict.time("emu") == "2027-03-05 15:00:00.000000 UTC"


def test_the_same_work_stays_on_time_however_often_it_is_collected(strict):
    for day in ("05-10", "07-10", "07-10"):
        strict.collect({blackboard("emu", day): 10})
    assert strict.time("emu") == "2027-03-05 15:00:00.000000 UTC"


def test_on_time_work_is_not_lost_to_an_attempt_that_proves_too_late(strict):
    strict.configure(due="2020-03-05 17:00", late_cutoff_days=3)
    strict.collect({"emu_1_10_ps.ipynb": 10})
    strict.collect({"emu_LATE_1_12_ps.ipynb": 20, "kea_LATE_2_11_ps.ipynb": 10})
    strict.grade()
    for student in "12":
        strict.run("extend", "ps1", student, "--handed-in", "2020-03-12 9:00")
    assert strict.scores() == {"emu-1": "flagged", "kea-2": 0}
    assert "bayes-ex extend ps1 emu-1 --earlier-attempt" in strict.run("status")
    assert "no other attempt" in strict.run("extend", "ps1", "2", "--earlier-attempt", fails=True)
    strict.run("extend", "ps1", "1", "--earlier-attempt")
    assert strict.scores()["emu-1"] == "ungraded"
    strict.grade()
    assert (strict.scores()["emu-1"], strict.kept("emu-1")) == (10, [20])


def test_a_cutoff_that_is_set_after_collecting_brings_back_the_earlier_attempt(strict):
    files = {blackboard("emu", day): int(day[:2]) for day in ("04-10", "05-10", "08-10", "09-10")}
    strict.collect(files)
    strict.grade()
    strict.configure(late_cutoff_days=1)
    assert strict.scores() == {"emu": "flagged"}
    strict.run("extend", "ps1", "emu", "--earlier-attempt")
    strict.collect(files)
    strict.grade()
    assert strict.scores() == {"emu": 5}


RESUBMITTED = MOODLE.files | {"Simulated Ñandú_7301_assignsubmission_file/ps1.ipynb": 20}
LATER = MOODLE.sheet.replace("Friday, 5 March 2027, 10:22", "Monday, 8 March 2027, 10:22")
BLANKS = ("", "", "")


def test_an_old_worksheet_cannot_date_new_files(strict):
    strict.collect(MOODLE.files, roster=MOODLE.blank)
    assert "the same time" in strict.collect(RESUBMITTED, roster=MOODLE.blank, fails=True)
    assert strict.submitted()["simulated-nandu"] == 17


def test_no_score_goes_beside_work_that_was_not_collected(strict):
    strict.collect(MOODLE.files, roster=MOODLE.blank)
    strict.grade()
    sheet = LATER.replace("No submission,,100.00,-", 'Submitted,,100.00,"5 March 2027, 9:00 AM"')
    filled, said = strict.fill(sheet.format(*BLANKS))
    assert filled == sheet.format("", 48, 0)
    assert "--roster):\n  Simulated Ñandú (7301)\n  Simulated Dodo (7304)" in said
    assert len(strict.feedback()) == 2
    strict.collect(RESUBMITTED, roster=LATER.format(*BLANKS))
    strict.grade()
    assert strict.fill(LATER.format(*BLANKS))[0] == LATER.format(70, 48, 0)


EXTENDED = MOODLE.sheet.replace(
    "kiwi@example.edu,Submitted for grading",
    'kiwi@example.edu,"Submitted for grading - Extension granted until: Saturday, 6 March 2027, '
    '5:00 PM"',
)


def test_moodles_extension_counts_when_the_due_date_is_set_after_collecting(strict):
    strict.configure(due=None)
    strict.collect(MOODLE.files, roster=EXTENDED.format(*BLANKS))
    strict.grade()
    strict.configure(due=DUE)
    assert strict.fill(EXTENDED.format(*BLANKS))[0] == EXTENDED.format(85, 54, 0)


def test_an_extension_granted_in_moodle_counts(strict):
    sheet = EXTENDED
    strict.collect(MOODLE.files, roster=MOODLE.blank)
    strict.grade()
    assert strict.fill(sheet.format(*BLANKS))[0] == sheet.format(85, "", 0)
    assert "extended to Sat 06 Mar" in strict.collect(MOODLE.files, roster=sheet.format(*BLANKS))
    taken = strict.ask("SELECT round(total(late_submission_penalty), 9) FROM submitted_notebook")
    assert taken == [(1.2,)]
    assert strict.fill(sheet.format(*BLANKS))[0] == sheet.format(85, 54, 0)
    strict.run("extend", "ps1", "simulated-okiwi", "--days", 3)
    strict.collect(MOODLE.files, roster=sheet.format(*BLANKS))
    assert strict.scores()["simulated-okiwi"] == 12


def test_an_attempt_past_the_cutoff_counts_only_after_an_extension(strict):
    strict.configure(late_cutoff_days=1)
    files = {blackboard("emu", "05-10"): 10, blackboard("emu", "09-10"): 20}
    assert "too late to earn marks, so an earlier one counts: emu" in strict.collect(files)
    assert strict.submitted() == {"emu": 10}
    assert "collect again" in strict.run("extend", "ps1", "emu", "--days", 4)
    strict.collect(files)
    strict.grade()
    assert strict.scores() == {"emu": 20}


def test_an_extension_can_be_given_before_the_student_is_known(strict):
    assert "known yet" in strict.run("extend", "ps1", "Simulated Kiwi-Moa", "--days", 2)
    strict.run("extend", "ps1", "nobody", "--excuse")
    strict.collect(BRIGHTSPACE.files)
    strict.grade()
    assert strict.scores()["simulated-kiwi-moa"] == 12
    assert "an extension for 'nobody', who is not known" in strict.run("status")


@pytest.mark.parametrize(
    ("arguments", "advice"),
    [
        (["simulated-em", "--days", 1], "Did you mean simulated-emu?"),
        (["simulated-emu"], "Add one of"),
        (["simulated-emu", "--until", "2027-03-01"], "before the due date"),
        (["simulated-emu", "--until", "2027-04-01", "--days", 1], "either"),
        (["simulated-emu", "--days", "nan"], "--days"),
        (["simulated-emu", "--handed-in", "2027-03-06"], "no time of day"),
    ],
)
def test_a_doubtful_extension_is_refused(strict, arguments, advice):
    strict.hand_in("simulated-emu", 10)
    assert advice in strict.run("extend", "ps1", *arguments, fails=True)
    assert strict.ask("SELECT * FROM bx_extension") == []
