"""Options as users hold them in Python, turned into what JSON can carry."""

import json
from collections.abc import Iterable, Mapping
from typing import Any


def plain(value: Any) -> Any:
    """NumPy's scalars become Python's, any collection a list, and the keys of a mapping text."""
    if hasattr(value, "tolist"):
        value = value.tolist()
    if isinstance(value, Mapping):
        return {as_text(key): plain(item) for key, item in value.items()}
    if isinstance(value, Iterable) and not isinstance(value, str | bytes):
        return [plain(item) for item in value]
    return value


def as_text(value: Any) -> str:
    """Text as it is, and anything else as JSON."""
    value = plain(value)
    return value if isinstance(value, str) else json.dumps(value, default=str)
