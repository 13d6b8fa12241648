import gzip
import http.client

import pytest

from tests.app.customers import FULL_KEY, refusal
from tests.support.programs import wait_for

JSON = {"Content-Type": "application/json"}
CURL = {"Content-Type": "application/x-www-form-urlencoded"}
FORM = {"Content-Type": "multipart/form-data; boundary=x"}
FILE_PART = b'--x\r\nContent-Disposition: form-data; name="file"; filename="a"\r\n\r\na,b\n1,2\r\n'
TABLE_ROUTES = ["/datasets", "/train", "/predict", "/models/{model}/margins"]


@pytest.mark.parametrize("route", TABLE_ROUTES)
@pytest.mark.parametrize(
    ("body", "headers", "status", "cause"),
    [
        (b'{"rows": [', JSON, 400, "not valid JSON"),
        (b'{"rows": [', {}, 400, "not valid JSON"),
        (b"rows", JSON, 400, "not valid JSON"),
        (b'{"rows": [{"a": 1}], "seed": NaN}', JSON, 400, "null"),
        (b'{"model": "\xff", "rows": []}', JSON, 400, "not valid JSON"),
        (b"7", JSON, 422, "object"),
        (b'{"rows": ' + b"[" * 100_000, JSON, 422, "nested"),
        (b"a,b1,23,4", CURL, 422, "--data-binary"),
        (b'{"rows": [', CURL, 400, "not valid JSON"),
        (b'{"data": [], "target": "b"}', JSON, 422, "data"),
        (b"nonsense", FORM, 400, "multipart"),
        (FILE_PART, FORM, 400, "cut short"),
        (FILE_PART, {"Content-Type": "multipart/form-data"}, 400, "boundary"),
        (FILE_PART.replace(b'"file"', b'"table"') + b"--x--\r\n", FORM, 422, "in the field 'file'"),
        (FILE_PART * 2 + b"--x--\r\n", FORM, 422, "2 fields named 'file'"),
    ],
    ids=lambda value: value[:20] if isinstance(value, bytes) else "",
)
def test_a_malformed_body_is_refused_with_the_cause(client, churn, route, body, headers, status, cause):
    assert cause in refusal(client.post(route.format(model=churn), content=body, headers=headers), status)


@pytest.mark.parametrize(
    ("query", "status", "cause"),
    [
        ("params={", 400, "'params' is not valid JSON"),
        ("params=" + '{"a":' * 40 + "1" + "}" * 40, 422, "32 levels"),
        ("seed=1&seed=2", 422, "'seed' is given 2 times"),
        ("seed=one", 422, "'seed' cannot be 'one'"),
        ("wait=601", 422, "'wait'"),
        ("wait=nan", 422, "'wait'"),
    ],
)
def test_bad_fields_in_a_query(client, query, status, cause):
    assert cause in refusal(client.post(f"/train?name=a&target=b&{query}", content=b"a,b\n1,2\n"), status)


@pytest.mark.parametrize("route", [*TABLE_ROUTES, "/models/import", "/v2/models/{model}/infer"])
def test_a_declared_length_past_the_limit_is_refused_before_the_body(guarded, guarded_churn, route):
    connection = http.client.HTTPConnection("127.0.0.1", guarded.port, timeout=10)
    headers = {"Authorization": f"Bearer {FULL_KEY}", "Content-Length": str(10**12)}
    connection.request("POST", route.format(model=guarded_churn), headers=headers)
    assert connection.getresponse().status == 413
    connection.close()


def test_limits_hold_for_streams_rows_and_compressed_files(guarded, guarded_churn):
    client, many = guarded.client, {"model": guarded_churn, "rows": [[1, 2, "basic"]] * 30_001}
    stream = (b"1,2\n" * 2**16 for _ in range(16))
    assert "3,000,000 bytes" in refusal(client.post("/datasets", content=stream), 413)
    assert "3,000,000 bytes" in refusal(
        client.post("/datasets", content=gzip.compress(b"1,2\n" * 2**20)), 413
    )
    assert "30,000 rows" in refusal(client.post("/predict", json=many), 413)
    assert "30,000 rows" in refusal(client.post("/datasets", content=b"1,2\n" * 2**19), 413)
    wait_for(lambda: not list(guarded.folder.glob("softmargin-upload-*")))
