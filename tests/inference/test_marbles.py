from itertools import product

import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

from bayes_ex.inference import count_ways, plausibilities, ways_table


def test_four_marbles():
    assert ways_table(4, "BWB") == [0, 3, 8, 9, 0]
    assert ways_table(4, "BWBB") == [0, 3, 16, 27, 0]
    assert plausibilities(4, "BWB") == approx([0, 0.15, 0.40, 0.45, 0])


@given(st.integers(0, 3), st.integers(0, 3), st.text("BW", max_size=4))
def test_ways_match_walking_every_path(blue, white, draws):
    paths = product("B" * blue + "W" * white, repeat=len(draws))
    assert count_ways(blue, blue + white, draws) == sum(path == tuple(draws) for path in paths)


@given(st.integers(2, 8), st.text("BW", max_size=9), st.text("BW", max_size=9))
def test_old_ways_are_the_prior_for_new_draws(bag_size, old, new):
    stepwise = plausibilities(bag_size, new, prior=ways_table(bag_size, old))
    assert stepwise == approx(plausibilities(bag_size, sorted(old + new)))


def test_counts_outgrow_floats_and_numpy_integers():
    assert count_ways(np.int64(3), np.int64(4), "B" * 1000) == 3**1000
    assert plausibilities(4, "B" * 2000, prior=[1, 1, 0, 0, 0]) == approx([0, 1, 0, 0, 0])


def test_draws_can_be_read_only_once():
    assert ways_table(4, iter("BWB")) == [0, 3, 8, 9, 0]
