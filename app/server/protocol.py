"""uvicorn's HTTP protocol, with two additions.

A reply's head and body go out in one system call: a second one costs a tenth of a one-row prediction.
And a request learns that the server is stopping, so that it can give up waiting for a job.
"""

import asyncio
from typing import Any, cast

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

    def on_response_complete(self) -> None:
        self._joining.flush()  # a reply to HEAD has no body to carry its head out
        super().on_response_complete()

    def shutdown(self) -> None:
        if self.cycle is not None:
            self.cycle.scope["state"][STOPPING] = True
        super().shutdown()
