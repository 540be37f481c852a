"""The key to problem set 12: comparing models, and deciding."""

from collections.abc import Callable
from typing import Any

import numpy as np
from scipy import special

from bayes_ex import inference
from bayes_ex.inference import Beta
from bayes_ex.questions import Choice, Claim, Function, Part, Value, Written, forms
from bayes_kit.ps12_numbers import CROWD, NARROW, ORDERS, POLLED, WASTE, badges, budgets, poll
from keys.shared import ONE_DECIMAL, THREE_DECIMALS, Args, Array, Rng, near

Score = Callable[[Array], Any]

# Slips that run through several questions, and are charged once.
MEAN_OF_LOGS = "Mean of the logs for the log of the mean"
SUM_OF_DRAWS = "Draws summed, not averaged"
PENALTY_ADDED = "Penalty added"
DEVIANCE = "Deviance scale for log scale"
NO_PENALTY = "Models compared on their fit"
UPSIDE_DOWN = "Bayes factor upside down"
COSTS_SWAPPED = "The two costs exchanged"

overfitting = Choice(
    "overfitting",
    forms.some_of(*"abcde"),
    ["a", "d"],
    reasons={
        "a": "A curve of higher degree can do all that a lower one can, by setting its extra "
        "coefficient to 0. What follows for its best fit?",
        "b": "The most flexible curve always has the least error on your own households, because "
        "it fits their noise too. The noise of other households is different.",
        "c": "A model can also be too stiff to follow a real pattern. That is underfitting.",
        "d": "Think about what a prior that keeps coefficients small does to a curve's wiggles, "
        "and what those wiggles were fitting.",
        "e": "More data make it harder for a curve to chase single points, so the same curve "
        "overfits less.",
    },
    checked="Which statements about overfitting are true.",
)


def log_likelihoods(rng: Rng) -> Args:
    """With 600 draws, a variance that divides by one less stays within the tolerance."""
    y, means = rng.normal(0, 1, int(rng.integers(6, 10))).clip(-1.5, 1.5), rng.normal(0, 0.5, 600)
    return ((-((y - means[:, None]) ** 2) / 2 - rng.uniform(1, 3)).round(3),)


def log_mean(log_lik: Array, axis: int = 0) -> Array:
    return special.logsumexp(log_lik, axis=axis) - np.log(log_lik.shape[axis])


ORDINARY = "ordinary likelihoods"
MATRICES = [Part("other matrices", log_likelihoods, shared=1, personal=2)]

lppd = Function(
    "pointwise_lppd",
    forms.numbers,
    inference.pointwise_lppd,
    [
        Part(ORDINARY, log_likelihoods, weight=3, shared=1, personal=2),
        Part(
            "very small likelihoods",
            lambda rng: (log_likelihoods(rng)[0][:, :3] - [0, 900, 2000],),
            shared=1,
            personal=0,
        ),
    ],
    tolerance=THREE_DECIMALS,
    relative=0,
    checked="Each observation's lppd for other matrices, one with very small likelihoods.",
)


@lppd.mistake(MEAN_OF_LOGS)
def _(log_lik):
    """You average the log likelihoods. A prediction averages the likelihoods themselves, and the
    log is taken last."""
    return log_lik.mean(axis=0)


@lppd.mistake(SUM_OF_DRAWS)
def _(log_lik):
    """You take the log of the likelihoods' sum, so more draws would give a better score. It
    should be their average."""
    return special.logsumexp(log_lik, axis=0)


@lppd.mistake("Averaged over the observations")
def _(log_lik):
    """You return a number for each draw. The average should run down each column, over the draws,
    and leave a number for each observation."""
    return log_mean(log_lik, axis=1)


@lppd.mistake("Small likelihoods underflow", passes=[ORDINARY])
def _(log_lik):
    """The method is right, but the exponential of a very negative number is stored as 0, and its
    log is minus infinity. Stay on the log scale."""
    return np.log(np.exp(log_lik).mean(axis=0))


waic = Function(
    "elpd_waic",
    forms.number,
    lambda log_lik: inference.pointwise_waic(log_lik).sum(),
    MATRICES,
    tolerance=0.015,
    checked="WAIC's estimate of the elpd, for other matrices.",
)


@waic.mistake(PENALTY_ADDED)
def _(log_lik):
    """You add the penalty, which rewards a model for being flexible. On this scale higher is
    better, so a penalty has to lower the score."""
    return log_mean(log_lik).sum() + log_lik.var(axis=0).sum()


@waic.mistake("Penalty over the wrong axis")
def _(log_lik):
    """Your variances run along the rows, so they measure how the observations differ. The penalty
    asks how much one observation's log likelihood varies from draw to draw."""
    return log_mean(log_lik).sum() - log_lik.var(axis=1).sum()


@waic.mistake("One variance for the whole matrix")
def _(log_lik):
    """You subtract one variance, of all the entries together. Each observation has its own, and
    the penalty is their sum."""
    return log_mean(log_lik).sum() - log_lik.var()


@waic.mistake(NO_PENALTY)
def _(log_lik):
    """This is the total lppd, which favours a model for fitting noise. It has yet to pay the
    penalty."""
    return log_mean(log_lik).sum()


@waic.mistake("Standard deviation as the penalty")
def _(log_lik):
    """Your penalty adds up standard deviations. It should add up variances."""
    return log_mean(log_lik).sum() - log_lik.std(axis=0).sum()


@waic.mistake(MEAN_OF_LOGS)
def _(log_lik):
    """Your penalty is right, but the lppd averages the likelihoods and takes the log last. You
    average the logs."""
    return log_lik.mean(axis=0).sum() - log_lik.var(axis=0).sum()


@waic.mistake(SUM_OF_DRAWS)
def _(log_lik):
    """Your penalty is right, but your lppd adds up the draws' likelihoods where it should average
    them."""
    return special.logsumexp(log_lik, axis=0).sum() - log_lik.var(axis=0).sum()


@waic.mistake(DEVIANCE)
def _(log_lik):
    """This is −2 times the score, as some books report it. The question asks for the log scale,
    on which higher is better."""
    return -2 * (log_mean(log_lik) - log_lik.var(axis=0)).sum()


loo = Function(
    "elpd_loo",
    forms.number,
    lambda log_lik: inference.pointwise_loo(log_lik).sum(),
    MATRICES,
    tolerance=THREE_DECIMALS,
    checked="The leave-one-out estimate of the elpd, for other matrices.",
)


@loo.mistake("Observation counted twice, not left out")
def _(log_lik):
    """You weight each draw by the observation's likelihood, which updates on it a second time.
    Leaving it out has to undo the first update."""
    return np.sum(log_mean(2 * log_lik) - log_mean(log_lik))


@loo.mistake("Importance weights not normalised")
def _(log_lik):
    """Each weight cancels its likelihood, so your average is always 1 and your score 0. A weighted
    average divides by the total of the weights."""
    return np.log(np.mean(np.exp(log_lik) * np.exp(-log_lik), axis=0)).sum()


@loo.mistake("Reciprocal not undone")
def _(log_lik):
    """You average the reciprocals of the likelihoods, and take the log of that. The average is
    one over a density, so your score has the wrong sign."""
    return log_mean(-log_lik).sum()


@loo.mistake("Nothing left out")
def _(log_lik):
    """This is the lppd, in which all the draws count equally. Those draws have already seen the
    observation that they are asked to predict."""
    return log_mean(log_lik).sum()


def each_model(score: Score) -> Array:
    return np.array([score(fit) for fit in (budgets.flat, budgets.line, budgets.wiggly)])


def penalties() -> Array:
    return each_model(lambda log_lik: log_lik.var(axis=0).sum())


scores = Value(
    "model_scores",
    forms.numbers.of(3).named("flat", "line", "wiggly"),
    lambda: each_model(waic.reference),
    personal=True,
    tolerance=ONE_DECIMAL + 0.02,  # and a variance that divides by one less
    checked="WAIC's elpd for your flat, line and wiggly models, to one decimal.",
)
is_flexible = Claim("the wiggly model has the largest penalty", lambda: penalties().argmax() == 2)


@scores.mistake(NO_PENALTY)
def _():
    """These are the lppds, which favour a flexible model for fitting noise. They have yet to pay
    their penalties."""
    return scores.right + penalties()


@scores.mistake(PENALTY_ADDED)
def _():
    """Each model's penalty has been added to its lppd. It has to lower the score."""
    return scores.right + 2 * penalties()


@scores.mistake(DEVIANCE)
def _():
    """These are −2 times the scores. The question asks for the log scale."""
    return -2 * scores.right


def line_and_flat(score: Score = inference.pointwise_waic) -> tuple[Array, Array]:
    return score(budgets.line), score(budgets.flat)


def is_gain(answer: Array, score: Score) -> bool:
    """Say whether these are the gain by `score` and its error, with either divisor."""
    gains = np.subtract(*line_and_flat(score))
    errors = (np.sqrt(gains.size * gains.var(ddof=ddof)) for ddof in (0, 1))
    return any(near(answer, [gains.sum(), error]) for error in errors)


def verify_gain(answer: Array) -> str | None:
    as_in_r = is_gain(answer, lambda log_lik: log_mean(log_lik) - log_lik.var(axis=0, ddof=1))
    if as_in_r or is_gain(answer, inference.pointwise_waic):
        return None
    which = "standard error" if abs(answer[0] - gain.right.difference) < 0.002 else "difference"
    return f"The {which} is not right to three decimals."


gain = Value(
    "line_gain",
    forms.pair.named("difference", "standard error|se"),
    lambda: inference.score_difference(*line_and_flat()),
    # Dividing by one less raises the error by 1.3%. A tolerance of that size would pass LOO too.
    verify=verify_gain,
    personal=True,
    checked="The line's gain in elpd over the flat model, and its error, to three decimals.",
)


def gain_mistake(name: str) -> Callable[..., Any]:
    """Register a mistake that is recognised whichever divisor its variances have."""
    return lambda wrong: gain.mistake(
        name, when=lambda answer: np.allclose(answer, wrong(), rtol=0.015, atol=0.002)
    )(wrong)


@gain_mistake("Unpaired standard error")
def _():
    """Your difference is right, but you combined the two models' own standard errors, as if they
    had been tested on different households. Take the difference household by household first."""
    line, flat = line_and_flat()
    return gain.right.difference, np.sqrt(line.size * (line.var() + flat.var()))


@gain_mistake("Standard error of the mean for that of the sum")
def _():
    """Your difference is a sum over the households, but your standard error is that of their
    average. A sum gets more variable as terms are added."""
    return gain.right.difference, gain.right.standard_error / len(budgets.table)


@gain_mistake("Spread of one term for that of the sum")
def _():
    """Your second number is the sd of a single household's gain. The difference adds up many such
    gains, and their variances add."""
    return gain.right.difference, np.subtract(*line_and_flat()).std()


@gain_mistake("Difference taken the other way")
def _():
    """You have the flat model's gain over the line. Subtract the other way round."""
    return -gain.right.difference, gain.right.standard_error


@gain_mistake(NO_PENALTY)
def _():
    """You compared the households' lppds. Each household's score includes its own penalty."""
    return inference.score_difference(*line_and_flat(inference.pointwise_lppd))


@gain.mistake("LOO for WAIC", when=lambda answer: is_gain(answer, inference.pointwise_loo))
def _():
    """You compared the leave-one-out scores. They tell much the same story, but the question asks
    for WAIC's."""
    return inference.score_difference(*line_and_flat(inference.pointwise_loo))


def some_poll(rng: Rng) -> Args:
    n = int(rng.integers(30, 90))
    a, b = rng.permutation([rng.integers(2, 4), rng.integers(6, 10)]).tolist()
    return round(n * rng.choice([0.3, 0.35, 0.65, 0.7])), n, a, b


def log_evidence(k: int, n: int, a: float, b: float) -> float:
    """Return the log probability of one ordering of the votes, under a beta prior."""
    return special.betaln(a + k, b + n - k) - special.betaln(a, b)


factor = Function(
    "bayes_factor",
    forms.number,
    lambda k, n, a, b: inference.point_bayes_factor(k, n, 0.5, Beta(a, b)),
    [Part("other polls and priors", some_poll, fixed=[(12, 20, 2, 2)])],
    relative=0.013,  # so that a grid which passes the self-check will do
    checked="The Bayes factor for a dead heat, for other polls and priors.",
)


@factor.mistake(UPSIDE_DOWN)
def _(k, n, a, b):
    """This is the factor in favour of the open model. The dead heat's evidence belongs on top."""
    return np.exp(log_evidence(k, n, a, b)) / 0.5**n


@factor.mistake("Best fit for the evidence")
def _(k, n, a, b):
    """You judge the open model at its best value of `p`, so it can never lose. Its evidence
    averages the likelihood over all that its prior allows."""
    return 0.5**n / ((k / n) ** k * (1 - k / n) ** (n - k))


@factor.mistake("Likelihood at the prior's mean for the evidence")
def _(k, n, a, b):
    """You work out the likelihood at the average `p`. The evidence is the average of the
    likelihoods, which is not the same."""
    return 0.5**n / ((a / (a + b)) ** k * (b / (a + b)) ** (n - k))


@factor.mistake("Evidence averaged over the posterior")
def _(k, n, a, b):
    """You update the open model before you score it, so it predicts data that it has seen.
    Evidence is what a model predicted beforehand."""
    return 0.5**n / np.exp(log_evidence(k, n, a + k, b + n - k))


@factor.mistake("Orderings counted for one model only")
def _(k, n, a, b):
    """Your dead heat gives the probability of one ordering of the votes, and your open model that
    of the count. Both have to predict the same thing."""
    return 0.5**n / (special.comb(n, k) * np.exp(log_evidence(k, n, a, b)))


def poll_factor(a: float = 1) -> float:
    return factor.reference(poll.dole, POLLED, a, a)


tie = Value(
    "tie_probability",
    forms.probability,
    lambda: inference.model_probability(poll.prior_tie, poll_factor()),
    personal=True,
    relative=factor.relative,  # it may rest on a Bayes factor from a grid
    checked="The pundit's posterior probability of a dead heat, to three decimals.",
)
vagueness_helps = Claim(
    "the flat prior flatters the dead heat", lambda: poll_factor() > 2 * poll_factor(NARROW)
)


@tie.mistake("Bayes factor taken for the posterior odds")
def _():
    """This would be right for someone who began with both models equally probable. The Bayes
    factor says how to change the odds, and the pundit's did not start at 1."""
    return inference.model_probability(0.5, poll_factor())


@tie.mistake("Prior probability used as odds")
def _():
    """You multiplied the Bayes factor by {{ poll.prior_tie }}, which is a probability. It
    multiplies odds."""
    odds = poll.prior_tie * poll_factor()
    return odds / (1 + odds)


@tie.mistake("Posterior odds for a probability")
def _():
    """These are the posterior odds: the dead heat against the open model. A probability compares
    it with both together."""
    return tie.right / (1 - tie.right)


@tie.mistake(UPSIDE_DOWN)
def _():
    """You moved the odds the wrong way. The factor that multiplies the odds of a dead heat has the
    dead heat's evidence on top."""
    return inference.model_probability(poll.prior_tie, 1 / poll_factor())


vague = Written(
    "vague_prior",
    rubric=[
        (1, "Reports that the flat prior favours the dead heat more than a narrow prior does."),
        (1, "Explains that a vague prior spreads its predictions over results that did not occur."),
        (
            1,
            "Says that the posterior of p hardly moves, and advises realistic priors or a "
            "report of several.",
        ),
    ],
)


def losses(p: Array, waste: float, shortage: float) -> Array:
    """Return the loss of each order, with a row for each value of `p`."""
    spare = ORDERS - CROWD * np.reshape(p, (-1, 1))
    return np.where(spare > 0, waste * spare, -shortage * spare)


def own_losses() -> Array:
    return losses(badges.draws, WASTE, badges.shortage)


def swapped_losses() -> Array:
    return losses(badges.draws, badges.shortage, WASTE)


expected = Value(
    "expected_losses",
    forms.numbers.of(len(ORDERS)).named(*map(str, ORDERS)),
    lambda: inference.action_losses(own_losses()),
    personal=True,
    tolerance=ONE_DECIMAL,
    checked="The expected loss of each order, to one decimal.",
)


@expected.mistake("Decided at the point estimate")
def _():
    """These are the losses if the share were exactly its posterior mean. That hides the risk of
    running short. Find the loss under each draw first, and average last."""
    return losses(badges.draws.mean(), WASTE, badges.shortage)[0]


@expected.mistake(COSTS_SWAPPED)
def _():
    """You charge the larger cost for badges left over. It belongs to the supporters who go
    without."""
    return swapped_losses().mean(axis=0)


@expected.mistake("Both errors given one cost")
def _():
    """This is the expected number of badges by which each order misses. Too few and too many have
    different costs."""
    return losses(badges.draws, 1, 1).mean(axis=0)


@expected.mistake("Negative amounts counted")
def _():
    """Your loss lets the badges left over, or the supporters without, be negative. Under any one
    draw only one of the two happens, and the other is 0."""
    return (WASTE - badges.shortage) * (ORDERS - CROWD * badges.draws.mean())


worth = Value(
    "census_value",
    forms.number,
    lambda: inference.value_of_information(own_losses()),
    personal=True,
    tolerance=2 * ONE_DECIMAL,  # it may rest on expected losses that were rounded as asked
    checked="What it is worth to learn the share before ordering, to one decimal.",
)


@worth.mistake("Knowledge taken to remove all loss")
def _():
    """This is the expected loss of the best order today. The census would not save all of it,
    since badges still come only in the listed amounts."""
    return expected.right.min()


@worth.mistake("The loss that remains for the saving")
def _():
    """This is the loss that you expect even with the census. Its worth is how much less that is
    than the loss without it."""
    return own_losses().min(axis=1).mean()


@worth.mistake("Compared with the order for the point estimate")
def _():
    """Without the census, you place the order that would be best if the share were exactly its
    mean. Another order has a smaller expected loss, so you overrate the census."""
    order = losses(badges.draws.mean(), WASTE, badges.shortage).argmin()
    extra = expected.right[order] - expected.right.min()
    return worth.right + extra if extra > 3 * worth.tolerance else None


@worth.mistake(COSTS_SWAPPED)
def _():
    """The method is right, but you charge the larger cost for badges left over. It belongs to the
    supporters who go without."""
    return inference.value_of_information(swapped_losses())
