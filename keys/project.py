"""The key to the project. No model is the right one, so it tests what any sensible one would meet.

bayes_kit.project_facts reads the facts beside the student's code. The held-out votes stay here.
"""

import io
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from bayes_ex import inference
from bayes_ex.questions import (
    Attempt,
    Case,
    Function,
    Part,
    Property,
    Value,
    Verdict,
    Written,
    forms,
)
from bayes_ex.results import Status
from bayes_kit import project_facts as facts
from bayes_kit import project_numbers as project
from keys.pymc_setup import import_pymc
from keys.shared import TWO_DECIMALS, Args, Array, Rng, tails

SECONDS = 5 * 60  # for one cell: a long fit of a model with many unknowns


# A formula's model shares most of its compiled code with these. The rest takes a few seconds.
def compile_usual_models():
    import_pymc()
    import bambi as bmb
    import pandas as pd

    table = pd.DataFrame(np.random.default_rng(0).integers(0, 2, (20, 4)), columns=list("yabc"))
    priors = dict.fromkeys(["Intercept", "common"], bmb.Prior("Normal", mu=0, sigma=1))
    for formula in ("y ~ a", "y ~ a + b + c"):
        model = bmb.Model(formula, table, family="bernoulli", priors=priors)
        model.fit(10, tune=10, chains=2, cores=1, progressbar=False)
    model.prior_predictive(2)


WARM_UP = compile_usual_models

Complaint = Callable[[Any], str | None]


class Open(Property):
    """An answer that is right if its facts meet their form's rules, and `verify`.

    The grader's run may not be the student's, so a person decides where `doubt` returns a sentence.
    `example` gives the facts of one right answer.
    """

    def __init__(
        self,
        name: str,
        form: facts.Facts,
        example: Callable[[], dict[str, Any]],
        verify: Complaint = lambda found: None,
        doubt: Complaint = lambda found: None,
        **rest: Any,
    ) -> None:
        super().__init__(name, form, example, verify=verify, **rest)
        self.doubt = doubt

    def expectation(self, case: Case) -> str:
        return ""

    def judge(
        self, cases: Sequence[Case], attempts: Sequence[Attempt], carried: Mapping[str, Any] = {}
    ) -> Verdict:
        verdict = super().judge(cases, attempts, carried)
        if (found := self._finite(attempts[0])) is None:
            return replace(verdict, got=verdict.got if verdict.status == Status.ERROR else "")
        if verdict.credit and (doubt := self.doubt(found)):
            return Verdict(Status.UNDECIDED, 0, doubt, got=repr(found))
        return verdict if verdict.credit else replace(verdict, got=repr(found))

    def slip(self, name: str, why: str, when: Callable[[Any], Any], code: str, **changed: Any):
        """Register a mistake. Its `code` gives the example's facts, but for those `changed`."""

        def wrong():
            return self.reference() | changed

        wrong.__doc__ = why
        self.mistake(name, when=when, code=code)(wrong)


# The data


def sides() -> tuple[Any, Any, Any]:
    voters = project.sample.table
    ideology = voters["ideology"]
    return voters["dole"], ideology <= project.LIBERAL, ideology >= project.CONSERVATIVE


def shares_in(values: Any, *groups: Any) -> Array:
    return np.array([values[group].mean() for group in groups])


side_shares = Value(
    "side_shares",
    forms.probabilities.of(2),
    lambda: shares_in(*sides()),
    personal=True,
    checked="Dole's share among your liberals and among your conservatives, to three decimals.",
)


@side_shares.mistake("Conditioning the wrong way round")
def _():
    """These are the shares of Dole's voters who are liberal and conservative. The question starts
    from each side, and asks how it voted."""
    dole, *both = sides()
    return [side[dole == 1].mean() for side in both]


@side_shares.mistake("Dividing by all the voters")
def _():
    """These are shares of the whole sample. Each side's votes should be divided by that side's own
    size."""
    dole, *both = sides()
    return [(dole * side).mean() for side in both]


@side_shares.mistake("Counting Clinton's voters")
def _():
    """These are Clinton's shares. In the column `dole`, a 1 is a vote for Dole."""
    return 1 - shares_in(*sides())


# The prior. Its limits leave room for another run's chance, beside those of the self-check.


def verify_prior(found: Any) -> str | None:
    if found["width"] < project.PRIOR_WIDTH - 0.08:
        return "The shares lie close together, so the prior claims to know the result already."
    if found["extreme"] > project.MOST_EXTREME + 0.15:
        return "Too many of the surveys are nearly unanimous."
    return None


prior_shares = Open(
    "prior_shares",
    facts.prior_form,
    lambda: {"size": 500, "largest": 0.95, "width": 0.7, "extreme": 0},
    verify_prior,
    through=facts.prior_facts,
    checked="The number of simulated shares, their spread, and how many are near 0 or 1.",
)
prior_shares.slip(
    "Taking a wide prior on the log-odds for a neutral one",
    "Most of these surveys are nearly unanimous. Log-odds beyond ±4 mean near certainty, so a very "
    "wide prior insists on it. So does a modest slope on a large predictor that is not centred.",
    lambda found: found["extreme"] > project.MOST_EXTREME + 0.15,
    "prior_shares = (1 + np.tanh(np.random.default_rng(1).normal(0, 100, 500) / 2)) / 2",
    extreme=0.97,
)
prior_shares.slip(
    "Averaging over the surveys",
    "This has a share for each voter. Average over the voters, to leave one for each survey.",
    lambda found: found["size"] == project.SAMPLED,
    "prior_shares = np.random.default_rng(1).integers(0, 2, (500, len(voters))).mean(axis=0)",
    size=project.SAMPLED,
)


# The fits


def healthy_fit() -> dict[str, Any]:
    run = {"chains": project.CHAINS, "draws": project.CHAINS * project.DRAWS_EACH}
    doles = project.sample.table["dole"].sum()
    return run | {"r_hat": 1, "ess": 1000, "divergent": 0, "totals": [doles]}


def verify_mixing(found: Any) -> str | None:
    is_stuck = not found["r_hat"] < 1.5
    return "The chains disagree so much that the draws describe no posterior." if is_stuck else None


def doubt_mixing(found: Any) -> str | None:
    if found["r_hat"] <= 1.05 and found["ess"] >= 100 and found["divergent"] <= 0.02:
        return None
    return "In the grader's run the sampler is well short of its limits. Yours may have met them."


def fit_question(name: str, through: Any) -> Open:
    question = Open(
        name,
        facts.fit_form,
        healthy_fit,
        verify_mixing,
        doubt_mixing,
        through=through,
        personal=True,
        checked="That the fit has enough draws, that its data are your own voters, and its R-hat, "
        "effective sample size and divergences.",
    )
    model = name + ' = bmb.Model("dole ~ ideology", {}, family="bernoulli").fit(**{})'
    question.slip(
        "Sampling too briefly",
        "A short run, or a single chain, cannot show whether the sampler has found the posterior.",
        lambda found: found["chains"] < 2 or found["draws"] < project.FEWEST_DRAWS,
        model.format("voters", 'SETTINGS | {"draws": 150, "tune": 100}'),
        draws=300,
    )
    question.slip(
        "Fitting other rows than your own",
        "The votes that this model observed do not add up to those of your voters. Use every row "
        "of `voters`, and mark the votes as observed.",
        lambda found: not facts.is_of_own_voters(found),
        model.format("voters[:40]", "SETTINGS"),
        totals=[17],
    )
    return question


first_fit = fit_question("first_fit", facts.fit_facts)
revised_fit = fit_question("revised_fit", facts.revision_facts)
revised_fit.slip(
    "Handing in the first fit again",
    "These are the draws of your first fit. A revised model has to be sampled afresh.",
    lambda found: found.get("repeats"),
    'first_fit = revised_fit = bmb.Model("dole ~ 1", voters, family="bernoulli").fit(**SETTINGS)',
    repeats=True,
)


def uneven_run(rng: Rng) -> Args:
    """The chains disagree about one entry of the array, and only about that."""
    draws = rng.normal(size=(int(rng.integers(2, 5)), 300, 4))
    draws[0, :, rng.integers(1, 4)] += rng.uniform(1, 1.5)
    return draws, rng.random(draws.shape[:2]) < 0.03


def report(draws: Array, diverging: Array, worst: Any = (np.max, np.min)) -> list[float]:
    unknowns = np.moveaxis(draws, 2, 0)
    r_hats, sizes = ([f(x) for x in unknowns] for f in (inference.rank_rhat, inference.bulk_ess))
    return [worst[0](r_hats), worst[1](sizes), diverging.sum()]


def is_report(answer: Array, *run: Any) -> bool:
    """A summary may have rounded R-hat to two decimals, and the ESS to a whole number."""
    return bool((abs(answer - report(*run)) <= [0.006, 1 + 0.01 * answer[1], 0]).all())


sampler_report = Function(
    "sampler_report",
    forms.numbers.of(3),
    lambda draws, diverging: report(draws, diverging),
    [Part("other runs", uneven_run, shared=1, personal=1)],
    through=facts.on_run,
    verify=lambda *given: None if is_report(*given) else "One of the three numbers is wrong.",
    checked="Made-up fits with other numbers of chains, a variable that is an array, and a fault.",
)


def report_cell(r_hat: str, ess: str, divergences: str = "sum") -> str:
    return (
        "def sampler_report(fit):\n    table = az.summary(fit, round_to=3)\n"
        f'    count = fit.sample_stats["diverging"].values.{divergences}()\n'
        f'    return table["r_hat"].{r_hat}(), table["ess_bulk"].{ess}(), count'
    )


@sampler_report.mistake(
    "Averaging the diagnostics",
    when=lambda answer, *run: is_report(answer, *run, (np.mean, np.mean)),
    code=report_cell("mean", "mean"),
)
def _(draws, diverging):
    """An average lets many good rows hide a bad one. A run is only as good as its worst unknown."""
    return report(draws, diverging, (np.mean, np.mean))


@sampler_report.mistake(
    "Taking the largest ESS for the worst",
    when=lambda answer, *run: is_report(answer, *run, (np.max, np.max)),
    code=report_cell("max", "max"),
)
def _(draws, diverging):
    """A high R-hat is bad, but a high effective sample size is good."""
    return report(draws, diverging, (np.max, np.max))


# The criticism

replicates = Open(
    "replicates",
    facts.replicate_form,
    lambda: {"surveys": 2000, "binary": True, "share_off": 0, "separation": 0.3},
    through=facts.replicate_facts,
    checked="That these are simulated votes for each of your voters, from a fitted model.",
)
replicates.slip(
    "Giving probabilities for simulated votes",
    "These are chances. A real survey also holds the luck of each vote, so replicates without it "
    "vary too little, and make any model look wrong.",
    lambda found: not found["binary"],
    "replicates = np.random.default_rng(1).beta(4, 6, (500, len(voters)))",
    binary=False,
)
replicates.slip(
    "Simulating without regard to the voter",
    "Dole's actual voters are no likelier than the rest to choose him in these surveys. They may "
    "come from the prior or a model without ideology, or the columns may be in another order.",
    lambda found: abs(found["separation"]) <= 0.05,
    "replicates = np.random.default_rng(1).binomial(1, 0.4, (500, len(voters)))",
    separation=0,
)


def surveys(rng: Rng) -> Args:
    group = rng.permutation(np.arange(20) < 8)
    votes = np.where(group, np.cumsum(group) <= rng.integers(3, 5), 1).astype(int)
    return rng.binomial(1, 0.3, (200, 20)), votes, group


tail_share = Function(
    "tail_share",
    forms.probability,
    lambda simulated, votes, group: np.mean(simulated[:, group].sum(axis=1) >= votes[group].sum()),
    [Part("other surveys", surveys)],
    checked="Other simulated surveys, votes and groups.",
)


@tail_share.mistake("Leaving out the ties")
def _(simulated, votes, group):
    """Surveys with exactly the observed count were not counted. With whole numbers, ties are
    common, and "at least" includes them."""
    return np.mean(simulated[:, group].sum(axis=1) > votes[group].sum())


@tail_share.mistake("Ignoring the group")
def _(simulated, votes, group):
    """This counts the votes of everyone. A model with an intercept nearly always gets that total
    right, so its faults show only within groups."""
    return np.mean(simulated.sum(axis=1) >= votes.sum())


@tail_share.mistake("Taking the lower tail")
def _(simulated, votes, group):
    """This is the share of surveys with at most the observed count."""
    return np.mean(simulated[:, group].sum(axis=1) <= votes[group].sum())


# The predictions

chances = Open(
    "chances",
    facts.chance_form,
    lambda: (
        {"in_range": 1, "binary": 0, "rows": 2000, "explained": 1}
        | {"share_off": 0, "separation": 0.3, "shift": 0}
    ),
    through=facts.chance_facts,
    checked="That its rows follow the draws of `revised_fit`, that it fits your own voters on "
    "average, and that a voter's chances do not depend on the rest of the table.",
)


def chances_cell(result: str) -> str:
    return (
        "def chances(table):\n    from scipy.special import expit\n"
        "    a, b = (revised_fit.posterior[name].values.reshape(-1, 1) "
        'for name in ("Intercept", "ideology"))\n'
        f'    x = table["ideology"].values\n    return {result}'
    )


chances.slip(
    "Scaling new voters by their own mean",
    "The same voter gets other chances in another table. If the predictors were centred or scaled, "
    "treat new rows with the mean and sd of the data that the model was fitted to.",
    lambda found: found["in_range"] and found["explained"] > 0.5 and found["shift"] >= 0.02,
    chances_cell("expit(b * (x - x.mean()))"),
    shift=0.4,
)
chances.slip(
    "Giving log-odds for probabilities",
    "Some of these lie outside 0 to 1. The linear part of the model gives log-odds, which still "
    "have to be turned into probabilities.",
    lambda found: not found["in_range"],
    chances_cell("a + b * x"),
    in_range=False,
)
chances.slip(
    "Predicting from one best guess",
    "There is a single row, so the uncertainty about the unknowns is gone. Keep one for each draw.",
    lambda found: found["rows"] == 1,
    chances_cell("expit(a.mean() + b.mean() * x)"),
    rows=1,
    explained=0,
)
chances.slip(
    "Forecasting Clinton",
    "These are lowest for the people who chose Dole, so they are the chances of a vote for "
    "Clinton. Check the sign of the log-odds.",
    lambda found: found["in_range"] and found["separation"] <= -0.05,
    chances_cell("expit(-a - b * x)"),
    separation=-0.3,
)

HELD_OUT = io.BytesIO(__loader__.get_data(Path(__file__).with_name("new_votes.csv")))
NEW_VOTES = np.loadtxt(HELD_OUT, skiprows=1)


def brier(forecasts: Any) -> float:
    return np.mean((forecasts - NEW_VOTES) ** 2)


BASELINE = brier(NEW_VOTES.mean())
BY_IDEOLOGY = (project.NEW_VOTERS["ideology"].to_numpy() - 1) / 8  # crude, but good enough


def verify_forecasts(found: Any) -> str | None:
    if (score := brier(found["forecasts"])) <= (1 - project.GAIN) * BASELINE:
        return None
    return (
        f"The Brier score is {score:.3f}, which is not {project.GAIN:.0%} below the baseline's "
        f"{BASELINE:.3f}."
    )


def doubt_forecasts(found: Any) -> str | None:
    """The survey is public. A model that is fitted to these very votes still scores 0.09."""
    is_uncanny = brier(found["forecasts"]) < 0.08
    return "They score better than a model can, as if the votes were known." if is_uncanny else None


forecasts = Open(
    "forecasts",
    facts.forecast_form,
    lambda: {"forecasts": BY_IDEOLOGY, "off_chances": 0},
    verify_forecasts,
    doubt_forecasts,
    through=facts.forecast_facts,
    held_out=True,
    checked="That they are the means of your `chances`, and their Brier score on the actual votes.",
)
forecasts.slip(
    "Calling each vote",
    "Each forecast is 0 or 1, which claims certainty. Give the probability, and let a close case "
    "look close.",
    lambda found: not (found["forecasts"] % 1).any(),
    'forecasts = new_voters["ideology"] > 4',
    forecasts=BY_IDEOLOGY.round(),
)
forecasts.slip(
    "Forecasting Clinton",
    "These do worse than the baseline, and one minus them would do well. They are the chances of a "
    "vote for Clinton.",
    lambda found: brier(1 - found["forecasts"]) <= (1 - project.GAIN) * BASELINE,
    'forecasts = 1 - (new_voters["ideology"] - 1) / 8',
    forecasts=1 - BY_IDEOLOGY,
)


def gap_error(found: Any, mass: float = project.MASS, sign: int = 1) -> float:
    """Return how far the three numbers are from those of the draws, by either interval."""
    gaps = sign * (found["chances"][:, 1] - found["chances"][:, 0])
    reported = [found["mean"], found["low"], found["high"]]
    intervals = inference.percentile_interval(gaps, mass), inference.hpdi(gaps, mass)
    return min(np.abs(np.subtract([gaps.mean(), *ends], reported)).max() for ends in intervals)


def is_gap(found: Any, **how: Any) -> bool:
    return gap_error(found, **how) <= TWO_DECIMALS


def verify_gap(found: Any) -> str | None:
    """Numbers that were typed in from another run differ by chance, and are left to a person."""
    by_chance = TWO_DECIMALS + 0.5 * np.diff(found["chances"]).std()
    if is_gap(found) or (gap_error(found) <= by_chance and gap_error(found, 0.95) > 1e-6):
        return None
    return "These are not the mean and the interval of the difference that your `chances` gives."


EXAMPLE_CHANCES = np.random.default_rng(0).beta([4, 12], [16, 8], (2000, 2))


def summarised(mass: float = project.MASS, sign: int = 1) -> dict[str, Any]:
    gaps = sign * np.diff(EXAMPLE_CHANCES).ravel()
    low, high = inference.percentile_interval(gaps, mass)
    return {"mean": gaps.mean(), "low": low, "high": high, "chances": EXAMPLE_CHANCES}


gap = Open(
    "gap",
    facts.gap_form,
    summarised,
    verify_gap,
    lambda found: (
        None if is_gap(found) else "It is near your draws' values, as if from another run."
    ),
    through=facts.gap_facts,
    checked="That the mean and the interval follow from your own `chances`, to two decimals.",
)
GAP_CELL = (
    "gaps = {}np.diff(chances(two_voters)).ravel()\ngap = gaps.mean(), *np.quantile(gaps, {})"
)
gap.slip(
    "Subtracting the wrong way round",
    "This is the first voter's chance less the second's, so every sign is turned.",
    lambda found: is_gap(found, sign=-1),
    GAP_CELL.format("-", tails(project.MASS).tolist()),
    **summarised(sign=-1),
)
gap.slip(
    "Giving a 95% interval",
    "This interval holds 95% of the draws. The question asks for another share.",
    lambda found: is_gap(found, mass=0.95),
    GAP_CELL.format("", [0.025, 0.975]),
    **summarised(0.95),
)


model_and_priors = Written(
    "model_and_priors",
    rubric=[
        (1, "States a likelihood, the predictors and every prior, as the code has them."),
        (1, "Says what the priors mean for probabilities, and what the prior simulation showed."),
    ],
)
criticism = Written(
    "criticism",
    rubric=[
        (1, "Compares the data with the replicates in a named group, with a number or a picture."),
        (1, "Proposes one revision, for a reason from that check or from the subject."),
    ],
)
final_report = Written(
    "final_report",
    rubric=[
        (1, "Answers the question in plain words, with the estimate and interval of `gap`."),
        (1, "Says how the sampler was checked, and what the revision did or did not change."),
        (1, "Names a real limit of the data or the model, and does not read the gap as a cause."),
    ],
)
