"""The key to problem set 9: a mean, a spread and a rate."""

import numpy as np
from scipy import special

from bayes_ex import inference
from bayes_ex.questions import Choice, Claim, Function, Part, Random, Value, Written, chance, forms
from bayes_kit.ps9_numbers import (
    DIFFERENCE_MASS,
    PEOPLE,
    PREDICTION_MASS,
    VISIT_PRIOR,
    ZEROS_WITHIN,
    colony,
    island,
    patients,
)
from keys.shared import (
    FOUR_DECIMALS,
    Args,
    Array,
    Rng,
    are_quantiles,
    mean_give_or_take,
    near,
    normalised,
    tails,
)


def described(lengths, ddof=1) -> list[float]:
    return [len(lengths), lengths.mean(), lengths.std(ddof=ddof)]


def flippers():
    return colony.table.flipper_length_mm


summary = Value(
    "flipper_summary",
    forms.numbers.of(3).named("n|count|number|number of birds", "mean", "sd|std"),
    lambda: described(flippers().dropna()),
    personal=True,
    checked="The number, mean and sd of your measured flippers, to three decimals.",
)


@summary.mistake("Birds dropped for a gap in another column")
def _():
    """You dropped every row with a gap anywhere. Some of those birds only lack their sex, and
    their flippers were measured. Pick the column first, and then drop what is missing."""
    return described(colony.table.dropna().flipper_length_mm)


@summary.mistake("An unmeasured bird counted")
def _():
    """The mean and sd are right, since pandas skips a missing value. But `len` and `size` count
    its row all the same."""
    return described(flippers())


@summary.mistake("The sd divided by n")
def _():
    """Your sd divides by $n$, as NumPy does unless it is given `ddof=1`. The question asks for
    $n - 1$, which pandas and R use."""
    return described(flippers().dropna(), ddof=0)


@summary.mistake("A missing value taken for 0")
def _():
    """You filled the gap with 0. That invents a bird with no flippers, which drags the mean down
    and swells the sd."""
    return described(flippers().fillna(0))


def some_flippers(rng: Rng, fewest: int, most: int) -> Array:
    return rng.normal(rng.uniform(186, 196), 6.5, rng.integers(fewest, most)).round()


def measured(rng: Rng) -> Args:
    prior = int(rng.integers(205, 220)), int(rng.integers(2, 5))
    return *prior, some_flippers(rng, 3, 9), int(rng.integers(6, 10))


conjugate = Function(
    "normal_update",
    forms.pair.named("mean", "sd|std"),
    inference.normal_update,
    [Part("any prior and sample", measured)],
    checked="Other priors, samples and values of sigma.",
)


@conjugate.mistake("A variance returned for an sd")
def _(prior_mean, prior_sd, y, sigma):
    """The mean is right, but your second number is the variance. One over a precision is a
    variance, and the sd is its square root."""
    total = 1 / prior_sd**2 + len(y) / sigma**2
    return (prior_mean / prior_sd**2 + sum(y) / sigma**2) / total, 1 / total


@conjugate.mistake("The sample weighed as one measurement")
def _(prior_mean, prior_sd, y, sigma):
    """Your data have the precision of a single bird. Every measurement adds its own, so that a
    larger sample pulls harder."""
    total = 1 / prior_sd**2 + 1 / sigma**2
    return (prior_mean / prior_sd**2 + np.mean(y) / sigma**2) / total, total**-0.5


@conjugate.mistake("Precision taken as one over the sd")
def _(prior_mean, prior_sd, y, sigma):
    """A precision is one over a variance. The arguments are sds, so they need squaring."""
    total = 1 / prior_sd + len(y) / sigma
    return (prior_mean / prior_sd + sum(y) / sigma) / total, total**-0.5


@conjugate.mistake("The weights of prior and data swapped")
def _(prior_mean, prior_sd, y, sigma):
    """Your mean leans towards whichever is less certain. Each of the two means is weighted by
    its own precision."""
    prior, data = 1 / prior_sd**2, len(y) / sigma**2
    return (data * prior_mean + prior * np.mean(y)) / (prior + data), (prior + data) ** -0.5


def around_mean(sd: float, mass: float = PREDICTION_MASS) -> Array:
    return island.mean + special.ndtri(tails(mass)) * sd


next_bird = Value(
    "next_flipper",
    forms.pair.named(*forms.interval.names),
    lambda: around_mean(np.hypot(island.sd, island.sigma)),
    tolerance=0.1,  # a table's 1.64 or 1.65, and then rounding to one decimal
    personal=True,
    checked="Both ends of the interval for one new bird, to one decimal.",
)


@next_bird.mistake("The interval of the mean for a new bird")
def _():
    """That interval says where the island's mean $\\mu$ is. A single bird also differs from the
    mean, by about $\\sigma$."""
    return around_mean(island.sd)


@next_bird.mistake("A prediction from the best guess alone")
def _():
    """That would be right if $\\mu$ were known exactly. Your doubt about it widens the interval."""
    return around_mean(island.sigma)


@next_bird.mistake("Standard deviations added")
def _():
    """Independent errors partly cancel, so it is their variances that add, not their sds."""
    return around_mean(island.sd + island.sigma)


@next_bird.mistake("A variance used as the sd of a prediction")
def _():
    """You added the variances, and used the sum as an sd. SciPy's `scale` is its square root."""
    return around_mean(island.sd**2 + island.sigma**2)


@next_bird.mistake("A prediction's tails not halved")
def _():
    """The {{ 1 - PREDICTION_MASS:% }} that the interval leaves out is shared by the two tails."""
    return around_mean(np.hypot(island.sd, island.sigma), 2 * PREDICTION_MASS - 1)


SMALL_SAMPLES, LARGE_SAMPLES = "small samples", "samples of hundreds"


def on_grid(rng: Rng, fewest: int, most: int) -> Args:
    y = some_flippers(rng, fewest, most)
    reach = 16 / np.sqrt(y.size)
    mu, sigma = y.mean() + reach * np.linspace(-1, 1.2, 5), 6.5 + reach / 2 * np.linspace(-1, 1, 4)
    return y, mu.round(1), sigma.round(1)


joint = Function(
    "mean_and_spread",
    forms.table,
    inference.normal_grid_posterior,
    [
        Part(SMALL_SAMPLES, lambda rng: on_grid(rng, 5, 10), weight=3, personal=2),
        Part(LARGE_SAMPLES, lambda rng: on_grid(rng, 300, 400), shared=1, personal=1),
    ],
    checked="Other samples and grids, some with so many birds that the likelihood underflows.",
)


def log_likelihoods(y: Array, mu_grid: Array, sigma_grid: Array) -> Array:
    squares = ((np.asarray(y) - np.reshape(mu_grid, (-1, 1))) ** 2).sum(axis=1, keepdims=True)
    return -len(y) * np.log(np.sqrt(2 * np.pi) * sigma_grid) - squares / (2 * sigma_grid**2)


@joint.mistake("The rows and columns of the grid swapped")
def _(y, mu_grid, sigma_grid):
    """Your table has a row for each $\\sigma$. `np.meshgrid` does that unless it is given
    `indexing="ij"`. The question asks for a row for each $\\mu$."""
    return special.softmax(log_likelihoods(y, mu_grid, sigma_grid)).T


@joint.mistake("The joint likelihood underflows", passes=[SMALL_SAMPLES])
def _(y, mu_grid, sigma_grid):
    """With hundreds of birds, every likelihood is too small to store, and you divide 0 by 0. Add
    log densities, and subtract the table's largest value before you leave the logs."""
    return normalised(np.exp(log_likelihoods(y, mu_grid, sigma_grid)))


@joint.mistake("Each column normalised by itself")
def _(y, mu_grid, sigma_grid):
    """Each of your columns sums to 1, as Python's own `sum` of a table makes them. The posterior
    is over pairs $(\\mu, \\sigma)$, so it is the whole table that sums to 1."""
    return special.softmax(log_likelihoods(y, mu_grid, sigma_grid), axis=0)


@joint.mistake("The joint posterior not normalised")
def _(y, mu_grid, sigma_grid):
    """The shape is right, but the largest entry is 1. The entries together must sum to 1."""
    logs = log_likelihoods(y, mu_grid, sigma_grid)
    return np.exp(logs - logs.max())


@joint.mistake("A variance given as the normal's scale")
def _(y, mu_grid, sigma_grid):
    """You squared $\\sigma$. SciPy's `scale`, like R's `sd`, is the standard deviation."""
    return special.softmax(log_likelihoods(y, mu_grid, sigma_grid**2))


@joint.mistake("The density's factor 1 / σ dropped")
def _(y, mu_grid, sigma_grid):
    """The factor $1/\\sigma$ in the normal density is no constant here, since $\\sigma$ varies
    over the grid. Without it, a wider curve always fits better."""
    return special.softmax(log_likelihoods(y, mu_grid, sigma_grid) + len(y) * np.log(sigma_grid))


marginal = Function(
    "sigma_marginal",
    forms.masses,
    lambda posterior: np.sum(posterior, axis=0),
    [Part("any table", lambda rng: (normalised(rng.random((4, rng.integers(4, 6)))),))],
    checked="Other tables, square or not.",
)


@marginal.mistake("Summed over the wrong axis")
def _(posterior):
    """That is the marginal of $\\mu$. In NumPy, `axis` names the direction that is summed away,
    and the rows are axis 0."""
    return np.sum(posterior, axis=1)


@marginal.mistake("A slice at the best μ for a marginal")
def _(posterior):
    """You kept the row of the highest peak, as if $\\mu$ were known. A marginal counts every
    value that $\\mu$ may have."""
    return normalised(posterior[posterior.max(axis=1).argmax()])


@marginal.mistake("A marginal averaged, not summed")
def _(posterior):
    """The entries of a column are exclusive ways to have that $\\sigma$, so their probabilities
    add. An average leaves a total below 1."""
    return np.mean(posterior, axis=0)


def ends(draws: Array, mass: float = DIFFERENCE_MASS) -> Array:
    return np.array(inference.percentile_interval(draws, mass))


def gaps() -> Array:
    return colony.male_draws - colony.female_draws


def verify_difference(interval: Array) -> str | None:
    if are_quantiles(interval, gaps(), tails(DIFFERENCE_MASS), leeway=2):
        return None
    return f"It does not leave {(1 - DIFFERENCE_MASS) / 2:.1%} of the differences in each tail."


difference = Value(
    "sex_difference",
    forms.pair.named(*forms.interval.names),
    lambda: ends(gaps()),
    verify=verify_difference,
    tolerance=0.02,  # for naming a mistake, which may use any library's quantile
    personal=True,
    checked="Both ends of the interval for the difference, by any rule for quantiles.",
)


@difference.mistake("A difference taken between intervals' like ends")
def _():
    """You subtracted low end from low end, and high from high. That pretends that the two means
    err together. Subtract the draws, unsorted, and summarise last."""
    return ends(colony.male_draws) - ends(colony.female_draws)


@difference.mistake("A difference taken between intervals' far ends")
def _():
    """You paired one mean's lowest value with the other's highest. Both are seldom extreme at
    once, so that is too wide. Subtract the draws, and summarise last."""
    return ends(colony.male_draws) - ends(colony.female_draws)[::-1]


@difference.mistake("The difference reversed")
def _():
    """That is females minus males. The question asks for it the other way round."""
    return ends(-gaps())


@difference.mistake("A difference's tails not halved")
def _():
    """The {{ 1 - DIFFERENCE_MASS:% }} that the interval leaves out is shared by the two tails."""
    return ends(gaps(), 2 * DIFFERENCE_MASS - 1)


@difference.mistake(
    "A normal interval for the percentiles",
    when=lambda interval: near(interval.mean(), gaps().mean()),
)
def _():
    """This is the mean give or take some standard deviations, which assumes a normal curve. The
    draws show where their own tails begin."""
    return mean_give_or_take(gaps(), DIFFERENCE_MASS)


@difference.mistake(
    "The HPDI for the percentile interval",
    when=lambda interval: near(interval, inference.hpdi(gaps(), DIFFERENCE_MASS)),
)
def _():
    """This is the narrowest interval. A percentile interval leaves the same share on each side."""
    return inference.hpdi(gaps(), DIFFERENCE_MASS)


overlap = Choice(
    "overlap_means",
    forms.one_of("a", "b", "c", "d"),
    "d",
    reasons={
        "b": "The overlap is a stretch of millimetres, and no probability. Whether one mean "
        "exceeds the other depends on pairs of draws, not on where two bars end.",
        "c": "These intervals are for the two means. Single birds spread several times as widely, "
        "so many females have longer flippers than many males.",
    },
    checked="What follows from two intervals that overlap.",
)


@overlap.mistake("A difference judged by overlapping intervals")
def _():
    """For the order to be reversed, one mean must be unusually low and the other unusually high
    at the same time. That can be very improbable although the intervals overlap."""
    return "a"


they_overlap = Claim(
    "the sexes' intervals overlap, and that of their difference is above 0",
    lambda: ends(colony.male_draws)[0] < ends(colony.female_draws)[1] and difference.right[0] > 0,
)

UNIT_EXPOSURE = "an exposure of 1 each"


def gamma_update(shape, rate, counts, exposure):
    posterior = inference.Gamma(shape, rate).update(counts, exposure)
    return posterior.shape, posterior.rate


def counted(rng: Rng, lengths: list[float]) -> Args:
    exposure = rng.choice(lengths, rng.integers(3, 7))
    return int(rng.integers(4, 9)), int(rng.integers(2, 4)), 2 + rng.poisson(2 * exposure), exposure


gamma = Function(
    "gamma_update",
    forms.pair.named("shape", "rate"),
    gamma_update,
    [
        Part(UNIT_EXPOSURE, lambda rng: counted(rng, [1.0]), shared=1, personal=1),
        Part("unequal exposures", lambda rng: counted(rng, [1.5, 2.25, 3, 4.5])),
    ],
    checked="Other priors and counts, with equal and unequal exposures.",
)


@gamma.mistake("Exposure ignored", passes=[UNIT_EXPOSURE])
def _(shape, rate, counts, exposure):
    """You added the number of records to the rate. A long watch tells you more than a short one,
    so it is the time watched that counts."""
    return shape + sum(counts), rate + len(counts)


@gamma.mistake("Counts divided by their exposure", passes=[UNIT_EXPOSURE])
def _(shape, rate, counts, exposure):
    """You turned each record into a rate, and gave all of them one weight. Keep the events and
    the time apart: each has its own total."""
    return shape + sum(np.divide(counts, exposure)), rate + len(counts)


@gamma.mistake("Events and exposure swapped")
def _(shape, rate, counts, exposure):
    """The mean of a gamma is shape over rate, which is events over time. So events belong with
    the shape."""
    return shape + sum(exposure), rate + sum(counts)


@gamma.mistake("The gamma prior dropped")
def _(shape, rate, counts, exposure):
    """Those are the totals of the data alone. The prior's shape and rate are still to be added."""
    return sum(counts), sum(exposure)


def posterior() -> inference.Gamma:
    return inference.Gamma(*VISIT_PRIOR).update(patients.visits)


over_budget = Value(
    "over_budget",
    forms.probability,
    lambda: posterior().probability_between(patients.budget),
    tolerance=FOUR_DECIMALS,  # a normal curve often gets the third right
    personal=True,
    checked="The posterior probability that the rate is above your budget, to four decimals.",
)


@over_budget.mistake("The gamma's rate passed as its shift or scale")
def _():
    """Your gamma lies far above any plausible rate. In SciPy, the argument after the shape shifts
    the curve, and the keyword `scale` is one over the rate. Neither takes the rate itself."""
    return 1.0


@over_budget.mistake("The lower tail of the rate")
def _():
    """That is the probability that the rate is below the budget, which is what `cdf` gives."""
    return 1 - over_budget.right


@over_budget.mistake("One person's count for the rate")
def _():
    """That is about the chance that one person makes more visits than the budget. The question
    is about $\\lambda$, the mean over all such people, whose posterior is a gamma."""
    return 1 - posterior().predictive(np.arange(int(patients.budget) + 1)).sum()


@over_budget.mistake("The rate judged without its prior")
def _():
    """Your gamma holds the totals of the data alone. The prior's shape and rate belong in it."""
    return inference.Gamma(patients.visits.sum(), PEOPLE).probability_between(patients.budget)


@over_budget.mistake("A normal curve for the gamma")
def _():
    """You used a normal curve with the posterior's mean and sd. The gamma is skewed, and SciPy
    has its own `cdf`."""
    return special.ndtr((posterior().mean - patients.budget) / posterior().sd)


@over_budget.mistake("The rate judged by its prior")
def _():
    """That is the probability before any data. Update the gamma with your people's visits."""
    return inference.Gamma(*VISIT_PRIOR).probability_between(patients.budget)


def fits(counts: Array, shape: float, rate: float, exposure: int) -> bool:
    """Say whether independent counts could come from the predictive distribution."""
    most = int(20 * exposure * shape / rate)
    masses = inference.Gamma(shape, rate).predictive(np.arange(most + 1), exposure)
    found = np.bincount(np.clip(counts, 0, most).astype(int), minlength=most + 1)
    return chance.frequencies_fit(found, masses)


def are_counts(table: Array) -> bool:
    return bool(np.all((table % 1 == 0) & (table >= 0)))


def replicates(table, shape, rate, people, sets):
    if table.shape != (sets, people):
        return "The table needs one row for each data set, and one column for each person."
    if not are_counts(table):
        return "Visits are whole numbers, 0 or more."
    if not all(fits(table[:, person], shape, rate, 1) for person in (0, -1)):
        return "From one data set to the next, a person's visits do not vary as the model says."
    if not fits(table.sum(axis=1), shape, rate, people):
        return "The totals of the data sets do not vary as the model says."
    return None


def spreads(table, shape, rate, people, sets) -> tuple[str, str] | None:
    """Say how the counts vary within rows, and the rows' totals, beside Poisson counts."""
    if table.shape != (sets, people) or not are_counts(table) or not table.any():
        return None
    within = table.var(axis=1, ddof=1).mean() / table.mean()
    between = table.sum(axis=1).var() / table.sum(axis=1).mean()
    limits, names = [0.75, 1.3], ("less", "Poisson", "more")
    return names[np.searchsorted(limits, within)], names[np.searchsorted(limits, between)]


def has_mean(table: Array, mean: float) -> bool:
    return abs(table.mean() / mean - 1) < 0.12


simulator = Random(
    "simulate_visits",
    forms.table,
    lambda shape, rate, people, sets: inference.Gamma(shape, rate).replicate(
        people, sets, np.random.default_rng()
    ),
    [
        Part(
            "any posterior",
            lambda rng: (int(rng.integers(2, 4)), int(rng.integers(4, 7)) / 10, 8, 1500),
            fixed=[(9, 2, 20, 1500)],
            shared=0,
            personal=1,
        )
    ],
    verify=replicates,
    checked="How single counts and the totals of 1,500 data sets vary. A right simulation fails "
    "these tests less than once in a million.",
)


@simulator.mistake(
    "Every data set simulated at the best guess",
    when=lambda table, a, b, *size: (
        spreads(table, a, b, *size) == ("Poisson", "Poisson") and has_mean(table, a / b)
    ),
)
def _(shape, rate, people, sets):
    """All your data sets use one value of $\\lambda$, so your doubt about it is lost. Each data
    set needs its own draw from the gamma."""
    return np.random.poisson(shape / rate, (sets, people))


@simulator.mistake(
    "A new rate for every person",
    when=lambda table, a, b, *size: (
        spreads(table, a, b, *size) == ("more", "more")
        and has_mean(table, a / b)
        and table.sum(axis=1).var() < 2 * size[0] * table.var()
    ),
)
def _(shape, rate, people, sets):
    """Within a data set, your people have different rates. The model says that they share one,
    which you do not know: so a row has one $\\lambda$, and the next row another."""
    return np.random.poisson(np.random.gamma(shape, 1 / rate, (sets, people)))


@simulator.mistake(
    "The gamma's rate drawn with as its scale",
    when=lambda table, a, b, *size: table.shape == size[::-1] and has_mean(table, a * b),
)
def _(shape, rate, people, sets):
    """Your counts average shape times rate. NumPy and SciPy take the gamma's scale, which is one
    over its rate."""
    return np.random.poisson(np.random.gamma(shape, rate, (sets, 1)), (sets, people))


@simulator.mistake(
    "Rates returned for counts",
    when=lambda table, a, b, *size: not are_counts(table) and has_mean(table, a / b),
)
def _(shape, rate, people, sets):
    """Those are draws of $\\lambda$. A person's visits are a Poisson count around it."""
    return np.random.gamma(shape, 1 / rate, (sets, 1)) * np.ones(people)


def zeros_under(belief: inference.Gamma) -> Array:
    return np.array([np.sum(patients.visits == 0), PEOPLE * belief.predictive(0)])


zeros = Value(
    "never_went",
    forms.pair.named("real", "expected"),
    lambda: zeros_under(posterior()),
    tolerance=ZEROS_WITHIN,
    personal=True,
    checked=f"The real number of people with no visit, and the model's, within {ZEROS_WITHIN}.",
)


@zeros.mistake("Shares of people for numbers of people")
def _():
    """Those are shares. The question asks how many of the {{ PEOPLE }} people made no visit."""
    return zeros.right / PEOPLE


@zeros.mistake("The model's share beside the real number")
def _():
    """Your second number is the chance that one person makes no visit. The question asks how many
    of {{ PEOPLE }} people that is."""
    return zeros.right / [1, PEOPLE]


@zeros.mistake("The zeros expected at the best guess")
def _():
    """You used the mean of $\\lambda$ alone. The chance of no visit is not a straight line in
    $\\lambda$, so work it out for each draw, and average last."""
    return zeros.right[0], PEOPLE * np.exp(-posterior().mean)


@zeros.mistake("A prior predictive check for a posterior one")
def _():
    """You drew from the prior. This check asks what the model expects after it has seen
    your people."""
    return zeros_under(inference.Gamma(*VISIT_PRIOR))


too_narrow = Written(
    "too_narrow",
    rubric=[
        (1, "Uses their own figures to show that the real counts vary more than the model's."),
        (1, "Blames the one rate shared by all, and proposes a model in which people differ."),
        (1, "Says that the posterior of λ is too narrow, so the budget's probability is too sure."),
    ],
)
is_too_narrow = Claim(
    "the real visits have far more zeros and variance than the model's",
    lambda: zeros.right[0] > 2 * zeros.right[1] and patients.visits.var() > 2 * posterior().mean,
)
