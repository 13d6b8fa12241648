"""The manual's links lead somewhere, and its reference pages leave nothing out."""

import re
from pathlib import Path

import pytest

import softmargin

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").glob("*.md"))]


def prose_of(page: Path) -> str:
    return re.sub(r"```.*?```", "", page.read_text(), flags=re.DOTALL)


def anchors_in(page: Path) -> set[str]:
    """As GitHub makes them."""
    headings = re.findall(r"^#+ (.*)", prose_of(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def leads_somewhere(link: str, page: Path) -> bool:
    path, _, anchor = link.partition("#")
    target = page.parent / path if path else page
    return target.exists() and (not anchor or anchor in anchors_in(target))


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    links = re.findall(r"\]\((?!https?:)([^)]+)\)", prose_of(page))
    assert [link for link in links if not leads_somewhere(link, page)] == []


def test_the_readme_lists_every_page():
    readme = PAGES[0].read_text()
    assert [page.name for page in PAGES[1:] if f"]({page.relative_to(ROOT)})" not in readme] == []


def test_the_api_page_lists_the_routes_that_exist(service):
    paths = service.client.get("/openapi.json").json()["paths"]
    routes = {f"{method.upper()} {path}" for path, methods in paths.items() for method in methods}
    page = (ROOT / "docs" / "api.md").read_text()
    first_cells = "".join(re.findall(r"^\|(.*?)\|", page, re.MULTILINE))
    assert set(re.findall(r"`((?:GET|POST|PUT|DELETE) /[^`?…]*)`", first_cells)) == routes


@pytest.mark.parametrize("name", ["Classifier", "Client"])
def test_the_librarys_page_names_every_public_method(name):
    ours = (base for base in getattr(softmargin, name).__mro__ if base.__module__.startswith("softmargin"))
    public = {method for base in ours for method in vars(base) if not re.match(r"_|set_\w+_request", method)}
    page = (ROOT / "docs" / "library.md").read_text()
    assert [method for method in public if not re.search(rf"`{method}[`(]", page)] == []
