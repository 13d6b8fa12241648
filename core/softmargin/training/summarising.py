"""The summary of a finished training: its members, features and metrics."""

import numpy as np

from softmargin.arrays import Floats
from softmargin.learners.registry import LEARNERS
from softmargin.model.scorer import Prediction, Scorer
from softmargin.model.summary import (
    FeatureSummary,
    IgnoredColumn,
    Importance,
    MemberSummary,
    MetricsByRows,
    Summary,
)
from softmargin.reports.importance import feature_importance
from softmargin.reports.metrics import measure, measure_held_out
from softmargin.reports.report import Report
from softmargin.search.schedule import Clock
from softmargin.training.record import Training


def summarise(training: Training, scorer: Scorer, votes: Floats, report: Report, clock: Clock) -> Summary:
    request, data, choice = training.request, training.data, training.choice
    members = [
        MemberSummary(
            **candidate.model_dump(), share=share, hypotheses=len(fit.member.weights), stopped=fit.ending
        )
        for candidate, fit, share in zip(training.candidates, training.fits, scorer.shares, strict=True)
    ]
    main = max(members, key=lambda member: member.share)
    features = data.encoder.features
    importance = feature_importance(
        scorer, data.encoder, data.encoded, np.random.default_rng(request.seed), clock.has_time
    )
    return Summary(
        algorithm=request.algorithm,
        learner=main.learner,
        params=main.params,
        target=data.target,
        id_column=data.id_column,
        classes=data.classes,
        features=[
            FeatureSummary(name=item.name, type=item.type, categories=item.choices) for item in features
        ],
        ignored=[IgnoredColumn(name=column.name, reason=column.reason) for column in data.ignored],
        hypotheses=sum(member.hypotheses for member in members),
        stopped=main.stopped,
        members=members,
        metrics=_metrics(training, scorer.decide(votes)),
        importance=[
            Importance(name=features[feature].name, importance=importance[feature])
            for feature in np.argsort(-importance, kind="stable")
        ],
        estimated_noise=None if report.scores is None else float(report.scores.mean()),
        noise_range=choice.diagnosis.noise_range if choice else None,
        labeller=data.roles.labeller,
        holds_training_rows=any(LEARNERS[member.learner].holds_training_rows for member in members),
        rows=len(data.labels),
        folds=choice.folds if choice else 0,
        split=training.splitter.split,
        threshold=request.threshold,
        class_weights=training.class_weights,
        seed=request.seed,
        fit_seconds=0,
        warnings=[],
    )


def _metrics(training: Training, fitted: Prediction) -> MetricsByRows:
    decision = training.decision
    data, choice, groups = training.data, training.choice, training.sample.groups
    on_training = measure(decision.apply(fitted), data.labels, data.row_weights, data.classes)
    if choice is None:
        return MetricsByRows(training=on_training, validation=None)
    rows = choice.validated
    held_out = measure_held_out(
        decision.apply(choice.validation),
        data.labels[rows],
        data.row_weights[rows],
        data.classes,
        None if groups is None else groups[rows],
    )
    return MetricsByRows(training=on_training, validation=held_out)
