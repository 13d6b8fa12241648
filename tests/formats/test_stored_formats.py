"""Each folder holds what one format version stored, and its answers then. Never regenerate one."""

import gzip
import json
from pathlib import Path

import numpy as np
import pytest

from tests.support.serving import running_service

FOLDERS = sorted(Path(__file__).parent.glob("version_*"))


@pytest.fixture(scope="module", params=FOLDERS, ids=lambda folder: folder.name)
def stored(request, tmp_path_factory):
    folder, data_dir = request.param, tmp_path_factory.mktemp("stored")
    (data_dir / "softmargin.db").write_bytes(gzip.decompress((folder / "softmargin.db.gz").read_bytes()))
    with running_service(data_dir=data_dir) as service:
        yield service, folder, json.loads((folder / "answers.json").read_text())


def assert_predicts(service, model, rows, expected):
    reply = service.call("POST", "/predict", json={"model": model, "rows": rows}).json()
    assert reply["labels"] == expected["labels"]
    # Another processor may round single precision differently.
    np.testing.assert_allclose(reply["probabilities"], expected["probabilities"], atol=1e-4)


def test_every_stored_model_predicts_as_it_did(stored):
    service, _, answers = stored
    for model, expected in answers["predictions"].items():
        assert_predicts(service, model, answers["rows"], expected)


def test_the_stored_table_and_report_still_give_the_suspects(stored):
    service, _, answers = stored
    suspects = service.call("GET", "/models/kept@1/suspects", params={"limit": 3, "values": True}).json()
    for found, expected in zip(suspects["suspects"], answers["suspects"], strict=True):
        assert found.items() >= expected.items()
    assert service.call("GET", "/models/kept@1/margins", params={"round": 1}).json()["rows"] == 90


def test_the_exported_file_imports(stored):
    service, folder, answers = stored
    file = (folder / "kept-1.safetensors").read_bytes()
    service.call("POST", "/models/import", params={"name": "imported"}, content=file)
    assert_predicts(service, "imported", answers["rows"], answers["predictions"]["kept@1"])
