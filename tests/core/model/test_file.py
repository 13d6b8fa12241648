import json

import numpy as np
import pytest

from softmargin.encoded import Encoded
from softmargin.errors import InvalidInputError
from softmargin.model.file import dump_arrays, dump_model, load_arrays, load_model
from tests.support.fitting import noisy_rings, predict, train

COLUMNS = noisy_rings(200, classes=3)[0] | {"kind": np.resize(list("pqr"), 200)}
REQUESTS = {
    "tree": {"algorithm": "adaboost", "params": {"rounds": 4}},
    "rbf": {"algorithm": "adaboost", "learner": "rbf", "params": {"rounds": 2}},
    "svm": {"algorithm": "adaboost", "learner": "svm", "params": {"rounds": 2}},
    "auto": {},
}


@pytest.fixture(scope="module", params=REQUESTS)
def model(request):
    return train(COLUMNS, folds=2, **REQUESTS[request.param]).model


def test_a_loaded_model_is_the_same_model(model):
    loaded = load_model(dump_model(model))
    assert (loaded.summary, loaded.history) == (model.summary, model.history)
    np.testing.assert_array_equal(
        predict(loaded, COLUMNS).probabilities, predict(model, COLUMNS).probabilities
    )


def test_a_row_scores_the_same_alone_and_in_a_batch(model):
    alone = predict(model, {name: values[7:8] for name, values in COLUMNS.items()})
    np.testing.assert_array_equal(alone.probabilities[0], predict(model, COLUMNS).probabilities[7])


def damage_array(array, random):
    flat = array.ravel().copy()
    match random.integers(5):
        case 0:
            return array[:-1]
        case 1:
            return array.astype(random.choice(["int32", "int64", "float32", "float64", "uint8"]))
        case 2:
            return array[..., :-1] if array.ndim > 1 else array[None]
    if len(flat):
        limits = (np.finfo if flat.dtype.kind == "f" else np.iinfo)(flat.dtype)
        extremes = [limits.min, limits.max, 0, 1, 200, *([np.nan, 1e-44] if flat.dtype.kind == "f" else [])]
        flat[random.integers(len(flat), size=random.integers(1, 4))] = extremes[
            random.integers(len(extremes))
        ]
    return flat.reshape(array.shape)


def damage_json(value, random):
    if isinstance(value, dict | list) and value and random.random() < 0.85:
        key = (
            list(value)[random.integers(len(value))]
            if isinstance(value, dict)
            else random.integers(len(value))
        )
        if random.random() < 0.1:
            del value[key]
        else:
            value[key] = damage_json(value[key], random)
        return value
    return [None, -1, 10**30, 1e308, "x", [], {}, True][random.integers(8)]


def damaged_files(file, random):
    for _ in range(250):
        arrays = load_arrays(file)
        name = random.choice(sorted(arrays))
        with np.errstate(invalid="ignore"):
            yield dump_arrays(arrays | {name: damage_array(arrays[name], random)})
        description = json.dumps(damage_json(json.loads(arrays["description"].tobytes()), random))
        yield dump_arrays(arrays | {"description": np.frombuffer(description.encode(), np.uint8)})
        raw = bytearray(file)
        raw[random.integers(min(len(raw), 3000))] = random.integers(256)
        yield bytes(raw[: random.choice([len(raw), random.integers(len(raw))])])


def test_a_damaged_file_is_refused_or_scores(model):
    matrix = np.random.default_rng(0).integers(-1, 4, (200, 4)).astype(np.float32)
    outcomes = set()
    for file in damaged_files(dump_model(model), np.random.default_rng(0)):
        try:
            loaded = load_model(file)
        except InvalidInputError:
            outcomes.add("refused")
            continue
        for rows in (matrix[:1], matrix):
            prediction = loaded.predict(Encoded(np.ascontiguousarray(rows[:, : len(loaded.encoder.levels)])))
            assert np.isfinite(prediction.votes).all()
            np.testing.assert_allclose(prediction.probabilities.sum(axis=1), 1)
        outcomes.add("scored")
    assert outcomes == {"refused", "scored"}


def test_a_newer_format_is_refused_by_name():
    description = json.dumps({"format": "softmargin-model", "version": 99}).encode()
    with pytest.raises(InvalidInputError, match="format version 99"):
        load_model(dump_arrays({"description": np.frombuffer(description, np.uint8)}))


@pytest.mark.parametrize(
    "dense",
    [np.zeros((2, 3), np.float32), np.zeros((2, 4)), np.zeros(4, np.float32), np.zeros((4, 2), "f").T],
)
def test_rows_of_another_shape_or_type_never_reach_a_kernel(model, dense):
    with pytest.raises(InvalidInputError, match="4 float32 columns"):
        model.predict(Encoded(dense))
