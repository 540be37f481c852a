"""The numbers of problem set 7. Its prompts, model answers, key and pictures all use these."""

from typing import Any

import numpy as np

from bayes_kit.parameters import Draw, personal

# The globe, and its exact posterior under a flat prior.
WATERS, TOSSES = 24, 36
LANDS = TOSSES - WATERS
SHAPES = WATERS + 1, LANDS + 1
MEAN = round(SHAPES[0] / sum(SHAPES), 3)
SD = round((MEAN * (1 - MEAN) / (sum(SHAPES) + 1)) ** 0.5, 3)

CORRELATION = 0.8  # of the ridge's two parameters

# The rules of thumb.
GOOD_RATES = 0.2, 0.5
RHAT_LIMIT, ESS_LIMIT = 1.01, 400

# The worked examples.
HEIGHT, HIGHER, LOWER = 4, 6, 3
POSITIONS = 0.5, 0.62, 0.62, 0.62, 0.55
PROPOSALS, UNIFORMS = (0.62, 0.8, 1.04, 0.55), (0.93, 0.57, 0.08, 0.31)
SHORT_CHAIN = 0.4, 0.4, 0.7, 0.7, 0.7
TWO_CHAINS = (1, 3, 5, 7), (2, 4, 4, 6)
HALVES = np.reshape(TWO_CHAINS, (4, -1))
WORKED_DRAWS, WORKED_FADING, WORKED_NOISE = 1200, (0.6, 0.3, 0.1), (-0.05, 0.15)
WORKED_COST = 1 + 2 * sum(WORKED_FADING)

SMALLEST_MOVE = 0.0002  # in a chain whose acceptance rate is asked for
WANTED_ERROR = 0.002
FRIENDS_STEPS, FRIENDS_RATE = 10_000, 0.99

# Simulated runs. By its split R-hat and effective sample size, each has the recipe that makes it.
RUN_LENGTH = 1000
RUNS: dict[tuple[float, int], dict[str, Any]] = {
    (1.214, 13): {"seed": 1, "memory": 0.2, "shift": np.linspace(-0.11, 0.11, RUN_LENGTH)},
    (1.003, 1079): {"seed": 2, "memory": 0.2},
    (1.004, 249): {"seed": 40, "memory": 0.76},
    (2.089, 5): {"seed": 4, "memory": 0.2, "shift": [[0], [0], [-0.3], [0]]},
    (1.004, 784): {"seed": 5, "memory": 0.5, "moving": 0.7},
    (1.007, 518): {"seed": 11, "memory": 0.55},
    (1.065, 55): {"seed": 12, "memory": 0.2, "shift": [[0.05], [0], [0], [-0.02]]},
}


def imitation(
    seed: int, memory: Any, moving: Any = 0.5, steps: int = RUN_LENGTH, shift: Any = 0
) -> np.ndarray:
    """Return four autoregressive series that pause now and then, as chains on the globe do."""
    rng = np.random.RandomState(seed)  # unlike a Generator, the same in every numpy
    series, moves = rng.normal(size=(steps, 4)), rng.random_sample((steps, 4)) < moving
    jumps = np.sqrt(1 - memory**2) * series
    for step in range(1, steps):
        last = series[step - 1]
        series[step] = np.where(moves[step], memory * last + jumps[step], last)
    return (MEAN + SD * series.T + shift).round(6)


@personal(versions=100)
def satellite(draw: Draw) -> dict[str, Any]:
    """Your satellite reports water at {{ waters }} of {{ points }} points.
    It mistakes land for water with probability {{ error }}.
    Your prior is Beta({{ a }}, {{ b }})."""
    points = draw.number(30, 60, default=TOSSES)
    return {
        "points": points,
        "waters": draw.number(round(0.6 * points), round(0.8 * points), default=WATERS),
        "error": draw.number(0.1, 0.35, step=0.05, default=0.2),
        "a": draw.number(4, 7, default=4),
        "b": draw.number(2, 3, default=2),
    }


@personal(versions=60)
def tuning(draw: Draw) -> dict[str, Any]:
    """You have {{ len(chains) }} simulated chains of {{ len(chains[0]) }} steps."""
    memory, moving = np.array([0, 0.997, 0.1, 0]), np.array([0.03, 0.97, 0.4, 0])
    chains = imitation(draw.random.randint(2**31), memory, moving, 500)[:3]
    return {"chains": chains if draw.is_default else draw.random.permutation(chains)}


# In these versions, a mistake comes too near to the right mean, or to another mistake's.
@personal(versions=80, skip=[5, 25, 64, 76, 77])
def cold_start(draw: Draw) -> dict[str, Any]:
    """Your warm-up is the first {{ warm_up }} steps of each chain."""
    warm_up = draw.number(80, 150, step=10, default=100)
    centre = draw.number(-0.1, 0.05, step=0.01, default=0)
    settled = imitation(draw.random.randint(2**31), 0.9, 0.75, 500, centre)
    fading = np.exp(-((np.arange(500) / (0.45 * warm_up)) ** 2))
    starts = np.array([[0.02], [0.15], [0.3], [0.98]])
    return {"warm_up": warm_up, "chains": (fading * starts + (1 - fading) * settled).round(6)}


# In these versions, two of the mistakes give the same number.
@personal(skip=[148, 163])
def pilot(draw: Draw) -> dict[str, Any]:
    """In your trial run, the posterior's standard deviation is {{ sd }}.
    The autocorrelations, from lag 1, are {{ autocorrelations }}."""
    memory = draw.number(0.55, 0.75, step=0.01, default=0.7)
    fading = [round(memory**lag * (1 - lag / 8), 2) for lag in range(1, 5)]
    dip = draw.number(0.02, 0.04, step=0.01, default=0.03)
    return {
        "sd": draw.number(0.05, 0.09, step=WANTED_ERROR, default=SD),
        "autocorrelations": [*fading, -dip, draw.number(0.06, 0.09, step=0.01, default=0.08)],
    }


@personal(versions=60)
def audit(draw: Draw) -> dict[str, Any]:
    """Run   split R-hat     ESS
    {{ table }}"""
    numbers = range(5) if draw.is_default else draw.random.permutation(len(RUNS))[:5].tolist()
    draw.require({0, 1, 2} <= set(numbers))
    runs = {name: list(RUNS)[number] for name, number in zip("ABCDE", numbers, strict=True)}
    rows = [f"{name:3}{rhat:14.3f}{size:8,}" for name, (rhat, size) in runs.items()]
    return {"runs": runs, "table": "\n".join(rows)}
