"""A finished training, before it is described."""

from dataclasses import dataclass

from softmargin.features.preparation import TrainingSet
from softmargin.learners.sample import Sample
from softmargin.model.decision import Decision
from softmargin.model.summary import Candidate
from softmargin.search.choice import Choice
from softmargin.search.results import Fitted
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
