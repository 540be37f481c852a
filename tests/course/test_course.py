"""What holds for every assignment of the course, through the real sandbox."""

import json
import random
import re

import pytest

from bayes_ex.authoring import build_checks, leak_checks, number_checks
from bayes_ex.authoring.kit_folder import release_kit
from bayes_ex.authoring.mistake_cells import as_answer, as_assignment
from bayes_ex.authoring.simulated_class import SimulatedStudent, Simulator
from bayes_ex.authoring.solved_notebook import solve
from bayes_ex.course import Course
from bayes_ex.grading.grader import Grader
from bayes_ex.kit.identity import Identity, current, numbers_of
from bayes_ex.notebooks.assembly import filled_in, model_answers
from bayes_ex.notebooks.assignment_numbers import scope_of
from bayes_ex.questions import Attempt, Choice, Value
from bayes_ex.questions.evidence import attempt
from benchmarks import fairness, personal_numbers

COURSE = Course.open(fairness.ROOT)


@pytest.fixture(
    scope="module",
    params=COURSE.assignments,
)
def grader(request):
    with Grader(fairness.load(request.param), (str(COURSE.root),), confined=True) as grader:
        yield grader


@pytest.fixture
def template(grader):
    return grader.assignment.templates[0]


@pytest.fixture
def own_numbers(template):
    """The test is of a student who has their own numbers."""
    with numbers_of(Identity(scope_of(template), "s0000001")):
        yield


@pytest.fixture
def personal(grader, template):
    if template.name not in grader.personal:
        pytest.skip("it has no numbers file")
    return grader.personal[template.name]


def results(grader, answers, seed=0):
    """Of a notebook in which everything else is skipped, by the id whose numbers are in force."""
    (template,) = grader.assignment.templates
    answers = {"me": f"me = {current().id!r}"} | answers
    judge = grader.judge(template, filled_in(template, answers), grader.assignment.files, seed)
    assert not judge.flags
    assert not judge.run.aligned.flags
    assert not judge.run.aligned.repairs
    return judge.results


def skip_the_project(template):
    if template.name == "project":
        pytest.skip("its answers build on one another, and benchmarks.fits tries its mistakes")


def is_slow(grader):
    """Then the tests run a slice of its fits, and benchmarks.fits runs them all."""
    return bool(grader.key.warm_up)


def test_build_accepts_it(grader, template):
    assert not list(build_checks.disagreements((template,), grader.key))
    assert not list(leak_checks.leaks(template, release_kit(grader.assignment)))
    assert not list(build_checks.failures(grader, template))


def test_build_accepts_its_numbers(grader, template, personal):
    assert not list(number_checks.unfair_numbers(personal.numbers, template))
    if not is_slow(grader):
        assert not list(number_checks.personal_failures(grader, personal.numbers, template))


def test_a_third_of_the_automatic_points_are_personal(grader, template):
    assert template.name in grader.personal, "it has no numbers file"

    def reads_numbers(question):
        with numbers_of(identity := Identity()):
            cases = question.cases(0)
            question.judge(
                cases, [attempt(lambda *args: right(question, args), c.args) for c in cases]
            )
        return bool(identity.drawn)

    def right(question, args):
        return question.reference(*args) if question.is_called else question.right

    checks = [(grader.key.questions[c.keyed], c.points) for c in template.questions if c.keyed]
    own = sum(
        points for question, points in checks if question.personal and reads_numbers(question)
    )
    assert 3 * own >= sum(points for _, points in checks)


def test_other_ids_get_numbers_that_are_as_fair(template, personal):
    measured = personal_numbers.measure(template.name, ids=10)
    assert {title: faults for title, _, faults in measured if faults} == {}


def test_the_committed_solutions_are_current(grader, template):
    def content(notebook):
        return [
            ("".join(cell["source"]), [output["output_type"] for output in cell.get("outputs", ())])
            for cell in notebook["cells"]
        ]

    notebook, problems = solve(grader, template, release_kit(grader.assignment))
    committed = COURSE.folder("solution", template.name) / f"{template.name}.ipynb"
    assert not problems
    assert content(json.loads(committed.read_text())) == content(notebook), "run bayes-ex build"


def test_it_is_a_whole_assignment(grader, template):
    written = {cell.grade_id for cell in template.questions if cell.is_manual}
    assert 8 <= len(grader.key.questions) <= 12
    assert written
    assert written == set(grader.key.written)
    assert sum(cell.points for cell in template.questions) == 20
    assert all(question.checked for question in grader.key.questions.values())
    assert not any("bayes_ex" in cell.source for cell in template.cells)


def test_every_wrong_option_has_its_reason(grader, own_numbers):
    choices = [q for q in grader.key.questions.values() if isinstance(q, Choice)]
    assert {q.name: q.unexplained for q in choices if q.unexplained} == {}


def test_an_untouched_release_earns_nothing(grader, own_numbers):
    assert {(r.status, r.score) for r in results(grader, {}).values()} == {("unanswered", 0)}


def test_each_answer_stands_alone(grader, template, own_numbers):
    skip_the_project(template)
    personal = grader.personal.get(template.name)
    models = personal.model_answers() if personal else model_answers(template)
    for name in grader.key.questions:
        result = results(grader, {name: models[name]})[f"{name}_check"]
        assert result.status == "right", result


def test_right_answers_written_without_the_key_get_full_marks(grader, template):
    answers = fairness.right_answers(template.name)
    assert all(len(set(answers.get(name, ()))) >= 3 for name in grader.key.questions)
    for turn in range(1 if is_slow(grader) else max(map(len, answers.values()))):
        chosen = {name: ways[turn] for name, ways in answers.items() if turn < len(ways)}
        with numbers_of(Identity(scope_of(template), f"s{turn:07}")):
            found = results(grader, chosen, seed=turn)
        assert [found[f"{n}_check"] for n in chosen if found[f"{n}_check"].status != "right"] == []


def are_unrelated(first, second):
    """Then neither mistake can excuse the other, so one notebook can hold both."""
    (one, its), (other, theirs) = first, second
    follows = [*getattr(one, "follows", ()), *getattr(other, "follows", ())]
    return one is not other and its.name != theirs.name and not follows


def in_few_notebooks(questions):
    notebooks = []
    for slip in [
        (question, mistake) for question in questions for mistake in question.possible_mistakes
    ]:
        roomy = (held for held in notebooks if all(are_unrelated(slip, each) for each in held))
        if held := next(roomy, None):
            held.append(slip)
        else:
            notebooks.append([slip])
    return notebooks


def test_each_mistake_loses_marks_and_is_diagnosed_as_itself(grader, template, own_numbers):
    skip_the_project(template)
    points = {cell.keyed: cell.points for cell in template.questions}
    wrong = []
    notebooks = in_few_notebooks(grader.key.questions.values())
    for seed, slips in enumerate(notebooks[: 1 if is_slow(grader) else None]):
        answers = {q.name: as_answer(q, m) for q, m in slips}
        found = results(grader, answers, seed)
        for question, mistake in slips:
            result, credit = found[f"{question.name}_check"], question.credit(mistake.passes)
            declared = pytest.approx(points[question.name] * credit)
            if (result.mistake, result.score) != (mistake.name, declared) or credit == 1:
                wrong.append((mistake.name, result))
    assert wrong == []


def test_a_value_that_follows_from_a_named_mistake_keeps_its_marks(grader, own_numbers):
    values = [q for q in grader.key.questions.values() if isinstance(q, Value)]
    for later, earlier in [(value, q) for value in values for q in value.follows]:
        for mistake in earlier.possible_mistakes[:3]:
            slip = mistake.wrong if earlier.is_called else earlier.form.read(mistake.wrong())
            typed = as_assignment(later.name, later.given({earlier.name: slip}))
            answers = {
                earlier.name: as_answer(earlier, mistake),
                later.name: f"{earlier.name}\n{typed}",  # only a function that is used counts
            }
            result = results(grader, answers)[f"{later.name}_check"]
            assert result.status in ("follow-through", "right"), (mistake.name, result)


def test_simulated_students_get_their_true_scores(grader, template):
    simulator = Simulator(grader.assignment, grader.key)
    for seed in range(1 if is_slow(grader) else 12):
        student = SimulatedStudent(random.Random(seed), skill=0.4, id=f"s{seed:07}")
        simulator.fill_in(template, student)
        found = results(grader, student.sources, seed)
        assert sum(r.score or 0 for r in found.values()) == pytest.approx(student.score)


@pytest.mark.parametrize(
    "value", [None, "0.5", object(), [[1, 2], [3]]], ids=["None", "text", "object", "ragged"]
)
def test_what_cannot_be_read_is_told_apart_from_wrong(grader, value):
    for question in grader.key.questions.values():
        cases = question.cases(0)
        verdict = question.judge(cases, [Attempt(value)] * len(cases))
        assert (verdict.status, verdict.credit) == ("unreadable", 0), question.name


def test_other_students_cases_and_random_numbers_change_nothing(grader):
    if is_slow(grader):
        pytest.skip("its answers are too slow to repeat")
    for row in fairness.measure(grader.assignment.name, runs=12, mistake_runs=4):
        expected = 0 if row.answer == "right" else row.runs
        assert (row.caught, row.named) == (expected, expected), row


@pytest.mark.parametrize("name", ["ps2_marbles", "ps3_updating"])
def test_no_prose_spells_out_the_size_of_a_bag_or_of_the_data(name):
    counted = "marbles|draws|tosses|conjectures|candidates|panels|experiments|new counts"
    spelt = rf"(?i)bags? of (three|four)|\b(four|five|eight|nine) ({counted})|fourth draw"
    texts = (COURSE.notebooks(name)[0], COURSE.root / "keys" / f"{name}.py")
    found = {match[0] for path in texts for match in re.finditer(spelt, path.read_text())}
    assert found <= {"five tosses"}  # of a choice, which rests on no number


def test_the_sets_are_listed_by_number_and_the_project_last():
    starts = [name.partition("_")[0] for name in COURSE.assignments]
    assert starts == [*(f"ps{number}" for number in range(1, 13)), "project"]


def test_the_course_names_at_least_80_mistakes_and_hands_over_no_code():
    keys = [fairness.load(name).key() for name in COURSE.assignments]
    mistakes = [m for key in keys for q in key.questions.values() for m in q.mistakes]
    assert len({mistake.name for mistake in mistakes}) >= 80
    assert not [m.name for m in mistakes if re.search(r"`(def|return) \w+.*[(*/+]", m.docstring)]
