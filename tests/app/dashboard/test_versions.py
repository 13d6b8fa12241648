"""Comparing, promoting, rolling back, importing and deleting."""

import re

from playwright.sync_api import expect

from tests.app.customers import CUSTOMERS, new_name, trained
from tests.app.dashboard.browsing import assert_is_sound, button, card, confirm, field, title, upload
from tests.support.training import answer


def moves(client, name: str) -> list[int | None]:
    return [move["version"] for move in answer(client.get(f"/models/{name}/promotions"))["items"]]


def test_a_version_with_easier_labels_is_not_shown_as_better(page, client, model):
    name = model["name"]
    trained(
        client,
        name=name,
        rows=[row | {"churn": "Yes" if row["plan"] == "pro" else "No"} for row in CUSTOMERS],
    )
    page.goto(f"/#/models/{name}@2/versions")
    expect(card(page, "Versions").locator("tbody tr").first).to_contain_text(re.compile(r"served.*worse \+"))
    expect(card(page, "Compare margins").locator(".key")).to_have_text([f"{name}@2", f"{name}@1"])
    field(page, "Rows").select_option("training")
    page.reload()
    expect(field(page, "Rows")).to_have_value("training")
    assert_is_sound(page)


def test_an_alias_moves_once_and_only_when_that_is_confirmed(page, client, model):
    name = model["name"]
    trained(client, name=name, dataset=model["dataset"])
    page.goto(f"/#/models/{name}@2/versions")
    field(page, "Alias").fill("a/b")
    button(page, "Move alias").click()
    expect(page.get_by_role("alert")).to_contain_text("start with a letter")

    for version, alias in (2, "Production "), (1, "production"):
        field(page, "Alias").fill(alias)
        field(page, "Version").select_option(f"{name}@{version}")
        button(page, "Move alias").dblclick()
        expect(page.get_by_role("dialog")).to_have_count(1)
        button(page.get_by_role("dialog"), "Move").dblclick()
        expect(page.get_by_text(f"production now points at {name}@{version}.")).to_be_visible()
    assert moves(client, name) == [1, 2]

    button(page, "Roll back to @2").click()
    confirm(page, "Roll back")
    expect(card(page, "Promotions").locator("tbody tr")).to_have_count(3)
    button(page, "Remove production").click()
    confirm(page, "Remove", f"will get the newest version: {name}@2")
    expect(page.get_by_text("production was removed.")).to_be_visible()
    assert moves(client, name) == [None, 2, 1, 2]


def test_importing_and_deleting(page, client, churn):
    name, file = new_name(), client.get(f"/models/{churn}/export").content
    for version in 1, 2, 3:
        page.goto("/#/import")
        upload(page, f"{name}-7.safetensors", file)
        button(page, "Import").click()
        expect(title(page)).to_have_text(f"{name}@{version}")
    page.goto(f"/#/models/{name}@3/versions")
    button(page, f"Delete {name}@3").click()
    confirm(page, "Delete", f"will get {name}@2")
    expect(title(page)).to_have_text(f"{name}@2")
    button(page, "Delete all").click()
    confirm(page, "Delete", "2 versions")
    expect(title(page)).to_have_text("Models")
    assert client.get(f"/models/{name}").status_code == 404
