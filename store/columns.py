"""Column types and a clock that behave the same on Postgres and SQLite."""

import json
from datetime import UTC, datetime
from typing import Any

from sqlalchemy import Dialect, Double, Text, TypeDecorator
from sqlalchemy.ext.compiler import compiles
from sqlalchemy.sql.functions import FunctionElement


class Json(TypeDecorator[Any]):
    """JSON kept as ASCII text. Postgres's own JSON types refuse NaN and NUL, and JSONB reorders keys."""

    impl = Text
    cache_ok = True

    def process_bind_param(self, value: Any, dialect: Dialect) -> str | None:
        return None if value is None else json.dumps(value, separators=(",", ":"))

    def process_result_value(self, value: str | None, dialect: Dialect) -> Any:
        return None if value is None else json.loads(value)


class AnyText(TypeDecorator[str]):
    """Text from users, escaped because Postgres refuses NUL, and sorted by code point as on SQLite."""

    impl = Text
    cache_ok = True

    def load_dialect_impl(self, dialect: Dialect) -> Text:
        return Text(collation="C" if dialect.name == "postgresql" else None)

    def process_bind_param(self, value: str | None, dialect: Dialect) -> str | None:
        return None if value is None else value.encode("unicode_escape").decode()

    def process_result_value(self, value: str | None, dialect: Dialect) -> str | None:
        return None if value is None else value.encode().decode("unicode_escape")


class Moment(TypeDecorator[datetime]):
    """Written as `Now()` plus or minus seconds, and read as a time in UTC."""

    impl = Double
    cache_ok = True

    def process_result_value(self, value: float | None, dialect: Dialect) -> datetime | None:
        return None if value is None else datetime.fromtimestamp(value, UTC)


class Now(FunctionElement[float]):
    """Seconds since 1970 by the database's clock, so that leases do not depend on the workers' clocks."""

    type = Double()
    inherit_cache = True


@compiles(Now, "postgresql")
def _now_on_postgres(*_: Any, **__: Any) -> str:
    return "date_part('epoch', clock_timestamp())"


@compiles(Now, "sqlite")
def _now_on_sqlite(*_: Any, **__: Any) -> str:
    return "((julianday('now') - 2440587.5) * 86400.0)"
