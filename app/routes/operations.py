import asyncio
from typing import Literal

from fastapi import APIRouter, Response
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4
from pydantic import BaseModel, Field
from starlette.responses import PlainTextResponse

from app.operations.drift import drift_by_name
from app.state.service import TheService
from softmargin.errors import UnavailableError
from store.database import Database, DatabaseUnavailableError
from store.figures import read_job_figures

router = APIRouter(tags=["Operations"])


class Liveness(BaseModel):
    status: Literal["alive"] = "alive"


class Readiness(BaseModel):
    status: Literal["ready", "degraded"] = Field(
        description="Degraded: predictions work, and jobs must wait."
    )
    writable: bool = Field(description="False while the database is read-only or its disk is full.")
    broker: bool = Field(description="Whether the broker answers.")
    workers: int = Field(description="Worker processes that are alive, with their kernels compiled.")


@router.get("/health/live")
async def live() -> Liveness:
    """The process answers. It depends on nothing else."""
    return Liveness()


@router.get("/health/ready")
async def ready(service: TheService) -> Readiness:
    """The kernels are compiled and the database answers; otherwise it is a 503."""
    workers, broker = await service.check_parts()
    writable = await service.queries.call(Database.is_writable)
    healthy = workers and broker and writable
    return Readiness(
        status="ready" if healthy else "degraded", writable=writable, broker=broker, workers=workers
    )


@router.get("/metrics", response_class=PlainTextResponse)
async def metrics(service: TheService) -> Response:
    """For Prometheus. It answers while the database is down too, without the figures of jobs and drift."""
    try:
        jobs = await service.queries.call(read_job_figures)
        drift = await service.queries.call(drift_by_name)
    except (DatabaseUnavailableError, UnavailableError):
        jobs, drift = None, {}
    service.flush_metrics()
    return Response(
        await asyncio.to_thread(service.metrics.render, jobs, drift), media_type=CONTENT_TYPE_PLAIN_0_0_4
    )
