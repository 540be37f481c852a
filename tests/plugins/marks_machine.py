"""Two TAs, the formgrader, students and the instructor act in any order, beside a plain model.

A change that rests on an outdated view must be refused, and one on a fresh view accepted. After
every step, whatever shows a score agrees with the model or says that the score is not final.
"""

import contextlib
import itertools
import shutil
from collections import Counter
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from fractions import Fraction
from pathlib import Path
from types import SimpleNamespace
from unittest import mock

import pytest
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, rule

from bayes_ex.gradebook import Gradebook, marks
from bayes_ex.gradebook.actions import Action, perform
from bayes_ex.gradebook.assignments import question_ids, registered
from bayes_ex.gradebook.freshness import outdated
from bayes_ex.gradebook.notebook_notes import Conflict, NotesChange, notes_version
from bayes_ex.gradebook.rubric_edits import ItemChange
from bayes_ex.gradebook.rubrics import RubricItem, rubric
from bayes_ex.gradebook.student_scores import student_scores
from bayes_ex.gradebook.void_questions import void_questions
from bayes_ex.review.desk import Desk
from bayes_ex.review.question_answers import answer_list
from bayes_ex.review.viewer import Viewer
from bayes_ex.workflow.course_copy import copied
from bayes_ex.workflow.publication import publish
from tests.plugins.formgrader import Formgrader
from tests.plugins.score_model import DUE, Given, Model, Student, Work
from tests.plugins.small_course import POLICY, SmallCourse, final_score_on
from tests.warm_sandboxes import warm_sandboxes

START, FIRST = datetime(2020, 3, 5, 10), Work(1, "Because of the prior.")
STUDENTS, QUESTIONS = ("emu", "owl"), ("x_check", "why")
students, tas = st.sampled_from(STUDENTS), st.sampled_from(["first TA", "second TA"])
questions = st.sampled_from(["why", "why", "x_check"])
shares = st.sampled_from([Fraction(3, 4), Fraction(1, 2), Fraction(1, 8), Fraction(0), Fraction(1)])
comments = st.sampled_from(["", "Vague.", "Well put."])
works = st.builds(Work, st.sampled_from([1, 2]), st.sampled_from([FIRST.prose, "It just is."]))
reloads = st.sampled_from([True, False])
replies = st.sampled_from(["comes", "is lost", "never comes"])


MOVES = {}


def move(times=1, when=lambda _: True, **arguments):
    """Offer a method as a move, `times` as often as most.

    These are not separate rules, since Hypothesis would switch most of them off in each run, and
    the faults that matter take several kinds of move.
    """

    def register(method):
        MOVES[method.__name__] = times, when, st.fixed_dictionaries(arguments)
        return method

    return register


class Killed(BaseException):
    pass


@contextlib.contextmanager
def killed_after(writes):
    """Stop a command at one of its writes, and let none of its clean-up write anything more."""
    count = itertools.count()

    def mortal(function, is_write=lambda *_: True):
        def call(*args):
            if is_write(*args) and next(count) >= writes:
                raise Killed
            return function(*args)

        return call

    run = mortal(Gradebook.run, lambda _, sql, *__: sql.startswith(("INSERT", "UPDATE", "DELETE")))
    with (
        mock.patch.object(Gradebook, "run", run),
        mock.patch.object(Path, "replace", mortal(Path.replace)),
        mock.patch.object(shutil, "move", mortal(shutil.move)),
        contextlib.suppress(Killed),
    ):
        yield


@dataclass
class Page:
    """What a TA's review page showed when it was last loaded."""

    step: int
    answers: dict  # by student and question, as are the model's views
    views: dict
    items: dict
    shares: dict
    holders: dict


@contextlib.contextmanager
def machine_in(folder):
    """Yield a machine's class, for a course in which both students are graded and marked."""
    small = SmallCourse(folder / "course").create()
    for student in STUDENTS:
        small.submit(student, FIRST.x, FIRST.prose)
    small.run("collect", "ps1")
    small.run("grade", "ps1")
    with Gradebook(small.course) as book:
        question = question_ids(book, "ps1")["ps1", "why"]
        half = marks.Decision(2)
        given = (
            marks.MarkChange(a.id, a.version, half)
            for a in marks.answers(book, "cell_id", [question])
        )
        perform(book, Action("start", "first TA", marks=tuple(given)))
        publish(book, "ps1")
    pristine, formgrader = shutil.copytree(small.root, folder / "pristine"), Formgrader(small.root)
    fixed = {"small": small, "pristine": pristine, "formgrader": formgrader, "tally": Counter()}
    with contextlib.closing(formgrader), warm_sandboxes():
        yield type("MarksMachine", (MarksMachine,), fixed)


class MarksMachine(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.formgrader.forget_gradebook()
        shutil.rmtree(self.small.root)
        shutil.copytree(self.pristine, self.small.root)
        points = {"x_check": 6, "why": 4}
        half = {("why", FIRST.prose): Given(Fraction(1, 2))}
        class_ = {who: Student([(FIRST, 0)], 1, 0, FIRST, points, dict(half)) for who in STUDENTS}
        self.model = Model(points, points, class_)
        self.step, self.ids = 0, map(str, itertools.count())
        self.pages, self.tabs, self.undos, self.sent = {}, {}, {}, []
        self.lagging = False  # a file was edited or a run killed, and no command has run since
        self.notebooks = {who: self.small.notebook_of(who).id for who in STUDENTS}
        with self.book() as book:
            self.questions = {name: id for (_, name), id in question_ids(book, "ps1").items()}
        for ta in ("first TA", "second TA"):
            self.load_page(ta)
        for student in STUDENTS:
            self.load_tab(student)

    def book(self, **options):
        return Gradebook(self.small.course, **options)

    @rule(data=st.data())
    def act(self, data):
        names = [
            name for name, (times, when, _) in MOVES.items() if when(self) for _ in range(times)
        ]
        name = data.draw(st.sampled_from(names))
        getattr(self, name)(**data.draw(MOVES[name][2]))

    # The review page

    def load_page(self, ta):
        model = self.model
        with self.book(read_only=True) as book:
            answers = {
                (who, name): answer
                for who, notebook in self.notebooks.items()
                for answer in marks.answers(book, "notebook_id", [notebook])
                for name, id in self.questions.items()
                if id == answer.question
            }
            items = {i.id: i for i in rubric(book, self.questions["why"]).live(model.items)}
        views = {(who, name): model.view(model.students[who], name) for who, name in answers}
        if model.void == "why":
            items = {}  # the page cannot be opened
        holders = {item: self.holders(item) for item in items}
        self.pages[ta] = Page(self.step, answers, views, items, dict(model.items), holders)

    def page_of(self, ta, reloads):
        if reloads:
            self.load_page(ta)
        return self.pages[ta]

    def holders(self, item):
        model = self.model
        return {who for who, s in model.students.items() if item in model.on(s, "why").ticks}

    def send(self, action, reply, *, is_stale, is_fresh):
        """Send an action as the page would, again if no reply came. Tell whether it was taken."""
        try:
            with killed_after(3 if reply == "never comes" else 10**9), self.book() as book:
                perform(book, action)
            if reply != "comes":
                with self.book() as book:
                    perform(book, action)
        except Conflict:
            assert not is_fresh
            self.tally["refused actions"] += 1
            return False
        assert not is_stale
        self.tally["accepted actions"] += 1
        self.sent.append(action)
        with Desk(self.small.course):  # which writes the feedback that waits
            return True

    @move(
        times=4,
        ta=tas,
        who=students,
        question=questions,
        how=shares | st.sets(st.integers(0, 2)),
        comment=comments,
        reloads=reloads,
        reply=replies,
    )
    def mark(self, ta, who, question, how, comment, reloads, reply):
        model, student, page = self.model, self.model.students[who], self.page_of(ta, reloads)
        if (who, question) not in page.views:  # it was void when the page was loaded
            return
        answer, old = page.answers[who, question], model.on(student, question)
        share, ticks = how, frozenset()
        if isinstance(how, set):
            listed = page.items if question == "why" else ()
            share, ticks = None, frozenset(item for i, item in enumerate(listed) if i in how)
        score = None if share is None else float(share * answer.points)
        decision = marks.Decision(score, tuple(sorted(ticks)), comment)
        seen = tuple(page.items[item] for item in ticks)
        change = marks.MarkChange(answer.id, answer.version, decision, seen)
        action, before = Action(next(self.ids), ta, marks=(change,)), model.view(student, question)
        is_stale = page.views[who, question] != before
        is_stale |= any(page.shares[item] != model.items[item] for item in ticks)
        if not self.send(action, reply, is_stale=is_stale, is_fresh=page.step == self.step):
            return
        place = model.place(student, question)
        student.given[place] = Given(share, ticks, old.extra, comment)
        after = model.view(student, question)
        if after[2] == before[2]:  # the same mark keeps any ticks on items that were removed
            student.given[place] = replace(old, comment=comment)

        def undo():
            assert model.view(student, question) == after
            student.given[place] = replace(old, extra=student.given[place].extra)

        if after != before:
            self.undos[ta] = action, self.step + 1, undo

    @move(ta=tas, share=shares, reply=replies)
    def add_item(self, ta, share, reply):
        question, model = self.questions["why"], self.model
        new = RubricItem(0, float(share * model.points["why"]), "Names the prior")
        action = Action(next(self.ids), ta, items=(ItemChange(question, None, new),))
        is_void = model.void == "why"
        if not self.send(action, reply, is_stale=is_void, is_fresh=not is_void):
            return
        with self.book() as book:
            (item,) = rubric(book, question).items.keys() - model.items.keys()
        model.items[item] = share
        self.undos[ta] = action, self.step + 1, self.item_undoer(item, None)

    @move(
        when=lambda self: any(share is not None for share in self.model.items.values()),
        ta=tas,
        share=st.none() | shares,
        reloads=reloads,
        reply=replies,
    )
    def edit_item(self, ta, share, reloads, reply):
        model, page = self.model, self.page_of(ta, reloads or not self.pages[ta].items)
        if not (old := next(iter(page.items.values()), None)):
            return
        points = page.answers["emu", "why"].points
        new = replace(old, removed=True) if share is None else replace(old, points=share * points)
        holders = tuple(page.answers[who, "why"].id for who in page.holders[old.id])
        change = ItemChange(self.questions["why"], old, new, holders)
        action, before = Action(next(self.ids), ta, items=(change,)), model.items[old.id]
        is_stale = before != page.shares[old.id] or self.holders(old.id) - page.holders[old.id]
        is_stale = is_stale or model.void == "why"
        if self.send(action, reply, is_stale=is_stale, is_fresh=page.step == self.step):
            model.items[old.id] = share
            self.undos[ta] = action, self.step + 1, self.item_undoer(old.id, before)

    def item_undoer(self, item, before):
        holders, after = self.holders(item), self.model.items[item]
        students = self.model.students
        holders |= {w for w, s in students.items() for g in s.given.values() if item in g.ticks}

        def undo():
            assert self.model.items[item] == after
            assert self.holders(item) <= holders
            self.model.items[item] = before

        return undo

    @move(times=2, when=lambda self: self.undos, pick=st.integers(0, 1), reply=replies)
    def undo(self, pick, reply):
        ta = sorted(self.undos)[pick % len(self.undos)]
        done, step, undo = self.undos.pop(ta)
        action = Action(next(self.ids), ta, undoes=done.id)
        if self.send(action, reply, is_stale=False, is_fresh=step == self.step):
            undo()

    @move(when=lambda self: self.sent, pick=st.integers(0, 5))
    def an_old_action_arrives_again(self, pick):
        with self.book() as book:
            perform(book, self.sent[pick % len(self.sent)])

    @move(
        when=lambda self: any(s.is_flagged for s in self.model.students.values()),
        ta=tas,
        reply=replies,
    )
    def settle_flag(self, ta, reply):
        who = next(who for who, student in self.model.students.items() if student.is_flagged)
        own = self.small.notebook_of(who)
        action = Action(next(self.ids), ta, notes=(NotesChange(own.id, notes_version(own), True),))
        assert self.send(action, reply, is_stale=False, is_fresh=True)
        self.model.students[who].is_flagged = False

    # The formgrader

    def tab_view(self, who, kind, question):
        model, student = self.model, self.model.students[who]
        given, place = model.on(student, question), model.place(student, question)
        mark = model.manual(given, question), given.extra, model.points[question]
        mark = None if question == model.void else mark
        return place, (mark if kind == "grade" else given.comment)

    def load_tab(self, who):
        rows = [("grade", "x_check"), ("grade", "why"), ("comment", "why")]
        views = {row: self.tab_view(who, *row) for row in rows}
        self.tabs[who] = self.formgrader.open_tab(self.notebooks[who]), views, self.step

    @move(
        times=3,
        who=students,
        question=questions,
        typed=shares | st.sampled_from([1, 2]) | comments,
        reloads=reloads,
    )
    def type_in_the_formgrader(self, who, question, typed, reloads):
        if reloads:
            self.load_tab(who)
        model, student, (tab, views, step) = self.model, self.model.students[who], self.tabs[who]
        row = ("comment", "why") if isinstance(typed, str) else ("grade", question)
        if row not in tab:  # it was void when the tab was loaded
            return
        old = model.on(student, row[1])
        if isinstance(typed, str):
            edit, new = {"manual_comment": typed}, replace(old, comment=typed)
        elif isinstance(typed, int):
            edit, new = {"extra_credit": str(typed)}, replace(old, extra=typed)
        else:
            edit = {"manual_score": str(float(typed * tab[row]["max_score"]))}
            same = model.manual(old, question) == typed * model.points[question]
            new = old if same else replace(old, share=typed, ticks=frozenset())
        if self.formgrader.save(tab, *row, **edit):
            assert step != self.step
            self.tally["refused tabs"] += 1
            return
        assert views[row] == self.tab_view(who, *row)
        student.given[model.place(student, row[1])] = new
        views[row] = self.tab_view(who, *row)

    @move(who=students)
    def toggle_flag(self, who):
        self.formgrader.api(f"submitted_notebook/{self.notebooks[who]}/flag", "POST")
        self.model.students[who].is_flagged ^= True

    @move(days=st.integers(-1, 2))
    def move_the_due_date(self, days):
        self.model.due = DUE + 24 * days
        time = (START + timedelta(hours=self.model.due)).isoformat()
        edit = {"duedate_notimezone": time, "duedate_timezone": "+0000"}
        self.formgrader.api("assignment/ps1", "PUT", edit)

    # Students and the instructor

    @move(
        times=3,
        who=students,
        work=works,
        hours=st.sampled_from([1, 20, 70]),
        then=st.integers(0, 3),
    )
    def resubmit(self, who, work, hours, then):
        attempts = self.model.students[who].attempts
        attempts.append((work, attempts[-1][1] + hours))
        time = START + timedelta(hours=attempts[-1][1])
        self.small.submit(who, work.x, work.prose, f"{time:%m-%d %H:%M}")
        if then < 3:
            self.collect(by_button=then == 1)
        if then < 2:
            self.grade(who if then else None, force=False)

    @move(by_button=st.booleans(), kill=st.none() | st.integers(0, 8))
    def collect(self, by_button, kill=None):
        if kill is not None:
            with killed_after(kill):
                self.small.run("collect", "ps1")
        if by_button:
            self.formgrader.press("assignment/ps1/collect")
        else:
            self.small.run("collect", "ps1")
        self.model.collect()
        self.lagging = False

    @move(times=2, who=st.none() | students, force=st.booleans())
    def grade(self, who, force):
        if who:
            self.formgrader.press(f"submission/ps1/{who}/autograde")
        else:
            self.small.run("grade", "ps1", *["--force"] * force)
            self.lagging = False
        for each in [who] if who else STUDENTS:
            self.model.grade(self.model.students[each])

    @move(writes=st.integers(0, 70))
    def kill_a_regrade(self, writes):
        with killed_after(writes):
            self.small.run("grade", "ps1", "--force")
        self.lagging = True
        with self.book() as book:  # each part was done whole or not at all, and this says which
            (template,) = registered(book, "ps1")
            if {q.grade_id: q.points for q in template.questions} == self.model.source:
                self.model.build()
            for who in sorted(set(STUDENTS) - set(outdated(book, "ps1"))):
                self.model.grade(self.model.students[who])

    @move(points=st.sampled_from([(9, 4), (6, 4), (6, 2)]), then=st.integers(0, 2))
    def change_the_points(self, points, then):
        self.small.set_points(*points)
        self.model.source, self.lagging = dict(zip(QUESTIONS, points, strict=True)), True
        if then == 1:
            self.small.run("build", "ps1")
        elif then == 2:
            self.formgrader.press("assignment/ps1/assign")
        if then:
            self.model.build()

    @move(times=2, question=questions, kill=st.none() | st.integers(0, 20))
    def void_or_undo(self, question, kill):
        model = self.model
        if model.void not in (None, question):
            refusal = self.small.run("void", "ps1", question, "--reason", "Unclear.", fails=True)
            assert "no points left" in refusal
        question, wanted = (model.void, None) if model.void else (question, question)
        options = ["--reason", "Unclear."] if wanted else ["--undo"]
        with killed_after(10**9 if kill is None else kill):
            self.small.run("void", "ps1", question, *options)
        self.lagging = kill is not None
        with self.book() as book:  # a killed one was done whole or not at all
            model.void = next((row["question"] for row in void_questions(book, "ps1")), None)
        assert model.void == wanted or kill is not None
        self.tally["voids"] += model.void == question

    @move(who=students, days=st.integers(0, 3))
    def extend(self, who, days):
        self.small.run("extend", "ps1", who, *(["--days", days] if days else ["--clear"]))
        self.model.students[who].days = days

    @move(per_day=st.sampled_from([Fraction(1, 4), Fraction(1, 10), Fraction(0)]))
    def change_the_policy(self, per_day):
        self.small.configure(**POLICY | {"late_per_day": float(per_day)})
        self.model.per_day, self.lagging = per_day, True

    @move()
    def export(self):
        assert self.small.scores() == self.expected
        self.lagging = False

    # What must hold after every step

    @property
    def expected(self):
        return {who: self.model.score(student) for who, student in self.model.students.items()}

    @invariant()
    def everything_agrees_with_the_model(self):
        self.step += 1
        self.tally["steps"] += 1
        final = {who: None if isinstance(s, str) else s for who, s in self.expected.items()}
        self.tally["final scores"] += sum(score is not None for score in final.values())
        with self.book(read_only=True) as book:
            ours = student_scores(book, "ps1")
            exported = {s.student: s.status if s.score is None else s.score for s in ours}
            assert exported == self.expected, (exported, self.expected)
            maximum = sum(self.model.points[question] for question in self.model.counting)
            assert {s.points for s in ours} == {maximum}
            assert (pages := self.feedback(book)) == final, (pages, final)
            self.check_review_page(book)
        assert self.small.nbgraders_scores() == self.expected
        for row in self.formgrader.api("submissions/ps1"):
            is_final = row["autograded"] and not row["needs_manual_grade"]
            assert is_final == (final[row["student"]] is not None)

    def feedback(self, book):
        """Read the pages as they are or, where no command has run yet, as they would go out."""
        with copied(book, "ps1") if self.lagging else contextlib.nullcontext(book) as book:
            if self.lagging:
                publish(book, "ps1")
            pages = {who: book.course.folder("feedback", "ps1", who) for who in STUDENTS}
            return {w: final_score_on((p / "ps1.html").read_text()) for w, p in pages.items()}

    def check_review_page(self, book):
        model, desk = self.model, SimpleNamespace(book=book, course=book.course, viewer=Viewer())
        owners = {notebook: model.students[who] for who, notebook in self.notebooks.items()}
        for name in model.counting:
            rows = answer_list(desk, self.questions[name])["answers"]
            assert len(rows) == len(STUDENTS)
            for row in rows:
                given, shown = model.on(owners[row["sheet"]], name), row["decision"]
                manual = model.manual(given, name)
                assert shown["score"] == (manual and pytest.approx(float(manual)))
                assert (set(shown["ticks"]), shown["comment"]) == (model.live(given), given.comment)
                assert row["extra"] == given.extra
