"""Serving the dashboard's files."""

from pathlib import Path

from fastapi import FastAPI, Request, Response
from starlette.staticfiles import StaticFiles
from starlette.types import Scope

# Trusted Types make the browser refuse any string as HTML, so users' text cannot become markup by a slip.
POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'"
)
HEADERS = {
    "content-security-policy": POLICY,
    "cache-control": "no-cache",  # or an upgrade could leave a browser with modules of two versions
}


class DashboardFiles(StaticFiles):
    async def get_response(self, path: str, scope: Scope) -> Response:
        response = await super().get_response(path, scope)
        response.headers.update(HEADERS)
        return response


def add_dashboard(router: FastAPI) -> None:
    files = DashboardFiles(directory=Path(__file__).with_name("static"))

    async def dashboard(request: Request) -> Response:
        return await files.get_response("index.html", request.scope)

    router.add_api_route("/", dashboard, methods=["GET", "HEAD"], include_in_schema=False)
    router.mount("/dashboard", files)
