"""What an operation finds in the helper process that runs it."""

from collections.abc import Callable
from dataclasses import dataclass

from app.operations.allowance import Allowance
from app.operations.served import Served
from app.settings import ApiSettings
from store.database import Database


@dataclass(frozen=True)
class Context:
    """An operation that overruns its allowance is run again, so it must check before it stores anything."""

    settings: ApiSettings
    database: Database
    allowance: Allowance  # `settings.limits` is this same object
    model: Callable[[str], Served]  # by its reference, from the API process's cache
