"""The three forms that a request with a table can take: a JSON object, a raw file, or a multipart form."""

import re
from codecs import BOM_UTF8
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from msgspec import Raw, Struct
from msgspec.json import Decoder

from app.wire.forms import query_fields, read_form
from app.wire.json_body import decode_field, decode_json
from app.wire.upload import Upload, beginning
from softmargin.errors import InvalidInputError, MalformedInputError
from softmargin.limits import Limits
from softmargin.tables.json_rows import nulls_for_non_finite
from softmargin.tables.options import ReadOptions
from softmargin.tables.reading import read_file
from softmargin.tables.table import Table

JSON_TYPE = b"application/json"
FILE_TYPES = (b"text/csv", b"text/tab-separated-values", b"application/x-ndjson", b"application/jsonl")
FORM_TYPE = b"multipart/form-data"
CURL_TYPE = b"application/x-www-form-urlencoded"
OBJECT = re.compile(rb"(\xef\xbb\xbf)?\s*\{")
ARRAY_OR_GZIP = re.compile(rb"(\xef\xbb\xbf)?\s*\[|\x1f\x8b")
SECOND_OBJECT = re.compile(rb"\}[ \t\r]*\n\s*\{")  # JSON Lines: one JSON value would have a comma here
LONE_LINE = re.compile(rb"[^\[{\x00-\x08\n\r][^\x00-\x08\n\r]*")
PANDAS_MEMBERS = {"data", "columns", "index", "schema"}
NO_TABLE = "The request has no table. Send JSON `rows`, or a file as the body or as the form field `file`."

_FIELDS = Decoder(dict[str, Raw])
_COLUMNS = Decoder(list[str] | None)


class Contents(Struct, frozen=True, gc=False):
    fields: dict[str, Any]
    file: bytes | Path | None = None  # an object with `rows` is itself a file that the reader knows
    rows: Raw | None = None
    columns: list[str] | None = None
    file_name: str | None = None

    def file_bytes(self) -> bytes:
        return self.file.read_bytes() if isinstance(self.file, Path) else self.file or b""

    def table(self, options: ReadOptions, limits: Limits, expected: Sequence[str] | None = None) -> Table:
        if self.file is None:
            raise InvalidInputError(NO_TABLE)
        if self.rows is not None:
            options = options.model_copy(update={"encoding": "utf-8"})
        return read_file(self.file, options, limits, expected)


def is_form(upload: Upload) -> bool:
    return upload.content_type.lower().startswith(FORM_TYPE)


def is_json_request(upload: Upload) -> bool:
    """Whether the body is an object of fields, rather than a file.

    The content counts as well as the Content-Type, because `curl -d` calls everything a form.
    """
    content_type, head = upload.content_type.lower(), beginning(upload.body)
    if content_type.startswith(FILE_TYPES):
        return False
    if OBJECT.match(head):
        return b"\n" not in head or not SECOND_OBJECT.search(head)
    return content_type.startswith(JSON_TYPE) and bool(head) and not ARRAY_OR_GZIP.match(head)


def unpack(upload: Upload, limits: Limits) -> Contents:
    """Fields in the query count with every form, and those in the body take precedence."""
    if is_json_request(upload):
        return _unpack_json(upload, limits)
    return unpack_file(upload, limits)


def unpack_file(upload: Upload, limits: Limits) -> Contents:
    fields = query_fields(upload, limits)
    if is_form(upload):
        form, file, file_name = read_form(upload, limits)
        return Contents(fields | form, file, file_name=file_name)
    if upload.content_type == CURL_TYPE and _is_lone_line(beginning(upload.body)):
        raise InvalidInputError(
            "The body is one line of text, which is no table. `curl -d @FILE` strips a file's line ends, "
            "so write `--data-binary @FILE`. Fields go in the query, in JSON or in a multipart form."
        )
    return Contents(fields, upload.body or None)


def _is_lone_line(head: bytes) -> bool:
    """Text without a line end, other than JSON."""
    return LONE_LINE.fullmatch(head.removeprefix(BOM_UTF8).lstrip(b" ")) is not None


def _decode_members(body: bytes, limits: Limits) -> dict[str, Raw]:
    """Python writes a missing value as NaN. That is taken in a table, and in no field beside it."""
    try:
        return decode_json(body, _FIELDS, limits)
    except MalformedInputError:
        members = decode_json(nulls_for_non_finite(body), _FIELDS, limits)
        if members.keys() & {"rows", "dataset"}:
            marked = decode_json(nulls_for_non_finite(body, b"0"), _FIELDS, limits)
            if any(value != marked[name] for name, value in members.items() if name != "rows"):
                raise
        return members


def _unpack_json(upload: Upload, limits: Limits) -> Contents:
    body, fields = upload.read(), query_fields(upload, limits)
    members = _decode_members(body, limits)
    is_from_pandas = "data" in members and members.keys() <= PANDAS_MEMBERS
    if is_from_pandas or (fields and not members.keys() & {"rows", "dataset"}):
        return Contents(fields, body)  # a file after all: one line of JSON Lines, or a table from pandas

    if "data" in members:
        raise InvalidInputError("There is no field 'data'. Beside other fields, a table goes in 'rows'.")
    rows = members.pop("rows", None)
    if rows is not None and not ARRAY_OR_GZIP.match(rows):
        raise InvalidInputError("The field 'rows' must be a list of objects, or of arrays.")
    columns = decode_json(members.pop("columns", b"null"), _COLUMNS, limits, "The field 'columns'")
    fields |= {name: decode_field(name, value, limits) for name, value in members.items()}
    return Contents(fields, None if rows is None else body, rows, columns)
