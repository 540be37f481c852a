"""A simulated class: right answers, the key's mistakes and blanks, with each true score known.

The true score comes from what was chosen and what the key declares, never from the grader.
"""

import csv
import io
import json
import random
import re
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

from ..course import Course
from ..errors import UserError
from ..files import write_whole
from ..kit.identity import ME, Identity, numbers_of, plain_id
from ..notebooks.assembly import filled_in
from ..notebooks.assignment import Assignment
from ..notebooks.assignment_numbers import AssignmentNumbers, scope_of
from ..notebooks.python_code import analyse
from ..notebooks.template import SourceCell, Template
from ..questions import Key, Mistake, Question
from .leak_checks import without_markers
from .mistake_cells import as_answer

PREFIX = "simulated"
BLANK = 0.2  # the share of misses that are left blank


@dataclass
class SimulatedStudent:
    """One simulated student, at work on one notebook."""

    rng: random.Random
    skill: float
    id: str = PREFIX
    sources: dict[str, str] = field(default_factory=dict)
    slips: set[str] = field(default_factory=set)  # questions answered with a mistake
    missed: set[str] = field(default_factory=set)  # those, and the ones left blank
    paid: dict[str, float] = field(default_factory=dict)  # points lost to each named mistake
    score: float = 0


@dataclass
class Simulator:
    """Writes simulated students' answers to one assignment."""

    assignment: Assignment
    key: Key
    written_out: dict[int, str] = field(default_factory=dict)

    @cached_property
    def _numbers(self) -> dict[str, AssignmentNumbers | None]:
        modules, templates = self.assignment.modules, self.assignment.templates
        return {t.name: AssignmentNumbers.of(t.cells, modules, lambda: self.key) for t in templates}

    def fill_in(self, template: Template, student: SimulatedStudent) -> None:
        """Answer every question of one notebook, and add up the student's true score."""
        if not (numbers := self._numbers[template.name]):
            self._fill_in(template, student)
            return
        with numbers_of(Identity(scope_of(template), plain_id(student.id))):
            cells = (replace(cell, source=numbers.model_answer(cell)) for cell in template.cells)
            self._fill_in(replace(template, cells=tuple(cells)), student)
        student.sources[ME] = f'{ME} = "{student.id}"'

    def _fill_in(self, template: Template, student: SimulatedStudent) -> None:
        answers = {cell.grade_id: cell for cell in template.cells if cell.is_answer}
        keyed = {cell.keyed for cell in template.cells}
        for cell in template.cells:
            if cell.keyed:
                self._answer(student, self.key.questions[cell.keyed], cell, answers[cell.keyed])
            elif cell.is_manual and cell.is_answer:
                self._write(student, cell)
            elif cell.is_answer and cell.grade_id not in keyed:
                # Without a key there is no telling what a wrong answer would earn.
                student.sources[cell.grade_id] = without_markers(cell.source)
            elif cell.is_check:
                student.score += cell.points

    def _answer(
        self, student: SimulatedStudent, question: Question, check: SourceCell, cell: SourceCell
    ) -> None:
        rng = student.rng
        # A mistake on top of an earlier one may happen to follow from it, and then earns marks.
        follows_slip = any(q.name in student.slips for q in getattr(question, "follows", ()))
        if analyse(cell.source).reads & student.missed:  # in a project, answers build on others
            student.missed.add(question.name)
        elif rng.random() < student.skill or follows_slip:
            student.sources[question.name] = without_markers(cell.source)
            student.score += check.points
        elif (mistakes := question.possible_mistakes) and rng.random() > BLANK:
            # Keys list the commonest mistakes first.
            weights = [1 / rank for rank in range(1, len(mistakes) + 1)]
            (mistake,) = rng.choices(mistakes, weights)
            loss = check.points * (1 - question.credit(mistake.passes))
            paid = student.paid.get(mistake.name, 0)
            student.sources[question.name] = self._code(question, mistake)
            student.score += check.points - max(loss - paid, 0)
            student.paid[mistake.name] = max(loss, paid)
            student.slips.add(question.name)
            student.missed.add(question.name)
        else:
            student.missed.add(question.name)

    def _code(self, question: Question, mistake: Mistake) -> str:
        if question.personal or id(mistake) not in self.written_out:
            self.written_out[id(mistake)] = as_answer(question, mistake)
        return self.written_out[id(mistake)]

    def _write(self, student: SimulatedStudent, cell: SourceCell) -> None:
        rng, model = student.rng, without_markers(cell.source)
        if rng.random() > student.skill and rng.random() < 2 * BLANK:
            return
        if cell.cell_type == "markdown":
            sentences = re.split(r"(?<=[.?])\s+(?=[A-Z])", model.strip())
            kept = [sentence for sentence in sentences if rng.random() < student.skill - 0.1]
            model = " ".join(kept or sentences[:1])
        student.sources[cell.grade_id] = model


def simulate(course: Course, assignment: Assignment, students: int, seed: int) -> dict[str, float]:
    """Write a class's submissions, and return each student's true automatic score.

    Args:
        course: The course, which must have no real submissions to the assignment.
        assignment: What the class hands in.
        students: The size of the class.
        seed: The same seed gives the same class.
    """
    name = assignment.name
    if any(not student.startswith(PREFIX) for student in course.submitters(name)):
        raise UserError(
            f"Real students have submitted {name}, and simulated ones would end up among their "
            "grades. Simulate in another course, made with `bayes-ex init DIR`."
        )
    simulator = Simulator(assignment, assignment.key())
    scores = {}
    for number in range(1, students + 1):
        who = f"{PREFIX}{number:04}"
        rng = random.Random(f"{seed} {name} {number}")
        skill = rng.betavariate(6, 2.2)
        scores[who] = 0.0
        for template in assignment.templates:
            student = SimulatedStudent(rng, skill, who)
            simulator.fill_in(template, student)
            scores[who] += student.score
            notebook = json.dumps(filled_in(template, student.sources), indent=1).encode()
            write_whole(course.folder("submitted", name, who) / f"{template.name}.ipynb", notebook)
    return scores


def save_true_scores(course: Course, name: str, scores: dict[str, float]) -> Path:
    """Write the true `scores` for the assignment called `name` to reports/, and return the path."""
    sheet = io.StringIO()
    rows = [(student, f"{score:.6g}") for student, score in scores.items()]
    csv.writer(sheet).writerows([("student", "true_automatic_score"), *rows])
    path = course.root / "reports" / f"{name}.simulated.csv"
    write_whole(path, sheet.getvalue().encode())
    return path
