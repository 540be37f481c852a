"""The numbers and data of problem set 10. Its prompts, answers, key and pictures use these."""

import functools
from typing import Any

import numpy as np

from bayes_kit.parameters import Draw, personal
from bayes_kit.tables import read_table

BIRDS, EARLY_BIRDS, DRAWS, SORTED_BIRDS = 80, 10, 20_000, 12
PREDICTION_MASS, MASS_WITHIN = 0.9, 0.07  # with those draws, about 6 standard errors

# The mean and sd of each normal prior of the line, for mass in kg.
A_PRIOR = A_MEAN, A_SD = 4, 1.5
B_PRIOR = B_MEAN, B_SD = 0, 0.5
LOG_SIGMA_PRIOR = LOG_SIGMA_MEAN, LOG_SIGMA_SD = -1, 0.7
INTERCEPT_SD = 1.5  # of the logistic regression

# The worked examples.
OLD_FLIPPERS, NEW_FLIPPERS = [190, 200, 210], [205, 220]
THETA, OTHER_THETA, Z, Y = [4.2, 0.7, -1.2], [3.5, 0.2, -0.5], [-1, 0, 1], [3.4, 4.3, 5.1]
MODE, COVARIANCE = [4, 0.5], [[0.04, -0.018], [-0.018, 0.01]]
EXAMPLE_MEAN, EXAMPLE_SD = 5, 0.09  # of the mean that those give at z = 2
A_DRAWS, B_DRAWS, HEAVY = [0, 0.5, -0.5], [1, 2, 4], 1


def measured_penguins() -> Any:
    """Return the birds that have all their measurements, with masses in kg."""
    return _measured().copy()


@functools.cache
def _measured() -> Any:
    table = read_table("penguins.csv").dropna(subset="body_mass_g")
    return table.assign(mass_kg=table.body_mass_g / 1000).drop(columns=["body_mass_g", "year"])


@functools.cache
def _column(name: str) -> np.ndarray:
    return _measured()[name].to_numpy()


def _two_species(draw: Draw, *counts: int) -> list[np.ndarray]:
    """Return the places of some Adélies, and of some Gentoos."""
    places = (np.flatnonzero(_column("species") == name) for name in ("Adelie", "Gentoo"))
    return [draw.rows(each, count) for each, count in zip(places, counts, strict=True)]


# In these versions, two of the mistakes give the same value.
@personal(skip=[11, 45, 107, 109, 114, 124, 156])
def expert(draw: Draw) -> dict[str, float]:
    """Flipper lengths have sd {{ spread }} mm.
    The expert's gap is {{ gap }} mm, and her limit is {{ limit }} kg."""
    return {
        "spread": draw.number(12, 15, step=0.5, default=14),
        "gap": draw.number(20, 40, step=5, default=30),
        "limit": draw.number(1.2, 1.9, step=0.1, default=1.8),
    }


@personal(versions=30)
def first_day(draw: Draw) -> dict[str, Any]:
    """Your {{ EARLY_BIRDS }} birds' flippers have mean {{ centre }} mm and sd {{ spread }} mm.
    The new bird's flipper is {{ flipper }} mm long."""
    x, y = draw.rows(np.c_[_column("flipper_length_mm"), _column("mass_kg")], EARLY_BIRDS).T
    centre, spread = round(float(x.mean()), 1), round(float(x.std(ddof=1)), 1)
    z, flipper = (x - centre) / spread, draw.number(226, 231, default=230)
    # The bird is far from the others, so that doubt about the line matters beside the noise.
    draw.require(1.9 < (flipper - centre) / spread < 2.2)
    (b, a), (squares,), *_ = np.polyfit(z, y, 1, full=True)
    draw.require(0.35 < np.sqrt(squares / (EARLY_BIRDS - 2)) < 0.43)
    sigma = np.sqrt(squares / draw.random.chisquare(EARLY_BIRDS - 2, DRAWS))
    errors = sigma * draw.random.standard_normal((2, DRAWS))
    a, b = a + errors[0] / np.sqrt(EARLY_BIRDS), b + errors[1] / np.sqrt(z @ z)
    draws = np.array([a, b, sigma]).round(4)
    return {"centre": centre, "spread": spread, "flipper": flipper, "draws": draws}


# In this version, the two species have all but the same slope.
@personal(versions=40, skip=[2])
def bills(draw: Draw) -> dict[str, Any]:
    """You have {{ BIRDS // 2 }} Adélie and {{ BIRDS // 2 }} Gentoo penguins."""
    rows = np.concatenate(_two_species(draw, BIRDS // 2, BIRDS // 2))
    return {"table": _measured().iloc[rows].reset_index(drop=True)}


@personal
def scales(draw: Draw) -> dict[str, float]:
    """a = {{ a }} and b = {{ b }}. The masses had mean {{ centre }} kg and sd {{ spread }} kg.
    The target probability is {{ target }}."""
    return {
        "a": draw.choice([-0.4, -0.3, -0.2, 0.2, 0.3], default=0.2),
        "b": draw.number(2, 3.5, step=0.1, default=3),
        "centre": draw.number(3.6, 3.8, step=0.05, default=3.7),
        "spread": draw.number(0.4, 0.5, step=0.01, default=0.46),
        "target": draw.choice([0.8, 0.85, 0.9, 0.95], default=0.9),
    }


@personal(versions=30)
def sorted_birds(draw: Draw) -> dict[str, Any]:
    """Your prior for the slope b has sd {{ slope_sd }}."""
    lengths = _column("flipper_length_mm")
    # With as many of each, the intercept would be near 0, and leaving it out would not show.
    counts = SORTED_BIRDS - SORTED_BIRDS // 3, SORTED_BIRDS // 3
    adelie, gentoo = (np.sort(lengths[rows]) for rows in _two_species(draw, *counts))
    draw.require(adelie.max() < gentoo.min())
    x = np.r_[adelie, gentoo]
    return {
        "z": ((x - x.mean()) / x.std(ddof=1)).round(2),
        "is_gentoo": np.repeat([0, 1], counts),
        "slope_sd": draw.number(2, 3.5, step=0.25, default=2.5),
    }
