"""What a model says of its training: history, margins and suspects."""

from typing import Any

import httpx

from softmargin.client.bodies import TableLike
from softmargin.client.connection import Connection, path_of
from softmargin.client.record import Record, read_record


class ReportRoutes(Connection):
    def history(self, model: str) -> Record:
        """The figures of each boosting round, and the candidates that were tried."""
        return self._get(path_of("models", model, "history"))

    def categories(self, model: str) -> Record:
        """Each category feature's values, the commonest first."""
        return self._get(path_of("models", model, "categories"))

    def comparison(self, model: str) -> Record:
        """The `versions` with this one's rows, each with its error on the labels of the first of them."""
        return self._get(path_of("models", model, "comparison"))

    def margins(self, model: str, table: TableLike = None, **options: Any) -> Record:
        """The margin distribution on the training rows, or on a labelled table.

        For a table, `margins` holds one for each row. `options` are `on`, `round` and `target`.
        """
        return read_record(self._margins(model, table, options).content)

    def margins_svg(self, model: str, table: TableLike = None, **options: Any) -> str:
        """As `margins`, but drawn."""
        return self._margins(model, table, options | {"format": "svg"}).text

    def suspects(self, model: str, **options: Any) -> Record:
        """`suspects`, the training rows whose labels are most probably wrong.

        Beside them are `estimated_noise` with its `noise_range`, `confusions` and `labellers`.
        `options` are `limit` (100 by default), `offset`, `label`, `min_score` and `values`.
        `pandas.DataFrame(answer.suspects)` makes a frame of the rows.
        """
        return self._get(path_of("models", model, "suspects"), **options)

    def suspects_csv(self, model: str, **options: Any) -> bytes:
        """As `suspects`, but the bytes of a CSV file."""
        return self._send("GET", path_of("models", model, "suspects"), options | {"format": "csv"}).content

    def _margins(self, model: str, table: TableLike, options: dict[str, Any]) -> httpx.Response:
        path = path_of("models", model, "margins")
        return self._send("GET", path, options) if table is None else self._upload(path, table, options)
