import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

from bayes_ex.inference import evidence, log_update, normalize, sequential_posteriors, update
from tests.inference.strategies import weights

observations = st.lists(weights(4), min_size=1, max_size=6)


@given(weights(4), weights(4))
def test_posterior_is_bayes_theorem(prior, likelihood):
    posterior = update(prior, likelihood)
    assert posterior.sum() == approx(1)
    assert posterior * evidence(prior, likelihood) == approx(prior / prior.sum() * likelihood)


@given(weights(4), weights(4), st.sampled_from([1e-300, 0.5, 7, 1e300]))
def test_scale_does_not_matter(prior, likelihood, scale):
    assert update(prior * scale, likelihood * scale) == approx(update(prior, likelihood))
    assert evidence(prior * scale, likelihood) == approx(evidence(prior, likelihood))


@given(weights(4), observations)
def test_one_at_a_time_equals_all_at_once(prior, likelihoods):
    belief = prior
    for likelihood, posterior in zip(
        likelihoods, sequential_posteriors(prior, likelihoods), strict=True
    ):
        belief = update(belief, likelihood)
        assert posterior == approx(belief)
    assert belief == approx(update(prior, np.prod(likelihoods, axis=0)))


@given(weights(4), observations, st.data())
def test_order_does_not_matter(prior, likelihoods, data):
    shuffled = data.draw(st.permutations(likelihoods))
    last = sequential_posteriors(prior, likelihoods)[-1]
    assert sequential_posteriors(prior, shuffled)[-1] == approx(last)


def test_later_data_revive_a_hypothesis_that_had_rounded_to_zero():
    likelihoods = [[1e-200, 1]] * 2 + [[1, 1e-200]] * 2
    assert sequential_posteriors([1, 3], likelihoods)[-1] == approx([0.25, 0.75])


def test_extreme_magnitudes():
    assert normalize([1e308, 1e308]) == approx([0.5, 0.5])
    assert log_update([1, 3, 0], [-1e6, -1e6, 0]) == approx([0.25, 0.75, 0])


def test_a_table_of_hypotheses_keeps_its_shape():
    assert update(np.ones((2, 2)), [[0, 1], [1, 2]]) == approx(np.array([[0, 1], [1, 2]]) / 4)
