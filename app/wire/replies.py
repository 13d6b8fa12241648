"""A finished reply, as plain data that a helper process can hand back."""

import mmap
from collections.abc import Collection
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import Any

import msgspec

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


def prefers(accept: str, media_type: str) -> bool:
    """Whether an Accept header asks for `media_type` by name, and ranks it above JSON."""
    if media_type not in accept.lower():
        return False
    ranks: dict[str, float] = {}
    for position, offer in enumerate(accept.lower().replace(" ", "").split(",")):
        quality = offer.partition(";q=")[2]
        is_number = quality.replace(".", "", 1).isdecimal()
        ranks[offer.partition(";")[0]] = (float(quality) if is_number else 1) - position * 1e-6
    return ranks.get(media_type, 0) > max(ranks.get(JSON, 0), 0)


def named_apart(theirs: Collection[str], ours: Collection[str]) -> list[str]:
    """The user's column names for a CSV that also has ours: a second `label` becomes `table.label`."""

    def apart(name: str) -> str:
        renamed = name
        while renamed in ours or (renamed != name and renamed in theirs):
            renamed = f"table.{renamed}"
        return renamed

    return list(map(apart, theirs))
