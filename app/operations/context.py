"""What an operation finds in the helper process that runs it."""

from dataclasses import dataclass

from app.settings import ApiSettings
from store.database import Database


@dataclass(frozen=True)
class Context:
    settings: ApiSettings
    database: Database
