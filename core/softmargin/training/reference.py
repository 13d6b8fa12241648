"""What a model keeps of its training and validation, to notice drift by."""

from softmargin.drift.answers import AnswerReference, Answers
from softmargin.drift.reference import Reference
from softmargin.features.preparation import TrainingSet
from softmargin.model.decision import Decision
from softmargin.model.summary import Split
from softmargin.search.choice import Choice


def fit_reference(
    data: TrainingSet, choice: Choice | None, decision: Decision, split: Split | None
) -> Reference:
    answers = AnswerReference.unvalidated(len(data.classes))
    if choice is not None:
        rows, (labels, probabilities, _) = choice.validated, decision.apply(choice.validation)
        # Each fold's own blend votes on a scale of its own, so the votes are those of the served blend.
        validation = Answers(labels, probabilities, choice.votes[rows])
        answers = AnswerReference.fit(validation, data.labels[rows], data.row_weights[rows])
    held_out = {split.by: split.column} if split else {}
    return Reference.fit(data.encoder, data.encoded, answers, held_out.get("time"), held_out.get("group"))
