"""From a raw file with wrong labels to a promoted model, by keyboard alone."""

import re

import pytest
from playwright.sync_api import expect

from tests.app.customers import CUSTOMERS, FLIPPED, as_csv, new_name
from tests.app.dashboard.browsing import (
    DESKTOP,
    PHONE,
    as_file,
    assert_is_sound,
    button,
    card,
    enter,
    field,
    reach,
    tab,
    title,
)
from tests.support.training import answer

TRUTH = [row | {"churn": "Yes" if row["tenure"] < 20 else "No"} for row in CUSTOMERS]
REVIEWS = 12


def choose_file(page, name: str, rows: list[dict]) -> None:
    with page.expect_file_chooser() as chooser:
        reach(page.locator("input[type=file]"))
        page.keyboard.press("Space")
    chooser.value.set_files(as_file(name, as_csv(rows)))


@pytest.mark.parametrize("screen", [PHONE, DESKTOP], ids=["phone", "desktop"])
def test_from_a_noisy_file_to_a_promoted_model(page, client, screen):
    name = new_name()
    page.set_viewport_size(screen)
    page.goto("/#/train")
    choose_file(page, f"{name}.csv", CUSTOMERS)
    expect(field(page, "Target")).to_be_focused()
    page.keyboard.type("churn")
    enter(button(page, "Train"))
    expect(title(page)).to_have_text(f"{name}@1", timeout=120_000)
    assert_is_sound(page)

    enter(page.get_by_role("link", name="Review labels"))
    heading = card(page, "Row to review").get_by_role("heading")
    for _ in range(REVIEWS):
        shown = heading.inner_text()
        row = int(re.match(r"Row (\d+)", shown)[1])
        page.keyboard.press("a" if row in FLIPPED else "c")
        expect(heading).not_to_have_text(shown)
        expect(button(page, "Skip")).to_be_in_viewport()
    assert_is_sound(page)
    enter(button(page, "Retrain"), "Shift+Tab")
    expect(title(page)).to_have_text(f"{name}@2", timeout=120_000)
    expect(card(page, "Comparison")).to_contain_text(f"Retrained with {REVIEWS} reviews")
    reviews = answer(client.get(f"/models/{name}@2/reviews"))["items"]
    assert sorted(review["row"] for review in reviews if review["label"] != review["was"]) == FLIPPED

    enter(tab(page, "Evaluate"))
    expect(field(page, "Compare with")).to_have_value(f"{name}@1")
    choose_file(page, "fresh.csv", TRUTH)
    expect(card(page, "Comparison")).to_contain_text("200 labelled rows of fresh.csv")
    assert_is_sound(page)

    enter(button(page, "Promote"), "Shift+Tab")
    enter(button(page.get_by_role("dialog"), "Promote"))
    expect(page.get_by_text(f"production now points at {name}@2.")).to_be_visible()
    expect(card(page, "Comparison")).to_contain_text("fresh.csv")
    assert answer(client.get(f"/models/{name}@2"))["aliases"] == ["production"]
