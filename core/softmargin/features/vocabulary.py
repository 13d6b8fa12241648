"""The n-grams that a text feature knows, as hashes, and the TF-IDF rows that it makes of texts."""

from collections.abc import Sequence
from functools import cached_property
from typing import Annotated, Self

import msgspec
import numpy as np

from softmargin.encoded import SparseBlock
from softmargin.features import ngrams
from softmargin.features.ngrams import LONGEST_RUN, Hashes, code_points

FEWEST_TEXTS = 3  # a rarer n-gram teaches next to nothing, and could give a row away
MOST_NGRAMS = 2**17
_MOST_CHARACTERS_FOR_SHORT_RUNS = 10_000_000  # beyond this they add half the memory and no accuracy
_MOST_SLOTS = 2**23
_CHARACTERS_AT_ONCE = 500_000
_WEIGHT_STEP = 16  # weights are stored as whole sixteenths


class Vocabulary(msgspec.Struct, frozen=True, dict=True, forbid_unknown_fields=True):
    hashes: Annotated[bytes, msgspec.Meta(max_length=4 * MOST_NGRAMS)]  # 32 bits each, the commonest first
    weights: bytes  # one byte each: the inverse document frequency
    shortest_run: Annotated[int, msgspec.Meta(ge=2, le=LONGEST_RUN)]

    def __post_init__(self) -> None:
        if len(self.hashes) != 4 * len(self.weights) or 0 in self.weights:
            raise ValueError("each n-gram needs a weight above zero")

    def __len__(self) -> int:
        return len(self.weights)

    @classmethod
    def fit(cls, texts: Sequence[str]) -> Self:
        characters = sum(map(len, texts))
        shortest_run = 2 if characters <= _MOST_CHARACTERS_FOR_SHORT_RUNS else LONGEST_RUN
        table = _empty_table(min(4 * characters + 4096, _MOST_SLOTS), width=3)
        room, first, parts = len(table) * 3 // 4, 1, _parts(characters, len(texts))
        for part in range(parts):
            some = texts[part::parts]  # from all over the table, in case the room runs out
            room = ngrams.count_texts(*code_points(some), shortest_run, first, table, room)
            first += len(some)
        hashes, counts, _ = table[table[:, 1] >= FEWEST_TEXTS].T
        kept = np.lexsort((hashes, -counts.astype(np.int64)))[:MOST_NGRAMS]
        weights = _WEIGHT_STEP * (1 + np.log((1 + len(texts)) / (1 + counts[kept])))
        return cls(
            hashes[kept].tobytes(), weights.round().clip(1, 255).astype(np.uint8).tobytes(), shortest_run
        )

    def encode(self, texts: Sequence[str]) -> SparseBlock:
        parts = _parts(sum(map(len, texts)), len(texts))
        if parts == 1:
            return self._encode(texts)
        step = -(-len(texts) // parts)
        return SparseBlock.stacked([self._encode(texts[at : at + step]) for at in range(0, len(texts), step)])

    def _encode(self, texts: Sequence[str]) -> SparseBlock:
        return SparseBlock(*ngrams.weigh_texts(*code_points(texts), self.shortest_run, *self._lookup))

    @cached_property
    def _lookup(self) -> tuple[Hashes, np.ndarray]:
        table = _empty_table(3 * len(self) + 1, width=2)
        ngrams.index_hashes(np.frombuffer(self.hashes, np.uint32).copy(), table)
        return table, np.frombuffer(self.weights, np.uint8).astype(np.float32)


def _empty_table(slots: int, width: int) -> Hashes:
    return np.zeros((1 << (slots - 1).bit_length(), width), np.uint32)


def _parts(characters: int, texts: int) -> int:
    return max(min(-(-characters // _CHARACTERS_AT_ONCE), texts), 1)
