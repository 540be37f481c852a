"""A plain model of what each score should be. It shares no code with the package."""

import math
from dataclasses import dataclass, field
from fractions import Fraction

DUE = 7  # times are hours after 10:00 on the day that the work is first due
CUTOFF_DAYS = 3


@dataclass(frozen=True)
class Work:
    x: int
    prose: str

    def answer(self, question):
        return self.x if question == "x_check" else self.prose


@dataclass(frozen=True)
class Given:
    """What people have given one answer: a share of its points or rubric items, and more."""

    share: Fraction | None = None
    ticks: frozenset = frozenset()
    extra: int | None = None
    comment: str = ""


@dataclass
class Student:
    attempts: list = field(default_factory=list)  # pairs of work and its hour
    seen: int = 0  # how many of them have been collected
    current: int = 0  # the one that counts
    graded: Work | None = None
    graded_for: dict | None = None  # the points that it was graded for
    given: dict = field(default_factory=dict)  # by question and answer, for ever
    days: int = 0
    is_flagged: bool = False

    @property
    def work(self):
        return self.attempts[self.current][0]

    def first_hour(self, work):
        return min(hour for each, hour in self.attempts if each == work)


@dataclass
class Model:
    source: dict  # each question's points, in the source and in the gradebook
    points: dict
    students: dict
    items: dict = field(default_factory=dict)  # each rubric item's share, or None once removed
    due: int = DUE
    per_day: Fraction = Fraction(1, 10)
    void: str | None = None  # of two questions, only one can be

    @property
    def counting(self):
        return [question for question in self.points if question != self.void]

    def loss(self, student, hour):
        days = max(math.ceil((hour - self.due) / 24) - student.days, 0)
        return 1 if days > CUTOFF_DAYS else days * self.per_day

    def collect(self):
        for student in self.students.values():
            hours = [hour for _, hour in student.attempts]
            earning = [i for i, hour in enumerate(hours) if self.loss(student, hour) < 1]
            student.current = max(student.current, max(earning, default=len(hours) - 1))
            student.seen = len(hours)

    def build(self):
        if self.points != self.source:
            for student in self.students.values():
                student.graded_for = None
        self.points = self.source

    def grade(self, student):
        self.build()
        student.graded, student.graded_for = student.work, self.source

    def is_outdated(self, student):
        return (student.graded, student.graded_for) != (student.work, self.source)

    def place(self, student, question):
        return question, student.graded.answer(question)

    def on(self, student, question):
        return student.given.get(self.place(student, question), Given())

    def live(self, given):
        return frozenset(item for item in given.ticks if self.items[item] is not None)

    def manual(self, given, question):
        ticks = self.live(given)
        share = min(sum(self.items[item] for item in ticks), 1) if ticks else given.share
        return None if share is None else share * self.points[question]

    def view(self, student, question):
        """All that a TA sees of an answer, and that their change to it therefore rests on."""
        if question == self.void:
            return None
        given = self.on(student, question)
        mark = self.live(given) or self.manual(given, question)
        return self.place(student, question), self.points[question], mark, given.comment

    def mark(self, student, question):
        given = self.on(student, question)
        automatic = self.points[question] * (student.graded.x == 1)
        base = self.manual(given, question)
        base = automatic if base is None and question == "x_check" else base
        return None if base is None else base + (given.extra or 0)

    def score(self, student):
        """The final score, or the word for why there is none."""
        if self.is_outdated(student):
            return "ungraded"
        loss = self.loss(student, student.first_hour(student.work))
        hours = [student.first_hour(work) for work, _ in student.attempts[: student.seen]]
        if student.is_flagged or (loss == 1 and self.loss(student, min(hours)) < 1):
            return "flagged"
        marks = [self.mark(student, question) for question in self.counting]
        if None in marks:
            return "unmarked"
        return math.floor(sum(marks) * (1 - loss) * 100 + Fraction(1, 2)) / 100
