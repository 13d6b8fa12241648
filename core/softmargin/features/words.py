"""From the weights of a text's n-grams back to its words."""

from collections import defaultdict
from typing import Any

import numpy as np

from softmargin.arrays import Floats, Ints
from softmargin.features.ngrams import locate
from softmargin.features.vocabulary import Vocabulary
from softmargin.tables.cells import cell_text, loose_text


def weigh_words(vocabulary: Vocabulary, cell: Any, ngrams: Ints, weights: Floats) -> dict[str, float]:
    """`ngrams` are those that the cell was encoded to. Each shares its weight among its words."""
    if not len(ngrams):
        return {}
    text = loose_text(sent := cell_text(cell))
    shown = sent if len(sent) == len(text) else text  # or else places in one are not places in the other
    hashes, spans, words = locate(text, vocabulary.shortest_run)
    known = np.frombuffer(vocabulary.hashes, np.uint32)[ngrams]
    order = np.argsort(known)
    entries = order[np.searchsorted(known, hashes, sorter=order).clip(max=len(known) - 1)]
    is_known = known[entries] == hashes
    entries, spans = entries[is_known], spans[is_known]

    firsts, ends = (
        np.searchsorted(words[:, 1], spans[:, 0], "right"),
        np.searchsorted(words[:, 0], spans[:, 1]),
    )
    each = weights[entries] / np.bincount(entries, ends - firsts)[entries]
    steps = np.bincount(firsts, each, len(words) + 1) - np.bincount(ends, each, len(words) + 1)
    spellings: dict[str, str] = {}
    totals: defaultdict[str, float] = defaultdict(float)
    for (start, end), weight in zip(words.tolist(), steps.cumsum().tolist(), strict=False):
        totals[spellings.setdefault(text[start:end], shown[start:end])] += weight
    return totals
