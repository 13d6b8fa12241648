"""The training error and smallest margin after every round, in one pass over the rows."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from softmargin.arrays import Floats, Floats32, Ints
from softmargin.compiled import fast_kernel, kernel
from softmargin.learners.sample import Sample
from softmargin.model.member import Member
from softmargin.model.scorer import Scorer, fill_margins
from softmargin.threads import Threads, row_blocks

_OUTPUTS_AT_ONCE = 400_000  # hypotheses × rows: about what a core's cache holds


class Curves(NamedTuple):
    errors: Floats  # the weighted share of margins at or below zero
    smallest_margins: Floats
    votes: Floats  # after the last round


def trace_rounds(
    scorer: Scorer, sample: Sample, rounds: int, threads: Threads, tick: Callable[[], None]
) -> Curves:
    members = scorer.members
    made_in = np.concatenate([member.rounds for member in members])
    order = np.argsort(made_in, kind="stable")
    ends = np.searchsorted(made_in[order], np.arange(1, rounds + 1), side="right")
    slots = np.concatenate(
        [member.columns + number * scorer.columns for number, member in enumerate(members)]
    )
    weights = np.concatenate([member.weights for member in members])
    scales = np.stack([_scales(member, rounds, scorer.columns) for member in members], axis=1)
    scales = (scales * scorer.shares[:, None]).reshape(rounds, -1)
    votes = np.empty((len(sample.labels), scorer.columns))

    def trace(rows: slice) -> Floats:
        parts = [member.hypotheses.outputs(sample.rows[rows]) for member in members]
        outputs = np.concatenate(parts) if len(parts) > 1 else parts[0]
        curves, block_votes = np.empty((2, rounds)), np.empty((scorer.columns, outputs.shape[1]))
        labels, sample_weight = sample.labels[rows], sample.sample_weight[rows]
        _trace(outputs, order, ends, slots, weights, scales, labels, sample_weight, block_votes, curves)
        votes[rows] = block_votes.T
        tick()
        return curves

    blocks = np.array(threads.map(trace, row_blocks(len(votes), max(_OUTPUTS_AT_ONCE // len(order), 512))))
    return Curves(
        blocks[:, 0].sum(axis=0) / sample.sample_weight.sum(), blocks[:, 1].min(axis=0).clip(-1, 1), votes
    )


def _scales(member: Member, rounds: int, columns: int) -> Floats:
    """One over the weight that each vote column has gathered by each round, as (rounds, columns)."""
    totals = np.zeros((rounds, columns))
    np.add.at(totals, (member.rounds - 1, member.columns), member.weights)
    totals = totals.cumsum(axis=0)
    return np.divide(1, totals, out=totals, where=totals > 0)


@kernel
def _trace(
    outputs: Floats32,
    order: Ints,
    ends: Ints,
    slots: Ints,
    weights: Floats,
    scales: Floats,
    labels: Ints,
    sample_weight: Floats,
    votes: Floats,
    curves: Floats,
) -> None:
    """A slot is one vote column of one member."""
    columns, rows = votes.shape
    sums, margins = np.zeros((scales.shape[1], rows)), np.empty(rows)
    for stage in range(len(ends)):
        for hypothesis in order[ends[stage - 1] if stage else 0 : ends[stage]]:
            into, weight, values = sums[slots[hypothesis]], weights[hypothesis], outputs[hypothesis]
            for row in range(rows):
                into[row] += weight * values[row]
        for slot in range(len(sums)):
            into, scale, values = votes[slot % columns], scales[stage, slot], sums[slot]
            for row in range(rows):
                into[row] = scale * values[row] + (into[row] if slot >= columns else 0.0)
        fill_margins(votes, labels, margins)
        curves[0, stage], curves[1, stage] = _error_and_smallest(margins, sample_weight)


@fast_kernel
def _error_and_smallest(margins: Floats, sample_weight: Floats) -> tuple[float, float]:
    wrong = 0.0
    for row in range(len(margins)):
        wrong += sample_weight[row] * (margins[row] <= 0)
    a = b = c = d = margins[-1]  # four minima at once, since one does not vectorise
    for four in range(len(margins) // 4):
        a, b = min(a, margins[4 * four]), min(b, margins[4 * four + 1])
        c, d = min(c, margins[4 * four + 2]), min(d, margins[4 * four + 3])
    return wrong, min(a, b, c, d, margins[-3:].min())
