"""Why a model votes as it does: the sum of its members' contributions."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from softmargin.arrays import Floats, Ints
from softmargin.encoded import Encoded
from softmargin.features.encoder import Encoder
from softmargin.learners.base import Hypotheses
from softmargin.learners.explaining import Attribution, Explainer, Sources
from softmargin.learners.linear.text_explainer import OverTextExplainer
from softmargin.learners.linear.text_scores import OverText
from softmargin.learners.registry import LEARNERS
from softmargin.learners.sample import Sample
from softmargin.model.member import Member
from softmargin.model.scorer import Scorer

_EXPLAINERS = {kind.hypotheses.kind: kind.explainer for kind in LEARNERS.values()}
_MOST_BACKGROUND_ROWS = 10_000


class ModelExplainer:
    def __init__(self, scorer: Scorer, encoder: Encoder) -> None:
        sparse = np.array(encoder.sparse_sources, np.int32)
        self._sources, self._columns = Sources(encoder.sources, sparse, len(encoder.features)), scorer.columns
        self._parts = [
            _explainer_of(member, member.hypotheses, share * member.shares(), scorer.columns, self._sources)
            for member, share in zip(scorer.members, scorer.shares, strict=True)
        ]
        self.cost = sum(part.cost() for part in self._parts)  # rough microseconds for a row

    def explain(self, rows: Encoded, labels: Ints) -> Attribution:
        """The parts of each row's vote for its label."""
        attribution = Attribution.empty(rows, self._sources.features)
        wanted = labels.astype(np.int64) if self._columns > 1 else np.zeros(len(rows), np.int64)
        for part in self._parts:
            part.add(rows, wanted, attribution)
        if self._columns > 1:
            return attribution
        signs = 2.0 * labels - 1  # the one vote speaks for the second class
        ngrams = zip(attribution.ngrams, rows.sparse, strict=True)
        return Attribution(
            signs * attribution.baselines,
            signs[:, None] * attribution.contributions + 0.0,  # adding zero clears a minus zero
            tuple(weights * np.repeat(signs, np.diff(block.starts)) for weights, block in ngrams),
        )


def with_backgrounds(members: Sequence[Member], sample: Sample) -> list[Member]:
    """Only a model's final members need them, so the fits of a search do not pay for this."""
    if len(sample) > _MOST_BACKGROUND_ROWS:
        sample = sample[np.sort(np.random.default_rng(0).choice(len(sample), _MOST_BACKGROUND_ROWS, False))]

    def summarised(member: Member) -> Member:
        hypotheses, rows = member.hypotheses, sample.rows
        if isinstance(hypotheses, OverText):
            rows = hypotheses.widen(rows)
            hypotheses = hypotheses.inner
        background = _EXPLAINERS[hypotheses.kind].summarise(hypotheses, rows, sample.sample_weight)
        return replace(member, background=background)

    return list(map(summarised, members))


def _explainer_of(
    member: Member, hypotheses: Hypotheses, weights: Floats, columns: int, sources: Sources
) -> Explainer:
    if not isinstance(hypotheses, OverText):
        return _EXPLAINERS[hypotheses.kind](
            hypotheses, weights, member.columns, columns, sources, member.background
        )
    with_scores = np.concatenate([sources.dense, np.repeat(sources.sparse, columns)])
    widened = Sources(with_scores, sources.sparse[:0], sources.features)
    inner = _explainer_of(member, hypotheses.inner, weights, columns, widened)
    return OverTextExplainer(hypotheses, weights, member.columns, columns, sources, None, inner)
