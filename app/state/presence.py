"""Dropping the work of a request whose client has gone."""

import asyncio
from collections.abc import Coroutine
from contextvars import ContextVar
from typing import Any, TypeVar

from starlette.types import Receive

from softmargin.errors import MalformedInputError

Result = TypeVar("Result")

client_messages: ContextVar[Receive] = ContextVar("client_messages")  # the gateway sets it for each request


async def unless_client_leaves(work: Coroutine[Any, Any, Result]) -> Result:
    """Call it after reading the request's body, since it discards whatever is left of that."""
    outcome, departure = asyncio.create_task(work), asyncio.create_task(_departure(client_messages.get()))
    try:
        await asyncio.wait([outcome, departure], return_when=asyncio.FIRST_COMPLETED)
        if not outcome.done():
            raise MalformedInputError("The connection closed before the answer was ready.")
        return outcome.result()
    finally:
        outcome.cancel()
        departure.cancel()


async def _departure(receive: Receive) -> None:
    while (await receive())["type"] != "http.disconnect":
        pass
