import json
import os
import re
import subprocess
from pathlib import Path

from tests.support.serving import free_port, running_server

ROOT = Path(__file__).parents[2]


def test_the_readme_works_as_written(tmp_path):
    start, use = re.findall(r"```sh\n(.*?)```", (ROOT / "README.md").read_text(), re.DOTALL)
    # Port 8000 may be taken, so the environment sends make, curl and the client to a free one.
    port = free_port()
    (tmp_path / ".curlrc").write_text(f"connect-to = localhost:8000:127.0.0.1:{port}\nfail-with-body\n")
    env = {
        "PATH": os.environ["PATH"],
        "ARGS": f"--port {port} --data-dir {tmp_path / 'data'}",
        "CURL_HOME": str(tmp_path),
        "SOFTMARGIN_URL": f"http://127.0.0.1:{port}",
    }
    with running_server(["sh", "-c", f"cd '{ROOT}' && exec {start}"], port, "/health/ready", env):
        done = subprocess.run(["sh", "-ec", use], cwd=ROOT, env=env, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr

    job, end = json.JSONDecoder().raw_decode(done.stdout)
    prediction, end = json.JSONDecoder().raw_decode(done.stdout, end)
    header, *suspects = done.stdout[end:].splitlines()
    assert (job["state"], job["model"]) == ("succeeded", "churn@1")
    assert prediction["labels"] == ["yes"]
    assert "suggested" in header
    assert len(suspects) == 5
