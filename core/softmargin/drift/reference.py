"""The training rows as counts in bins, which a model keeps so that it can count other rows alike."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from softmargin.arrays import Floats32, Ints, Matrix
from softmargin.drift.answers import AnswerReference, Answers, are_counts
from softmargin.drift.bins import BINS, EDGES, category_edges, count_bins, number_edges, padded, time_edges
from softmargin.drift.sketch import Sketch
from softmargin.drift.texts import COMMON_NGRAMS, TEXT_SIGNALS, describe_texts, find_topics
from softmargin.encoded import Encoded, SparseBlock
from softmargin.features.date import Date
from softmargin.features.encoder import Encoder
from softmargin.features.feature import Feature
from softmargin.features.number import Number
from softmargin.learners.base import require, take_array

_ROWS_FOR_EDGES = 10_000
_MOST_TEXTS, _ROWS_FOR_TOPICS = 20_000, 2000


@dataclass(frozen=True)
class Reference:
    """The signals are the first dense column of each feature that has one, and then those of each text."""

    encoder: Encoder
    edges: Floats32  # (signals, EDGES)
    counts: Ints  # (signals, BINS)
    topics: Floats32  # (texts, COMMON_NGRAMS, TEXT_SIGNALS)
    answers: AnswerReference

    @classmethod
    def fit(
        cls, encoder: Encoder, rows: Encoded, answers: AnswerReference, time: str | None, group: str | None
    ) -> Self:
        """New rows are expected to be later in the column `time`, and to have new values in `group`."""
        order = np.random.default_rng(0).permutation(len(rows))
        some, edges, lone_rows = order[:_ROWS_FOR_EDGES], [], []
        for column in _first_columns(encoder):
            feature, values = encoder.features[encoder.sources[column]], rows.dense[:, column]
            by_code = np.bincount(values[values >= 0].astype(np.int64)) if encoder.levels[column] else None
            edges.append(
                _number_edges(feature, values[some], time) if by_code is None else category_edges(by_code)
            )
            lone_rows.append(0 if by_code is None else np.count_nonzero(by_code == 1))

        # The rows that choose the topics spread further along them than new rows do, so others are counted.
        choosing, counted = np.split(order[:_MOST_TEXTS], [min(len(rows) // 2, _ROWS_FOR_TOPICS)])
        topics = np.zeros((len(rows.sparse), COMMON_NGRAMS, TEXT_SIGNALS), np.float32)
        for text, block in enumerate(rows.sparse):
            topics[text] = find_topics(block[choosing])
            edges += map(number_edges, describe_texts(block[counted], topics[text]).T)

        blank = cls(encoder, np.array(list(map(padded, edges))), np.empty(0, np.int64), topics, answers)
        counts = blank._count(rows.dense, [block[counted] for block in rows.sparse])
        # A category of one row would be unseen without it, so as many new rows will be (Good and Turing).
        for signal, lone in enumerate(lone_rows):
            counts[signal, 1 + len(edges[signal])] -= lone
            counts[signal, 0] += lone
        counts[[encoder.names[feature] == group for feature in blank.sources]] = 0
        return replace(blank, counts=counts)

    @cached_property
    def sources(self) -> Ints:
        """The feature of each signal."""
        of_texts = np.repeat(np.array(self.encoder.sparse_sources, np.int32), TEXT_SIGNALS)
        return np.concatenate([self.encoder.sources[self._columns], of_texts])

    def sketch(self, rows: Encoded, answers: Answers) -> Sketch:
        return Sketch(self.counts, self._count(rows.dense, rows.sparse), *self.answers.count(answers))

    def empty_sketch(self) -> Sketch:
        votes, labels = np.zeros_like(self.answers.votes), np.zeros_like(self.answers.labels)
        return Sketch(self.counts, np.zeros_like(self.counts), votes, labels, np.zeros(len(labels)))

    def arrays(self) -> dict[str, NDArray[Any]]:
        return {"edges": self.edges, "counts": self.counts, "topics": self.topics} | self.answers.arrays()

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, NDArray[Any]], encoder: Encoder, classes: int) -> Self:
        texts = len(encoder.sparse_sources)
        signals = len(_first_columns(encoder)) + TEXT_SIGNALS * texts
        edges = take_array(arrays, "edges", np.float32, signals, EDGES)
        counts = take_array(arrays, "counts", np.int64, signals, BINS)
        topics = take_array(arrays, "topics", np.float32, texts, COMMON_NGRAMS, TEXT_SIGNALS)
        require(are_counts(counts), "its record of the training rows has impossible counts")
        return cls(encoder, edges, counts, topics, AnswerReference.from_arrays(arrays, classes))

    @cached_property
    def _columns(self) -> Ints:
        return _first_columns(self.encoder)

    def _count(self, dense: Matrix, sparse: Sequence[SparseBlock]) -> Ints:
        counts, first = np.zeros((len(self.edges), BINS), np.int64), len(self._columns)
        count_bins(dense, self._columns, self.edges, counts)
        for block, topics in zip(sparse, self.topics, strict=True):
            count_bins(
                describe_texts(block, topics), np.arange(TEXT_SIGNALS), self.edges[first:], counts[first:]
            )
            first += TEXT_SIGNALS
        return counts


def _first_columns(encoder: Encoder) -> Ints:
    """Of a date that is the time. Its calendar parts are left out, as a day's rows all share a weekday."""
    return np.unique(encoder.sources, return_index=True)[1]


def _number_edges(feature: Feature, values: Floats32, time: str | None) -> list[float]:
    if isinstance(feature, Date) or feature.name == time:
        return time_edges(values)
    if isinstance(feature, Number) and feature.bounds:
        low, high = feature.bounds
        return number_edges(values, (low - feature.offset, high - feature.offset))
    return number_edges(values)
