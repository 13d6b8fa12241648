"""Carries corrections over when people report only mistakes.

With no confirmations to set them against, such reviews say nothing of how many labels are wrong. But where
they crowd together among the rows of one label, they have found a mislabelled region. So they are set against
a background of unreviewed rows with that label, as in a model of a species from sightings alone.
"""

import numpy as np

from softmargin.arrays import Floats32, Ints
from softmargin.reviews.ridge import fit_ridge
from softmargin.reviews.similarity import Similarity
from softmargin.threads import row_blocks

_FEWEST_CORRECTIONS, _MOST_REVIEWS = 3, 400
_BACKGROUND = 2  # rows for each review
_LEAST_EVIDENCE = 3  # standard errors
_BLOCK_ROWS = 2048


def spread_clusters(
    posterior: Floats32, given: Ints, reviewed: Ints, true: Ints, similarity: Similarity, weight: float
) -> None:
    """Moves the posterior of rows near a crowd of corrections towards them, by `weight` of the full step."""
    for label in np.unique(given[reviewed]):
        own = np.flatnonzero(given[reviewed] == label)[:_MOST_REVIEWS]
        rows = np.setdiff1d(similarity.positions[given[similarity.positions] == label], reviewed)
        if np.sum(true[own] != label) < _FEWEST_CORRECTIONS or not len(rows):
            continue
        background = np.random.default_rng(0).permutation(rows)[: _BACKGROUND * len(own)]
        centres = np.concatenate([reviewed[own], background])
        surprises = np.zeros((len(centres), posterior.shape[1]))
        surprises[: len(own)] = np.eye(posterior.shape[1])[true[own]] - posterior[reviewed[own]]
        surprises[:, label] = 0
        usual = surprises.mean(axis=0)
        surprises -= usual
        ridge = fit_ridge(np.mean(similarity.between(centres, centres), axis=0), surprises)

        # How well the other centres foretell each one, as a slope that must stand clear of chance.
        spread = np.sum(ridge.left_out**2) + 1e-12
        slope = np.sum(ridge.left_out * surprises) / spread
        error = np.sqrt(np.sum((surprises - slope * ridge.left_out) ** 2) / len(centres) / spread)
        if slope <= _LEAST_EVIDENCE * error:
            continue
        excess = np.concatenate(
            [
                np.mean(similarity.between(rows[block], centres), axis=0) @ ridge.heights
                for block in row_blocks(len(rows), _BLOCK_ROWS)
            ]
        )
        excess[np.searchsorted(rows, background)] = ridge.left_out[len(own) :]
        excess = (weight * min(slope, 1) * excess / (1 - usual.sum())).clip(0)
        excess /= np.maximum(excess.sum(axis=1, keepdims=True), 1)
        posterior[rows] = (1 - excess.sum(axis=1, keepdims=True)) * posterior[rows] + excess
