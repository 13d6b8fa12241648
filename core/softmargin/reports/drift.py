"""How far some rows are from a model's training rows, and the error to expect on them."""

import numpy as np
from pydantic import Field

from softmargin.arrays import Floats, Ints, Label
from softmargin.drift.distance import compare
from softmargin.drift.reference import Reference
from softmargin.drift.sketch import Sketch
from softmargin.model.model import Model
from softmargin.model.summary import Shape, Share
from softmargin.reports.margins import STEPS_A_BIN, Bin, Point
from softmargin.vote_grid import grid_within


class FeatureDrift(Shape):
    name: str
    distance: Share = Field(
        description="Hellinger's, less what chance gives: 0 is alike, 1 nothing in common."
    )
    drifted: bool = Field(description="The distance is 0.1 or more, and is significant.")
    missing: Share = Field(description="The share of rows whose value is missing, or unseen in training.")
    training_missing: Share = Field(description="The share to expect, going by the training rows.")


class LabelShare(Shape):
    label: Label
    share: Share


class VoteDistribution(Shape):
    """With two classes, of the vote for the second. With more, of the margin of the largest vote."""

    rows: int
    cdf: list[Point]
    histogram: list[Bin]
    labels: list[LabelShare] = Field(description="How often each class was the answer.")


class DriftReport(Shape):
    rows: int
    drifted: bool = Field(description="Whether any feature has drifted.")
    features: list[FeatureDrift] = Field(description="The worst first.")
    expected_error: Share | None = Field(
        description="Against labels like training's, if a row's values still say of its label what they did."
    )
    validation_error: Share | None
    votes: VoteDistribution | None = Field(description="Null if there are no rows.")
    validation_votes: VoteDistribution | None = Field(description="Null for a model trained with `folds: 0`.")


def describe_drift(model: Model, sketch: Sketch) -> DriftReport:
    reference, validation = model.drift_reference(), model.summary.metrics.validation
    features, answers = _features(reference, sketch), reference.answers
    grid = grid_within(answers.reach[0])
    return DriftReport(
        rows=sketch.rows,
        drifted=any(feature.drifted for feature in features),
        features=features,
        expected_error=min(sketch.errors.sum() / sketch.rows, 1) if validation and sketch.rows else None,
        validation_error=validation.error if validation else None,
        votes=_distribution(grid, sketch.votes, sketch.labels, model.classes),
        validation_votes=_distribution(grid, answers.votes, answers.labels, model.classes),
    )


def _features(reference: Reference, sketch: Sketch) -> list[FeatureDrift]:
    """A text has several signals, and the worst speaks for it."""
    distances, drifted = compare(sketch.training, sketch.signals)
    missing, expected = (
        counts[:, 0] / counts.sum(axis=1).clip(1) for counts in (sketch.signals, sketch.training)
    )
    worst: dict[int, FeatureDrift] = {}
    for signal in np.lexsort((-distances, ~drifted)):
        if (feature := reference.sources[signal]) not in worst:
            worst[feature] = FeatureDrift(
                name=reference.encoder.names[feature],
                distance=distances[signal],
                drifted=bool(drifted[signal]),
                missing=missing[signal],
                training_missing=expected[signal],
            )
    return list(worst.values())


def _distribution(grid: Floats, votes: Ints, labels: Ints, classes: list[Label]) -> VoteDistribution | None:
    if not (rows := int(votes.sum())):
        return None
    shares, edges = np.append(0, votes.cumsum()) / rows, grid[::STEPS_A_BIN]
    bins = zip(edges[:-1], edges[1:], votes.reshape(-1, STEPS_A_BIN).sum(axis=1).tolist(), strict=True)
    return VoteDistribution(
        rows=rows,
        cdf=[Point(margin=vote, share=share) for vote, share in zip(grid, shares, strict=True)],
        histogram=[Bin(low=low, high=high, rows=count, share=count / rows) for low, high, count in bins],
        labels=[
            LabelShare(label=label, share=share)
            for label, share in zip(classes, labels / max(labels.sum(), 1), strict=True)
        ],
    )
