"""The service's HTTP API, as the commands use it."""

import os
from collections.abc import Iterator, Mapping
from typing import Any, BinaryIO
from urllib.parse import quote

import httpx

from app.cli.failures import CommandError, ExitCode
from app.cli.terminal import progress_bar

Json = dict[str, Any]

BLOCK_BYTES = 2**20
PAGE_ITEMS = 1000
LOOPBACK = ("127.0.0.1", "localhost", "::1")
TIMEOUT = httpx.Timeout(600, connect=5)  # the answer to an upload comes once the whole table is read


def path_of(*segments: str) -> str:
    return "".join(f"/{quote(segment, safe='@')}" for segment in segments)


class Client:
    def __init__(self, url: str) -> None:
        address = _parse_address(url)
        self.url = str(address.copy_with(userinfo=b"")).rstrip("/")
        self._http = httpx.Client(
            base_url=address,
            headers=_authorization(),
            timeout=TIMEOUT,
            trust_env=address.host not in LOOPBACK,  # a proxy would look for the service on its own machine
        )

    def send(self, method: str, path: str, **request: Any) -> httpx.Response:
        try:
            reply = self._http.request(method, path, **request)
        except httpx.RequestError as error:
            raise CommandError(
                f"No service answers at {self.url} ({error}). "
                "Start one with `softmargin serve`, or name another with --url or SOFTMARGIN_URL.",
                ExitCode.UNAVAILABLE,
            ) from error
        # Every reply of the service has a request id, so one without comes from some other server.
        if "x-request-id" not in reply.headers or not reply.is_success:
            raise self._failure(reply)
        return reply

    def get(self, path: str, **query: Any) -> Json:
        return self.send("GET", path, params=query).json()

    def get_all(self, path: str) -> list[Json]:
        """The items of every page of a list."""
        items: list[Json] = []
        while True:
            page = self.get(path, limit=PAGE_ITEMS, offset=len(items))
            items += page["items"]
            if len(items) >= page["total"] or not page["items"]:
                return items

    def upload(
        self, path: str, file: BinaryIO, fields: Mapping[str, Any], accept: str = "application/json"
    ) -> httpx.Response:
        """Posts a file a block at a time, with the fields that are not None."""
        headers = {"content-type": "application/octet-stream", "accept": accept}
        size = os.fstat(file.fileno()).st_size - file.tell() if file.seekable() else None
        if size:  # lets the service refuse too large a file at once
            headers["content-length"] = str(size)
        query = {name: value for name, value in fields.items() if value is not None}

        with progress_bar() as show:

            def blocks() -> Iterator[bytes]:
                sent = 0
                while block := file.read(BLOCK_BYTES):
                    show("uploading", sent / size if size else None)
                    sent += len(block)
                    yield block
                show("reading the table", None)

            return self.send("POST", path, params=query, headers=headers, content=blocks())

    def _failure(self, reply: httpx.Response) -> CommandError:
        if reply.headers.get("content-type") != "application/problem+json":
            return CommandError(
                f"{self.url} answered {reply.status_code} {reply.reason_phrase}, and not as softmargin does. "
                "Check the address, and any proxy in front of the service.",
                ExitCode.UNAVAILABLE,
            )
        detail = reply.json()["detail"]
        if reply.status_code == 401:
            detail = "The service needs a valid key. Put one in SOFTMARGIN_API_KEY."
        return CommandError(detail, ExitCode.of_status(reply.status_code))


def _parse_address(url: str) -> httpx.URL:
    try:
        return httpx.URL(url if "://" in url else f"http://{url}")
    except httpx.InvalidURL as error:
        raise CommandError(f"{url!r} is not the address of a service: {error}.", ExitCode.USAGE) from error


def _authorization() -> dict[bytes, bytes]:
    key = os.environ.get("SOFTMARGIN_API_KEY", "").strip()
    if not key.isprintable():  # or the HTTP library would quote the key in its complaint
        raise CommandError("SOFTMARGIN_API_KEY must hold one key, on one line.", ExitCode.USAGE)
    return {b"authorization": f"Bearer {key}".encode()} if key else {}
