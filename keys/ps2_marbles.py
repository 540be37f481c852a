"""The key to problem set 2: counting the ways in which a bag of marbles gives the draws."""

import math

import numpy as np

from bayes_ex import inference
from bayes_ex.questions import Choice, Claim, Function, Part, Value, Written, forms
from bayes_kit.ps2_numbers import (
    BAG,
    BLUE_STREAK,
    BLUES,
    CONJECTURES,
    DRAWS,
    FACTORY,
    NEXT_DRAW,
    RIVAL_DRAWS,
    SHOP,
    SMALL_BAG,
    SMALL_DRAWS,
    WHITES,
    big_bag,
    big_tree,
    box,
    town,
)
from keys.shared import THREE_DECIMALS, Rng

# Slips that run through several questions, and are charged once.
ADDED = "Ways added instead of multiplied"
NOT_REPLACED = "Marbles not put back"
SWAPPED = "Colours swapped"
ORDERINGS = "Every order of the draws counted"
SHARE = "Share of the paths instead of their number"
BLUE_ONLY = "White draws ignored"
FIRST_ONLY = "Only the first draw counted"
LAST_ONLY = "Only the last draw counted"
PRIOR_ADDED = "Prior counts added instead of multiplied"
ZEROS_DROPPED = "Ruled-out conjectures dropped"

BOTH_COLOURS = "draws of both colours"
ONE_COLOUR = "draws of one colour"


# Bags and draws stay small, so that an answer may walk every path of the tree.
def mixed_draws(rng: Rng) -> str:
    """Unequal numbers of the two colours, so that swapping them shows."""
    blues, whites = rng.choice([1, 2, 3], size=2, replace=False)
    return "".join(rng.permutation(["B"] * blues + ["W"] * whites))


def plain_draws(rng: Rng) -> str:
    return str(rng.choice(["B", "W"])) * int(rng.integers(3, 6))


def bag(rng: Rng) -> tuple[int, int]:
    blue, white = rng.choice([2, 3, 4], size=2, replace=False).tolist()
    return blue, blue + white


def prior_counts(rng: Rng) -> np.ndarray:
    return rng.choice(np.arange(2, 30), size=rng.integers(4, 9), replace=False)


all_paths = Value(
    "all_paths",
    forms.count,
    lambda: big_tree.marbles**big_tree.draws,
    personal=True,
    checked="The paths for your bag and your number of draws.",
)


@all_paths.mistake("Branches of the tree added")
def _():
    """This counts {{ big_tree.marbles }} branches for each draw. But every path so far splits
    again at the next draw, so the tree grows much faster than that."""
    return big_tree.marbles * big_tree.draws


@all_paths.mistake(NOT_REPLACED)
def _():
    """You have one marble fewer at each draw. Each marble goes back into the bag, so every draw
    has as many branches as the first."""
    return math.perm(big_tree.marbles, big_tree.draws)


@all_paths.mistake("Marbles and draws exchanged")
def _():
    """This is the tree for {{ big_tree.draws }} marbles and {{ big_tree.marbles }} draws. The
    marbles set how many branches leave each fork, and the draws how many times the tree forks."""
    return big_tree.draws**big_tree.marbles


@all_paths.mistake("Colours counted instead of marbles")
def _():
    """This is the number of sequences of two colours. Marbles of one colour look alike, but each
    has a branch of its own."""
    return 2**big_tree.draws


@all_paths.mistake("Part-finished paths counted")
def _():
    """You added up the marbles in every ring of the tree. A path runs through all the draws, so
    there is one for each marble in the outermost ring."""
    return sum(big_tree.marbles**ring for ring in range(1, big_tree.draws + 1))


bwb = Value(
    "bwb_ways",
    forms.counts.of(CONJECTURES),
    lambda: np.array(inference.ways_table(BAG, DRAWS)),
    checked=f"The ways to draw {DRAWS}, for 0 to {BAG} blue marbles.",
)


@bwb.mistake(ADDED)
def _():
    """You added the choices at each draw. Each way for the first draw can be followed by
    each way for the second, and a bag that cannot give one of the draws has no way at all."""
    return [BLUES * blue + WHITES * (BAG - blue) for blue in range(CONJECTURES)]


@bwb.mistake(NOT_REPLACED)
def _():
    """Your bag loses a marble at each draw. Each one goes back into the bag, so the
    same marble can be drawn twice."""
    return [math.perm(blue, BLUES) * math.perm(BAG - blue, WHITES) for blue in range(CONJECTURES)]


@bwb.mistake(SWAPPED)
def _():
    """These counts have blue and white exchanged. The list starts from the bag with no blue
    marbles, and {{ BLUES }} of the {{ len(DRAWS) }} draws were blue."""
    return bwb.right[::-1]


@bwb.mistake(ORDERINGS)
def _():
    """You count these colours in any order. That leaves the plausibilities as they are,
    but the question asks for the paths that give this one order."""
    return math.comb(len(DRAWS), BLUES) * bwb.right


@bwb.mistake(SHARE)
def _():
    """These are the shares of each tree's paths that survive. The question asks how many do."""
    return bwb.right / BAG ** len(DRAWS)


count_ways = Function(
    "count_ways",
    forms.count,
    inference.count_ways,
    [
        Part(
            BOTH_COLOURS,
            lambda rng: (*bag(rng), mixed_draws(rng)),
            fixed=[(3, 7, "BWBB"), (0, 4, "WBW"), (5, 5, "BBW"), (1, 6, "BWWB")],
        ),
        Part(
            ONE_COLOUR,
            lambda rng: (*bag(rng), plain_draws(rng)),
            fixed=[(3, 5, "BBB"), (2, 6, "WWW"), (4, 4, "BB"), (0, 3, "WW"), (2, 7, "W")],
            shared=0,
        ),
    ],
    checked="Other bags and other draws, with the all-white and all-blue bags among them.",
)


@count_ways.mistake(ADDED)
def _(blue, bag_size, draws):
    """You add the choices at each draw. But every path so far branches again at the next draw,
    and a single impossible draw leaves no path at all."""
    return sum(blue if draw == "B" else bag_size - blue for draw in draws)


@count_ways.mistake(NOT_REPLACED)
def _(blue, bag_size, draws):
    """Your bag loses a marble at each draw. Here every marble goes back, so the bag is the same
    each time."""
    return math.perm(blue, draws.count("B")) * math.perm(bag_size - blue, draws.count("W"))


@count_ways.mistake(SWAPPED)
def _(blue, bag_size, draws):
    """You count the white marbles for a blue draw, and the blue marbles for a white draw."""
    return blue ** draws.count("W") * (bag_size - blue) ** draws.count("B")


@count_ways.mistake(ORDERINGS, passes=[ONE_COLOUR])
def _(blue, bag_size, draws):
    """You multiply by the number of orders in which these colours could have come. That is
    harmless once counts are normalised, but the ways are the paths that give this one order."""
    blues, whites = draws.count("B"), draws.count("W")
    return math.comb(len(draws), blues) * blue**blues * (bag_size - blue) ** whites


@count_ways.mistake(SHARE)
def _(blue, bag_size, draws):
    """This is the probability of the draws: the share of the tree's paths that survive. The
    question asks how many survive."""
    return (blue / bag_size) ** draws.count("B") * (1 - blue / bag_size) ** draws.count("W")


@count_ways.mistake(BLUE_ONLY)
def _(blue, bag_size, draws):
    """Only the blue draws change your count. A white draw is data too, and it can happen in as
    many ways as there are white marbles."""
    return blue ** draws.count("B")


@count_ways.mistake(FIRST_ONLY)
def _(blue, bag_size, draws):
    """Your count stops after one draw. Check that you return it after the loop has finished."""
    return blue if draws[0] == "B" else bag_size - blue


@count_ways.mistake(LAST_ONLY)
def _(blue, bag_size, draws):
    """Each draw replaces your count so far, where it should build on it."""
    return blue if draws[-1] == "B" else bag_size - blue


table = Function(
    "ways_table",
    forms.counts,
    inference.ways_table,
    [
        Part(BOTH_COLOURS, lambda rng: (int(rng.integers(5, 8)), mixed_draws(rng))),
        Part(
            ONE_COLOUR,
            lambda rng: (int(rng.integers(3, 8)), plain_draws(rng)),
            fixed=[(5, "BBB"), (2, "WW"), (4, "WWW"), (6, "B")],
            shared=0,
        ),
    ],
    checked="The whole table, both ends included, for other bags and other draws.",
)


@table.mistake("All-blue bag left out")
def _(bag_size, draws):
    """Your table is one row short: it ends before the bag in which every marble is blue. Remember
    that a Python range stops short of its end."""
    blue = np.arange(bag_size)
    return blue ** draws.count("B") * (bag_size - blue) ** draws.count("W")


@table.mistake("All-white bag left out")
def _(bag_size, draws):
    """Your table is one row short: it starts from one blue marble. A bag with none is a
    conjecture too."""
    blue = np.arange(1, bag_size + 1)
    return blue ** draws.count("B") * (bag_size - blue) ** draws.count("W")


@table.mistake("Both one-colour bags left out")
def _(bag_size, draws):
    """Your table has only the bags that hold both colours. The other two are conjectures as well,
    and it is for the data to rule them out."""
    blue = np.arange(1, bag_size)
    return blue ** draws.count("B") * (bag_size - blue) ** draws.count("W")


@table.mistake(ADDED)
def _(bag_size, draws):
    """In each row you add the choices at each draw. But each way for one draw can be followed by
    each way for the next."""
    blue = np.arange(bag_size + 1)
    return blue * draws.count("B") + (bag_size - blue) * draws.count("W")


@table.mistake(NOT_REPLACED)
def _(bag_size, draws):
    """In each row the bag loses a marble at each draw. Here every marble goes back."""
    blues, whites = draws.count("B"), draws.count("W")
    return [math.perm(n, blues) * math.perm(bag_size - n, whites) for n in range(bag_size + 1)]


@table.mistake(SWAPPED)
def _(bag_size, draws):
    """Your table is upside down, as if blue and white were exchanged. It should start from the
    bag with no blue marbles."""
    blue = np.arange(bag_size + 1)
    return blue ** draws.count("W") * (bag_size - blue) ** draws.count("B")


@table.mistake(ORDERINGS, passes=[ONE_COLOUR])
def _(bag_size, draws):
    """Every row is multiplied by the number of orders in which these colours could have come.
    The ways are the paths that give this one order."""
    blue, blues, whites = np.arange(bag_size + 1), draws.count("B"), draws.count("W")
    return math.comb(len(draws), blues) * blue**blues * (bag_size - blue) ** whites


@table.mistake(SHARE)
def _(bag_size, draws):
    """Each row gives the share of the tree's paths that survive. The question asks how many do."""
    share = np.arange(bag_size + 1) / bag_size
    return share ** draws.count("B") * (1 - share) ** draws.count("W")


@table.mistake(BLUE_ONLY)
def _(bag_size, draws):
    """Only the blue draws change your counts. The white draws are data too."""
    return np.arange(bag_size + 1) ** draws.count("B")


@table.mistake(FIRST_ONLY)
def _(bag_size, draws):
    """Each row holds the ways for the first draw alone. The later draws have to count too."""
    return [blue if draws[0] == "B" else bag_size - blue for blue in range(bag_size + 1)]


@table.mistake(LAST_ONLY)
def _(bag_size, draws):
    """Each row holds the ways for the last draw alone. The earlier draws have to count too."""
    return [blue if draws[-1] == "B" else bag_size - blue for blue in range(bag_size + 1)]


@table.mistake(ZEROS_DROPPED)
def _(bag_size, draws):
    """You leave out the conjectures with no ways. They keep their row, so that each position in
    the table still says how many marbles are blue."""
    blue = np.arange(bag_size + 1)
    ways = blue ** draws.count("B") * (bag_size - blue) ** draws.count("W")
    return ways[ways > 0]


def rivals(holds) -> list[str]:
    """Return the options whose numbers of blue and white draws meet a condition."""
    return [x for x, draws in RIVAL_DRAWS.items() if holds(draws.count("B"), draws.count("W"))]


order = Choice(
    "same_ways",
    forms.some_of(*RIVAL_DRAWS),
    rivals(lambda *counts: counts == (BLUES, WHITES)),
    reasons={
        option: f"{draws} has {draws.count('B')} blue and {draws.count('W')} white, where {DRAWS} "
        f"has {BLUES} and {WHITES}. Each draw is a factor in the count, so the products differ."
        for option, draws in RIVAL_DRAWS.items()
        if sorted(draws) != sorted(DRAWS)
    },
    checked=f"Every sequence with the same table as {DRAWS}, and no other.",
)


@order.mistake("Order taken to matter")
def _():
    """Write out the product for one bag and each sequence. Does a product change when its
    factors are rearranged?"""
    return []


@order.mistake("Same share of blue taken for the same evidence")
def _():
    """More draws with the same share of blue favour the same bag, but more strongly. Each extra
    draw is another factor in the count."""
    return rivals(lambda blues, whites: blues * WHITES == whites * BLUES)


@order.mistake("Mirror image taken for the same table")
def _():
    """Exchanging blue and white gives the same numbers in the opposite order, so they belong to
    other conjectures."""
    return rivals(lambda *counts: sorted(counts) == sorted([BLUES, WHITES]))


# Drawn counts are all different and above 0, and real ones are often neither.
ZEROS_AND_TIES = np.array([3, 0, 4, 4, 0, 1])

update = Function(
    "update_ways",
    forms.counts,
    lambda prior_ways, draw: prior_ways * inference.ways_table(len(prior_ways) - 1, draw),
    [
        Part("a blue draw", lambda rng: (prior_counts(rng), "B"), fixed=[(ZEROS_AND_TIES, "B")]),
        Part("a white draw", lambda rng: (prior_counts(rng), "W"), fixed=[(ZEROS_AND_TIES, "W")]),
    ],
    checked="Other prior counts, for bags of other sizes, after a blue draw and after a white one.",
)


@update.mistake(PRIOR_ADDED)
def _(prior_ways, draw):
    """You add the new ways to the prior counts. Each earlier path can be followed by each new
    way, and a conjecture that was ruled out has to stay ruled out."""
    blue = np.arange(len(prior_ways))
    return prior_ways + (blue if draw == "B" else blue[::-1])


@update.mistake("Prior counts thrown away")
def _(prior_ways, draw):
    """These are the ways for the new draw alone. What was known before it has been lost."""
    blue = np.arange(len(prior_ways))
    return blue if draw == "B" else blue[::-1]


@update.mistake(SWAPPED)
def _(prior_ways, draw):
    """You treat a blue draw as white and a white draw as blue. The first entry is the bag with
    no blue marbles."""
    blue = np.arange(len(prior_ways))
    return prior_ways * (blue[::-1] if draw == "B" else blue)


@update.mistake("One marble too many in the bag", passes=["a blue draw"])
def _(prior_ways, draw):
    """You take the number of conjectures for the size of the bag. The conjectures start from no
    blue marbles, so there are more of them than there are marbles."""
    blue = np.arange(len(prior_ways))
    return prior_ways * (blue if draw == "B" else len(prior_ways) - blue)


@update.mistake("Every draw treated as blue", passes=["a blue draw"])
def _(prior_ways, draw):
    """Your update is the same whichever colour was drawn. After a white draw it is the white
    marbles that count."""
    return prior_ways * np.arange(len(prior_ways))


@update.mistake(SHARE)
def _(prior_ways, draw):
    """You multiply by the probability of the draw. The counts stay in proportion, but they are
    no longer numbers of paths."""
    share = np.linspace(0, 1, len(prior_ways))
    return prior_ways * (share if draw == "B" else 1 - share)


@update.mistake(ZEROS_DROPPED)
def _(prior_ways, draw):
    """You leave out the conjectures with no ways. They keep their place with a count of 0, so
    that each position still stands for the same bag."""
    blue = np.arange(len(prior_ways))
    ways = prior_ways * (blue if draw == "B" else blue[::-1])
    return ways[ways > 0]


factory = Value(
    "factory_ways",
    forms.counts.of(CONJECTURES),
    lambda ways: np.multiply(FACTORY, ways),
    follows=[bwb],
    checked=f"The factory's counts combined with the draws {DRAWS}.",
)


@factory.mistake(PRIOR_ADDED)
def _():
    """You added the factory's counts to the ways. Each bag in the box could have given the draws
    in each of its ways, just as if picking the bag were one more draw."""
    return FACTORY + bwb.right


@factory.mistake("Factory's counts ignored")
def _():
    """These are the ways for the draws alone, as if all the kinds of bag were equally common."""
    return bwb.right


@factory.mistake("The next draw included")
def _():
    """Your method is right, but you used the draws {{ DRAWS + NEXT_DRAW }}. The question leaves
    out the last of them."""
    return np.multiply(FACTORY, inference.ways_table(BAG, DRAWS + NEXT_DRAW))


@factory.mistake(SWAPPED)
def _():
    """You combined the factory's counts with the ways for {{ BLUES }} white and {{ WHITES }}
    blue. The draws were {{ BLUES }} blue and {{ WHITES }} white."""
    return FACTORY * bwb.right[::-1]


@factory.mistake(ORDERINGS)
def _():
    """You count these colours in any order. The ways are the paths that give this one order."""
    return math.comb(len(DRAWS), BLUES) * factory.right


the_shop_wins = Claim(
    "the draws favour one blue marble, and the shop's counts outweigh them",
    lambda: (
        np.argmax(ways := inference.ways_table(SMALL_BAG, SMALL_DRAWS)) == 1
        and np.argmax(np.multiply(SHOP, ways)) != 1
    ),
)

normalise = Function(
    "plausibilities",
    forms.masses,
    lambda ways: inference.normalize(ways),
    [Part("counts", lambda rng: (prior_counts(rng),), fixed=[(np.array([0, 7, 0, 2, 11, 0]),)])],
    tolerance=THREE_DECIMALS,
    checked="Other lists of counts, of other lengths, with zeros among them.",
)


@normalise.mistake("Counts not normalised")
def _(ways):
    """These are still the counts. Plausibilities keep their proportions, but sum to 1."""
    return ways


@normalise.mistake("Divided by the largest count")
def _(ways):
    """This compares each conjecture with the best one, which then looks certain. It is the whole
    list that has to come to 1."""
    return ways / max(ways)


@normalise.mistake("Divided by the number of conjectures")
def _(ways):
    """A plausibility is a conjecture's share of all the ways. How many conjectures there are does
    not tell you how many ways there are."""
    return ways / len(ways)


@normalise.mistake(ZEROS_DROPPED)
def _(ways):
    """You leave out the conjectures with no ways. They keep their place with plausibility 0, so
    that each position still stands for the same bag."""
    return ways[ways > 0] / sum(ways)


@normalise.mistake("Shares stored as whole numbers")
def _(ways):
    """Your shares have been cut down to whole numbers. That happens with `//`, and also when you
    store a fraction in a NumPy array of integers, such as `ways` itself."""
    return ways // sum(ways)


def bags() -> np.ndarray:
    return inference.plausibilities(big_bag.size, big_bag.draws)


def half() -> int:
    return big_bag.size // 2


mostly_blue = Value(
    "mostly_blue",
    forms.probability,
    lambda ways_table, plausibilities: sum(
        plausibilities(np.array(ways_table(big_bag.size, big_bag.draws)))[half() + 1 :]
    ),
    follows=[table, normalise],
    personal=True,
    tolerance=0.003,  # it may be a sum of six plausibilities, each read off to three decimals
    checked="The probability that more than half of your bag is blue.",
)


@mostly_blue.mistake("Exactly half counted as more than half")
def _():
    """You included the bag with {{ big_bag.size // 2 }} blue marbles, which is exactly half."""
    return bags()[half() :].sum()


@mostly_blue.mistake("First bag above half left out")
def _():
    """Your sum starts at {{ big_bag.size // 2 + 2 }} blue marbles. Position 0 of the table is
    the bag with none."""
    return bags()[half() + 2 :].sum()


@mostly_blue.mistake("Best conjecture taken for the whole statement")
def _():
    """This is the plausibility of the single best bag. Several bags are more than half blue, and
    each of them makes the statement true."""
    return bags().max()


@mostly_blue.mistake("Share of blue draws for a probability about the bag")
def _():
    """This is the share of the draws that were blue. It estimates the share of blue marbles, but
    does not say how sure you can be that this share is above a half."""
    return big_bag.draws.count("B") / len(big_bag.draws)


@mostly_blue.mistake("Prior for the posterior")
def _():
    """This is the probability before any draw, when all the conjectures count equally."""
    return half() / (big_bag.size + 1)


@mostly_blue.mistake(SWAPPED)
def _():
    """This is the probability that more than half of the marbles are white."""
    return bags()[: half()].sum()


PARTS = {"parameter": "d", "likelihood": "e", "prior": "a", "posterior": "c"}
names = Choice(
    "bayes_names",
    forms.matching(PARTS, "abcde"),
    PARTS,
    reasons={
        "a": "The factory's numbers say how plausible each bag is before any marble is drawn.",
        "b": "The draws are the data: you saw them, and they are not in doubt.",
        "c": "Those counts combine the factory's word with the draws, and so come after both.",
        "d": "That share is the one thing that you cannot see, and want to learn.",
        "e": "That supposes a conjecture, and says how readily it would give the draws.",
    },
    checked="The letter for each name.",
)


@names.mistake("Likelihood and posterior exchanged")
def _():
    """In everyday speech the two words are alike. Here the likelihood assumes a conjecture and
    asks about the data, while the posterior takes the data and asks about the conjectures."""
    return PARTS | {"likelihood": "c", "posterior": "e"}


@names.mistake("Data taken for the parameter")
def _():
    """The draws are known: you saw them. A parameter is what you cannot see, and use the draws
    to learn about."""
    return PARTS | {"parameter": "b"}


@names.mistake("Prior and likelihood exchanged")
def _():
    """The prior is what you could have written down without drawing a single marble. The
    likelihood depends on what was drawn."""
    return PARTS | {"likelihood": "a", "prior": "e"}


zero_prior = Written(
    "zero_prior",
    rubric=[
        (1, f"Names the bag with {BAG - 1} blue: repeated multiplying outweighs its small prior."),
        (1, "Gives the all-blue bag exactly 0, because a prior count of 0 stays 0 for any data."),
        (1, "Questions the prior or the model, and says what a change (a small prior) would do."),
    ],
)
only_all_blue_is_barred = Claim(
    "the factory makes no all-blue bag, and of the mixed bags the bluest is the rarest",
    lambda: FACTORY[-1] == 0 < FACTORY[-2] < min(FACTORY[1:-2]),
)
streak_wins = Claim(
    "the streak of blue draws leaves that bag nearly all the plausibility",
    lambda: inference.plausibilities(BAG, "B" * BLUE_STREAK, FACTORY)[-2] > 0.95,
)


def box_ways(ways=math.perm) -> list[int]:
    """Count the ways to find what was found, for each number of dead batteries in the box."""
    size = box.size
    return [ways(dead, box.dead) * ways(size - dead, box.working) for dead in range(size + 1)]


rest_work = Value(
    "rest_work",
    forms.probability,
    lambda: inference.normalize(box_ways())[box.dead],
    personal=True,
    checked="The probability that your box has no dead battery left, to three decimals.",
)


@rest_work.mistake("Batteries counted as if they went back")
def _():
    """This is the marbles' count, in which every draw finds the bag as it was. Each battery that
    you test leaves one fewer of its kind for the next test."""
    return inference.normalize(box_ways(pow))[box.dead]


@rest_work.mistake("Share in the sample taken for the truth")
def _():
    """You gave each untested battery the share that worked among those tested. A few tests leave
    that share in doubt. Ask which conjecture makes the statement true, and how plausible it is."""
    return (box.working / (box.working + box.dead)) ** (box.size - box.working - box.dead)


@rest_work.mistake("Likelihood for the posterior")
def _():
    """This is how readily a box with no other dead battery would give your results, in any order.
    It has yet to be weighed against the other conjectures."""
    tested = box.working + box.dead
    return math.comb(box.size - box.dead, box.working) / math.comb(box.size, tested)


@rest_work.mistake("Surviving conjectures taken as equal")
def _():
    """You ruled out the impossible boxes, and shared the plausibility equally among the rest. Some
    of those have many more ways to give your results than others."""
    return 1 / np.count_nonzero(box_ways())


def smallest_fleet(likelihood) -> float:
    """Return the posterior of the smallest possible fleet, given each fleet's likelihood."""
    fleets = range(max(town.seen), town.most + 1)
    return inference.normalize([likelihood(fleet) for fleet in fleets])[0]


trams = Value(
    "no_more_trams",
    forms.probability,
    lambda: smallest_fleet(lambda fleet: fleet ** -len(town.seen)),
    personal=True,
    checked="The probability that the highest number seen is the fleet's size, to three decimals.",
)


@trams.mistake("Ways compared across trees of different sizes")
def _():
    """Every fleet that is large enough has one way to give these numbers. But one path among few
    is more probable than one among many, and here the trees differ in size."""
    return smallest_fleet(lambda fleet: 1)


@trams.mistake("Only the highest tram counted")
def _():
    """You used one sighting. The others rule out no further fleet, but each is another fork in the
    tree, and is less probable in a larger fleet."""
    return smallest_fleet(lambda fleet: 1 / fleet)


@trams.mistake("A tram not allowed to pass twice")
def _():
    """Your fleet loses a tram at each sighting. Unlike a tested battery, a tram can come again."""
    return smallest_fleet(lambda fleet: 1 / math.perm(fleet, len(town.seen)))


@trams.mistake("Largest fleet left out")
def _():
    """Your conjectures end one short of {{ town.most }} trams. A Python range stops before its
    end."""
    return smallest_fleet(lambda fleet: (fleet < town.most) / fleet ** len(town.seen))


@trams.mistake("Impossible fleets kept")
def _():
    """Your sum includes fleets that are too small to have a tram {{ max(town.seen) }}. They have no
    way to give what you saw."""
    sightings = len(town.seen)
    return max(town.seen) ** -sightings / sum(n**-sightings for n in range(1, town.most + 1))


@trams.mistake("Likelihood of one fleet for its posterior")
def _():
    """This is how readily that fleet would give your numbers. It has yet to be weighed against the
    other fleets."""
    return max(town.seen) ** -len(town.seen)
