"""Uploading a table, the form that trains on it, and its job."""

import io
import re

import pytest
import xlsxwriter
from playwright.sync_api import expect

from tests.app.customers import CUSTOMERS, FULL_KEY, PREDICT_KEY, as_csv, new_name, trained
from tests.app.dashboard.browsing import button, card, confirm, field, title, upload
from tests.support import training
from tests.support.training import ENDLESS, QUICK, answer, start_job

DATES = "day,kind\n01/02/2024,a\n03/04/2024,b\n05/06/2024,a\n"
AMOUNTS = "amount;kind\n1,193;a\n2,500;b\n4,750;a\n"


def two_sheets() -> bytes:
    with xlsxwriter.Workbook(file := io.BytesIO()) as book:
        for name, value in ("Earlier", "first"), ("Later", "second"):
            sheet = book.add_worksheet(name)
            for at, row in enumerate([["size", "kind"], [1, value], [2, "b"]]):
                sheet.write_row(at, 0, row)
    return file.getvalue()


def open_form(page, name: str = "customers.csv") -> None:
    page.goto("/#/train")
    upload(page, name, as_csv(CUSTOMERS))
    expect(field(page, "Target")).to_be_visible()


@pytest.mark.parametrize(
    ("content", "control", "choice", "sample"),
    [
        (DATES, "Day first", "True", "01/02/2024"),
        (AMOUNTS, "Decimal mark", "Comma", "1.193"),
        (two_sheets(), "Sheet", "Later", "second"),
    ],
    ids=["dates", "decimal", "sheet"],
)
def test_a_doubt_about_a_file_is_settled_where_it_arises(page, client, content, control, choice, sample):
    name = new_name()
    page.goto("/#/train")
    upload(page, name, content)
    expect(field(page, control)).to_be_focused()
    expect(page.locator(".notice")).to_contain_text(f"“{control}”")
    page.keyboard.type(choice)
    button(page, "Read the file again").click()
    expect(card(page, "Columns")).to_contain_text(sample)
    assert [found["name"] for found in answer(client.get("/datasets"))["items"]].count(name) == 1


def test_an_empty_file_and_a_missing_model_are_explained_in_the_pages_words(page):
    page.goto("/#/train")
    upload(page, "empty.csv", "")
    expect(page.get_by_role("alert")).to_have_text("The file is empty.")
    page.goto("/#/models/absent")
    expect(page.get_by_role("alert")).to_have_text("There is no model 'absent'.")
    expect(page.get_by_role("link", name="See the models")).to_be_visible()


def test_different_files_get_different_names_and_a_name_in_use_a_notice(page, churn):
    names = []
    for file in "sales.2024.csv", "sales.2025.csv.gz", "Données été.csv", "продажи.csv", "销售.csv":
        open_form(page, file)
        names.append(field(page, "Name").input_value())
    assert names[:3] == ["sales.2024", "sales.2025", "Donnees-ete"]
    assert names[3] != names[4]
    field(page, "Name").fill(churn.partition("@")[0])
    expect(card(page, "Model")).to_contain_text(f"served at once in place of {churn}")


def test_the_form_shows_the_columns_and_its_faults_and_keeps_its_entries(page):
    open_form(page)
    expect(card(page, "Columns").locator("tbody tr").first).to_contain_text(re.compile("Left out.*C-0000"))
    field(page, "Target").select_option("churn")
    field(page, "Role of plan").select_option("Leave out")
    page.get_by_text("More options").click()
    field(page, "Folds").fill("2.5")
    page.get_by_text("More options").click()
    button(page, "Train").click()
    expect(page.get_by_role("alert")).to_contain_text("Folds: ")
    expect(field(page, "Folds")).to_be_focused()

    page.get_by_role("link", name="Jobs").click()
    expect(title(page)).to_have_text("Jobs")
    page.go_back()
    for label, value in ("Target", "churn"), ("Role of plan", "ignore"), ("Folds", "2.5"):
        expect(field(page, label)).to_have_value(value)


def test_a_file_of_suspects_cannot_give_its_labels_away(page, client, churn):
    suspects = client.get(f"/models/{churn}/suspects", params={"format": "csv", "values": True})
    page.goto("/#/train")
    upload(page, f"{new_name()}.csv", suspects.content)
    expect(page.get_by_role("row").filter(has_text="suggested")).to_contain_text("Left out")
    field(page, "Target").select_option("label")
    button(page, "Train").click()
    expect(page.get_by_role("alert")).to_contain_text("This is a file of suspects")


def test_training_again_repeats_the_request_and_trims_the_name(page, client):
    asked = {"ignore": ["charges"], "id_column": "customer", "class_weight": {"Yes": 2}, "seed": 3}
    job = trained(client, **asked)
    client.delete(f"/jobs/{job['id']}").raise_for_status()
    page.goto(f"/#/models/{job['model']}")
    page.get_by_role("link", name="Train again").click()
    field(page, "Name").fill(f"{job['name']} ")
    field(page, "Seed").fill("")
    button(page, "Train").click()
    expect(title(page)).to_have_text(f"{job['name']}@2")
    request = answer(client.get(f"/models/{job['name']}@2"))["request"]
    del asked["seed"]
    assert {name: value for name, value in request.items() if value} == {"target": "churn", **QUICK, **asked}


def test_a_stored_table_has_its_name_and_its_models(page, client):
    name = f"{new_name()}.csv"
    job = trained(client, dataset_name=name)
    page.goto("/#/tables")
    expect(page.get_by_role("row").filter(has_text=name)).to_contain_text(job["model"])
    button(page, f"Delete {name}").click()
    confirm(page, "Delete", f"used by {job['model']}")
    expect(page.get_by_role("link", name=name)).to_have_count(0)

    page.goto(f"/#/models/{job['model']}/predict")
    expect(page.locator("datalist[id^=categories] option")).to_have_count(3)


def test_a_jobs_end_is_shown_while_its_link_has_the_focus(page, client):
    name, dataset = new_name(), training.upload(client, 20_000)
    first, second = (start_job(client, f"{name}-{at}", dataset, ENDLESS) for at in (1, 2))
    page.goto("/#/jobs")
    link = page.get_by_role("link", name=f"{name}-1")
    link.focus()
    answer(client.post(f"/jobs/{first}/cancel"))
    expect(page.get_by_role("row").filter(has=link)).to_contain_text("cancelled")
    expect(link).to_be_focused()

    page.goto(f"/#/jobs/{second}")
    button(page, "Cancel").click()
    expect(page.locator(".badge")).to_have_text("cancelled")


def test_a_job_says_that_its_model_was_deleted(page, client, model):
    client.delete(f"/models/{model['model']}").raise_for_status()
    page.goto("/#/jobs")
    expect(page.get_by_role("row").filter(has_text=model["name"])).to_contain_text(
        f"{model['model']} deleted"
    )
    page.get_by_role("link", name=model["name"]).click()
    page.get_by_role("link", name="Train again").click()
    expect(field(page, "Target")).to_have_value("churn")


def test_a_service_with_keys_asks_for_one_and_keeps_the_form(guarded, guarded_churn, page):
    def give(key: str) -> None:
        page.get_by_label("API key").fill(key)
        button(page, "Continue").click()

    reply = page.goto(str(guarded.client.base_url))
    assert "default-src 'none'" in reply.headers["content-security-policy"]
    give("wrong")
    expect(page.get_by_role("alert")).to_contain_text("does not know")
    give(PREDICT_KEY)
    expect(page.get_by_role("alert")).to_contain_text("may only predict")
    give(f"{FULL_KEY}\N{NO-BREAK SPACE} ")
    page.get_by_role("link", name=guarded_churn.partition("@")[0], exact=True).click()
    with page.expect_download() as download:
        button(page, "Export").click()
    assert download.value.path().stat().st_size > 0

    page.get_by_role("link", name="Train again").click()
    field(page, "Name").fill("typed")
    button(page, "Forget key").click()
    give(FULL_KEY)
    expect(field(page, "Name")).to_have_value("typed")
