"""A short pass in Debian's Firefox, which runs only when this file is named.

Playwright needs a build of its own, so this speaks WebDriver BiDi itself.
"""

import json
from collections.abc import Iterator
from itertools import count
from typing import Any

import pytest
from websockets.sync.client import ClientConnection, connect

from tests.app.customers import CUSTOMERS, as_csv, new_name
from tests.app.dashboard.browsing import PHONE
from tests.support.programs import Program, find_program, wait_for
from tests.support.serving import free_port
from tests.support.training import answer

TAB, ENTER = "\ue004", "\ue007"


class Firefox(Program):
    def is_ready(self) -> bool:
        return "WebDriver BiDi listening" in self.log


class Tab:
    def __init__(self, socket: ClientConnection) -> None:
        self._socket, self._numbers = socket, count()
        self.faults: list[str] = []
        self._send("session.new", capabilities={})
        self._send("session.subscribe", events=["log.entryAdded"])
        self._context = self._send("browsingContext.create", type="tab")["context"]
        self._send("browsingContext.setViewport", context=self._context, viewport=PHONE)

    def open(self, url: str) -> None:
        self._send("browsingContext.navigate", context=self._context, url=url, wait="complete")

    def evaluate(self, expression: str) -> dict:
        target = {"context": self._context}
        return self._send("script.evaluate", expression=expression, target=target, awaitPromise=False)[
            "result"
        ]

    def shows(self, text: str) -> None:
        wait_for(lambda: text in self.evaluate("document.body.innerText")["value"])
        assert self.evaluate("document.documentElement.scrollWidth <= innerWidth")["value"]

    def type(self, keys: str) -> None:
        presses = [{"type": move, "value": key} for key in keys for move in ("keyDown", "keyUp")]
        keyboard = {"type": "key", "id": "keyboard", "actions": presses}
        self._send("input.performActions", context=self._context, actions=[keyboard])

    def press(self, text: str) -> None:
        controls = "[...document.querySelectorAll('main a, main button')]"
        self.evaluate(f"{controls}.find((one) => one.textContent === {json.dumps(text)}).focus()")
        self.type(ENTER)

    def choose(self, file: str) -> None:
        element = {"sharedId": self.evaluate("document.querySelector('[type=file]')")["sharedId"]}
        self._send("input.setFiles", context=self._context, element=element, files=[file])

    def _send(self, method: str, **params: Any) -> dict:
        self._socket.send(json.dumps({"id": next(self._numbers), "method": method, "params": params}))
        while (message := json.loads(self._socket.recv(60)))["type"] == "event":
            if message["params"]["level"] == "error":
                self.faults.append(message["params"]["text"])
        assert message["type"] == "success", message
        return message["result"]


@pytest.fixture
def tab(tmp_path) -> Iterator[Tab]:
    port = free_port()
    options = ["--headless", "--profile", str(tmp_path), "--remote-debugging-port", str(port)]
    with (
        Firefox([find_program("firefox-esr"), *options], tmp_path),
        connect(f"ws://127.0.0.1:{port}/session", proxy=None) as socket,
    ):
        yield (tab := Tab(socket))
    assert tab.faults == []


def test_from_a_noisy_file_to_a_promoted_model(service, tab, tmp_path):
    name = new_name()
    (file := tmp_path / f"{name}.csv").write_bytes(as_csv(CUSTOMERS))
    tab.open(f"{service.url}/#/train")
    tab.shows("Drop a table here")
    tab.choose(str(file))
    tab.shows("Left out: id")
    tab.type(f"churn{TAB}{ENTER}")
    tab.shows("Review labels")
    tab.press("Review labels")
    tab.shows("Confirm")
    tab.type("accdu")
    tab.shows("1 corrected · 0 dropped")
    tab.press("Retrain")
    tab.shows("Retrained with 3 reviews")
    tab.press("Promote")
    tab.shows("Point production at")
    tab.type(TAB + ENTER)
    tab.shows("production now points at")
    assert answer(service.client.get(f"/models/{name}@2"))["aliases"] == ["production"]

    for title, content in [
        ("Suspects", "The list has"),
        ("Threshold", "Precision"),
        ("Predict", "One row"),
        ("Drift", "No rows were served"),
        ("Versions", "held-out rows"),
        ("Training", "Members"),
        ("Evaluate", "Drop a labelled table"),
    ]:
        tab.press(title)
        tab.shows(content)
    tab.choose(str(file))
    tab.shows("Both are judged on the 200 labelled rows")
