"""A shortcut for the usual request to /predict, which differs from an earlier one only in its rows.

The envelope is the body with its rows cut out. It is decoded as any body is, once, and then remembered.
That also spares a scan for the end of the rows, which is a sixth of a batch's time. The cut is a guess, which
holds if the rows then decode. Whoever takes the shortcut must ask again without it if anything is refused.
"""

import secrets
from functools import lru_cache

from msgspec import Raw

from app.operations.predict_request import PredictRequest, decode_request
from app.wire.contents import Contents
from app.wire.upload import Upload
from softmargin.errors import SoftmarginError
from softmargin.limits import Limits

LARGEST_ENVELOPE = 2**14
MOST_ENVELOPES = 256
_PLACEHOLDER = b'["%b"]' % secrets.token_hex(4).encode()  # no caller sends this


class Envelopes:
    def __init__(self, limits: Limits) -> None:
        self._limits = limits
        self._decode = lru_cache(MOST_ENVELOPES)(self._decode_anew)

    def recognise(self, upload: Upload, as_csv: bool) -> PredictRequest | None:
        body = upload.body
        if not isinstance(body, bytes) or body[:1] != b"{":
            return None
        start = body.find(b"[", body.find(b'"rows"'))
        end = body.rfind(b"]]" if body[start + 1 : start + 2] == b"[" else b"}]") + 2
        if not 0 < start < end or len(body) - (end - start) > LARGEST_ENVELOPE:
            return None
        known = self._decode(body[:start], body[end:], upload.content_type, upload.query)
        if known is None:
            return None
        contents = Contents(known.contents.fields, body, Raw(body[start:end]), known.contents.columns)
        return PredictRequest(known.model, known.options, contents, as_csv)

    def _decode_anew(
        self, head: bytes, tail: bytes, content_type: bytes, query: bytes
    ) -> PredictRequest | None:
        try:
            request = decode_request(
                Upload(head + _PLACEHOLDER + tail, content_type, query), self._limits, False
            )
        except SoftmarginError:
            return None
        return request if request.contents.rows == Raw(_PLACEHOLDER) else None
