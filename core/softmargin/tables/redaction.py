"""Warnings without the cells that they quote, for places that outlive a table or that more people read."""

import re
from collections.abc import Iterable
from typing import Any

from softmargin.tables.cells import quote

_QUOTE = re.compile(r"(?<!\w)'|'(?!\w)")  # but not an apostrophe


def without_cells(warnings: list[str], names: Iterable[Any]) -> list[str]:
    """`names` are the columns and classes, which may stay."""
    allowed = re.compile(r"(?<!\S)(?:" + "|".join(re.escape(quote(name)) for name in names) + r")(?![\w'])")

    def redact(warning: str) -> str:
        blanked = allowed.sub(lambda match: " " * len(match[0]), warning)
        # A cell may itself hold quotes, so all from the first to the last goes.
        marks = [match.start() for match in _QUOTE.finditer(blanked)]
        return f"{warning[: marks[0]]}…{warning[marks[-1] + 1 :]}" if marks else warning

    return list(map(redact, warnings))
