"""What out-of-fold votes show of a table's wrong labels, and how sure that is.

Votes alone cannot prove that a label is wrong: the class itself may be partly down to chance. So the
fitted noise is believed as far as it accounts for the model's errors. Where it is a small part of them, it
is what any table of overlapping classes shows, and the served probabilities must keep it.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.special import entr, softmax

from softmargin.arrays import Floats, Floats32, Ints
from softmargin.model.member import votes_by_class
from softmargin.noise.fitting import NoiseFitter
from softmargin.noise.likelihood import Budget, Labels, Tick
from softmargin.noise.model import NoiseModel, blocks_of, chances_of_error
from softmargin.noise.objective import Fit

_ROWS_FOR_A_LABELLER, _MOST_GROWTH = 100, 20  # many labellers need more rows than the budget has
_FACTORS = np.array([1, 0.75, 0.5, 0.25, 0])  # of the fitted noise, at which the likelihood is traced
_CHANCE = 0.01  # a share of stray labels that is no evidence of noise

# The fitted share of wrong labels over the balanced error. Clean tables seldom get beyond the first.
_UNBELIEVED, _COUNTED_IN_FULL, _BELIEVED = 0.28, 0.35, 0.45
_ENOUGH_EVIDENCE = 1.5  # nats
_LEAST_SKILL = 10.0  # nats; a blend of a dozen candidates can save nearly so much on shuffled labels
_FULL_CLASS = 20  # rows, below which a class counts for less in the balanced error


@dataclass(frozen=True)
class Diagnosis:
    probabilities: Floats32  # of each row's true class, by its features alone
    noise: NoiseModel  # the best guess, for the suspects and the estimate
    believed: NoiseModel  # the part of it that served probabilities leave out
    noise_range: tuple[float, float]


class _Judged(NamedTuple):
    probabilities: Floats32
    wrong: float  # the expected share of wrong labels
    misses: Floats  # for each class, the rows whose label is not the one to be expected


def diagnose(votes: Floats, labels: Labels, budget: Budget, groups: Ints | None = None) -> Diagnosis:
    """`votes` is (rows, vote columns), and `groups` is as a `Sample` has them."""
    labellers, tick = int(labels.labellers.max()) + 1, budget.tick
    most = budget.rows(labels.classes)
    most = int(np.clip(_ROWS_FOR_A_LABELLER * labellers, most, _MOST_GROWTH * most))
    rows, fitted = labels.thinned(np.arange(len(votes)), most)
    if groups is not None:  # copies of a row are no further evidence
        traits = np.column_stack([fitted.given, fitted.labellers, groups[rows], votes[rows, 0]])
        originals = np.unique(traits, axis=0, return_index=True)[1]
        rows, fitted = rows[originals], fitted.take(originals)
    centre = votes[rows].mean(axis=0)
    spread = np.sqrt(((votes[rows] - centre) ** 2).mean()) + 1e-6
    standard = ((votes - centre) / spread).astype(np.float32)
    fitter = NoiseFitter(votes_by_class(standard[rows].astype(np.float64)), fitted, labellers, tick)

    def with_less_noise(start: Fit, factor: float) -> Fit:
        return fitter.calibrate(start, best.noise.scaled(factor), (1 - factor) * _CHANCE)

    best = fitter.fit()
    profile = [best]
    for factor in _FACTORS[1:]:
        profile.append(with_less_noise(profile[-1], factor))
    losses = np.array([fit.loss for fit in profile])
    evidence = np.maximum.accumulate(losses - losses.min())

    judged = _judge(best, standard, labels, tick)
    sizes = np.bincount(labels.given, minlength=labels.classes)
    balanced_error = np.average(judged.misses / sizes.clip(1), weights=sizes.clip(max=_FULL_CLASS))
    explained = judged.wrong / (balanced_error + 1e-3)
    belief = np.interp(explained, [_UNBELIEVED, _BELIEVED], [0, 1]) * min(evidence[-1] / _ENOUGH_EVIDENCE, 1)
    # The likelihood's 95% bound.
    least = belief * judged.wrong * np.interp(1.96, np.sqrt(2 * evidence), _FACTORS, right=0)

    guess = best
    if explained < _COUNTED_IN_FULL:
        guess = with_less_noise(best, max(explained / _COUNTED_IN_FULL, 0.3))
        judged = _judge(guess, standard, labels, tick)
    low, high = _range(judged, float(least), float(belief))
    shares = fitted.class_sizes() / fitted.weights.sum()
    if (
        fitted.weights.sum() * entr(shares).sum() - best.loss < _LEAST_SKILL
    ):  # the labels could have been shuffled
        low, high = 0.0, max(high, float(1 - shares @ shares))
    return Diagnosis(judged.probabilities, guess.noise, best.noise.scaled(float(belief)), (low, high))


def _judge(fit: Fit, votes: Floats32, labels: Labels, tick: Tick) -> _Judged:
    probabilities = np.empty((len(votes), labels.classes), np.float32)
    wrong, misses = 0.0, np.zeros(labels.classes)
    for rows in blocks_of(*probabilities.shape):
        tick()
        given = labels.given[rows]
        probabilities[rows] = softmax(fit.logits(votes_by_class(votes[rows].astype(np.float64))), axis=1)
        posterior = fit.noise.posterior(probabilities[rows], given, labels.labellers[rows])
        wrong += chances_of_error(posterior, given).sum()
        expected = (probabilities[rows] @ fit.noise.confusion).argmax(axis=1)
        misses += np.bincount(given[expected != given], minlength=labels.classes)
    return _Judged(probabilities, wrong / len(votes), misses)


def _range(judged: _Judged, least: float, belief: float) -> tuple[float, float]:
    """Any error that the noise does not explain may be overlap, or a mistake that follows the features.

    The upper end allows for all of those, and for fewer once the table has shown how its labels go wrong.
    """
    rows = len(judged.probabilities)
    error = judged.misses.sum() / rows
    unexplained = max(error - judged.wrong, 0)
    margin = np.sqrt((error * (1 - error) + 4 / rows) / rows)
    low = least - 0.2 * unexplained - _CHANCE / 2
    high = judged.wrong + (1 - 0.4 * belief) * unexplained + (1 + belief / 2) * margin
    return float(np.clip(low, 0, judged.wrong)), float(min(high, 1))
