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
from softmargin.drift.texts import TEXT_SIGNALS, Topics
from softmargin.encoded import Encoded, SparseBlock
from softmargin.features.date import Date
from softmargin.features.encoder import Encoder
from softmargin.features.feature import Feature
from softmargin.features.number import Number
from softmargin.learners.base import arrays_under, require, take_array

_ROWS_FOR_EDGES = 10_000
_FEW_GROUPS = 20  # a model leans on each of so few, so a new one is news
_MOST_TEXTS, _TEXTS_FOR_TOPICS = 20_000, 2000


@dataclass(frozen=True)
class Reference:
    """The signals are the first dense column of each feature that has one, and then those of each text."""

    encoder: Encoder
    edges: Floats32  # (signals, EDGES)
    counts: Ints  # (signals, BINS)
    topics: Sequence[Topics]  # of each text
    answers: AnswerReference

    @classmethod
    def fit(
        cls, encoder: Encoder, rows: Encoded, answers: AnswerReference, time: str | None, group: str | None
    ) -> Self:
        """New rows are expected to be later in the column `time`, and to have new values in `group`."""
        order = np.random.default_rng(0).permutation(len(rows))
        edges, lone_bins = list[list[float]](), {}
        for signal, column in enumerate(_first_columns(encoder)):
            if encoder.levels[column]:
                codes = rows.dense[:, column]
                sizes = np.bincount(codes[codes >= 0].astype(np.int64))
                edges.append(category_edges(sizes))
                lone_bins[signal] = 1 + np.searchsorted(edges[-1], np.flatnonzero(sizes == 1))
            else:
                feature = encoder.features[encoder.sources[column]]
                edges.append(_number_edges(feature, rows.dense[order[:_ROWS_FOR_EDGES], column], time))

        # The texts that choose the topics fit them better than new texts do, so others are counted.
        choosing, others = np.split(order[:_MOST_TEXTS], [min(len(rows) // 2, _TEXTS_FOR_TOPICS)])
        topics = [Topics.fit(block[choosing]) for block in rows.sparse]
        texts = [block[others] for block in rows.sparse]
        for own, block in zip(topics, texts, strict=True):
            edges += map(number_edges, own.describe(block).T)

        blank = cls(encoder, np.array(list(map(padded, edges))), np.empty(0, np.int64), topics, answers)
        counts = blank._count(rows.dense, texts)
        # A category of one row would be unseen without it, and as many new rows will be (Good and Turing).
        for signal, bins in lone_bins.items():
            counts[signal] -= np.bincount(bins, minlength=BINS)
            counts[signal, 0] += len(bins)
        for signal, column in enumerate(blank._columns):
            is_group = encoder.names[blank.sources[signal]] == group
            if is_group and len(np.unique(rows.dense[:, column])) > _FEW_GROUPS:
                counts[signal] = 0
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
        arrays = {"edges": self.edges, "counts": self.counts, **self.answers.arrays()}
        for text, topics in enumerate(self.topics):
            arrays |= {f"text{text}.{name}": array for name, array in topics.arrays().items()}
        return arrays

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, NDArray[Any]], encoder: Encoder, classes: int) -> Self:
        topics = [
            Topics.from_arrays(arrays_under(f"text{text}", arrays), encoder.features[source].sparse_width)
            for text, source in enumerate(encoder.sparse_sources)
        ]
        signals = len(_first_columns(encoder)) + TEXT_SIGNALS * len(topics)
        edges = take_array(arrays, "edges", np.float32, signals, EDGES)
        counts = take_array(arrays, "counts", np.int64, signals, BINS)
        is_sound = are_counts(counts) and (edges[:, 1:] >= edges[:, :-1]).all()
        require(is_sound, "its record of the training rows has impossible bins")
        return cls(encoder, edges, counts, topics, AnswerReference.from_arrays(arrays, classes))

    @cached_property
    def _columns(self) -> Ints:
        return _first_columns(self.encoder)

    @cached_property
    def _least_values(self) -> Floats32:
        """What is below a signal's least is missing. An unseen category may have a code below zero."""
        least = np.full(len(self.edges), -np.inf, np.float32)
        least[np.flatnonzero(self.encoder.levels[self._columns])] = 0
        return least

    def _count(self, dense: Matrix, sparse: Sequence[SparseBlock]) -> Ints:
        counts, first = np.zeros((len(self.edges), BINS), np.int64), 0
        parts = [(dense, self._columns)]
        for topics, block in zip(self.topics, sparse, strict=True):
            parts.append((topics.describe(block), np.arange(TEXT_SIGNALS)))
        for matrix, columns in parts:
            count_bins(matrix, columns, self._least_values[first:], self.edges[first:], counts[first:])
            first += len(columns)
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
