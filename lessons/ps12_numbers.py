"""The numbers of problem set 12. Its prompts, model answers, key and pictures all use these."""

from typing import Any

import numpy as np

from bayes_kit.parameters import Draw, personal
from bayes_kit.tables import read_table

# Engel's households. The share of income spent on food is a polynomial in log income, plus noise.
HOUSEHOLDS, RICHEST, SHARE_SD = 40, 2000, 8.5
TYPICAL_INCOME, LOG_INCOME_SD, TYPICAL_SHARE, COEFFICIENT_SD = 850, 0.4, 65, 20
DEGREES = {"flat": 0, "line": 1, "wiggly": 6}
DRAWS = 1000

# The worked example: the likelihoods of three observations under two draws. The self-checks repeat
# its rows, so that it hardly matters whether a variance divides by the count or by one less.
LIKELIHOODS = np.array([[0.1, 0.4, 0.3], [0.5, 0.2, 0.3]])
LOG_LIK = np.tile(np.log(LIKELIHOODS), (DRAWS // 2, 1))

# The minutes that two runners take on each of four courses.
RUNNERS = np.array([[20, 41, 59, 80], [22, 42, 62, 82]])
GAPS = RUNNERS[1] - RUNNERS[0]

# The poll, the a of a realistic Beta(a, a), and the worked example's poll.
POLLED, NARROW = 150, 20
FOR_DOLE, ASKED = 6, 9

# The badges: the crowd, the sizes of order, and the cost of each one left over.
CROWD, ORDERS, WASTE = 2000, np.arange(700, 1101, 100), 1

# The picnic: the losses of holding it outdoors and of a tent, under four draws of the weather.
PICNIC = np.array([[0, 30], [0, 30], [0, 30], [200, 50]])


def all_households() -> Any:
    table = read_table("households.csv").query(f"income < {RICHEST}").drop_duplicates()
    return table.assign(food_share=100 * table.food / table.income).round(2)


def powers(income: Any, degree: int) -> np.ndarray:
    """Return a column for each power of the standardised log income, from 0 to `degree`."""
    return np.vander(np.log(income / TYPICAL_INCOME) / LOG_INCOME_SD, degree + 1, increasing=True)


def curve_draws(table: Any, degree: int, random: np.random.RandomState) -> np.ndarray:
    """Return posterior draws of a polynomial's coefficients, for the shares less their centre."""
    x, y = powers(table.income, degree), table.food_share.to_numpy() - TYPICAL_SHARE
    covariance = np.linalg.inv(x.T @ x / SHARE_SD**2 + np.eye(degree + 1) / COEFFICIENT_SD**2)
    noise = random.normal(size=(DRAWS, degree + 1)) @ np.linalg.cholesky(covariance).T
    return covariance @ x.T @ y / SHARE_SD**2 + noise


# In this version, LOO gives the same gain as WAIC.
@personal(versions=100, skip=[16])
def budgets(draw: Draw) -> dict[str, Any]:
    """You have {{ len(table) }} of the households."""
    table = draw.rows(all_households(), HOUSEHOLDS)
    log_liks = {}
    for name, degree in DEGREES.items():
        curves = curve_draws(table, degree, draw.random) @ powers(table.income, degree).T
        z = (table.food_share.to_numpy() - TYPICAL_SHARE - curves) / SHARE_SD
        log_liks[name] = (-(z**2) / 2 - np.log(SHARE_SD * np.sqrt(2 * np.pi))).round(4)
    return {"table": table, **log_liks}


def dole_voters(draw: Draw) -> int:
    """Poll some of the survey's voters, with a result that leaves the questions below open."""
    # The other half of the survey is the project's held-out data, so no kit may hold its votes.
    dole = int(draw.rows(read_table("project_voters.csv").dole.to_numpy(), POLLED).sum())
    draw.require(0.395 < dole / POLLED < 0.47)
    return dole


# In the skipped versions, a mistake gives nearly the same value as another, or as the answer.
@personal(versions=100, skip=[15, 39])
def poll(draw: Draw) -> dict[str, Any]:
    """Of your {{ POLLED }} voters, {{ dole }} are for Dole.
    The pundit's prior probability of a dead heat is {{ prior_tie }}."""
    return {"dole": dole_voters(draw), "prior_tie": draw.number(0.15, 0.35, step=0.01, default=0.2)}


@personal(versions=100, skip=[12, 30])
def badges(draw: Draw) -> dict[str, Any]:
    """Each supporter who goes without a badge costs you {{ shortage }} dollars."""
    dole = dole_voters(draw)
    draws = draw.random.beta(1 + dole, 1 + POLLED - dole, DRAWS).round(4)
    return {"draws": draws, "shortage": draw.number(3, 6, default=4)}
