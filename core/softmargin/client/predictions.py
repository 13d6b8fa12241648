"""Labels and probabilities for new rows."""

import json
from typing import Any

import httpx

from softmargin.client.bodies import TableLike, encode_json, is_rows
from softmargin.client.connection import Connection, path_of
from softmargin.client.record import Record, read_record
from softmargin.errors import NotFoundError, UnavailableError
from softmargin.plain import plain

JSON = {"content-type": "application/json"}


class PredictionRoutes(Connection):
    def predict(self, model: str, table: TableLike, **fields: Any) -> Record:
        """Scores rows.

        Parameters
        ----------
        model : str
            NAME, NAME@VERSION or NAME@ALIAS.
        table : frame, array, list of dicts, path, bytes or open file
            Columns are matched by name. An array's are in the order of the training array or, for
            a model of a table with names, of the model's `features`; that needs a numbered version.
        **fields
            Any other field of `POST /predict`, such as `scores=True`, or an option for reading a file.

        Returns
        -------
        Record
            `labels`, a list with one for each row; `probabilities`, an array of shape (rows, classes);
            `classes`; `warnings`; and `model`, the version that answered.
        """
        import numpy as np  # the command line's CSV does without it

        answer = read_record(self._post_rows(model, table, fields, {}).content)
        for name in ("probabilities", "scores"):
            if answer.get(name) is not None:
                answer[name] = np.array(answer[name], float).reshape(-1, len(answer.classes))
        return answer

    def predict_csv(self, model: str, table: TableLike, **fields: Any) -> Record:
        """As `predict`, but the answer is `csv`, the bytes of a file, with `model` and `warnings`."""
        reply = self._post_rows(model, table, fields, {"accept": "text/csv"})
        warnings = json.loads(reply.headers.get("softmargin-warnings", "[]"))
        return Record(csv=reply.content, model=reply.headers["softmargin-model"], warnings=warnings)

    def infer(self, model: str, inputs: list[dict[str, Any]], **fields: Any) -> Record:
        """Scores tensors by the Open Inference Protocol. Each has `name`, `shape`, `datatype` and `data`."""
        body = encode_json({"inputs": inputs, **fields})
        return self._call("POST", _protocol_path(model) + "/infer", content=body, headers=JSON)

    def inference_metadata(self, model: str | None = None) -> Record:
        """What the Open Inference Protocol says of a model's inputs and outputs, or else of the server."""
        return self._get("/v2" if model is None else _protocol_path(model))

    def inference_ready(self, model: str | None = None) -> bool:
        """Whether the Open Inference Protocol reports a model, or else the server, as ready."""
        try:
            self._send("GET", ("/v2/health" if model is None else _protocol_path(model)) + "/ready")
        except (NotFoundError, UnavailableError):
            return False
        return True

    def _post_rows(
        self, model: str, table: TableLike, fields: dict[str, Any], headers: dict[str, str]
    ) -> httpx.Response:
        given = {"model": model} | {name: value for name, value in fields.items() if value is not None}
        if getattr(table, "ndim", None) == 2 and self._goes_by_position(model, table):
            table = plain(table.__array__())
        elif not is_rows(table):
            return self._upload("/predict", table, given, headers)
        body = encode_json(plain(given) | {"rows": table})  # the form that the service answers quickest
        return self._send("POST", "/predict", content=body, headers=JSON | headers)

    def _goes_by_position(self, model: str, table: TableLike) -> bool:
        """An array is sent with numbered columns, which only a model that was trained on such finds."""
        from softmargin.tables.frames import column_names, positional_names

        if column_names(table) is not None:
            return False
        numbered = set(positional_names(table.shape[1], None))
        return any(feature.name not in numbered for feature in self._get(path_of("models", model)).features)


def _protocol_path(model: str) -> str:
    name, _, version = model.partition("@")
    return path_of("v2", "models", name, *(("versions", version) if version else ()))
