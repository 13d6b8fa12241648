import asyncio

import msgspec
from fastapi import APIRouter, Request, Response
from starlette.types import Receive

from app.intake.upload import Headers, receive_upload
from app.routes import examples
from app.routes.bodies import TEXT, table_body
from app.routes.common import respond
from app.routes.shapes import Prediction
from app.service import Service, TheService
from app.serving import prediction
from app.serving.served import INLINE_ROWS
from app.web.replies import Reply, prefers
from core.tables.options import ReadOptions

router = APIRouter(tags=["Prediction"])


def _fields() -> dict:
    fields = msgspec.json.schema(prediction.PredictRequest)["$defs"]["PredictRequest"]["properties"]
    del fields["rows"], fields["columns"]
    properties = fields | ReadOptions.model_json_schema()["properties"]
    return {"type": "object", "properties": properties, "required": ["model"]}


@router.post(
    "/predict",
    response_model=Prediction,
    responses={200: {"content": {"text/csv": TEXT}}},
    openapi_extra=table_body(_fields(), examples.PREDICTION),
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
        request = prediction.small_json_request(upload, limits)
        reference = (
            request.model if request else await service.helpers.run(prediction.model_asked_for, upload)
        )
        served = await service.cache.get(reference)

        rows = prediction.decode_rows(request, served, limits) if request and not as_csv else None
        if request is None or rows is None or len(rows) > INLINE_ROWS:
            reply, count = await service.helpers.run(prediction.predict_upload, served, upload, as_csv)
        else:
            matrix, warnings = served.model.encoder.encode_rows(rows, request.columns)
            if (count := len(rows)) <= served.quick_rows:
                reply = prediction.json_reply(served, matrix, warnings, request.scores)
            else:
                reply = await asyncio.to_thread(
                    prediction.json_reply, served, matrix, warnings, request.scores
                )
    service.metrics.count_predictions(served.reference, count)
    return reply
