"""The ASGI application."""

from importlib.metadata import version
from typing import NoReturn

from fastapi import Depends, Request
from fastapi.exceptions import RequestValidationError
from fastapi_offline import FastAPIOffline
from starlette.exceptions import HTTPException

from app.dashboard.files import add_dashboard
from app.routes import (
    datasets,
    drift,
    evaluation,
    jobs,
    models,
    open_inference,
    operations,
    predict,
    reports,
    reviews,
)
from app.server.gateway import Gateway
from app.server.openapi import add_errors_and_keys
from app.server.parameters import QueryParameters
from app.settings import ApiSettings
from app.state.service import Service
from worker.logs import configure_logging

DESCRIPTION = """Trains and serves classifiers on tables whose labels are partly wrong.

To try it, run the example of `POST /train` with `wait` set to 60, and then that of `POST /predict`."""


def create_app(settings: ApiSettings | None = None) -> Gateway:
    settings = settings or ApiSettings()
    configure_logging(settings)
    service = Service(settings)
    router = FastAPIOffline(
        title="softmargin",
        description=DESCRIPTION,
        version=version("softmargin"),
        lifespan=lambda _: service.running(),
        dependencies=[Depends(_check_query)],
        exception_handlers=dict.fromkeys(
            (HTTPException, RequestValidationError, Exception), _leave_to_gateway
        ),
        generate_unique_id_function=lambda route: route.name,
        redirect_slashes=False,
        redoc_url=None,
        static_url="/docs/assets",
        swagger_ui_parameters={"validatorUrl": None},  # or the page would call swagger.io
    )
    router.state.service = service
    for resource in (
        jobs.router,
        predict.direct,
        models.router,
        reports.router,
        reviews.router,
        evaluation.router,
        drift.router,
        datasets.router,
        operations.router,
        open_inference.router,
        open_inference.direct,
    ):
        router.include_router(resource)
    add_dashboard(router)
    add_errors_and_keys(router.openapi())  # FastAPI keeps this document, unless a route is added later
    router.state.query_parameters = QueryParameters(router.openapi())
    return Gateway(router, service, direct=[*predict.direct.routes, *open_inference.direct.routes])


async def _check_query(request: Request) -> None:
    request.app.state.query_parameters.check(request.scope)


async def _leave_to_gateway(_: Request, error: Exception) -> NoReturn:
    raise error
