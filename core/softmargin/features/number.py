"""A column of numbers."""

import math
from functools import cached_property
from typing import TYPE_CHECKING, Annotated, Self, TypeAlias

import msgspec
import numpy as np
from msgspec.structs import replace

from softmargin.arrays import Floats, Floats32
from softmargin.features.feature import LARGEST, Feature, Shortcut, rounded
from softmargin.features.strays import settle_strays
from softmargin.tables.cells import PLAIN_NUMBER, count_of, quote, value_key
from softmargin.tables.column_cells import Cells
from softmargin.tables.conventions import number_notation
from softmargin.tables.dates import DAY, SERIAL_OF_1970, USUAL_SERIALS
from softmargin.tables.notation import Notation, parse_cell

if TYPE_CHECKING:
    from softmargin.tables.table import TableCells

Single: TypeAlias = Annotated[float, msgspec.Meta(ge=-3.5e38, le=3.5e38)]

_SMALLEST = float(np.finfo(np.float32).tiny)
_SAMPLE = 500
_FAR = 2  # times the width of training's range
_TRUTH = {"true": 1.0, "false": 0.0}


class Number(Feature, frozen=True, tag="number"):
    notation: Notation = Notation(thousands=",")
    offset: Single = 0.0  # subtracted first, so that single precision keeps small steps between large values
    logarithmic: bool = False  # its magnitudes are past single precision, and their exponents are not
    lenient: bool = False  # training met stray words here, so they are missing values and not errors
    bounds: tuple[Single, Single] | None = None  # training's range, rounded outward
    whole: bool = False  # training had no fractions

    @classmethod
    def fit(cls, cells: "TableCells", warnings: list[str]) -> Self | str:
        notation = Notation(thousands=",") if cells.shown == Notation() else cells.shown
        values = cells.parse("number", notation).values
        sample = values[:: max(1, len(values) // _SAMPLE)]
        feature = cls(name=cells.name, notation=notation, lenient=cells.column.strays > 0)
        if _is_past_single_precision(sample):
            feature = replace(feature, logarithmic=True)
            values = _logarithms(values)
        lowest, highest, present = values.min(), values.max(), values
        if not -LARGEST <= lowest <= highest <= LARGEST:  # NaN fails this too
            present = values[np.abs(values) <= LARGEST]
            feature._warn_of_infinities(np.abs(values) > LARGEST, warnings)
            if not len(present):
                return "empty"
            lowest, highest = present.min(), present.max()
        elif lowest == highest:  # with gaps it would not be constant: being there can be what matters
            return "constant"
        feature = replace(feature, complete=present is values)
        if feature.logarithmic:
            return feature
        sample, width = present[:: max(1, len(present) // _SAMPLE)], float(highest - lowest)
        # Beside plain numbers such as 15, a later 15% is on their scale.
        in_points = np.median(np.abs(sample)) > 2 and cells.first("%") is None
        return replace(
            feature,
            notation=replace(notation, percent_points=bool(in_points)),
            offset=_offset(sample, width),
            bounds=(
                max(rounded(lowest, width, math.floor), -LARGEST),
                min(rounded(highest, width, math.ceil), LARGEST),
            ),
            whole=bool((sample == np.floor(sample)).all()),
        )

    def encode(self, cells: Cells, warnings: list[str]) -> list[Floats32]:
        size = max(map(abs, self.bounds)) if self.bounds else math.inf
        parsed = cells.parse("number", number_notation(cells, self.notation, self.whole, size))
        self.warn_of_gaps(parsed.is_missing(), cells, warnings)
        values = settle_strays(self, parsed, cells, self._reread, warnings)
        if dated := [row for row in parsed.strays.tolist() if self._as_days(cells[row]) is not None]:
            warnings.append(
                f"Column {quote(self.name)} has dates, such as {cells.cite(dated[0])}, where training had "
                "numbers. They are read as a spreadsheet's count of days."
            )
        if self.logarithmic:
            values = _logarithms(values)
        with np.errstate(over="ignore"):
            single = (values - self.offset if self.offset else values).astype(np.float32)
        low, high = self.usual
        if (is_far := (single < low) | (single > high)).any():
            is_infinite = np.isinf(single)
            single[is_infinite] = np.nan
            self._warn_of_infinities(is_infinite, warnings)
            self._warn_of_far_values(np.flatnonzero(is_far & ~is_infinite).tolist(), cells, warnings)
        return [single]

    @cached_property
    def usual(self) -> tuple[float, float]:
        if self.bounds is None:
            return -LARGEST, LARGEST
        low, high = self.bounds
        margin = _FAR * (high - low or abs(high) or 1)
        return max(low - self.offset - margin, -LARGEST), min(high - self.offset + margin, LARGEST)

    def shortcut(self) -> Shortcut | None:
        if self.logarithmic:
            return super().shortcut()
        return (lambda cell: math.nan if cell is None else cell - self.offset) if self.offset else None

    def unquoted(self, cell: object) -> object:
        """Text that can only be one number, as that number. Any other cell as it is."""
        notation = self.notation
        if type(cell) is not str or notation.decimal == "," or "." in (notation.thousands or ""):
            return cell
        return float(cell) if PLAIN_NUMBER.fullmatch(cell) else cell

    def refusal(self, cell: object) -> str:
        return "but the model needs a number there, or null or an empty cell"

    def _reread(self, cell: object) -> float | None:
        return _TRUTH.get(value_key(cell), self._as_days(cell))

    def _as_days(self, cell: object) -> float | None:
        """Training's numbers may have been dates that lost their format in a spreadsheet."""
        if not self.bounds or not USUAL_SERIALS[0] <= self.bounds[0] <= self.bounds[1] <= USUAL_SERIALS[1]:
            return None
        seconds = parse_cell(cell, "date", Notation())
        return None if seconds is None else seconds / DAY + SERIAL_OF_1970

    def _warn_of_infinities(self, is_infinite: np.ndarray, warnings: list[str]) -> None:
        if count := int(np.count_nonzero(is_infinite)):
            warnings.append(
                f"Column {quote(self.name)} is infinite or beyond ±3.4e38 in {count_of(count, 'row')}. "
                "Those count as missing."
            )

    def _warn_of_far_values(self, rows: list[int], cells: Cells, warnings: list[str]) -> None:
        if rows and self.bounds:
            warnings.append(
                f"Column {quote(self.name)} is far outside training's range of about {self.bounds[0]:.12g} "
                f"to {self.bounds[1]:.12g} in {count_of(len(rows), 'row')}, such as {cells.cite(rows[0])}. "
                "Those answers are guesses."
            )


def _is_past_single_precision(sample: Floats) -> bool:
    """Many tiny values would all become 0, and many huge ones missing. A sentinel or two do not count."""
    sizes = np.abs(sample[np.isfinite(sample) & (sample != 0)])
    lost = sizes[(sizes < _SMALLEST) | (sizes > LARGEST)]
    return len(lost) > 0 and len(np.unique(lost)) >= min(max(3, len(sizes) / 100), len(np.unique(sizes)))


def _logarithms(values: Floats) -> Floats:
    """The order stays, since no positive double is below 1e-324."""
    return np.sign(values) * (np.log10(np.abs(np.where(values == 0, 1, values))) + 324)


def _offset(sample: Floats, width: float) -> float:
    """About the median, if the values lie so far from zero that single precision would blur them."""
    sample = np.sort(sample[sample != 0])  # zero often stands for "never" among timestamps
    if not len(sample):
        return 0.0
    median = float(sample[len(sample) // 2])
    spread = float(sample[-1 - len(sample) // 10] - sample[len(sample) // 10])
    is_large = abs(median) > 2**24 and abs(median) > spread
    return rounded(median, spread or width) if is_large or abs(median) > 10_000 * spread > 0 else 0.0
