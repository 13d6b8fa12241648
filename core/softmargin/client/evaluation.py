"""How good a model is on new rows, and at each threshold."""

from typing import Any

from softmargin.client.bodies import TableLike
from softmargin.client.connection import Connection, path_of
from softmargin.client.record import Record


class EvaluationRoutes(Connection):
    def evaluate(self, model: str, table: TableLike, **options: Any) -> Record:
        """The `error`, its `error_range` and the other figures on a labelled table.

        `options` are `target`, `group`, `threshold`, and `against`: another model, which adds `comparison`.
        """
        return self._post_table(path_of("models", model, "evaluate"), table, **options)

    def thresholds(self, model: str, label: Any = None) -> Record:
        """`thresholds`: the precision and recall that each gave in validation, for the class `label`."""
        return self._get(path_of("models", model, "thresholds"), label=label)
