"""The bundled course's keys and lessons, loaded in this process."""

from bayes_ex.course import Course
from bayes_ex.notebooks.course_modules import read_modules
from bayes_ex.notebooks.module_loader import ModuleLoader
from bayes_ex.questions import Attempt, Question
from bayes_ex.questions.evidence import attempt
from benchmarks.fairness import ROOT

LOADER = ModuleLoader(read_modules(Course.open(ROOT)))


def lesson(name):
    return LOADER.load(f"lessons/{name}.py")


def key_names(assignment):
    return vars(LOADER.load(f"keys/{assignment}.py"))


def questions(assignment):
    return {q.name: q for q in key_names(assignment).values() if isinstance(q, Question)}


def verdict_on(question, answer, seed=0):
    """Judge a function or a value, on the cases of the student with this `seed`."""
    cases = question.cases(seed)
    given = [attempt(answer, c.args) if question.is_called else Attempt(answer) for c in cases]
    return question.judge(cases, given)
