"""The training rows in the light of the reviews: which labels are still wrong, and what to check next."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any, Self

import numpy as np

from softmargin.arrays import Floats32, Ints
from softmargin.features.classes import find_classes
from softmargin.model.model import Model
from softmargin.noise.model import chances_of_error
from softmargin.reports.report import Report
from softmargin.reports.suspects import Findings
from softmargin.reviews.carry_over import MOST_FITTED, CarryOver, Evidence, Verdicts
from softmargin.reviews.estimate import Labelled, Share, estimate_wrong_share
from softmargin.reviews.queue import choose_rows
from softmargin.reviews.record import FirstPass, Review, count_reviews
from softmargin.reviews.similarity import Similarity
from softmargin.reviews.spot_checks import find_spot_checks
from softmargin.tables.table import Table

# Between sittings, corrections carry over to this many top suspects and as many random rows. Retraining has
# the time to reach every row.
_REACHED_ROWS = 10_000


class Assessment:
    def __init__(
        self, first_pass: FirstPass, reviews: Sequence[Review], compare: Callable[[Ints], Similarity]
    ) -> None:
        """`compare` gives the similarity of the training rows at some positions, or of more."""
        self.first_pass, self._compare = first_pass, compare
        self._counts = count_reviews(reviews)
        report, classes = first_pass.report, first_pass.classes
        self._given, self.labels = report.labels.copy(), report.labels.copy()  # before reviews, and after
        self.is_reviewed, self.is_dropped = np.zeros((2, len(report.rows)), bool)

        names = list({name for review in reviews for name in (review.label, review.was) if name is not None})
        places = dict(zip(names, find_classes(names, classes), strict=True))
        for at, review in zip(first_pass.positions(reviews), reviews, strict=True):
            if at < 0:
                continue
            self.is_reviewed[at] = True
            if (was := places[review.was]) is not None:  # a newer table may hold the correction already
                self._given[at] = was
            if review.label is None:
                self.is_dropped[at] = True
            elif (label := places[review.label]) is not None:
                self.labels[at] = label
        self.spot_checks = find_spot_checks(first_pass, reviews)
        self._order = self.spot_checks.order

    @classmethod
    def of(
        cls, model: Model, report: Report, reviews: Sequence[Review], read_table: Callable[[], Table]
    ) -> Self:
        first_pass = FirstPass.require(model, report)

        def compare(positions: Ints) -> Similarity:
            encoded, _ = model.encoder.encode(read_table(), first_pass.report.rows[positions])
            return Similarity(encoded, model.encoder.levels, positions)

        return cls(first_pass, reviews, compare)

    @cached_property
    def posterior(self) -> Floats32:
        """The chance of each true class, (rows, classes). A reviewed row is certain."""
        return self._settle(self._unsettled)

    def posterior_from(self, positions: Ints) -> Floats32:
        """The posterior of these rows that there would be, had no other row been reviewed."""
        usable = np.zeros(len(self.labels), bool)
        usable[positions] = True
        return self._settle(self._carry_over.posterior(usable))[positions]

    @cached_property
    def findings(self) -> Findings:
        """Of the labels as they now stand."""
        return Findings.from_posterior(self.posterior, self.labels, self.is_reviewed)

    @cached_property
    def noise(self) -> Share:
        """The share of wrong labels as they now stand, among the rows that are not dropped."""
        report = self.first_pass.report
        assert report.scores is not None
        assert report.noise_range is not None
        before, (low, high) = float(report.scores.mean()), report.noise_range.tolist()
        if not self.is_reviewed.any():
            return Share(before, low, high)

        # Spot checks are among the rows that corrections reach, and must be judged as the rest are.
        has_verdicts = len(self._verdicts.positions) > 0
        is_partly_reached = has_verdicts and len(self._similarity.positions) < len(self._order)
        posterior = self._carry_over.calibrated() if is_partly_reached else self._unsettled
        scores, (order, weights, skipped) = chances_of_error(posterior, self._given), self.spot_checks
        was_wrong = self._given != self.labels
        rows = Labelled(scores[order], self.is_reviewed[order], was_wrong[order], weights[order], skipped)
        # The further the reviews have moved the estimate, the less the first range is to be believed.
        moved = abs(float(np.mean((scores - report.scores) * ~self.is_reviewed)))
        return estimate_wrong_share(rows, before - low + moved, high - before + moved)

    def totals(self) -> dict[str, Any]:
        return {
            **dict(self._counts),
            "spot_checks": int(np.count_nonzero(self.spot_checks.weights)),
            "estimated_noise": self.noise.estimate,
            "noise_range": [self.noise.low, self.noise.high],
        }

    def queue(self, limit: int) -> dict[str, list[Any]]:
        """Columns of the rows most worth a look now."""
        unreviewed = self._order[~self.is_reviewed[self._order]]
        chosen = {}
        if limit and len(unreviewed):
            chosen = choose_rows(self.posterior, self.labels, unreviewed, self._similarity, limit)
        page, names = np.array(list(chosen), int), np.array(self.first_pass.classes, dtype=object)
        return {
            "row": self.first_pass.report.rows[page].tolist(),
            "label": names[self.labels[page]].tolist(),
            "suggested": names[self.findings.suggested[page]].tolist(),
            "score": self.findings.scores[page].tolist(),
            "reason": list(chosen.values()),
        }

    def _settle(self, posterior: Floats32) -> Floats32:
        settled = np.where(self.is_reviewed[:, None], np.float32(0), posterior)
        settled[self.is_reviewed, self.labels[self.is_reviewed]] = 1
        return settled

    @cached_property
    def _unsettled(self) -> Floats32:
        """Each row's posterior by every review but its own."""
        return self._carry_over.posterior() if len(self._verdicts.positions) else self._evidence.posterior

    @cached_property
    def _evidence(self) -> Evidence:
        report = replace(self.first_pass.report, labels=self._given)
        assert report.probabilities is not None
        return Evidence(self._given, report.probabilities, report.posterior(), report.labellers)

    @cached_property
    def _verdicts(self) -> Verdicts:
        positions = self._order[self.is_reviewed[self._order]][:MOST_FITTED]
        return Verdicts(positions, self.labels[positions], self.spot_checks.weights[positions] > 0)

    @cached_property
    def _carry_over(self) -> CarryOver:
        return CarryOver(self._evidence, self._verdicts, self._similarity)

    @cached_property
    def _similarity(self) -> Similarity:
        order = self._order
        if len(order) <= 2 * _REACHED_ROWS:
            return self._compare(np.sort(order))
        agreement = self._evidence.posterior[order, self._given[order]]
        suspects = order[np.argpartition(agreement, _REACHED_ROWS)[:_REACHED_ROWS]]
        return self._compare(np.unique(np.r_[suspects, order[:_REACHED_ROWS], self._verdicts.positions]))
