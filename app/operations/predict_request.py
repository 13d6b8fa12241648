"""A request to /predict in any of its forms: from its bytes to a batch."""

from typing import Any

import msgspec
from msgspec.json import Decoder
from pydantic import BaseModel, Field

from app.operations.batch import Batch, RowBatch, TableBatch, find_columns
from app.operations.predict_reply import csv_reply, json_reply
from app.operations.scoring import Result, ScoringOptions
from app.operations.served import Served
from app.wire.contents import NO_TABLE, Contents, unpack
from app.wire.json_body import decode_json
from app.wire.replies import Reply
from app.wire.upload import SMALL_BYTES, Upload
from softmargin.errors import InvalidInputError
from softmargin.fields import validate
from softmargin.limits import Limits
from softmargin.tables.nesting import check_depth
from softmargin.tables.options import ReadOptions

_SUBJECT = "The field 'rows'"
_ROWS = Decoder(list)
_UNDECODED_ROWS = Decoder(list[msgspec.Raw])


class _ModelAndOutputs(BaseModel):
    model: str = Field(description="NAME, NAME@VERSION or NAME@ALIAS")
    scores: bool = Field(False, description="Adds the ensemble's votes.")
    ids: bool = Field(False, description="Adds each row's id to JSON. CSV always has it.")
    pass_through: list[str] = Field([], description="Columns to send back beside the answers.")


class PredictFields(ReadOptions, ScoringOptions, _ModelAndOutputs):
    pass


class PredictRequest(msgspec.Struct, gc=False):
    model: str
    options: PredictFields
    contents: Contents
    as_csv: bool

    def read(self, served: Served, limits: Limits) -> Batch:
        batch: Batch
        if self.contents.rows is None:
            batch = TableBatch(self.contents.table(self.options, limits, served.model.encoder.names))
        else:
            batch = self._read_rows(self.contents.rows, served, limits)
        if batch.by_position and not served.is_pinned_by(self.model):
            raise InvalidInputError(
                "Arrays without `columns` need a numbered version, because retraining can change the order "
                f"of the features. Send `columns`, or ask for {served.reference}."
            )
        return batch

    def write(self, result: Result) -> Reply:
        asked = self.options
        with_votes = asked.scores or asked.explain
        if self.as_csv:
            return csv_reply(result, asked.pass_through, with_votes=with_votes)
        return json_reply(result, asked.pass_through, with_votes=with_votes, with_ids=asked.ids)

    def _read_rows(self, text: msgspec.Raw, served: Served, limits: Limits) -> RowBatch:
        columns, names = self.contents.columns, served.model.encoder.names
        width = len(columns or names)
        if len(text) > SMALL_BYTES:  # count them before they cost memory
            limits.check_shape(len(decode_json(text, _UNDECODED_ROWS, limits, _SUBJECT)), width)
        echoes = self.as_csv or self.options.ids or self.options.pass_through
        only_features = not echoes and (columns is None or columns == names)
        rows = served.decode_exact_rows(text) if only_features else None
        if rows is None:
            rows = _decode_any_rows(bytes(text), columns or names, self._columns_read(served), limits)
        limits.check_shape(len(rows), width)
        by_position = columns is None and bool(rows) and isinstance(rows[0], served.array_types)
        return RowBatch(rows, columns, by_position, len(text), self.options.decimal, self.options.day_first)

    def _columns_read(self, served: Served) -> list[str]:
        model = served.model
        ids = [model.id_column] if model.id_column and (self.as_csv or self.options.ids) else []
        return [*model.encoder.names, *ids, *self.options.pass_through]


def decode_request(upload: Upload, limits: Limits, as_csv: bool) -> PredictRequest:
    contents = unpack(upload, limits)
    if not contents.fields:
        raise InvalidInputError(
            "The field 'model' is required. With a file as the body, write /predict?model=NAME."
        )
    fields = validate(PredictFields, contents.fields)
    if contents.file is None:
        raise InvalidInputError(NO_TABLE)
    return PredictRequest(fields.model, fields, contents, as_csv)


def _decode_any_rows(text: bytes, columns: list[str], read: list[str], limits: Limits) -> list[Any]:
    rows = decode_json(text, _ROWS, limits, _SUBJECT)
    if text.count(b"[") + text.count(b"{") > len(rows) + 1:  # or else no cell can be nested
        check_depth(find_columns(read, rows, columns), limits, _SUBJECT)  # the rest is ignored
    return rows
