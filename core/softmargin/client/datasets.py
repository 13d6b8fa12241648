"""Stored tables."""

from typing import Any

from softmargin.client.bodies import TableLike, file_name
from softmargin.client.connection import Connection, path_of
from softmargin.client.record import Record


class DatasetRoutes(Connection):
    def add_dataset(self, table: TableLike, **options: Any) -> Record:
        """Stores a table, and returns its `id`, `rows`, `columns` and `warnings`.

        `options` give it a `name` other than the file's, or say how to read a file, such as `sheet="2024"`.
        """
        return self._post_table("/datasets", table, **{"name": file_name(table)} | options)

    def datasets(self) -> list[Record]:
        """Every stored table, the newest first."""
        return self._get_all("/datasets")

    def dataset(self, id: str) -> Record:
        """One stored table's size, columns and warnings."""
        return self._get(path_of("datasets", id))

    def preview(self, id: str) -> Record:
        """A stored table's `columns`, each with a few `values` and, in `left_out`, why it would go unused."""
        return self._get(path_of("datasets", id, "preview"))

    def delete_dataset(self, id: str) -> None:
        """Deletes a table. Its models go on predicting."""
        self._send("DELETE", path_of("datasets", id))
