"""Beta priors, the conjugate update, and maximum likelihood beside Bayes."""

from functools import cache

import numpy as np
from scipy import special

from bayes_ex import inference
from bayes_ex.questions import (
    Choice,
    Claim,
    Function,
    Part,
    Property,
    Random,
    Value,
    Written,
    chance,
    forms,
)
from bayes_kit.ps5_numbers import (
    CHANCE_SLACK,
    EXTREME,
    LOG_ODDS,
    MASS,
    MEAN_SLACK,
    POOR_CHANCE,
    SHIFTS,
    SURE,
    SURPRISE,
    WORDS,
    factory,
    gardener,
    mild,
    no_shifts,
)
from keys.shared import FOUR_DECIMALS, Rng

FLAT, OTHER = "flat priors", "other priors"

# Three priors, judged by their property


def falls(shapes: np.ndarray) -> bool:
    a, b = shapes
    return 0 < a <= 1 <= b and a != b


def is_flat(shapes: np.ndarray) -> bool:
    return bool(np.all(shapes == 1))


def is_hill(shapes: np.ndarray) -> bool:
    return bool(np.all(shapes > 1))


def in_the_extremes(shapes: np.ndarray) -> float:
    return 1 - inference.Beta(*shapes).probability_between(EXTREME, 1 - EXTREME)


def verify_no_extremes(shapes: np.ndarray) -> str | None:
    # The explorer shows four decimals, and what it shows as the limit has to pass.
    if (share := round(in_the_extremes(shapes), 4)) <= SURPRISE:
        return None
    return f"This prior gives the extremes probability {share:.4f}, which is more than {SURPRISE}."


prior_near_zero = Property(
    "prior_near_zero",
    forms.beta_shapes,
    lambda: (1, 3),
    verify=lambda shapes: None if falls(shapes) else "Its density does not fall all the way to 1.",
    checked="That the density falls all the way from 0 to 1. Any such prior passes.",
)


@prior_near_zero.mistake("The prior leans the wrong way", when=lambda shapes: falls(shapes[::-1]))
def _():
    """This density rises towards 1. Think of `a` as successes and `b` as failures that you imagine
    having seen: which of them would make you expect a small $p$?"""
    return 3, 1


@prior_near_zero.mistake("A hill for a slope", when=is_hill)
def _():
    """This density starts at zero and climbs to a peak before it falls, so the values nearest 0 are
    not the most plausible. It has to fall from the very start."""
    return 2, 8


@prior_near_zero.mistake("A flat prior for a slope", when=is_flat)
def _():
    """This prior finds every value equally plausible, so it does not favour those near 0."""
    return 1, 1


prior_near_one = Property(
    "prior_near_one",
    forms.beta_shapes,
    lambda: (3, 1),
    verify=lambda shapes: None if falls(shapes[::-1]) else "Its density does not rise all the way.",
    checked="That the density rises all the way from 0 to 1. Any such prior passes.",
)


@prior_near_one.mistake("The prior leans the wrong way", when=falls)
def _():
    """This density is highest at 0. Think of `a` as successes and `b` as failures that you imagine
    having seen: which of them would make you expect a large $p$?"""
    return 1, 3


@prior_near_one.mistake(
    "A hill for a slope", when=lambda shapes: is_hill(shapes) and shapes[0] > shapes[1]
)
def _():
    """This density peaks and then drops to zero at 1, so the values nearest 1 are not the most
    plausible. It has to rise to the very end."""
    return 8, 2


prior_no_extremes = Property(
    "prior_no_extremes",
    forms.beta_shapes,
    lambda: (5, 5),
    verify=verify_no_extremes,
    checked=f"That the extremes together have at most {SURPRISE}. Any such prior passes.",
)


@prior_no_extremes.mistake("A U-shaped prior", when=lambda shapes: np.all(shapes < 1))
def _():
    """With both shapes below 1 the density piles up at 0 and at 1, which makes the extremes the
    most plausible values of all."""
    return 0.5, 0.5


@prior_no_extremes.mistake("A flat prior rules nothing out", when=is_flat)
def _():
    """The extremes make up {{ 2 * EXTREME:% }} of the range, and a flat prior gives them that
    share of its probability."""
    return 1, 1


@prior_no_extremes.mistake("Too much left in the extremes", when=is_hill)
def _():
    """A hill is the right kind of shape, but this one is too wide or too near an end: it leaves
    more than {{ SURPRISE }} in the two extremes together. The explorer shows that
    total."""
    return 2, 2


# An expert's prior


def is_near(value: float, target: float, slack: float) -> bool:
    return round(abs(value - target), 4) <= slack


def has_her_mean(shapes: np.ndarray) -> bool:
    return min(shapes) > 0 and is_near(shapes[0] / sum(shapes), gardener.usual, MEAN_SLACK)


def has_her_mode(shapes: np.ndarray) -> bool:
    return is_hill(shapes) and has_her_mean(shapes - 1)


def poor_chance(shapes: np.ndarray) -> float:
    return special.betainc(*shapes, gardener.poor)


def with_her_mean(strength):
    return np.array([gardener.usual * strength, (1 - gardener.usual) * strength])


def her_prior() -> np.ndarray:
    tried = with_her_mean(np.arange(2, 100, 0.25))
    return tried[:, abs(poor_chance(tried) - POOR_CHANCE).argmin()].round(2)


def verify_seed_prior(shapes: np.ndarray) -> str | None:
    if not has_her_mean(shapes):
        return f"Its mean is {shapes[0] / sum(shapes):.4f}, and her estimate is {gardener.usual}."
    if not is_near(poor_chance(shapes), POOR_CHANCE, CHANCE_SLACK):
        return f"It gives a poor rate probability {poor_chance(shapes):.4f}, not {POOR_CHANCE}."
    return None


seed_prior = Property(
    "seed_prior",
    forms.beta_shapes,
    her_prior,
    verify=verify_seed_prior,
    personal=True,
    checked="Its mean and its probability of a poor rate. Any prior that matches her passes.",
)


@seed_prior.mistake(
    "Surer than the expert",
    when=lambda shapes: has_her_mean(shapes) and poor_chance(shapes) < POOR_CHANCE,
)
def _():
    """The mean is right, but this prior finds a rate below {{ gardener.poor }} less likely than she
    does. It is too narrow: keep its place, and change its strength."""
    return with_her_mean(200)


@seed_prior.mistake(
    "Vaguer than the expert",
    when=lambda shapes: has_her_mean(shapes) and poor_chance(shapes) > POOR_CHANCE,
)
def _():
    """The mean is right, but this prior finds a rate below {{ gardener.poor }} more likely than she
    does. It is too wide: keep its place, and change its strength."""
    return with_her_mean(2)


@seed_prior.mistake(
    "A prior for the seeds that fail", when=lambda shapes: has_her_mean(shapes[::-1])
)
def _():
    """This is centred on the chance that a seed does not sprout. It is `a` that goes with $p$."""
    return her_prior()[::-1]


@seed_prior.mistake("The prior's peak for its mean", when=has_her_mode)
def _():
    """This prior peaks at her estimate, but it is lopsided, so its mean lies nearer to a half."""
    return with_her_mean(6) + 1


# The prior predictive check


def lopsided_prior(rng: Rng) -> tuple[float, float, int, int]:
    """Wide enough to differ from any binomial, and lopsided enough to differ from its mirror."""
    a, b = rng.permutation([rng.uniform(0.8, 1.2), rng.uniform(2, 2.8)]).round(1).tolist()
    return a, b, int(rng.integers(24, 31)), int(rng.integers(650, 750))


# A wide prior hides the binomial step. Here nearly all of the spread comes from that step.
NEARLY_KNOWN = (900, 100, 4, 700)


@cache
def predictive(a: float, b: float, trials: int) -> np.ndarray:
    return inference.Beta(a, b).predictive(trials)


def counts_fit(counts: np.ndarray, probabilities: np.ndarray) -> bool:
    if forms.counts.flaw(counts) or counts.max() >= len(probabilities):
        return False
    tally = np.bincount(counts.round().astype(int), minlength=len(probabilities))
    return chance.frequencies_fit(tally, probabilities)


def verify_predictions(counts: np.ndarray, a, b, trials, size) -> str | None:
    if len(counts) != size:
        return f"It gives {len(counts)} counts, but `size` is {size}."
    if counts.max() > trials:
        return f"It gives a count of {counts.max():g} from only {trials} words."
    if not counts_fit(counts, predictive(a, b, trials)):
        return "The counts are not spread as this prior predicts, by far more than chance allows."
    return None


def share_one_p(counts: np.ndarray, a, b, trials, size) -> bool:
    if (a, b, trials, size) == NEARLY_KNOWN:
        return False  # sharing one p does no harm here, so a failure has another cause
    p = np.clip(counts.mean() / trials, 0, 1)
    binomial = [inference.binomial_likelihood(k, trials, p) for k in range(trials + 1)]
    return len(counts) == size and counts_fit(counts, np.array(binomial))


def share_the_mean(counts: np.ndarray, a, b, trials, size) -> bool:
    return share_one_p(counts, a, b, trials, size) and chance.count_fits(
        int(counts.sum()), trials * size, a / (a + b)
    )


def are_expected_counts(counts: np.ndarray, a, b, trials, size) -> bool:
    """Are they distributed as `trials` times p, rounded down, up or to the nearest?"""
    edges = [(np.arange(trials + 2) - shift).clip(0, trials) / trials for shift in (0, 0.5, 1)]
    return any(counts_fit(counts, np.diff(special.betainc(a, b, cuts))) for cuts in edges)


prior_predictive = Random(
    "prior_predictive",
    forms.counts,
    lambda a, b, trials, size: inference.predictive_counts(
        inference.Beta(a, b).sample(size, rng := np.random.default_rng()), trials, rng
    ),
    [Part("priors", lopsided_prior, fixed=[NEARLY_KNOWN], shared=1, personal=2)],
    verify=verify_predictions,
    checked="The number of counts and their distribution, for four other priors.",
)


@prior_predictive.mistake("The prior's uncertainty is averaged away", when=share_the_mean)
def _(a, b, trials, size):
    """The counts vary only as they would if $p$ were known to be the prior mean. That happens when
    the mean is plugged in, and also when each word gets its own $p$. All the words of one
    simulation share one drawn value."""
    return np.random.binomial(trials, a / (a + b), size)


@prior_predictive.mistake("One p for every simulation", when=share_one_p)
def _(a, b, trials, size):
    """All the simulations share one value of $p$, so they show what that value predicts and not
    what the prior does. Each simulation starts with a fresh draw."""
    return np.random.binomial(trials, np.random.beta(a, b), size)


@prior_predictive.mistake("The expected count for a simulated one", when=are_expected_counts)
def _(a, b, trials, size):
    """Each count is just what its $p$ leads you to expect. Even a known $p$ leaves room for chance,
    so the second step of a simulation is a random draw too."""
    return np.round(trials * np.random.beta(a, b, size))


@prior_predictive.mistake(
    "Counting the words that stay",
    when=lambda counts, a, b, trials, size: (
        not forms.counts.flaw(counts) and not verify_predictions(counts, b, a, trials, size)
    ),
)
def _(a, b, trials, size):
    """The counts are the mirror image of the right ones. Either the words that stay were counted,
    or `a` and `b` changed places."""
    return np.random.binomial(trials, np.random.beta(b, a, size))


@prior_predictive.mistake(
    "Proportions for counts",
    when=lambda counts, *case: (
        counts.min() >= 0 and counts.max() <= 1 and forms.counts.flaw(counts)
    ),
)
def _(a, b, trials, size):
    """These are numbers between 0 and 1. A prediction is about what could be observed: a whole
    number of shifts among the words."""
    return np.random.beta(a, b, size)


predictions_read = Written(
    "predictions_read",
    rubric=[
        (1, f"Describes both: flat spreads evenly over 0 to {WORDS}; the third avoids the ends."),
        (1, f"Places {SHIFTS} under each, and judges from that how informative their prior is."),
    ],
)


# The conjugate update


def some_words(rng: Rng) -> tuple[int, int]:
    shifts = int(rng.integers(3, 20))
    return shifts, 2 * shifts + int(rng.integers(5, 60))


def some_shapes(rng: Rng) -> list[float]:
    return rng.permutation([rng.choice([1.5, 2, 3]), rng.choice([4, 5.5, 7])]).tolist()


def conjugate(a: float, b: float, successes: int, trials: int) -> tuple[float, float]:
    posterior = inference.Beta(a, b).update(successes, trials)
    return posterior.a, posterior.b


update_beta = Function(
    "update_beta",
    forms.beta_shapes,
    conjugate,
    [
        Part(FLAT, lambda rng: (1, 1, *some_words(rng))),
        Part(OTHER, lambda rng: (*some_shapes(rng), *some_words(rng))),
    ],
    checked="Other data, with the flat prior and with other priors.",
)


@update_beta.mistake("Trials for failures")
def _(a, b, successes, trials):
    """The second shape has grown by every trial, so the successes were counted on both sides. It
    keeps count of the failures alone."""
    return a + successes, b + trials


@update_beta.mistake("Successes and failures swapped")
def _(a, b, successes, trials):
    """The successes went to `b` and the failures to `a`. Successes should pull the posterior
    towards 1, and it is `a` that does so."""
    return a + trials - successes, b + successes


@update_beta.mistake("The shapes are returned in the wrong order")
def _(a, b, successes, trials):
    """Both numbers are right, but the shape that counts successes comes first."""
    return b + trials - successes, a + successes


@update_beta.mistake("The prior's a and b are swapped", passes=[FLAT])
def _(a, b, successes, trials):
    """The data are counted rightly, but the prior's two shapes have changed places. That goes
    unnoticed only when they are equal."""
    return b + successes, a + trials - successes


@update_beta.mistake("Prior dropped")
def _(a, b, successes, trials):
    """These are the counts in the data alone. The posterior starts from the prior's shapes: with no
    data at all, it must be the prior."""
    return successes, trials - successes


@update_beta.mistake("A flat prior is assumed", passes=[FLAT])
def _(a, b, successes, trials):
    """The update starts from the flat prior, whatever `a` and `b` are."""
    return 1 + successes, 1 + trials - successes


@update_beta.mistake("Exponents for shapes")
def _(a, b, successes, trials):
    """Both numbers are 1 too small. They are the exponents of $p$ and $1 - p$, and a beta's
    exponents are each one less than its shapes."""
    return a + successes - 1, b + trials - successes - 1


@update_beta.mistake("A flat prior on top of the prior")
def _(a, b, successes, trials):
    """Both numbers are 1 too large. The ones in the flat prior's posterior are that prior's own
    shapes, not a part of the rule."""
    return a + successes + 1, b + trials - successes + 1


def tests_needed(a: float, b: float) -> int:
    tests = np.arange(1000)
    return int(tests[special.betainc(a, b + tests, factory.limit) >= SURE][0])


def mean_at_limit() -> int:
    return int(np.ceil(round(factory.a / factory.limit, 6))) - factory.a - factory.b


clean_tests = Value(
    "clean_tests",
    forms.count,
    lambda: tests_needed(factory.a, factory.b),
    personal=True,
    checked="The exact number of tests, for your own prior and limit.",
)


@clean_tests.mistake("One test short")
def _():
    """After this many tests the probability is still just below {{ SURE }}. Compare it unrounded,
    and count the test that carries it over."""
    return tests_needed(factory.a, factory.b) - 1


@clean_tests.mistake("The posterior's shape for the number of tests")
def _():
    """This is the posterior's second shape. The prior supplies {{ factory.b }} of that, and only
    the rest has to come from tests."""
    return tests_needed(factory.a, factory.b) + factory.b


@clean_tests.mistake("The engineers' prior is left out")
def _():
    """This many tests would be needed from a flat prior. The engineers start from their own."""
    return tests_needed(1, 1)


@clean_tests.mistake(
    "The mean for the whole posterior", when=lambda tests: tests - mean_at_limit() in (0, 1)
)
def _():
    """This brings the posterior mean down to the limit, but much of the posterior then still lies
    above it. The engineers ask how much probability lies below."""
    return mean_at_limit()


prior_matters = Written(
    "prior_matters",
    rubric=[
        (1, "Compares the panels for their own prior. With a mild one, the gap shrinks."),
        (1, "Explains it by weight: the prior counts like a + b words, which the data outnumber."),
        (
            1,
            "Names a prior that still matters: a very strong one, above all far from the data.",
        ),
    ],
)


# Bayes beside maximum likelihood


def diatones(update=conjugate) -> inference.Beta:
    return inference.Beta(*update(mild.a, mild.b, SHIFTS, WORDS))


diatone_summary = Value(
    "diatone_summary",
    forms.pair.named("mean", "sd|std|standard deviation"),
    lambda update: (diatones(update).mean, diatones(update).sd),
    follows=[update_beta],
    tolerance=FOUR_DECIMALS,
    personal=True,
    checked="The posterior mean and standard deviation from your own prior, to four decimals.",
)


@diatone_summary.mistake("Too few decimals")
def _():
    """These are right to three decimals, and the question asks for four. Leave them unrounded."""
    exact = np.array([diatones().mean, diatones().sd])
    return exact.round(3) if abs(exact - exact.round(3)).max() > 2.1 * FOUR_DECIMALS else None


@diatone_summary.mistake(
    "The observed share for the posterior mean",
    when=lambda pair: (
        abs(pair[0] - SHIFTS / WORDS) <= FOUR_DECIMALS < abs(pair[0] - diatones().mean)
    ),
)
def _():
    """The first number is the share of words that shifted. The posterior mean counts the prior's
    shapes along with the data."""
    return SHIFTS / WORDS, diatones().sd


@diatone_summary.mistake("A standard error for the posterior's standard deviation")
def _():
    """The mean is right, but the second number is the standard error of a proportion in {{ WORDS }}
    words. A beta has a formula of its own, in which the prior's shapes count too."""
    mean = diatones().mean
    return mean, np.sqrt(mean * (1 - mean) / WORDS)


@diatone_summary.mistake("The variance for the standard deviation")
def _():
    """The mean is right, but the second number is the square of the standard deviation."""
    return diatones().mean, diatones().sd ** 2


diatone_interval = Value(
    "diatone_interval",
    forms.interval,
    lambda update: diatones(update).percentile_interval(MASS),
    follows=[update_beta],
    personal=True,
    checked="Both ends of the interval from your own prior, to three decimals.",
)


@diatone_interval.mistake("Tails not halved")
def _():
    """This leaves {{ 1 - MASS:% }} in each tail, so it holds {{ 2 * MASS - 1:% }}. The two tails
    share what is left out."""
    return diatones().percentile_interval(2 * MASS - 1)


@diatone_interval.mistake("A normal interval for a skewed posterior")
def _():
    """This is the mean give or take some standard deviations. The posterior is not symmetric, so
    the two tails then hold unequal amounts. Ask the beta itself for its quantiles."""
    reach = special.ndtri((1 + MASS) / 2) * diatones().sd
    return diatones().mean - reach, diatones().mean + reach


CLASSICAL = special.expit(LOG_ODDS)

ml_estimates = Value(
    "ml_estimates",
    forms.probabilities.of(3).named("estimate", "low|lower", "high|upper"),
    lambda: CLASSICAL,
    checked="The estimate and both ends of its interval, to three decimals.",
)
fits_the_data = Claim(
    "the log-odds are the maximum likelihood estimate and profile interval of the data",
    lambda: np.allclose(
        CLASSICAL, [SHIFTS / WORDS, *inference.profile_interval(SHIFTS, WORDS, MASS)], atol=2e-5
    ),
)


@ml_estimates.mistake("Log-odds for a probability")
def _():
    """These are still log-odds, which can be any number. A probability lies between 0 and 1."""
    return LOG_ODDS


@ml_estimates.mistake("Odds for a probability")
def _():
    """Undoing the log gives odds: shifts for each word that stays. A probability is shifts out of
    all the words, so one more step is needed."""
    return np.exp(LOG_ODDS)


@ml_estimates.mistake("The probability of staying")
def _():
    """These are the probabilities that a word does not shift. Negative log-odds belong to a
    probability below a half."""
    return 1 - CLASSICAL


interval_meanings = Choice(
    "interval_meanings",
    forms.matching("ABC", ["credible", "confidence", "neither"]).also(
        {"credible interval": "credible", "confidence interval": "confidence"}
    ),
    {"A": "confidence", "B": "neither", "C": "credible"},
    reasons={
        "credible": "A credible interval gives a probability for $p$, from the data in hand. It "
        "promises nothing about studies or samples that are still to come.",
        "confidence": "A confidence interval promises how often its method catches $p$. It gives "
        "no probability for what lies in any one interval.",
        "neither": "That fits only a statement that is neither a probability for $p$ given the "
        "data, nor a promise about how often a method catches $p$.",
    },
    checked="The kind of interval that you gave each statement.",
)


@interval_meanings.mistake("Credible and confidence swapped")
def _():
    """Only an interval that comes from a posterior can give a probability for $p$ itself. The other
    kind makes a promise about a method, used again and again."""
    return {"A": "credible", "B": "neither", "C": "confidence"}


@interval_meanings.mistake("An interval for p read as one for new data")
def _():
    """Both intervals are about the parameter. What a new sample will show is a prediction, which
    has that sample's own randomness on top."""
    return {"A": "confidence", "B": "confidence", "C": "credible"}


@interval_meanings.mistake("A credible interval read as a prediction")
def _():
    """A credible interval describes the parameter. The share in a new sample varies around the
    parameter, so an interval for that share would have to be wider."""
    return {"A": "confidence", "B": "credible", "C": "credible"}


def weak_prior_mode(update) -> float:
    a, b = update(no_shifts.a, no_shifts.b, 0, no_shifts.words)
    # The prompt says that maximum likelihood gives 0, so a 0 shows no working to follow through.
    return (a - 1) / (a + b - 2) if a > 1 else np.nan


weak_prior_map = Value(
    "weak_prior_map",
    forms.probability,
    weak_prior_mode,
    follows=[update_beta],
    personal=True,
    checked="The MAP estimate for your own words and prior, to three decimals.",
)


@weak_prior_map.mistake("The mean for the mode")
def _():
    """This is the posterior's balance point. The MAP estimate is its peak, which lies nearer to 0
    in a posterior with a long right tail."""
    return inference.Beta(no_shifts.a, no_shifts.b).update(0, no_shifts.words).mean


@weak_prior_map.mistake("The prior's peak for the posterior's")
def _():
    """This is where the prior peaks. Words that did not shift are data too, and move the peak."""
    return inference.Beta(no_shifts.a, no_shifts.b).mode


@weak_prior_map.mistake("Maximum likelihood for the MAP")
def _():
    """This is the peak of the likelihood alone. The prior's density is zero there, so the posterior
    cannot peak there."""
    return inference.maximum_likelihood(0, no_shifts.words)
