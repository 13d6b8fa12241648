import json
import os
import re
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[3]


def test_the_walkthrough_works_as_written(service, tmp_path):
    blocks = re.findall(r"```sh\n(.*?)```", (ROOT / "docs" / "walkthrough.md").read_text(), re.DOTALL)
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    env = {"PATH": path, "SOFTMARGIN_URL": service.url}
    done = subprocess.run(
        ["sh", "-ec", "".join(blocks)], cwd=tmp_path, env=env, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr

    assert int(re.search(r"(\d+) of 150 suspects were wrong", done.stdout)[1]) > 120
    second, first = service.client.get("/models/subscribers/versions").json()["items"]
    assert second["metrics"]["validation"]["error"] < first["metrics"]["validation"]["error"]
    assert second["estimated_noise"] < first["estimated_noise"]
    prediction = json.loads(done.stdout.splitlines()[-1])
    assert (prediction["model"], prediction["labels"]) == ("subscribers@2", ["yes"])
