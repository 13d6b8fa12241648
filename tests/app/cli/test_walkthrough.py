import json
import os
import re
import subprocess
import sys
from pathlib import Path

from tests.app.cli.running import EXAMPLES

ROWS, FLIPPED = 1500, 225


def test_the_walkthrough_works_as_written(service, tmp_path):
    page = (EXAMPLES.parent / "docs" / "walkthrough.md").read_text()
    script = "".join(re.findall(r"```sh\n(.*?)```", page, re.DOTALL))
    (tmp_path / "examples").symlink_to(EXAMPLES)
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    env = {"PATH": path, "SOFTMARGIN_URL": service.url, "COLUMNS": "200"}
    done = subprocess.run(["sh", "-ec", script], cwd=tmp_path, env=env, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr

    prediction, _ = json.JSONDecoder().raw_decode(done.stdout, done.stdout.index('{"model"'))
    assert (prediction["model"], prediction["labels"]) == ("subscribers@1", ["yes"])

    # After training, each of the three sittings, and retraining.
    corrected = [0, *map(int, re.findall(r"(\d+) corrected", done.stdout))]
    ranges = re.findall(r"between ([\d.]+)% and ([\d.]+)%\) of the labels", done.stdout)
    assert len(ranges) == 5
    for count, (low, high) in zip(corrected, ranges, strict=True):
        assert float(low) <= 100 * (FLIPPED - count) / ROWS <= float(high)
    assert corrected[-1] > FLIPPED / 2

    assert done.stdout.splitlines()[-1].startswith("subscribers@2 is better than subscribers@1")
    assert service.client.get("/models/subscribers").json()["version"] == 2
