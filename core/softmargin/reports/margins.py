"""The distribution of an ensemble's margins over labelled rows."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from pydantic import BaseModel, Field

from softmargin.arrays import Floats, Ints, Label
from softmargin.errors import InvalidInputError
from softmargin.reports.theory import Bound
from softmargin.vote_grid import STEPS_A_SIDE, grid_within, reach_of

QUANTILES = (0.01, 0.05, 0.1, 0.25, 0.5, 0.75, 0.9, 0.95, 0.99)
STEPS_A_BIN = 5
SUPPORT_PATTERNS = 20


class Point(BaseModel):
    margin: float
    share: float = Field(description="The share of rows at or below this margin.")


class Bin(BaseModel):
    low: float
    high: float
    rows: int = Field(description="Rows above `low` and at or below `high`. The first bin includes `low`.")
    share: float


class Distribution(BaseModel):
    """Shares, means and quantiles count each row by its weight."""

    rows: int
    min: float
    mean: float
    error: float = Field(description="The share of rows whose margin is zero or less.")
    quantiles: dict[str, float]
    cdf: list[Point]
    histogram: list[Bin]


class ClassDistribution(Distribution):
    label: Label


class SupportPattern(BaseModel):
    row: int
    label: Label
    margin: float
    influence: float | None = Field(description="The row's share of all the weight that training gave out.")


class MarginReport(Distribution):
    by_class: list[ClassDistribution] = Field(description="One for each class that has rows.")
    support_patterns: list[SupportPattern] = Field(
        description="The rows of most influence or, where that is unknown, of smallest margin."
    )
    bound: list[Point] | None = Field(
        description="What theory allows `cdf` to be at most, for plain AdaBoost with ±1 hypotheses."
    )
    limit_margin: float | None = Field(
        description="Where `bound` applies: what `min` would reach if rounds of no larger error went on."
    )


def describe_margins(
    margins: Floats,
    labels: Ints,
    classes: Sequence[Label],
    *,
    weights: Floats | None = None,
    rows: Ints | None = None,
    influence: Floats | None = None,
    bound: Bound | None = None,
) -> MarginReport:
    """`labels` index `classes`, and `rows` holds each margin's row number in its table."""
    if not len(margins):
        raise InvalidInputError("No row has a label that the model knows, so there are no margins.")
    margins = np.clip(margins, -1.0, 1.0, dtype=np.float64)  # rounding can carry a unanimous vote past 1
    grid = grid_within(reach_of(margins))

    def describe(chosen: Ints | slice) -> dict[str, Any]:
        return _describe(margins[chosen], None if weights is None else weights[chosen], grid)

    return MarginReport(
        **describe(slice(None)),
        by_class=[
            ClassDistribution(label=label, **describe(members))
            for label, members in zip(classes, _rows_by_class(labels, len(classes)), strict=True)
            if len(members)
        ],
        support_patterns=[
            SupportPattern(
                row=int(index if rows is None else rows[index]),
                label=classes[labels[index]],
                margin=margins[index],
                influence=None if influence is None else influence[index],
            )
            for index in _smallest(margins if influence is None else -influence, SUPPORT_PATTERNS)
        ],
        bound=None if bound is None else _points(grid, bound.shares(grid)),
        limit_margin=None if bound is None else bound.limit_margin,
    )


def _rows_by_class(labels: Ints, classes: int) -> list[Ints]:
    # NumPy sorts narrow integers by radix, in linear time.
    order = np.argsort(labels.astype(np.min_scalar_type(classes)), kind="stable")
    return np.split(order, np.cumsum(np.bincount(labels, minlength=classes))[:-1])


def _describe(margins: Floats, weights: Floats | None, grid: Floats) -> dict[str, Any]:
    ascending, share_before = _accumulate(margins, weights)
    counts = np.searchsorted(ascending, grid, side="right")
    edges = grid[::STEPS_A_BIN]
    at_edges = np.append(0, counts[STEPS_A_BIN::STEPS_A_BIN])
    bins = zip(edges[:-1], edges[1:], np.diff(at_edges), np.diff(share_before[at_edges]), strict=True)
    quantiles = ascending[np.searchsorted(share_before[1:], QUANTILES)]
    return {
        "rows": len(margins),
        "min": ascending[0],
        "mean": np.average(margins, weights=weights),
        "error": share_before[counts[STEPS_A_SIDE]],
        "quantiles": dict(zip(map(str, QUANTILES), quantiles, strict=True)),
        "cdf": _points(grid, share_before[counts]),
        "histogram": [
            Bin(low=low, high=high, rows=int(rows), share=share) for low, high, rows, share in bins
        ],
    }


def _accumulate(margins: Floats, weights: Floats | None) -> tuple[Floats, Floats]:
    """The margins in ascending order, and the share of the weight that the first 0, 1, 2, … of them hold."""
    if weights is None or weights.min() == weights.max():  # a plain sort is several times quicker
        return np.sort(margins), np.arange(len(margins) + 1) / len(margins)
    order = np.argsort(margins)
    totals = np.append(0.0, np.cumsum(weights[order], dtype=np.float64))
    return margins[order], totals / totals[-1]


def _points(grid: Floats, shares: Floats) -> list[Point]:
    pairs = zip(grid.tolist(), shares.tolist(), strict=True)
    return [Point(margin=margin, share=share) for margin, share in pairs]


def _smallest(values: Floats, count: int) -> Ints:
    """The positions of the smallest values, ascending, with ties in row order."""
    last = min(count, len(values)) - 1
    candidates = np.flatnonzero(values <= np.partition(values, last)[last])
    return candidates[np.argsort(values[candidates], kind="stable")[:count]]
