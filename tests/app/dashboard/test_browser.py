"""The dashboard in headless Chromium, against the real service."""

from collections.abc import Iterator

import pytest
from playwright.sync_api import Browser, Page, expect, sync_playwright

from tests.app.customers import FULL_KEY, PREDICT_KEY
from tests.support.programs import find_program
from tests.support.training import QUICK, start_job, train, upload

COLUMN = "<img src=x onerror=alert(1)>"
LABEL = "<img src=x onerror=alert(2)>"
FLIPPED_ROW = 5
FIRST_ID = 2**60  # too large for a JavaScript number

expect.set_options(timeout=20_000)


@pytest.fixture(scope="module")
def browser() -> Iterator[Browser]:
    chromium = find_program("chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def page(browser) -> Iterator[Page]:
    """A phone's width. Afterwards: no script failed, and the page never went against its policy."""
    faults = []
    with browser.new_context(viewport={"width": 390, "height": 800}) as context:
        page = context.new_page()
        page.on("pageerror", faults.append)
        page.on("console", lambda message: "Security Policy" in message.text and faults.append(message.text))
        yield page
    assert faults == []


def as_file(name: str, text: str) -> dict:
    return {"name": name, "mimeType": "text/csv", "buffer": text.encode()}


def hostile_table() -> dict:
    """Rows below 100 have LABEL, but for one wrong label."""
    rows = (
        f"{FIRST_ID + at},{at},{LABEL if at < 100 and at != FLIPPED_ROW else 'plain'}" for at in range(200)
    )
    return as_file("in browser.csv", "\n".join([f"id,{COLUMN},kind", *rows]))


def press(page: Page, name: str) -> None:
    page.get_by_role("button", name=name, exact=True).click()


def open_tab(page: Page, name: str) -> None:
    page.get_by_role("navigation", name="Model").get_by_role("link", name=name).click()


def card(page: Page, title: str):
    return page.get_by_role("region", name=title, exact=True)


def assert_is_sound(page: Page) -> None:
    assert page.locator("main img").count() == 0
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")


def test_from_upload_to_suspects_to_prediction(service, page):
    page.goto(f"{service.url}/#/train")
    page.get_by_label("Drop a table here").set_input_files(hostile_table())
    page.get_by_label("Target").select_option("kind")
    page.get_by_label("Role of id").select_option("Row id")
    page.get_by_label(f"Role of {COLUMN}").select_option("Always use")
    page.get_by_text("More options").click()
    page.get_by_label("Algorithm").select_option("AdaBoost_Reg")
    page.get_by_label("Parameters").fill('{"rounds": 20, "depth": [1, 2], "c": 1}')
    assert_is_sound(page)
    press(page, "Train")

    expect(page.get_by_role("heading", level=1)).to_have_text("in-browser@1")
    expect(card(page, "Feature importance")).to_contain_text(COLUMN)
    expect(card(page, "Confusion matrix")).to_contain_text(LABEL)
    expect(card(page, "Margins").locator("polyline")).to_have_count(2)
    assert_is_sound(page)

    open_tab(page, "Training")
    expect(card(page, "Candidates").locator("tbody tr")).to_have_count(2)
    expect(card(page, "Learning curve").locator("polyline")).to_have_count(2)

    open_tab(page, "Suspects")
    first = card(page, "Suspects").locator("tbody tr").first.locator("td")
    expect(first).to_contain_text([str(FLIPPED_ROW), str(FIRST_ID + FLIPPED_ROW), "plain", LABEL])
    assert_is_sound(page)
    press(page, "Next")
    expect(card(page, "Suspects")).to_contain_text("26–50 of 200")
    with page.expect_download() as download:
        press(page, "Download CSV")
    assert len(download.value.path().read_text().splitlines()) == 201

    open_tab(page, "Predict")
    for value, label in ("40", LABEL), ("160", "plain"):
        page.get_by_label(COLUMN).fill(value)
        page.keyboard.press("Enter")
        expect(page.locator(".verdict")).to_have_text(label)
    assert_is_sound(page)
    with page.expect_download() as download:
        page.get_by_label("Drop a table here").set_input_files(as_file("new.csv", f"{COLUMN}\n160\n"))
    assert download.value.path().read_text().splitlines()[1].startswith("plain,")


def test_comparing_versions_and_moving_an_alias(service, page):
    dataset = upload(service.client, 300)
    for seed in 1, 2:
        train(service.client, "compared", dataset, QUICK | {"seed": seed})
    page.goto(f"{service.url}/#/models/compared/versions")
    expect(card(page, "Compare margins").locator(".key")).to_have_text(["compared@2", "compared@1"])
    card(page, "Aliases").get_by_label("Version").select_option("compared@1")
    press(page, "Move alias")
    expect(page.get_by_role("heading", level=1)).to_have_text("compared@1")
    assert service.client.get("/models/compared").json()["aliases"] == ["production"]


def test_cancelling_a_job(service, page):
    slow = {"algorithm": "adaboost_reg", "params": {"rounds": 2000}}
    dataset = upload(service.client, 20_000)
    job = start_job(service.client, "abandoned", dataset, slow)
    page.goto(f"{service.url}/#/jobs/{job}")
    press(page, "Cancel")
    expect(page.locator(".badge")).to_have_text("cancelled")
    assert service.client.get(f"/jobs/{job}").json()["state"] == "cancelled"


def test_refusals_are_shown_in_the_services_words(service, page):
    page.goto(f"{service.url}/#/models/absent")
    expect(page.get_by_role("alert")).to_have_text(service.client.get("/models/absent").json()["detail"])
    page.goto(f"{service.url}/#/train")
    page.get_by_label("Drop a table here").set_input_files(as_file("empty.csv", ""))
    expect(page.get_by_role("alert")).to_have_text(service.client.post("/datasets").json()["detail"])


def test_a_service_with_keys_asks_for_one(guarded, guarded_churn, page):
    def enter(key: str) -> None:
        page.get_by_label("API key").fill(key)
        press(page, "Continue")

    reply = page.goto(str(guarded.client.base_url))
    assert "default-src 'none'" in reply.headers["content-security-policy"]
    enter("wrong")
    expect(page.get_by_role("alert")).to_contain_text("does not know")
    enter(PREDICT_KEY)
    expect(page.get_by_role("alert")).to_contain_text("may only predict")
    enter(FULL_KEY)
    page.get_by_role("link", name=guarded_churn.partition("@")[0], exact=True).click()
    with page.expect_download() as download:
        press(page, "Export")
    assert download.value.path().stat().st_size > 0
    press(page, "Forget key")
    expect(page.get_by_label("API key")).to_be_visible()
