"""Inputs that the property tests share."""

import numpy as np
from hypothesis import strategies as st

rates = st.floats(0.001, 0.999)
masses = st.floats(0.01, 0.99)
shapes = st.floats(0.2, 200)
peaked_shapes = st.floats(1.5, 200)
seeds = st.integers(0, 2**32)
tosses = st.text("WL", max_size=30)
samples = st.lists(st.floats(-100, 100) | st.integers(-3, 3), min_size=1, max_size=30).map(np.array)


@st.composite
def binomial_data(draw, least=0, most=200):
    trials = draw(st.integers(least, most))
    return draw(st.integers(0, trials)), trials


def weights(size):
    return st.lists(st.floats(0.001, 1000), min_size=size, max_size=size).map(np.array)


@st.composite
def counted_grids(draw):
    """Uneven grid points in any order, each with a whole-number weight, some of them 0."""
    grid = draw(st.lists(st.integers(-20, 20), min_size=1, max_size=9, unique=True))
    counts = st.lists(st.integers(0, 6), min_size=len(grid), max_size=len(grid)).filter(any)
    return np.array(grid) / 8, np.array(draw(counts))
