"""uvicorn's HTTP protocol, with three additions.

Small requests cost less. A prediction's reply goes out in one step and one system call, and a connection has
one task and one timer, where uvicorn has them for each request. That saves a quarter of a one-row prediction.
A request learns that the server is stopping, so that it can give up waiting for a job.
And a request that offers to change protocol is answered in HTTP/1.1, where uvicorn would drop its body.

This leans on uvicorn's internals, so pyproject.toml bounds its version.
"""

import asyncio

import httptools
from uvicorn._types import ASGI3Application
from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol, RequestResponseCycle

from app.state.waiting import STOPPING
from app.wire.replies import Reply

SEND_AT_ONCE = "send at once"  # a key of a request's state, for `HttpProtocol.send_at_once`
_HEAD = b"HTTP/1.1 200 OK\r\n%bcontent-type: %b\r\ncontent-length: %d\r\nx-request-id: %b\r\n\r\n"


class HttpProtocol(HttpToolsProtocol):
    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        self.app_state = self.app_state | {SEND_AT_ONCE: self.send_at_once}
        self._close_if_idle(None)
        self._next: asyncio.Future[RequestResponseCycle] = self.loop.create_future()
        task = self.loop.create_task(self._answer_in_turn())
        task.add_done_callback(self.tasks.discard)
        self.tasks.add(task)

    def connection_lost(self, exc: Exception | None) -> None:
        super().connection_lost(exc)
        self._idle_check.cancel()
        self._next.cancel()
        self.app_state = {}  # or only the garbage collector could free this object

    def send_at_once(self, reply: Reply, request_id: bytes) -> bool:
        """Sends a plain success on a healthy connection, and returns False for ASGI to send anything else."""
        cycle = self._answering
        if reply.status != 200 or reply.headers or not cycle.keep_alive:
            return False
        if self.flow.write_paused or self.transport.is_closing():
            return False
        dated = b"".join([b"%b: %b\r\n" % header for header in cycle.default_headers])
        head = _HEAD % (dated, reply.media_type.encode(), len(reply.body), request_id)
        self.transport.writelines((head, reply.body))
        cycle.response_started = cycle.response_complete = True
        if self.pipeline or self.flow.read_paused:
            self.on_response_complete()
        return True

    def _close_if_idle(self, seen: RequestResponseCycle | None) -> None:
        """`seen` was the latest request a whole keep-alive time ago, and had been answered by then."""
        if seen is not None and seen is self.cycle:
            self.transport.close()
            return
        answered = self.cycle if self.cycle is not None and self.cycle.response_complete else None
        self._idle_check: asyncio.TimerHandle = self.loop.call_later(
            self.timeout_keep_alive, self._close_if_idle, answered
        )

    def _start_asgi_task(self, cycle: RequestResponseCycle, app: ASGI3Application) -> None:
        """uvicorn calls this only once the request before has its reply."""
        self._next.set_result(cycle)

    async def _answer_in_turn(self) -> None:
        while not self.transport.is_closing():
            self._answering = await self._next  # `self.cycle` may be a later one that the client sent ahead
            self._next = self.loop.create_future()
            await self._answering.run_asgi(self.app)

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

    def shutdown(self) -> None:
        if self.cycle is not None:
            self.cycle.scope["state"][STOPPING] = True
        super().shutdown()
