"""All that the rest of the library knows about a kind of learner. `registry` lists the kinds."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from softmargin.learners.base import DirectLearner, Learner, LearnerHypotheses
from softmargin.learners.explaining import Explainer
from softmargin.learners.parameter import Parameter
from softmargin.learners.sample import Sample
from softmargin.threads import ONE_THREAD, Threads

Settings = dict[str, Any]


@dataclass(frozen=True)
class FitContext:
    """What a learner is made from."""

    sample: Sample
    seed: Sequence[int] = (0,)
    threads: Threads = ONE_THREAD
    tick: Callable[[], None] = lambda: None  # call it every second at least; it raises to cancel
    seconds: float | None = None  # that the fit may take
    # shared(key, make) makes a thing once for all the candidates that are fitted to this sample.
    shared: Callable[[str, Callable[[], Any]], Any] = lambda key, make: make()


@dataclass(frozen=True, kw_only=True)
class Kind:
    name: str
    hypotheses: type[LearnerHypotheses]
    explainer: type[Explainer[Any]]
    # The settings that `auto` tries on a sample, the most useful first. They follow from its shape alone.
    candidates: Callable[[Sample], list[Settings]]
    holds_training_rows: bool = False


@dataclass(frozen=True, kw_only=True)
class BoostedKind(Kind):
    """It makes one hypothesis in each round of boosting, and a request can name it."""

    make: Callable[..., Learner[Any]]  # from a FitContext, and the parameters as keywords
    parameters: Mapping[str, Parameter] = field(default_factory=dict)
    # The default of `adaboost_reg`, given the other parameters.
    learning_rate: Callable[[Sample, Settings], float] = lambda sample, params: 1.0
    rows_to_race: int = 50_000  # from here on, `c` is chosen on one fold


@dataclass(frozen=True, kw_only=True)
class DirectKind(Kind):
    """It fits every vote column in one go, with no boosting. `auto` blends it with the boosted ones."""

    algorithm: str  # as a model's description names it
    make: Callable[[FitContext], DirectLearner]
    seconds: Callable[[Sample], float]  # roughly, for all folds of one candidate
    reads_text: bool = False  # if not, it sees only the dense columns
