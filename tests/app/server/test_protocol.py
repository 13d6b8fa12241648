import json
import socket
from contextlib import closing
from http.client import HTTPConnection

import pytest

from tests.app.customers import CUSTOMERS, predicted

# As Java's HttpClient and `curl --http2` send them.
H2C = {"Connection": "Upgrade, HTTP2-Settings", "Upgrade": "h2c", "HTTP2-Settings": "AAEAAEAAAAIAAAAA"}


@pytest.fixture
def connection(service):
    with closing(HTTPConnection(service.url.removeprefix("http://"), timeout=60)) as opened:
        yield opened


def test_an_offer_of_http2_is_declined_and_the_body_kept(client, churn, connection):
    for rows, chunked in ((CUSTOMERS[:1], False), (CUSTOMERS, True), (CUSTOMERS * 100, False)):
        body = json.dumps({"model": churn, "rows": rows}).encode()
        connection.request("POST", "/predict", iter([body[:9], body[9:]]) if chunked else body, H2C)
        assert json.load(connection.getresponse()) == predicted(client, churn, rows)
    connection.request("GET", "/health/live", headers=H2C)
    assert json.load(connection.getresponse()) == {"status": "alive"}


def test_requests_sent_ahead_are_answered_in_order(service, churn):
    def request(number, more):
        body = json.dumps({"model": churn, "rows": CUSTOMERS[:1]})
        head = f"Host: localhost\r\nX-Request-ID: turn-{number}\r\nContent-Length: {len(body)}\r\n{more}"
        return f"POST /predict HTTP/1.1\r\n{head}\r\n{body}".encode()

    extras = ["", "Connection: Upgrade\r\nUpgrade: h2c\r\n", "", "Connection: close\r\n"]
    with socket.create_connection(("127.0.0.1", service.client.base_url.port), timeout=60) as stream:
        stream.sendall(b"".join(request(*numbered) for numbered in enumerate(extras)))
        replies = stream.makefile("rb").read().split(b"HTTP/1.1 200 OK")[1:]
    assert [b"turn-%d" % number in reply and b"labels" in reply for number, reply in enumerate(replies)] == [
        True
    ] * 4


def test_connect_is_refused(connection):
    connection.request("CONNECT", "localhost:80")
    assert connection.getresponse().status == 400
