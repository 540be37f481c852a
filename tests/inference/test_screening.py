from fractions import Fraction

import pytest
from hypothesis import given
from pytest import approx

from bayes_ex import inference
from tests.inference.strategies import rates

COVID = 0.05, 0.99, 0.95


def test_covid_figures():
    assert inference.positive_predictive_value(*COVID) == approx(99 / 194)
    assert inference.positive_predictive_value(0.25, 0.99, 0.95) == approx(33 / 38)
    assert inference.expected_counts(*COVID) == approx((495, 5, 475, 9025))
    assert inference.probability_of_positive(*COVID) == approx(0.097)
    assert inference.disease_given_negative(*COVID) == approx(5 / 9030)
    assert inference.disease_given_positives(*COVID) == approx(490.05 / (490.05 + 23.75))
    assert inference.base_rate_for(0.9, 0.99, 0.95) == approx(5 / 16)


def test_fractions_stay_exact():
    exact = [Fraction(str(rate)) for rate in COVID]
    assert inference.positive_predictive_value(*exact) == Fraction(99, 194)


@given(rates, rates, rates)
def test_posteriors_average_back_to_the_base_rate(base_rate, sensitivity, specificity):
    test = base_rate, sensitivity, specificity
    positive = inference.probability_of_positive(*test)
    ill_and_positive = positive * inference.positive_predictive_value(*test)
    ill_and_negative = (1 - positive) * inference.disease_given_negative(*test)
    assert ill_and_positive == approx(base_rate * sensitivity)
    assert ill_and_positive + ill_and_negative == approx(base_rate)


@pytest.mark.parametrize("positives", [0, 1, 3])
@given(rates, rates, rates)
def test_each_positive_multiplies_the_odds(positives, base_rate, sensitivity, specificity):
    odds = base_rate / (1 - base_rate) * (sensitivity / (1 - specificity)) ** positives
    belief = inference.disease_given_positives(base_rate, sensitivity, specificity, positives)
    assert belief == approx(odds / (1 + odds))


@given(rates, rates, rates)
def test_base_rate_for_inverts_the_predictive_value(wanted, sensitivity, specificity):
    base_rate = inference.base_rate_for(wanted, sensitivity, specificity)
    reached = inference.positive_predictive_value(base_rate, sensitivity, specificity)
    assert reached == approx(wanted)


def test_certainty():
    assert inference.positive_predictive_value(0, 0.9, 0.8) == 0
    assert inference.positive_predictive_value(1, 0.9, 0.8) == 1
    assert inference.positive_predictive_value(0.01, 0.9, 1) == 1
    assert inference.disease_given_negative(0.5, 1, 0.8) == 0
    assert inference.base_rate_for(1, 1, 0) == 1
