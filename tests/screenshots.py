"""Makes the manual's pictures of the dashboard, from the example table: `make screenshots`."""

from pathlib import Path

from playwright.sync_api import Page, expect, sync_playwright

from tests.support.programs import find_program
from tests.support.serving import running_service
from tests.support.training import answer

ROOT = Path(__file__).parents[1]
WIDTH = 1200


def capture(page: Page, address: str, last_to_load: str, height: int, file: str) -> None:
    page.set_viewport_size({"width": WIDTH, "height": height})
    page.goto(address)
    page.locator(last_to_load).first.wait_for()
    expect(page.locator(".loading")).to_have_count(0)
    page.screenshot(path=ROOT / file)
    print(file)


def main() -> None:
    with running_service() as service, sync_playwright() as playwright:
        fields = {"name": "churn", "target": "churned", "wait": 600}
        table = (ROOT / "examples/churn.csv").read_bytes()
        model = answer(service.client.post("/train", params=fields, content=table))["model"]
        browser = playwright.chromium.launch(executable_path=find_program("chromium"))
        page = browser.new_page(base_url=service.url)
        capture(page, f"/#/models/{model}", "text=/See \\d+ suspects/", 800, "docs/dashboard.png")
        capture(page, f"/#/models/{model}/review", ".given", 634, "docs/images/review.png")


if __name__ == "__main__":
    main()
