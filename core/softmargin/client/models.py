"""Models, their versions and their aliases."""

import os
from pathlib import Path

from softmargin.client.bodies import File
from softmargin.client.connection import Connection, path_of
from softmargin.client.record import Record, read_record
from softmargin.errors import ConflictError, InvalidInputError


class ModelRoutes(Connection):
    def models(self) -> list[Record]:
        """Every name, with its `aliases`, its `latest` version and the one that is `served`."""
        return self._get_all("/models")

    def versions(self, name: str) -> list[Record]:
        """A name's versions, the newest first."""
        return self._get_all(path_of("models", name, "versions"))

    def model(self, model: str) -> Record:
        """A model's algorithm, classes, features, metrics and importance."""
        return self._get(path_of("models", model))

    def delete_model(self, model: str, *, all: bool = False) -> None:
        """Deletes a version, named as NAME@VERSION, or with `all` every version of NAME."""
        self._send("DELETE", path_of("models", model), {"all": all})

    def promote(self, model: str, alias: str = "production", *, force: bool = False) -> Record:
        """Points an alias at NAME@VERSION, or at the version that NAME@ALIAS points at.

        Without `force`, raises `ConflictError` if its callers would get another target or other classes.
        """
        if "@" not in model:
            raise InvalidInputError(f"Name the version to promote, as in {model}@2.")
        found = self.model(model)
        path = path_of("models", found.name, "aliases", alias)
        return self._call("PUT", path, json={"version": found.version, "force": force})

    def rollback(self, name: str, alias: str = "production", *, force: bool = False) -> Record:
        """Undoes the alias's last move. That is a move too, so a second rollback undoes the first."""
        last = next((move for move in self.promotions(name) if move.alias == alias), None)
        if last is None or last.previous is None:
            raise ConflictError(
                f"No earlier version of {name}@{alias} is on record. Promote the version that you want."
            )
        return self.promote(f"{name}@{last.previous}", alias, force=force)

    def promotions(self, name: str) -> list[Record]:
        """Each move of the name's aliases, the newest first: `alias`, `version`, `previous` and `at`."""
        return self._get_all(path_of("models", name, "promotions"))

    def delete_alias(self, name: str, alias: str, *, force: bool = False) -> None:
        """Removes an alias, and leaves the version that it pointed at."""
        self._send("DELETE", path_of("models", name, "aliases", alias), {"force": force})

    def export_model(self, model: str, path: str | os.PathLike[str] | None = None) -> bytes:
        """The model's file, which `softmargin.load` reads. It is also written to `path`, if one is given."""
        content = self._send("GET", path_of("models", model, "export")).content
        if path is not None:
            Path(path).write_bytes(content)
        return content

    def import_model(
        self, file: File, *, name: str, force: bool = False, idempotency_key: str | None = None
    ) -> Record:
        """Makes a file from `Classifier.save` or `export_model` the next version of `name`."""
        headers = {"idempotency-key": idempotency_key} if idempotency_key else {}
        reply = self._upload("/models/import", file, {"name": name, "force": force}, headers)
        return read_record(reply.content)
