import pytest
from pydantic import ValidationError

from worker.settings import Settings


def test_settings_come_from_the_environment(monkeypatch):
    for name, value in {
        "LIMITS_JSON_DEPTH": "7",
        "MAX_QUEUED_JOBS": "5",
        "LOG_LEVEL": "DEBUG",
        "THREADS": "",
    }.items():
        monkeypatch.setenv(f"SOFTMARGIN_{name}", value)
    settings = Settings()
    assert (settings.limits.json_depth, settings.max_queued_jobs) == (7, 5)
    assert (settings.log_level, settings.threads) == ("debug", None)


@pytest.mark.parametrize(
    ("urls", "message"),
    [
        ({"database_url": "mysql://user:secret@127.0.0.1/db"}, "must start with postgresql://"),
        ({"database_url": "postgresql://user:secret@127.0.0.1:port/db"}, "percent-encode"),
        (
            {"database_url": "sqlite:///a.db", "broker_url": "amqp://:secret@127.0.0.1"},
            "must start with redis://",
        ),
        ({"database_url": "postgresql://user:secret/word@127.0.0.1/db"}, "percent-encode"),
        ({"broker_url": "redis://:secret@127.0.0.1/jobs"}, "database's number"),
        ({"broker_url": "redis://:secret@127.0.0.1?ssl_cert_reqs=required"}, "parameter that it cannot use"),
        ({"broker_url": "rediss://:secret@127.0.0.1?ssl_cert_reqs=yes"}, "required, optional or none"),
        ({"broker_url": "redis://:secret@127.0.0.1"}, "needs SOFTMARGIN_DATABASE_URL"),
    ],
)
def test_a_bad_url_is_explained_without_being_quoted(urls, message):
    with pytest.raises(ValidationError, match=message) as raised:
        Settings(**urls)
    assert "secret" not in str(raised.value)
