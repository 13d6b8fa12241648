"""Whether new rows are still like the training rows."""

from typing import Any

import httpx

from softmargin.client.bodies import TableLike
from softmargin.client.connection import Connection, path_of
from softmargin.client.record import Record, read_record


class DriftRoutes(Connection):
    def drift(self, model: str, table: TableLike = None, **options: Any) -> Record:
        """How far a table is from training or, with no table, the rows served in the last `hours` (24).

        `drifted` is the verdict, `features` has each one's `distance` with the worst first, and
        `expected_error` needs no labels.
        """
        return read_record(self._drift(model, table, options).content)

    def drift_svg(self, model: str, table: TableLike = None, **options: Any) -> str:
        """As `drift`, but a picture of the votes beside validation's."""
        return self._drift(model, table, options | {"format": "svg"}).text

    def _drift(self, model: str, table: TableLike, options: dict[str, Any]) -> httpx.Response:
        path = path_of("models", model, "drift")
        return self._send("GET", path, options) if table is None else self._upload(path, table, options)
