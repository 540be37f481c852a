"""A try tells nothing of the choices, cases, hidden tests or answers that the mark rests on."""

import re

import nbformat
from nbformat.v4 import new_code_cell

from bayes_ex.grading.tries import try_key
from bayes_ex.notebooks.assignment import course_key
from bayes_ex.questions import Function, Key, Part, forms
from bayes_ex.workflow.secret import seed_for
from tests.helpers import PS1, bayes_ex, configure, solved, standing_of, template_of
from tests.plugins.small_course import notebook
from tests.plugins.student import page, submit

CONSTANT = "def probability_of_positive(*args):\n    return 0.5"


def further_guesses(template, guess):
    """Return notebooks whose `guess` at a value is not the answer that stands at its check."""
    text = f"covid_ppv = {guess}"
    works = {way: solved(template, covid_ppv=text) for way in ("rival", "reuse", "order")}
    at = [cell["source"] for cell in works["rival"]["cells"]].index(text)
    rival, reuse, order = (work["cells"] for work in works.values())
    rival.insert(at + 1, rival[at] | {"id": "copy", "source": "covid_ppv = 0.7"})
    reuse.insert(at + 2, new_code_cell(text))
    reuse[at]["source"] = "covid_ppv = 0.7"
    order[at]["source"] = "covid_ppv = guess"
    order.insert(at + 2, new_code_cell(f"guess = {guess}"))
    return works | {"spelling": solved(template, covid_ppv=f"covid_pv = {guess}")}


def test_a_try_judges_one_guess_at_a_value(course):
    course = configure(course, "c.ExchangeCollect.check_owner = False")
    folders = {
        (way, guess): submit(course, f"{way}{guess}", PS1, work)
        for guess in (0.5103, 0.6103)
        for way, work in further_guesses(template_of(course), guess).items()
    }
    bayes_ex(course, "watch", "--once")
    marks = standing_of(course)
    for way in ("rival", "reuse", "order", "spelling"):
        lucky, unlucky = (page(folders[way, guess]) for guess in (0.5103, 0.6103))
        assert lucky.replace("5103", "6103") == unlucky, way
        lucky, unlucky = (marks[f"{way}{guess}"] for guess in (0.5103, 0.6103))
        assert (lucky.earned, lucky.status) != (unlucky.earned, unlucky.status), way
    assert "has several answers" in page(folders["rival", 0.5103])


def test_a_try_shows_causes_but_no_choice_or_answer(course):
    course = configure(
        course, "c.BayesEx.release_answers = True", "c.ExchangeCollect.check_owner = False"
    )
    template = template_of(course)
    wrong = {"covid_ppv": "covid_ppv = 0.99", "probability_of_positive": CONSTANT}
    works = {
        who: solved(template, bayesian_analysis=f"bayesian_analysis = {choice!r}", **wrong)
        for who, choice in {"right": "c", "wrong": "a", "typo": "z"}.items()
    }
    # An unreadable choice must not be mended for a later answer that can tell what it became.
    probe = f"covid_ppv = {course_key(course, PS1).questions['covid_ppv'].right} * "
    probe += "(notation is not None and notation != 7)"
    works["spy"] = solved(template, notation="notation = 7", covid_ppv=probe)
    folders = {who: submit(course, who, PS1, work) for who, work in works.items()}
    bayes_ex(course, "watch", "--once")
    pages = {who: page(folder) for who, folder in folders.items()}

    def question(who, holding):
        parts = pages[who].split('<details class="card question"')
        return next(part for part in parts if holding in part)

    def score(who):
        return re.search(r'<p id="score">.*?</p>', pages[who], re.DOTALL)[0]

    right, wrong = (question(who, "bayesian_analysis") for who in ("right", "wrong"))
    assert "does not say whether it is right" in right
    assert re.sub(r"(?s)Your answer.*?</pre>", "", right) == re.sub(
        r"(?s)Your answer.*?</pre>", "", wrong
    )
    assert score("right") == score("wrong")
    assert "Could not read" in question("typo", "bayesian_analysis")
    assert "Tried on" in pages["right"]
    assert not re.search("Model answer|Expected|A right result", pages["right"])
    marks = standing_of(course)
    assert marks["spy"].notebooks[0].marks["covid_ppv_check"].status == "follow-through"
    assert "Follow-through" not in pages["spy"]
    assert marks["right"].earned > marks["wrong"].earned > 0
    mistake = marks["right"].notebooks[0].marks["covid_ppv_check"].result.mistake
    assert mistake
    assert mistake.split()[0] in question("right", "covid_ppv")


def test_a_try_shares_no_case_with_the_mark_or_with_another_try():
    parts = [
        Part("any", lambda rng: (rng.random(),), fixed=[(1,)]),
        Part("zero", fixed=[(0,)], weight=3),
    ]
    double = Function("double", forms.number, lambda x: 2 * x, parts)
    assert double.weights == {"any": 1, "zero": 3}
    counted = double.cases(seed_for(b"secret", PS1, "ann"))
    tried = try_key(Key({"double": double})).questions["double"]
    first, second = (tried.cases(seed_for(b"secret", PS1, "ann", number)) for number in (1, 2))
    assert [len(cases) for cases in (counted, first, second)] == [7, 6, 6]
    assert len({case.args for case in (*counted, *first, *second)}) == 19
    assert tried.weights == {"any": 1}


def test_hidden_tests_are_not_run_on_a_try(small):
    small.configure()
    source = notebook("### BEGIN SOLUTION\nx = 1\n### END SOLUTION", "The model.")
    source.cells[
        1
    ].source = "assert x > 0\n### BEGIN HIDDEN TESTS\nassert x == 1\n### END HIDDEN TESTS"
    nbformat.write(source, small.root / "source/ps1/ps1.ipynb")
    small.run("build", "ps1")
    course, folders = small.course, {}
    for x in (1, 2, -1):
        work = nbformat.read(small.root / "release/ps1/ps1.ipynb", 4)
        work.cells[0] = new_code_cell(f"x = {x}", id="x", metadata=work.cells[0].metadata)
        folders[x] = submit(course, "ann", "ps1", work)
    small.run("watch", "--once")
    right, wrong = (re.sub(r"(?s)<pre.*?</pre>|\d|times?", "", page(folders[x])) for x in (1, 2))
    assert right == wrong
    assert "The visible test passes" in right
    assert "Wrong" in page(folders[-1])
