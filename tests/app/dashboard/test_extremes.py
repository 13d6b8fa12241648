"""Text that looks like markup, long names and texts, 200 classes and 1,000 columns."""

import re

import numpy as np
from playwright.sync_api import expect

from tests.app.customers import trained
from tests.app.dashboard.browsing import assert_is_sound, button, card, field, tab
from tests.support.training import answer

MARKUP = "<img src=x onerror=alert(1)>"
BEGINNING = f"{MARKUP} / Billing and payments / Refunds / "
FIRST_ID = 2**60  # too large for a JavaScript number
BRIEF = {"params": {"c": 0.1, "rounds": 3}}
TABS = ["Review", "Suspects", "Evaluate", "Threshold", "Predict", "Drift", "Versions", "Training", "Overview"]


def visit_every_tab(page, model: str) -> None:
    """No page asks for more than a few rows, whatever the size of the table."""
    limits = []
    page.on("request", lambda sent: limits.extend(re.findall(r"/(?:suspects|next)\?.*limit=(\d+)", sent.url)))
    page.goto(f"/#/models/{model}")
    for name in TABS:
        tab(page, name).click()
        expect(tab(page, name)).to_have_attribute("aria-current", "page")
        assert_is_sound(page)
        expect(page.get_by_role("alert")).to_have_count(0)
    assert 0 < max(map(int, limits)) <= 25


def test_two_hundred_classes_with_long_names(page, client):
    rows = [{"size": at // 4 + at % 4 / 8, "churn": f"{BEGINNING}{at // 4}"} for at in range(800)]
    model = trained(client, rows=rows, algorithm="adaboost_reg", params={"c": 0.1, "rounds": 10, "depth": 6})[
        "model"
    ]
    visit_every_tab(page, model)
    tab(page, "Review").click()
    expect(page.locator(".given")).to_have_text(re.compile(f"{re.escape(BEGINNING)}[0-9]+$"))
    page.keyboard.type("/refunds 199\n")
    expect(card(page, "Reviews so far")).to_contain_text(f"{BEGINNING}199")
    assert answer(client.get(f"/models/{model}/reviews"))["items"][0]["label"] == f"{BEGINNING}199"


def test_a_thousand_columns_long_texts_and_markup(page, client):
    noise = np.random.default_rng(0).integers(10, size=(120, 1000)).tolist()
    rows = [
        {
            "id": FIRST_ID + at,
            MARKUP: f"{MARKUP} ticket {at} is about {['cards', 'loans', 'rent'][at % 3]} "
            + "and so on " * 200,
            **{f"sensor {number}": value for number, value in enumerate(values)},
            "annotator": f"{MARKUP}{at % 2}",
            "churn": f"{BEGINNING}{(at + (at == 5)) % 3}",
        }
        for at, values in enumerate(noise)
    ]
    job = trained(client, rows=rows, id_column="id", keep=[MARKUP], **BRIEF)
    visit_every_tab(page, job["model"])
    names = card(page, "Confusion matrix").get_by_role("rowheader")
    expect(names).to_have_text([f"{at + 1} {BEGINNING}{at}" for at in range(3)])
    assert all(name.evaluate("name => name.scrollWidth <= name.clientWidth") for name in names.all())

    tab(page, "Suspects").click()
    expect(card(page, "Labellers")).to_contain_text(f"{MARKUP}0")
    button(page, "Show row 5").click()
    expect(page.get_by_role("dialog")).to_contain_text(
        re.compile(f"id {FIRST_ID + 5}.*sensor 999", re.DOTALL)
    )
    assert_is_sound(page)

    page.goto(f"/#/train/{job['dataset']}")
    field(page, "Find a column").fill("sensor 999")
    expect(card(page, "Columns").locator("tbody tr")).to_have_count(1)
    assert_is_sound(page)
