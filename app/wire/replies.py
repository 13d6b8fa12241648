"""A finished reply, as plain data that a helper process can hand back."""

import mmap
from functools import lru_cache
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import Any

import msgspec
from werkzeug.http import parse_accept_header, parse_options_header

JSON = "application/json"
CSV = "text/csv; charset=utf-8"
SVG = "image/svg+xml"
BINARY = "application/octet-stream"
LARGE_BYTES = 2**19


class Reply(msgspec.Struct, gc=False):
    body: bytes | memoryview
    media_type: str = JSON
    status: int = 200
    headers: tuple[tuple[str, str], ...] = ()

    def __reduce__(self) -> tuple[Any, ...]:
        """A large body goes through a file, because unpickling it would hold the GIL while it is copied."""
        rest = self.media_type, self.status, self.headers
        if len(self.body) <= LARGE_BYTES:
            return Reply, (self.body, *rest)
        with NamedTemporaryFile(prefix="softmargin-reply-", delete=False) as file:
            file.write(self.body)
        return _mapped_reply, (Path(file.name), *rest)


def _mapped_reply(path: Path, *rest: Any) -> Reply:
    with path.open("rb") as file:
        path.unlink()
        return Reply(memoryview(mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)), *rest)


@lru_cache(maxsize=64)
def prefers(accept: str, media_type: str) -> bool:
    """Whether an Accept header asks for `media_type` by name, and ranks it above JSON."""
    ranked = (
        parse_options_header(offer)[0] for offer, quality in parse_accept_header(accept.lower()) if quality
    )
    return next((offer for offer in ranked if offer in (media_type, JSON)), None) == media_type
