"""Grid approximation, log space and the quadratic approximation."""

import numpy as np
from scipy import special

from bayes_ex import inference
from bayes_ex.questions import Choice, Claim, Function, Part, Value, Written, forms
from bayes_kit.ps4_numbers import (
    COARSE,
    EARTH,
    FINE,
    GLOBE,
    GRID,
    LARGE_TOSSES,
    MOST_OUTSIDE,
    POINTS_A_SECOND,
    SURVEY_POINTS,
    few_tosses,
    five_globes,
    large_model,
    lost_count,
    survey,
)
from keys.shared import THREE_DECIMALS, Rng, normalised

FLAT, OTHER = "flat priors", "other priors"
FAR = "a prior that rules out what the data favour"
UPPER_HALF = np.linspace(0.5, 1, 9)


def likelihood(successes: int, trials: int, grid: np.ndarray) -> np.ndarray:
    return special.binom(trials, successes) * grid**successes * (1 - grid) ** (trials - successes)


def log_likelihood(successes: int, failures: int, grid: np.ndarray) -> np.ndarray:
    return special.xlogy(successes, grid) + special.xlog1py(failures, -grid)


def some_grid(rng: Rng) -> np.ndarray:
    return np.linspace(0, 1, rng.integers(6, 13))


def some_tosses(rng: Rng) -> tuple[int, int]:
    """Successes and trials, with a share that is clear of 0, a half and 1."""
    fewer = int(rng.integers(2, 5))
    trials = 2 * fewer + int(rng.integers(3, 8))
    return (fewer if rng.random() < 0.5 else trials - fewer), trials


# Steps 1 and 2: the grid and the prior

make_grid = Function(
    "make_grid",
    forms.probabilities,
    lambda points: np.linspace(0, 1, points),
    # At 7 points, stepping by a float overshoots 1: that must not depend on a student's luck.
    [
        Part(
            "grid sizes", lambda rng: (int(rng.integers(6, 40)),), fixed=[(2,), (20,), (7,), (500,)]
        )
    ],
    checked="Grids of 2 to 500 points.",
)


@make_grid.mistake("The grid stops short of 1")
def _(points):
    """The grid starts at 0 but never reaches 1, so the model could never conclude that the globe
    is all water. Both ends are grid points, which leaves one gap fewer than there are points."""
    return np.arange(points) / points


@make_grid.mistake("The grid leaves out 0")
def _(points):
    """The grid ends at 1 but starts one step above 0. A value that is not on the grid can get no
    posterior probability, so both ends belong on it."""
    return np.arange(1, points + 1) / points


@make_grid.mistake("Counting gaps for points")
def _(points):
    """The grid has one point too many: it has `points` gaps. Like a fence with its posts, a grid
    has one more point than it has gaps."""
    return np.linspace(0, 1, points + 1)


@make_grid.mistake("Rounding error adds a point beyond 1")
def _(points):
    """For some sizes the grid has an extra point past 1. A step such as a sixth cannot be stored
    exactly, so a rule for when to stop stepping can go either way. Fix the number of points, and
    let the step follow from it."""
    step = 1 / (points - 1)
    return np.arange(0, 1 + step, step)


def grid_and_point(rng: Rng) -> tuple[np.ndarray, float]:
    grid = some_grid(rng)
    return grid, float(rng.uniform(0.25, 0.75))


step_prior = Function(
    "step_prior",
    forms.weights,
    lambda grid, cutoff: 1.0 * (grid >= cutoff),
    [Part("cutoffs", grid_and_point, fixed=[(np.linspace(0, 1, 9), 0.625), (UPPER_HALF, 0.6)])],
    checked="Other grids, with cutoffs between grid points and on one.",
)


@step_prior.mistake("The step faces the wrong way")
def _(grid, cutoff):
    """This prior keeps the values below the cutoff. Those are the ones to rule out."""
    return np.where(grid < cutoff, 1.0, 0.0)


@step_prior.mistake("The cutoff itself is ruled out")
def _(grid, cutoff):
    """A grid point that equals the cutoff gets no weight here, but it is still possible. Only the
    values strictly below the cutoff are ruled out."""
    return np.where(grid > cutoff, 1.0, 0.0)


# Steps 3 to 5: the posterior


def flat_case(rng: Rng) -> tuple:
    grid = some_grid(rng)
    return *some_tosses(rng), grid, np.ones(len(grid))


def uneven_case(rng: Rng) -> tuple:
    grid = some_grid(rng)
    return *some_tosses(rng), grid, rng.permutation(len(grid)) + 1.0


def is_rescaled(answer: np.ndarray, *case) -> bool:
    """Right but for a constant factor."""
    right = inference.grid_posterior(*case)
    return (
        answer.shape == right.shape and answer.sum() > 0 and np.allclose(normalised(answer), right)
    )


def is_density(answer: np.ndarray, successes, trials, grid, prior) -> bool:
    if not is_rescaled(answer, successes, trials, grid, prior):
        return False
    areas = [answer.sum() * (grid[1] - grid[0]), np.trapezoid(answer, grid), answer.mean()]
    return bool(np.isclose(areas, 1).any())


grid_posterior = Function(
    "grid_posterior",
    forms.masses,
    inference.grid_posterior,
    [
        # With 40 trials, a small number that is added to the total for safety outweighs it.
        Part(
            FLAT,
            flat_case,
            fixed=[(*data, np.linspace(0.1, 0.7, 7), np.ones(7)) for data in [(3, 8), (17, 40)]],
        ),
        Part(
            OTHER,
            uneven_case,
            fixed=[
                (5, 12, np.linspace(0, 1, 6), np.array([0, 0, 0, 1.0, 1, 1])),
                (7, 10, np.linspace(0.4, 0.9, 6), np.array([0.3, 0.25, 0.2, 0.1, 0.1, 0.05])),
            ],
            weight=2,
        ),
    ],
    checked="Other data and other grids, with flat priors and with step and uneven priors.",
)


@grid_posterior.mistake(
    "Not normalised", when=lambda *tried: is_rescaled(*tried) and not is_density(*tried)
)
def _(successes, trials, grid, prior):
    """The shape is right, but the numbers do not add up to 1. Prior times likelihood says how the
    grid points compare; step 5 turns that into probabilities."""
    return likelihood(successes, trials, grid) * prior


@grid_posterior.mistake("Prior ignored", passes=[FLAT])
def _(successes, trials, grid, prior):
    """The result is the same whatever the prior, so it is right only when the prior is flat. A
    point that had twice the weight before the data keeps that advantage afterwards."""
    return normalised(likelihood(successes, trials, grid))


@grid_posterior.mistake("A density where probabilities were asked", when=is_density)
def _(successes, trials, grid, prior):
    """The shape is right, but it is scaled so that the area under it is 1. That is a density. Here
    each grid point gets a probability, so the numbers themselves must add up to 1."""
    product = likelihood(successes, trials, grid) * prior
    return product / (product.sum() * (grid[1] - grid[0]))


@grid_posterior.mistake("Normalising before applying the prior", passes=[FLAT])
def _(successes, trials, grid, prior):
    """The likelihood was scaled to add up to 1 and then weighted by the prior, which spoils the
    total. Normalising is the last step."""
    return normalised(likelihood(successes, trials, grid)) * prior


@grid_posterior.mistake("Prior added to the likelihood")
def _(successes, trials, grid, prior):
    """Adding lets a point that the prior or the data rule out stay plausible. A point has to
    survive both, so a zero in either must give a zero in the posterior."""
    return normalised(likelihood(successes, trials, grid) + prior)


@grid_posterior.mistake("Trials for failures")
def _(successes, trials, grid, prior):
    """Every trial has been counted as a failure, the successes included. The factor $1 - p$ belongs
    only to the trials that did not succeed."""
    return normalised(grid**successes * (1 - grid) ** trials * prior)


@grid_posterior.mistake("Successes and failures swapped")
def _(successes, trials, grid, prior):
    """The likelihood is the mirror image of the right one. $p$ is the chance of a success, so more
    successes should move the posterior towards 1."""
    return normalised(likelihood(trials - successes, trials, grid) * prior)


@grid_posterior.mistake("The given grid is ignored")
def _(successes, trials, grid, prior):
    """The function makes its own grid from 0 to 1. The grid that it is given may cover only part of
    that range, and the likelihood is needed at those very points."""
    return normalised(likelihood(successes, trials, np.linspace(0, 1, len(prior))) * prior)


@grid_posterior.mistake("Successes and trials swapped")
def _(successes, trials, grid, prior):
    """The likelihood is 0 at every point, so normalising divides 0 by 0. That happens when it is
    asked for more successes than trials: the count of successes is its first argument."""
    return normalised(np.zeros(len(grid)) * prior)


def flat_posterior(successes: int, trials: int, grid) -> np.ndarray:
    return inference.grid_posterior(successes, trials, grid, np.ones(len(grid)))


five_point_posterior = Value(
    "five_point_posterior",
    forms.masses.of(COARSE),
    lambda posterior: posterior(
        few_tosses.waters, few_tosses.tosses, np.array(GRID), np.ones(COARSE)
    ),
    follows=[grid_posterior],
    personal=True,
    checked="Each probability for your own tosses, to three decimals.",
)


@five_point_posterior.mistake("Not normalised")
def _():
    """These are the likelihoods at the grid points. They do not add up to 1 until step 5."""
    return likelihood(few_tosses.waters, few_tosses.tosses, np.array(GRID))


@five_point_posterior.mistake("The grid stops short of 1")
def _():
    """This is the posterior on a grid that ends at {{ 1 - 1 / COARSE }}. The points run from 0 to
    1."""
    return flat_posterior(few_tosses.waters, few_tosses.tosses, np.arange(COARSE) / COARSE)


@five_point_posterior.mistake("Tosses counted as lands")
def _():
    """This is the posterior for {{ few_tosses.waters }} waters and {{ few_tosses.tosses }} lands.
    The tosses include the waters."""
    return flat_posterior(few_tosses.waters, few_tosses.waters + few_tosses.tosses, GRID)


def peak(points: int) -> str:
    grid = np.linspace(0, 1, points)
    posterior = flat_posterior(*GLOBE, grid)
    return f"{points} points peak at {grid[posterior.argmax()]:.2f} ({posterior.max():.2f})"


grid_plot = Written(
    "grid_plot",
    rubric=[
        (0.5, f"Both posteriors are right: {peak(COARSE)}, and {peak(FINE)}."),
        (0.5, "The grid points are visible, the axes are labelled and the two grids are named."),
    ],
)


# The posterior mean


def grid_and_posterior(rng: Rng) -> tuple[np.ndarray, np.ndarray]:
    successes, trials, grid, prior = uneven_case(rng)
    return grid, inference.grid_posterior(successes, trials, grid, prior)


SUMMARY_CASES = Part(
    "posteriors",
    grid_and_posterior,
    fixed=[(np.linspace(0.2, 0.6, 5), np.array([0.1, 0.35, 0.25, 0.2, 0.1]))],
)

grid_mean = Function(
    "grid_mean",
    forms.probability,
    inference.grid_mean,
    [SUMMARY_CASES],
    checked="Other grids and posteriors.",
)


@grid_mean.mistake("Averaging the probabilities")
def _(grid, posterior):
    """This is the average height of the posterior, which depends only on the number of points. The
    mean is an average of values of $p$."""
    return np.mean(posterior)


@grid_mean.mistake("An unweighted average of the grid")
def _(grid, posterior):
    """Every grid point counts equally here, so the data play no part. Each point should count in
    proportion to its probability."""
    return np.mean(grid)


@grid_mean.mistake("Dividing a weighted average again")
def _(grid, posterior):
    """The weights already add up to 1, so there is no need to divide by the number of points."""
    return np.mean(grid * posterior)


# The same steps for other models


def mean_share(chance_of_yes, points: int = SURVEY_POINTS) -> float:
    """Return the survey's posterior mean, if a share p makes a yes as likely as this says."""
    grid = np.linspace(0, 1, points)
    return grid @ flat_posterior(survey.yeses, survey.asked, chance_of_yes(grid))


def with_coin(p):
    return (1 + p) / 2


survey_mean = Value(
    "survey_mean",
    forms.probability,
    lambda: mean_share(with_coin),
    personal=True,
    checked="The posterior mean for your own survey, to three decimals.",
)
any_fine_grid = Claim(
    "a finer grid gives the same mean",
    lambda: abs(mean_share(with_coin, 1001) - mean_share(with_coin)) < 5e-5,
)


@survey_mean.mistake("The share who say yes for the share who copied")
def _():
    """This estimates the probability of a yes. Many students say yes only because of the coin, so
    fewer have copied. The grid holds $p$, and the likelihood needs the chance of a yes at each
    point."""
    return mean_share(lambda p: p)


@survey_mean.mistake("The best fit for the posterior mean")
def _():
    """You allowed for the coin, but this is the one value of $p$ that fits best. The mean weighs
    every grid point by its posterior probability, and this posterior is lopsided."""
    return 2 * survey.yeses / survey.asked - 1


@survey_mean.mistake("The forced answers are left out")
def _():
    """This likelihood counts only those who get tails and have copied. A student can also come to
    say yes in another way."""
    return mean_share(lambda p: p / 2)


@survey_mean.mistake("A share of everyone for a share of the truthful")
def _():
    """You took away the yeses that heads bring. But only the students with tails could own up, so
    what is left is just a part of those who copied."""
    return mean_share(with_coin) / 2


def mean_count(weight, last: int) -> float:
    counts = np.arange(lost_count.fewest, last + 1)
    return inference.grid_mean(counts, weight(counts))


def count_likelihood(counts: np.ndarray) -> np.ndarray:
    return likelihood(lost_count.waters, counts, EARTH)


mean_tosses = Value(
    "mean_tosses",
    forms.number,
    lambda: mean_count(count_likelihood, lost_count.most),
    personal=True,
    checked="The posterior mean for your friend's count, to three decimals.",
)


@mean_tosses.mistake("The binomial coefficient taken for a constant")
def _():
    """The number of orders in which the waters could come was left out. That is safe only when it
    is the same at every grid point, and here it changes with the number of tosses."""
    return mean_count(lambda counts: (1 - EARTH) ** counts, lost_count.most)


@mean_tosses.mistake("The last count is missing from the grid")
def _():
    """Your grid stops one short. Your friend may have tossed {{ lost_count.most }} times."""
    return mean_count(count_likelihood, lost_count.most - 1)


@mean_tosses.mistake("A best guess for the posterior mean")
def _():
    """This many tosses would give these waters on average. But other counts could give them too,
    and the range matters: weigh each count in it by its posterior probability."""
    return lost_count.waters / EARTH


@mean_tosses.mistake("Likelihoods for posterior probabilities")
def _():
    """The counts were weighted by their likelihoods, which do not add up to 1 until step 5."""
    counts = np.arange(lost_count.fewest, lost_count.most + 1)
    return counts @ count_likelihood(counts)


# The cost of a grid

POINTS_A_DAY = POINTS_A_SECOND * 24 * 60 * 60

grid_days = Value(
    "grid_days",
    forms.number,
    lambda: large_model.each**large_model.parameters / POINTS_A_DAY,
    tolerance=0.06,
    personal=True,
    checked="The number of days for your own model, to one decimal.",
)


@grid_days.mistake("Cost taken to grow in step with the parameters")
def _():
    """A grid needs every combination of values. Each new parameter multiplies the number of points;
    it does not add to it."""
    return large_model.each * large_model.parameters / POINTS_A_DAY


@grid_days.mistake("Values and parameters swapped")
def _():
    """This counts the grid for {{ large_model.each }} parameters with {{ large_model.parameters }}
    values each. Every parameter multiplies the number of points by the number of its values."""
    return large_model.parameters**large_model.each / POINTS_A_DAY


@grid_days.mistake("Seconds for days")
def _():
    """The number of grid points is right, but this is the time in seconds."""
    return large_model.each**large_model.parameters / POINTS_A_SECOND


# Log space


def many_tosses(rng: Rng) -> tuple[int, int, np.ndarray]:
    """Data that underflow, and a grid fine enough to show the shape of their posterior."""
    trials, share = (
        int(rng.integers(20_000, 50_000)),
        rng.choice([0.3, 0.65]) + rng.uniform(0, 0.05),
    )
    return int(share * trials), trials, round(share, 3) + np.linspace(-0.008, 0.008, 9)


def far_case(rng: Rng) -> tuple:
    """Even the binomial probability underflows at every point that the prior allows."""
    trials, grid = int(rng.integers(5500, 6500)), np.linspace(0, 1, 1001)
    return int(trials * rng.uniform(0.2, 0.23)), trials, grid, 1.0 * (grid >= 0.5)


WHOLE_RANGE = np.linspace(0, 1, 501)
RAMP = np.maximum(WHOLE_RANGE - 0.5, 0)
# Here even the binomial probability underflows at every point, so each part needs logs.
OFF_THE_PEAK = (LARGE_TOSSES // 2 - 1, LARGE_TOSSES, np.linspace(0, 1, 4))
# These few cannot underflow, which tells that cause of nan from the others.
FEW = (3, 8, np.linspace(0.1, 0.7, 7), np.ones(7))

large_data_posterior = Function(
    "large_data_posterior",
    forms.masses,
    inference.grid_posterior,
    [
        Part(
            FLAT,
            lambda rng: (*many_tosses(rng), np.ones(9)),
            fixed=[(*OFF_THE_PEAK, np.ones(4)), (70_050, 100_000, WHOLE_RANGE, np.ones(501)), FEW],
        ),
        Part(
            OTHER,
            lambda rng: (*many_tosses(rng), rng.permutation(9) + 1.0),
            fixed=[(*OFF_THE_PEAK, np.arange(1.0, 5)), (6500, 10_000, WHOLE_RANGE, RAMP)],
        ),
        Part(FAR, far_case, shared=1, personal=1),
    ],
    checked="Few tosses and many, on fine grids and on grids that miss the peak; with flat and "
    "uneven priors, and with a step prior that rules out the values that the data favour.",
)


@large_data_posterior.mistake("Underflow")
def _(successes, trials, grid, prior):
    """Every product is too small to store, so normalising divides 0 by 0. Taking logs helps only if
    the largest log is brought up to 0 before they are turned back."""
    return normalised(np.exp(log_likelihood(successes, trials - successes, grid)) * prior)


@large_data_posterior.mistake("Trusting the binomial probability not to underflow")
def _(successes, trials, grid, prior):
    """This works only while some grid point lies near the peak. Otherwise even the binomial
    probability is stored as 0 at every point, and it is too late to take its log. Start from logs,
    and bring the largest up to 0 before they are turned back."""
    failures = trials - successes
    orderings = -np.log1p(trials) - special.betaln(successes + 1, failures + 1)
    return normalised(np.exp(orderings + log_likelihood(successes, failures, grid)) * prior)


@large_data_posterior.mistake("Leaving log space too early", passes=[FLAT, OTHER])
def _(successes, trials, grid, prior):
    """This works while the prior allows the values that fit the data best. When it rules them out,
    all that remains has underflowed to 0. Keep both likelihood and prior in logs, and shift by the
    largest log of their product before turning back."""
    return normalised(special.softmax(log_likelihood(successes, trials - successes, grid)) * prior)


@large_data_posterior.mistake(
    "A tiny prior weight for none",
    when=lambda answer, successes, trials, grid, prior: (
        answer.shape == prior.shape and answer[prior == 0].sum() > 0.5
    ),
    passes=[FLAT, OTHER],
)
def _(successes, trials, grid, prior):
    """Values that the prior rules out have come back. A tiny number in place of 0 avoids the log of
    0, but enough data outweigh any tiny number. Minus infinity is the right log for them."""
    return special.softmax(
        log_likelihood(successes, trials - successes, grid) + np.log(prior + 1e-12)
    )


@large_data_posterior.mistake("Prior ignored", passes=[FLAT])
def _(successes, trials, grid, prior):
    """The result is the same whatever the prior. Even a great deal of data cannot revive a value
    that the prior rules out."""
    return special.softmax(log_likelihood(successes, trials - successes, grid))


@large_data_posterior.mistake("The prior is not logged", passes=[FLAT])
def _(successes, trials, grid, prior):
    """The prior itself was added to the log likelihood. A product becomes a sum only when both of
    its factors are turned into logs."""
    return special.softmax(log_likelihood(successes, trials - successes, grid) + prior)


@large_data_posterior.mistake("Trials for failures")
def _(successes, trials, grid, prior):
    r"""Every trial has been counted as a failure. $\log(1 - p)$ belongs only to the trials that did
    not succeed."""
    return special.softmax(log_likelihood(successes, trials, grid) + np.log(prior))


@large_data_posterior.mistake("Not normalised", when=is_rescaled)
def _(successes, trials, grid, prior):
    """The shape is right, but the numbers do not add up to 1. Shifting the logs makes the largest
    weight 1; step 5 is still needed."""
    logs = log_likelihood(successes, trials - successes, grid) + np.log(prior)
    return np.exp(logs - logs.max())


@large_data_posterior.mistake("Successes and trials swapped, in log space")
def _(successes, trials, grid, prior):
    """The result is nan even for a handful of tosses, so small numbers are not the cause. The
    likelihood is 0 everywhere if it is asked for more successes than trials: check that the count
    of successes is its first argument."""
    return special.softmax(np.full(len(grid), -np.inf))


# The peak, and the curve around it


def one_peak(rng: Rng) -> tuple[np.ndarray, np.ndarray]:
    grid = some_grid(rng)
    return grid, normalised(rng.permutation(len(grid)) + 1.0)


grid_map = Function(
    "grid_map",
    forms.probability,
    inference.grid_map,
    [Part("posteriors", one_peak, fixed=SUMMARY_CASES.fixed)],
    checked="Other grids and posteriors, each with one most probable point.",
)


@grid_map.mistake("The MAP's index for its value")
def _(grid, posterior):
    """This is the position of the peak in the array. The estimate is the value of $p$ that the grid
    has at that position."""
    return np.argmax(posterior)


@grid_map.mistake("The height of the peak for its place")
def _(grid, posterior):
    """This is how probable the best grid point is. The estimate is that point's value of $p$."""
    return np.max(posterior)


@grid_map.mistake("The mean for the MAP")
def _(grid, posterior):
    """This is the posterior's balance point. The MAP is where it is highest, and the two differ
    when the posterior is lopsided."""
    return np.sum(grid * posterior)


def curvature(successes: int, trials: int, p: float) -> float:
    return successes / p**2 + (trials - successes) / (1 - p) ** 2


def normal_for(successes: int, trials: int) -> inference.Normal:
    return inference.Beta(1, 1).update(successes, trials).quadratic_approximation()


quadratic_approximation = Function(
    "quadratic_approximation",
    forms.pair.named("mode|mean|map", "sd|std|sigma"),
    normal_for,
    [Part("tosses", some_tosses, fixed=[(35, 50), (3, 4)])],
    tolerance=THREE_DECIMALS,
    checked="The mode and the standard deviation for other data, to three decimals.",
)


@quadratic_approximation.mistake("The variance for the standard deviation")
def _(successes, trials):
    """The mode is right, but the second number is the square of the standard deviation."""
    mode = successes / trials
    return mode, 1 / curvature(successes, trials, mode)


@quadratic_approximation.mistake("Sharper peak, wider curve")
def _(successes, trials):
    """Here the spread grows with the curvature. A sharply bent peak is a narrow one, so the spread
    must shrink as the curvature grows."""
    mode = successes / trials
    return mode, np.sqrt(curvature(successes, trials, mode))


@quadratic_approximation.mistake("The exact moments for the approximation")
def _(successes, trials):
    """These are the mean and standard deviation of the exact posterior. The quadratic approximation
    looks only at the peak: where it is, and how sharply it bends."""
    mean = (successes + 1) / (trials + 2)
    return mean, np.sqrt(mean * (1 - mean) / (trials + 3))


def data_sets() -> dict[str, tuple[int, int]]:
    return dict(zip("ABCDE", zip(five_globes.waters, five_globes.tosses, strict=True), strict=True))


def letters(holds) -> list[str]:
    return [letter for letter, data in data_sets().items() if holds(*data)]


def impossible_share(successes: int, trials: int) -> float:
    mode, sd = normal_for(successes, trials)
    return special.ndtr(-mode / sd) + special.ndtr((mode - 1) / sd)


def is_poor(successes: int, trials: int) -> bool:
    return impossible_share(successes, trials) > MOST_OUTSIDE


def why_it_fits(successes: int, trials: int) -> str:
    mode, sd = normal_for(successes, trials)
    return (
        f"For {successes} of {trials}, the peak lies {min(mode, 1 - mode) / sd:.1f} standard "
        f"deviations from the nearer end, which leaves less than {MOST_OUTSIDE} outside."
    )


poor_fits = Choice(
    "poor_fits",
    forms.some_of(*"ABCDE"),
    lambda: letters(is_poor),
    reasons=lambda: {
        x: why_it_fits(*data) for x, data in data_sets().items() if not is_poor(*data)
    },
    personal=True,
    checked="Which of your five data sets you chose.",
)
no_close_call = Claim(
    "no data set is so near the limit that rounding decides",
    lambda: not letters(lambda *data: abs(impossible_share(*data) - MOST_OUTSIDE) < 0.01),
)


@poor_fits.mistake("Blaming small samples alone")
def _():
    """The number of tosses does not settle it. What counts is how many standard deviations lie
    between the peak and the nearer end."""
    return letters(lambda successes, trials: trials < 20)


@poor_fits.mistake("Judging by the proportion alone")
def _():
    """How near the peak is to an end does not settle it. Measure that distance in standard
    deviations, which shrink as the data grow."""
    return letters(lambda successes, trials: abs(successes / trials - 0.5) > 0.35)


@poor_fits.mistake("Only one end is checked")
def _():
    """These do spill below 0. But a proportion cannot be above 1 either."""
    return letters(lambda successes, trials: is_poor(successes, trials) and 2 * successes < trials)


grid_limits = Written(
    "grid_limits",
    rubric=[
        (1, "More data make the posterior narrower, so the points must be closer to trace it."),
        (
            1,
            "Chooses the quadratic approximation, because the grid grows exponentially with the "
            "parameters, and names a check: a peak near a boundary, skew or several peaks.",
        ),
    ],
)
