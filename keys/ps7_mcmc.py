"""The key to ps7: Metropolis samplers, and whether their chains can be trusted.

A sampler is judged on its chain alone. From each position that it visited, we know the chance of
every kind of move, so its moves can be held against that however it drew its random numbers.
"""

import math
import zlib
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from scipy import special

from bayes_ex import inference
from bayes_ex.questions import Choice, Claim, Function, Part, Random, Value, Written, chance, forms
from bayes_kit import ps7_numbers as ps7
from bayes_kit.ps7_numbers import (
    ESS_LIMIT,
    RHAT_LIMIT,
    WANTED_ERROR,
    audit,
    cold_start,
    pilot,
    satellite,
    tuning,
)
from keys.shared import Args, Array, Rng

# Slips in the acceptance rule, charged once however many answers repeat them.
INVERTED = "Turning the acceptance ratio upside down"
ONLY_CLIMBS = "Only ever moving uphill"
DIVIDES_LOGS = "Dividing log densities"
STAYS_IN_LOGS = "Using a log as a probability"


# The acceptance rule


def globe_log_density(p: float) -> float:
    return float(Globe(ps7.WATERS, ps7.TOSSES).log_density(np.array([p])))


def walks_by_the_rule() -> bool:
    steps = zip(ps7.POSITIONS, ps7.PROPOSALS, ps7.UNIFORMS, strict=False)
    return list(ps7.POSITIONS[1:]) == [
        there if uniform < by_ratio(globe_log_density(here), globe_log_density(there)) else here
        for here, there, uniform in steps
    ]


worked_steps = Claim("the four worked steps follow the rule", walks_by_the_rule)

ORDINARY, EXTREME = "logs of ordinary size", "logs in the thousands"


def ordinary_logs(rng: Rng) -> Args:
    current = round(rng.uniform(-30, -5), 2)
    return current, round(current - rng.uniform(0.2, 3), 2)


def extreme_logs(rng: Rng) -> Args:
    current, proposed = ordinary_logs(rng)
    return current - 3000, proposed - 3000


from_logs = Function(
    "acceptance_from_logs",
    forms.probability,
    inference.acceptance_from_logs,
    [
        Part(ORDINARY, ordinary_logs, fixed=[(-9.0, -8.5), (-7.0, -3.0), (-4.0, -math.inf)]),
        Part(EXTREME, extreme_logs, fixed=[(-2500.0, -2498.0)]),
    ],
    checked="Uphill, downhill and impossible proposals, and logs far too negative to undo.",
)


def also_spelt(wrong: Callable[[float, float], float]) -> None:
    """Register the mistake just above again, in a spelling that gives other numbers."""
    from_logs.mistakes.append(replace(from_logs.mistakes[-1], wrong=wrong))


@from_logs.mistake("Letting the chance of moving pass 1")
def _(log_current, log_proposed):
    """This is the ratio of the heights, which is more than 1 for an uphill proposal. No move can be
    more than certain."""
    return np.exp(log_proposed - log_current)


@from_logs.mistake(INVERTED)
def _(log_current, log_proposed):
    """The subtraction runs the wrong way, so downhill moves are certain and uphill ones are not.
    A lower proposal must have the smaller chance."""
    return np.exp(min(0, log_current - log_proposed))


@from_logs.mistake(ONLY_CLIMBS)
def _(log_current, log_proposed):
    """A downhill proposal needs some chance too, or the chain climbs to the peak and stops."""
    return float(log_proposed >= log_current)


@from_logs.mistake(DIVIDES_LOGS)
def _(log_current, log_proposed):
    """The ratio of two logs is not the log of their ratio. Logs turn multiplication into addition,
    so ask what they turn division into."""
    return min(1, log_proposed / log_current)


@from_logs.mistake(STAYS_IN_LOGS)
def _(log_current, log_proposed):
    """The difference of the logs is the log of the ratio, and is negative for a downhill move. It
    has to come back from the log scale before it can be a probability."""
    return min(1, log_proposed - log_current)


also_spelt(lambda log_current, log_proposed: min(0, log_proposed - log_current))
also_spelt(
    lambda log_current, log_proposed: (
        1 if log_proposed >= log_current else log_proposed - log_current
    )
)


@from_logs.mistake("Leaving the log scale too early", passes=[ORDINARY])
def _(log_current, log_proposed):
    """With a few thousand tosses each height is too small to store and becomes 0, so their ratio
    is 0 / 0. Compare the two while they are still logs."""
    return min(1, np.exp(log_proposed) / np.exp(log_current))


also_spelt(lambda log_current, log_proposed: min(1, math.exp(log_proposed) / math.exp(log_current)))
also_spelt(
    lambda log_current, log_proposed: np.minimum(1, np.exp(log_proposed) / np.exp(log_current))
)


# The satellite's log density

INSIDE, ANYWHERE = "p between 0 and 1", "any p, possible or not"


def from_the_middle(log_density):
    def less_the_middle(p):
        try:
            return log_density(p) - log_density(0.5)
        except ValueError:  # math.log raises where np.log gives nan
            if 0 < p < 1:
                raise
            return float("nan")

    return less_the_middle


def rise(p: float, log_density: Callable[[float], float]) -> float:
    """A log density at p less that at 0.5, in which any constant cancels."""
    return log_density(p) - log_density(0.5) if 0 < p < 1 else -np.inf


def says_water(p: float) -> float:
    return p + (1 - p) * satellite.error


def log_reports(water: float) -> float:
    """The log likelihood, if each report is of water with this probability."""
    lands = satellite.points - satellite.waters
    return satellite.waters * np.log(water) + lands * np.log(1 - water)


def log_prior(p: float) -> float:
    return (satellite.a - 1) * np.log(p) + (satellite.b - 1) * np.log(1 - p)


def low_share(rng: Rng) -> Args:
    return (round(rng.uniform(0.1, 0.4), 2),)


posterior = Function(
    "satellite_log_density",
    forms.number,
    lambda p: rise(p, lambda p: log_reports(says_water(p)) + log_prior(p)),
    [
        Part(INSIDE, low_share, fixed=[(0.6,), (0.9,), (0.001,), (0.999,)], weight=3, shared=0),
        Part(ANYWHERE, fixed=[(0.3,), (-0.05,), (1.1,)]),
    ],
    through=from_the_middle,
    personal=True,
    checked="Your result at p minus your result at 0.5, so that any constant cancels, for p inside "
    "and outside 0 to 1.",
)


@posterior.mistake("Taking the reports at face value")
def _(p):
    """This likelihood is for a satellite that never errs. A report of water can also come from
    land, so it is more likely than $p$."""
    return rise(p, lambda p: log_reports(p) + log_prior(p))


@posterior.mistake("Leaving out the prior")
def _(p):
    """This is the log likelihood alone. A sampler would run happily on it, and give the posterior
    for a flat prior. The target has to hold both prior and likelihood."""
    return rise(p, lambda p: log_reports(says_water(p)))


@posterior.mistake("The prior's shapes used as its powers")
def _(p):
    """Each power in a beta density is one less than its shape, so that Beta(1, 1) is flat."""
    return rise(p, lambda p: log_reports(says_water(p)) + log_prior(p) + np.log(p * (1 - p)))


@posterior.mistake("The chance of error applied to every point")
def _(p):
    """Only land can be mistaken for water. The second way to get a report of water needs two things
    to happen: the point is land, and the satellite is fooled."""
    return rise(p, lambda p: log_reports(p + satellite.error) + log_prior(p))


@posterior.mistake("Errors in both directions")
def _(p):
    """This satellite also reports some water as land. Yours always recognises water."""
    return rise(p, lambda p: log_reports(says_water(p) - p * satellite.error) + log_prior(p))


@posterior.mistake("The prior put on the reports")
def _(p):
    """The prior is a belief about the planet's $p$. You have applied it to the chance that the
    satellite reports water."""
    return rise(p, lambda p: log_reports(says_water(p)) + log_prior(says_water(p)))


@posterior.mistake("Counting every point as land")
def _(p):
    """The reports of land are the points that were not reported as water. Here all
    {{ satellite.points }} count as land, so the waters are counted twice."""
    twice = satellite.waters
    return rise(p, lambda p: log_reports(says_water(p)) + twice * np.log(1 - p) + log_prior(p))


@posterior.mistake("Adding the prior without taking its log")
def _(p):
    """The likelihood is on the log scale and the prior is not. A product becomes a sum only when
    both factors are replaced by their logs."""
    return rise(p, lambda p: log_reports(says_water(p)) + np.exp(log_prior(p)))


def unguarded(p):
    return log_reports(says_water(p)) + log_prior(p)


@posterior.mistake("Not ruling out impossible values", passes=[INSIDE], code=unguarded)
def _(p):
    """Outside 0 to 1 the formula takes the log of a negative number. A sampler will propose such
    values, and must be told that their density is 0."""
    return rise(p, unguarded) if 0 < p < 1 else math.nan


# What the samplers are run on. A point is an array whose last axis holds the parameters.

HISTOGRAM, MOVES = "the histogram", "each step"
PEAK = -2.0  # the log density at the mode: underflow is charged at acceptance_from_logs alone
LOW_PEAK = -25.0  # for a single toss, so that a chain whose first height is made up never moves


@dataclass(frozen=True)
class Globe:
    waters: int
    tosses: int
    parameters = 1

    @property
    def peak(self) -> float:
        return LOW_PEAK if self.tosses == 1 else PEAK

    def log_density(self, points: Array) -> Array:
        p, mode = points[..., 0], self.waters / self.tosses
        height = self._log_likelihood(p.clip(0, 1)) - self._log_likelihood(mode) + self.peak
        return np.where(self.room(points) >= 0, height, -np.inf)

    def room(self, points: Array) -> Array:
        """The distance to the nearer edge."""
        return np.minimum(points[..., 0], 1 - points[..., 0])

    def scores(self, points: Array) -> Array:
        """The points, transformed so that the posterior is a standard normal."""
        share = special.betainc(self.waters + 1, self.tosses - self.waters + 1, points.clip(0, 1))
        return special.ndtri(share.clip(1e-9, 1 - 1e-9))

    def _log_likelihood(self, p: Any) -> Array:
        return special.xlogy(self.waters, p) + special.xlogy(self.tosses - self.waters, 1 - p)


@dataclass(frozen=True)
class Gaussian:
    mean: list[float]
    correlation: float
    parameters = 2
    peak = PEAK

    def log_density(self, points: Array) -> Array:
        scores = self.scores(points)
        return PEAK - (scores[..., 0] ** 2 + scores[..., 1] ** 2) / 2

    def room(self, points: Array) -> Array:
        return np.full(points.shape[:-1], np.inf)

    def scores(self, points: Array) -> Array:
        x, y = points[..., 0] - self.mean[0], points[..., 1] - self.mean[1]
        return np.stack([x, (y - self.correlation * x) / math.sqrt(1 - self.correlation**2)], -1)


def insisting(sampler, log_density, *rest):
    calls = 0

    def counted(point):
        nonlocal calls
        calls += 1
        return log_density(point)

    chain = sampler(counted, *rest)
    if chain is not None and not calls:
        raise LookupError("the sampler never called the log_density that it was given")
    return chain


def on_the_globe(metropolis):
    def run(waters, tosses, start, step_size, steps, checking):
        def log_likelihood(p):
            lands = tosses - waters
            if not 0 <= p <= 1 or (p == 0 and waters) or (p == 1 and lands):
                return -math.inf
            return waters * math.log(p or 1) + lands * math.log(1 - p or 1)

        shift = (LOW_PEAK if tosses == 1 else PEAK) - log_likelihood(waters / tosses)

        def log_density(p):
            return log_likelihood(p if type(p) is float else np.asarray(p).item()) + shift

        return insisting(metropolis, log_density, start, step_size, steps)

    return run


def on_a_gaussian(metropolis_2d):
    def run(mean, correlation, start, step_size, steps, checking):
        def log_density(point):
            x, y = np.ravel(point).tolist()
            x, y = x - mean[0], y - mean[1]
            return PEAK - (x * x + (y - correlation * x) ** 2 / (1 - correlation**2)) / 2

        return insisting(metropolis_2d, log_density, np.array(start), step_size, steps)

    return run


def adapted(through: Callable[..., Any]) -> Callable[..., Array]:
    """The reference sampler, called just as a student's is."""
    return through(lambda *args: inference.metropolis(*args, np.random.default_rng(7)))


# The parts of a sampler, right and wrong. They work on one position or on many at once.


def normal_step(here: Any, step_size: float, rng: Rng) -> Any:
    return here + step_size * rng.standard_normal(np.shape(here))


def reflected_step(here: Any, step_size: float, rng: Rng) -> Any:
    return 1 - abs(1 - abs(normal_step(here, step_size, rng)))


def redrawn_step(here: Any, step_size: float, rng: Rng) -> Any:
    below, above = special.ndtr(-here / step_size), special.ndtr((1 - here) / step_size)
    return here + step_size * special.ndtri(rng.uniform(below, above))


def uniform_step(here: Any, step_size: float, rng: Rng) -> Any:
    return here + rng.uniform(-step_size, step_size, np.shape(here))


def variance_step(here: Any, step_size: float, rng: Rng) -> Any:
    return normal_step(here, np.sqrt(step_size), rng)


def by_ratio(log_here: Any, log_there: Any) -> Any:
    return np.exp(np.minimum(0, log_there - log_here))


def by_inverted_ratio(log_here: Any, log_there: Any) -> Any:
    return by_ratio(log_there, log_here)


def if_uphill(log_here: Any, log_there: Any) -> Any:
    return 1.0 * (log_there > log_here)


def by_ratio_of_logs(log_here: Any, log_there: Any) -> Any:
    return np.minimum(1, log_there / log_here)


def by_difference_of_logs(log_here: Any, log_there: Any) -> Any:
    return np.minimum(1, np.maximum(0, log_there - log_here))


def always(log_here: Any, log_there: Any) -> Any:
    return np.ones(np.shape(log_there))


def walk(
    log_density: Any,
    start: Any,
    step_size: float,
    steps: int,
    propose: Any = normal_step,
    accept: Any = by_ratio,
) -> Array:
    rng = np.random.default_rng(np.random.randint(2**31))
    position, height, chain = start, log_density(start), []
    for _ in range(steps):
        proposal = propose(position, step_size, rng)
        proposed_height = log_density(proposal)
        if rng.random() < accept(height, proposed_height):
            position, height = proposal, proposed_height
        chain.append(position)
    return np.array(chain)


# Holding a chain against a rule

TRIES = 4  # proposals of our own from each position
STAKES = np.array([0.03, 0.12, 0.35, 0.95])
IMPOSSIBLE = 1e-15  # a right chain of 10,000 steps makes so unlikely a move once in 1e11
DOUBT = 1e-4  # the risk of missing a diagnosis, which costs less than failing a right answer


@dataclass(frozen=True)
class Run:
    """A chain with a row for each draw, and what its sampler was given."""

    chain: Array
    target: Globe | Gaussian
    start: Array
    step_size: float
    steps: int

    @classmethod
    def of(cls, chain: Array, first: Any, second: Any, start: Any, *rest: Any) -> "Run":
        target = (Gaussian if chain.ndim == 2 else Globe)(first, second)
        rows = chain.T if chain.shape[0] == 2 else chain
        return cls(rows.reshape(len(rows), -1), target, np.ravel(start), *rest[:2])

    @property
    def moved(self) -> Array:
        return (self.chain[1:] != self.chain[:-1]).any(axis=1)

    def looks_like_target(self) -> bool:
        scores = self.target.scores(self.chain)
        if len(scores) < self.steps / 10 or abs(scores.mean(axis=0)).max() > 0.5:
            return False
        variances = np.linalg.eigvalsh(np.atleast_2d(np.cov(scores.T)))
        return bool(variances.min() > 0.55 and variances.max() < 1.6)

    def departure(
        self, propose: Any = normal_step, accept: Any = by_ratio, risk: float = chance.RISK
    ) -> str:
        """How the chain departs from a rule. One that keeps it is accused at most at `risk`.

        For each step and kind of move, `excess` is whether the chain made that move, less an
        unbiased estimate of the chance that it would. Under the rule it has mean 0 given the past,
        so a gambler who stakes a share of their wealth on it at every step expects to end with
        what they began with, and multiplies it by k with probability at most 1 / k.
        """
        possible = np.isfinite(self.target.log_density(self.chain[:-1]))
        count = int(np.cumprod(possible).sum())  # no rule says what follows an impossible position
        here, there = self.chain[:count], self.chain[1 : count + 1]
        rng = np.random.default_rng(zlib.crc32(self.chain.tobytes()))  # the same at every regrade
        tries = propose(np.broadcast_to(here, (TRIES, *here.shape)), self.step_size, rng)
        points = np.concatenate([[there], tries])
        log_here, log_there = self.target.log_density(here), self.target.log_density(points)
        chances, moved = accept(log_here, log_there), self.moved[:count]
        if (chances[0][moved] < IMPOSSIBLE).any():
            return "moves to a point whose density is 0, or next to it"
        weights = np.vstack([moved, -chances[1:] / TRIES])
        kinds = self._kinds_of_move(here, points, log_there - log_here)
        needed = math.log(2 * len(kinds) * len(STAKES) / risk)
        for kind, made in kinds.items():
            excess = (weights * made).sum(axis=0)
            stakes = np.sign(excess.sum()) * STAKES  # only a bet on that side can gain
            if np.log1p(np.outer(stakes, excess)).sum(axis=1).max() > needed:
                return f"{kind} too {'often' if excess.sum() > 0 else 'seldom'}"
        return ""

    def _kinds_of_move(self, here: Array, there: Array, rise: Array) -> dict[str, Any]:
        """How far each move is of each kind, from 0 to 1."""
        jump = (there - here) / self.step_size
        first, last = jump[..., 0], jump[..., -1]
        length = np.maximum(abs(first), abs(last))
        room, room_left = (abs(self.target.room(at)) / self.step_size for at in (here, there))
        return {
            "moves": 1,
            "moves downhill": rise < 0,
            "moves steeply downhill": rise < -1.5,
            "moves uphill": rise > 0,
            "takes short steps": length < 0.5,
            "takes steps longer than `step_size`": length > 1,
            "takes very long steps": length > 1.75,
            "moves to larger values": (first > 0) & (last > 0),
            "moves to smaller values": (first < 0) & (last < 0),
            # This shape best tells a proposal that bounced off an edge from one drawn again.
            "lands near an edge": np.minimum(1, 2 * room) * np.exp(-2 * room * room_left),
        }


def verify_chain(chain: Array, *case: Any) -> str | None:
    run = Run.of(chain, *case)
    if run.chain.shape[1] != run.target.parameters:
        return "The chain should have one row for each step and one column for each parameter."
    if case[-1] != HISTOGRAM:
        return fault_in_steps(run)
    # Any sound sampler earns this part. Testing its steps too bounds the risk to a right one.
    if run.looks_like_target() or not fault_in_steps(run):
        return None
    return f"The draws do not have the centre and spread of the target. {fault_in_steps(run)}"


def fault_in_steps(run: Run) -> str | None:
    if abs(len(run.chain) - run.steps) > 1:
        return f"The chain holds {len(run.chain):,} positions after {run.steps:,} steps."
    if abs(run.chain[0] - run.start).max() > 8 * run.step_size:
        return "The chain does not set out from `start`."
    if not run.moved.any():
        return "The chain never moves."
    if (run.target.room(run.chain) < 0).any():
        return "The chain holds values outside 0 to 1, where the density is 0."
    departure = run.departure()
    # Bouncing off the edges, as McElreath's sampler does, keeps the proposal symmetric.
    if not departure or (isinstance(run.target, Globe) and not run.departure(reflected_step)):
        return None
    return f"For a Metropolis sampler with this step size, the chain {departure}."


def follows(propose: Any = normal_step, accept: Any = by_ratio) -> Callable[..., bool]:
    def fits(chain: Array, *case: Any) -> bool:
        run = Run.of(chain, *case)
        return len(run.chain) > run.steps / 2 and not run.departure(propose, accept, DOUBT)

    return fits


def has(sign: Callable[[Run], Any]) -> Callable[..., bool]:
    return lambda chain, *case: len(chain) > 1 and bool(sign(Run.of(chain, *case)))


# The samplers

MATCHES = "draws that match the target"
FOLLOWS_RULE = "every step follows the rule"
AT_EDGE = "a posterior piled against 0 or 1"


def globe_case(rng: Rng, tosses: int, steps: int, checking: str) -> Args:
    waters = round(tosses * rng.uniform(0.58, 0.66))
    exact = inference.Beta(1, 1).update(waters, tosses)
    start, step_size = round(exact.mean - 3 * exact.sd, 4), round(2 * exact.sd, 4)
    return waters, tosses, start, step_size, steps, checking


def edge_case(rng: Rng) -> Args:
    """Two lands. Telling a redrawn proposal from a reflected one is what takes so many steps."""
    return 0, 2, round(rng.uniform(0.6, 0.7), 2), 0.25, 10_000, MOVES


def gaussian_case(rng: Rng, step_size: float, checking: str) -> Args:
    mean = rng.uniform(-5, 5, 2).round(1)
    # Far enough out to tell a chain that starts at (0, 0) whatever it is told.
    if checking == MOVES:
        mean[1] += 15
    correlation = round(rng.choice([-1, 1]) * rng.uniform(0.3, 0.6), 2)
    start = (mean + np.array([2.5, 0])).round(1)
    return mean.tolist(), float(correlation), start.tolist(), step_size, 2500, checking


def one_each(name: str, draw: Callable[[Rng], Args], weight: float = 1) -> Part:
    return Part(name, draw, weight=weight, shared=0, personal=1)


sampler = Random(
    "metropolis",
    forms.numbers,
    adapted(on_the_globe),
    [
        one_each(MATCHES, lambda rng: globe_case(rng, 60, 2000, HISTOGRAM)),
        one_each(FOLLOWS_RULE, lambda rng: globe_case(rng, 20_000, 3000, MOVES), weight=2),
        Part(AT_EDGE, edge_case, fixed=[(1, 1, 0.2, 0.3, 1000, MOVES)], shared=0, personal=1),
    ],
    through=on_the_globe,
    verify=verify_chain,
    checked="Chains for other globes: their histogram, how often and how far they move from each "
    "position, and what they do at 0 and 1. A right sampler fails less than once in a million.",
)

sampler_2d = Random(
    "metropolis_2d",
    forms.table,
    adapted(on_a_gaussian),
    [
        one_each(MATCHES, lambda rng: gaussian_case(rng, 1.4, HISTOGRAM)),
        one_each(FOLLOWS_RULE, lambda rng: gaussian_case(rng, 0.5, MOVES)),
    ],
    through=on_a_gaussian,
    verify=verify_chain,
    checked="Chains for other Gaussians: the cloud of draws, and how often, how far and in which "
    "direction they move. A right sampler fails less than once in a million.",
)


def in_either_sampler(name: str, **how: Any) -> Callable[..., Any]:
    return lambda wrong: sampler.mistake(name, **how)(sampler_2d.mistake(name, **how)(wrong))


def stays_high_without_repeats(run: Run) -> bool:
    return run.moved[1:].all() and run.target.log_density(run.chain).mean() > run.target.peak - 2


@in_either_sampler(
    "Keeping only the accepted draws", when=has(stays_high_without_repeats), passes=[MATCHES]
)
def _(log_density, start, step_size, steps):
    """No position is ever repeated. A rejection is a draw too: the chain stays put, and that is
    how plausible values come to be counted more often. Without the repeats the histogram can look
    nearly right, but it is not the posterior."""
    chain = walk(log_density, start, step_size, steps)
    return chain[1:][(chain[1:] != chain[:-1]).reshape(steps - 1, -1).any(axis=1)]


@in_either_sampler(
    "Accepting every proposal",
    when=lambda *given: Run.of(*given).moved.all() and follows(accept=always)(*given),
)
def _(log_density, start, step_size, steps):
    """The chain takes every step, so it wanders without regard to the target. Check that the test
    can fail, and that making a proposal does not already change the current position."""
    return walk(log_density, start, step_size, steps, accept=always)


@in_either_sampler(ONLY_CLIMBS, when=follows(accept=if_uphill))
def _(log_density, start, step_size, steps):
    """The chain climbs to the peak and stays there, so it finds the mode and loses the
    uncertainty. A downhill proposal must sometimes be accepted."""
    return walk(log_density, start, step_size, steps, accept=if_uphill)


@in_either_sampler(STAYS_IN_LOGS, when=follows(accept=by_difference_of_logs))
def _(log_density, start, step_size, steps):
    """The uniform number is compared with a difference of logs, which is negative for every
    downhill proposal, so none is accepted. Both sides of the test must be on the same scale."""
    return walk(log_density, start, step_size, steps, accept=by_difference_of_logs)


@in_either_sampler(INVERTED, when=follows(accept=by_inverted_ratio))
def _(log_density, start, step_size, steps):
    """The chain would rather go downhill than climb, so it runs away from the plausible values.
    Check which height is compared with which, and which way round the test is."""
    return walk(log_density, start, step_size, steps, accept=by_inverted_ratio)


@in_either_sampler(DIVIDES_LOGS, when=follows(accept=by_ratio_of_logs))
def _(log_density, start, step_size, steps):
    """`log_density` returns logs, and the ratio of two logs is not the ratio of the heights. With
    negative logs it even favours the lower point, so the chain drifts away."""
    return walk(log_density, start, step_size, steps, accept=by_ratio_of_logs)


def compares_with_start(run: Run) -> bool:
    log_start = run.target.log_density(run.start)
    return not run.departure(accept=lambda _, there: by_ratio(log_start, there), risk=DOUBT)


@in_either_sampler("Comparing every proposal with the start", when=has(compares_with_start))
def _(log_density, start, step_size, steps):
    """The position moves on, but the height that proposals are compared with stays that of the
    start, so the draws spread too widely. When the chain moves, its height changes too."""
    first = log_density(start)
    return walk(log_density, start, step_size, steps, accept=lambda _, new: by_ratio(first, new))


def steps_uniformly(run: Run) -> bool:
    """Whether `step_size` was taken for half of the range or for all of it."""
    widths = (replace(run, step_size=run.step_size * share) for share in (1, 0.5))
    return any(not narrowed.departure(uniform_step, risk=DOUBT) for narrowed in widths)


@in_either_sampler("Proposing from a uniform", when=has(steps_uniformly), passes=[MATCHES])
def _(log_density, start, step_size, steps):
    """No step is longer than `step_size`, as with a uniform proposal. That is a sound sampler, but
    the question asks for normal proposals, a third of which reach further."""
    return walk(log_density, start, step_size, steps, uniform_step)


def scatters_round_target(run: Run) -> bool:
    return run.moved.all() and abs(np.median(run.target.scores(run.chain), axis=0)).max() < 0.5


@in_either_sampler("Recording the proposal, not the position", when=has(scatters_round_target))
def _(log_density, start, step_size, steps):
    """No value is ever repeated, and the draws scatter too widely round the target, as proposals
    do. After a rejection, what goes into the chain is the place where it stayed."""
    proposals = []

    def noted_step(here, size, rng):
        proposals.append(normal_step(here, size, rng))
        return proposals[-1]

    walk(log_density, start, step_size, steps, noted_step)
    return proposals


def returns_to_an_edge(run: Run) -> bool:
    arrivals = run.chain[1:][run.moved]
    return max(np.sum(arrivals == edge) for edge in (run.chain.min(), run.chain.max())) > 3


@sampler.mistake(
    "Clipping proposals at the edge", when=has(returns_to_an_edge), passes=[MATCHES, FOLLOWS_RULE]
)
def _(log_density, start, step_size, steps):
    """Every proposal beyond an edge is moved onto it, so draws pile up on that one value. An
    impossible proposal needs no repair: it is rejected, and the chain stays where it is."""

    def clipped_step(here, size, rng):
        return min(1, max(0, rng.normal(here, size)))

    return walk(log_density, start, step_size, steps, clipped_step)


@sampler.mistake(
    "Drawing again at the edge", when=follows(redrawn_step), passes=[MATCHES, FOLLOWS_RULE]
)
def _(log_density, start, step_size, steps):
    """A proposal outside 0 to 1 is drawn again, or its step is skipped. That makes it easier to
    leave an edge than to reach it, so values near the edge get too few draws. An impossible
    proposal is a rejection like any other, and the position is recorded again."""
    return walk(log_density, start, step_size, steps, redrawn_step)


def keeps_to_a_diagonal(run: Run) -> bool:
    return run.moved.any() and np.ptp(run.chain[:, 0] - run.chain[:, -1]) < 1e-6


@sampler_2d.mistake("One random jump for both parameters", when=has(keeps_to_a_diagonal))
def _(log_density, start, step_size, steps):
    """Both parameters change by the same amount, so the chain never leaves one diagonal line.
    Each parameter needs a random number of its own."""
    return walk(log_density, start, step_size, steps, lambda x, size, rng: x + rng.normal(0, size))


@sampler_2d.mistake(
    "Recording the same array at every step",
    when=has(lambda run: not run.moved.any() and (run.chain[0] != run.start).any()),
)
def _(log_density, start, step_size, steps):
    """Every row shows the last position. The list holds one array many times over, and changing
    that array in place rewrites the whole history. Each step needs an array of its own."""
    position, chain = np.array(start), []
    for row in walk(log_density, start, step_size, steps):
        position[:] = row
        chain.append(position)
    return chain


@sampler_2d.mistake(
    "Taking the step size for a variance", when=follows(variance_step), passes=[MATCHES]
)
def _(log_density, start, step_size, steps):
    """The jumps have variance `step_size`, but it is meant to be their standard deviation. A
    covariance matrix holds variances."""
    return walk(log_density, start, step_size, steps, variance_step)


def with_own_target(log_density, start, step_size, steps):
    def target(point):
        return -np.sum((point - 0.67) ** 2) / 0.012

    chain = [start]
    for _ in range(steps):
        proposal = np.random.normal(chain[-1], step_size)
        accepted = np.log(np.random.random()) < target(proposal) - target(chain[-1])
        chain.append(proposal if accepted else chain[-1])
    return np.array(chain)


@in_either_sampler("One target built in", code=with_own_target)
def _(*case):
    """The sampler never calls the `log_density` that it is given, so it has one target built in.
    The grader passes in other targets, and the same code has to serve for them all."""
    raise LookupError


# Reading chains


def short_chain(rng: Rng) -> Args:
    """Fewer than half of its steps move, some up and some down."""
    values = rng.choice(np.arange(30, 90), 6, replace=False) / 100
    values[2] = 0.95
    return (np.repeat(values, rng.integers(2, 6, 6)),)


NEVER_MOVES, ALWAYS_MOVES = np.full(5, 0.4), np.array([0.2, 0.5, 0.3, 0.6])
CREEPS_AND_RETURNS = np.array([0, 0, 1, 1, 0, 2000, 2000, 2000]) * ps7.SMALLEST_MOVE + 0.3

rate = Function(
    "acceptance_rate",
    forms.probability,
    inference.acceptance_rate,
    [Part("chains", short_chain, fixed=[(NEVER_MOVES,), (ALWAYS_MOVES,), (CREEPS_AND_RETURNS,)])],
    checked="Other chains, among them ones that never move, always move, or go back to a position.",
)


@rate.mistake("Counting positions instead of steps")
def _(chain):
    """The first position has nothing before it to differ from, so there is one step fewer than
    there are positions."""
    return np.count_nonzero(np.diff(chain)) / len(chain)


@rate.mistake("Counting the first position as a move")
def _(chain):
    """The first position was not reached by any of the steps that you can see, so it is neither a
    move nor a step."""
    return (1 + np.count_nonzero(np.diff(chain))) / len(chain)


def counts_values(answer: Array, chain: Array) -> bool:
    shares = [(len(set(chain)) - i) / (len(chain) - j) for i in (0, 1) for j in (0, 1)]
    return bool(np.isclose(answer, shares).any())


@rate.mistake("Counting distinct values", when=counts_values)
def _(chain):
    """A chain that goes back to an earlier position has moved, though it shows no new value.
    Compare each position with the one just before it."""
    return (len(set(chain)) - 1) / (len(chain) - 1)


@rate.mistake("Giving the rejection rate")
def _(chain):
    """A repeated value marks a rejected proposal. The question asks about the other steps."""
    return np.mean(np.diff(chain) == 0)


@rate.mistake("Counting only moves to larger values")
def _(chain):
    """A move to a smaller value is an accepted proposal too."""
    return np.mean(np.diff(chain) > 0)


LARGE, RIGHT, SMALL = VERDICTS = "too large", "about right", "too small"


def trial_rates() -> dict[str, float]:
    return dict(zip("ABC", map(inference.acceptance_rate, tuning.chains), strict=True))


def by_rising_rate(*verdicts: str) -> dict[str, str]:
    rates = trial_rates()
    return dict(sorted(zip(sorted(rates, key=rates.get), verdicts, strict=True)))


step_sizes = Choice(
    "step_sizes",
    forms.matching("ABC", [SMALL, RIGHT, LARGE]),
    lambda: by_rising_rate(*VERDICTS),
    reasons={
        SMALL: "Steps that are too small are nearly all accepted, and the trace wanders slowly.",
        RIGHT: "With a good step size, the trace crosses the whole posterior again and again.",
        LARGE: "Steps that are too large are nearly all rejected, so the trace has long flat runs.",
    },
    personal=True,
    checked="The verdict on each of your three chains.",
)
one_good_rate = Claim(
    "just one trial chain has a good acceptance rate",
    lambda: np.digitize(sorted(trial_rates().values()), ps7.GOOD_RATES).tolist() == [0, 1, 2],
)


@step_sizes.mistake("Reading a stuck chain as one with small steps")
def _():
    """A flat stretch is a run of rejections, not of tiny moves. Ask which proposals get rejected
    most: those that land close by, or those that land far away?"""
    return by_rising_rate(SMALL, RIGHT, LARGE)


@step_sizes.mistake("Preferring a smooth trace")
def _():
    """A smooth trace looks calm, but each draw is nearly a copy of the one before. A good chain
    crosses the whole posterior again and again."""
    return by_rising_rate(LARGE, SMALL, RIGHT)


def drifting_chains(rng: Rng) -> Array:
    # The worked example has two chains, so code that reads only two must meet more.
    count, length = rng.integers(3, 6), 2 * rng.integers(10, 20)
    drift = np.linspace(0, 0.3, length) + np.linspace(0, 0.1, count)[:, np.newaxis]
    return (0.3 + drift + rng.normal(0, 0.03, drift.shape)).round(3)


warm_up_mean = Value(
    "mean_after_warm_up",
    forms.number,
    lambda: cold_start.chains[:, cold_start.warm_up :].mean(),
    # Other summaries of the same draws agree with the mean to two or three decimals.
    tolerance=6e-7,
    relative=0,
    personal=True,
    checked="The mean of your chains without their warm-up, to six decimals.",
)


@warm_up_mean.mistake("Keeping the warm-up")
def _():
    """The early draws say more about where the chains started than about the posterior, and they
    pull the mean towards the start."""
    return cold_start.chains.mean()


@warm_up_mean.mistake("Dropping the warm-up of the first chain only")
def _():
    """The chains were joined end to end before the cut. Each had its own start, so each has a
    warm-up to lose."""
    return cold_start.chains.ravel()[cold_start.warm_up :].mean()


@warm_up_mean.mistake("Averaging the warm-up instead of the rest")
def _():
    """These are the draws to throw away. The ones that describe the posterior come after them."""
    return cold_start.chains[:, : cold_start.warm_up].mean()


@warm_up_mean.mistake("Averaging one chain only")
def _():
    """This is the mean of the first chain. After their warm-up all the chains describe the same
    posterior, so using them all gives a more precise mean."""
    return cold_start.chains[0, cold_start.warm_up :].mean()


@warm_up_mean.mistake("The median for the mean")
def _():
    """You kept the right draws, but this is their median. The two are close only where the
    posterior is symmetric."""
    return np.median(cold_start.chains[:, cold_start.warm_up :])


@warm_up_mean.mistake("Dropping one draw too many")
def _():
    """The first draw after the warm-up is missing. Python counts from 0, unlike R, so a warm-up of
    $n$ steps ends at position $n - 1$."""
    return cold_start.chains[:, cold_start.warm_up + 1 :].mean()


@warm_up_mean.mistake("Dropping one draw too few")
def _():
    """The last draw of the warm-up is still there. A slice that starts at $n$ drops $n$ draws."""
    return cold_start.chains[:, cold_start.warm_up - 1 :].mean()


@warm_up_mean.mistake("Dropping the first half")
def _():
    """Some software drops half of each chain. Your warm-up is only {{ cold_start.warm_up }} steps,
    and the draws after it are worth keeping."""
    return np.hsplit(cold_start.chains, 2)[1].mean()


@warm_up_mean.mistake("Dropping chains instead of draws")
def _():
    """The first index of the array picks chains, so the cut left none to average. The steps run
    along the second."""
    return math.nan


@warm_up_mean.mistake("A minus sign to drop draws")
def _():
    """This is the mean of the last {{ cold_start.warm_up }} steps. A negative position drops
    nothing in Python: it counts from the end."""
    return cold_start.chains[:, -cold_start.warm_up :].mean()


def halves(chains: Array) -> Array:
    return np.vstack(np.hsplit(chains, 2))


def rhat_of(pieces: Array, within_ddof: int = 1, between_ddof: int = 1) -> float:
    n = pieces.shape[1]
    within = pieces.var(axis=1, ddof=within_ddof).mean()
    return np.sqrt((n - 1) / n + pieces.mean(axis=1).var(ddof=between_ddof) / within)


def has_small_divisor(answer: Array, chains: Array) -> bool:
    slips = [rhat_of(halves(chains), *ddofs) for ddofs in [(0, 0), (0, 1), (1, 0)]]
    return bool(np.isclose(answer, slips, rtol=1e-6).any())


rhat = Function(
    "split_rhat",
    forms.number,
    inference.split_rhat,
    [Part("sets of chains", lambda rng: (drifting_chains(rng),))],
    checked="Sets of three to five chains that drift and disagree.",
)


@rhat.mistake("R-hat without splitting")
def _(chains):
    """This compares whole chains. If they all drift the same way they agree with each other, and
    the drift goes unseen. Only their halves give it away."""
    return rhat_of(chains)


@rhat.mistake("Splitting into odd and even draws")
def _(chains):
    """Alternate draws cover the same stretch of time, so they agree even when the chain drifts.
    The halves should be the early draws and the late ones."""
    return rhat_of(np.vstack([chains[:, ::2], chains[:, 1::2]]))


@rhat.mistake("R-hat as a ratio of variances")
def _(chains):
    """This compares two variances. R-hat compares standard deviations, and its usual limit of
    {{ RHAT_LIMIT }} is set on that scale."""
    return rhat_of(halves(chains)) ** 2


@rhat.mistake("Dividing a variance by the full count", when=has_small_divisor)
def _(chains):
    """Both $V$ and $W$ are built from sample variances, which divide by one less than the number
    of values. That is not what numpy does unless it is told to."""
    return rhat_of(halves(chains), 0, 0)


@rhat.mistake("Taking n for the length of a whole chain")
def _(chains):
    """After the cut, each half counts as a chain of its own, and $n$ is the length of a half."""
    pieces, n = halves(chains), chains.shape[1]
    return np.sqrt(rhat_of(pieces) ** 2 + 1 / n)


def until_negative(further: int = 0) -> list[float]:
    lags = pilot.autocorrelations
    return lags[: np.argmax(np.less(lags, 0)) + further]


def cost(autocorrelations: list[float]) -> float:
    """How many draws are worth one independent draw."""
    return 1 + 2 * sum(autocorrelations)


def ess_needed() -> float:
    return (pilot.sd / WANTED_ERROR) ** 2


draws_needed = Value(
    "draws_needed",
    forms.number,
    lambda: ess_needed() * cost(until_negative()),
    tolerance=1,  # a whole number of draws is as good
    personal=True,
    checked="The number of draws that your trial run calls for, to within one draw.",
)


@draws_needed.mistake("Effective draws for draws")
def _():
    """This is the effective sample size that you need. A chain's draws are correlated, so it takes
    several of them to make each effective one."""
    return ess_needed()


@draws_needed.mistake("Dividing by the cost of correlation")
def _():
    """This is the ESS of as many draws as you need effective ones. The question runs the other way:
    the ESS is known and $N$ is wanted, so correlation must make the answer larger."""
    return ess_needed() / cost(until_negative())


@draws_needed.mistake("The error taken to fall as fast as the ESS grows")
def _():
    """The error falls with the square root of the ESS, so halving it takes four times the draws."""
    return math.sqrt(ess_needed()) * cost(until_negative())


@draws_needed.mistake("The usual limit taken for the goal")
def _():
    """This gives an ESS of {{ ESS_LIMIT }}, which is only the least that a run should have. Find
    the ESS at which the error is {{ WANTED_ERROR }}."""
    return ESS_LIMIT * cost(until_negative())


@draws_needed.mistake("Counting each lag once")
def _():
    """A draw resembles its neighbours on both sides, the earlier and the later, so each lag
    counts twice."""
    return ess_needed() * (1 + sum(until_negative()))


@draws_needed.mistake("Summing the noise at long lags")
def _():
    """Once the autocorrelation has dipped below 0, what follows is mostly noise. The sum should
    have stopped there."""
    return ess_needed() * cost(pilot.autocorrelations)


@draws_needed.mistake("Skipping negative lags instead of stopping")
def _():
    """Keeping the positive noise and dropping the negative makes the sum too large. Nothing after
    the first negative value counts."""
    return ess_needed() * cost([value for value in pilot.autocorrelations if value > 0])


@draws_needed.mistake("Stopping one lag too late")
def _():
    """The first negative value is the sign that the noise has begun, and is itself left out."""
    return ess_needed() * cost(until_negative(1))


def runs_within(rhat_limit: float = RHAT_LIMIT, ess_limit: float = ESS_LIMIT) -> list[str]:
    return [name for name, (r, size) in audit.runs.items() if r < rhat_limit and size >= ess_limit]


def objections() -> dict[str, str]:
    def objection(rhat: float, size: int) -> str:
        if rhat >= RHAT_LIMIT:
            return f"Its R-hat of {rhat} is too high: the chains disagree, or have not settled."
        return f"Its chains agree, but an ESS of {size} is below {ESS_LIMIT}."

    return {name: objection(*row) for name, row in audit.runs.items() if name not in runs_within()}


def has_true_figures(row: tuple[float, int]) -> bool:
    run = ps7.imitation(**ps7.RUNS[row])
    return row == (round(inference.split_rhat(run), 3), round(inference.effective_sample_size(run)))


trusted = Choice(
    "trusted_runs",
    forms.some_of(*"ABCDE"),
    runs_within,
    reasons=objections,
    personal=True,
    checked="Which of your five runs pass both checks.",
)
true_figures = Claim(
    "each run has the R-hat and ESS that stand beside it",
    lambda: all(map(has_true_figures, ps7.RUNS)),
)


@trusted.mistake("Trusting R-hat alone")
def _():
    """Chains can agree with each other and still hold too little information, because each draw
    is so like the last. A run has to pass on its effective sample size as well."""
    return runs_within(ess_limit=0)


@trusted.mistake("Trusting only the best run")
def _():
    """The checks are limits to pass, not a contest. More than one run can be good enough."""
    good = runs_within()
    return [max(good, key=lambda name: audit.runs[name][1])] if len(good) > 1 else None


high_acceptance = Written(
    "high_acceptance",
    rubric=[
        (
            1,
            "Explains that accepting nearly everything means tiny steps, so the draws are highly "
            "correlated, the ESS is far below their number and the chain may not have seen the "
            "whole posterior.",
        ),
        (
            1,
            "Advises a larger step size, and a check that could expose the problem: several chains "
            "from different starts with R-hat, or the ESS, or a trace plot.",
        ),
    ],
)
