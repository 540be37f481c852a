import numpy as np
import pytest
from pytest import approx
from scipy import stats

from bayes_ex import inference
from tests.course.modules import lesson, questions, verdict_on

ps11, groups = lesson("ps11_numbers"), lesson("groups")
QUESTIONS = questions("ps11_pooling")


def verdict(name, answer):
    return verdict_on(QUESTIONS[name], answer)


def test_the_bands_are_those_of_the_students_own_voters():
    bands = ps11.survey.table.groupby("income_band").age
    assert ps11.survey.means == approx(bands.mean().to_numpy())
    assert ps11.survey.errors == approx(ps11.AGE_SD / np.sqrt(bands.size().to_numpy()))
    assert verdict("complete_pooling", round(ps11.survey.table.age.mean(), 2)).status == "right"


def test_the_sd_that_is_taken_as_known_is_the_surveys():
    voters = lesson("tables").read_table("voters.csv")
    within = voters.age - voters.groupby("income_band").age.transform("mean")
    assert within.std() == approx(ps11.AGE_SD, abs=0.5)


def test_the_cafes_worked_by_hand():
    # The weights are 5 / (5 + 1 / 0.09) and 40 / (40 + 1 / 0.09).
    assert verdict("cafe_quality", {"new": 3.97, "old": 4.15}).status == "right"


def test_a_grid_built_with_loops_earns_the_last_point_only_in_logs():
    def with_loops(combine):
        return lambda y, se, mus, taus: combine(
            np.array([[stats.norm.logpdf(y, m, np.hypot(t, se)).sum() for t in taus] for m in mus])
        )

    def plain(logs):
        return np.exp(logs) / np.exp(logs).sum()

    safe = verdict("population_posterior", with_loops(lambda logs: plain(logs - logs.max())))
    unsafe = verdict("population_posterior", with_loops(plain))
    assert (safe.credit, unsafe.credit) == (1, approx(2 / 3))
    assert "underflows" in unsafe.mistake.name


def test_the_grids_hold_nearly_all_the_posterior():
    bands = ps11.survey.means, ps11.survey.errors, ps11.AGE_MUS, ps11.AGE_TAUS
    schools = ps11.SCHOOL_EFFECTS, ps11.SCHOOL_ERRORS, ps11.SCHOOL_MUS, ps11.SCHOOL_TAUS
    for posterior in (inference.population_posterior(*data) for data in (bands, schools)):
        assert posterior[[0, -1]].sum() + posterior[:, -1].sum() < 0.002


def test_only_the_non_centred_run_finds_the_neck():
    centred, non_centred = QUESTIONS["neck_shares"].right
    truth = stats.norm.cdf(np.log(ps11.NECK), 0, ps11.FUNNEL_SD)
    assert centred < 0.6 * truth
    assert non_centred == approx(truth, abs=0.08)


@pytest.mark.parametrize(("true_tau", "assumed_tau", "best"), [(7, 7, 2), (20, 2, 0)])
def test_the_explorer_shows_when_pooling_wins(true_tau, assumed_tau, best):
    figure = groups.shrinkage(inference.partial_pooling, 5, true_tau, assumed_tau, seed=0)
    assert np.argmin([bar.get_height() for bar in figure.axes[1].patches]) == best
