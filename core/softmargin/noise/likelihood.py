"""The likelihood of the given labels, which both the noise model and the stacking maximise.

    q = (softmax(logits) + floor) / (1 + Σ floor)     the chance of each true class
    m = q · confusion                                 of each class that the row is taken for
    p = (1 − slip) · m + slip · (1 − m) / (K − 1)     of each label, from a labeller who slips that often

Losses are in nats, summed over rows of average weight 1.
"""

import math
from collections.abc import Callable
from typing import NamedTuple, Self

import numpy as np
from scipy.optimize import minimize

from softmargin.arrays import Floats, Ints
from softmargin.compiled import exp64, fast_kernel
from softmargin.learners.sample import Sample

Tick = Callable[[], None]

CHECKED = -1  # in place of a labeller: the label is known to be the true class
INTERCEPT_RIDGE = 0.01  # keeps a fit finite where a class has no rows

_MOST_ROWS, _MOST_CELLS = 12_000, 1_200_000  # more would hardly move so few parameters
_CELLS_IN_A_SECOND = 40_000  # of a job's time limit, of which all such fits then take about a seventh


class Budget(NamedTuple):
    """What a job allows the fits to its votes."""

    tick: Tick = lambda: None  # called in long loops; may raise to cancel
    time_limit: float = math.inf

    def rows(self, classes: int) -> int:
        cells = min(_MOST_CELLS, _CELLS_IN_A_SECOND * max(self.time_limit, 1))
        return min(_MOST_ROWS, max(int(cells / classes), 5 * classes))


class Labels(NamedTuple):
    """Some rows' labels as they were given."""

    given: Ints
    labellers: Ints  # who gave each, from 0, or CHECKED
    weights: Floats
    classes: int

    @classmethod
    def of(cls, sample: Sample) -> Self:
        labellers = np.broadcast_to(0, len(sample)) if sample.labellers is None else sample.labellers
        return cls(sample.labels, labellers, sample.sample_weight, sample.classes)

    def take(self, rows: Ints) -> Self:
        given, labellers = self.given[rows].astype(np.int32), self.labellers[rows].astype(np.int32)
        return self._replace(given=given, labellers=labellers, weights=self.weights[rows].astype(np.float64))

    def thinned(self, rows: Ints, most: int) -> tuple[Ints, Self]:
        """About `most` of these rows, and their labels. Large classes are thinned, and weigh more for it."""
        given = self.given[rows]
        sizes = np.bincount(given, minlength=self.classes)
        ascending = np.sort(sizes)
        # The quota at which the classes that exceed it, and all rows of the others, make `most`.
        quota = ((most - np.cumsum(ascending) + ascending) / np.arange(self.classes, 0, -1)).max()
        kept = np.minimum(sizes, max(int(quota), 1))
        by_class = np.split(rows[np.argsort(given, kind="stable")], np.cumsum(sizes)[:-1])
        rows = np.concatenate(
            [own[np.arange(n) * len(own) // n] for own, n in zip(by_class, kept, strict=True)]
        )
        labels = self.take(rows)
        weights = labels.weights * sizes[labels.given] / kept[labels.given]
        return rows, labels._replace(weights=weights / weights.mean())

    def class_sizes(self) -> Floats:
        return np.bincount(self.given, self.weights, self.classes).astype(np.float64)


class Slopes(NamedTuple):
    """The loss's gradient by each argument of `log_loss`."""

    logits: Floats
    intercepts: Floats  # those by the logits, summed over the rows
    floor: Floats
    confusion: Floats
    slips: Floats


def log_loss(
    labels: Labels, logits: Floats, floor: Floats, confusion: Floats, slips: Floats
) -> tuple[float, Slopes]:
    """`logits` is (rows, classes), and is overwritten. `confusion` is (true class, class taken for)."""
    by_floor, by_column, by_slip = np.zeros(len(floor)), np.zeros(confusion.shape), np.zeros(len(slips))
    chances = np.empty(len(logits))
    rows = labels.given, labels.labellers, labels.weights
    columns = np.ascontiguousarray(confusion.T)
    _differentiate(rows, (logits, floor, columns, slips), (by_floor, by_column, by_slip), chances)
    slopes = Slopes(logits, np.ones(len(logits)) @ logits, by_floor, by_column.T, by_slip)
    return -float(labels.weights @ np.log(chances)), slopes


def minimise(
    loss: Callable[[Floats], tuple[float, Floats]],
    start: Floats,
    bounds: Floats,
    curvature: Floats,
    tick: Tick,
) -> tuple[Floats, float]:
    """The best point and its loss. A rough `curvature` along each axis saves most of the iterations."""
    units = 1 / np.sqrt(curvature)

    def in_units(point: Floats) -> tuple[float, Floats]:
        tick()
        value, gradient = loss(point * units)
        return value, gradient * units

    # With every axis bounded, L-BFGS-B's first step can leap onto the loss's plateau. Leave one open.
    options = {"ftol": 1e-9, "gtol": 0.02, "maxiter": 100, "maxcor": 20}
    found = minimize(
        in_units,
        np.clip(start, *bounds.T) / units,
        method="L-BFGS-B",
        jac=True,
        bounds=bounds / units[:, None],
        options=options,
    )
    return found.x * units, float(found.fun)


@fast_kernel
def _differentiate(
    rows: tuple[Ints, Ints, Floats],
    point: tuple[Floats, Floats, Floats, Floats],
    slopes: tuple[Floats, Floats, Floats],
    chances: Floats,
) -> None:
    given, labellers, weights = rows
    logits, floor, columns, slips = point
    by_floor, by_column, by_slip = slopes
    classes = len(floor)
    whole = 1 + floor.sum()
    for row in range(len(logits)):
        top = logits[row, 0]
        for k in range(1, classes):
            top = max(top, logits[row, k])
        for k in range(classes):
            logits[row, k] -= top
    cells = logits.reshape(-1)
    for cell in range(len(cells)):  # in a loop of its own, which vectorises for any number of classes
        cells[cell] = exp64(cells[cell])

    for row in range(len(logits)):
        label, labeller = given[row], labellers[row]
        is_checked = labeller == CHECKED
        total = by_votes = by_chance = 0.0
        for k in range(classes):
            becomes = np.float64(k == label) if is_checked else columns[label, k]
            total += logits[row, k]
            by_votes += logits[row, k] * becomes
            by_chance += floor[k] * becomes
        by_votes /= total
        taken = (by_votes + by_chance) / whole
        slip, elsewhere = 0.0 if is_checked else slips[labeller], (1 - taken) / (classes - 1)
        chances[row] = chance = (1 - slip) * taken + slip * elsewhere + 1e-12
        pull = -weights[row] / chance * (1 - slip * classes / (classes - 1)) / whole
        if not is_checked:
            by_slip[labeller] -= weights[row] / chance * (elsewhere - taken)
        share, learns = 1 / total, 0.0 if is_checked else pull
        for k in range(classes):
            becomes = np.float64(k == label) if is_checked else columns[label, k]
            true = logits[row, k] * share
            by_floor[k] += pull * (becomes - taken)
            by_column[label, k] += learns * (true + floor[k])
            logits[row, k] = pull * true * (becomes - by_votes)
