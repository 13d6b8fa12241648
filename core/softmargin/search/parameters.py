"""Every parameter of every algorithm and learner: its range and its default."""

from collections.abc import Mapping
from itertools import product
from typing import Annotated, Any, Literal, NamedTuple

from pydantic import Field

from softmargin.arrays import Floats
from softmargin.model.summary import Recipe

Algorithm = Literal["auto", "adaboost", "adaboost_reg", "lp_reg", "qp_reg"]
LearnerName = Literal["tree", "rbf", "svm"]


class Parameter(NamedTuple):
    type: Any
    default: Any  # a list is searched


def _number(**bounds: Any) -> Any:
    return Annotated[float, Field(allow_inf_nan=False, **bounds)]


def _whole(**bounds: Any) -> Any:
    return Annotated[int, Field(**bounds)]


C_LADDER = [0.001, 0.003, 0.01, 0.03, 0.1, 0.3, 1.0]
_BY_SIZE = None  # see `tree_defaults`
_SHARE = _number(gt=0, le=1)
_OUTPUT = Literal["confidence", "sign"]
_ROUNDS = {"rounds": Parameter(_whole(ge=1), 200)}
_STEPS = _ROUNDS | {"learning_rate": Parameter(_number(ge=0.001, le=1), 1.0)}

OF_ALGORITHM: dict[str, dict[str, Parameter]] = {
    "adaboost": _STEPS | {"phi": Parameter(_number(gt=0, lt=1), 0.5)},
    "adaboost_reg": _STEPS
    | {
        "c": Parameter(_number(ge=0, le=100), C_LADDER),
        "p": Parameter(_number(ge=1, le=4), 2.0),
    },
    "lp_reg": _ROUNDS | {"nu": Parameter(_SHARE, [0.05, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9])},
    "qp_reg": _ROUNDS | {"c": Parameter(_number(gt=0, le=1e6), [1.0, 3.0, 10.0, 30.0, 100.0, 1e3, 1e4])},
}
OF_LEARNER: dict[str, dict[str, Parameter]] = {
    "tree": {
        "depth": Parameter(_whole(ge=1, le=32), 6),
        "sample_fraction": Parameter(_SHARE | None, _BY_SIZE),
        "feature_fraction": Parameter(_SHARE, 0.5),
        "threshold_fraction": Parameter(_SHARE, 1.0),
        "smoothing": Parameter(_number(ge=0, le=1e12), _BY_SIZE),
        "output": Parameter(_OUTPUT, "confidence"),
    },
    "rbf": {
        "centers": Parameter(_whole(ge=1), 10),
        "steps": Parameter(_whole(ge=0, le=100), 5),
        "ridge": Parameter(_number(ge=0, le=1e6), 1e-6),
        "scale": Parameter(bool, True),
        "output": Parameter(_OUTPUT, "confidence"),
    },
    "svm": {
        "svm_c": Parameter(_number(gt=0, le=1e6), 1000.0),
        "sigma": Parameter(
            _number(ge=1e-12, le=1e12) | Literal["mean_variance", "total_variance"], "total_variance"
        ),
        "sample_fraction": Parameter(_SHARE | None, 0.33),
        "scale": Parameter(bool, True),
        "output": Parameter(_OUTPUT, "sign"),
    },
}

# These algorithms re-weight a plain AdaBoost run, so one run serves every value of this parameter.
REWEIGHTED_BY = {"lp_reg": "nu", "qp_reg": "c"}
LEAST_SQUARES = "least_squares"  # a single fit in place of boosting, which only `auto` uses


def parameters_of(algorithm: str, learner: str) -> dict[str, Parameter]:
    return OF_ALGORITHM[algorithm] | OF_LEARNER[learner]


def as_list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]


def tree_defaults(rows: int, sample_weight: float) -> dict[str, float]:
    """The rows needed to choose good splits, and the weight needed to trust a leaf, grow as square roots."""
    return {
        "sample_fraction": 0.7 if rows < 20_000 else round(60 / rows**0.5, 3),
        "smoothing": max(3, round(sample_weight**0.5 / 3)),
    }


def expand(algorithm: str, learner: str, params: Mapping[str, Any], sample_weight: Floats) -> list[Recipe]:
    """One recipe for each combination of values, with the defaults filled in."""
    values = {name: parameter.default for name, parameter in parameters_of(algorithm, learner).items()}
    if learner == "tree":
        values |= tree_defaults(len(sample_weight), sample_weight.sum())
    values |= params
    return [
        Recipe(algorithm=algorithm, learner=learner, params=dict(zip(values, combination, strict=True)))
        for combination in product(*(dict.fromkeys(as_list(value)) for value in values.values()))
    ]
