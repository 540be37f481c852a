from decimal import Decimal
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest

from bayes_ex.kit import forms
from bayes_ex.kit.forms import Unreadable


@pytest.mark.parametrize(
    "value",
    [
        0.25,
        np.float32(0.25),
        Fraction(1, 4),
        Decimal("0.25"),
        np.array(0.25),
        [0.25],
        np.array([[0.25]]),
        pd.Series([0.25]),
    ],
)
def test_a_number_however_it_is_held(value):
    answer = forms.probability.read(value)
    assert (answer.shape, answer) == ((), 0.25)


@pytest.mark.parametrize(
    "value",
    [
        [1, 2],
        (1.0, Fraction(2)),
        range(1, 3),
        pd.Series([1, 2], index=[5, 9]),
        [[1], [2]],
        (np.array([1]), 2),
        np.array([1, Fraction(2)]),
    ],
)
def test_numbers_however_they_are_held(value):
    assert forms.pair.read(value).tolist() == [1, 2]


@pytest.mark.parametrize(
    ("form", "value", "cause"),
    [
        (forms.number, None, "None"),
        (forms.number, "0.5", "text"),
        (forms.number, [1, 2], "has 2 numbers"),
        (forms.number, 1j, "not a number"),
        (forms.number, 10**400, "not a number"),
        (forms.numbers, ["1", "2"], "text"),
        (forms.numbers, np.array(["1", "2"]), "text"),
        (forms.numbers, [], "empty"),
        (forms.numbers, {1, 2}, "not a list"),
        (forms.interval, 0.5, "single number"),
        (forms.masses.of(3), [0.5, 0.5], "instead of 3"),
        (forms.one_of("a", "b"), ["a", "b"], "one of"),
        (forms.some_of("a", "b"), ["a", "z"], "any of"),
        (forms.some_of("a", "b"), {"a": True, "b": False}, "dictionary"),
        (forms.matching(["x", "y"], "ab"), {"x": "a"}, "dictionary"),
    ],
)
def test_what_cannot_be_read_says_why(form, value, cause):
    with pytest.raises(Unreadable, match=cause):
        form.read(value)


def test_choices_ignore_case_and_order():
    assert forms.one_of("a", "b").read(" (B) ") == "b"
    assert forms.one_of("yes", "no").read(False) == "no"
    assert forms.some_of("a", "b", "c").read("C, a") == forms.some_of("a", "b", "c").read(
        {"a", "c"}
    )


@pytest.mark.parametrize("options", [("-1", "1", ".1"), ("A", "A-"), ("n", "N"), ("-", "+", "_")])
def test_options_that_look_alike_stay_apart(options):
    assert tuple(map(forms.one_of(*options).read, options)) == options


def test_a_choice_given_as_a_number_or_a_truth_value():
    assert forms.one_of("-1", "1").read(1) == "1"
    assert forms.one_of("true", "false").read(False) == "false"


def test_weights_need_not_sum_to_one():
    assert forms.weights.read([2, 6]).tolist() == [0.25, 0.75]
    assert "sum to 1" in forms.masses.flaw(forms.masses.read([2, 6]))
