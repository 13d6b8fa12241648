"""The connection to a service, and the few kinds of request that every route is made of."""

import os
from collections.abc import Iterator, Mapping
from typing import Any, Self
from urllib.parse import quote

import httpx

from softmargin.client.bodies import TableLike, opened, remaining_bytes
from softmargin.client.failures import error_of, is_from_service
from softmargin.client.record import Record, read_record
from softmargin.errors import InvalidInputError, UnavailableError
from softmargin.plain import as_text
from softmargin.progress import ProgressDisplay

DEFAULT_URL = "http://127.0.0.1:8000"
BLOCK_BYTES = 2**20
PAGE_ITEMS = 1000
LOOPBACK = ("127.0.0.1", "localhost", "::1")
TIMEOUT_SECONDS = 600.0  # the answer to an upload comes once the whole table is read


def path_of(*segments: str | int) -> str:
    for segment in segments:
        if segment in ("", ".", ".."):  # a URL drops these, and would then name another route
            raise InvalidInputError(f"{segment!r} is not a name or an id.")
    return "".join(f"/{quote(str(segment), safe='@')}" for segment in segments)


class Connection:
    """In every request, a field whose value is None is left out."""

    def __init__(
        self,
        url: str | None = None,
        key: str | None = None,
        *,
        timeout: float = TIMEOUT_SECONDS,
        verbose: bool | None = None,
    ) -> None:
        address = _parse_address(url or os.environ.get("SOFTMARGIN_URL") or DEFAULT_URL)
        self.url = str(address.copy_with(userinfo=b"")).rstrip("/")
        self.verbose = verbose
        self._http = httpx.Client(
            base_url=address,
            headers=_authorization(os.environ.get("SOFTMARGIN_API_KEY", "") if key is None else key),
            timeout=httpx.Timeout(timeout, connect=5),
            trust_env=address.host not in LOOPBACK,  # a proxy would look for the service on its own machine
        )

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self.url!r})"

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Closes the connections that are kept open between requests."""
        self._http.close()

    def _send(
        self, method: str, path: str, query: Mapping[str, Any] | None = None, **request: Any
    ) -> httpx.Response:
        params = {name: as_text(value) for name, value in (query or {}).items() if value is not None}
        try:
            reply = self._http.request(method, path, params=params, **request)
        except httpx.InvalidURL as error:
            raise InvalidInputError(f"The request cannot be sent: {error}.") from error
        except httpx.RequestError as error:
            raise UnavailableError(
                f"No service answers at {self.url} ({error}). "
                "Start one with `softmargin serve`, or name another: with --url in a command, "
                "with `url` in Python, or with SOFTMARGIN_URL."
            ) from error
        if not (reply.is_success and is_from_service(reply)):
            raise error_of(reply, self.url)
        return reply

    def _call(self, method: str, path: str, query: Mapping[str, Any] | None = None, **request: Any) -> Record:
        return read_record(self._send(method, path, query, **request).content)

    def _get(self, path: str, **query: Any) -> Record:
        return self._call("GET", path, query)

    def _get_all(self, path: str, **query: Any) -> list[Record]:
        """The items of every page of a list."""
        items: list[Record] = []
        while True:
            page = self._get(path, **query, limit=PAGE_ITEMS, offset=len(items))
            items += page["items"]
            if len(items) >= page.total or not page["items"]:
                return items

    def _post_table(self, path: str, table: TableLike, **fields: Any) -> Record:
        return read_record(self._upload(path, table, fields).content)

    def _upload(
        self, path: str, table: TableLike, fields: Mapping[str, Any], headers: Mapping[str, str] | None = None
    ) -> httpx.Response:
        """Posts a table or a file a block at a time, with its fields in the query."""
        sent_headers = {"content-type": "application/octet-stream", **(headers or {})}
        with opened(table) as file, ProgressDisplay(None, self.verbose) as progress:
            if size := remaining_bytes(file):  # lets the service refuse too large a file at once
                sent_headers["content-length"] = str(size)
            if not (first := file.read(BLOCK_BYTES)):  # the service would take it for a request with no file
                raise InvalidInputError("The file is empty.")

            def blocks() -> Iterator[bytes]:
                sent, block = 0, first
                while block:
                    progress.show(sent / size if size else None, "uploading")
                    sent += len(block)
                    yield block
                    block = file.read(BLOCK_BYTES)
                progress.show(None, "reading the table")

            return self._send("POST", path, fields, headers=sent_headers, content=blocks())


def _parse_address(url: str) -> httpx.URL:
    try:
        return httpx.URL(url if "://" in url else f"http://{url}")
    except httpx.InvalidURL as error:
        raise InvalidInputError(f"{url!r} is not the address of a service: {error}.") from error


def _authorization(key: str) -> dict[bytes, bytes]:
    key = key.strip()
    if not key.isprintable():  # or the HTTP library would quote the key in its complaint
        raise InvalidInputError("The key, or SOFTMARGIN_API_KEY, must hold one key, on one line.")
    return {b"authorization": f"Bearer {key}".encode()} if key else {}
