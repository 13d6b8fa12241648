"""The ASGI application."""

from importlib.metadata import version
from typing import NoReturn

from fastapi import Request
from fastapi.exceptions import RequestValidationError
from fastapi_offline import FastAPIOffline
from starlette.exceptions import HTTPException

from app.dashboard.files import add_dashboard
from app.routes import datasets, inference, jobs, models, operations, predict, reports
from app.server.gateway import Gateway
from app.server.openapi import add_errors_and_keys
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
    for resource in (jobs, predict, models, reports, datasets, operations, inference):
        router.include_router(resource.router)
    add_dashboard(router)
    add_errors_and_keys(router.openapi())  # FastAPI keeps this document, unless a route is added later
    return Gateway(router, service)


async def _leave_to_gateway(_: Request, error: Exception) -> NoReturn:
    raise error
