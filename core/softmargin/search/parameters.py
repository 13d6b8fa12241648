"""The parameters of each algorithm, and the candidates that a request's `params` stand for."""

from collections.abc import Mapping
from itertools import product
from typing import Any, Literal

from softmargin.learners.parameter import SHARE, Parameter, number, whole
from softmargin.learners.registry import BOOSTED
from softmargin.learners.sample import Sample
from softmargin.model.summary import Candidate

Algorithm = Literal["auto", "adaboost", "adaboost_reg", "lp_reg", "qp_reg"]
LearnerName: Any = Literal[tuple(BOOSTED)]

C_LADDER = [0.001, 0.003, 0.01, 0.03, 0.1, 0.3, 1.0]
_ROUNDS = {"rounds": Parameter(whole(ge=1), 200)}
_STEPS = _ROUNDS | {"learning_rate": Parameter(number(ge=0.001, le=1), 1.0)}

OF_ALGORITHM: dict[str, dict[str, Parameter]] = {
    "adaboost": _STEPS | {"phi": Parameter(number(gt=0, lt=1), 0.5)},
    "adaboost_reg": _STEPS
    | {
        "c": Parameter(number(ge=0, le=100), C_LADDER),
        "p": Parameter(number(ge=1, le=4), 2.0),
    },
    "lp_reg": _ROUNDS | {"nu": Parameter(SHARE, [0.05, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9])},
    "qp_reg": _ROUNDS | {"c": Parameter(number(gt=0, le=1e6), [1.0, 3.0, 10.0, 30.0, 100.0, 1e3, 1e4])},
    # Only `auto` uses this one. Without `text`, it leaves out the n-grams of texts.
    "logistic": _STEPS | {"text": Parameter(bool, True)},
}

# These algorithms re-weight a plain AdaBoost run, so one run serves every value of this parameter.
REWEIGHTED_BY = {"lp_reg": "nu", "qp_reg": "c"}


def parameters_of(algorithm: str, learner: str) -> dict[str, Parameter]:
    return {**OF_ALGORITHM[algorithm], **BOOSTED[learner].parameters}


def as_list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]


def expand(algorithm: str, learner: str, params: Mapping[str, Any], sample: Sample) -> list[Candidate]:
    """One candidate for each combination of values, with the defaults filled in."""
    values = {
        name: default(sample) if callable(default) else default
        for name, (_, default) in parameters_of(algorithm, learner).items()
    } | dict(params)
    every = combinations(values)
    if algorithm == "adaboost_reg" and "learning_rate" not in params:
        every = [own | {"learning_rate": BOOSTED[learner].learning_rate(sample, own)} for own in every]
    return [Candidate(algorithm=algorithm, learner=learner, params=own) for own in every]


def combinations(values: Mapping[str, Any]) -> list[dict[str, Any]]:
    choices = (dict.fromkeys(as_list(value)) for value in values.values())
    return [dict(zip(values, combination, strict=True)) for combination in product(*choices)]
