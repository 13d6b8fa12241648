"""What a user does in the dashboard, and what every page must keep to."""

from playwright.sync_api import Locator, Page, expect

PHONE, DESKTOP = {"width": 390, "height": 800}, {"width": 1280, "height": 800}
_MOST_TABS = 80


def as_file(name: str, content: str | bytes) -> dict:
    data = content.encode() if isinstance(content, str) else content
    return {"name": name, "mimeType": "text/csv", "buffer": data}


def upload(page: Page, name: str, content: str | bytes) -> None:
    page.locator("input[type=file]").set_input_files(as_file(name, content))


def button(within: Page | Locator, name: str) -> Locator:
    return within.get_by_role("button", name=name, exact=True)


def field(page: Page, label: str) -> Locator:
    return page.get_by_label(label, exact=True)


def tab(page: Page, name: str) -> Locator:
    return page.get_by_role("navigation", name="Model").get_by_role("link", name=name)


def card(page: Page, title: str) -> Locator:
    return page.get_by_role("region", name=title, exact=True)


def title(page: Page) -> Locator:
    return page.get_by_role("heading", level=1)


def confirm(page: Page, verb: str, warning: str = "") -> None:
    expect(page.get_by_role("dialog")).to_contain_text(warning)
    button(page.get_by_role("dialog"), verb).click()


def downloaded_lines(page: Page, name: str) -> list[str]:
    with page.expect_download() as download:
        button(page, name).click()
    return download.value.path().read_text().splitlines()


def reach(control: Locator, key: str = "Tab") -> None:
    """Presses the key until the control has the focus."""
    control.wait_for(state="attached")
    for _ in range(_MOST_TABS):
        if control.evaluate("control => control === document.activeElement"):
            return
        control.page.keyboard.press(key)
    raise AssertionError(f"{key} never reaches {control}")


def enter(control: Locator, key: str = "Tab") -> None:
    reach(control, key)
    control.page.keyboard.press("Enter")


def assert_is_sound(page: Page) -> None:
    """Once it has loaded: no text became markup, and nothing is wider than the screen."""
    expect(page.locator(".loading")).to_have_count(0)
    assert page.locator("main img, dialog img").count() == 0
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
