"""The key to problem set 3: the globe's data story, updating, and evaluating the model."""

from dataclasses import replace
from itertools import groupby

import numpy as np
from scipy import special

from bayes_ex import inference
from bayes_ex.questions import Choice, Claim, Function, Part, Random, Value, Written, chance, forms
from bayes_kit.ps3_numbers import (
    COIN,
    FINE_POINTS,
    PLAYER_GRID,
    PLAYER_PRIOR,
    SURVEY_GRID,
    SURVEY_PRIOR,
    TOSSES,
    player,
    survey,
    table,
    wet_globe,
)
from keys.shared import THREE_DECIMALS, Rng, near

# Slips that run through several questions, and are charged once.
SWAPPED = "Likelihoods of water and land swapped"
UNNORMALISED = "Posterior not normalised"
LAND_AS_WATER = "Land given the likelihood of water"
PRIOR_IGNORED = "Prior left out of the update"
PRIOR_ADDED = "Likelihood added to the prior"
REVERSED = "Grid reversed to get 1 − p"

LONG_RUN = "water comes up independently, with probability p"
FRESH_RUNS = "repeated calls vary as the story says"
FLAT = "a flat prior"
UNEVEN = "any prior"
UNROUNDED = "the tiny probabilities of a fine grid"


def some_tosses(rng: Rng) -> np.ndarray:
    """Unequal numbers of waters and lands, so that swapping them shows."""
    return rng.permutation(np.repeat([0, 1], rng.choice(np.arange(2, 7), 2, replace=False)))


def some_runs(rng: Rng) -> tuple[np.ndarray]:
    lengths = rng.integers(1, 7, size=rng.integers(3, 9))
    return (np.repeat((np.arange(len(lengths)) + rng.integers(2)) % 2, lengths),)


def grid_and_prior(rng: Rng, flat: bool) -> tuple[np.ndarray, np.ndarray]:
    size = rng.choice([4, 5])
    grid = np.sort(rng.choice(np.arange(3, 18), size, replace=False)) / 20
    hundredths = [5, 15, 30, 50] if size == 4 else [5, 10, 15, 25, 45]
    return grid, np.full(size, 1 / size) if flat else rng.permutation(hundredths) / 100


def posterior_after(grid: np.ndarray, prior: np.ndarray, tosses: np.ndarray) -> np.ndarray:
    return inference.grid_posterior(np.sum(tosses), np.size(tosses), grid, prior)


def simulated_runs(p: float, n: int, calls: int) -> np.ndarray:
    return inference.simulate_tosses(p, n * calls, np.random.default_rng()).reshape(calls, n)


def follows_story(runs: np.ndarray, p: float, n: int, calls: int) -> str | None:
    if runs.shape != (calls, n):
        return f"Each call should return {n} tosses."
    if not np.isin(runs, (0, 1)).all():
        return "Every toss should be 1 or 0."
    if not share_fits(runs, p):
        return f"{runs.mean():.0%} of the tosses are water, too far from {p:.0%} to be chance."
    # Pairs that share no toss are independent trials, so this test is exact too.
    unlike = runs[:, :-1:2] != runs[:, 1::2]
    if not chance.count_fits(int(unlike.sum()), unlike.size, 2 * p * (1 - p)):
        return "The tosses are not independent: neighbours agree too often, or too seldom."
    if calls > 1 and not totals_fit(runs, p):
        return "The number of waters does not vary from call to call as it would by chance."
    return None


def share_fits(runs: np.ndarray, p: float) -> bool:
    return bool(np.isin(runs, (0, 1)).all()) and chance.count_fits(int(runs.sum()), runs.size, p)


def totals_fit(runs: np.ndarray, p: float) -> bool:
    n = runs.shape[1]
    expected = [inference.binomial_likelihood(waters, n, p) for waters in range(n + 1)]
    return chance.frequencies_fit(np.bincount(runs.sum(1).astype(int), minlength=n + 1), expected)


def mixed_with_share(runs: np.ndarray, p: float, n: int) -> bool:
    return runs.shape[1] == n and np.ptp(runs, axis=1).any() and share_fits(runs, p)


def set_share(runs: np.ndarray, p: float, n: int) -> bool:
    return runs.shape[1] == n and bool(np.all(abs(runs.sum(1) - p * n) <= 1))


def all_alike(runs: np.ndarray) -> bool:
    return bool(np.all(runs == runs[0]))


def called_repeatedly(simulate_tosses):
    return lambda p, n, calls: [simulate_tosses(p, n) for _ in range(calls)]


simulator = Random(
    "simulate_tosses",
    replace(forms.table, description="a list or array of ones and zeros"),
    simulated_runs,
    [
        Part(
            LONG_RUN,
            lambda rng: (int(rng.integers(72, 86)) / 100, 900, 1),
            # Near 1, a share that is a few hundredths off shows up in a short run.
            fixed=[(0.15, 800, 1), (0.99, 1500, 1)],
            shared=0,
            personal=1,
        ),
        Part(
            FRESH_RUNS, lambda rng: (int(rng.integers(15, 25)) / 100, 8, 200), shared=0, personal=1
        ),
    ],
    through=called_repeatedly,
    verify=follows_story,
    checked="The share of water, the independence of neighbours, and how 200 calls vary. A right "
    "simulator fails these tests less than once in a million.",
)


@simulator.mistake(
    "Water drawn with probability 1 − p",
    when=lambda runs, p, n, calls: mixed_with_share(runs, 1 - p, n),
)
def _(p, n):
    """Your globe gives land with probability $p$. Check which outcome is coded as 1, and which
    way your comparison points."""
    return (np.random.random(n) > p).astype(int)


@simulator.mistake(
    "A fair coin whatever p is", when=lambda runs, p, n, calls: mixed_with_share(runs, 0.5, n)
)
def _(p, n):
    """Water and land come up equally often. The chance of water has to follow `p`."""
    return np.random.choice([0, 1], size=n)


@simulator.mistake(
    "The number of waters instead of the tosses",
    when=lambda runs, p, n, calls: runs.size == calls and runs.max() > 1,
)
def _(p, n):
    """You return a single total. The question asks for the tosses themselves, in order."""
    return np.random.binomial(n, p)


@simulator.mistake(
    "One toss copied n times",
    when=lambda runs, p, n, calls: (
        runs.shape == (calls, n)
        and not np.ptp(runs, axis=1).any()
        and (calls == 1 or not all_alike(runs))
    ),
)
def _(p, n):
    """All the tosses of a call are the same. Each toss needs a random number of its own."""
    return [int(np.random.random() < p)] * n


@simulator.mistake(
    "Seed set inside the simulator",
    when=lambda runs, p, n, calls: runs.shape == (calls, n) and all_alike(runs),
    passes=[LONG_RUN],
)
def _(p, n):
    """Every call gives the very same tosses. A seed inside the function restarts the random
    numbers each time, so repeating the experiment tells you nothing new."""
    return (np.random.default_rng(1).random(n) < p).astype(int)


@simulator.mistake(
    "A set number of waters, shuffled",
    when=lambda runs, p, n, calls: set_share(runs, p, n),
    passes=[LONG_RUN],
)
def _(p, n):
    """The order varies, but the number of waters never does. In the story each toss is decided
    by itself, so the total is random too."""
    return np.random.permutation(np.arange(n) < round(p * n)).astype(int)


@simulator.mistake(
    "Normal random numbers for evenly spread ones",
    when=lambda runs, p, n, calls: mixed_with_share(runs, special.ndtr(p), n),
)
def _(p, n):
    """Your share of water is what comes of comparing `p` with draws from a bell curve, such as
    `randn` gives. A number falls below $p$ with probability $p$ only if it is spread evenly
    between 0 and 1."""
    return (np.random.randn(n) < p).astype(int)


joint = Value(
    "posterior_from_joint",
    forms.masses.of(3),
    lambda: inference.normalize(table.land),
    personal=True,
    checked="The three probabilities P(p | L), to three decimals.",
)


@joint.mistake("Joint probability for the posterior")
def _():
    """These are the probabilities of land and each $p$ together. Once land has been seen it is
    certain, so what is left of the table has to be rescaled."""
    return table.land


@joint.mistake("Confusing P(L | p) with P(p | L)")
def _():
    """You divided each entry by the sum of its column, which treats $p$ as known and gives the
    likelihood. It is the toss that is known."""
    return table.land / np.add(table.land, table.water)


@joint.mistake("Conditioned on water instead of land")
def _():
    """This is the posterior after water. The toss was land."""
    return inference.normalize(table.water)


@joint.mistake("Prior counted twice")
def _():
    """You multiplied the row by the prior. A joint probability has the prior in it already."""
    return inference.update(np.add(table.land, table.water), table.land)


@joint.mistake("Column sums for the posterior")
def _():
    """Adding up each column gives the prior: it allows for both outcomes, and so has learned
    nothing from the toss."""
    return np.add(table.land, table.water)


TO_THE_ENDS = np.linspace(0, 1, 5)
LOPSIDED = np.array([0.1, 0.4, 0.3, 0.15, 0.05])
FINE_GRID = np.linspace(0, 0.8, 41)
STEEP = inference.normalize((1 - FINE_GRID) ** 6)


def keeps_its_digits(answer, grid, prior, toss) -> str | None:
    right = posterior_after(grid, prior, toss)
    if answer.shape == right.shape and np.allclose(answer, right, rtol=1e-4, atol=1e-12):
        return None
    return "Not every entry is right to five significant digits."


once = Function(
    "update_once",
    forms.masses,
    lambda grid, prior, toss: posterior_after(grid, prior, toss),
    [
        Part(
            UNEVEN,
            lambda rng: (*grid_and_prior(rng, flat=False), int(rng.integers(2))),
            fixed=[(TO_THE_ENDS, LOPSIDED, 0), (TO_THE_ENDS, LOPSIDED, 1)],
            weight=2,
        ),
        Part(
            FLAT,
            lambda rng: (*grid_and_prior(rng, flat=True), int(rng.integers(2))),
            fixed=[(np.array([0.1, 0.3, 0.6, 0.7]), np.full(4, 0.25), toss) for toss in (0, 1)],
            shared=0,
        ),
        Part(
            UNROUNDED, fixed=[(FINE_GRID, STEEP, toss) for toss in (0, 1)], verify=keeps_its_digits
        ),
    ],
    tolerance=THREE_DECIMALS,
    checked="Water and land, on other grids, one of them fine, with flat and uneven priors.",
)


@once.mistake(SWAPPED)
def _(grid, prior, toss):
    """Your posterior moves towards small $p$ after water, and large $p$ after land. The more
    water there is on the globe, the more probable a toss of water should be."""
    product = prior * (1 - grid if toss == 1 else grid)
    return product / product.sum()


@once.mistake(LAND_AS_WATER)
def _(grid, prior, toss):
    """You multiply by $p$ whatever the toss was. Land has a likelihood of its own."""
    return prior * grid / np.sum(prior * grid)


@once.mistake(UNNORMALISED)
def _(grid, prior, toss):
    """These are the joint probabilities. They are in the right proportions, but a posterior has
    to sum to 1."""
    return prior * (grid if toss == 1 else 1 - grid)


@once.mistake(PRIOR_IGNORED, passes=[FLAT])
def _(grid, prior, toss):
    """You normalise the likelihood alone. That is right for a flat prior, but it throws away
    whatever was known before this toss."""
    likelihood = grid if toss == 1 else 1 - grid
    return likelihood / likelihood.sum()


@once.mistake(PRIOR_ADDED)
def _(grid, prior, toss):
    """You add the likelihood to the prior. A value of $p$ has to be plausible beforehand and also
    able to give the toss, and adding lets either make up for the other."""
    total = prior + (grid if toss == 1 else 1 - grid)
    return total / total.sum()


@once.mistake(REVERSED)
def _(grid, prior, toss):
    """Reading the grid backwards gives $1 - p$ only if the grid is symmetric about 0.5. Work out
    the likelihood of land from each value itself."""
    product = prior * (grid if toss == 1 else grid[::-1])
    return product / product.sum()


@once.mistake(
    "Posterior rounded",
    when=lambda answer, *args: near(answer, posterior_after(*args)),
    passes=[UNEVEN, FLAT],
)
def _(grid, prior, toss):
    """Your method is right, but the small probabilities have lost their digits. One that is rounded
    to 0 stays 0 at every later toss, whatever the data say."""
    product = prior * (grid if toss == 1 else 1 - grid)
    return np.round(product / product.sum(), 3)


in_turn = Function(
    "update_in_turn",
    forms.masses,
    posterior_after,
    [
        Part(
            UNEVEN,
            lambda rng: (*grid_and_prior(rng, flat=False), some_tosses(rng)),
            fixed=[(TO_THE_ENDS, LOPSIDED, np.array(t)) for t in ([1, 0, 1, 1], [0], [0, 0, 1])],
        ),
        Part(
            FLAT,
            lambda rng: (*grid_and_prior(rng, flat=True), some_tosses(rng)),
            fixed=[(np.array([0.1, 0.3, 0.6, 0.7]), np.full(4, 0.25), np.array([1, 0, 0, 1, 0]))],
            shared=0,
        ),
    ],
    tolerance=THREE_DECIMALS,
    checked="Other sequences of tosses, on other grids, with flat and uneven priors.",
)


@in_turn.mistake("Every update starts from the first prior")
def _(grid, prior, tosses):
    """Only the last toss shows in your result, because each update goes back to the original
    prior. What one toss teaches has to be handed on to the next."""
    for toss in tosses:
        product = prior * (grid if toss == 1 else 1 - grid)
        posterior = product / product.sum()
    return posterior


@in_turn.mistake("Running totals fed into an updated prior")
def _(grid, prior, tosses):
    """At each step you use all the tosses so far, but the prior has already learned from the
    earlier ones. They are counted again and again, and the posterior is too sure of itself."""
    for seen, waters in enumerate(np.cumsum(tosses), start=1):
        product = prior * grid**waters * (1 - grid) ** (seen - waters)
        prior = product / product.sum()
    return prior


@in_turn.mistake("Stops after the first toss")
def _(grid, prior, tosses):
    """Only the first toss shows in your result. Check that you return after the loop has ended."""
    product = prior * (grid if tosses[0] == 1 else 1 - grid)
    return product / product.sum()


@in_turn.mistake("First prior replaced by a flat one", passes=[FLAT])
def _(grid, prior, tosses):
    """You use every toss, but start from a flat prior instead of the one that is passed in."""
    likelihood = grid ** sum(tosses) * (1 - grid) ** sum(1 - tosses)
    return likelihood / likelihood.sum()


@in_turn.mistake(SWAPPED)
def _(grid, prior, tosses):
    """Water moves your posterior towards small $p$, and land towards large $p$. It should be the
    other way round."""
    product = prior * (1 - grid) ** sum(tosses) * grid ** sum(1 - tosses)
    return product / product.sum()


@in_turn.mistake(LAND_AS_WATER)
def _(grid, prior, tosses):
    """You multiply by $p$ at every toss. Land has a likelihood of its own."""
    product = prior * grid ** len(tosses)
    return product / product.sum()


@in_turn.mistake(UNNORMALISED)
def _(grid, prior, tosses):
    """The proportions are right, but the numbers shrink at every toss. A posterior sums to 1."""
    return prior * grid ** sum(tosses) * (1 - grid) ** sum(1 - tosses)


@in_turn.mistake(PRIOR_IGNORED)
def _(grid, prior, tosses):
    """Each update keeps only its own likelihood, so the first prior and all but the last toss
    are lost."""
    likelihood = grid if tosses[-1] == 1 else 1 - grid
    return likelihood / likelihood.sum()


@in_turn.mistake(PRIOR_ADDED)
def _(grid, prior, tosses):
    """At each toss you add the likelihood to the prior. Bayes' theorem weighs one by the other."""
    for toss in tosses:
        total = prior + (grid if toss == 1 else 1 - grid)
        prior = total / total.sum()
    return prior


@in_turn.mistake(REVERSED)
def _(grid, prior, tosses):
    """Reading the grid backwards gives $1 - p$ only if the grid is symmetric about 0.5."""
    product = prior * grid ** sum(tosses) * grid[::-1] ** sum(1 - tosses)
    return product / product.sum()


SHARES = np.array(SURVEY_GRID)


def says_yes() -> np.ndarray:
    """Return the probability of one "yes", for each share of students who have copied."""
    forced = survey.faces / 6
    return forced + (1 - forced) * SHARES


def heard(chance_of_yes: np.ndarray, prior=SURVEY_PRIOR) -> np.ndarray:
    return inference.grid_posterior(survey.yes, survey.yes + survey.no, chance_of_yes, prior)


awkward = Value(
    "survey_posterior",
    forms.masses.of(len(SURVEY_GRID)),
    lambda: heard(says_yes()),
    personal=True,
    checked="The posterior after the answers that you heard, to three decimals.",
)


@awkward.mistake("Every answer taken at its word")
def _():
    """This is the globe's likelihood, in which a "yes" has probability $p$. Here a student who has
    never copied may say "yes" too, because the die said so."""
    return heard(SHARES)


@awkward.mistake("Truthful answers not weighted by the die")
def _():
    """You add $p$ to the chance of a forced "yes". Only the students whom the die leaves free give
    a truthful answer, so that branch counts only as much as their share."""
    return heard(survey.faces / 6 + SHARES)


@awkward.mistake("Forced answers left out")
def _():
    """Your "yes" comes only from students who are free to answer and have copied. Those whom the
    die forces say "yes" as well."""
    return heard(says_yes() - survey.faces / 6)


@awkward.mistake(PRIOR_IGNORED)
def _():
    """This is the likelihood, normalised. The candidates did not start out equal."""
    return heard(says_yes(), prior=np.ones(len(SHARES)))


@awkward.mistake("Only the yeses counted")
def _():
    """Each "no" is data too, and is more probable where fewer students have copied."""
    return inference.update(SURVEY_PRIOR, says_yes() ** survey.yes)


@awkward.mistake("Counts of yes and no exchanged")
def _():
    """This is the posterior if {{ survey.no }} had said "yes" and {{ survey.yes }} "no"."""
    return heard(1 - says_yes())


def wet_prior() -> inference.Beta:
    return inference.Beta(wet_globe.power + 1, 1)


def wet_data() -> tuple[int, int]:
    return wet_globe.waters, wet_globe.tosses


wet = Value(
    "wet_evidence",
    forms.probability,
    lambda: wet_prior().evidence(*wet_data()),
    personal=True,
    tolerance=0.0015,  # the error of the coarsest grid that is allowed, and then of rounding
    checked="The evidence for your tosses under your friend's prior density.",
)


@wet.mistake("Evidence not weighted by the prior")
def _():
    """This is the area under the likelihood alone, which is the evidence for a flat prior. The
    values of $p$ that your friend finds more plausible should count for more."""
    return inference.Beta(1, 1).evidence(*wet_data())


# Three decimals cannot tell so small a value from any other.
@wet.mistake(
    "Evidence for one order only",
    when=lambda answer: np.isclose(answer * special.comb(*wet_data()[::-1]), wet.right, rtol=0.02),
)
def _():
    """This is the probability of one particular sequence. These waters can come in many orders,
    and that factor does not cancel from the evidence."""
    return wet.right / special.comb(wet_globe.tosses, wet_globe.waters)


@wet.mistake("Heights added without their widths", when=lambda answer: answer > 1)
def _():
    """No probability is above 1. If you added up the curve's heights on a grid, remember that a
    density becomes a probability only when it is multiplied by the width of its strip."""
    return wet.right * (FINE_POINTS - 1)


@wet.mistake("Constant of the density dropped")
def _():
    """You left out the factor {{ wet_globe.power + 1 }}, which gives the prior an area of 1. It
    would cancel from a posterior, but an average needs it."""
    return wet.right / (wet_globe.power + 1)


@wet.mistake("Best likelihood for the average likelihood")
def _():
    """This is the likelihood at the value of $p$ that suits the data best. Before the tosses the
    model did not know which that would be."""
    return inference.binomial_likelihood(*wet_data(), wet_globe.waters / wet_globe.tosses)


SKILL = np.array(PLAYER_GRID)


def warmed_up(prior=PLAYER_PRIOR) -> np.ndarray:
    return inference.grid_posterior(player.hits, player.hits + player.misses, SKILL, prior)


scores_all = Value(
    "scores_all",
    forms.probability,
    lambda: inference.evidence(warmed_up(), SKILL**player.throws),
    personal=True,
    checked="The probability that she scores every time, given the warm-up, to three decimals.",
)


@scores_all.mistake("Throws taken as independent while p is unknown")
def _():
    """You found the chance of one score, and raised it to a power. The throws are independent only
    given $p$: while it is unknown, each score makes the next more probable."""
    return inference.evidence(warmed_up(), SKILL) ** player.throws


@scores_all.mistake("Predicted from the first prior")
def _():
    """This is what you would have said before the warm-up, which has since changed how plausible
    each value of $p$ is."""
    return inference.evidence(PLAYER_PRIOR, SKILL**player.throws)


@scores_all.mistake("Most plausible value taken for the truth")
def _():
    """You predict from one value of $p$. The others are still possible, and should count as much
    as they are plausible."""
    return inference.grid_map(SKILL, warmed_up()) ** player.throws


@scores_all.mistake("Only one throw predicted")
def _():
    """This is the probability that she scores with her next throw. She has {{ player.throws }}."""
    return inference.evidence(warmed_up(), SKILL)


@scores_all.mistake(PRIOR_IGNORED)
def _():
    """You weigh the values by the warm-up alone. They did not start out equal."""
    return inference.evidence(warmed_up(prior=np.ones(len(SKILL))), SKILL**player.throws)


five_and_fifty = Written(
    "five_and_fifty",
    rubric=[
        (1, f"Says what is the same: the coin, prior or method, or that both gather near {COIN}."),
        (1, "Says that more flips give narrower posteriors, whose peaks also vary less, and why."),
    ],
)

promise = Choice(
    "five_tosses",
    forms.one_of("a", "b", "c", "d"),
    "d",
    checked="What a posterior from five tosses does and does not promise.",
)


@promise.mistake("A minimum sample size for Bayes' theorem")
def _():
    """Rules such as "at least 30" belong to methods that rely on a large-sample approximation.
    Nothing was approximated when you updated on a single toss."""
    return "a"


@promise.mistake("Small world taken for the large world")
def _():
    """The posterior follows logically from the model's assumptions. It cannot make up for
    assumptions that are false."""
    return "b"


@promise.mistake("Prior thought not to matter")
def _():
    """The posterior is the prior times the likelihood. The fewer the data, the more of the prior
    shows: try the other priors in the globe's panels."""
    return "c"


# A single toss, a single run, a long run at each end, and nothing but switches.
SEQUENCES = [
    (np.array(tosses),)
    for tosses in ([1, 0, 0, 1, 0, 0, 0], [1, 1, 1, 1, 0, 1], [0, 1, 0, 1, 0], [1, 1, 1], [0])
]

switches = Function(
    "count_switches",
    forms.count,
    inference.count_switches,
    [Part("tosses", some_runs, fixed=SEQUENCES)],
    checked="Other sequences, among them a single toss and tosses that never switch.",
)
on_the_high_side = Claim(
    "the globe's switches are on the high side, but within two sds of a fair coin's",
    lambda: 0 < 2 * inference.count_switches(TOSSES) - len(TOSSES) + 1 < 2 * len(TOSSES) ** 0.5,
)


@switches.mistake("Runs counted instead of switches")
def _(tosses):
    """Your count is always one too many. A switch lies between two runs, and the first toss has
    nothing to differ from."""
    return len(list(groupby(tosses)))


@switches.mistake("Switches counted in one direction only")
def _(tosses):
    """You count the changes from land to water. Those from water to land are switches too."""
    return np.sum(np.diff(tosses) == 1)


@switches.mistake("Switches counted in one direction only")
def _(tosses):
    """You count the changes from water to land. Those from land to water are switches too."""
    return np.sum(np.diff(tosses) == -1)


@switches.mistake("Opposite switches cancel")
def _(tosses):
    """A change to water is +1 and a change to land is −1, so in your sum they cancel. Each should
    count as one switch."""
    return np.sum(np.diff(tosses))


@switches.mistake("First toss compared with the last")
def _(tosses):
    """At position 0, the position before is −1, which Python reads as the end of the array. The
    first toss has no toss before it."""
    return sum(tosses[place] != tosses[place - 1] for place in range(len(tosses)))


@switches.mistake("Repeats counted instead of switches")
def _(tosses):
    """You count the tosses that are the same as the one before."""
    return np.sum(tosses[1:] == tosses[:-1])


own_story = Written(
    "own_story",
    rubric=[
        (1, "Names an observation with two outcomes, and says what the unknown parameter means."),
        (
            1,
            "Says how each outcome's chance follows from it, and how the observations are related.",
        ),
        (1, "Names a way to fail, and says that a posterior's width assumes the story is true."),
        (1, "Compares a feature that this fault would change with simulations, and says how."),
    ],
)
