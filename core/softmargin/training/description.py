"""Puts the fitted members together as a model, with its summary, history and report on the rows."""

from dataclasses import dataclass, replace

import numpy as np

from softmargin.arrays import Floats
from softmargin.model.explainer import with_backgrounds
from softmargin.model.model import Model
from softmargin.model.scorer import Scorer, margins_of
from softmargin.model.thresholds import ThresholdTable
from softmargin.reports.history import trace_rounds
from softmargin.reports.report import Report
from softmargin.reports.suspects import Findings
from softmargin.search.schedule import Clock
from softmargin.threads import Threads
from softmargin.training.advice import advise
from softmargin.training.history import history_of
from softmargin.training.record import Training
from softmargin.training.reference import fit_reference
from softmargin.training.summarising import summarise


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
    summary = summarise(training, scorer, curves.votes, report, clock)
    summary.warnings = [*training.data.warnings, *training.splitter.warnings]
    warnings = [*summary.warnings, *advise(summary, report, training.choice)]
    summary.warnings = summary.redacted(warnings)
    history = history_of(training, scorer, curves, summary.stopped)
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


def _thresholds(training: Training) -> ThresholdTable | None:
    data, choice = training.data, training.choice
    if choice is None or choice.validation.probabilities is None:
        return None
    rows = choice.validated
    return ThresholdTable.of(choice.validation.probabilities, data.labels[rows], data.row_weights[rows])
