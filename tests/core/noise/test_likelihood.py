import numpy as np
import pytest
from scipy.optimize import approx_fprime
from scipy.special import softmax

from softmargin.noise.likelihood import CHECKED, Labels, log_loss
from softmargin.noise.model import NoiseModel, chances_of_error


def draw(classes, rows=30):
    random = np.random.default_rng(classes)
    given, labellers = random.integers(classes, size=rows), random.integers(CHECKED, 3, rows)
    labels = Labels(given, labellers, random.random(rows), classes).take(np.arange(rows))
    confusion = random.dirichlet(np.ones(classes), classes)
    return labels, [random.normal(size=(rows, classes)), random.random(classes), confusion, random.random(3)]


def transitions(confusion, slip):
    """(true class, label), as a product of the two steps."""
    classes = len(confusion)
    return confusion @ np.where(np.eye(classes), 1 - slip, slip / (classes - 1))


@pytest.mark.parametrize("classes", [2, 5])
def test_the_loss_is_that_of_a_chain_of_transitions(classes):
    labels, (logits, floor, confusion, slips) = draw(classes)
    true = (softmax(logits, axis=1) + floor) / (1 + floor.sum())
    chances = [
        (own if who == CHECKED else own @ transitions(confusion, slips[who]))[label]
        for own, who, label in zip(true, labels.labellers, labels.given, strict=True)
    ]
    loss, _ = log_loss(labels, logits, floor, confusion, slips)
    assert loss == pytest.approx(-labels.weights @ np.log(chances))


@pytest.mark.parametrize("classes", [2, 5])
@pytest.mark.parametrize(("place", "name"), list(enumerate(["logits", "floor", "confusion", "slips"])))
def test_the_slopes_match_finite_differences(classes, place, name):
    labels, point = draw(classes)

    def loss_and_slopes(flat):
        moved = [part.copy() for part in point]
        moved[place] = flat.reshape(point[place].shape).copy()
        return log_loss(labels, *moved)

    start = point[place].ravel()
    expected = approx_fprime(start, lambda flat: loss_and_slopes(flat)[0], 1e-6)
    np.testing.assert_allclose(getattr(loss_and_slopes(start)[1], name).ravel(), expected, atol=1e-4)


def test_the_posterior_follows_bayes_rule():
    labels, (logits, _, confusion, slips) = draw(4)
    prior, who = softmax(logits, axis=1).astype(np.float32), labels.labellers.clip(0)
    joint = prior * [transitions(confusion, slips[j])[:, y] for j, y in zip(who, labels.given, strict=True)]
    posterior = NoiseModel(confusion, slips).posterior(prior, labels.given, who)
    np.testing.assert_allclose(posterior, joint / joint.sum(axis=1, keepdims=True), rtol=1e-5)
    own = posterior[np.arange(len(who)), labels.given]
    np.testing.assert_allclose(chances_of_error(posterior, labels.given), 1 - own, atol=1e-6)


def test_thinning_keeps_small_classes_whole_and_every_share():
    given = np.repeat([0, 1, 3], [9000, 950, 50])
    labels = Labels(given, np.zeros(len(given), int), np.ones(len(given)), 4)
    rows, thinned = labels.thinned(np.arange(len(given)), 1000)
    assert np.bincount(given[rows]).tolist() == [475, 475, 0, 50]
    np.testing.assert_allclose(thinned.class_sizes(), [900, 95, 0, 5])
