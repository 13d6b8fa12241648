"""Where a row is in its file, and where its cells may and may not go."""

import json

import numpy as np
import pytest

from softmargin.model.file import load_model
from tests.app.customers import new_name, read_csv
from tests.support.tables import as_csv
from tests.support.training import QUICK, answer

RANDOM = np.random.default_rng(0)
STAMPS = (1_700_000_000 + RANDOM.integers(10**6, size=120)).tolist()
ROWS = [
    [f"{row:03}marker", f"marker{row % 30}@example.org" if row % 3 else "shared", stamp, row % 9, row % 2]
    for row, stamp in enumerate(STAMPS)
]
ROWS[7][3] = "o'marker"
FILE = as_csv([["marker report"], ["id", "mail", "stamp", "x", "y"], *ROWS[:50], [], *ROWS[50:]]).encode()
LINES = [*range(3, 53), *range(54, 124)]


def train(client):
    fields = {"name": new_name(), "target": "y", "wait": 120, "algorithm": QUICK["algorithm"], "folds": 2}
    return answer(client.post("/train", params=fields | {"params": '{"rounds": 5, "c": 0.1}'}, content=FILE))


@pytest.fixture(scope="module")
def job(client):
    return train(client)


def test_a_model_holds_no_cell_but_its_frequent_categories(client, job):
    described, export = (client.get(f"/models/{job['model']}{route}") for route in ("", "/export"))
    assert "'o'marker' in row 7 (line 10)" in " ".join(job["warnings"])
    assert "such as … in row 7 (line 10)" in " ".join(described.json()["warnings"])
    assert b"marker" not in described.content + export.content
    assert not any(str(stamp).encode() in export.content for stamp in STAMPS)
    assert [feature["categories"] for feature in described.json()["features"]] == [["shared"], None, None]


def test_a_hashed_category_is_still_known_and_its_hash_is_the_same_next_time(client, job):
    first, second = (
        load_model(client.get(f"/models/{each['model']}/export").content) for each in (job, train(client))
    )
    assert first.encoder.to_json() == second.encoder.to_json()
    rows = [
        [mail, STAMPS[0], 1] for mail in ("marker1@example.org", "MARKER1@example.org", "marker2@example.org")
    ]
    encoded, warnings = first.encoder.encode_rows(rows)
    assert (encoded.dense[0, 0] == encoded.dense[1, 0] != encoded.dense[2, 0], warnings) == (True, [])


def test_suspects_give_their_line(client, job):
    suspects = answer(client.get(f"/models/{job['model']}/suspects?values=true"))["suspects"]
    assert [(row["line"], row["id"], row["values"]["stamp"]) for row in suspects] == [
        (LINES[row["row"]], ROWS[row["row"]][0], STAMPS[row["row"]]) for row in suspects
    ]
    listed = read_csv(client.get(f"/models/{job['model']}/suspects?format=csv"))
    assert [int(row["line"]) for row in listed] == [LINES[int(row["row"])] for row in listed]


def test_predictions_give_lines_only_where_some_were_skipped(client, job):
    def predict(file, **headers):
        return client.post("/predict", params={"model": job["model"]}, content=file, headers=headers)

    assert answer(predict(FILE))["line"] == LINES
    assert [int(row["line"]) for row in read_csv(predict(FILE, accept="text/csv"))] == LINES
    assert "line" not in answer(predict(as_csv([["mail", "stamp", "x"], ROWS[0][1:4]])))


def test_nan_in_json_rows_is_a_missing_value(client, job):
    def predict(cell):
        body = json.dumps({"model": job["model"], "rows": [{"mail": "shared", "stamp": cell, "x": 1}]})
        return answer(client.post("/predict", content=body, headers={"content-type": "application/json"}))

    assert predict(float("nan")) == predict(float("nan")) == predict(None)
    assert "'stamp' has no value" in predict(None)["warnings"][0]
