"""The model file: safetensors arrays, one of which holds JSON. Nothing in it runs, or is trusted."""

from collections.abc import Mapping
from typing import Any, Literal

import msgspec
import numpy as np
import safetensors.numpy
from numpy.typing import NDArray
from pydantic import BaseModel, PositiveInt, ValidationError

from softmargin.drift.reference import Reference
from softmargin.errors import InvalidInputError
from softmargin.features.encoder import Encoder
from softmargin.learners.base import arrays_under, require, take_array
from softmargin.model.link import Link
from softmargin.model.member import Member
from softmargin.model.model import Model
from softmargin.model.scorer import Scorer
from softmargin.model.summary import History, Summary
from softmargin.model.thresholds import ThresholdTable
from softmargin.model.upgrade import upgrade_description

FORMAT_VERSION = 2


class _Format(BaseModel):
    format: Literal["softmargin-model"]
    version: PositiveInt


class _Description(_Format):
    encoder: dict[str, Any]
    summary: Summary
    history: History


def dump_arrays(arrays: Mapping[str, NDArray[Any]]) -> bytes:
    # safetensors writes an array's memory as it lies, whatever its strides.
    return safetensors.numpy.save({name: np.ascontiguousarray(array) for name, array in arrays.items()})


def load_arrays(data: bytes) -> dict[str, NDArray[Any]]:
    return safetensors.numpy.load(data)


def dump_model(model: Model) -> bytes:
    description = _Description.model_validate(
        {
            "format": "softmargin-model",
            "version": FORMAT_VERSION,
            "encoder": model.encoder.to_json(),
            "summary": model.summary,
            "history": model.history,
        }
    )
    scorer = model.scorer
    parts = {f"member{number}": member.arrays() for number, member in enumerate(scorer.members)}
    if scorer.link is not None:
        parts["link"] = scorer.link.arrays()
    if model.threshold_table is not None:
        parts["thresholds"] = model.threshold_table.arrays()
    if model.reference is not None:
        parts["reference"] = model.reference.arrays()
    return dump_arrays(
        {
            "description": np.frombuffer(description.model_dump_json().encode(), np.uint8),
            "shares": scorer.shares,
            **{f"{part}.{name}": array for part, arrays in parts.items() for name, array in arrays.items()},
        }
    )


def load_model(data: bytes) -> Model:
    try:
        arrays = load_arrays(data)
    except (safetensors.SafetensorError, KeyError, ValueError) as error:  # KeyError: a type that NumPy lacks
        raise InvalidInputError(
            "This is not a model file. Send what a model's /export route gave."
        ) from error
    description = _read_description(take_array(arrays, "description", np.uint8, None).tobytes())
    summary, encoder = description.summary, Encoder.from_json(description.encoder)
    classes = len(summary.classes)
    require(len({type(label) for label in summary.classes}) == 1, "its classes are of mixed types")
    require(len(set(summary.classes)) == classes, "a class is listed twice")
    require(
        [feature.name for feature in summary.features] == [feature.name for feature in encoder.features],
        "its two lists of features differ",
    )

    shares = take_array(arrays, "shares", np.float64, len(summary.members))
    require((shares > 0).all() and abs(shares.sum() - 1) < 1e-6, "its members' shares do not sum to 1")
    members = [
        Member.from_arrays(arrays_under(f"member{number}", arrays), encoder.levels, classes)
        for number in range(len(shares))
    ]
    link_arrays = arrays_under("link", arrays)
    link = Link.from_arrays(link_arrays, classes) if link_arrays else None
    table_arrays = arrays_under("thresholds", arrays)
    table = ThresholdTable.from_arrays(table_arrays, classes) if table_arrays else None
    require(link or not (summary.threshold or summary.class_weights), "its decision has no probabilities")
    require(summary.class_weights is None or len(summary.class_weights) == classes, "a class has no weight")
    reference_arrays = arrays_under("reference", arrays)
    reference = Reference.from_arrays(reference_arrays, encoder, classes) if reference_arrays else None
    scorer = Scorer(members, shares, link, classes)
    return Model(encoder, scorer, summary, description.history, table, reference)


def _read_description(text: bytes) -> _Description:
    try:
        version = _Format.model_validate_json(text).version
        require(version <= FORMAT_VERSION, f"it has format version {version}, which needs a newer softmargin")
        return _Description.model_validate(upgrade_description(msgspec.json.decode(text)))
    except (msgspec.DecodeError, UnicodeDecodeError) as error:
        raise InvalidInputError(f"This is not a usable model file: {error}.") from error
    except ValidationError as error:
        first = error.errors()[0]
        place = ".".join(map(str, first["loc"])) or "description"
        raise InvalidInputError(f"This is not a usable model file: {place}: {first['msg']}.") from error
