"""The settings of the API, on top of those it shares with the workers."""

from typing import Annotated

from pydantic import BeforeValidator, Field
from pydantic_settings import NoDecode

from worker.settings import Settings


def _split_keys(keys: str | list[str]) -> list[str]:
    return [key.strip() for key in (keys.split(",") if isinstance(keys, str) else keys) if key.strip()]


Keys = Annotated[list[str], NoDecode, BeforeValidator(_split_keys)]


class ApiSettings(Settings):
    api_keys: Keys = Field(default=[], repr=False)
    predict_keys: Keys = Field(default=[], repr=False)
    cache_bytes: int = Field(default=2**30, ge=0)  # of loaded models, in each API process
    helpers: int = Field(default=2, ge=1)  # processes that read tables, for each API process
    count_served: bool = True  # whether served rows are counted, for reports on drift

    @property
    def has_keys(self) -> bool:
        return bool(self.api_keys or self.predict_keys)
