"""Hashes the n-grams of texts in any script: words, pairs of words, and runs of characters within words.

A punctuation mark, an emoji or a Chinese or Japanese character counts as a word. Other scripts that use no
spaces are covered by the runs of characters. Stored models hold these hashes, so the rules cannot change.
"""

from collections.abc import Sequence
from itertools import accumulate
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from softmargin.arrays import Floats32, Ints
from softmargin.compiled import inlined, kernel

Hashes: TypeAlias = NDArray[np.uint32]  # never 0; odd for runs of characters, and even for words and pairs
CodePoints: TypeAlias = NDArray[np.uint32]

LONGEST_RUN = 4
NGRAMS_FOR_A_CHARACTER = 5  # at most: a word, a pair, and runs of 2, 3 and 4
_SPACE = 32


def code_points(texts: Sequence[str]) -> tuple[CodePoints, Ints]:
    """The texts end to end with a space on either side of each, and the places of those spaces."""
    joined = f" {' '.join(texts)} ".encode("utf-32-le", "surrogatepass")
    bounds = [0, *accumulate(len(text) + 1 for text in texts)]
    return np.frombuffer(joined, np.uint32), np.array(bounds, np.int64)


@inlined
def _joins_a_word(point: int) -> bool:
    """By fixed ranges, because Unicode's own categories change with Python's version."""
    if point < 0xC0:
        return 0x61 <= point <= 0x7A or 0x30 <= point <= 0x39
    if point < 0x2000:
        return point not in (0x60C, 0x61B, 0x61F, 0x964, 0x965)  # Arabic and Indic punctuation
    return 0x2C00 <= point < 0x2E00 or 0xA000 <= point < 0xD800 or 0x10000 <= point < 0x1F000


@inlined
def _mix(state: np.uint64, value: int | np.uint64) -> np.uint64:
    state = (state ^ np.uint64(value)) * np.uint64(0x9E3779B97F4A7C15)
    return state ^ (state >> np.uint64(29))


@inlined
def _finish(state: np.uint64, is_run: int) -> np.uint32:
    return np.uint32((state >> np.uint64(34) << np.uint64(2)) | np.uint64(2 + is_run))


@kernel
def _hash_text(text: CodePoints, shortest_run: int, hashes: Hashes, spans: Ints | None) -> int:
    """Writes the hashes of one text, which has a space at each end, and returns how many there are.

    `spans` gets the start and end of each, counted from the first character after that space.
    """
    count, word, previous = 0, np.uint64(1), np.uint64(2)
    start = previous_start = 0
    for at in range(len(text) - 1):
        point, following = max(text[at], _SPACE), max(text[at + 1], _SPACE)
        if point != _SPACE:
            word = _mix(word, point)
            if not (_joins_a_word(point) and _joins_a_word(following)):
                hashes[count] = _finish(word, 0)
                hashes[count + 1] = _finish(_mix(_mix(previous, 0), word), 0)
                if spans is not None:
                    while text[start + 1] <= _SPACE:
                        start += 1
                    spans[count, 0], spans[count + 1, 0], spans[count : count + 2, 1] = (
                        start,
                        previous_start,
                        at,
                    )
                    start, previous_start = at, start
                count, word, previous = count + 2, np.uint64(1), word
        elif following == _SPACE:
            continue
        run = _mix(np.uint64(3), point)
        for length in range(2, LONGEST_RUN + 1):
            last = max(text[at + length - 1], _SPACE)
            run = _mix(run, last)
            if length >= shortest_run:
                hashes[count] = _finish(run, 1)
                if spans is not None:
                    spans[count, 0], spans[count, 1] = at - 1, at + length - 1
                count += 1
            if last == _SPACE:
                break
    return count


def locate(text: str, shortest_run: int) -> tuple[Hashes, Ints, Ints]:
    """A text's hashes, the start and end of each in the text, and the start and end of each word."""
    points, _ = code_points([text])
    most = NGRAMS_FOR_A_CHARACTER * len(points)
    hashes, spans = np.empty(most, np.uint32), np.empty((most, 2), np.int64)
    count = _hash_text(points, shortest_run, hashes, spans)
    hashes, spans = hashes[:count], spans[:count]
    return hashes, spans, spans[hashes % 2 == 0][::2]  # each word is followed by its pair


@inlined
def _slot(table: Hashes, wanted: int) -> int:
    """Where a hash is or would go in an open-addressed table. Its rows begin with a hash, or 0 if free."""
    last = len(table) - 1
    slot = (wanted >> 2) & last
    while table[slot, 0] != wanted and table[slot, 0] != 0:
        slot = (slot + 1) & last
    return slot


@kernel
def count_texts(
    points: CodePoints, bounds: Ints, shortest_run: int, first: int, table: Hashes, room: int
) -> int:
    """Adds to a table of (hash, texts that hold it, the last of them). Texts are numbered from `first`.

    At most `room` new hashes are taken in. Returns the room that is left.
    """
    hashes = np.empty(NGRAMS_FOR_A_CHARACTER * np.diff(bounds).max(), np.uint32)
    for text in range(len(bounds) - 1):
        count = _hash_text(points[bounds[text] : bounds[text + 1] + 1], shortest_run, hashes, None)
        for found in hashes[:count]:
            slot = _slot(table, found)
            if table[slot, 0] == 0 and room > 0:
                table[slot, 0] = found
                room -= 1
            if table[slot, 0] == found and table[slot, 2] != first + text:
                table[slot, 1] += 1
                table[slot, 2] = first + text
    return room


@kernel
def index_hashes(hashes: Hashes, table: Hashes) -> None:
    """Fills a table of (hash, its place in `hashes`)."""
    for place in range(len(hashes)):
        slot = _slot(table, hashes[place])
        table[slot, 0], table[slot, 1] = hashes[place], place


@kernel
def weigh_texts(
    points: CodePoints, bounds: Ints, shortest_run: int, table: Hashes, weights: Floats32
) -> tuple[NDArray[np.int64], NDArray[np.int32], Floats32]:
    """Sparse rows with the weight of each known n-gram that a text holds, however often.

    A row has length 1, shared equally between its words and pairs and its far more numerous runs.
    """
    most = NGRAMS_FOR_A_CHARACTER * len(points)
    hashes, indices, values = np.empty(most, np.uint32), np.empty(most, np.int32), np.empty(most, np.float32)
    starts, is_taken = np.zeros(len(bounds), np.int64), np.zeros(len(weights), np.bool_)
    squares, end = np.empty(2), 0
    for text in range(len(bounds) - 1):
        count = _hash_text(points[bounds[text] : bounds[text + 1] + 1], shortest_run, hashes, None)
        start, squares[0], squares[1] = end, 0.0, 0.0
        for found in hashes[:count]:
            slot = _slot(table, found)
            place = table[slot, 1]
            if table[slot, 0] == found and not is_taken[place]:
                is_taken[place] = True
                indices[end], hashes[end - start] = place, found
                squares[found & 1] += weights[place] ** 2
                end += 1
        scales = (1 / np.sqrt(2 * squares[0]), 1 / np.sqrt(2 * squares[1]))
        for entry in range(start, end):
            is_taken[indices[entry]] = False
            values[entry] = weights[indices[entry]] * scales[hashes[entry - start] & 1]
        starts[text + 1] = end
    return starts, indices[:end].copy(), values[:end].copy()
