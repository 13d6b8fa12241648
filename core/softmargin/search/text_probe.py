"""Tells, by two quick fits, whether a table's text says far more of the labels than its other columns do."""

from dataclasses import replace

import numpy as np

from softmargin.encoded import Encoded
from softmargin.learners.kind import FitContext
from softmargin.learners.linear.learner import LinearLearner
from softmargin.learners.sample import Sample

_FEWEST_ROWS, _MOST_ROWS = 200, 3000
_LEAST_EXPLAINED = 0.1
_LEAD = 5


def rests_on_text(sample: Sample) -> bool:
    if not sample.rows.sparse or not len(sample.levels):
        return bool(sample.rows.sparse)
    if len(sample) < _FEWEST_ROWS:
        return False
    some = sample[np.random.default_rng(0).permutation(len(sample))[:_MOST_ROWS]]
    texts = Encoded(some.matrix[:, :0].copy(), some.rows.sparse)
    by_text = _explained(replace(some, rows=texts, levels=some.levels[:0]))
    return by_text > max(_LEAST_EXPLAINED, _LEAD * _explained(replace(some, rows=Encoded(some.matrix))))


def _explained(sample: Sample) -> float:
    """The share of the targets' variance, on a third of the rows, that a fit to the others explains."""
    held_out, training = (sample[rows] for rows in np.split(np.arange(len(sample)), [len(sample) // 3]))
    model = LinearLearner(FitContext(training)).fit(loss="squared", ridge=2.0, focus=0.5)
    scores, targets = (part - part.mean(axis=0) for part in (model.scores(held_out.rows), held_out.targets()))
    return float(
        max(np.vdot(scores, targets), 0) ** 2 / (np.vdot(scores, scores) * np.vdot(targets, targets) + 1e-12)
    )
