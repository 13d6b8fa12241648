import json
import subprocess
import sys

SCRIPT = """
import logging
from worker.logs import configure_logging, log_context
from worker.settings import Settings

configure_logging(Settings(log_format="json"))
with log_context(request_id="r1"):
    try:
        float("PRIVATE".lower())
    except ValueError:
        logging.getLogger("test").exception("Two\\nlines", extra={"rows": 3})
logging.getLogger("test").info("Outside")
"""


def test_an_event_is_one_json_line_with_its_fields_and_no_exception_text():
    log = subprocess.run([sys.executable, "-c", SCRIPT], capture_output=True, text=True, check=True).stderr
    inside, outside = map(json.loads, log.splitlines())
    assert (
        inside.items() >= {"level": "error", "message": "Two\nlines", "request_id": "r1", "rows": 3}.items()
    )
    assert inside["exception"].endswith("ValueError")
    assert "private" not in log
    assert "request_id" not in outside
