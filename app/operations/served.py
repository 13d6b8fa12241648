"""One version of a model, loaded."""

from functools import lru_cache
from typing import Any

import msgspec

from softmargin.model.file import load_model

QUICK_MICROSECONDS = 6000  # longer work goes to a thread, so that the event loop goes on answering
ROW_MICROSECONDS = 2  # for encoding a row and writing its answer

Cell = float | int | str | bool | None


class Served:
    def __init__(self, name: str, version: int, file: bytes) -> None:
        self.name, self.version, self.file = name, version, file
        self.reference = f"{name}@{version}"
        self.model = load_model(file)
        self.nbytes = len(file) + self.model.nbytes
        self.quick_rows = int(QUICK_MICROSECONDS / (ROW_MICROSECONDS + self.model.scorer.cost()))

        encoder = self.model.encoder
        cells = [(f"cell_{position}", Cell) for position in range(len(encoder.names))]
        array = msgspec.defstruct("Row", cells, array_like=True, forbid_unknown_fields=True, gc=False)
        self._array_rows, self._named_rows = _list_decoder(array), _list_decoder(encoder.row_type)

    def decode_exact_rows(self, rows: msgspec.Raw, as_arrays: bool) -> list[Any] | None:
        """The quick way, for rows that follow the features exactly. None for any others."""
        try:
            return (self._array_rows if as_arrays else self._named_rows).decode(rows)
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
