"""Puts the fitted members together as a model, with its summary, history and report on the rows."""

from dataclasses import dataclass, replace

import numpy as np

from softmargin.arrays import Floats
from softmargin.features.preparation import TrainingSet
from softmargin.learners.registry import LEARNERS
from softmargin.learners.sample import Sample
from softmargin.model.decision import Decision
from softmargin.model.explainer import with_backgrounds
from softmargin.model.model import Model
from softmargin.model.scorer import Prediction, Scorer, margins_of
from softmargin.model.summary import (
    Candidate,
    FeatureSummary,
    History,
    IgnoredColumn,
    Importance,
    MemberSummary,
    MetricsByRows,
    Round,
    Summary,
    TriedCandidate,
)
from softmargin.model.thresholds import ThresholdTable
from softmargin.reports.history import Curves, trace_rounds
from softmargin.reports.importance import feature_importance
from softmargin.reports.metrics import measure, measure_held_out
from softmargin.reports.report import Report
from softmargin.reports.suspects import Findings
from softmargin.search.choice import Choice
from softmargin.search.results import Fitted
from softmargin.search.schedule import Clock
from softmargin.threads import Threads
from softmargin.training.advice import advise
from softmargin.training.reference import fit_reference
from softmargin.training.request import TrainRequest
from softmargin.validation.splitting import Splitter


@dataclass(frozen=True)
class Training:
    """Everything that went into a model."""

    request: TrainRequest
    data: TrainingSet
    sample: Sample
    candidates: list[Candidate]
    fits: list[Fitted]
    choice: Choice | None
    splitter: Splitter

    @property
    def class_weights(self) -> list[float] | None:
        return self.data.class_weights.tolist() if self.choice and self.request.class_weight else None

    @property
    def decision(self) -> Decision:
        return Decision.of(self.data.classes, self.class_weights, self.request.threshold)


@dataclass(frozen=True)
class Trained:
    model: Model
    report: Report
    warnings: list[str]  # with the cells that they quote, which those in the model lack


def describe(training: Training, threads: Threads, clock: Clock) -> Trained:
    sample, blend = training.sample, training.choice.blend if training.choice else None
    shares = blend.shares[blend.shares > 0] if blend else np.ones(1)
    members = with_backgrounds([fit.member for fit in training.fits], sample)
    scorer = Scorer(members, shares, blend.link if blend else None, sample.classes)
    curves = trace_rounds(scorer, sample, max(len(fit.errors) for fit in training.fits), threads, clock.tick)
    report = _report(training, shares, curves.votes)
    summary = _summary(training, scorer, curves.votes, report, clock)
    summary.warnings = [*training.data.warnings, *training.splitter.warnings]
    warnings = [*summary.warnings, *advise(summary, report, training.choice)]
    summary.warnings = summary.redacted(warnings)
    history = History(
        rounds=_rounds(training.fits, scorer, curves),
        candidates=_candidates(training),
        stopped=summary.stopped,
    )
    reference = fit_reference(training.data, training.choice, training.decision, summary.split)
    summary.fit_seconds = clock.elapsed
    model = Model(training.data.encoder, scorer, summary, history, _thresholds(training), reference)
    return Trained(model, report, warnings)


def _report(training: Training, shares: Floats, votes: Floats) -> Report:
    data, choice = training.data, training.choice
    influence = shares @ np.array([fit.influence for fit in training.fits])
    report = Report(data.rows, data.labels, data.row_weights, margins_of(votes, data.labels), influence)
    if choice is None:
        return report
    diagnosis, noise = choice.diagnosis, choice.diagnosis.noise
    posterior = noise.posterior(diagnosis.probabilities, data.labels, data.labellers)
    findings = Findings.from_posterior(posterior, data.labels)
    answers = np.full(len(data.labels), -1, np.int32)
    answers[choice.validated] = training.decision.apply(choice.validation).labels
    return replace(
        report,
        validation_margins=margins_of(choice.votes, data.labels),
        scores=findings.scores,
        suggested=findings.suggested,
        probabilities=diagnosis.probabilities,
        confusion=noise.confusion,
        slips=noise.slips,
        noise_range=np.array(diagnosis.noise_range),
        labellers=data.labellers,
        answers=answers,
    )


def _summary(training: Training, scorer: Scorer, votes: Floats, report: Report, clock: Clock) -> Summary:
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


def _thresholds(training: Training) -> ThresholdTable | None:
    data, choice = training.data, training.choice
    if choice is None or choice.validation.probabilities is None:
        return None
    rows = choice.validated
    return ThresholdTable.of(choice.validation.probabilities, data.labels[rows], data.row_weights[rows])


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
