"""The numbers of problem set 3. Its prompts, model answers, key and pictures all use these."""

import numpy as np

from bayes_kit.parameters import Draw, personal

# The globe's tosses, one for each panel. Water is 1.
TOSSES = [1, 0, 1, 1, 1, 0, 1, 0, 1]
WATERS = sum(TOSSES)

# The worked examples.
GRID, PRIOR, FEW_TOSSES = [0.2, 0.5, 0.8], [0.5, 0.3, 0.2], [0, 1, 1]
WITH_WATER = np.multiply(PRIOR, GRID)
WITH_LAND = PRIOR - WITH_WATER
RUNS = [1, 1, 0, 0, 0, 0, 1, 0]

# The bent coin, the two sizes of its experiments, and how many of each are shown.
COIN, FEW_FLIPS, MANY_FLIPS, EXPERIMENTS = 0.2, 5, 50, 8

SURVEY_GRID, SURVEY_PRIOR = [0.1, 0.25, 0.4], [0.5, 0.3, 0.2]
PLAYER_GRID, PLAYER_PRIOR = [0.3, 0.6, 0.9], [0.3, 0.5, 0.2]
FINE_POINTS = 1001
SIMULATIONS = 2000


def letters(tosses: list[int]) -> str:
    return " ".join("W" if toss else "L" for toss in tosses)


@personal
def table(draw: Draw) -> dict[str, list[float]]:
    """p | {{ grid:|.2f }}
    W | {{ water:|.2f }}
    L | {{ land:|.2f }}"""
    grid = [
        draw.number(0.1, 0.3, step=0.1, default=0.25),
        draw.number(0.4, 0.6, step=0.1, default=0.5),
        draw.number(0.7, 0.9, step=0.1, default=0.75),
    ]
    low, middle = (draw.number(0.1, 0.4, step=0.1, default=0.2) for _ in range(2))
    prior = np.array([low, middle, 1 - low - middle])
    water = prior * grid
    return {
        "grid": grid,
        "water": water.round(2).tolist(),
        "land": (prior - water).round(2).tolist(),
    }


@personal
def survey(draw: Draw) -> dict[str, int]:
    """The die forces a "yes" on {{ faces }} of its 6 faces.
    You hear {{ yes }} students say "yes" and {{ no }} say "no"."""
    yes, no = draw.number(3, 9, default=6), draw.number(3, 9, default=4)
    draw.require(yes != no)
    return {"faces": draw.number(1, 3, default=2), "yes": yes, "no": no}


# In these versions, the flat prior gives nearly the same evidence.
@personal(skip=[44, 164])
def wet_globe(draw: Draw) -> dict[str, int]:
    """Your friend's prior density is f(p) = {{ power + 1 }} * p**{{ power }}.
    The data are {{ waters }} waters in {{ tosses }} tosses."""
    waters = draw.number(5, 12, default=WATERS)
    lands = draw.number(1, 3, default=len(TOSSES) - WATERS)
    return {"power": draw.number(2, 4, default=2), "waters": waters, "tosses": waters + lands}


# In these versions, a mistake gives the same value as the right answer.
@personal(skip=[31, 37, 38, 73, 75, 143, 173])
def player(draw: Draw) -> dict[str, int]:
    """In the warm-up she scores {{ hits }} times and misses {{ misses }} times.
    In the game she gets {{ throws }} free throws."""
    hits, misses = draw.number(3, 10, default=5), draw.number(2, 4, default=2)
    draw.require(misses < hits)
    return {"hits": hits, "misses": misses, "throws": draw.number(2, 3, default=2)}
