"""The review screen, and the list of suspects."""

import re

import numpy as np
from playwright.sync_api import expect

from tests.app.customers import CUSTOMERS, FLIPPED, trained
from tests.app.dashboard.browsing import button, card, downloaded_lines, field, tab, upload
from tests.support.training import answer


def row_shown(page) -> int:
    return int(re.match(r"Row (\d+)", card(page, "Row to review").get_by_role("heading").inner_text())[1])


def press(page, key: str) -> int:
    """Answers for the row that is shown, and returns its number."""
    row = row_shown(page)
    page.keyboard.press(key)
    return row


def stored(page, client, model: dict, count: int) -> dict:
    expect(card(page, "Progress")).to_contain_text(re.compile(rf"^{count} reviewed\d+ corrected"))
    reviews = answer(client.get(f"/models/{model['model']}/reviews"))["items"]
    return {review["row"]: review["label"] for review in reviews}


def test_each_answer_is_stored_and_can_be_undone_after_a_reload(page, client, model):
    page.goto(f"/#/models/{model['model']}/review")
    corrected, confirmed, skipped, dropped = (press(page, key) for key in "acsd")
    assert corrected in FLIPPED
    other = {"Yes": "No", "No": "Yes"}
    kept = {corrected: other[CUSTOMERS[corrected]["churn"]], confirmed: CUSTOMERS[confirmed]["churn"]}
    assert stored(page, client, model, 3) == kept | {dropped: None}
    low, high = answer(client.get(f"/models/{model['model']}/reviews/next"))["noise_range"]
    expect(card(page, "Progress")).to_contain_text(f"({low:.1%} to {high:.1%})")

    waiting = row_shown(page)
    page.reload()
    assert row_shown(page) == waiting
    for row in dropped, skipped:
        page.keyboard.press("u")
        assert row_shown(page) == row
    assert stored(page, client, model, 2) == kept
    button(page, f"Undo row {corrected}").click()
    assert list(stored(page, client, model, 1)) == [confirmed]


def test_answers_outlast_an_outage_and_a_held_key_answers_once(page, client, model):
    page.goto(f"/#/models/{model['model']}/review")
    rows = [row_shown(page)]
    page.route("**/reviews", lambda route: route.abort())
    for _ in range(3):
        page.keyboard.down("c")
    page.keyboard.up("c")
    rows.append(press(page, "c"))
    expect(page.get_by_role("alert")).to_contain_text("Answers not yet saved: 2")

    page.unroute("**/reviews")
    page.on("dialog", lambda leaving: leaving.accept())
    page.reload()
    assert sorted(stored(page, client, model, 2)) == sorted(rows)


def test_reviewing_in_a_spreadsheet(page, client, model):
    page.goto(f"/#/models/{model['model']}/review")
    assert "reviewed_label" in downloaded_lines(page, "Download 200 rows")[0]
    upload(page, "filled.csv", "row,reviewed_label\n7,Yes\n8,No\n")
    assert stored(page, client, model, 2) == {7: "Yes", 8: "No"}


def test_the_suspects_that_are_counted_are_those_listed_downloaded_and_reviewed(page, churn):
    page.goto(f"/#/models/{churn}")
    page.get_by_role("link", name=f"See {len(FLIPPED)} suspects").click()
    expect(card(page, "Suspects").locator("tbody tr")).to_have_count(len(FLIPPED))
    expect(card(page, "Confusions").locator("tbody tr")).not_to_have_count(0)
    assert sorted(int(line.split(",")[0]) for line in downloaded_lines(page, "Download CSV")[1:]) == FLIPPED
    page.get_by_role("link", name="Review these").click()
    assert sorted(press(page, "s") for _ in FLIPPED) == FLIPPED
    expect(card(page, "Row to review")).to_contain_text("No rows are left")


def test_a_page_of_suspects_fits_a_phone_and_outlasts_reload_and_back(page, churn):
    page.goto(f"/#/models/{churn}/suspects")
    field(page, "Chance it is wrong").select_option("Any: every row")
    button(page, "Next").click()
    suspects = card(page, "Suspects")
    expect(suspects).to_contain_text("26–50 of 200")
    for name in "customer", "Label", "tenure", "plan":
        expect(suspects.locator(f"td[data-title={name}]").first).to_be_in_viewport(ratio=1)
    page.reload()
    tab(page, "Training").click()
    expect(card(page, "Learning curve").locator("polyline")).to_have_count(2)
    page.go_back()
    expect(suspects).to_contain_text("26–50 of 200")


def test_a_model_near_chance_gives_no_estimate(page, client):
    labels = np.random.default_rng(0).permutation([row["churn"] for row in CUSTOMERS]).tolist()
    job = trained(client, rows=[row | {"churn": label} for row, label in zip(CUSTOMERS, labels, strict=True)])
    page.goto(f"/#/models/{job['model']}")
    expect(page.locator(".stat", has_text="Labels that look wrong")).to_have_text(
        re.compile(r"^\D+Cannot tell\D+$")
    )
    tab(page, "Suspects").click()
    expect(page.locator(".empty")).to_contain_text("cannot tell")
    tab(page, "Review").click()
    expect(card(page, "Progress")).to_have_text(re.compile("^[^%]+Cannot tell[^%]+$"))
