"""uvicorn's HTTP protocol, with three additions.

A reply's head and body go out in one system call: a second one costs a tenth of a one-row prediction.
A request learns that the server is stopping, so that it can give up waiting for a job.
And a request that offers to change protocol is answered in HTTP/1.1, where uvicorn would drop its body.

This leans on uvicorn's internals, so pyproject.toml bounds its version.
"""

import asyncio
from typing import Any, cast

import httptools
from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol

from app.state.waiting import STOPPING

SUCCESS_HEAD = b"HTTP/1.1 200 "


class JoiningTransport:
    """Holds back the head of a successful reply until the next write, or until `flush`."""

    def __init__(self, transport: asyncio.Transport) -> None:
        self._transport = transport
        self._head = b""
        self.is_closing = transport.is_closing

    def __getattr__(self, name: str) -> Any:
        return getattr(self._transport, name)

    def write(self, data: bytes) -> None:
        if self._head:
            self._transport.writelines((self._head, data))
            self._head = b""
        elif data[: len(SUCCESS_HEAD)] == SUCCESS_HEAD:
            self._head = data
        else:
            self._transport.write(data)

    def flush(self) -> None:
        if self._head:
            self.write(b"")

    def close(self) -> None:
        self.flush()
        self._transport.close()


class JoiningProtocol(HttpToolsProtocol):
    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        self._joining = JoiningTransport(transport)
        super().connection_made(cast(asyncio.Transport, self._joining))

    def data_received(self, data: bytes) -> None:
        self._unset_keepalive_if_required()
        while data:
            try:
                return self.parser.feed_data(data)
            except httptools.HttpParserUpgrade as offer:
                if self.parser.get_method() == b"CONNECT":
                    return self.send_400_response("This is not a proxy.")
                data = self._head_without_upgrade() + data[offer.args[0] :]
                self.parser = httptools.HttpRequestParser(self)
                self.parser.set_dangerous_leniencies(lenient_data_after_close=True)  # as uvicorn's own
            except httptools.HttpParserError:
                return self.send_400_response("Invalid HTTP request received.")
        return None

    def _should_upgrade(self) -> bool:
        """uvicorn then starts no request, which leaves `data_received` free to parse it again."""
        return True

    def _head_without_upgrade(self) -> bytes:
        """Java's HttpClient and `curl --http2` send `Upgrade: h2c`, after which the parser reads no body."""
        first = b"%b %b HTTP/%b" % (
            self.parser.get_method(),
            self.url,
            self.parser.get_http_version().encode(),
        )
        headers = [b"%b: %b" % (name, value) for name, value in self.headers if name != b"upgrade"]
        return b"\r\n".join([first, *headers, b"", b""])

    def on_response_complete(self) -> None:
        self._joining.flush()  # a reply to HEAD has no body to carry its head out
        super().on_response_complete()

    def shutdown(self) -> None:
        if self.cycle is not None:
            self.cycle.scope["state"][STOPPING] = True
        super().shutdown()
