"""A finished reply, as plain data that a helper process can hand back."""

from collections.abc import Collection

import msgspec

JSON = "application/json"
CSV = "text/csv; charset=utf-8"
SVG = "image/svg+xml"
BINARY = "application/octet-stream"


class Reply(msgspec.Struct, gc=False):
    body: bytes
    media_type: str = JSON
    status: int = 200
    headers: tuple[tuple[str, str], ...] = ()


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
