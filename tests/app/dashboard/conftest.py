"""The dashboard in headless Chromium, against the real service."""

from collections.abc import Iterator

import pytest
from playwright.sync_api import Browser, Page, expect, sync_playwright

from tests.app.customers import trained
from tests.app.dashboard.browsing import PHONE
from tests.support.programs import find_program
from tests.support.training import answer

expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def browser() -> Iterator[Browser]:
    chromium = find_program("chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def page(browser, service) -> Iterator[Page]:
    """A phone's width. Afterwards: no script failed, and the page never went against its policy."""
    faults = []
    with browser.new_context(viewport=PHONE, base_url=service.url) as context:
        page = context.new_page()
        page.on("pageerror", faults.append)
        page.on("console", lambda message: "Security Policy" in message.text and faults.append(message.text))
        yield page
    assert faults == []


@pytest.fixture
def model(client) -> dict:
    """A model of the customers that is the test's own."""
    return answer(client.get(f"/models/{trained(client)['model']}"))
