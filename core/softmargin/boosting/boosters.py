"""AdaBoost and AdaBoost_Reg: coordinate descent on one convex loss.

    G = Σ_i s_i · exp(−(r_i + c·B·a_i^p) / 2 + B·(1/2 − φ))

Row i stands for s_i copies and has the unnormalised margin r_i. B is the sum of the hypothesis weights. The
row's *mistrust* a_i is its influence, the average of its weights so far, in units of an average row's. So a
row that keeps drawing weight earns a bonus on its margin, and is let go. With c = 0 this is AdaBoost.
"""

import math
from collections.abc import Callable
from typing import Any, NamedTuple, Protocol

import numpy as np

from softmargin.arrays import Floats, Floats32
from softmargin.compiled import exp64, fast_kernel, inlined
from softmargin.threads import ONE_THREAD, Threads, row_blocks

LARGEST_STEP = 10.0  # G can fall for ever: along a perfect hypothesis, or in round one with c ≥ 1
_SMALLEST_STEP = 1e-7


class Step(NamedTuple):
    weight: float  # 0 for a useless hypothesis, which leaves the booster as it was
    error: float  # the share of the rows' weight that the hypothesis gets wrong
    is_final: bool = False  # no later hypothesis could change the vote


class Booster(Protocol):
    @property
    def weights(self) -> Floats:
        """The distribution over rows for the next hypothesis."""

    def add(self, outputs: Floats32) -> Step:
        """Weighs the hypothesis with these values on the rows, and moves the distribution on."""

    def influence(self) -> Floats:
        """Each row's average weight so far."""


class _Rows(NamedTuple):
    """One block of the booster's rows."""

    start: int
    signs: Floats32
    sample_weight: Floats
    margins: Floats
    mistrust: Floats
    weights: Floats
    agreement: Floats32  # y·h(x) of the hypothesis being weighed


class _Loss(NamedTuple):
    c: float
    p: float
    power_past_two: float | None  # None for p = 2, which then compiles to loops with no power in them
    total_weight: float  # Σs
    total: float  # B
    offset: float  # the log of the sum of G's terms, which keeps them near 1


class ExponentialBooster:
    def __init__(
        self,
        signs: Floats32,
        sample_weight: Floats,
        threads: Threads = ONE_THREAD,
        *,
        phi: float = 0.5,
        c: float = 0.0,
        p: float = 2.0,
        learning_rate: float = 1.0,
    ) -> None:
        count, total = len(signs), float(sample_weight.sum())
        self.weights = sample_weight / total
        self._threads, self._phi, self._learning_rate = threads, phi, learning_rate
        self._copies, self._mistrust = sample_weight, np.ones(count)
        arrays: Any = (
            signs,
            sample_weight,
            np.zeros(count),
            self._mistrust,
            self.weights,
            np.empty(count, np.float32),
        )
        self._blocks = [_Rows(rows.start, *(array[rows] for array in arrays)) for rows in row_blocks(count)]
        self._loss = _Loss(float(c), float(p), p - 2.0 or None, total, 0.0, math.log(total))
        self._last_step = 1.0

    def add(self, outputs: Floats32) -> Step:
        error, undecided = self._sum(_compare, outputs)
        if error >= self._phi - 1e-12:
            return Step(0.0, error)
        if self._loss.c == 0 and undecided == 0 and error > 0:  # ±1 hypotheses have a closed form
            step = min(math.log(self._phi * (1 - error) / (error * (1 - self._phi))), LARGEST_STEP)
        else:
            step = self._last_step = self._search_line()
        if step < _SMALLEST_STEP:
            self._last_step = 1.0
            return Step(0.0, error)

        step *= self._learning_rate
        loss = self._loss
        (terms,) = self._sum(_advance, loss, step)
        self.weights *= 1 / terms
        self._loss = loss._replace(total=loss.total + step, offset=loss.offset + math.log(terms))
        return Step(step, error, is_final=error == 0)

    def influence(self) -> Floats:
        return self._mistrust * self._copies / self._loss.total_weight

    def _search_line(self) -> float:
        """Newton's method on log G, kept inside a shrinking bracket. It usually takes two passes."""
        low, high, step = -math.inf, math.inf, self._last_step
        for _ in range(50):
            terms, first, second = self._sum(_derivatives, self._loss, step)
            mean = first / terms
            slope, curvature = mean + 0.5 - self._phi, second / terms - mean * mean
            low, high = (step, high) if slope < 0 else (low, step)  # an overflow counts as too far
            newton = min(max(step - slope / max(curvature, 1e-12), 0.0), LARGEST_STEP)
            if abs(newton - step) <= 0.01 * step:  # the error left is about the square of that
                return newton
            step = newton if low < newton < high else (max(low, 0.0) + min(high, LARGEST_STEP)) / 2
        return max(low, 0.0)

    def _sum(self, sums_of_block: Callable[..., tuple[float, ...]], *arguments: object) -> tuple[float, ...]:
        if len(self._blocks) == 1:
            return sums_of_block(self._blocks[0], *arguments)
        parts = self._threads.map(lambda block: sums_of_block(block, *arguments), self._blocks)
        return tuple(map(sum, zip(*parts, strict=True)))


@fast_kernel
def _compare(rows: _Rows, all_outputs: Floats32) -> tuple[float, float]:
    """Fills `agreement`. Returns the weighted error, and how far the outputs fall short of ±1."""
    outputs = all_outputs[rows.start :]
    error = undecided = 0.0
    for row in range(len(rows.sample_weight)):
        rows.agreement[row] = value = rows.signs[row] * outputs[row]
        error += rows.weights[row] * (0.5 * (value < 0) + 0.5 * (value <= 0))
        undecided += 1 - abs(value)
    return error, undecided


@inlined
def _bonus_rate(loss: _Loss, mistrust: float) -> float:
    """c·a^(p − 2): the bonus and its derivatives are all this times a polynomial."""
    return loss.c * _power(mistrust, loss.power_past_two)


@inlined
def _power(base: float, exponent: float | None) -> float:
    return 1.0 if exponent is None else base**exponent


@inlined
def _after_step(rows: _Rows, row: int, loss: _Loss, step: float) -> tuple[float, float, float, float]:
    """A row's margin, mistrust and term of G after the step, and its present weight in average rows."""
    total = max(loss.total + step, 1e-12)
    weight = rows.weights[row] * loss.total_weight / rows.sample_weight[row]
    mistrust = rows.mistrust[row] + step / total * (weight - rows.mistrust[row])
    margin = rows.margins[row] + step * rows.agreement[row]
    bonus = total * _bonus_rate(loss, mistrust) * mistrust * mistrust
    return margin, mistrust, rows.sample_weight[row] * exp64(-0.5 * (margin + bonus) - loss.offset), weight


@fast_kernel
def _derivatives(rows: _Rows, loss: _Loss, step: float) -> tuple[float, float, float]:
    """The sum of G's terms after the step, and its first two derivatives by the step."""
    p, inverse_total = loss.p, 1 / max(loss.total + step, 1e-12)
    terms = first = second = 0.0
    for row in range(len(rows.sample_weight)):
        _, mistrust, term, weight = _after_step(rows, row, loss, step)
        rate, gap = _bonus_rate(loss, mistrust), weight - mistrust
        slope = -0.5 * (rows.agreement[row] + rate * mistrust * (mistrust + p * gap))
        bend = -0.5 * p * (p - 1) * inverse_total * rate * gap * gap
        terms += term
        first += term * slope
        second += term * (slope * slope + bend)
    return terms, first, second


@fast_kernel
def _advance(rows: _Rows, loss: _Loss, step: float) -> tuple[float]:
    """Takes the step, leaves G's terms in `weights`, and sums them."""
    terms = 0.0
    for row in range(len(rows.sample_weight)):
        rows.margins[row], rows.mistrust[row], term, _ = _after_step(rows, row, loss, step)
        rows.weights[row] = term
        terms += term
    return (terms,)
