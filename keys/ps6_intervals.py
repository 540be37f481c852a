"""Summaries of draws: probabilities, intervals and point estimates."""

from functools import partial

import numpy as np
from scipy import special

from bayes_ex import inference
from bayes_ex.questions import Choice, Claim, Function, Part, Property, Value, Written, forms
from bayes_kit import ps6_numbers as ps6
from bayes_kit.ps6_numbers import BINS, LEEWAY, MIDDLE_MASS, ODDS_MASS, SHARE_BELOW, bakery, globe
from keys import shared
from keys.shared import THREE_DECIMALS, Rng, mean_give_or_take, near, tails

TAILS, INSIDE, ENDS = "equal tails", "a peak inside the range", "draws piled against one end"
EVERY_WINDOW = "a narrowest window that is easy to step over"
MEAN, MEDIAN, MODE = ESTIMATES = "the mean", "the median", "the mode"

worked_hpdi = Claim(
    "the last window of the ten draws is the narrowest, and their last bin the fullest",
    lambda: (
        inference.narrowest_window(ps6.TEN, ps6.WINDOW).high == ps6.TEN[-1]
        and ps6.TEN_COUNTS[-1] > ps6.TEN_COUNTS[:-1].max()
    ),
)


def exact() -> inference.Beta:
    """The posterior that the globe's draws come from. Its own summaries are right answers too."""
    return inference.Beta(1, 1).update(globe.waters, globe.tosses)


# Judging an answer whatever convention it follows


are_quantiles = partial(shared.are_quantiles, leeway=LEEWAY)


def is_pi(interval: np.ndarray, draws: np.ndarray, mass: float) -> bool:
    return are_quantiles(interval, draws, tails(mass))


def verify_pi(interval: np.ndarray, draws: np.ndarray, mass: float) -> str | None:
    if is_pi(interval, draws, mass):
        return None
    below, above = np.mean(draws < interval[0]), np.mean(draws > interval[1])
    return (
        f"It leaves {below:.1%} of the draws below it and {above:.1%} above, "
        f"but each tail should hold {(1 - mass) / 2:.1%}."
    )


def held_by(interval: np.ndarray, draws: np.ndarray) -> int:
    return int(np.sum((interval[0] - 1e-12 <= draws) & (draws <= interval[1] + 1e-12)))


def verify_hpdi(interval: np.ndarray, draws: np.ndarray, mass: float, slack: int = 0) -> str | None:
    """It holds the right count, and no window with as many draws, and `slack` more, is narrower."""
    held, wanted = held_by(interval, draws), mass * len(draws)
    if abs(held - wanted) > LEEWAY + 1e-9:
        complaint = f"It holds {held:,} of the {len(draws):,} draws, and not about {wanted:,.0f}."
    else:
        # An interpolated end reaches part of the way to one more draw.
        reach = min(held + slack + (0 if np.isin(interval, draws).all() else 2), len(draws))
        if interval[1] - interval[0] <= inference.narrowest_window(draws, reach).width + 1e-12:
            return None
        complaint = "It holds the right share of the draws, but so does a narrower interval."
    # Rounding the ends of a right answer can let many draws in or out.
    counts = range(int(np.ceil(wanted - LEEWAY)), min(int(wanted + LEEWAY), len(draws)) + 1)
    rounded = any(near(interval, inference.narrowest_window(draws, count)) for count in counts)
    return None if rounded else complaint


def is_hpdi(interval: np.ndarray, draws: np.ndarray, mass: float) -> bool:
    return not verify_hpdi(interval, draws, mass)


def is_centred_on_mean(interval: np.ndarray, draws: np.ndarray, mass: float) -> bool:
    return near(interval.mean(), draws.mean())


def positions(interval: np.ndarray, draws: np.ndarray) -> np.ndarray:
    """Where the two ends stand among the draws, or nan for an end that is not a draw."""
    return np.array([np.argmax(draws == end) if end in draws else np.nan for end in interval])


def spans_mass(interval: np.ndarray, draws: np.ndarray, mass: float) -> bool:
    """Are the ends a window's length apart, with the draws in the order given?"""
    return bool(abs(np.ptp(positions(interval, draws)) - mass * len(draws)) <= LEEWAY + 1)


def windows(ordered: np.ndarray, mass: float) -> np.ndarray:
    steps = int(mass * len(ordered))
    return np.column_stack([ordered[:-steps], ordered[steps:]])


# Hidden draws, skewed enough that the two kinds of interval never agree


def right_skewed(rng: Rng, shape: float = 2) -> np.ndarray:
    """One draw from each of some hundreds of equal slices of a gamma, so that none is a fluke."""
    size = 2 * int(rng.integers(150, 250)) + 1
    shares = (rng.permutation(size) + rng.uniform(0.1, 0.9, size)) / size
    return special.gammaincinv(shape, shares) * rng.uniform(2, 4) + rng.uniform(-3, 3)


def skewed_case(rng: Rng) -> tuple[np.ndarray, float]:
    return right_skewed(rng), int(rng.integers(55, 86)) / 100


def piled_case(rng: Rng) -> tuple[np.ndarray, float]:
    return right_skewed(rng, shape=0.7) * rng.choice([-1, 1]), int(rng.integers(55, 91)) / 100


_rng = np.random.default_rng(6)
LEFT_SKEWED = -right_skewed(_rng)
PILED_LOW = _rng.permutation(np.linspace(1, 4, 240) ** 3)
MANY = _rng.permutation(np.linspace(1, 4, 1200) ** 3)  # enough to tell a tail of 2.5% from 3%
# Ever closer draws, then a cliff. The narrowest window ends there, between two whole percentiles.
CLIFF = _rng.permutation(np.cumsum(np.r_[np.linspace(1, 0.02, 960), np.ones(41)]) / 10)


# Intervals of defined boundaries


def range_case(rng: Rng) -> tuple[np.ndarray, float, float]:
    draws = right_skewed(rng)
    low, high = np.quantile(draws, [rng.uniform(0.1, 0.25), rng.uniform(0.8, 0.9)]).round(2)
    return draws, float(low), float(high)


probability_between = Function(
    "probability_between",
    forms.probability,
    inference.probability_between,
    [Part("ranges", range_case)],
    tolerance=THREE_DECIMALS,
    checked="Other draws and other boundaries.",
)


@probability_between.mistake("A count for a proportion")
def _(draws, low, high):
    """This is the number of draws in the range, which would double if there were twice as many
    draws. A probability is their share of all the draws."""
    return np.sum((draws > low) & (draws < high))


@probability_between.mistake("Every draw is counted")
def _(draws, low, high):
    """The result is always 1. An array of `True` and `False` has one entry for every draw, so its
    `len` counts them all. So does joining the comparisons with `|`, which every draw passes. Count
    only the draws for which both comparisons are `True`."""
    return len((draws > low) & (draws < high)) / len(draws)


@probability_between.mistake("Adding up the draws in the range")
def _(draws, low, high):
    """The values of the draws in the range were added up. Each should count as 1, however large it
    is."""
    return np.sum(draws[(draws > low) & (draws < high)]) / len(draws)


@probability_between.mistake("Multiplying the two shares")
def _(draws, low, high):
    """Probabilities multiply only for independent events. A draw that is not above `low` is sure to
    be below `high`, so these two are not. Test both conditions on each draw."""
    return np.mean(draws > low) * np.mean(draws < high)


@probability_between.mistake("Averaging the draws in the range")
def _(draws, low, high):
    """This is the average value of the draws in the range. The probability depends on how many of
    them there are, not on how large they are."""
    return np.mean(draws[(draws > low) & (draws < high)])


@probability_between.mistake("The low boundary is ignored")
def _(draws, low, high):
    """This is the share of draws below `high`, which includes those below `low` as well."""
    return np.mean(draws < high)


def ranges() -> list[tuple[float, float]]:
    return [(0, globe.low), (globe.low, globe.high)]


def verify_shares(answer: np.ndarray) -> str | None:
    rights = globe_probabilities.right, [exact().probability_between(*ends) for ends in ranges()]
    if any(near(answer, right) for right in rights):
        return None
    return "These are not the shares of your `globe_draws` in your two ranges."


globe_probabilities = Property(
    "globe_probabilities",
    forms.probabilities.of(2),
    lambda between: [between(globe.draws, *ends) for ends in ranges()],
    verify=verify_shares,
    follows=[probability_between],
    personal=True,
    checked="Both probabilities, to three decimals.",
)


@globe_probabilities.mistake("A count for a proportion")
def _():
    """These are numbers of draws. A probability is their share of all the draws."""
    return np.multiply(globe_probabilities.right, ps6.DRAWS)


@globe_probabilities.mistake("The low boundary is ignored")
def _():
    """The second number is the share below {{ globe.high }}, which includes the draws below
    {{ globe.low }}."""
    return np.cumsum(globe_probabilities.right)


# Intervals of defined mass


def verify_percentile(value: np.ndarray) -> str | None:
    if are_quantiles(value, globe.draws, SHARE_BELOW) or near(value, exact().quantile(SHARE_BELOW)):
        return None
    below = np.mean(globe.draws < value)
    return f"{below:.1%} of the draws lie below this value, and not {SHARE_BELOW:.0%}."


eightieth_percentile = Property(
    "eightieth_percentile",
    forms.probability,
    lambda: inference.quantile(globe.draws, SHARE_BELOW),
    verify=verify_percentile,
    personal=True,
    checked=f"That {SHARE_BELOW:.0%} of the draws lie below it, by any convention for quantiles.",
)


@eightieth_percentile.mistake(
    "A fraction given to np.percentile",
    when=lambda value: are_quantiles(value, globe.draws, SHARE_BELOW / 100),
)
def _():
    """Only {{ SHARE_BELOW }}% of the draws lie below this value. `np.percentile` counts from 0 to
    100, and `np.quantile` from 0 to 1."""
    return inference.quantile(globe.draws, SHARE_BELOW / 100)


@eightieth_percentile.mistake(
    "Counting from the top", when=lambda value: are_quantiles(value, globe.draws, 1 - SHARE_BELOW)
)
def _():
    """{{ SHARE_BELOW:% }} of the draws lie above this value. A percentile counts those below it."""
    return inference.quantile(globe.draws, 1 - SHARE_BELOW)


@eightieth_percentile.mistake("A probability for a boundary")
def _():
    """This is the share of draws below {{ SHARE_BELOW }}. The question runs the other way: the
    share is given, and the boundary is wanted."""
    return inference.probability_between(globe.draws, high=SHARE_BELOW)


percentile_interval = Function(
    "percentile_interval",
    forms.interval,
    inference.percentile_interval,
    [
        Part(
            TAILS, skewed_case, fixed=[(LEFT_SKEWED, 0.9), (PILED_LOW, 0.5), (MANY, 0.95)], weight=3
        )
    ],
    keeps_arguments=1,
    verify=verify_pi,
    checked=f"The share of draws in each tail, within {LEEWAY} draws, for other skewed draws and "
    "masses; and that the draws are left in their order.",
)


@percentile_interval.mistake(
    "Tails not halved",
    when=lambda ends, draws, mass: are_quantiles(ends, draws, [1 - mass, mass]),
)
def _(draws, mass):
    """Each tail holds all that should be left out, so the interval holds too little. The two tails
    share what is left out."""
    return np.quantile(draws, [1 - mass, mass])


@percentile_interval.mistake(
    "Fractions where percentages belong",
    when=lambda ends, draws, mass: are_quantiles(ends, draws, tails(mass) / 100),
)
def _(draws, mass):
    """Both ends lie among the lowest 1% of the draws. `np.percentile` counts from 0 to 100, and
    `np.quantile` from 0 to 1."""
    return np.percentile(draws, tails(mass))


@percentile_interval.mistake(
    "The mass is read as a percentage",
    when=lambda ends, draws, mass: is_pi(ends, draws, mass / 100),
)
def _(draws, mass):
    """The interval holds less than 1% of the draws. `mass` arrives as a fraction: 0.8 is 80%."""
    return np.percentile(draws, [(100 - mass) / 2, (100 + mass) / 2])


@percentile_interval.mistake(
    "The mass is left out instead of kept",
    when=lambda ends, draws, mass: is_pi(ends, draws, 1 - mass),
)
def _(draws, mass):
    """The tails hold `mass` between them here. It is the interval that should hold it."""
    return np.quantile(draws, [mass / 2, 1 - mass / 2])


@percentile_interval.mistake("The HPDI for the PI", when=is_hpdi)
def _(draws, mass):
    """This is the narrowest interval, whose tails are unequal when the draws are skewed. A
    percentile interval leaves the same share on each side."""
    return min(windows(np.sort(draws), mass), key=np.ptp)


@percentile_interval.mistake("Mean ± z standard deviations", when=is_centred_on_mean)
def _(draws, mass):
    """An interval centred on the mean has equal tails only if the posterior is symmetric. The draws
    show where the tails really begin, with no need to assume a normal curve."""
    return mean_give_or_take(draws, mass)


@percentile_interval.mistake("Unsorted draws", when=spans_mass)
def _(draws, mass):
    """The ends were picked by position from draws that are in no order. A position says how many
    draws are smaller only after they have been sorted."""
    cut = int(len(draws) * (1 - mass) / 2)
    return draws[cut], draws[-cut - 1]


@percentile_interval.mistake("Sorting the caller's array", passes=[TAILS])
def _(draws, mass):
    """The interval is right, but the caller's draws come back reordered, which would ruin a later
    look at their sequence. Work on a sorted copy."""
    draws.sort()
    return np.quantile(draws, tails(mass))


def verify_middle(ends: np.ndarray) -> str | None:
    is_exact = near(ends, exact().percentile_interval(MIDDLE_MASS))
    return None if is_exact else verify_pi(ends, globe.draws, MIDDLE_MASS)


middle_80 = Property(
    "middle_80",
    forms.interval,
    lambda interval: interval(globe.draws, MIDDLE_MASS),
    verify=verify_middle,
    follows=[percentile_interval],
    personal=True,
    checked="The share of the draws in each tail, by any convention for quantiles.",
)


@middle_80.mistake(
    "Tails not halved", when=lambda ends: is_pi(ends, globe.draws, 2 * MIDDLE_MASS - 1)
)
def _():
    """This leaves {{ 1 - MIDDLE_MASS:% }} in each tail, so it holds {{ 2 * MIDDLE_MASS - 1:% }}.
    The two tails share what is left out."""
    return inference.percentile_interval(globe.draws, 2 * MIDDLE_MASS - 1)


@middle_80.mistake(
    "The lowest draws for the middle ones",
    when=lambda ends: (
        ends[0] <= globe.draws.min() + THREE_DECIMALS
        and are_quantiles(ends[1], globe.draws, MIDDLE_MASS)
    ),
)
def _():
    """This holds {{ MIDDLE_MASS:% }} of the draws, but all that it leaves out is on one side."""
    return 0, inference.quantile(globe.draws, MIDDLE_MASS)


@middle_80.mistake(
    "A symmetric posterior is assumed",
    when=lambda ends: (
        is_hpdi(ends, globe.draws, MIDDLE_MASS)
        or near(ends, mean_give_or_take(globe.draws, MIDDLE_MASS))
    ),
)
def _():
    """This is the narrowest interval, or the mean give or take some standard deviations. Those have
    equal tails only if the posterior is symmetric, and yours is a little skewed."""
    return inference.hpdi(globe.draws, MIDDLE_MASS)


def is_widest(interval: np.ndarray, draws: np.ndarray, mass: float) -> bool:
    ordered = np.sort(draws)
    if not spans_mass(interval, ordered, mass):
        return False
    steps = int(np.ptp(positions(interval, ordered)))
    return bool(np.ptp(interval) >= np.max(ordered[steps:] - ordered[:-steps]))


def verify_roughly(interval: np.ndarray, draws: np.ndarray, mass: float) -> str | None:
    """A search that only comes close loses the same part for everyone, and no other by chance."""
    return verify_hpdi(interval, draws, mass, slack=LEEWAY)


hpdi = Function(
    "hpdi",
    forms.interval,
    inference.hpdi,
    [
        Part(INSIDE, skewed_case, fixed=[(LEFT_SKEWED, 0.5)], weight=3, verify=verify_roughly),
        Part(EVERY_WINDOW, fixed=[(CLIFF, 0.2)]),
        Part(ENDS, piled_case, fixed=[(PILED_LOW, 0.6), (-PILED_LOW, 0.9)], shared=0, personal=2),
    ],
    keeps_arguments=1,
    verify=verify_hpdi,
    checked=f"That it holds its share of the draws, within {LEEWAY} draws, and that no window with "
    "as many is narrower, for other draws and masses; and that the draws are left in their order.",
)


@hpdi.mistake("The PI for the HPDI", when=is_pi)
def _(draws, mass):
    """This interval has equal tails. When the draws are skewed, sliding it towards the peak makes
    it narrower while it holds just as many."""
    return np.quantile(draws, tails(mass))


@hpdi.mistake("The widest window", when=is_widest)
def _(draws, mass):
    """This is the widest of the windows, where the draws are most thinly spread. High density means
    many draws in little room."""
    return max(windows(np.sort(draws), mass), key=np.ptp)


@hpdi.mistake("A normal interval for the HPDI", when=is_centred_on_mean)
def _(draws, mass):
    """An interval centred on the mean suits a symmetric posterior. In a skewed one the draws are
    densest to one side of the mean."""
    return mean_give_or_take(draws, mass)


@hpdi.mistake("A window's ends read from unsorted draws", when=spans_mass)
def _(draws, mass):
    """These ends lie a window apart among the draws in the order they came. A window's first and
    last draw enclose the others only if they are read from the sorted draws."""
    return min(windows(draws, mass), key=lambda ends: ends[1] - ends[0])


@hpdi.mistake(
    "The last window is never tried",
    when=lambda ends, draws, mass: (
        ends[1] == np.sort(draws)[-2] and is_hpdi(ends, np.sort(draws)[:-1], mass)
    ),
    passes=[INSIDE, EVERY_WINDOW],
)
def _(draws, mass):
    """The search stops one window early. When the draws pile up against the top of their range, the
    narrowest window is the one that ends at the largest draw."""
    return min(windows(np.sort(draws), mass)[:-1], key=np.ptp)


@hpdi.mistake(
    "Only some windows are tried",
    when=lambda ends, draws, mass: abs(held_by(ends, draws) - mass * len(draws)) <= LEEWAY,
    passes=[INSIDE, ENDS],
)
def _(draws, mass):
    """The search comes close, but steps over some of the windows, as a grid of quantiles does.
    Where the density drops sharply, one of those can be much narrower. Start a window at every
    draw."""
    starts = np.linspace(0, 1 - mass, 101)
    return min(np.quantile(draws, [starts, np.minimum(starts + mass, 1)]).T, key=np.ptp)


def is_one_draw_short(interval: np.ndarray, draws: np.ndarray, mass: float) -> bool:
    above = draws[draws > interval[1]]
    return above.size > 0 and is_hpdi(np.array([interval[0], above.min()]), draws, mass)


@hpdi.mistake(
    "One window is measured and another returned", when=is_one_draw_short, passes=[INSIDE]
)
def _(draws, mass):
    """The search finds the narrowest window, but the interval ends one draw before that window
    does. Any count near the right one will do, as long as both steps use the same."""
    ordered = np.sort(draws)
    low, high = min(windows(ordered, mass), key=np.ptp)
    return low, ordered[ordered < high][-1]


@hpdi.mistake("Sorting the caller's array", passes=[INSIDE, EVERY_WINDOW, ENDS])
def _(draws, mass):
    """The interval is right, but the caller's draws come back reordered, which would ruin a later
    look at their sequence. Work on a sorted copy."""
    draws.sort()
    return min(windows(draws, mass), key=np.ptp)


def odds(p: np.ndarray) -> np.ndarray:
    return p / (1 - p)


sea_per_land = Property(
    "sea_per_land",
    forms.interval,
    lambda interval: interval(odds(globe.draws), ODDS_MASS),
    verify=lambda ends: verify_hpdi(ends, odds(globe.draws), ODDS_MASS),
    follows=[hpdi],
    personal=True,
    checked=f"That it is the narrowest interval that holds {ODDS_MASS:.0%} of the draws of sea for "
    "each acre of land, however that count is rounded.",
)


@sea_per_land.mistake(
    "Converting the ends of an HPDI",
    when=lambda ends: ends[0] > 0 and is_hpdi(ends / (1 + ends), globe.draws, ODDS_MASS),
)
def _():
    """You found the HPDI of $p$ and converted its ends. That holds the right mass, but the new
    scale stretches large values more than small ones, so it is no longer the narrowest. Convert
    the draws, and search among those."""
    return odds(np.array(inference.hpdi(globe.draws, ODDS_MASS)))


@sea_per_land.mistake(
    "The PI for the HPDI", when=lambda ends: is_pi(ends, odds(globe.draws), ODDS_MASS)
)
def _():
    """This interval has equal tails. The new quantity is skewed, so sliding the interval towards
    its peak makes it narrower."""
    return inference.percentile_interval(odds(globe.draws), ODDS_MASS)


@sea_per_land.mistake(
    "Land for each acre of sea", when=lambda ends: is_hpdi(ends, odds(1 - globe.draws), ODDS_MASS)
)
def _():
    """This is the land for each acre of sea. A globe that is mostly water must give more than 1."""
    return inference.hpdi(odds(1 - globe.draws), ODDS_MASS)


@sea_per_land.mistake(
    "The draws are not converted", when=lambda ends: is_hpdi(ends, globe.draws, ODDS_MASS)
)
def _():
    """This is the HPDI of $p$, the sea's share of the whole globe. The question compares the sea
    with the land. Work that out for each draw."""
    return inference.hpdi(globe.draws, ODDS_MASS)


@sea_per_land.mistake(
    "Log-odds for odds", when=lambda ends: is_hpdi(ends, np.log(odds(globe.draws)), ODDS_MASS)
)
def _():
    """These are log-odds. Half water gives 1 acre of sea for each acre of land, and not 0."""
    return inference.hpdi(np.log(odds(globe.draws)), ODDS_MASS)


survives_rescaling = Choice(
    "survives_rescaling",
    forms.one_of("PI", "HPDI", "both", "neither").also(
        {"percentile interval": "PI", "highest posterior density interval": "HPDI"}
    ),
    "PI",
    reasons={
        "neither": "The conversion changes every value, but keeps the draws in the same order. Ask "
        "whether either definition needs anything more than that order."
    },
    checked="The option that you chose.",
)


@survives_rescaling.mistake("Density taken to be free of scale")
def _():
    """A change of scale stretches some regions more than others, so it changes where the draws are
    densest. What does it leave as it was?"""
    return "HPDI"


@survives_rescaling.mistake("Equal mass taken for equal ends")
def _():
    """Any interval keeps its mass when its ends are converted, but it need not keep the property
    that singled it out. One definition rests on order, the other on width."""
    return "both"


two_peak_facts = Choice(
    "two_peak_facts",
    forms.some_of("A", "B", "C", "D"),
    ["A", "D"],
    reasons={
        "A": "Ask in which peak each end of an interval with equal tails falls.",
        "B": "A window is one unbroken stretch. Neither peak holds enough by itself, so the window "
        "has to reach both, and takes in whatever lies between.",
        "C": "The mean is a balance point, and there need not be any draws near a balance point.",
        "D": "Picture a level line coming down on the density, and see what rises above it.",
    },
    checked="Which of the four statements you chose.",
)
both_peaks_needed = Claim(
    "the PI has an end in each peak",
    lambda: tails(ps6.PEAKS_MASS)[0] < ps6.LOW_SHARE < ps6.PEAKS_MASS > 1 - ps6.LOW_SHARE,
)


# Point estimates


def fullest_bin(draws: np.ndarray) -> np.ndarray:
    counts, edges = np.histogram(draws, bins=BINS)
    return edges[counts.argmax() :][:2]


def clear_peak(rng: Rng) -> tuple[np.ndarray]:
    """Draws whose fullest bin is neither in doubt nor the first."""
    while True:
        draws = right_skewed(rng)
        counts, _ = np.histogram(draws, bins=BINS)
        if counts.argmax() > 0 and np.diff(np.sort(counts))[-1] >= 3:
            return (draws,)


# A spike and a broader hump: which of them is the mode depends on the number of bins.
SPIKE_AND_HUMP = _rng.permutation(
    np.r_[np.linspace(0, 2, 200), np.linspace(0.22, 0.28, 41), np.linspace(1.22, 1.38, 60)]
)


def estimates(draws: np.ndarray) -> tuple[float, float, float]:
    return draws.mean(), inference.quantile(draws, 0.5), fullest_bin(draws).mean()


def wrong_estimates(answer: np.ndarray, draws: np.ndarray) -> list[str]:
    right = {
        MEAN: near(answer[0], draws.mean()),
        MEDIAN: are_quantiles(answer[1], draws, 0.5),
        MODE: near(answer[2], fullest_bin(draws).mean()),
    }
    return [name for name in right if not right[name]]


def estimate_part(name: str) -> Part:
    def verify(answer: np.ndarray, draws: np.ndarray) -> str | None:
        wrong = wrong_estimates(answer, draws)
        return f"Not right: {' and '.join(wrong)}." if name in wrong else None

    return Part(name, clear_peak, fixed=[(SPIKE_AND_HUMP,)], shared=0, personal=2, verify=verify)


def mode_is_among(candidates):
    return lambda answer, draws: np.isin(answer[2], candidates(draws))


point_estimates = Function(
    "point_estimates",
    forms.numbers.of(3),
    estimates,
    [estimate_part(name) for name in ESTIMATES],
    checked="The mean, the median and the mode of other draws, most of them skewed.",
)


@point_estimates.mistake(
    "A bin's edge for its middle", when=mode_is_among(fullest_bin), passes=[MEAN, MEDIAN]
)
def _(draws):
    """The mode is an edge of the fullest bin. `np.histogram` gives the edges, and the middle of a
    bin lies halfway between two of them."""
    return np.mean(draws), np.median(draws), fullest_bin(draws)[0]


@point_estimates.mistake("The default number of bins", passes=[MEAN, MEDIAN])
def _(draws):
    """The mode comes from 10 bins, which is what `np.histogram` makes unless told otherwise. A mode
    found from draws depends on the bins, and the question asks for {{ BINS }}."""
    counts, edges = np.histogram(draws)
    return np.mean(draws), np.median(draws), edges[counts.argmax() :][:2].mean()


@point_estimates.mistake(
    "A raw draw for the mode", when=mode_is_among(np.asarray), passes=[MEAN, MEDIAN]
)
def _(draws):
    """The mode here is one of the draws. No two of them are equal, so none is the commonest. The
    mode is where they crowd together, which shows only in the bins that group them."""
    values, counts = np.unique(draws, return_counts=True)
    return np.mean(draws), np.median(draws), values[counts.argmax()]


@point_estimates.mistake("The fullest bin's number for its middle", passes=[MEAN, MEDIAN])
def _(draws):
    """The third number says which bin is the fullest. Its edges say where that bin lies."""
    return np.mean(draws), np.median(draws), np.histogram(draws, BINS)[0].argmax()


@point_estimates.mistake("The middle of unsorted draws", passes=[MEAN, MODE])
def _(draws):
    """The median is the draw that happens to stand in the middle of the array. That draw has half
    of the others below it only once they are sorted."""
    return np.mean(draws), draws[len(draws) // 2], fullest_bin(draws).mean()


@point_estimates.mistake(
    "Mean and median swapped",
    when=lambda answer, draws: not wrong_estimates(answer[[1, 0, 2]], draws),
    passes=[MODE],
)
def _(draws):
    """The first two numbers have changed places. The mean is the average of the draws, and the
    median has half of them on each side."""
    return np.median(draws), np.mean(draws), fullest_bin(draws).mean()


# Losses

best_guesses = Choice(
    "best_guesses",
    forms.matching(["absolute", "all-or-nothing", "quadratic"], ["mean", "median", "mode"]).also(
        {"the mean": "mean", "the median": "median", "the mode": "mode", "MAP": "mode"}
    ),
    {"absolute": "median", "all-or-nothing": "mode", "quadratic": "mean"},
    reasons={
        "mean": "The mean is best when a far-off draw pulls harder on the guess than a near one.",
        "median": "The median is best when every draw pulls equally hard, however far off it is.",
        "mode": "The mode is best when only the draws right beside the guess make a difference.",
    },
    checked="The estimate that you gave each loss.",
)


@best_guesses.mistake("The losses of mean and median swapped")
def _():
    """Squaring makes a far-off draw very costly, so it pulls the best guess towards a long tail.
    Which estimate is pulled that way?"""
    return {"absolute": "mean", "all-or-nothing": "mode", "quadratic": "median"}


def cheapest(waste: float, shortage: float, method: str = "inverted_cdf") -> int:
    """One more loaf pays while the chance of selling it, times `shortage`, exceeds its risk."""
    return int(np.quantile(bakery.demand, shortage / (shortage + waste), method=method))


loaves = Value(
    "loaves_to_bake",
    forms.count,
    lambda: cheapest(bakery.waste, bakery.shortage),
    personal=True,
    checked="That no other number of loaves has a smaller expected loss over your draws.",
)
one_best_batch = Claim(
    "one number of loaves is the best, by any convention for quantiles",
    lambda: all(
        cheapest(bakery.waste, bakery.shortage, method) == loaves.right
        for method in ("lower", "higher", "weibull")
    ),
)


@loaves.mistake("Baking for the average day", when=lambda n: abs(n - bakery.demand.mean()) < 1)
def _():
    """This is the mean demand. It would be best under quadratic loss, but the baker's loss is
    lopsided. Work out what each number of loaves costs her on every draw, and then average."""
    return round(bakery.demand.mean())


@loaves.mistake("Both kinds of miss cost the same")
def _():
    """This is the median, which is best when a loaf too many and a loaf too few cost the same. Here
    one costs {{ bakery.waste }} cents and the other {{ bakery.shortage }}."""
    return cheapest(1, 1)


@loaves.mistake("The two costs swapped")
def _():
    """This would be best if a loaf left over were the dearer miss. Running out costs her more, so
    she should lean towards baking too many. Check which way round each subtraction is."""
    return cheapest(bakery.shortage, bakery.waste)


@loaves.mistake("The best guess's position for its value")
def _():
    """This is where the best number stands in a list of guesses that starts at the smallest draw.
    `np.argmin` gives a position, so look up the guess that is there."""
    return loaves.right - bakery.demand.min()


@loaves.mistake("Left-over loaves cost nothing")
def _():
    """This covers the busiest day among the draws, so she would throw loaves away on all the
    others. Each of those costs her {{ bakery.waste }} cents."""
    return bakery.demand.max()


what_to_report = Written(
    "what_to_report",
    rubric=[
        (1, "Says how they differ here: the PI leaves out the peak at 1, and the HPDI holds it."),
        (1, "Chooses either, with a sound reason: density and width, or equal tails and scale."),
        (1, "Would show the whole posterior, because the summaries disagree or hide its shape."),
    ],
)
