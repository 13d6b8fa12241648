import asyncio

import msgspec
from fastapi import APIRouter, Request, Response
from starlette.types import Receive

from app.operations.predict_reply import reply_to_rows
from app.operations.predict_request import PredictRequest, decode_rows, small_json_request
from app.operations.predictions import model_asked_for, predict_upload
from app.routes import examples
from app.routes.bodies import TEXT, Schema, table_body
from app.routes.common import respond
from app.routes.shapes import Prediction
from app.state.service import Service, TheService
from app.wire.replies import Reply, prefers
from app.wire.upload import Headers, receive_upload
from softmargin.tables.options import ReadOptions

HELPER_ROWS = 5000  # more go to a helper, since making Python objects of them holds the GIL

router = APIRouter(tags=["Prediction"])


def _body() -> Schema:
    fields = msgspec.json.schema(PredictRequest)["$defs"]["PredictRequest"]
    del fields["properties"]["rows"], fields["properties"]["columns"]
    with_options = fields | {
        "properties": fields["properties"] | ReadOptions.model_json_schema()["properties"]
    }
    return table_body(fields, examples.PREDICTION, file_fields=with_options)


@router.post(
    "/predict",
    response_model=Prediction,
    responses={200: {"content": {"text/csv": TEXT}}},
    openapi_extra=_body(),
)
async def predict(request: Request, service: TheService) -> Response:
    """Columns are matched by name, and `null` is a missing value. `Accept: text/csv` gives CSV."""
    # The gateway makes this same call before the router is reached. This route is for OpenAPI.
    scope = request.scope
    return respond(
        await answer_prediction(service, dict(scope["headers"]), scope["query_string"], request.receive)
    )


async def answer_prediction(service: Service, headers: Headers, query: bytes, receive: Receive) -> Reply:
    """A small JSON request is answered here, and any other in a helper."""
    limits = service.settings.limits
    accept = headers.get(b"accept", b"")
    as_csv = b"/csv" in accept and prefers(accept.decode("latin-1"), "text/csv")
    with await receive_upload(headers, query, receive, limits.bytes) as upload:
        request = small_json_request(upload, limits)
        reference = request.model if request else await service.helpers.run(model_asked_for, upload)
        served = await service.cache.get(reference)

        rows = decode_rows(request, served, limits) if request and not as_csv else None
        if request is None or rows is None or len(rows) > HELPER_ROWS:
            reply, count = await service.helpers.run(predict_upload, served, upload, as_csv)
        elif (count := len(rows)) <= served.quick_rows:
            reply = reply_to_rows(served, request, rows)
        else:
            reply = await asyncio.to_thread(reply_to_rows, served, request, rows)
    service.metrics.count_predictions(served.reference, count)
    return reply
