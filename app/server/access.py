"""Who may call what. The check runs before routing, so a new route is closed until it is listed here."""

import re
from collections.abc import Iterable, Mapping
from enum import IntEnum
from hmac import compare_digest

from softmargin.errors import ForbiddenError, UnauthenticatedError

OPEN_PAGES = re.compile(r"/|/dashboard/.*|/docs|/docs/assets/.*|/openapi\.json|(/v2)?/health/(live|ready)")
PREDICT_PAGES = re.compile(r"/metrics|/models/[^/]+")
LOOPBACK_HOST = re.compile(rb"(localhost|127(\.\d{1,3}){3}|\[::1\])(:\d+)?", re.IGNORECASE)


class Right(IntEnum):
    NONE = 0
    PREDICT = 1
    FULL = 2


def is_inference_protocol(path: str) -> bool:
    return path == "/v2" or path.startswith("/v2/")


def right_needed(method: str, path: str) -> Right:
    if path == "/predict":
        return Right.PREDICT
    reads = method in ("GET", "HEAD")
    if reads and OPEN_PAGES.fullmatch(path):
        return Right.NONE
    if is_inference_protocol(path) or (reads and PREDICT_PAGES.fullmatch(path)):
        return Right.PREDICT
    return Right.FULL


class Access:
    def __init__(self, *, full_keys: Iterable[str], predict_keys: Iterable[str]) -> None:
        self._keys = [(key.encode(), Right.PREDICT) for key in predict_keys]
        self._keys += [(key.encode(), Right.FULL) for key in full_keys]

    def check(self, method: str, path: str, headers: Mapping[bytes, bytes]) -> Right:
        """The caller's right, if it is enough."""
        if not self._keys:
            _refuse_web_pages(headers)
            return Right.FULL
        held = self._right_held(headers.get(b"authorization", b""))
        if held is Right.FULL or held >= right_needed(method, path):
            return held
        if held:
            raise ForbiddenError("This key may only predict. Use a key from SOFTMARGIN_API_KEYS.")
        raise UnauthenticatedError("A valid key is needed. Send it as 'Authorization: Bearer KEY'.")

    def _right_held(self, authorization: bytes) -> Right:
        scheme, _, offered = authorization.partition(b" ")
        held = Right.NONE
        if scheme.lower() == b"bearer":
            for key, right in self._keys:  # every key is compared, so the time taken tells nothing
                if compare_digest(offered.strip(), key):
                    held = right
        return held


def _refuse_web_pages(headers: Mapping[bytes, bytes]) -> None:
    """With no key, any page open in the user's browser could reach the loopback port.

    A page that posts across origins gives itself away by Origin, and one that points its own DNS name
    at 127.0.0.1 by Host.
    """
    host = headers.get(b"host", b"")
    if not LOOPBACK_HOST.fullmatch(host):
        raise ForbiddenError(
            "With no key configured, the Host header must be localhost or a loopback address. "
            "Set SOFTMARGIN_API_KEYS to serve under another name."
        )
    origin = headers.get(b"origin")
    if origin is not None and origin.partition(b"://")[2] != host:
        raise ForbiddenError(
            "With no key configured, requests with a foreign Origin header are refused. "
            "Set SOFTMARGIN_API_KEYS to accept them."
        )
