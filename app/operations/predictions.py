"""Predictions for files and large batches, by the same steps as for a small request."""

from app.operations.context import Context
from app.operations.predict_reply import csv_reply, encode_rows, json_reply, reply_to_rows
from app.operations.predict_request import check_order_is_known, decode_rows, read_request
from app.operations.served import Served
from app.wire.contents import unpack
from app.wire.replies import Reply
from app.wire.upload import Upload


def model_asked_for(context: Context, upload: Upload) -> str:
    return read_request(unpack(upload, context.settings.limits))[0].model


def predict_upload(context: Context, served: Served, upload: Upload, as_csv: bool) -> tuple[Reply, int]:
    """The reply to a request of any form and size, and its number of rows."""
    limits, encoder = context.settings.limits, served.model.encoder
    contents = unpack(upload, limits)
    request, options = read_request(contents)
    if request.rows and not as_csv:
        rows = decode_rows(request, served, limits)
        return reply_to_rows(served, request, rows), len(rows)

    table = contents.table(options, limits, expected=encoder.names)
    if table.by_position:
        check_order_is_known(request, served)
    if request.rows:  # the table only gives their ids, since a file may lack keys and `rows` may not
        matrix, warnings = encode_rows(served, request, decode_rows(request, served, limits))
    else:
        matrix, warnings = encoder.encode(table)
    if as_csv:
        return csv_reply(served, table, matrix, warnings, request.scores), len(matrix)
    return json_reply(served, matrix, warnings, request.scores), len(matrix)
