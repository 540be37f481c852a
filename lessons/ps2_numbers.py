"""The numbers of problem set 2. Its prompts, model answers, key and pictures all use these."""

from typing import Any

from bayes_kit.parameters import Draw, personal

# The bag of the three tables, its draws, and the draw that follows them. The question
# `bwb_ways` is named after the draws.
BAG, DRAWS, NEXT_DRAW = 4, "BWB", "B"
CONJECTURES, BLUES, WHITES = BAG + 1, DRAWS.count("B"), DRAWS.count("W")
RIVAL_DRAWS = {"a": "WBW", "b": "BBW", "c": "BWBBWB", "d": "WBB", "e": "BW"}
FACTORY = [0, 5, 2, 1, 0]
BLUE_STREAK = 30

# The worked examples.
SMALL_BAG, SMALL_BLUE, SMALL_DRAWS = 3, 2, "WWB"
SMALL_WHITE = SMALL_BAG - SMALL_BLUE
SHOP = [0, 1, 5, 0]
EXAMPLE = EXAMPLE_BLUE, EXAMPLE_BAG, EXAMPLE_DRAWS = 2, 5, "WBWW"


def colours(draws: str) -> str:
    return ", ".join("blue" if draw == "B" else "white" for draw in draws)


@personal
def big_tree(draw: Draw) -> dict[str, int]:
    """Your bag holds {{ marbles }} marbles, and you draw {{ draws }} times."""
    marbles, draws = draw.number(5, 14, default=5), draw.number(3, 5, default=4)
    draw.require(marbles > draws)
    return {"marbles": marbles, "draws": draws}


# In these versions, a mistake gives the same value as another, or as the right answer.
@personal(skip=[12, 19, 70, 116, 134, 137, 174, 193, 194])
def big_bag(draw: Draw) -> dict[str, Any]:
    """Your bag holds {{ size }} marbles, and you draw "{{ draws }}"."""
    blues, whites = draw.number(2, 7, default=6), draw.number(2, 5, default=2)
    draw.require(0 < abs(blues - whites) <= 4 and blues + whites <= 10)
    shuffled = "".join(draw.random.permutation(list("B" * blues + "W" * whites)))
    return {
        "size": draw.number(8, 12, step=2, default=10),
        "draws": "BBWBWBBB" if draw.is_default else shuffled,
    }


@personal
def box(draw: Draw) -> dict[str, int]:
    """Your box holds {{ size }} batteries. You test {{ working + dead }} of them.
    Working: {{ working }}. Dead: {{ dead }}."""
    working, dead = draw.number(3, 8, default=4), draw.number(1, 2, default=1)
    untested = draw.number(3, 7, default=5)
    return {"size": working + dead + untested, "working": working, "dead": dead}


# In these versions, a mistake gives the same value as another.
@personal(skip=[56, 111])
def town(draw: Draw) -> dict[str, Any]:
    """Your town has at most {{ most }} trams. The numbers that you see are {{ seen }}."""
    highest = draw.number(4, 6, default=5)
    lower = draw.rows(range(1, highest), draw.number(1, 2, default=2))
    return {"most": draw.number(9, 16, default=12), "seen": [lower[0], highest, *lower[1:]]}
