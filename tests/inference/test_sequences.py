from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given

from bayes_ex.inference import count_switches, longest_run, run_lengths, running_counts
from tests.inference.strategies import tosses

WATERS = [1, 0, 1, 1, 1, 0, 1, 0, 1]


@pytest.mark.parametrize(
    "globe", ["WLWWWLWLW", "W L W W W L W L W", list("WLWWWLWLW"), WATERS, np.array(WATERS) == 1]
)
def test_the_globe(globe):
    assert running_counts(globe)[-1] == (6, 9)
    assert run_lengths(globe) == [1, 1, 3, 1, 1, 1, 1]
    assert count_switches(globe) == 6
    assert longest_run(globe) == 3


@given(tosses)
def test_summaries_match_their_definitions(text):
    lengths = range(len(text) + 1)
    assert running_counts(text) == [(text[:n].count("W"), n) for n in lengths[1:]]
    assert count_switches(text) == sum(a != b for a, b in pairwise(text))
    assert longest_run(text) == max(n for n in lengths if "W" * n in text or "L" * n in text)
