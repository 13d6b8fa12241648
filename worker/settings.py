"""The settings that the API and the workers share, read from SOFTMARGIN_* environment variables."""

from pathlib import Path
from typing import Literal, Self
from urllib.parse import urlsplit

from pydantic import Field, field_validator, model_validator
from pydantic_settings import BaseSettings, SettingsConfigDict
from sqlalchemy import URL

from softmargin.limits import Limits
from worker.redis_url import normalize_redis_url


class Settings(BaseSettings):
    model_config = SettingsConfigDict(
        env_prefix="SOFTMARGIN_",
        env_nested_delimiter="_",  # SOFTMARGIN_LIMITS_ROWS
        env_nested_max_split=1,
        env_ignore_empty=True,
        hide_input_in_errors=True,  # URLs hold passwords
    )

    database_url: str | None = Field(default=None, repr=False)
    broker_url: str | None = Field(default=None, repr=False)
    data_dir: Path = Path("softmargin-data")
    concurrency: int = Field(default=1, ge=1)
    threads: int | None = Field(default=None, ge=1)
    lease_seconds: float = Field(default=20, ge=1)
    max_queued_jobs: int = Field(default=1000, ge=1)
    log_level: Literal["debug", "info", "warning", "error"] = "info"
    log_format: Literal["json", "text"] | None = None
    limits: Limits = Limits()

    @property
    def embedded(self) -> bool:
        """Whether `serve` runs its own worker, with no broker."""
        return self.broker_url is None

    @property
    def database(self) -> str:
        return self.database_url or URL.create("sqlite", database=str(self.database_file)).render_as_string()

    @property
    def database_file(self) -> Path:
        return self.data_dir.resolve() / "softmargin.db"

    @property
    def pool_size(self) -> int:
        """Where no other worker can take a short job, one more process is kept for those."""
        return self.concurrency + self.embedded

    @property
    def shares_fits(self) -> bool:
        """A lone job on one machine has the cores already, and a second process would double its memory."""
        return not self.embedded or self.concurrency > 1

    @field_validator("log_level", "log_format", mode="before")
    @classmethod
    def _ignore_case(cls, value: str | None) -> str | None:
        return value and value.lower()

    @model_validator(mode="after")
    def _check_urls(self) -> Self:
        if not self.database.startswith(
            ("postgresql://", "postgres://", "postgresql+psycopg://", "sqlite:///")
        ):
            raise ValueError("SOFTMARGIN_DATABASE_URL must start with postgresql:// or sqlite:///.")
        self.broker_url = self.broker_url and normalize_redis_url(self.broker_url)
        if not all(map(_has_valid_port, (self.database, self.broker_url or ""))):
            raise ValueError(
                "A URL's port is not a number. If a password holds / ? # or @, percent-encode it."
            )
        if self.broker_url and not self.database_url:
            raise ValueError(
                "SOFTMARGIN_BROKER_URL needs SOFTMARGIN_DATABASE_URL: workers share the API's database."
            )
        return self


def _has_valid_port(url: str) -> bool:
    """Left to the drivers, the error would quote the part of the password that was taken for a port."""
    try:
        hosts = url.partition("://")[2].partition("/")[0].partition("?")[0].rpartition("@")[2].split(",")
        return all(urlsplit(f"//{host}").port != 0 for host in hosts)
    except ValueError:
        return False
