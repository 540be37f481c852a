"""The key to problem set 10: linear and logistic regression."""

import functools

import numpy as np
from scipy import special

from bayes_ex import inference
from bayes_ex.questions import Choice, Claim, Function, Part, Random, Value, Written, chance, forms
from bayes_kit.ps10_numbers import (
    A_PRIOR,
    B_PRIOR,
    INTERCEPT_SD,
    LOG_SIGMA_PRIOR,
    MASS_WITHIN,
    PREDICTION_MASS,
    SORTED_BIRDS,
    bills,
    expert,
    first_day,
    scales,
    sorted_birds,
)
from bayes_kit.quap import rise
from keys.shared import FOUR_DECIMALS, TWO_DECIMALS, Args, Array, Rng, log_normal

scaler = Function(
    "standardize",
    forms.numbers,
    inference.standardize,
    [
        Part(
            "any birds",
            lambda rng: (rng.normal(215, 8, 4).round(1), rng.normal(195, 12, 7).round(1)),
        )
    ],
    checked="Other new and fitted values.",
)


@scaler.mistake("New data scaled by its own mean and sd")
def _(values, fitted):
    """You used the mean and sd of `values`. Then a group of large birds looks average, and the
    model predicts average masses. The scale belongs to the data that were fitted."""
    return (values - np.mean(values)) / np.std(values, ddof=1)


@scaler.mistake("Standardised with the sd that divides by n")
def _(values, fitted):
    """NumPy's sd divides by $n$ unless it is given `ddof=1`. The question asks for $n - 1$."""
    return (values - np.mean(fitted)) / np.std(fitted)


@scaler.mistake("Centred but not scaled")
def _(values, fitted):
    """Your values are still in mm. A standardised value counts standard deviations."""
    return values - np.mean(fitted)


slope_prior = Value(
    "slope_prior_sd",
    forms.number,
    lambda: expert.limit / (expert.gap / expert.spread) / 2,
    personal=True,
    checked="The prior sd that says what your expert says, to three decimals.",
)


@slope_prior.mistake("A prior per mm for one per sd")
def _():
    """That would suit a slope in kg per mm. Here $b$ is in kg per unit of $z$, and one such unit
    is {{ expert.spread }} mm."""
    return slope_prior.right / expert.spread


@slope_prior.mistake("The limit of a prior for its sd")
def _():
    """That is the largest slope that the expert finds plausible. It should lie two sds from 0."""
    return 2 * slope_prior.right


@slope_prior.mistake("A prior's limit taken for its whole width")
def _():
    """You fitted four sds between 0 and the limit. The limit holds in either direction, so each
    end of the range is two sds from 0."""
    return slope_prior.right / 2


@slope_prior.mistake("The expert's gap ignored")
def _():
    """The limit is for two birds that are {{ expert.gap }} mm apart, but $b$ is for two that are
    one unit of $z$ apart."""
    return expert.limit / 2


def log_prior(theta):
    return log_normal(np.asarray(theta), *np.transpose([A_PRIOR, B_PRIOR, LOG_SIGMA_PRIOR])).sum()


def log_terms(theta, z, y):
    return log_normal(y, theta[0] + theta[1] * np.asarray(z), np.exp(theta[2]))


def height_above(theta, other, z, y):
    high, low = (log_prior(each) + log_terms(each, z, y).sum() for each in (theta, other))
    return high - low


def two_lines(rng: Rng) -> Args:
    z = rng.normal(size=rng.integers(5, 9)).round(2)
    near = rng.uniform([4, 0.6, 0.2], [4.4, 0.9, 0.5]).round(2)
    far = rng.uniform([2.5, -0.3, 0.7], [3.2, 0.1, 1.1]).round(2)
    return near, far, z, rng.normal(4.2 + 0.7 * z, 0.4).round(2)


density = Function(
    "log_posterior",
    forms.number,
    height_above,
    [Part("any line", two_lines)],
    through=rise,
    checked="Your value at `theta` minus your value at `other`, so that constants do not matter.",
)


def density_mistake(name):
    """Register a wrong log posterior, which is judged by its differences as the student's is."""
    return lambda wrong: density.mistake(name, code=wrong)(functools.wraps(wrong)(rise(wrong)))


@density_mistake("The line's priors left out")
def _(theta, z, y):
    """That is the log likelihood. The log density of each parameter's prior is still to add."""
    return log_terms(theta, z, y).sum()


@density_mistake("The prior counted once for each bird")
def _(theta, z, y):
    """The priors stand inside your sum over the birds, so each bird adds them again. Sum the
    likelihood first, and add the priors once."""
    return (log_terms(theta, z, y) + log_prior(theta)).sum()


@density_mistake("The log of sigma used as sigma")
def _(theta, z, y):
    """The third parameter is $\\log \\sigma$. The likelihood needs $\\sigma$ itself."""
    return log_normal(y, theta[0] + theta[1] * z, theta[2]).sum() + log_prior(theta)


@density_mistake("The prior of log sigma applied to sigma")
def _(theta, z, y):
    """The third prior is for $\\log \\sigma$, so it takes the parameter as it comes."""
    return log_terms(theta, z, y).sum() + log_prior([theta[0], theta[1], np.exp(theta[2])])


@density_mistake("Minus the log posterior")
def _(theta, z, y):
    """The sign is reversed, as a minimiser would want it. `quap` climbs, so higher must mean more
    probable."""
    return -log_terms(theta, z, y).sum() - log_prior(theta)


def is_normal(draws: Array, mean: float, variance: float) -> bool:
    return chance.draws_fit(draws, lambda x: special.ndtr((x - mean) / np.sqrt(variance)))


def on_the_line(draws: Array, mode: Array, covariance: Array, z: float) -> bool:
    row = np.array([1, z])
    return is_normal(draws, row @ mode, row @ covariance @ row)


def are_means(draws, mode, covariance, z, size):
    if draws.size != size:
        return "It must return `size` draws."
    if not on_the_line(draws, mode, covariance, z):
        return "The draws do not have the centre and the spread that the posterior gives μ."
    return None


def tilted(rng: Rng) -> Args:
    # The errors of a and b nearly cancel at z, so that ignoring their correlation shows.
    z, sd = rng.choice([-3, -2, 2, 3]), rng.choice([0.02, 0.03, 0.04])
    covariance = sd**2 * np.array([[z * z, -0.9 * z], [-0.9 * z, 1]])
    return rng.uniform([3.5, 0.4], [4.5, 0.9]).round(2), covariance.round(6), float(z), 3000


def means_at(mode, covariance, z, size):
    return np.random.default_rng().multivariate_normal(mode, covariance, size) @ [1, z]


means = Random(
    "draw_means",
    forms.numbers,
    means_at,
    [
        Part(
            "any posterior",
            tilted,
            fixed=[(np.array([4.2, 0.7]), np.array([[0.01, 0.016], [0.016, 0.04]]), 0.5, 4000)],
            shared=0,
            personal=2,
        )
    ],
    verify=are_means,
    checked="The distribution of thousands of draws, for other posteriors and values of z. A right "
    "function fails these tests less than once in a million.",
)


@means.mistake(
    "Parameters drawn independently",
    when=lambda draws, mode, cov, z, size: on_the_line(draws, mode, np.diag(np.diag(cov)), z),
)
def _(mode, covariance, z, size):
    """Each parameter has the right spread, but they no longer move together. Draw the two at
    once, and keep each $a$ with its own $b$."""
    a, b = np.random.normal(mode, np.sqrt(np.diag(covariance)), (size, 2)).T
    return a + b * z


@means.mistake(
    "Variances used as the parameters' sds",
    when=lambda draws, mode, cov, z, size: on_the_line(draws, mode, np.diag(np.diag(cov) ** 2), z),
)
def _(mode, covariance, z, size):
    """The diagonal of the covariance holds variances, and you used them as sds. Its other entries
    matter too, so draw both parameters at once from the whole matrix."""
    a, b = np.random.normal(mode, np.diag(covariance), (size, 2)).T
    return a + b * z


@means.mistake("One line for every draw", when=lambda draws, *_: np.ptp(draws) == 0)
def _(mode, covariance, z, size):
    """All your values come from a single line. Each needs its own draw of $a$ and $b$."""
    return np.full(size, mode[0] + mode[1] * z)


@means.mistake(
    "Intercept and slope swapped",
    when=lambda draws, mode, cov, z, size: on_the_line(draws, mode[::-1], cov[::-1, ::-1], z),
)
def _(mode, covariance, z, size):
    """You multiplied the intercept by $z$. The first parameter is $a$, and the second is $b$."""
    return np.random.multivariate_normal(mode, covariance, size) @ [z, 1]


def new_means(z: float | None = None) -> Array:
    a, b, _ = first_day.draws
    return a + b * ((first_day.flipper - first_day.centre) / first_day.spread if z is None else z)


def with_noise(means: Array, sigma: Array) -> inference.Interval:
    return inference.predictive_interval(means, sigma, PREDICTION_MASS)


prediction = Value(
    "new_mass",
    forms.pair.named(*forms.interval.names),
    lambda: with_noise(new_means(), first_day.draws[2]),
    tolerance=MASS_WITHIN,
    personal=True,
    checked=f"Both ends of the interval for your new bird, within {MASS_WITHIN} kg.",
)


@prediction.mistake("Noise left out of a prediction")
def _():
    """That is the interval of $\\mu$, the mean of all birds with such a flipper. One bird also
    scatters around the line, with sd $\\sigma$."""
    return inference.percentile_interval(new_means(), PREDICTION_MASS)


@prediction.mistake("A prediction from the best line alone")
def _():
    """You added noise to one line, as if it were known. With so few birds, and so far from their
    mean, the line itself is in doubt. Use every draw."""
    return with_noise(new_means().mean(), first_day.draws[2].mean())


@prediction.mistake("A prediction for the average flipper")
def _():
    """That is the interval at $z = 0$. Put the new flipper on the scale of the fitted birds."""
    return with_noise(new_means(0), first_day.draws[2])


@prediction.mistake("A raw length given to a standardised model")
def _():
    """No penguin is that heavy. The slope is per unit of $z$, and you gave it millimetres."""
    return with_noise(new_means(first_day.flipper), first_day.draws[2])


def bill_columns() -> tuple[Array, Array, Array]:
    birds = bills.table
    columns = birds.bill_length_mm, birds.bill_depth_mm, birds.species == "Gentoo"
    return tuple(column.to_numpy(float) for column in columns)


def both_slopes(x: Array, y: Array, is_gentoo: Array, wanted: int = 1) -> Array:
    alone, within = (inference.linear_regression(each, y).mode for each in (x, np.c_[x, is_gentoo]))
    return np.array([alone[1], within[wanted]])


slopes = Value(
    "bill_slopes",
    forms.pair.named("first", "second"),
    lambda: both_slopes(*bill_columns()),
    tolerance=FOUR_DECIMALS,  # the two species' own slopes are much like the one that they share
    personal=True,
    checked="Both slopes of depth on length for your birds, to four decimals.",
)


@slopes.mistake("Outcome and predictor swapped")
def _():
    """Those are the slopes of length on depth. Here depth is the outcome."""
    length, depth, is_gentoo = bill_columns()
    return both_slopes(depth, length, is_gentoo)


@slopes.mistake("The species' coefficient for the slope")
def _():
    """Your second number is the coefficient of the species: how much deeper a Gentoo's bill is at
    the same length. Coefficients come in the order of the columns, counted from 0."""
    return both_slopes(*bill_columns(), wanted=2)


@slopes.mistake("Slopes per sd for slopes per mm")
def _():
    """You standardised the length, so these are mm of depth per sd of length. The question asks
    for mm per mm."""
    return slopes.right * bill_columns()[0].std(ddof=1)


@slopes.mistake("The intercept left out")
def _():
    """Your lines are forced through the origin. Unlike R's `lm`, `lstsq` fits an intercept only
    if you give it a column of ones."""
    x, y, is_gentoo = bill_columns()
    return x @ y / (x @ x), np.linalg.lstsq(np.c_[x, is_gentoo], y)[0][0]


@slopes.mistake("The species' own slopes averaged")
def _():
    """You fitted a line to each species, and averaged their slopes. The second model fits one slope
    to both, in which the species whose lengths vary more has more say."""
    x, y, is_gentoo = bill_columns()
    own = [np.polyfit(x[is_gentoo == kind], y[is_gentoo == kind], 1)[0] for kind in (0, 1)]
    return slopes.right[0], np.mean(own)


it_reverses = Claim(
    "the slope is negative for all birds together, and positive within the species",
    lambda: slopes.right[0] < -0.05 and slopes.right[1] > 0.05,
)

meaning = Choice(
    "slope_meaning",
    forms.one_of("a", "b", "c", "d"),
    "b",
    reasons={
        "c": "That compares birds of any species, which is what the first model's slope does.",
        "d": "That compares the species at one length, which is what the coefficient $c$ does.",
    },
    checked="What a coefficient says when there is a second predictor.",
)


@meaning.mistake("A coefficient read as a cause")
def _():
    """Nobody lengthened a bill: the data only compare different birds. Males are larger in both
    measures, for example, which alone would give a positive slope."""
    return "a"


why_reversed = Written(
    "why_reversed",
    rubric=[
        (1, "Says that Gentoo bills are longer and shallower, which drives the pooled slope."),
        (1, "Says that the second model compares birds of one species, where both sizes rise."),
        (1, "Gives each slope a question that it answers, and calls neither one a cause."),
    ],
)


def curves(rng: Rng) -> Args:
    a, b = rng.normal(0.3, 0.5, 6), rng.permutation(np.linspace(0.3, 3, 6) + rng.random(6))
    return a.round(2), b.round(2), float(rng.choice([-1.5, -0.75, 0.75, 1.25]))


chance_male = Function(
    "probability_male",
    forms.probability,
    lambda a, b, z: inference.mean_probability(np.add(a, np.multiply(b, z))),
    [Part("any draws", curves)],
    checked="Other draws and masses.",
)


@chance_male.mistake("The inverse logit of a mean for the mean of the inverse logit")
def _(a, b, z):
    """You averaged the log-odds, and converted the average. The curve bends, so that is too sure
    of itself. Convert each draw to a probability first."""
    return special.expit(np.mean(a + b * z))


@chance_male.mistake("Log-odds returned as a probability")
def _(a, b, z):
    """That is the mean of the log-odds, which can be any number. Each draw has to be converted."""
    return np.mean(a + b * z)


@chance_male.mistake("Odds returned as a probability")
def _(a, b, z):
    """The exponential of the log-odds is the odds. A probability is odds over one plus odds."""
    return np.mean(np.exp(a + b * z))


@chance_male.mistake("The sign in the inverse logit lost")
def _(a, b, z):
    """That is the probability of a female. Check the minus sign in the exponential."""
    return np.mean(special.expit(-a - b * z))


def mass_at(log_odds: float) -> float:
    return scales.centre + scales.spread * (log_odds - scales.a) / scales.b


threshold = Value(
    "sure_mass",
    forms.number,
    lambda: mass_at(inference.log_odds(scales.target)),
    personal=True,
    checked="The mass at which your curve reaches your target, to three decimals.",
)


@threshold.mistake("A standardised value for a mass")
def _():
    """That is the right $z$. It still has to be turned back into kilograms."""
    return (threshold.right - scales.centre) / scales.spread


@threshold.mistake("A probability set equal to the line")
def _():
    """You solved $a + bz = p$. The line gives the log-odds, so convert the target first."""
    return mass_at(scales.target)


@threshold.mistake("Odds set equal to the line")
def _():
    """You solved for the odds. The line gives their natural logarithm."""
    return mass_at(scales.target / (1 - scales.target))


@threshold.mistake("The log of a probability for its log-odds")
def _():
    """You took the log of $p$. The log-odds is the log of $p / (1 - p)$."""
    return mass_at(np.log(scales.target))


def slope_under(intercept_sd: float, slope_sd: float) -> Array:
    priors = intercept_sd, slope_sd
    fit = inference.logistic_regression(sorted_birds.z, sorted_birds.is_gentoo, priors)
    return np.array([fit.mode[1], fit.sd[1]])


separated = Value(
    "separated_slope",
    forms.pair.named("mode", "sd|std"),
    lambda: slope_under(INTERCEPT_SD, sorted_birds.slope_sd),
    tolerance=TWO_DECIMALS,
    personal=True,
    checked="The mode and sd of the slope for your birds and prior, to two decimals.",
)


@separated.mistake("The slope's variance for its sd")
def _():
    """The mode is right. The diagonal of a covariance holds variances, so take the square root."""
    return separated.right ** [1, 2]


@separated.mistake("The regularising prior counted once for each bird")
def _():
    """The priors stand inside your sum over the birds, which makes them {{ SORTED_BIRDS }} times
    as strong. Sum the likelihood first, and add the priors once."""
    return slope_under(*np.array([INTERCEPT_SD, sorted_birds.slope_sd]) / np.sqrt(SORTED_BIRDS))


@separated.mistake("A prior's sd read as its variance")
def _():
    """Your priors are too tight: you took their second numbers for variances. They are sds."""
    return slope_under(np.sqrt(INTERCEPT_SD), np.sqrt(sorted_birds.slope_sd))


@separated.mistake("The intercept's prior left out")
def _():
    """Your log posterior has a prior for $b$ alone. The intercept needs its own, and the two
    parameters move together."""
    return slope_under(np.inf, sorted_birds.slope_sd)


@separated.mistake("The outcome coded the other way round")
def _():
    """Your curve gives the probability of an Adélie. Here $p$ is that of a Gentoo, coded 1."""
    return separated.right * [-1, 1]
