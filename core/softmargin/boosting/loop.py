"""The one boosting loop."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Generic

import numpy as np

from softmargin.arrays import Floats32
from softmargin.boosting.boosters import Booster
from softmargin.learners.base import Hypothesis, Learner
from softmargin.model.summary import Ending

_DRAWS = 10  # of a random learner, before a round counts as failed


@dataclass
class Run(Generic[Hypothesis]):
    """One round is one entry in each list."""

    hypotheses: list[Hypothesis] = field(default_factory=list)
    weights: list[float] = field(default_factory=list)
    errors: list[float] = field(default_factory=list)
    ending: Ending = "rounds"


def boost(
    booster: Booster,
    learner: Learner[Hypothesis],
    signs: Floats32,
    rounds: int,
    random: np.random.Generator,
    has_time: Callable[[], bool] = lambda: True,
    run: Run[Hypothesis] | None = None,
) -> Run[Hypothesis]:
    """From one to `rounds` hypotheses. `has_time` is asked after each, and may raise to cancel.

    Given the `run` that this booster has made so far, it goes on with that.
    """
    run = run or Run()
    while len(run.weights) < rounds and run.ending == "rounds":
        for _ in range(_DRAWS if learner.is_random else 1):
            hypothesis, outputs = learner.fit(signs, booster.weights, random)
            step = booster.add(outputs)
            if step.weight > 0:
                break
        if step.weight > 0 or not run.weights:  # a useless hypothesis is still better than an empty model
            run.hypotheses.append(hypothesis)
            run.weights.append(step.weight or 1.0)
            run.errors.append(step.error)
        if step.weight == 0:
            run.ending = "no_useful_hypothesis"
        elif step.is_final:
            run.ending = "perfect_hypothesis"
        elif not has_time():
            run.ending = "time_limit"
    return run
