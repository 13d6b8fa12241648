"""Who waits for whom. Nothing is timed: large work is held up for as long as a test needs."""

import gzip
import json
import select
import sqlite3
from contextlib import ExitStack, closing, contextmanager, suppress
from http.client import HTTPConnection
from pathlib import Path

import psutil
import pytest

from tests.app.customers import CUSTOMERS, as_csv, predicted, trained
from tests.support.programs import wait_for
from tests.support.training import answer

LARGE = as_csv(CUSTOMERS * 700)


def helpers_of(service):
    found = []
    for child in psutil.Process(service.pid).children():
        with suppress(psutil.Error):
            found += [child] if "--multiprocessing-fork" in child.cmdline() else []
    return found


@pytest.fixture
def send(service):
    """Sends a request, and returns its connection without waiting for the reply."""
    with ExitStack() as stack:

        def post(path, body):
            connection = stack.enter_context(
                closing(HTTPConnection(service.url.removeprefix("http://"), timeout=60))
            )
            connection.request("POST", path, body)
            return connection

        yield post


def is_answered(connection, seconds=0):
    return bool(select.select([connection.sock], [], [], seconds)[0])


@contextmanager
def storing_held_up(service):
    with closing(sqlite3.connect(next(service.data_dir.glob("*.db")), timeout=60)) as database:
        database.execute("BEGIN IMMEDIATE")
        yield


def test_small_requests_pass_large_uploads(service, client, churn, send):
    row, query = CUSTOMERS[:1], {"model": churn}
    with storing_held_up(service):
        # The last two are few bytes, and large only once they are unpacked.
        uploads = [send("/datasets", body) for body in (LARGE, LARGE, *[gzip.compress(LARGE)] * 2)]
        assert not is_answered(uploads[0], 1)
        expected = predicted(client, churn, row)
        assert answer(client.post("/predict", params=query, content=as_csv(row))) == expected
        assert answer(client.post("/predict", data=query, files={"file": as_csv(row)})) == expected
        assert answer(client.post(f"/models/{churn}/margins", content=as_csv(row)))["rows"] == 1
        assert answer(client.get(f"/models/{churn}/suspects?values=true"))["total"] == len(CUSTOMERS)
        assert not any(map(is_answered, uploads))
    assert [upload.getresponse().status for upload in uploads] == [201] * 4


@contextmanager
def two_uploads_at_work(service, send):
    """Their connections, and the helpers that are waiting to store them."""
    with storing_held_up(service):
        uploads = [send("/datasets", LARGE) for _ in range(2)]
        yield (
            uploads,
            wait_for(lambda: len(busy := list(filter(awaits_lock, helpers_of(service)))) == 2 and busy),
        )


def awaits_lock(helper):
    """SQLite sleeps between its tries, and an idle helper reads its pipe."""
    return "nanosleep" in Path(f"/proc/{helper.pid}/wchan").read_text()


def test_a_dead_helper_fails_only_its_own_request(service, client, churn, send):
    with two_uploads_at_work(service, send) as (uploads, busy):
        waiting = send("/datasets", LARGE)
        busy[0].kill()
        wait_for(lambda: any(map(is_answered, uploads)))
    assert sorted(upload.getresponse().status for upload in (*uploads, waiting)) == [201, 201, 503]


def test_work_for_a_client_that_has_gone_is_dropped(service, client, send):
    stored = answer(client.get("/datasets"))["total"]
    with two_uploads_at_work(service, send) as (uploads, busy):
        for upload in (send("/datasets", LARGE), *uploads):
            upload.close()
        wait_for(lambda: not any(map(psutil.Process.is_running, busy)))
    answer(client.post("/datasets", content=LARGE))  # it comes after any that were still queued
    assert answer(client.get("/datasets"))["total"] == stored + 1


def test_a_helper_that_died_while_idle_fails_nothing(service, client):
    helpers = helpers_of(service)
    for helper in helpers:
        helper.kill()
    wait_for(lambda: not any(map(psutil.Process.is_running, helpers)))
    assert answer(client.post("/datasets", json={"rows": CUSTOMERS}))["rows"] == len(CUSTOMERS)


def model_of(client, cells, classes):
    rows = [{"x": cell, "churn": row % classes} for row, cell in enumerate(cells)]
    return trained(client, rows=rows, params={"rounds": 1, "c": 0.1})["name"]


def test_tensors_leave_the_api_process_by_their_cost(service, client, send):
    def infer(model, cells):
        tensor = {"name": "x", "datatype": "BYTES", "shape": [len(cells)], "data": cells}
        return send(f"/v2/models/{model}/infer", json.dumps({"inputs": [tensor]}))

    numbers = [row % 40 for row in range(400)]
    notes = [f"the parcel came {('late', 'early')[row % 2]} on day {row} of the year" for row in range(400)]
    few, many, text = (model_of(client, *table) for table in ((numbers, 2), (numbers, 40), (notes, 2)))
    with ExitStack() as stack:
        for helper in helpers_of(service):
            helper.suspend()
            stack.callback(helper.resume)
        costly = [infer(many, [1] * 6000), infer(text, [notes[0] * 5000]), infer(few, ["1"] * 9000)]
        cheap = [infer(many, [1]), infer(text, notes[:1]), infer(few, [1] * 9000)]
        assert [request.getresponse().status for request in cheap] == [200] * 3
        assert not any(is_answered(request, 0.2) for request in costly)
    assert [request.getresponse().status for request in costly] == [200] * 3
