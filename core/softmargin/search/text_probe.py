"""Tells, by quick fits, whether text says nothing of the labels, or far more than the other columns."""

from dataclasses import replace

import numpy as np

from softmargin.encoded import Encoded
from softmargin.learners.kind import FitContext
from softmargin.learners.linear.learner import LinearLearner
from softmargin.learners.sample import Sample

_FEWEST_ROWS, _MOST_ROWS = 200, 3000
_LEAST_EXPLAINED = 0.1
_LEAD = 5
_STANDARD_ERRORS = 2.0
_MOST_ROWS_FOR_IDLE = 5000  # a larger table could make use of a signal too faint for the probe


def rests_on_text(sample: Sample) -> bool:
    if not sample.rows.sparse or not len(sample.levels):
        return bool(sample.rows.sparse)
    if len(sample) < _FEWEST_ROWS:
        return False
    some = _shuffled(sample, _MOST_ROWS)
    return _explained(_texts_alone(some)) > max(_LEAST_EXPLAINED, _LEAD * _explained(_without_texts(some)))


def without_idle_texts(sample: Sample) -> Sample:
    """Words that foretell the labels no better than chance would only give the trees noise to split on."""
    if not (sample.rows.sparse and len(sample.levels) and _FEWEST_ROWS <= len(sample) <= _MOST_ROWS_FOR_IDLE):
        return sample
    by_chance = 1 / (len(sample) // 3 * (sample.classes - 1))
    is_idle = _explained(_texts_alone(_shuffled(sample, len(sample)))) < _STANDARD_ERRORS**2 * by_chance
    return _without_texts(sample) if is_idle else sample


def _shuffled(sample: Sample, most: int) -> Sample:
    return sample[np.random.default_rng(0).permutation(len(sample))[:most]]


def _texts_alone(sample: Sample) -> Sample:
    return replace(
        sample, rows=Encoded(sample.matrix[:, :0].copy(), sample.rows.sparse), levels=sample.levels[:0]
    )


def _without_texts(sample: Sample) -> Sample:
    return replace(sample, rows=Encoded(sample.matrix))


def _explained(sample: Sample) -> float:
    """The share of the targets' variance, on a third of the rows, that a fit to the others explains."""
    held_out, training = (sample[rows] for rows in np.split(np.arange(len(sample)), [len(sample) // 3]))
    model = LinearLearner(FitContext(training)).fit(loss="squared", ridge=2.0, focus=0.5)
    scores, targets = (part - part.mean(axis=0) for part in (model.scores(held_out.rows), held_out.targets()))
    return float(
        max(np.vdot(scores, targets), 0) ** 2 / (np.vdot(scores, scores) * np.vdot(targets, targets) + 1e-12)
    )
