"""The numbers of problem set 11. Its prompts, model answers, key and pictures all use these."""

from typing import Any

import numpy as np

from bayes_kit.parameters import Draw, personal
from bayes_kit.tables import read_table

# The survey: people in a slice, income bands, and the sd of ages within a band.
SURVEYED, BANDS, AGE_SD = 240, 24, 16
AGE_MUS, AGE_TAUS = np.arange(38.0, 59), np.arange(0.25, 15, 0.5)

# The two classes of the worked examples, and a small grid for them.
PUPILS, CLASS_MEANS, MARK_SD = np.array([4, 16]), np.array([80.0, 60.0]), 12
CLASS_ERRORS = MARK_SD / np.sqrt(PUPILS)
MARK_MU, MARK_TAU = 65, 3
TWO_PAIRS, TWO_ESTIMATES = np.array([0.75, 0.25]), np.array([68, 76])
MARK_MUS, MARK_TAUS = np.array([60.0, 65.0, 70.0]), np.array([3.0, 9.0])

# The eight schools, from Rubin (1981).
SCHOOL_EFFECTS = np.array([28.0, 8, -3, 7, -1, 1, 18, 12])
SCHOOL_ERRORS = np.array([15.0, 10, 16, 11, 9, 11, 10, 18])
SCHOOL_MUS, SCHOOL_TAUS = np.arange(-20.0, 37, 2), np.arange(0.5, 40)

SIMULATED_GROUPS, SIMULATED_MU = 200, 50

# The funnel: log tau ~ Normal(0, FUNNEL_SD), and each theta ~ Normal(0, tau).
FUNNEL_SD, FUNNEL_GROUPS, NECK = 1.5, 8, 0.5
CHAINS, STEPS, STEP_SIZE = 4, 600, 0.75


# In the skipped versions, a mistake gives nearly the same value as another, or as the answer.
@personal(versions=100, skip=[9, 25, 31, 43, 51, 64, 76])
def survey(draw: Draw) -> dict[str, Any]:
    """Your band is income band {{ band }}."""
    table = draw.rows(read_table("voters.csv")[["income_band", "age"]], SURVEYED)
    sizes = np.bincount(table.income_band, minlength=BANDS + 1)[1:]
    draw.require(sizes.min() > 0)
    means = np.bincount(table.income_band, table.age)[1:] / sizes
    band = int(np.argmax(np.where(sizes > 1, means, 0))) + 1
    return {"table": table, "means": means, "errors": AGE_SD / np.sqrt(sizes), "band": band}


@personal
def cafes(draw: Draw) -> dict[str, Any]:
    """The new café has {{ reviews[0] }} reviews, which average {{ averages[0] }} stars.
    The old café has {{ reviews[1] }} reviews, which average {{ averages[1] }} stars.
    The town's cafés differ in true quality, with mean {{ town_mean }} and sd {{ between }}.
    Single reviews of any one café scatter around its true quality with sd {{ within }}."""
    return {
        "reviews": [draw.choice([4, 5], default=5), draw.number(30, 60, step=10, default=40)],
        "averages": [
            draw.choice([4.6, 4.8, 5.0], default=4.8),
            draw.number(4.1, 4.4, step=0.1, default=4.3),
        ],
        "town_mean": draw.number(3.4, 3.8, step=0.1, default=3.6),
        "between": draw.number(0.2, 0.3, step=0.05, default=0.3),
        "within": draw.number(0.9, 1.2, step=0.1, default=1.0),
    }


@personal(versions=60, skip=[27, 33, 53])
def simulation(draw: Draw) -> dict[str, Any]:
    """Your groups were simulated with mu = {{ SIMULATED_MU }} and tau = {{ tau }}."""
    tau = draw.number(3, 6, step=0.5, default=4.0)
    errors = AGE_SD / np.sqrt(draw.random.randint(2, 31, SIMULATED_GROUPS))
    truths = draw.random.normal(SIMULATED_MU, tau, SIMULATED_GROUPS).round(2)
    # The groups are a little off centre, so that the sd of the misses does not pass for a score.
    draw.require((truths.mean() - SIMULATED_MU) ** 2 > 0.03 * tau)
    means = draw.random.normal(truths, errors).round(2)
    return {"tau": tau, "truths": truths, "means": means, "errors": errors}


@personal(versions=100)
def ninth_school(draw: Draw) -> dict[str, float]:
    """Coaching is worth its cost if its true effect is above {{ worthwhile }} points."""
    return {"worthwhile": draw.number(12.5, 20, step=0.1, default=15.0)}


@personal(versions=20)
def funnel(draw: Draw) -> dict[str, Any]:
    """Each of your two runs has {{ CHAINS }} chains of {{ STEPS }} draws."""
    chains = _metropolis(draw.random)
    centred, non_centred = chains[:CHAINS], chains[CHAINS:]
    non_centred[..., 1:] *= np.exp(non_centred[..., :1])
    # The lesson needs runs that behave as such runs usually do.
    for run, usual in (centred, [0.02, 0.18]), (non_centred, [0.25, 0.39]):
        low, high = np.quantile(run[..., 0], usual)
        draw.require(low < np.log(NECK) < high)
    return {"centred": centred[..., :2].round(4), "non_centred": non_centred[..., :2].round(4)}


def _metropolis(random: np.random.RandomState) -> np.ndarray:
    """Run the centred chains and then as many others, over log tau and the groups, all at once."""
    is_centred = np.arange(2 * CHAINS) < CHAINS

    def log_density(points: np.ndarray) -> np.ndarray:
        log_tau, squares = points[:, 0], (points[:, 1:] ** 2).sum(axis=1)
        log_sd = log_tau * is_centred
        groups = squares * np.exp(-2 * log_sd) / 2 + FUNNEL_GROUPS * log_sd
        return -((log_tau / FUNNEL_SD) ** 2) / 2 - groups

    shape = (STEPS, 2 * CHAINS, 1 + FUNNEL_GROUPS)
    moves, luck = random.normal(0, STEP_SIZE, shape), np.log(random.random_sample(shape[:2]))
    path, here = np.empty(shape), random.normal(size=shape[1:])
    for step in range(STEPS):
        there = here + moves[step]
        accepted = luck[step] < log_density(there) - log_density(here)
        here = path[step] = np.where(accepted[:, None], there, here)
    return path.swapaxes(0, 1)
