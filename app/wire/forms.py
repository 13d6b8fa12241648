"""Fields that arrive as text: in a query string, or beside a file in a multipart form."""

from collections import defaultdict
from io import BytesIO
from typing import Any, cast
from urllib.parse import parse_qsl

from python_multipart.exceptions import FormParserError
from python_multipart.multipart import Field, File, FormParser, parse_options_header

from app.wire.json_body import LARGEST_FIELD, decode_field
from app.wire.upload import SMALL_BYTES, Upload
from softmargin.errors import InvalidInputError, MalformedInputError
from softmargin.limits import Limits

LIST_FIELDS = frozenset({"ignore", "keep", "categorical", "pass_through"})
NESTED_FIELDS = LIST_FIELDS | {"params", "class_weight", "threshold"}
MOST_FIELDS = 1000


def query_fields(upload: Upload, limits: Limits) -> dict[str, Any]:
    pairs = parse_qsl(upload.query.decode(errors="replace"))
    return _as_fields([(name, text) for name, text in pairs if name != "wait"], limits)


def read_form(upload: Upload, limits: Limits) -> tuple[dict[str, Any], bytes | None, str | None]:
    """The fields of a multipart form, its `file`, and that file's name."""
    pairs: list[tuple[str, str]] = []
    files: list[tuple[bytes, str | None]] = []
    for name, content, file_name in _parts(upload):
        if name == "file":
            files.append((content, file_name))
        elif len(content) > LARGEST_FIELD or (b"\n" in content.strip() and name not in NESTED_FIELDS):
            raise InvalidInputError(
                f"The form field {name!r} holds too much. A table goes in the field 'file'."
            )
        elif content:  # an HTML form sends the inputs that were left empty too
            pairs.append((name, content.decode(errors="replace")))
    if len(files) > 1:
        raise InvalidInputError(f"The form has {len(files)} fields named 'file'. Send one.")
    file, file_name = files[0] if files else (None, None)
    return _as_fields(pairs, limits), file, file_name


def _parts(upload: Upload) -> list[tuple[str, bytes, str | None]]:
    parts: list[tuple[str, bytes, str | None]] = []
    ended: list[bool] = []

    def keep(part: Field | File) -> None:
        if len(parts) == MOST_FIELDS:
            raise FormParserError(f"It has more than {MOST_FIELDS} fields")
        content = part.value if isinstance(part, Field) else cast(BytesIO, part.file_object).getvalue()
        file_name = (
            part.file_name.decode(errors="replace") if isinstance(part, File) and part.file_name else None
        )
        parts.append(((part.field_name or b"").decode(errors="replace"), content or b"", file_name))

    try:
        parser = FormParser(
            "multipart/form-data",
            on_field=keep,
            on_file=keep,
            on_end=lambda: ended.append(True),
            boundary=parse_options_header(upload.content_type)[1].get(b"boundary"),
            config={"MAX_MEMORY_FILE_SIZE": None},
        )
        with BytesIO(upload.body) if isinstance(upload.body, bytes) else upload.body.open("rb") as stream:
            while block := stream.read(SMALL_BYTES):
                parser.write(block)
    except ValueError as error:
        raise MalformedInputError(f"The multipart form is malformed: {error}") from error
    if not ended:
        raise MalformedInputError("The multipart form is cut short: its closing boundary is missing.")
    return parts


def _as_fields(pairs: list[tuple[str, str]], limits: Limits) -> dict[str, Any]:
    """Nested fields are JSON text. A list of names may also be one plain name, or a repeated field."""
    texts = defaultdict(list)
    for name, text in pairs:
        texts[name].append(text)
    fields: dict[str, Any] = {}
    for name, (first, *others) in texts.items():
        if others and name not in LIST_FIELDS:
            raise InvalidInputError(f"The field {name!r} is given {len(others) + 1} times. Give it once.")
        if name in NESTED_FIELDS and not others and first.lstrip().startswith(("[", "{")):
            fields[name] = decode_field(name, first.encode(), limits)
        else:
            fields[name] = [first, *others] if name in LIST_FIELDS else first
    return fields
