"""One version of a model, loaded."""

from functools import lru_cache
from typing import Any

import msgspec

from core.model.file import load_model

INLINE_ROWS = 5000  # more go to a helper, since making Python objects of them holds the GIL
INLINE_MICROSECONDS = 2000  # scoring that takes longer goes to a thread, where the kernels release the GIL


class Served:
    def __init__(self, name: str, version: int, file: bytes) -> None:
        self.name, self.version, self.file = name, version, file
        self.reference = f"{name}@{version}"
        self.model = load_model(file)
        self.nbytes = len(file) + self.model.nbytes
        self.quick_rows = int(INLINE_MICROSECONDS / max(self.model.scorer.cost(), 0.1))
        self._named_rows = msgspec.json.Decoder(list[self.model.encoder.row_type])  # type: ignore[name-defined]

    def decode_named_rows(self, rows: msgspec.Raw) -> list[Any] | None:
        """The quick way, for objects that spell every feature exactly. None for any others."""
        try:
            return self._named_rows.decode(rows)
        except (msgspec.DecodeError, UnicodeDecodeError, RecursionError):
            return None

    def __reduce__(self) -> tuple[Any, ...]:
        # A model travels to a helper as its file, so not even a large batch needs the database.
        return _load_in_helper, (self.name, self.version, self.file)


@lru_cache(maxsize=2)
def _load_in_helper(name: str, version: int, file: bytes) -> Served:
    return Served(name, version, file)
