"""The key to problem set 11: no pooling, complete pooling and partial pooling."""

import numpy as np
from scipy import special

from bayes_ex import inference
from bayes_ex.questions import Choice, Claim, Function, Part, Value, Written, forms
from bayes_kit.ps11_numbers import (
    AGE_MUS,
    AGE_TAUS,
    NECK,
    SCHOOL_EFFECTS,
    SCHOOL_ERRORS,
    SCHOOL_MUS,
    SCHOOL_TAUS,
    SIMULATED_MU,
    cafes,
    funnel,
    ninth_school,
    simulation,
    survey,
)
from keys.shared import THREE_DECIMALS, TWO_DECIMALS, Args, Array, Rng, log_normal, normalised

# Slips that run through several questions, and are charged once.
SD_WEIGHTS = "Weights from standard deviations, not variances"
REVERSED = "Shrinkage weights reversed"
BEST_GUESS = "Population fixed at its best guess"
PLUG_IN = "Population fixed at its posterior mean"


def blend(weight: Array, y: Array, mu: float) -> Array:
    return weight * y + (1 - weight) * mu


complete = Value(
    "complete_pooling",
    forms.number,
    lambda: inference.complete_pooling(survey.means, survey.errors),
    personal=True,
    tolerance=TWO_DECIMALS,
    checked="The one mean age for all your bands, to two decimals.",
)


@complete.mistake("Groups weighted equally")
def _():
    """This is the plain average of the bands' means, in which a band of two people counts as much
    as a band of thirty. A more precise mean deserves more weight."""
    return survey.means.mean()


@complete.mistake(SD_WEIGHTS)
def _():
    """You weighted each band by one over its standard error. Precision is one over the square of
    that, so that four times the people get four times the weight."""
    return np.average(survey.means, weights=1 / survey.errors)


@complete.mistake("Variance used as the weight")
def _():
    """Your weights give the noisiest bands the most say. They should have the least."""
    return np.average(survey.means, weights=survey.errors**2)


def some_groups(rng: Rng) -> Args:
    mu = int(rng.integers(20, 60))
    y = mu + rng.permutation([-14, -6, 9, 13, 21]) + rng.integers(0, 3, 5)
    return y.astype(float), rng.permutation([2.0, 3, 7, 9, 12]), mu, int(rng.integers(4, 7))


pool = Function(
    "partial_pool",
    forms.numbers,
    inference.partial_pooling,
    [Part("groups of unequal precision", some_groups)],
    tolerance=THREE_DECIMALS,
    checked="The pooled means of other groups, from other populations.",
)


@pool.mistake(SD_WEIGHTS)
def _(y, se, mu, tau):
    """Your weights are made from `tau` and `se` as they stand. Both are standard deviations, and
    precision goes by their squares."""
    return blend(tau / (tau + se), y, mu)


@pool.mistake(REVERSED)
def _(y, se, mu, tau):
    """You trust a group's own mean more when it is noisier. The weight that you gave to the group
    belongs to the population."""
    return blend(se**2 / (tau**2 + se**2), y, mu)


@pool.mistake("Group and population weighted equally")
def _(y, se, mu, tau):
    """You move every group halfway to the population's mean. How far a group moves depends on how
    noisy its own mean is, beside the real differences between groups."""
    return (y + mu) / 2


@pool.mistake("Shrunk towards zero")
def _(y, se, mu, tau):
    """The weight on each group's own mean is right, but the rest of the weight has gone missing.
    It belongs on the population's mean."""
    return y * tau**2 / (tau**2 + se**2)


@pool.mistake("Shrunk towards the average of the groups")
def _(y, se, mu, tau):
    """Your weights are right, but you shrink towards the average of `y`. Here the population's
    mean is given, as `mu`."""
    return blend(tau**2 / (tau**2 + se**2), y, y.mean())


@pool.mistake("Precisions not normalised")
def _(y, se, mu, tau):
    """You weighted each mean by its precision, but these weights do not add up to 1."""
    return y / se**2 + mu / tau**2


def rated(se: Array, tau: float) -> Array:
    return inference.partial_pooling(cafes.averages, se, cafes.town_mean, tau)


def rating_errors() -> Array:
    return cafes.within / np.sqrt(cafes.reviews)


quality = Value(
    "cafe_quality",
    forms.pair.named("new|new café|new cafe", "old|old café|old cafe"),
    lambda: rated(rating_errors(), cafes.between),
    personal=True,
    tolerance=TWO_DECIMALS,
    checked="The posterior mean quality of the new café and of the old one, to two decimals.",
)


@quality.mistake("Spread within groups taken for that between them")
def _():
    """The sd of {{ cafes.within }} says how much reviewers disagree about one café. The
    population's spread is about something else: how much the cafés really differ."""
    return rated(rating_errors(), cafes.within)


@quality.mistake("Spreads within and between groups exchanged")
def _():
    """The two spreads have changed places. Disagreement about one café makes its average noisy,
    and real differences between cafés describe the population."""
    return rated(cafes.between / np.sqrt(cafes.reviews), cafes.within)


@quality.mistake("Group size ignored")
def _():
    """You shrank both cafés as if each had a single review. An average of many reviews has a
    smaller standard error than one review has."""
    return rated(np.full(2, cafes.within), cafes.between)


@quality.mistake("Standard error divided by n")
def _():
    """A standard error falls with the square root of the number of reviews. Yours falls with the
    number itself, so you trust the averages too much."""
    return rated(cafes.within / np.array(cafes.reviews), cafes.between)


@quality.mistake(SD_WEIGHTS)
def _():
    """You have the right two spreads, but the weights go by their squares."""
    weight = cafes.between / (cafes.between + rating_errors())
    return blend(weight, np.array(cafes.averages), cafes.town_mean)


@quality.mistake(REVERSED)
def _():
    """You trust the café with fewer reviews more. The weight that you gave to each café's average
    belongs to the town's mean."""
    return np.add(cafes.averages, cafes.town_mean) - quality.right


def misses() -> Array:
    """Return a row of errors for each of no, complete and partial pooling."""
    pooled = inference.partial_pooling(
        simulation.means, simulation.errors, SIMULATED_MU, simulation.tau
    )
    estimates = [simulation.means, np.full_like(pooled, SIMULATED_MU), pooled]
    return np.array(estimates) - simulation.truths


def rms(errors: Array) -> Array:
    return np.sqrt(np.mean(errors**2, axis=1))


errors = Value(
    "pooling_errors",
    forms.numbers.of(3).named("none", "complete", "partial"),
    lambda: rms(misses()),
    personal=True,
    checked="The root mean square error of no, complete and partial pooling, to three decimals.",
)
pooling_wins = Claim("partial pooling has the least error", lambda: errors.right.argmin() == 2)


@errors.mistake("Estimates scored against the data")
def _():
    """You measured how far each estimate is from the observed means, and by that measure no
    pooling is perfect. An estimate is meant to be near the true means."""
    return rms(misses() - misses()[0])


@errors.mistake("Mean square error without its root")
def _():
    """These are the mean squared errors. One step is left to bring them back to the units of the
    means."""
    return errors.right**2


@errors.mistake("Mean absolute error for root mean square")
def _():
    """These are the average sizes of the misses, as in the explorer. The question asks you to
    square first, then average, and take the root last."""
    return abs(misses()).mean(axis=1)


@errors.mistake("The sd of the misses for their root mean square")
def _():
    """An sd measures the misses from their own average, so it forgives a way that is off by the
    same amount for every group. Measure them from 0."""
    return misses().std(axis=1)


@errors.mistake("The groups' average for the population's mean")
def _():
    """Your complete pooling gives every group the average of the observed means. Here the
    population's mean is known, and every group gets that."""
    return rms(misses() + np.outer([0, 1, 0], simulation.means.mean() - SIMULATED_MU))


@errors.mistake("No pooling and complete pooling exchanged")
def _():
    """Your first two numbers have changed places. With no pooling each group keeps its own mean,
    and with complete pooling all get the same one."""
    return errors.right[[1, 0, 2]]


FEW = "a few groups"


def population(rng: Rng, groups: int, step: float) -> Args:
    mu, tau = int(rng.integers(20, 60)), int(rng.integers(4, 8))
    se = rng.integers(3, 10, groups).astype(float)
    y = rng.normal(mu, np.hypot(tau, se)).round(1)
    return y, se, mu + step * np.arange(-2, 3), tau + step * np.arange(-1, 3)


def on_grid(y: Array, mus: Array, sd: Array) -> Array:
    """Return the posterior if the means had `sd`, which has a row for each tau."""
    return special.softmax(log_normal(y, mus[:, None, None], sd).sum(axis=-1))


posterior = Function(
    "population_posterior",
    forms.table,
    inference.population_posterior,
    [
        Part(FEW, lambda rng: population(rng, 6, 2.0), weight=2, shared=1, personal=2),
        Part("hundreds of groups", lambda rng: population(rng, 300, 0.5), shared=1, personal=0),
    ],
    checked="The posterior of mu and tau for other groups and grids, and for hundreds of groups.",
)


@posterior.mistake("Standard errors left out of the likelihood")
def _(y, se, mus, taus):
    """You treat the observed means as the true ones, so all their scatter is put down to `tau`.
    Some of it is sampling noise."""
    return on_grid(y, mus, taus[:, None])


@posterior.mistake("Standard deviations added")
def _(y, se, mus, taus):
    """You added `tau` and `se`. For independent sources of scatter, it is the variances that
    add."""
    return on_grid(y, mus, taus[:, None] + se)


@posterior.mistake("Variance given as the scale")
def _(y, se, mus, taus):
    """You added the variances, and then used the sum as a standard deviation. The `scale` of a
    normal is the square root of its variance."""
    return on_grid(y, mus, taus[:, None] ** 2 + se**2)


@posterior.mistake("Likelihood underflows with many groups", passes=[FEW])
def _(y, se, mus, taus):
    """The method is right, but hundreds of small densities multiply to less than a computer can
    store. Add their logs, and subtract the table's largest before you exponentiate."""
    densities = np.exp(log_normal(y, mus[:, None, None], np.hypot(taus[:, None], se)))
    return normalised(densities.prod(axis=-1))


@posterior.mistake("Groups' densities added")
def _(y, se, mus, taus):
    """You add the groups' densities. A population has to explain all the groups together, so
    their densities multiply, and it is their logs that add."""
    densities = np.exp(log_normal(y, mus[:, None, None], np.hypot(taus[:, None], se)))
    return normalised(densities.sum(axis=-1))


@posterior.mistake("Each column normalised by itself")
def _(y, se, mus, taus):
    """Each of your columns sums to 1, which makes every `tau` as probable as any other, whatever
    the data. It is the whole table that sums to 1."""
    logs = log_normal(y, mus[:, None, None], np.hypot(taus[:, None], se))
    return special.softmax(logs.sum(axis=-1), axis=0)


@posterior.mistake("Rows and columns exchanged")
def _(y, se, mus, taus):
    """The probabilities are right, but the table is on its side: `mu` should change from row to
    row. `np.meshgrid` does this unless you give it `indexing="ij"`."""
    return on_grid(y, mus, np.hypot(taus[:, None], se)).T


def bands() -> Args:
    return survey.means, survey.errors, AGE_MUS, AGE_TAUS


def band_posterior() -> Array:
    return inference.population_posterior(*bands())


def peak(table: Array, mus: Array, taus: Array) -> tuple[float, float]:
    row, column = np.unravel_index(table.argmax(), table.shape)
    return mus[row], taus[column]


def centre(table: Array, mus: Array, taus: Array) -> tuple[float, float]:
    return table.sum(axis=1) @ mus, table.sum(axis=0) @ taus


spread = Value(
    "spread_between",
    forms.number,
    lambda: centre(band_posterior(), AGE_MUS, AGE_TAUS)[1],
    personal=True,
    checked="The posterior mean of tau for your bands, to three decimals.",
)
is_less = Claim("tau is below the sd of the means", lambda: spread.right < survey.means.std())


@spread.mistake("Mode of tau for its mean")
def _():
    """This is the value of `tau` at the peak of the table. The mean weighs every value by its
    probability, and the two differ when the posterior is skewed."""
    return peak(band_posterior(), AGE_MUS, AGE_TAUS)[1]


@spread.mistake("Median of tau for its mean")
def _():
    """This value of `tau` has half of the probability on each side. The mean weighs every value by
    its probability, and the two differ when the posterior is skewed."""
    return inference.grid_quantile(AGE_TAUS, band_posterior().sum(axis=0), 0.5)


@spread.mistake("Spread of the observed means for tau")
def _():
    """This is the sd of the observed means, which holds their sampling noise as well as the real
    differences between the bands."""
    return survey.means.std()


@spread.mistake("One row for the marginal")
def _():
    """You used only the row of the most probable `mu`. The posterior of `tau` alone adds up all
    the rows."""
    table = band_posterior()
    return normalised(table[table.max(axis=1).argmax()]) @ AGE_TAUS


@spread.mistake("Mean of mu for that of tau")
def _():
    """This is the posterior mean of `mu`. The values of `tau` run along the other axis."""
    return centre(band_posterior(), AGE_MUS, AGE_TAUS)[0]


def band_given(mu: float, tau: float) -> float:
    return inference.partial_pooling(survey.means, survey.errors, mu, tau)[survey.band - 1]


age = Value(
    "band_age",
    forms.number,
    lambda: inference.pooled_means(*bands())[survey.band - 1],
    personal=True,
    tolerance=TWO_DECIMALS,
    checked="The posterior mean age of your band, over the whole grid, to two decimals.",
)


@age.mistake(BEST_GUESS)
def _():
    """You pooled with the most probable `mu` and `tau` alone. Many other pairs are nearly as
    probable, and each shrinks your band by a different amount."""
    return band_given(*peak(band_posterior(), AGE_MUS, AGE_TAUS))


@age.mistake(PLUG_IN)
def _():
    """You averaged `mu` and `tau` first, and pooled once. Shrinkage is not a straight line in
    `tau`, so pool at each pair first, and average last."""
    return band_given(*centre(band_posterior(), AGE_MUS, AGE_TAUS))


@age.mistake("Grid not weighted by the posterior")
def _():
    """You averaged over the grid as if every pair were equally probable. That was the prior."""
    mu, tau = AGE_MUS[:, None, None], AGE_TAUS[:, None]
    pooled = inference.partial_pooling(survey.means, survey.errors, mu, tau)
    return pooled[..., survey.band - 1].mean()


@age.mistake("Band number used as its position")
def _():
    """This is the right estimate for the next band up. Python counts positions from 0, so band
    {{ survey.band }} is at position {{ survey.band - 1 }}."""
    means = inference.pooled_means(*bands())
    return means[survey.band] if survey.band < means.size else None


@age.mistake("No pooling")
def _():
    """This is your band's own mean, which learns nothing from the other bands."""
    return survey.means[survey.band - 1]


SCHOOLS = SCHOOL_EFFECTS, SCHOOL_ERRORS, SCHOOL_MUS, SCHOOL_TAUS
SCHOOL_POSTERIOR = inference.population_posterior(*SCHOOLS)
MU, TAU = np.meshgrid(SCHOOL_MUS, SCHOOL_TAUS, indexing="ij")


def above(mean: Array, sd: Array) -> float:
    return np.sum(SCHOOL_POSTERIOR * special.ndtr((mean - ninth_school.worthwhile) / sd))


worth_it = Value(
    "coaching_pays",
    forms.probability,
    lambda: inference.new_group_above(ninth_school.worthwhile, *SCHOOLS),
    personal=True,
    checked="The probability that a ninth school's true effect is large enough, to three decimals.",
)


@worth_it.mistake("The population's mean for a new group")
def _():
    """This is the probability that the average school's effect is that large. A new school is
    not the average one: it differs from `mu` as the others do."""
    return SCHOOL_POSTERIOR[ninth_school.worthwhile < MU].sum()


@worth_it.mistake("A known group for a new one")
def _():
    """This is the probability for school A, and uses what was measured there. Nothing has been
    measured at the ninth school, so all that you know of it is the population."""
    weight = TAU**2 / (TAU**2 + SCHOOL_ERRORS[0] ** 2)
    return above(blend(weight, SCHOOL_EFFECTS[0], MU), np.sqrt(weight) * SCHOOL_ERRORS[0])


@worth_it.mistake(BEST_GUESS)
def _():
    """You used the most probable `mu` and `tau` alone. That `tau` is near 0, which would make
    every school alike, but eight schools leave much larger values plausible."""
    return above(*peak(SCHOOL_POSTERIOR, SCHOOL_MUS, SCHOOL_TAUS))


@worth_it.mistake(PLUG_IN)
def _():
    """You averaged `mu` and `tau` first, which forgets that they are uncertain. Find the
    probability at each pair first, and average last."""
    return above(*centre(SCHOOL_POSTERIOR, SCHOOL_MUS, SCHOOL_TAUS))


@worth_it.mistake("The wrong tail")
def _():
    """This is the probability that the effect falls short. A `cdf` gives the area below a
    value."""
    return 1 - worth_it.right


def log_taus() -> Array:
    return np.array([funnel.centred, funnel.non_centred])[..., 0]


neck = Value(
    "neck_shares",
    forms.probabilities.of(2).named("centred", "non-centred|non_centred"),
    lambda: np.mean(log_taus() < np.log(NECK), axis=(1, 2)),
    personal=True,
    checked="The share of each run's draws that are in the neck, to three decimals.",
)


@neck.mistake("Log tau taken for tau")
def _():
    """The draws are of the logarithm of `tau`, and you compared them with {{ NECK }} as they
    stand. Put both on the same scale."""
    return np.mean(log_taus() < NECK, axis=(1, 2))


@neck.mistake("Only the first chain used")
def _():
    """These are the shares in the first chain of each run. The question asks about all the
    chains together."""
    return np.mean(log_taus()[:, 0] < np.log(NECK), axis=1)


@neck.mistake("The mouth of the funnel for its neck")
def _():
    """These are the shares of the draws outside the neck. The neck is where `tau` is small."""
    return 1 - neck.right


lessons = Choice(
    "funnel_lessons",
    forms.some_of(*"abcde"),
    ["b", "e"],
    reasons={
        "a": "Multiplying a standard normal by `tau` gives a normal with sd `tau`. The model is "
        "the same, and only the coordinates in which the sampler moves have changed.",
        "b": "Think about how hard a small `tau` pulls the groups together, and about what "
        "happens to their estimates when those draws go missing.",
        "c": "The neck is part of the distribution, and the run has too few draws there already. "
        "Removing them makes the bias worse.",
        "d": "R-hat compares the chains with one another. If all of them miss the same region, "
        "they can agree and still be wrong.",
        "e": "Compare the width of the funnel at its top and at its bottom, and ask what size of "
        "step each needs.",
    },
    checked="Which statements about the funnel are true.",
)

advice = Written(
    "school_advice",
    rubric=[
        (1, "Says that A's estimate is noisy, so the largest of eight is probably partly luck."),
        (1, "Says that the others inform A through the population, and gives an estimate near 11."),
        (1, "Says that a much smaller standard error, or a larger tau, would mean less shrinkage."),
    ],
)
is_near_11 = Claim(
    "school A's pooled effect is near 11", lambda: round(inference.pooled_means(*SCHOOLS)[0]) == 11
)
