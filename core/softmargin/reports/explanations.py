"""The reasons for each row's label, as users get them."""

import heapq
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

from softmargin.arrays import Floats, Ints, Label
from softmargin.encoded import Encoded
from softmargin.features.encoder import Encoder
from softmargin.features.text import Text
from softmargin.features.words import weigh_words
from softmargin.model.model import Model
from softmargin.tables.table import Table

MOST_WORDS = 10
_LEAST_WEIGHT = 1e-9  # what rounding leaves on a word that the model does not know

Words = list[tuple[str, float]]


@dataclass(frozen=True)
class Explanations:
    features: list[str]
    baselines: Floats
    contributions: Floats  # (rows, features)
    words: dict[str, list[Words]]  # for each text feature and row, the heaviest first

    def records(self, labels: Sequence[Label]) -> Iterator[dict[str, Any]]:
        """One for each row."""
        rows = zip(labels, self.baselines.tolist(), self.contributions.tolist(), strict=True)
        for row, (label, baseline, contributions) in enumerate(rows):
            yield {
                "label": label,
                "baseline": baseline,
                "contributions": dict(zip(self.features, contributions, strict=True)),
                "words": {
                    name: [{"word": word, "weight": weight} for word, weight in words[row]]
                    for name, words in self.words.items()
                },
            }

    def columns(self) -> dict[str, Any]:
        """For a table. A text's words are those that speak for the label, with spaces between them."""
        columns: dict[str, Any] = {"baseline": self.baselines}
        columns |= zip([f"contribution_{name}" for name in self.features], self.contributions.T, strict=True)
        for name, rows in self.words.items():
            columns[f"words_{name}"] = [" ".join(word for word, weight in row if weight > 0) for row in rows]
        return columns


def explain(model: Model, rows: Encoded, labels: Ints, texts: Sequence[Sequence[Any]]) -> Explanations:
    """Of the rows that `model.predict` gave these labels. `texts` has each text feature's cells as sent."""
    attribution, encoder = model.explainer.explain(rows, labels), model.encoder
    words = {}
    blocks = zip(encoder.sparse_sources, texts, rows.sparse, attribution.ngrams, strict=True)
    for source, cells, block, weights in blocks:
        if isinstance(feature := encoder.features[source], Text):
            words[feature.name] = [
                _heaviest(weigh_words(feature.vocabulary, cell, block.indices[start:end], weights[start:end]))
                for cell, (start, end) in zip(cells, pairwise(block.starts), strict=True)
            ]
    return Explanations(encoder.names, attribution.baselines, attribution.contributions, words)


def texts_of(encoder: Encoder, table: Table, rows: Ints | None = None) -> list[list[Any]]:
    names = [encoder.names[source] for source in encoder.sparse_sources]
    return [table.values(table.find(name) or name, rows) for name in names]


def _heaviest(weights: dict[str, float]) -> Words:
    weighty = (item for item in weights.items() if abs(item[1]) > _LEAST_WEIGHT)
    return heapq.nlargest(MOST_WORDS, weighty, key=lambda item: abs(item[1]))
