"""One version of a model, loaded."""

import re
from functools import lru_cache
from typing import Any

import msgspec

from app.operations.allowance import CELL_MICROSECONDS
from app.operations.batch import Batch, RowBatch
from app.wire.references import is_numbered
from softmargin.model.file import load_model

ROW_MICROSECONDS = 1
CLASS_MICROSECONDS = 0.15  # to compute one probability and write it
PARSED_BYTE_MICROSECONDS = 0.3  # text and dates are taken apart, so their length is what counts
QUOTED_NUMBER_MICROSECONDS = 2
CONTRIBUTION_MICROSECONDS = 0.3
WORDS_SLOWDOWN = 3  # an explanation takes a text apart once more, and weighs its words
FEW_BYTES = 4096  # too few to be worth a look at the cells

Cell = float | int | str | bool | None
_ARRAYS = re.compile(rb"\[\s*\[")


class Served:
    def __init__(self, name: str, version: int, file: bytes) -> None:
        self.name, self.version, self.file = name, version, file
        self.reference = f"{name}@{version}"
        self.model = model = load_model(file)
        self.nbytes = len(file) + model.nbytes

        features = model.summary.features
        self._row_microseconds = (
            ROW_MICROSECONDS
            + CELL_MICROSECONDS * len(features)
            + CLASS_MICROSECONDS * len(model.classes)
            + model.scorer.cost()
        )
        self._others_than_numbers = sum(feature.type != "number" for feature in features)
        parses = any(feature.type not in ("number", "category") for feature in features)
        self._byte_microseconds = PARSED_BYTE_MICROSECONDS if parses else 0

        cells = [(f"cell_{position}", Cell) for position in range(len(features))]
        array = msgspec.defstruct("Row", cells, array_like=True, forbid_unknown_fields=True, gc=False)
        self.array_types = list, array  # what a JSON array of cells may have been decoded to
        self._array_rows, self._named_rows = _list_decoder(array), _list_decoder(model.encoder.row_type)

    def microseconds(self, batch: Batch, explained: bool = False) -> float:
        """Roughly how long it takes to score a batch and write the reply."""
        each_row, each_byte = self._row_microseconds, self._byte_microseconds
        if explained:
            each_row += self.model.explainer.cost + CONTRIBUTION_MICROSECONDS * len(self.model.encoder.names)
            each_byte *= WORDS_SLOWDOWN
        if batch.nbytes > FEW_BYTES and batch.size and isinstance(batch, RowBatch):
            each_row += QUOTED_NUMBER_MICROSECONDS * max(
                batch.strings_in_a_row() - self._others_than_numbers, 0
            )
        return batch.size * each_row + batch.nbytes * each_byte

    def is_pinned_by(self, reference: str) -> bool:
        """Whether a reference that means this version now will always mean it."""
        return reference == self.reference or is_numbered(reference)

    def decode_exact_rows(self, rows: msgspec.Raw) -> list[Any] | None:
        """The quick way, for rows that follow the features exactly. None for any others."""
        try:
            return (self._array_rows if _ARRAYS.match(rows) else self._named_rows).decode(rows)
        except (msgspec.DecodeError, UnicodeDecodeError, RecursionError):
            return None

    def __reduce__(self) -> tuple[Any, ...]:
        # A model travels to a helper as its file, so not even a large batch needs the database.
        return _load_in_helper, (self.name, self.version, self.file)


def _list_decoder(row_type: Any) -> msgspec.json.Decoder[list[Any]]:
    return msgspec.json.Decoder(list[row_type])


@lru_cache(maxsize=2)
def _load_in_helper(name: str, version: int, file: bytes) -> Served:
    return Served(name, version, file)
