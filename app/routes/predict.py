from functools import partial

from fastapi import APIRouter, Request

from app.operations.predict_request import PredictFields, decode_request
from app.routes import examples
from app.routes.bodies import TEXT, table_body
from app.routes.shapes import Prediction
from app.state.service import TheService
from app.wire.contents import is_json_request
from app.wire.replies import Reply, prefers
from app.wire.upload import receive_upload
from softmargin.errors import InvalidInputError, MalformedInputError, NotFoundError

direct = APIRouter(tags=["Prediction"])  # the gateway calls these routes itself

_DECODE = {as_csv: partial(decode_request, as_csv=as_csv) for as_csv in (False, True)}


@direct.post(
    "/predict",
    response_model=Prediction,
    responses={200: {"content": {"text/csv": TEXT}}},
    openapi_extra=table_body(PredictFields.model_json_schema(), examples.PREDICTION),
)
async def predict(request: Request, service: TheService) -> Reply:
    """Columns are matched by name, and `null` is a missing value. `Accept: text/csv` gives CSV."""
    scope, limits = request.scope, service.settings.limits
    headers = dict(scope["headers"])
    as_csv = prefers(headers.get(b"accept", b"").decode("latin-1"), "text/csv")
    decode = _DECODE[as_csv]
    with await receive_upload(headers, scope["query_string"], request.receive, limits.bytes) as upload:
        if (decoded := service.envelopes.recognise(upload, as_csv)) is not None:
            try:
                return await service.predictions.reply(upload, decode, decoded)
            except (MalformedInputError, InvalidInputError, NotFoundError):
                pass  # the shortcut refuses nothing itself
        decoded = decode(upload, limits) if upload.is_small and is_json_request(upload) else None
        has_rows = decoded is not None and decoded.contents.rows is not None  # only helpers read files
        return await service.predictions.reply(upload, decode, decoded if has_rows else None)
