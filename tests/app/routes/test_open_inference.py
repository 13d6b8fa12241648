"""The Open Inference Protocol, through NVIDIA's own client."""

import json

import numpy as np
import pytest
from tritonclient.http import InferenceServerClient, InferInput, InferRequestedOutput
from tritonclient.utils import InferenceServerException, np_to_triton_dtype

from tests.app.customers import CUSTOMERS, FEATURES, copy_of, new_name, predicted, trained
from tests.support.training import answer

NUMBERS = np.array([[row["tenure"], row["charges"]] for row in CUSTOMERS])
NUMBERS[0, 0] = np.nan
NUMBER_ROWS = [[None, NUMBERS[0, 1]], *NUMBERS[1:].tolist()]


@pytest.fixture(scope="module")
def triton(service):
    with InferenceServerClient(service.url.removeprefix("http://")) as client:
        yield client


@pytest.fixture(scope="module")
def numeric(client) -> str:
    """The name of a model with two number features and whole-number labels."""
    rows = [row | {"churn": int(row["churn"] == "Yes")} for row in CUSTOMERS]
    return trained(client, rows=rows, ignore=["plan"])["name"]


def tensor(name: str, values: np.ndarray, binary: bool = True) -> InferInput:
    made = InferInput(name, list(values.shape), np_to_triton_dtype(values.dtype))
    return made.set_data_from_numpy(values, binary_data=binary)


def outputs(binary: bool) -> list[InferRequestedOutput] | None:
    return (
        None
        if binary
        else [InferRequestedOutput(name, binary_data=False) for name in ("predict", "predict_proba")]
    )


def test_health_and_metadata(triton, churn):
    name = churn.partition("@")[0]
    assert triton.is_server_live()
    assert triton.is_server_ready()
    assert "binary_tensor_data" in triton.get_server_metadata()["extensions"]
    assert [triton.is_model_ready(name, version) for version in ("", "1", "2")] == [True, True, False]
    metadata = triton.get_model_metadata(name, "1")
    assert metadata == triton.get_model_metadata(name)
    assert [(item["name"], item["datatype"]) for item in metadata["inputs"]] == list(
        zip(FEATURES, ["FP64", "FP64", "BYTES"], strict=True)
    )
    assert [item["shape"] for item in metadata["outputs"]] == [[-1], [-1, 2]]


@pytest.mark.parametrize("binary", [True, False])
@pytest.mark.parametrize(("dtype", "version", "copies"), [(np.float32, "", 1), (np.float64, "1", 100)])
def test_one_tensor_gives_the_answers_of_predict(client, triton, numeric, binary, dtype, version, copies):
    expected = predicted(client, f"{numeric}@1", NUMBER_ROWS * copies)
    inputs = [tensor("anything", np.tile(NUMBERS, (copies, 1)).astype(dtype), binary)]
    result = triton.infer(numeric, inputs, version, outputs(binary), request_id="7")
    assert result.as_numpy("predict").tolist() == expected["labels"]
    assert result.as_numpy("predict_proba").tolist() == expected["probabilities"]
    assert (result.get_response()["id"], result.get_response()["model_version"]) == ("7", "1")


@pytest.mark.parametrize(
    ("binary", "compression"), [(True, None), (False, None), (True, "gzip"), (False, "deflate")]
)
def test_named_inputs_give_the_answers_of_predict(client, triton, churn, binary, compression):
    rows = [*CUSTOMERS, CUSTOMERS[0] | {"plan": "größe"}]
    inputs = [
        tensor("plan", np.array([row["plan"] for row in rows], object), binary),
        tensor("charges", np.array([[row["charges"]] for row in rows]), binary),
        tensor("tenure", np.array([row["tenure"] for row in rows], np.int32), binary),
    ]
    result = triton.infer(churn, inputs, outputs=outputs(binary), request_compression_algorithm=compression)
    expected = predicted(client, churn, rows)
    assert result.as_numpy("predict").astype(str).tolist() == expected["labels"]
    assert result.as_numpy("predict_proba").tolist() == expected["probabilities"]
    assert json.loads(result.get_response()["parameters"]["warnings"]) == expected["warnings"]


def test_a_bare_tensor_needs_a_version_once_the_features_differ(client, triton, churn, numeric):
    name, inputs = new_name(), [tensor("x", NUMBERS)]
    copy_of(client, numeric, name)
    copy_of(client, numeric, name)
    assert triton.infer(name, inputs).get_response()["model_version"] == "2"
    answer(client.put(f"/models/{name}/aliases/production", json={"version": 1}))
    copy_of(client, churn, name)
    with pytest.raises(InferenceServerException, match="differ in their features"):
        triton.infer(name, inputs)
    assert triton.infer(name, inputs, "1").get_response()["model_version"] == "1"


def test_a_bare_tensor_needs_no_version_when_only_the_categories_differ(client, triton, churn):
    name, other_plans = new_name(), [row | {"plan": f"new {row['plan']}"} for row in CUSTOMERS]
    copy_of(client, churn, name)
    trained(client, name=name, rows=other_plans)
    cells = np.array([[str(CUSTOMERS[0][feature]) for feature in FEATURES]], object)
    assert triton.infer(name, [tensor("x", cells)]).get_response()["model_version"] == "2"


ONE = {"name": "x", "datatype": "FP32", "shape": [1, 2], "data": [[3, 50]]}
BINARY = {"name": "x", "datatype": "FP32", "shape": [1, 2], "parameters": {"binary_data_size": 8}}


@pytest.mark.parametrize(
    ("fields", "binary", "status", "cause"),
    [
        ({"inputs": []}, b"", 422, "no inputs"),
        ({"inputs": [ONE | {"shape": [1, 3]}]}, b"", 422, "[n, 2]"),
        ({"inputs": [ONE | {"shape": [2, 2]}]}, b"", 422, "2 values"),
        ({"inputs": [ONE | {"shape": [10**12, 2]}]}, b"", 413, "rows"),
        ({"inputs": [ONE | {"datatype": "FP8"}]}, b"", 422, "'FP8'"),
        ({"inputs": [ONE | {"name": "tenure", "shape": [2], "data": [1, 2]}]}, b"", 422, "charges"),
        ({"inputs": [ONE], "outputs": [{"name": "logits"}]}, b"", 422, "'logits'"),
        ({"inputs": [BINARY]}, b"1234", 400, "declare 8 bytes"),
        ({"inputs": [BINARY | {"datatype": "FP64"}]}, b"12345678", 400, "do not fit"),
        ({"inputs": [BINARY | {"datatype": "BYTES"}]}, b"12345678", 400, "not BYTES"),
    ],
)
def test_errors_have_the_form_of_the_protocol(client, numeric, fields, binary, status, cause):
    head = json.dumps(fields).encode()
    headers = {"Inference-Header-Content-Length": str(len(head))}
    reply = client.post(f"/v2/models/{numeric}/infer", content=head + binary, headers=headers)
    assert (reply.status_code, list(reply.json())) == (status, ["error"])
    assert cause in reply.json()["error"]
