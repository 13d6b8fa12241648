"""The history of a finished training: its rounds, and the candidates that it tried."""

import numpy as np

from softmargin.model.scorer import Scorer
from softmargin.model.summary import Ending, History, Round, TriedCandidate
from softmargin.reports.history import Curves
from softmargin.search.results import Fitted
from softmargin.training.record import Training


def history_of(training: Training, scorer: Scorer, curves: Curves, stopped: Ending) -> History:
    rounds = _rounds(training.fits, scorer, curves)
    return History(rounds=rounds, candidates=_candidates(training), stopped=stopped)


def _rounds(fits: list[Fitted], scorer: Scorer, curves: Curves) -> list[Round]:
    count = len(curves.errors)
    errors, weights, active = np.zeros((3, count))
    for fit, share in zip(fits, scorer.shares, strict=True):
        errors[: len(fit.errors)] += share * fit.errors
        active[: len(fit.errors)] += share
        weights += share * np.bincount(fit.member.rounds - 1, fit.member.weights, count) / scorer.columns
    figures = np.column_stack([errors / active, weights, curves.errors, curves.smallest_margins]).tolist()
    return [
        Round(
            round=number,
            weighted_error=error,
            hypothesis_weight=weight,
            training_error=wrong,
            min_margin=margin,
        )
        for number, (error, weight, wrong, margin) in enumerate(figures, 1)
    ]


def _candidates(training: Training) -> list[TriedCandidate]:
    if training.choice is None:
        return []
    return [
        TriedCandidate(
            **trial.candidate.model_dump(), error=trial.error, log_loss=trial.log_loss, share=share
        )
        for trial, share in zip(training.choice.trials, training.choice.blend.shares, strict=True)
    ]
