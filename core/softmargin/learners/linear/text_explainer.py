"""The contributions of members that see each text through its linear scores."""

from dataclasses import dataclass

import numpy as np

from softmargin.arrays import Ints
from softmargin.encoded import Encoded
from softmargin.learners.base import require
from softmargin.learners.explaining import Attribution, Explainer
from softmargin.learners.linear.explainer import MICROSECONDS_FOR_A_TEXT, products_of, rows_of
from softmargin.learners.linear.text_scores import OverText

_SMALL_SCORE = 0.02  # keeps a slope finite for a text whose words cancel out


@dataclass(frozen=True)
class OverTextExplainer(Explainer[OverText]):
    """All the scores of a text are one player. Its n-grams weigh as they do in the wanted score."""

    inner: Explainer

    def __post_init__(self) -> None:
        shapes = [(len(scorer.bounds), len(scorer)) for scorer in self.hypotheses.scorers]
        require(shapes == [(2, self.vote_columns)] * len(self.sources.sparse), "a text lacks its scores")

    def add(self, rows: Encoded, wanted: Ints, attribution: Attribution) -> None:
        own = Attribution(attribution.baselines, np.zeros_like(attribution.contributions), ())
        self.inner.add(self.hypotheses.widen(rows), wanted, own)
        attribution.contributions[:] += own.contributions
        texts = zip(
            self.sources.sparse, self.hypotheses.scorers, rows.sparse, attribution.ngrams, strict=True
        )
        for feature, scorer, block, total in texts:
            products, owners = products_of(scorer, 0, block, wanted), rows_of(block)
            change = np.bincount(owners, products, len(rows)) - scorer.means[0, wanted]
            slopes = np.abs(own.contributions[:, feature]) / (np.abs(change) + _SMALL_SCORE)
            total += slopes[owners] * products

    def cost(self) -> float:
        return self.inner.cost() + MICROSECONDS_FOR_A_TEXT * len(self.sources.sparse)
