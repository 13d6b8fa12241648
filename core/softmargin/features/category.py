"""A column of categories. Rare ones are kept only as salted hashes, so a model holds none of their text."""

import math
from collections import Counter
from collections.abc import Callable
from functools import cached_property
from hashlib import blake2b
from typing import TYPE_CHECKING, Annotated, Any, Self

import msgspec
import numpy as np

from softmargin.arrays import Floats32
from softmargin.features.feature import Feature, Shortcut
from softmargin.features.spellings import category_key, folded, legacy_key, other_spellings
from softmargin.tables.cells import is_missing, near_twins, quote, quote_some
from softmargin.tables.column_cells import Cells
from softmargin.tables.notation import Notation
from softmargin.tables.numbers import is_numeral

if TYPE_CHECKING:
    from softmargin.tables.table import TableCells

FEWEST_ROWS_NAMED = 10
_DIGITS = 16  # of one hash
_MOST_LISTED = 1000
_MOST_REMEMBERED = 50_000
UNSEEN = -1.0  # a code that target statistics tell from a missing value, and that all else takes for one
_LONG_TAIL = 10  # rare categories; where training met so many, new ones are no sign of a gap in the data


class Category(Feature, frozen=True, tag="category"):
    """A category's code is its position, the most frequent first, in `categories` and then in `hashes`."""

    categories: tuple[str, ...] = ()
    hashes: tuple[str, ...] = ()  # each is that of the exact spelling, and then that of the folded one
    salt: Annotated[str, msgspec.Meta(pattern="^([0-9a-f]{32})?$")] = ""
    numerals: bool = False  # all are numbers, so 7 can only mean 007
    legacy: bool = False  # from format 1, where 2.1 and 2.10 are one category
    notation: Notation | None = None  # in format 1, set if the categories were read as numbers

    def __post_init__(self) -> None:
        if not 0 < self.levels[0] <= 2**24:  # single precision must hold a code exactly
            raise ValueError("a feature has no categories, or too many")

    @classmethod
    def fit(cls, cells: "TableCells", warnings: list[str]) -> Self | str:
        distinct, counts, missing = cells.distinct(), Counter[str](), 0
        for value, count in zip(distinct.values, distinct.counts().tolist(), strict=True):
            if cells.column.lacks(key := category_key(value)):
                missing += count
            else:
                counts[key] += count
        if not counts or (len(counts) == 1 and not missing):
            return "constant" if counts else "empty"
        keys = sorted(counts, key=lambda key: (-counts[key], key))
        if twins := near_twins(keys):
            warnings.append(
                f"In column {quote(cells.name)}, {quote_some(twins)} differ only in letter case or "
                "typography, and stay apart."
            )
        named = tuple(key for key in keys if counts[key] >= FEWEST_ROWS_NAMED)
        rare, numerals = keys[len(named) :], all(map(is_numeral, keys))
        # The salt comes from the column itself, so that the same table gives the same model.
        salt = _hash(repr((cells.name, keys)), "", 32) if rare else ""
        return cls(
            name=cells.name,
            complete=not missing,
            categories=named,
            hashes=tuple(_hash(key, salt) + _hash(folded(key, numerals), salt) for key in rare),
            salt=salt,
            numerals=numerals,
        )

    @property
    def levels(self) -> tuple[int, ...]:
        return (len(self.categories) + len(self.hashes),)

    @property
    def choices(self) -> list[str]:
        return list(self.categories[:_MOST_LISTED])

    @property
    def unseen_code(self) -> float:
        return UNSEEN if len(self.hashes) >= _LONG_TAIL else math.nan

    def encode(self, cells: Cells, warnings: list[str]) -> list[Floats32]:
        values, positions = cells.distinct()
        notation = self.notation and self.notation.updated(cells.shown)
        known = self._known if notation == self.notation else _Known(lambda cell: self._find(cell, notation))
        found = list(map(known.find, values))
        codes = np.array(found, np.float32)
        if unseen := [value for value, code in zip(values, found, strict=True) if code is None]:
            warnings.append(
                f"Column {quote(self.name)} has categories that training never saw: "
                f"{quote_some(list(dict.fromkeys(map(category_key, unseen))))}. "
                f"They count as {'new' if self.unseen_code == UNSEEN else 'missing'}."
            )
        is_gap = np.isnan(codes)
        if unseen:
            is_unseen = np.array([code is None for code in found])
            codes[is_unseen], is_gap[is_unseen] = self.unseen_code, False
        if self.complete and is_gap.any():
            self.warn_of_gaps(is_gap[positions], cells, warnings)
        return [codes[positions]]

    def shortcut(self) -> Shortcut:
        return self._known.__getitem__

    @cached_property
    def _known(self) -> "_Known":
        return _Known(lambda cell: self._find(cell, self.notation))

    def _find(self, cell: Any, notation: Notation | None) -> float | None:
        """The code: NaN if the cell is missing, and None if training never saw it."""
        key = legacy_key(cell, notation) if self.legacy else category_key(cell)
        exact, loose = self._codes
        if (code := exact.get(_hash(key, self.salt))) is not None:
            return code
        if is_missing(key):
            return math.nan
        spellings, may_fold = other_spellings(key, is_text=isinstance(cell, str))
        candidates = [exact.get(_hash(spelling, self.salt)) for spelling in spellings]
        if may_fold:
            candidates.append(loose.get(_hash(folded(key, self.numerals), self.salt)))
        return next((code for code in candidates if code is not None), None)

    @cached_property
    def _codes(self) -> tuple[dict[str, float], dict[str, float]]:
        """By exact and by folded spelling: `MALE` is `Male`, unless training told such spellings apart."""
        pairs = [
            (_hash(key, self.salt), _hash(folded(key, self.numerals), self.salt)) for key in self.categories
        ]
        pairs += [(both[:_DIGITS], both[_DIGITS:]) for both in self.hashes]
        shared = Counter(loose for _, loose in pairs)
        return (
            {exact: float(code) for code, (exact, _) in enumerate(pairs)},
            {loose: float(code) for code, (_, loose) in enumerate(pairs) if shared[loose] == 1},
        )


class _Known(dict[Any, float]):
    """Remembers the code of each cell that had one."""

    def __init__(self, find: Callable[[Any], float | None]) -> None:
        self._find = find

    def __missing__(self, cell: Any) -> float:
        if (code := self._find(cell)) is None:
            raise KeyError(cell)
        # To a dict, true is the same key as 1, and NaN is never the same key twice.
        is_safe = self._find(bool(cell)) == self._find(int(cell)) if cell in (0, 1) else cell == cell
        if is_safe and len(self) < _MOST_REMEMBERED and len(str(cell)) < 200:
            self[cell] = code
        return code

    def find(self, cell: Any) -> float | None:
        try:
            return self[cell]
        except KeyError:
            return None
        except TypeError:  # a list or an object
            return self._find(cell)


def _hash(text: str, salt: str, digits: int = _DIGITS) -> str:
    data = text.encode(errors="surrogatepass")
    return blake2b(data, digest_size=digits // 2, salt=bytes.fromhex(salt)).hexdigest()
