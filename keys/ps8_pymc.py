"""The key to ps8: models in PyMC, their fits, and ArviZ's summaries.

PyMC runs only beside the student's code, where bayes_kit.fits turns a model into its log density
and a fit into a few numbers about its draws.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from scipy.special import expit

from bayes_ex import inference
from bayes_ex.inference import Beta
from bayes_ex.questions import (
    Attempt,
    Case,
    Choice,
    Claim,
    Function,
    Part,
    Property,
    Value,
    Verdict,
    Written,
    forms,
)
from bayes_ex.results import Status
from bayes_kit import ps8_numbers as ps8
from bayes_kit.fits import (
    as_curve,
    fit_form,
    in_brief,
    intercept_in_brief,
    model_form,
    on_draws,
    on_intercepts,
)
from keys.pymc_setup import import_pymc
from keys.shared import THREE_DECIMALS, Args, Array, Rng, tails

SECONDS = 60  # for one cell: a long fit of a model that must first be compiled


# These hold the operations of the usual models, right and wrong. Any other is compiled on its use.
def compile_usual_models():
    import_pymc()
    import arviz as az
    import bambi as bmb
    import pandas as pd
    import pymc as pm

    brief = {"draws": 10, "tune": 10, "chains": 2, "cores": 1, "progressbar": False}
    count, trials = (pm.Binomial, 4, 11), (pm.Bernoulli, [0, 1, 1] * 5)
    for (prior, *shapes), (family, data, *size) in [
        ((pm.Uniform, 0, 1), count),
        ((pm.Beta, 3, 3), count),
        ((pm.Beta, 3, 3), trials),
    ]:
        with pm.Model():
            family("y", *size, p=prior("x", *shapes), observed=data)
            pm.sample(**brief)
    priors = {"Intercept": bmb.Prior("Normal", mu=0.3, sigma=0.9)}
    table = pd.DataFrame({"y": trials[1]})
    for family in ("gaussian", "bernoulli"):
        fit = bmb.Model("y ~ 1", table, family=family, priors=priors).fit(**brief)
    az.summary(fit)._repr_html_()


WARM_UP = compile_usual_models


# Models

POINTS = (0.004, 0.11, 0.37, 0.62, 0.85, 0.997)
CURVE = f"The model's log density at p = {', '.join(map(str, POINTS))}, less that at 0.5"


def curve(posterior: Beta) -> Array:
    return posterior.log_pdf(POINTS) - posterior.log_pdf(0.5)


def model_of(successes, trials, a, b):
    """Build a simulated student's model."""
    import pymc as pm

    with pm.Model() as model:
        # PyMC stores small whole numbers in 8 bits, and the sum of the two shapes could overflow.
        p = pm.Beta("p", alpha=float(a), beta=float(b))
        if trials:
            pm.Binomial("count", n=trials, p=p, observed=successes)
    return model


@dataclass(frozen=True)
class Slip:
    """A way to get a model wrong. It is charged once, however many models and fits repeat it."""

    name: str
    explanation: str
    misread: Callable[[int, int, float, float], Args]  # the data and prior that the model is given

    def posterior(self, *question: Any) -> Beta:
        successes, trials, a, b = self.misread(*question)
        return Beta(a, b).update(successes, trials)

    def add_to(self, question: Function | Property, wrong: Callable[..., Any], **how: Any) -> None:
        wrong.__doc__ = self.explanation
        question.mistake(self.name, **how)(wrong)


NO_DATA = Slip(
    "Leaving the data out of the model",
    "The posterior is just the prior. A model needs a likelihood that is marked as observed: "
    "PyMC takes any other variable for one more unknown, and learns nothing from it.",
    lambda successes, trials, a, b: (0, 0, a, b),
)
OTHER_OUTCOME = Slip(
    "Counting the other outcome",
    "The data are the wrong way round, so `p` has become the probability of the outcome that was "
    "not asked about, and the posterior leans the other way.",
    lambda successes, trials, a, b: (trials - successes, trials, a, b),
)
STAYS_FLAT = Slip(
    "Keeping the flat prior",
    "This is the posterior for a flat prior. The prior is a line of the model, so a new prior "
    "needs a new model, and then a new run of the sampler.",
    lambda successes, trials, a, b: (successes, trials, 1, 1),
)
EXAMPLE_PRIOR = Slip(
    "Keeping the example's prior",
    "This is the posterior for the seed example's prior, which mildly favours values near one "
    "half. The question asks for another.",
    lambda successes, trials, a, b: (successes, trials, ps8.SEED_SHAPE, ps8.SEED_SHAPE),
)
FIXED_DATA = Slip(
    "Building the seeds' data into the model",
    "The model holds the data of the worked example whatever it is given. Its data should come "
    "from the function's arguments.",
    lambda successes, trials, a, b: (ps8.SPROUTED, ps8.SOWN, a, b),
)
SHAPES_SWAPPED = Slip(
    "Swapping the prior's shapes",
    "The prior is mirrored. Its first shape pulls `p` towards 1, as a shift does, and its second "
    "pulls towards 0.",
    lambda successes, trials, a, b: (successes, trials, b, a),
)
DATA_TWICE = Slip(
    "Using the data twice",
    "The prior has been updated by hand, and then PyMC updates it again, so the posterior is too "
    "narrow. The prior in a model is what you believed before the data.",
    lambda successes, trials, a, b: (successes, trials, a + successes, b + trials - successes),
)
ALL_WORDS = Slip(
    "Fitting all the words",
    "This is the posterior for the whole data set. The question asks what we would have believed "
    "after only its first words.",
    lambda successes, trials, a, b: (ps8.SHIFTS, ps8.WORDS, a, b),
)
FROM_ONE = Slip(
    "Counting the words from 1",
    "The first word is missing. Python counts from 0, unlike R, and a slice stops just before its "
    "second number.",
    lambda successes, trials, a, b: (*counted(ps8.stress_shifted[1:trials]), a, b),
)


def globe_cell(misread):
    return lambda waters, tosses: model_of(*misread(waters, tosses, 1, 1))


def diatones_cell(misread):
    return lambda shifted, a, b: model_of(*misread(*counted(shifted), a, b))


def globe_data(rng: Rng) -> Args:
    waters, more_land = rng.integers(2, 20, 2).tolist()
    return waters, 2 * waters + more_land


globe_model = Function(
    "globe_model",
    model_form,
    lambda waters, tosses: curve(Beta(1, 1).update(waters, tosses)),
    [Part("other tosses", globe_data, shared=1, personal=1)],
    through=lambda build: as_curve(build, POINTS),
    tolerance=1e-4,
    checked=f"{CURVE}, for other numbers of waters and tosses.",
)

for slip in (NO_DATA, OTHER_OUTCOME, EXAMPLE_PRIOR, FIXED_DATA):
    slip.add_to(
        globe_model,
        lambda waters, tosses, slip=slip: curve(slip.posterior(waters, tosses, 1, 1)),
        code=globe_cell(slip.misread),
    )

FLAT = "a flat prior"


def words(rng: Rng) -> Array:
    return rng.permutation(np.repeat([1, 0], rng.integers([2, 6], [6, 9])))


def words_and_prior(rng: Rng) -> Args:
    return words(rng), *rng.uniform([1.5, 5], [4, 9]).round(1).tolist()


def counted(shifted: Array) -> tuple[int, int]:
    return int(shifted.sum()), len(shifted)


diatones_model = Function(
    "diatones_model",
    model_form,
    lambda shifted, a, b: curve(Beta(a, b).update(*counted(shifted))),
    [
        Part(FLAT, lambda rng: (words(rng), 1, 1), shared=1, personal=1),
        Part("other priors", words_and_prior, shared=1, personal=1),
    ],
    through=lambda build: as_curve(build, POINTS),
    tolerance=1e-4,
    checked=f"{CURVE}, for other words and other priors.",
)

for slip in (NO_DATA, OTHER_OUTCOME, STAYS_FLAT, SHAPES_SWAPPED, DATA_TWICE, EXAMPLE_PRIOR):
    slip.add_to(
        diatones_model,
        lambda shifted, a, b, slip=slip: curve(slip.posterior(*counted(shifted), a, b)),
        code=diatones_cell(slip.misread),
        passes=[FLAT] if slip in (STAYS_FLAT, SHAPES_SWAPPED) else [],
    )


def survey(rng: Rng) -> Args:
    positives, negatives = rng.integers([4, 25], [20, 80]).tolist()
    return (
        positives,
        positives + negatives,
        *rng.uniform([0.7, 0.88], [0.85, 0.97]).round(2).tolist(),
    )


def survey_curve(if_infected, if_healthy, positives, tested):
    base_rate = np.array([*POINTS, 0.5])
    chance = base_rate * if_infected + (1 - base_rate) * if_healthy
    heights = positives * np.log(chance) + (tested - positives) * np.log1p(-chance)
    return heights[:-1] - heights[-1]


def survey_cell(chances):
    def prevalence_model(positives, tested, sensitivity, specificity):
        import pymc as pm

        if_infected, if_healthy = chances(sensitivity, specificity)
        with pm.Model() as model:
            p = pm.Uniform("p")
            pm.Binomial("k", tested, p * if_infected + (1 - p) * if_healthy, observed=positives)
        return model

    return prevalence_model


prevalence_model = Function(
    "prevalence_model",
    model_form,
    lambda positives, tested, sensitivity, specificity: survey_curve(
        sensitivity, 1 - specificity, positives, tested
    ),
    [Part("other surveys", survey, shared=1, personal=1)],
    through=lambda build: as_curve(build, POINTS),
    tolerance=1e-4,
    checked=f"{CURVE}, for other surveys and other tests.",
)


def survey_mistake(name: str) -> Callable[..., Any]:
    """Register a function that gives the chances of a positive, if infected and if healthy."""

    def register(chances: Callable[..., Any]) -> None:
        def wrong(positives, tested, *test):
            return survey_curve(*chances(*test), positives, tested)

        wrong.__doc__ = chances.__doc__
        prevalence_model.mistake(name, code=survey_cell(chances))(wrong)

    return register


@survey_mistake("Leaving out the false positives")
def _(sensitivity, specificity):
    """In this model only infected people test positive. Some healthy people do too, and where the
    disease is rare they can be most of the positives."""
    return sensitivity, 0


@survey_mistake("Taking the specificity for the false-positive rate")
def _(sensitivity, specificity):
    """The specificity is the chance that a healthy person tests negative. The data count
    positives."""
    return sensitivity, specificity


@survey_mistake("Treating the test as perfect")
def _(sensitivity, specificity):
    """This model's unknown is the share who test positive. That differs from the share who are
    infected, because the test errs in both directions."""
    return 1, 0


@survey_mistake("Swapping the sensitivity and the specificity")
def _(sensitivity, specificity):
    """The sensitivity describes infected people, and the specificity healthy ones. Here they have
    changed places."""
    return specificity, 1 - sensitivity


# Fits

LOG_ODDS = np.linspace(-15, 15, 1501)
EFFICIENCY = 0.25  # NUTS gives at least this many effective draws for each draw
CHECK_THEM = "Check the data and the prior."


class Posterior(NamedTuple):
    """The log-odds x of p have the log density a log p + b log(1 - p) - c x² / 2."""

    a: float
    b: float
    c: float = 0  # without it this is a beta, and the draws are of p

    def brief(self, has_data: bool = True) -> list[float]:
        """Return what `in_brief` gives for a perfect fit."""
        x = LOG_ODDS
        heights = -self.a * np.logaddexp(0, -x) - self.b * np.logaddexp(0, x) - self.c * x * x / 2
        average = partial(np.average, weights=np.exp(heights - heights.max()))
        values = x if self.c else expit(x)
        mean = average(values)
        return [mean, np.sqrt(average((values - mean) ** 2)), ps8.DRAWS, has_data, *self]

    def is_recorded(self, answer: Array) -> bool:
        return np.allclose(answer[4:], self, rtol=0, atol=0.01)

    def misfit(self, answer: Array) -> str | None:
        """Say how a fit differs from this posterior. Chance is allowed 7 standard errors."""
        (mean, sd, draws), (exact_mean, exact_sd) = answer[:3], self.brief()[:2]
        if draws < ps8.FEWEST_DRAWS:
            return f"The fit holds {draws:.0f} draws, and needs {ps8.FEWEST_DRAWS:,} or more."
        allowed = 7 / np.sqrt(EFFICIENCY * min(draws, ps8.DRAWS))
        if abs(mean - exact_mean) > allowed * exact_sd:
            side = "high" if mean > exact_mean else "low"
            return f"The mean of the draws is too {side} for chance. {CHECK_THEM}"
        if abs(sd / exact_sd - 1) > allowed:
            side = "widely" if sd > exact_sd else "narrowly"
            return f"The draws spread too {side} for chance. {CHECK_THEM}"
        if answer[4:].any() and not self.is_recorded(answer):
            return f"The sampler's posterior is near the right one, but not the same. {CHECK_THEM}"
        return None


class Fit(Property):
    """A fit to the student's own numbers, whose exact posterior `exact` gives."""

    def __init__(self, name: str, exact: Callable[[], Posterior], through: Any) -> None:
        self.exact = exact
        super().__init__(
            name,
            fit_form,
            lambda: exact().brief(),
            verify=lambda answer: exact().misfit(answer),
            through=through,
            personal=True,
            checked="The mean and standard deviation of your draws, which must match the exact "
            "posterior's within Monte Carlo error; their number; and the log density that the "
            "sampler recorded, which shows the prior and the data.",
        )

    def judge(
        self, cases: Sequence[Case], attempts: Sequence[Attempt], carried: Mapping[str, Any] = {}
    ) -> Verdict:
        verdict = super().judge(cases, attempts, carried)
        if verdict.status != Status.WRONG:
            return verdict
        answer, (a, b, c) = self._finite(attempts[0]), self.exact()
        if answer is None:
            return replace(verdict, got="")
        if not c and Posterior(a - 1, b - 1).is_recorded(answer):
            doubt = "Both shapes of the prior are too low by 1, or PyMC's transform is turned off."
            verdict = Verdict(Status.UNDECIDED, 0, doubt)
        # The student made a fit, and has never seen the list that stands for it here.
        return replace(
            verdict, got="{2:,.0f} draws with mean {0:.3f} and sd {1:.3f}".format(*answer)
        )

    def expectation(self, case: Case) -> str:
        return "draws with mean {:.3f} and sd {:.3f}".format(*self.right)


def beta_cell(given: Callable[[], Args], misread: Callable[..., Args]):
    def fit(SETTINGS):
        import pymc as pm

        return pm.sample(model=model_of(*misread(*given())), **SETTINGS)

    return fit


def beta_fit(name: str, given: Callable[[], Args], *slips: Slip) -> Fit:
    """Make the question whose successes, trials and prior's shapes are `given`."""

    def posterior(misread: Callable[..., Args] = lambda *same: same) -> Posterior:
        successes, trials, a, b = misread(*given())
        return Posterior(a + successes, b + trials - successes)

    question = Fit(name, posterior, in_brief)
    # An unobserved likelihood mixes too badly for the draws to be held against the prior.
    NO_DATA.add_to(
        question,
        lambda: posterior(NO_DATA.misread).brief(has_data=False),
        when=lambda answer: not answer[3],
        code=beta_cell(given, NO_DATA.misread),
    )
    for slip in (OTHER_OUTCOME, EXAMPLE_PRIOR, *slips):
        slip.add_to(
            question,
            lambda slip=slip: posterior(slip.misread).brief(),
            when=lambda answer, slip=slip: posterior(slip.misread).is_recorded(answer),
            code=beta_cell(given, slip.misread),
        )
    return question


globe_fit = beta_fit("globe_fit", lambda: (ps8.globe.waters, ps8.globe.tosses, 1, 1))
early_cautious_fit = beta_fit(
    "early_cautious_fit",
    lambda: (*counted(ps8.stress_shifted[: ps8.early.words]), ps8.early.shape, ps8.early.shape),
    STAYS_FLAT,
    ALL_WORDS,
    FROM_ONE,
    DATA_TWICE,
)


def logistic(mean: float, sd: float, shifts: int = ps8.SHIFTS) -> Posterior:
    pull = mean / sd**2  # the prior's term in x, which is log p - log(1 - p)
    return Posterior(shifts + pull, ps8.WORDS - shifts - pull, 1 / sd**2)


def bambi_cell(options: str, table: str = "diatones") -> str:
    return f'logistic_fit = bmb.Model("shifted ~ 1", {table}, {options}).fit(**SETTINGS)'


def with_prior(mean: str = "ps8.belief.mean", sd: str = "ps8.belief.sd") -> str:
    return f'priors={{"Intercept": bmb.Prior("Normal", mu={mean}, sigma={sd})}}'


BERNOULLI = 'family="bernoulli"'
logistic_fit = Fit(
    "logistic_fit", lambda: logistic(ps8.belief.mean, ps8.belief.sd), intercept_in_brief
)
pulls_up = Claim(
    "the prior's mean lies above the estimate", lambda: ps8.belief.mean > ps8.ML_LOG_ODDS
)


def logistic_mistake(name: str, code: str) -> Callable[..., Any]:
    """Register a function that gives the posterior which the student's `code` samples."""

    def register(posterior: Callable[[], Posterior]) -> None:
        def wrong():
            return posterior().brief()

        wrong.__doc__ = posterior.__doc__
        logistic_fit.mistake(name, when=lambda a: posterior().is_recorded(a), code=code)(wrong)

    return register


@logistic_mistake(EXAMPLE_PRIOR.name, bambi_cell(f"{BERNOULLI}, {with_prior('0', '1')}"))
def _():
    """This is the posterior for the seed example's prior. The question asks for another."""
    return logistic(0, 1)


@logistic_fit.mistake(
    "Leaving the prior to Bambi",
    when=lambda answer: 0 < answer[6] < 0.5 and logistic(0, answer[6] ** -0.5).is_recorded(answer),
    code=bambi_cell(BERNOULLI),
)
def _():
    """The model has a wide prior about 0, as Bambi chooses when it is given none for `Intercept`,
    spelt with a capital. Print the model to see the prior that it will use."""
    return logistic(0, 2.5).brief()


@logistic_fit.mistake(
    "Leaving out the family",
    when=lambda answer: not answer[4:].any() and abs(answer[0] - ps8.SHIFTS / ps8.WORDS) < 0.03,
    code=bambi_cell(with_prior()),
)
def _():
    """The intercept has come out as the share of words that shifted, and not as log-odds. Without
    a family, Bambi takes the ones and zeros for measurements with normal errors."""
    return [ps8.SHIFTS / ps8.WORDS, 0.03, ps8.DRAWS, True, 0, 0, 0]


@logistic_mistake(
    "Giving a variance for sigma", bambi_cell(f"{BERNOULLI}, {with_prior(sd='ps8.belief.sd**2')}")
)
def _():
    """The prior is too narrow. In PyMC and Bambi, `sigma` is the standard deviation itself."""
    return logistic(ps8.belief.mean, ps8.belief.sd**2)


@logistic_mistake(OTHER_OUTCOME.name, bambi_cell(f"{BERNOULLI}, {with_prior()}", "1 - diatones"))
def _():
    """The data are the wrong way round, so these are the log-odds that a word does not shift."""
    return logistic(ps8.belief.mean, ps8.belief.sd, ps8.WORDS - ps8.SHIFTS)


# Working with a fit

FIRST_CHAIN = "Using only the first chain"


def skewed_chains(rng: Rng) -> Array:
    """The first chain lies lower than the rest, so that it cannot pass for them all."""
    draws = rng.beta(2, rng.uniform(7, 10), (int(rng.integers(3, 5)), 600))
    draws[0] *= 0.7
    return draws


above = Function(
    "probability_above",
    forms.probability,
    lambda draws, threshold: np.mean(draws > threshold),
    [Part("other fits", lambda rng: (skewed_chains(rng), round(rng.uniform(0.22, 0.3), 2)))],
    through=on_draws,
    checked="Fits with other draws and other numbers of chains, and other thresholds.",
)


def of_a_fit(summary, variable="p"):
    """Turn a function of an array of draws into a simulated student's function of a fit."""
    return lambda fit, *rest: summary(fit.posterior[variable].values, *rest)


def fit_mistake(question: Function, name: str, variable: str = "p") -> Callable[..., Any]:
    return lambda wrong: question.mistake(name, code=of_a_fit(wrong, variable))(wrong)


@fit_mistake(above, FIRST_CHAIN)
def _(draws, threshold):
    """The draws form a table with a row for each chain, and only the first row was used. All the
    chains sample the same posterior, so pool them."""
    return np.mean(draws[0] > threshold)


@fit_mistake(above, "Taking the lower tail")
def _(draws, threshold):
    """This is the probability that `p` lies below the threshold."""
    return np.mean(draws < threshold)


@fit_mistake(above, "Dividing by the number of chains")
def _(draws, threshold):
    """The length of a table is its number of rows, which here is the number of chains. A share
    needs the number of draws in all of them."""
    return np.sum(draws > threshold) / len(draws)


def is_hdi(answer: Array, draws: Array, mass: float = ps8.MASS) -> bool:
    """Libraries round the number of draws inside in different ways, and all are right."""
    counts = round(mass * draws.size) + np.arange(-3, 4)
    windows = [inference.narrowest_window(draws.ravel(), count) for count in counts.tolist()]
    return bool((abs(windows - answer).max(axis=1) <= THREE_DECIMALS).any())


def verify_hdi(answer: Array, draws: Array) -> str | None:
    if is_hdi(answer, draws):
        return None
    inside = inference.probability_between(draws.ravel(), *answer)
    return f"It holds {inside:.1%} of the draws, and is not the narrowest with {ps8.MASS:.0%}."


hdi = Function(
    "hdi_95",
    forms.interval,
    lambda draws: inference.hpdi(draws.ravel(), ps8.MASS),
    [Part("other fits", lambda rng: (skewed_chains(rng),), shared=1, personal=2)],
    through=on_draws,
    verify=verify_hdi,
    checked="Fits with other, skewed draws and other numbers of chains.",
)


def has_equal_tails(answer: Array, draws: Array) -> bool:
    outside = [np.mean(draws < answer[0]), np.mean(draws > answer[1])]
    return np.allclose(outside, (1 - ps8.MASS) / 2, atol=0.003)


def arviz_hdi(draws, *mass):
    import arviz as az

    return az.hdi(draws, *mass)


@hdi.mistake(
    "Keeping ArviZ's default share",
    when=lambda answer, draws: is_hdi(answer, draws, 0.94) or is_hdi(answer, draws, 0.89),
    code=of_a_fit(lambda p: arviz_hdi(p.ravel())),
)
def _(draws):
    """This interval holds 94% or 89% of the draws, which is what ArviZ gives unless it is told
    otherwise. Those odd defaults are a reminder that any share is only a habit."""
    return inference.hpdi(draws.ravel(), 0.94)


@hdi.mistake(
    "Giving a percentile interval",
    when=has_equal_tails,
    code=of_a_fit(lambda p: np.quantile(p, tails(ps8.MASS))),
)
def _(draws):
    """This leaves the same share in each tail, as brms does. On a skewed posterior the narrowest
    interval lies closer to the peak."""
    return inference.percentile_interval(draws.ravel(), ps8.MASS)


@hdi.mistake(
    FIRST_CHAIN,
    when=lambda answer, draws: is_hdi(answer, draws[0]),
    code=of_a_fit(lambda p: arviz_hdi(p[0], ps8.MASS)),
)
def _(draws):
    """This is the interval of the first chain alone. Every chain samples the same posterior, and
    pooling them makes the ends more precise."""
    return inference.hpdi(draws[0], ps8.MASS)


mean_probability = Function(
    "mean_probability",
    forms.probability,
    lambda log_odds: expit(log_odds).mean(),
    [Part("other fits", lambda rng: (np.log(skewed_chains(rng)),), shared=1, personal=2)],
    through=on_intercepts,
    checked="Fits with other draws and other numbers of chains.",
)


@fit_mistake(mean_probability, "Averaging before converting", "Intercept")
def _(log_odds):
    """This is the probability at the mean of the log-odds. The conversion is curved, so that is
    not the mean of the probabilities. Summarise last."""
    return expit(log_odds.mean())


@fit_mistake(mean_probability, "Giving odds for a probability", "Intercept")
def _(log_odds):
    """Undoing the logarithm gives odds, the chance of a success divided by that of a failure. One
    more step turns odds into a probability."""
    return np.exp(log_odds).mean()


@fit_mistake(mean_probability, "Losing the sign of the log-odds", "Intercept")
def _(log_odds):
    """This is the probability of the other outcome. Log-odds below 0 mean a probability below one
    half."""
    return expit(-log_odds).mean()


@fit_mistake(mean_probability, FIRST_CHAIN, "Intercept")
def _(log_odds):
    """Only the first row of draws was used. All the chains sample the same posterior, so pool
    them."""
    return expit(log_odds[0]).mean()


density_plot = Written(
    "density_plot",
    rubric=[(1, f"Shows the density of p in `example_fit`, with its {ps8.MASS:.0%} HDI marked.")],
)


# Reading a summary

COLUMNS = {"A": "sd", "B": "r_hat", "C": "mean", "D": "ess_tail", "E": "mcse_mean"}

columns = Choice(
    "summary_columns",
    forms.matching("ABCDE", ps8.COLUMNS),
    COLUMNS,
    reasons={
        "mean": "That is the centre of the posterior. It says nothing of any uncertainty.",
        "sd": "That is the spread of the posterior, which more data would shrink.",
        "mcse_mean": "That is the error that comes from having only so many draws.",
        "ess_bulk": "That counts the effective draws for the middle of the posterior.",
        "ess_tail": "That counts the effective draws for the outer parts of the posterior.",
        "r_hat": "That compares the spread of all the chains with the spread within one.",
    },
    checked="The column that answers each of the five questions.",
)


@columns.mistake("Confusing posterior uncertainty with Monte Carlo error")
def _():
    """One kind of error comes from having few data, and no amount of sampling removes it. The
    other comes from having few draws, and shrinks as the chains run on."""
    return COLUMNS | {"A": "mcse_mean", "E": "sd"}


@columns.mistake("Judging an interval by the bulk")
def _():
    """The ends of an interval rest on the few draws that lie far out. A sampler can cover the
    middle of a posterior well and those regions badly."""
    return COLUMNS | {"D": "ess_bulk"}


def passing(*overlooked: str) -> list[str]:
    return [name for name in ps8.ROW_NAMES if not set(failed_columns(name)) - set(overlooked)]


def failed_columns(name: str) -> list[str]:
    row = dict(zip(ps8.COLUMNS, ps8.long_run.rows[name], strict=True))
    low = [column for column in ("ess_bulk", "ess_tail") if row[column] < ps8.ESS_LIMIT]
    return low + ["r_hat"] * (row["r_hat"] >= ps8.R_HAT_LIMIT)


reliable = Choice(
    "reliable_rows",
    forms.some_of(*ps8.ROW_NAMES),
    passing,
    reasons=lambda: {
        name: f"That row misses the limit on {' and on '.join(failed)}."
        for name in ps8.ROW_NAMES
        if (failed := failed_columns(name))
    },
    personal=True,
    checked="Which rows pass all three limits.",
)


@reliable.mistake("Overlooking the tail ESS")
def _():
    """One of these rows has a well-measured centre, but too few effective draws far from it, so
    the ends of its interval cannot be trusted."""
    return passing("ess_tail")


@reliable.mistake("Overlooking R-hat")
def _():
    """In one of these rows the chains disagree. Then the other columns cannot be taken at face
    value, however good they look."""
    return passing("r_hat")


@reliable.mistake("Taking a wide posterior for a sampling problem")
def _():
    """A large sd says that the data leave the parameter uncertain. The sampler may still have
    measured that uncertainty very well."""
    return [min(passing(), key=lambda name: ps8.long_run.rows[name][1])]


def gain() -> float:
    return ps8.precision.error / ps8.precision.wanted


draws_needed = Value(
    "draws_needed",
    forms.number,
    lambda: ps8.precision.draws * gain() ** 2,
    relative=0.01,
    personal=True,
    checked="The total number of draws, to within 1%.",
)


@draws_needed.mistake("Expecting the error to fall in step with the draws")
def _():
    """The error falls with the square root of the number of draws, so each gain in precision costs
    more than the last."""
    return ps8.precision.draws * gain()


@draws_needed.mistake("Giving effective draws for draws")
def _():
    """This is the effective sample size that is needed. The draws are correlated, so it takes
    several of them to make one effective draw."""
    return ps8.precision.ess * gain() ** 2


@draws_needed.mistake("Giving the extra draws for the total")
def _():
    """This is how many more draws are needed. The question asks for the number in all."""
    return ps8.precision.draws * (gain() ** 2 - 1)


def move(shifts: int, words: int) -> str:
    flat, cautious = (Beta(n, n).update(shifts, words).mean for n in (1, ps8.CAUTIOUS_SHAPE))
    return f"{words} words (about {cautious - flat:.2f})"


prior_and_data = Written(
    "prior_and_data",
    rubric=[
        (
            1,
            "Describes the difference: the cautious prior pulls the posterior towards 0.5, further "
            f"with {move(ps8.FEW_SHIFTS, ps8.FEW_WORDS)} than with {move(ps8.SHIFTS, ps8.WORDS)}.",
        ),
        (
            1,
            "Explains it: the prior carries a fixed weight, like a few extra words, while the "
            "likelihood gains weight with every word.",
        ),
    ],
)
