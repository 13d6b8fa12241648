"""Reviewing training rows, and retraining with the reviews."""

from collections.abc import Mapping
from typing import Any

from softmargin.client.bodies import TableLike
from softmargin.client.connection import path_of
from softmargin.client.jobs import JobRoutes
from softmargin.client.record import Record
from softmargin.plain import plain
from softmargin.reviews.given import as_answers


class ReviewRoutes(JobRoutes):
    def next_reviews(self, model: str, limit: int | None = None) -> Record:
        """`rows`, those most worth a look now (25 by default), with the totals and the estimate so far."""
        return self._get(path_of("models", model, "reviews", "next"), limit=limit)

    def next_reviews_csv(self, model: str, limit: int | None = None) -> bytes:
        """The same rows as a CSV file. Fill in its `reviewed_label`, and pass it to `review`."""
        query = {"limit": limit, "format": "csv"}
        return self._send("GET", path_of("models", model, "reviews", "next"), query).content

    def review(self, model: str, reviews: TableLike | Mapping[int, Any], **options: Any) -> Record:
        """Stores all of the reviews, or none.

        Parameters
        ----------
        model : str
            The version that offered the rows, such as "churn@1".
        reviews : dict, list of dicts, frame, path, bytes or open file
            `{12: "no"}`, from rows to their right labels; `[{"row": 12, "label": "no"}, {"row": 13,
            "drop": True}]`; or a table with `reviewed_label`, and `row` or the id column.
        **options
            How to read a file, such as `sheet="checked"`.

        Returns
        -------
        Record
            `reviewed`, `corrected` and `dropped` so far, `estimated_noise` and `noise_range`.
        """
        path = path_of("models", model, "reviews")
        if (answers := as_answers(reviews)) is None:
            return self._post_table(path, reviews, **options)
        return self._call("POST", path, json={"reviews": plain(answers)})

    def reviews(self, model: str) -> list[Record]:
        """Every review of the model's table, the newest first."""
        return self._get_all(path_of("models", model, "reviews"))

    def undo_review(self, model: str, row: int) -> None:
        """The row counts as never reviewed."""
        self._send("DELETE", path_of("models", model, "reviews", row))

    def mended_table(self, model: str, *, exact: bool = False) -> bytes:
        """The training table as CSV, with the reviewed labels changed and without the dropped rows.

        Unless it is `exact`, text that a spreadsheet would run as a formula has an apostrophe before it.
        """
        return self._send("GET", path_of("models", model, "table"), {"exact": exact}).content

    def retrain(
        self,
        model: str,
        table: TableLike = None,
        *,
        wait: bool = True,
        idempotency_key: str | None = None,
        **fields: Any,
    ) -> Record:
        """As `train`, with the model's table and request and with the reviews. Returns the job.

        `fields` replace those of the request. In a newer `table`, reviews find their rows by the id column.
        """
        return self._start_job(path_of("models", model, "retrain"), table, fields, wait, idempotency_key)
