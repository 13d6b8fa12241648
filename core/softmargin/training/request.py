"""What a user can ask of training, and the checks that need no table."""

import json
import math
from collections.abc import Mapping
from typing import Any

from pydantic import ConfigDict, Field, TypeAdapter, ValidationError, field_validator

from softmargin.errors import InvalidInputError
from softmargin.features.roles import Roles
from softmargin.learners.parameter import Parameter
from softmargin.limits import Limits
from softmargin.search.parameters import Algorithm, LearnerName, as_list, parameters_of


class TrainRequest(Roles):
    model_config = ConfigDict(extra="forbid")

    algorithm: Algorithm = "auto"
    learner: LearnerName | None = Field(
        default=None, description="`tree` if omitted; `auto` then searches several."
    )
    params: dict[str, Any] = Field(
        default={}, description="A list of values is searched by cross-validation."
    )
    folds: int | None = Field(
        default=None, ge=0, le=20, description="0 fits once, with no validation or probabilities."
    )
    seed: int = Field(default=0, ge=0, lt=2**63)
    time_limit: float | None = Field(default=None, gt=0, allow_inf_nan=False, description="In seconds.")

    @field_validator("params")
    @classmethod
    def _accept_whole_floats(cls, params: dict[str, Any]) -> dict[str, Any]:
        """R and NumPy write a depth of 3 as 3.0."""

        def whole(value: Any) -> Any:
            return (
                int(value) if isinstance(value, float) and value.is_integer() and abs(value) < 1e9 else value
            )

        return {name: [*map(whole, v)] if isinstance(v, list) else whole(v) for name, v in params.items()}


def displaced_split(changes: Mapping[str, Any]) -> dict[str, Any]:
    """Defaults for an earlier request's way to split the rows, if changes to that request name a way."""
    is_named = changes.get("group") is not None or changes.get("time") is not None
    return (
        {"group": None, "time": None, "split": "auto"} if is_named or changes.get("split") == "random" else {}
    )


def check_request(request: TrainRequest, limits: Limits) -> None:
    named = {"`group`": request.group, "`time`": request.time, '`split: "random"`': request.split == "random"}
    if len(splits := [field for field, value in named.items() if value]) > 1:
        raise InvalidInputError(f"{splits[0]} and {splits[1]} each say how to split the rows. Choose one.")

    # Given to `auto`, a parameter is pinned in the boosted candidates.
    algorithm = "adaboost_reg" if request.algorithm == "auto" else request.algorithm
    learner = request.learner or "tree"
    known = parameters_of(algorithm, learner)
    for name in request.params:
        if name not in known:
            raise InvalidInputError(
                f"The parameter {name!r} does not apply to {request.algorithm} with the {learner} learner. "
                f"Its parameters are {', '.join(known)}."
            )

    counts = {name: len(as_list(request.params.get(name, known[name].default))) for name in known}
    if math.prod(counts.values()) > limits.grid:
        raise InvalidInputError(
            f"params asks for {math.prod(counts.values()):,} combinations, and the limit is {limits.grid:,}. "
            "Shorten the lists."
        )
    for name, values in request.params.items():
        _check_values(name, as_list(values), known[name], limits)

    searched = [name for name, count in counts.items() if count > 1]
    if request.folds == 1:
        raise InvalidInputError("folds must be at least 2, or 0 to fit once with no validation.")
    if request.folds == 0 and request.algorithm == "auto":
        raise InvalidInputError(
            "`folds: 0` leaves auto nothing to choose by. Name an algorithm, or allow folds."
        )
    if request.folds == 0 and request.threshold:
        raise InvalidInputError("A threshold needs probabilities, and `folds: 0` gives none. Allow folds.")
    if request.folds == 0 and searched:
        raise InvalidInputError(
            f"`folds: 0` leaves nothing to choose {searched[0]!r} by. Give it one value, or allow folds."
        )


def _check_values(name: str, values: list[Any], parameter: Parameter, limits: Limits) -> None:
    if not values:
        raise InvalidInputError(f"The parameter {name!r} is an empty list. Give it at least one value.")
    adapter: TypeAdapter[Any] = TypeAdapter(parameter.type)
    most = {"rounds": limits.rounds, "centers": limits.centers}.get(name)
    for value in values:
        try:
            adapter.validate_python(value, strict=True)
        except ValidationError as error:
            rules = ", or ".join(problem["msg"].removeprefix("Input should ") for problem in error.errors())
            shown = json.dumps(value, default=repr)[:60]
            raise InvalidInputError(f"The parameter {name!r} is {shown}, but should {rules}.") from None
        if most is not None and value > most:
            raise InvalidInputError(f"The parameter {name!r} is {value:,}, and the limit is {most:,}.")
