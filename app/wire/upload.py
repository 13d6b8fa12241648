"""A request's body, received within the size limit: in memory if it is small, and else in a file."""

import asyncio
import errno
import logging
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from tempfile import NamedTemporaryFile, gettempdir
from typing import Self

import msgspec
from starlette.types import Message, Receive

from softmargin.errors import MalformedInputError, TooLargeError, UnavailableError

Headers = Mapping[bytes, bytes]

SMALL_BYTES = 2**20  # a few milliseconds of parsing

logger = logging.getLogger(__name__)


class Upload(msgspec.Struct, gc=False):
    """Use it in a `with` block, which removes the file."""

    body: bytes | Path
    content_type: bytes
    query: bytes

    @property
    def is_small(self) -> bool:
        return isinstance(self.body, bytes)

    def read(self) -> bytes:
        return self.body if isinstance(self.body, bytes) else self.body.read_bytes()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if not isinstance(self.body, bytes):
            asyncio.get_running_loop().run_in_executor(None, self.body.unlink)  # slow for a large file


async def receive_upload(headers: Headers, query: bytes, receive: Receive, max_bytes: int) -> Upload:
    if int(headers.get(b"content-length", 0)) > max_bytes:
        raise too_large(max_bytes)
    message = await receive()
    body, more = message.get("body"), message.get("more_body")
    if body is None or more or len(body) > min(SMALL_BYTES, max_bytes):  # or it came whole, as most do
        block, more = await _receive_block(message, receive, 0, max_bytes)
        body = await _spool(block, receive, max_bytes) if more else block
    return Upload(body, headers.get(b"content-type", b""), query)


def beginning(body: bytes | Path) -> bytes:
    """The whole of a body in memory, and the start of one in a file."""
    if isinstance(body, bytes):
        return body
    with body.open("rb") as file:
        return file.read(SMALL_BYTES)


def too_large(max_bytes: int) -> TooLargeError:
    return TooLargeError(
        f"The request's body is past the limit of {max_bytes:,} bytes. "
        "Send less, or raise SOFTMARGIN_LIMITS_BYTES."
    )


async def _receive_block(
    message: Message, receive: Receive, received: int, max_bytes: int
) -> tuple[bytes, bool]:
    """About SMALL_BYTES of the body from this message on, and whether more is to come."""
    chunks, size = [], 0
    while message["type"] == "http.request":
        chunk, more = message.get("body", b""), message.get("more_body", False)
        chunks.append(chunk)
        size += len(chunk)
        if received + size > max_bytes:
            raise too_large(max_bytes)
        if not more or size > SMALL_BYTES:
            return b"".join(chunks), more
        message = await receive()
    raise MalformedInputError("The connection closed before the whole body had arrived.")


@contextmanager
def _explaining_full_disk() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        if error.errno not in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
            raise
        logger.warning("The disk that holds uploads is full", extra={"folder": gettempdir()})
        raise UnavailableError(
            "The disk that holds uploads is full. Free some space on it, or set TMPDIR to another."
        ) from error


async def _spool(block: bytes, receive: Receive, max_bytes: int) -> Path:
    with _explaining_full_disk(), NamedTemporaryFile(prefix="softmargin-upload-", delete=False) as file:
        try:
            size, more = await asyncio.to_thread(file.write, block), True
            while more:
                block, more = await _receive_block(await receive(), receive, size, max_bytes)
                size += await asyncio.to_thread(file.write, block)
        except BaseException:
            Path(file.name).unlink()
            raise
    return Path(file.name)
