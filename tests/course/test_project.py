"""The project is fair to any sensible model, and keeps its held-out votes from students."""

import tomllib

import numpy as np
import pandas as pd
import pytest
from scipy import special

from bayes_ex import inference
from bayes_ex.authoring.kit_folder import release_kit
from bayes_ex.grading.tries import try_key
from bayes_ex.kit.identity import Identity, numbers_of
from bayes_ex.notebooks.course_modules import kit_files
from bayes_ex.questions import Key
from benchmarks.fairness import ROOT, load
from tests.course.modules import key_names, lesson, questions, verdict_on

pytest.importorskip("bambi")

project, facts, fits = lesson("project_numbers"), lesson("project_facts"), lesson("fits")
QUESTIONS = questions("project")


@pytest.fixture
def notebook(monkeypatch):
    """The student's variables."""
    names = {"voters": project.sample.table}
    monkeypatch.setattr(facts, "get_ipython", lambda: type("Shell", (), {"user_ns": names}))
    return names


def judged(name, found):
    return verdict_on(QUESTIONS[name], found)


def verdict(name, answer):
    return judged(name, QUESTIONS[name].through(answer))


def test_the_held_out_votes_reach_neither_the_handout_nor_the_sandbox():
    assignment = load("project")
    votes = assignment.modules["keys/new_votes.csv"]
    for files in (release_kit(assignment), kit_files(assignment.modules)):
        assert not [name for name in files if "new_votes" in name or files[name] == votes]
    assert "dole" not in project.NEW_VOTERS


def test_the_two_halves_are_the_published_survey_and_share_nobody():
    survey = pytest.importorskip("statsmodels.datasets.anes96").load_pandas().data
    own, new = lesson("tables").read_table("project_voters.csv"), project.NEW_VOTERS
    assert own[["dole", "age"]].values.tolist() == survey[["vote", "age"]][1::2].values.tolist()
    held_out = new.assign(dole=key_names("project")["NEW_VOTES"])
    published = survey[["selfLR", "ClinLR", "DoleLR", "age", "educ", "income", "TVnews", "vote"]]
    assert sorted(held_out.values.tolist()) == sorted(published[::2].values.tolist())


def test_no_problem_sets_kit_gives_the_held_out_votes_away():
    recipes = {path.stem: tomllib.loads(path.read_text()) for path in ROOT.glob("lessons/*.toml")}
    with_votes = {
        name
        for name, recipe in recipes.items()
        if "anes96" in recipe["file"] and "vote" in recipe.get("columns", {"": "vote"}).values()
    }
    assert with_votes == {"project_voters"}


@pytest.mark.parametrize("name", [name for name, q in QUESTIONS.items() if not q.is_called])
def test_each_mistake_is_named_as_itself(name):
    for mistake in QUESTIONS[name].mistakes:
        found = judged(name, mistake.wrong())
        assert (found.credit, found.mistake) == (0, mistake)


def distances(t):
    return [abs(t.ideology - t.sees_clinton), abs(t.ideology - t.sees_dole)]


MODELS = {
    "a line": lambda t: [t.ideology],
    "two sides": lambda t: [t.ideology > 4],
    "a level each": lambda t: [t.ideology == level for level in range(2, 8)],
    "a bend": lambda t: [t.ideology, t.ideology**2, t.age, t.ideology * t.education, t.education],
    "every column": lambda t: [t[name] for name in project.NEW_VOTERS],
    "distances": distances,
}


def forecasts_by(model, sd):
    """The forecasts at the posterior's mode, which are more extreme than its means."""
    own = project.sample.table
    x, new = (np.column_stack(model(table)) * 1.0 for table in (own, project.NEW_VOTERS))
    x, new = (
        np.column_stack([each[:, 0] ** 0, (each - x.mean(0)) / x.std(0)]) for each in (x, new)
    )
    weights = np.zeros(x.shape[1])
    for _ in range(15):
        p = special.expit(x @ weights)
        curvature = (x.T * p * (1 - p)) @ x + np.eye(len(weights)) / sd**2
        weights += np.linalg.solve(curvature, x.T @ (own.dole.to_numpy() - p) - weights / sd**2)
    return special.expit(new @ weights)


def test_sensible_models_beat_the_baseline_on_every_students_voters(notebook):
    for version in project.sample.versions:
        with numbers_of(Identity(version=version)):
            for name, model in MODELS.items():
                found = verdict("forecasts", forecasts_by(model, 10 if version % 2 else 0.3))
                assert found.status == "right", (version, name, found.message)


def test_a_model_without_ideology_does_not(notebook):
    for model in (lambda t: [t.tv_news], lambda t: [t.age, t.income, t.education]):
        assert "Brier" in verdict("forecasts", forecasts_by(model, 1)).message


def fit_of(apart=0.0, observed=None, diverging=0.0):
    rng = np.random.default_rng(0)
    a, b = rng.normal([-0.6, 1], 0.2, (2, 1000, 2)).transpose(2, 0, 1)
    a[0] += apart
    return fits.as_fit(
        posterior={"a": a, "b": b, "constant": np.ones((2, 1000))},
        sample_stats={"diverging": rng.random((2, 1000)) < diverging},
        observed_data={
            "y": np.asarray(project.sample.table.dole if observed is None else observed)
        },
    )


def test_a_fit_may_take_the_votes_in_any_shape_but_must_take_them_all():
    voters = project.sample.table
    for votes in (
        voters.dole.sort_values(),
        1 - voters.dole,
        voters.groupby("ideology").dole.sum(),
    ):
        assert verdict("first_fit", fit_of(observed=votes)).status == "right"
    assert verdict("first_fit", fit_of(observed=voters.dole[:120])).status == "wrong"


@pytest.mark.parametrize(
    ("run", "status"),
    [
        ({"apart": 0.05}, "right"),
        ({"apart": 0.2}, "undecided"),
        ({"diverging": 0.1}, "undecided"),
        ({"apart": 2}, "wrong"),
    ],
)
def test_only_chains_that_are_far_apart_lose_marks_without_a_person(run, status):
    assert verdict("first_fit", fit_of(**run)).status == status


def chances_from(fit, link=special.expit):
    a, b = (fit.posterior[name].values.reshape(-1, 1) for name in "ab")
    return lambda table: link(a + b * (table.ideology.values - 4.3))


@pytest.mark.parametrize("link", [special.expit, lambda x: special.ndtr(x / 1.7)])
def test_chances_must_follow_the_students_own_fit(notebook, link):
    notebook["revised_fit"] = fit = fit_of()
    chances = chances_from(fit, link)
    assert verdict("chances", chances).status == "right"
    assert verdict("chances", lambda table: chances(table).T).status == "right"
    assert "do not follow" in verdict("chances", lambda table: chances(table)[::-1]).message


def test_clintons_chances_are_wrong_even_where_half_chose_dole(notebook):
    notebook["revised_fit"] = fit = fit_of()
    found = QUESTIONS["chances"].through(lambda table: 1 - chances_from(fit)(table))
    assert judged("chances", found | {"share_off": 0}).mistake.name == "Forecasting Clinton"


def test_forecasts_that_were_looked_up_do_not_pass(notebook):
    notebook["chances"] = chances = chances_from(fit_of())
    assert verdict("forecasts", pd.Series(chances(project.NEW_VOTERS).mean(0))).status == "right"
    assert verdict("forecasts", 0.05 + 0.9 * key_names("project")["NEW_VOTES"]).status == "wrong"


def test_looked_up_forecasts_go_to_a_person_even_with_no_chances_to_compare(notebook):
    assert verdict("forecasts", 0.2 + 0.6 * key_names("project")["NEW_VOTES"]).status == "undecided"


def test_a_try_says_the_same_of_forecasts_whatever_the_votes_are(notebook):
    tried = try_key(Key(QUESTIONS)).questions["forecasts"]
    votes = key_names("project")["NEW_VOTES"]

    def on_a_try(forecasts):
        found = verdict_on(tried, tried.through(forecasts))
        return found.status, found.message, found.mistake

    for forecasts in (0.1 + 0.8 * votes, 0.9 - 0.8 * votes, 0.5 + 0 * votes):
        assert on_a_try(forecasts) == ("right", "", None)
    assert on_a_try(3 * votes - 1) == on_a_try(2 - 3 * votes) != ("right", "", None)


def test_the_gap_follows_from_the_students_own_chances(notebook):
    notebook["chances"] = chances = chances_from(fit_of())
    gaps = np.diff(chances(project.two_voters())).ravel()
    for ends in (inference.hpdi(gaps, 0.9), inference.percentile_interval(gaps, 0.9)):
        right = np.round([gaps.mean(), *ends], 2)
        assert verdict("gap", right).status == "right"
    assert verdict("gap", right + 0.02).status == "undecided"
    assert verdict("gap", right + 0.1).status == "wrong"
