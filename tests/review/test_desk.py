"""The desk in a real browser, against the real command."""

import contextlib
import json
import re
import shutil
import sqlite3
import subprocess
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

from bayes_ex.gradebook import Gradebook
from bayes_ex.gradebook.assignments import question_ids
from bayes_ex.gradebook.freshness import outdated
from bayes_ex.gradebook.graded_answers import answer_counts
from bayes_ex.review.question_lookup import registered_questions
from benchmarks.review_effort import serving
from tests.browser import LAPTOP, PHONE, browser, visit  # noqa: F401
from tests.helpers import ENV, PS1, bayes_ex, copy_of, hand_in, solved, standing_of, template_of
from tests.review.classes import ANSWERS, FUNCTION, NAME, WRITTEN, mark_of

GROUP = ("same1", "same2", "near")

expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def served(mixed_once, tmp_path_factory):
    course = copy_of(mixed_once, tmp_path_factory.mktemp("served"))
    with serving(course) as link:
        yield course, link


@pytest.fixture
def course(served, mixed_once):
    """The served course, as it was before any marking."""
    course, _ = served
    with Gradebook(mixed_once) as fresh, Gradebook(course) as used:
        fresh.db.backup(used.db)
    for step in ("submitted", "autograded"):
        shutil.copytree(mixed_once.folder(step), course.folder(step), dirs_exist_ok=True)
    return course


class TA:
    def __init__(self, seen):
        self.seen, self.page = seen, seen.page

    def press(self, *keys):
        for key in keys:
            self.page.keyboard.press(key)

    def enter(self, text):
        self.page.keyboard.type(text)
        self.press("Enter")

    def sees(self, selector, text):
        expect(self.page.locator(selector).first).to_contain_text(text)

    def saved(self):
        expect(self.page.locator("#saved")).to_have_text("Saved")

    def reloads(self):
        self.page.reload()
        self.page.wait_for_selector(".card.answer")

    def pauses(self):
        """Long enough to end a burst of keys."""
        self.page.wait_for_timeout(650)

    def bursts(self, *keys):
        """Press keys with no time between them, however busy the machine is."""
        self.page.evaluate(
            """keys => keys.forEach(key => document.activeElement.dispatchEvent(
                new KeyboardEvent("keydown", {key, bubbles: true, cancelable: true})))""",
            keys,
        )

    def stops_looking(self):
        """As between two of the page's looks for other people's changes."""
        self.page.evaluate("Object.defineProperty(document, 'hidden', {value: true})")


@pytest.fixture
def sit(served, course, visit):  # noqa: F811
    """Opens the desk at a place, or at a question and perhaps one student's answer to it."""
    opened = []

    def open_desk(question=None, kind=None, *, place="", notebook=PS1, viewport=LAPTOP):
        if question:
            with Gradebook(course) as book:
                questions = [*registered_questions(book, PS1), *registered_questions(book, "lab")]
            ids = {(each.notebook, each.question.id): each.id for each in questions}
            place = f"question={ids[notebook, question]}"
            place += f"&answer={mark_of(course, kind, question).id}" if kind else ""
        opened.append(visit(f"{served[1]}#{place}", viewport))
        opened[-1].page.wait_for_selector(".card.answer, .rows, [data-notebook]")
        return TA(opened[-1])

    yield open_desk
    for seen in opened:
        unexpected = [e for e in seen.errors if "409" not in e and "net::ERR_FAILED" not in e]
        assert (seen.requests, seen.dialogs, unexpected) == ([], [], [])


def given(course, *kinds, question=WRITTEN):
    return [mark_of(course, kind, question).manual for kind in kinds]


def comment(course, kind):
    return standing_of(course)[f"simulated-{kind}"].notebooks[0].comments.get(WRITTEN)


def feedback(course, kind):
    return (course.folder("feedback", PS1, f"simulated-{kind}") / f"{PS1}.html").read_text()


def test_a_question_is_marked_by_keyboard_from_the_first_page(sit, course):
    ta = sit()
    ta.press("ArrowDown")
    ta.sees(".rows a:focus", "lab")
    ta.press("ArrowUp", "Enter")
    ta.sees(".rows a:focus", "Flagged")
    ta.press("ArrowDown", "ArrowDown", "Enter")
    ta.sees(".answers h2", "3 students, the same answer")
    expect(ta.page.locator(".card.answer math").first).to_be_visible()
    for part in (".prompt", ".reference .cell", ".items"):
        expect(ta.page.locator(part)).to_be_in_viewport()
    ta.press("1", "3", "c")
    ta.enter("Give the counts")
    ta.press("Space")
    ta.page.wait_for_selector(".card.answer")
    ta.press("c", "ArrowDown", "Enter")
    visited = 0
    while "9 of 9" not in ta.page.inner_text(".progress"):
        ta.page.wait_for_selector(".card.answer")
        ta.press("0", "Space")
        visited += 1
    ta.sees("#notice", "Every answer is marked")
    ta.saved()
    assert visited == 5
    assert given(course, *GROUP, "negated", "blank") == [2, 2, 2, 0, None]
    comments = [each.notebooks[0].comments.get(WRITTEN) for each in standing_of(course).values()]
    assert comments.count("Give the counts") == 4
    with Gradebook(course) as book:
        for _ in range(600):
            if book.one("SELECT count(*) FROM bx_unpublished"):
                ta.page.wait_for_timeout(50)
    assert "Give the counts" in feedback(course, "near")
    assert "higher base rate raises" in feedback(course, "near")


def test_an_answer_is_taken_out_and_marks_are_undone_in_turn(sit, course):
    ta = sit(WRITTEN)
    ta.press("x")
    ta.sees(".answers h2", "1 student")
    ta.press("f", "p", "ArrowRight")
    ta.saved()
    (apart,) = [kind for kind in GROUP if given(course, kind) == [3]]
    others = [kind for kind in GROUP if kind != apart]
    assert given(course, *others) == [None, None]
    ta.page.reload()
    ta.sees(".answers h2", "2 students, the same answer")
    ta.page.wait_for_selector(".card.answer")
    ta.press("1", "2", "Space", "u")
    ta.sees("#notice", "Undone")
    assert given(course, *others, apart) == [1, 1, 3]
    ta.press("u")
    ta.saved()
    assert given(course, *others, apart) == [None, None, 3]


def test_a_typed_mark_and_a_rubric_edit(sit, course):
    ta = sit(WRITTEN, "negated")
    for typed in ("50", "NaN", "-1"):
        ta.press("m")
        ta.enter(typed)
        ta.sees("#notice", f"“{typed}” is refused. Give a mark from 0 to 3.")
        ta.press("Escape")
    ta.press("m")
    ta.enter("1,5")
    ta.saved()
    ta = sit(WRITTEN)
    ta.press("1", "r")
    ta.page.locator("[name=points]").first.fill("0.25")
    ta.press("Enter")
    ta.sees(".score", "0.25")
    assert given(course, *GROUP, "negated") == [0.25, 0.25, 0.25, 1.5]
    ta.press("u")
    ta.sees("#notice", "Undone")
    assert given(course, *GROUP) == [1, 1, 1]


def test_two_tas_lose_nothing(sit, course):
    first, second = sit(WRITTEN), sit(WRITTEN)
    first.page.evaluate("localStorage.marker = 'Simulated TA'")
    second.stops_looking()
    first.press("1")
    first.saved()
    second.press("2", "3", "Space")
    second.sees("#alerts", "has 1 from Simulated TA")
    expect(second.page.locator("#saved")).not_to_have_text("Saving…")
    assert given(course, *GROUP) == [1, 1, 1]
    second.press("a")
    second.sees(".total", "Marked by Simulated TA")
    expect(second.page.locator("#alerts")).to_be_empty()
    second.press("ArrowRight", "ArrowLeft")
    first.stops_looking()
    second.press("2")
    second.saved()
    first.press("u")
    first.sees("#alerts", "Not undone")
    first.sees(".score", "2")
    assert given(course, *GROUP) == [2, 2, 2]


def test_another_tas_mark_shows_and_is_passed_over(sit):
    first, second = sit(WRITTEN), sit(WRITTEN, "negated")
    first.press("f")
    second.sees(".progress", "4 of 9 marked")
    for _ in range(5):
        second.press("Space")
        second.sees(".total", "Not marked yet")


def test_a_mark_from_the_formgrader_shows_and_the_next_key_does_not_replace_it(sit, course):
    ta = sit(WRITTEN, "negated")
    with contextlib.closing(sqlite3.connect(course.gradebook, isolation_level=None)) as db:
        grade = mark_of(course, "negated").id
        db.execute("UPDATE grade SET manual_score = 0.5 WHERE id = ?", (grade,))
    ta.sees(".total", "Marked by someone in nbgrader")
    ta.bursts("1", "2", "3", " ", "c")
    ta.sees("#notice", "Those keys did nothing")
    ta.sees(".score", "0.5")
    ta.pauses()
    ta.press("f")
    ta.saved()
    assert given(course, "negated") == [3]


def test_a_regrade_meanwhile_refuses_the_mark_and_shows_the_new_answer(sit, course):
    ta = sit(WRITTEN, "negated")
    ta.stops_looking()
    answers = ANSWERS["negated"] | {WRITTEN: "I have thought again."}
    hand_in(course, "simulated-negated", solved(template_of(course), **answers))
    bayes_ex(course, "grade", PS1, "--workers", "1")
    ta.press("c")
    ta.enter("A comment that took a while")
    ta.sees("#alerts", "“A comment that took a while”. The answer changed")
    ta.sees(".card.answer", "I have thought again.")
    assert standing_of(course)["simulated-negated"].notebooks[0].comments == {}
    ta.reloads()
    ta.sees("#alerts", "The answer changed")
    ta.press("a", "ArrowRight", "ArrowLeft")
    ta.page.wait_for_selector(".card.answer")
    ta.press("c", "Enter")
    ta.saved()
    assert comment(course, "negated") == "A comment that took a while"


def test_a_draft_outlasts_escape_and_a_reload_and_a_comment_is_not_replaced_blind(sit, course):
    first, second = sit(WRITTEN), sit(WRITTEN)
    first.press("c")
    first.page.keyboard.type("Half a")
    first.press("Escape", "ArrowRight", "ArrowLeft", "c", "End")
    first.page.keyboard.type(" thought")
    first.press("Escape")
    first.reloads()
    expect(first.page.locator("textarea")).to_have_value("Half a thought")
    second.press("c")
    second.enter("Theirs")
    first.sees(".unsaved", "The comment now is “Theirs”")
    first.bursts("c", "ArrowDown", "Enter")
    first.sees("#notice", "Those keys did nothing")
    first.page.get_by_role("button", name="Discard").click()
    expect(first.page.locator("textarea")).to_have_value("Theirs")
    first.pauses()
    first.press("h")
    first.sees("dialog", "Theirs")
    assert comment(course, "near") == "Theirs"


def test_a_lost_reply_and_a_reload_add_an_item_once_and_one_undo_takes_back_a_save(sit, course):
    ta = sit(WRITTEN)
    ta.page.route("**/api/action", lambda route: (route.fetch(), route.abort()))
    ta.press("r", "1", "Tab")
    ta.page.keyboard.type("Added")
    ta.page.locator("[name=points]").first.fill("0.25")
    ta.press("Enter")
    ta.sees("#alerts", "Not saved yet")
    ta.page.unroute_all(behavior="wait")
    ta.reloads()
    expect(ta.page.locator(".tick b")).to_have_text(["+0.25", "+1", "+1", "+1"])
    ta.press("f", "u", "u")
    expect(ta.page.locator(".tick b")).to_have_text(["+1", "+1", "+1"])
    ta.saved()
    assert given(course, *GROUP) == [None] * 3


def test_keys_while_an_answer_loads_do_nothing_and_a_found_student_stays_apart(sit, course):
    ta, held = sit(WRITTEN, "blank"), []
    found = max(GROUP, key=lambda kind: mark_of(course, kind).id)  # the first is fetched ahead
    ta.press("s")
    ta.sees(".shown", "simulated-blank")
    ta.page.route("**/api/work?*", lambda route: held.append(route))
    ta.press("/")
    ta.enter(found)
    ta.bursts("1", "2", "3", " ")
    ta.sees("#notice", "had not loaded")
    ta.page.unroute_all()
    ta.pauses()
    ta.press("s")
    expect(ta.page.locator(".card.answer")).not_to_contain_text(found)
    ta.press("v", "2")
    expect(ta.page.locator(".source")).to_be_visible()
    ta.sees(".source", "$P(+ \\mid D)$")
    ta.saved()
    assert given(course, *GROUP) == [1 if kind == found else None for kind in GROUP]


def test_lists_follow_other_tas_and_a_flags_reason_is_corrected(sit, course):
    rival = standing_of(course)["simulated-rival"].notebooks[0].id
    place = f"assignment={PS1}&queue=flags&notebook={rival}"
    lists, watcher, ta = sit(place=f"assignment={PS1}"), sit(place=place), sit(place=place)
    ta.press("m", "3", "Tab")
    ta.enter("A slip")
    lists.sees(".rows", "1 to see")
    watcher.sees(".badge", "Settled")
    expect(watcher.page.locator("[name=reason]")).to_have_value("A slip")
    watcher.page.locator("[name=reason]").fill("The later answer counts")
    watcher.press("Enter")
    watcher.saved()
    assert mark_of(course, "rival", FUNCTION).reason == "The later answer counts"


def test_a_rival_notebook_is_seen_and_chosen_until_the_files_change(sit, course):
    def graded():
        bayes_ex(course, "grade", PS1, "--force", "--student", "simulated-blank")
        own = standing_of(course)["simulated-blank"].notebooks[0]
        return own.marks[WRITTEN].status, len(own.open_flags)

    other = solved(template_of(course), **{WRITTEN: "The other one.", NAME: ""})
    folder = course.folder("submitted", PS1, "simulated-blank")
    (folder / "other.ipynb").write_text(json.dumps(other))
    assert graded() == ("unanswered", 1)
    sheet = standing_of(course)["simulated-blank"].notebooks[0].id
    ta = sit(place=f"assignment={PS1}&queue=flags&notebook={sheet}")
    file = ta.page.locator(".files li", has_text="other.ipynb")
    file.get_by_text("Show").click()
    ta.sees("dialog", "The other one.")
    ta.press("Escape")
    file.get_by_text("Grade this one").click()
    expect(file).to_contain_text("Chosen")
    with Gradebook(course) as book:
        assert "simulated-blank" in outdated(book, PS1)
    assert graded() == graded() == ("written", 0)
    (folder / "other.ipynb").write_text(json.dumps(other, indent=1))
    assert graded() == ("unanswered", 1)
    (folder / "other.ipynb").unlink()


def test_a_tas_link_names_them_gives_them_a_share_and_is_withdrawn(served, course, visit):  # noqa: F811
    port = str(urlsplit(served[1]).port)
    printed = bayes_ex(course, "review", "--port", port, "--invite", "TA 1", "--invite", "TA 2")
    tas = [TA(visit(f"{link}#assignment={PS1}")) for link in re.findall(r"http\S+", printed)]
    for ta in tas:
        ta.page.get_by_text("surprising").click()
        ta.sees(".progress", "in your share")
    assert sum(int(ta.page.inner_text(".progress").split()[2]) for ta in tas) == 8  # no blank
    ta = tas[0]
    ta.page.wait_for_selector(".card.answer")
    ta.press("1", "o")
    ta.sees(".progress", "of 9 marked")
    ta.press("q")
    ta.page.get_by_text("Compare the markers").click()
    ta.sees("dialog tbody", "TA 1")
    with Gradebook(course) as book:
        waiting = answer_counts(book, question_ids(book, PS1)[PS1, WRITTEN])["waiting"]
    left = re.findall(r"(\d+) in the share", ta.page.inner_text("dialog .left"))
    assert sum(map(int, left)) == waiting - 1  # the PDF's is decided in the queue of flags
    bayes_ex(course, "review", "--withdraw", "TA 1")
    ta.sees("#alerts", "no longer works")
    assert "ask your instructor" in ta.page.reload().text()
    assert "/login" not in tas[1].page.reload().url


def test_an_excused_answer_does_not_wait_and_newer_work_is_announced(sit, course):
    ta = sit(place=f"assignment={PS1}")
    row = ta.page.locator(".rows a", has_text="surprising")
    expect(row).to_contain_text("8 to mark")
    expect(ta.page.locator(".ungraded")).to_have_count(0)
    answers = ANSWERS["near"] | {WRITTEN: "I have thought again."}
    hand_in(course, "simulated-near", solved(template_of(course), **answers))
    bayes_ex(course, "extend", PS1, "simulated-negated", "--excuse")
    expect(row).to_contain_text("7 to mark")
    ta.sees(".ungraded", "1 submission to grade")
    assert "simulated" not in ta.page.inner_text(".ungraded")
    row.click()
    ta.sees(".progress", "1 of 8 marked; 1 excused")
    ta.sees(".reference .ungraded", "1 submission to grade")
    for _ in range(5):
        ta.page.wait_for_selector(".card.answer")
        ta.press("0", "Space")
    ta.sees("#notice", "Every answer is marked")
    ta.sees(".progress", "8 of 8 marked")
    ta.saved()
    assert given(course, "negated") == [None]
    ta = sit()
    expect(ta.page.locator(".rows a", has_text=PS1)).not_to_contain_text("to mark")


def test_marks_wait_out_a_lost_connection(sit, course):
    ta = sit(WRITTEN)
    ta.page.route("**/api/action", lambda route: route.abort(), times=1)
    ta.press("1", "2")
    ta.sees("#alerts", "Not saved yet")
    ta.saved()
    assert given(course, *GROUP) == [2, 2, 2]


def test_automatic_marks_are_grouped_and_overridden_with_a_reason(sit, course):
    ta = sit(FUNCTION, "same1")
    ta.sees(".answers .heading", "2 students")
    ta.sees(".card.answer .facts", "Reference")
    first = ta.page.inner_text(".own")
    ta.page.get_by_role("button", name="Next variant").click()
    ta.sees(".card.answer", "Variant 2 of 2")
    assert ta.page.inner_text(".own") != first
    ta.page.locator(".groups button", has_text="0.123").click()
    ta.sees(".answers .heading", "2 students")
    ta.sees(".card.answer", "123")
    ta.press("f", "Enter")
    ta.sees("#notice", "Give a reason")
    ta.enter("The prompt was unclear")
    ta.saved()
    assert given(course, "near", "negated", "same1", question=FUNCTION) == [3, 3, None]
    assert mark_of(course, "near", FUNCTION).reason == "The prompt was unclear"
    ta.press("Backspace")
    ta.saved()
    assert given(course, "near", "negated", question=FUNCTION) == [None, None]


def test_flags_and_repairs_are_settled_in_their_queues(sit, course):
    def sheet(kind):
        return standing_of(course)[f"simulated-{kind}"].notebooks[0]

    def flagged():
        with Gradebook(course) as book:
            return book.one("SELECT total(flagged) FROM submitted_notebook")

    ta = sit(place=f"assignment={PS1}&queue=flags&notebook={sheet('rival').id}")
    for rival in ("return specificity", "true_positive / (true_positive + false_positive)"):
        ta.sees(".card.answer", rival)
    ta.press("m", "3", "Tab")
    ta.enter("Your later answer counts")
    ta.sees("main", "PDF")
    assert (sheet("rival").marks[FUNCTION].score, sheet("rival").open_flags, flagged()) == (
        3,
        [],
        1,
    )
    ta.press("d")
    ta.sees("#notice", "Give it a mark")
    ta.press("Escape", "0")
    ta.enter("No notebook came")
    ta.sees("#notice", "This queue is done")
    assert (standing_of(course)["simulated-pdf"].status, flagged()) == ("graded", 0)
    ta.press("u")
    ta.sees(".badge", "To be seen")
    assert (standing_of(course)["simulated-pdf"].status, flagged()) == ("flagged", 1)
    ta = sit(place=f"assignment={PS1}&queue=repairs")
    ta.press("d")
    ta.sees(".badge", "Settled")
    assert sheet("stripped").cleared


def test_names_are_not_sent_until_they_are_asked_for(sit, course):
    ta, replies = sit(), []
    ta.page.on("response", lambda reply: replies.append(reply))
    pdf = standing_of(course)["simulated-pdf"].notebooks[0].id
    ta.page.evaluate(f"location.hash = 'assignment={PS1}&queue=flags&notebook={pdf}'")
    ta.sees("main", "homework.pdf")
    ta.press("q")
    ta.page.get_by_text("surprising").click()
    ta.sees(".card.answer", "false alarms")
    ta.press("b")
    ta.sees("dialog .here", "false alarms")
    ta.press("b")
    assert len(replies) > 5
    assert not [reply.url for reply in replies if "simulated" in reply.text().lower()]
    ta.press("s")
    ta.sees(".shown", "Ñandú <img src=x")
    ta.press("/")
    ta.enter("nandu")
    ta.sees(".answers h2", "1 student")
    ta.page.wait_for_selector(".card.answer")
    ta.press("2")
    ta.saved()
    assert given(course, *GROUP) == [None, None, 1]


@pytest.mark.parametrize("viewport", [LAPTOP, PHONE], ids=["laptop", "phone"])
def test_hostile_text_is_inert_and_stays_in_its_box(sit, viewport):
    for question, shown in ((FUNCTION, "<img src=x onerror=alert(4)>"), (WRITTEN, "WWWW")):
        ta = sit(question, "hostile", viewport=viewport)
        ta.sees(".card.answer", shown)
        assert not ta.seen.scrolls_sideways()
    ta.page.get_by_role("button", name="Notebook").click()
    ta.sees("dialog", "WWWW")
    ta.page.get_by_role("button", name="Close").click()
    assert ta.page.locator(".own :is(script, style, form, input, [id], .moves, .own)").count() == 0
    ta.page.locator(".tick").first.click()
    ta.sees(".score", "1")
    expect(ta.page.get_by_role("button", name="Next")).to_be_in_viewport()
    ta.press("q")
    ta.sees(".rows", "Flagged")
    assert not ta.seen.scrolls_sideways()


def test_an_ordinary_assignment_of_two_notebooks_with_no_key(sit, course):
    ta = sit("figure", notebook="part1")
    ta.sees(".answers h2", "2 students, the same answer")  # the third has another plot
    expect(ta.page.locator(".card.answer img")).to_be_visible()
    ta.press("r", "2", "Tab")
    ta.enter("The line is right")
    ta.sees(".tick", "The line is right")
    ta.press("1")
    ta.saved()
    ta = sit("style", notebook="part2")
    ta.sees(".answers .heading", "1 of 3")
    ta.sees(".card.answer", "It goes up.")
    part1, part2 = standing_of(course, "lab")["simulated-same2"].notebooks
    assert (part1.marks["figure"].score, part2.marks["figure"].score) == (2, None)
    assert standing_of(course, "lab")["simulated-near"].notebooks[0].marks["figure"].score is None


def test_the_server_wants_its_token_and_serves_only_the_desk(served, course, browser):  # noqa: F811
    link = served[1]
    base = link.partition("/review")[0]
    assert urlsplit(link).hostname == "127.0.0.1"
    with browser.new_context() as context:
        client = context.request
        assert "/login" in client.get(f"{base}/review").url
        assert client.get(f"{base}/review/api/assignments").status == 403
        assert client.get(link).ok
        for path in ("api/kernels", "api/contents", "api/terminals", "files/gradebook.db", "lab"):
            assert client.get(f"{base}/{path}").status == 404
        (xsrf,) = [cookie["value"] for cookie in context.cookies() if cookie["name"] == "_xsrf"]
        marks = f"{base}/review/api/action"
        assert client.post(marks, data={"id": "1", "marker": ""}).status == 403
        for changes, status in [([], 200), ("all", 400), ([{"id": 1}], 400)]:
            body = {"id": "1", "marker": "", "marks": changes}
            assert client.post(marks, data=body, headers={"X-XSRFToken": xsrf}).status == status


def test_the_command_says_what_is_wrong(served, new_course):
    assert "Run `bayes-ex grade ps1_bayes_rule`" in bayes_ex(
        new_course(), "review", PS1, fails=True
    )
    course, link = served
    command = ["bayes-ex", "review", "--no-browser", "--port", str(urlsplit(link).port)]
    ran = subprocess.run(command, cwd=course.root, env=ENV, capture_output=True, text=True)
    assert ran.returncode == 1
    assert ran.stderr.endswith(
        "it is in use, or not allowed. Choose another with --port or --ip.\n"
    )
