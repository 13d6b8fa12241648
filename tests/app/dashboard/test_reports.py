"""Predictions with their reasons, thresholds, drift and margins."""

from playwright.sync_api import expect

from tests.app.customers import CUSTOMERS, as_csv, predicted
from tests.app.dashboard.browsing import assert_is_sound, card, field, tab, upload
from tests.support.training import answer


def stat(page, name: str):
    return page.locator(".stat", has=page.get_by_text(name, exact=True)).locator(".value")


def test_an_answer_has_reasons_outlasts_a_reload_and_goes_when_the_row_changes(page, churn):
    page.goto(f"/#/models/{churn}/predict")
    field(page, "tenure").fill("3")
    page.keyboard.press("Enter")
    expect(page.locator(".verdict")).to_have_text("Yes")
    page.reload()
    expect(card(page, "Reasons").locator("tbody tr").first).to_contain_text("tenure3+")
    assert_is_sound(page)
    field(page, "tenure").fill("50")
    expect(page.locator(".verdict")).to_have_count(0)

    with page.expect_download() as download:
        upload(page, "new.csv", "tenure,charges,plan\n50,30,pro\n")
    assert download.value.path().read_text().splitlines()[1].startswith("No,")


def test_the_threshold_picker_shows_the_services_figures(page, client, churn):
    row = answer(client.get(f"/models/{churn}/thresholds", params={"label": "Yes"}))["thresholds"][1]
    page.goto(f"/#/models/{churn}/threshold?label=Yes")
    for key in "Home", "ArrowRight":
        field(page, "Move the threshold").press(key)
    page.reload()
    expect(stat(page, "Threshold")).to_have_text(str(row["threshold"]))
    expect(stat(page, "Precision")).to_have_text(f"{row['precision']:.1%}")
    expect(stat(page, "Recall")).to_have_text(f"{row['recall']:.1%}")
    assert_is_sound(page)


def test_drift_of_a_table_and_of_the_rows_served(page, client, model):
    shifted = [row | {"charges": row["charges"] + 100} for row in CUSTOMERS]
    page.goto(f"/#/models/{model['model']}/drift")
    expect(page.locator(".empty")).to_contain_text("No rows were served")
    field(page, "Rows").select_option("In a table")
    upload(page, "shifted.csv", as_csv(shifted))
    expect(card(page, "Features").locator("tbody tr").first).to_contain_text("charges drifted")
    expect(card(page, "Votes").locator("polyline")).to_have_count(2)
    assert_is_sound(page)

    predicted(client, model["model"])
    field(page, "Rows").select_option("Served in the last hour")
    expect(stat(page, "Drift")).to_have_text("None found")


def test_the_overview_says_how_it_was_validated_and_bins_margins_alike(page, client, churn):
    baseline = answer(client.get(f"/models/{churn}"))["metrics"]["validation"]["baseline_error"]
    page.goto(f"/#/models/{churn}/training")
    tab(page, "Overview").click()
    expect(stat(page, "Error with no model")).to_have_text(f"{baseline:.1%}")
    expect(page.get_by_text("Validated in 2 random folds")).to_be_visible()

    def halve_the_reach(route):
        report = route.fetch().json()
        cdf = [point | {"margin": point["margin"] / 2} for point in report["cdf"]]
        route.fulfill(json=report | {"cdf": cdf})

    page.route("**/margins?on=training", halve_the_reach)
    page.goto(f"/#/models/{churn}?margins=Histogram")
    expect(field(page, "View")).to_have_value("Histogram")
    lines = card(page, "Margins").locator("polyline")
    expect(lines).to_have_count(2)
    first, second = (
        [point.split(",")[0] for point in line.get_attribute("points").split()] for line in lines.all()
    )
    assert first == second
