import os
import subprocess
import sys

import pytest

from softmargin.kernel_cache import drop_stale_kernels

SOURCES = {
    "compiled.py": "numba.njit",
    "steps.py": "from softmargin.compiled import kernel",
    "loop.py": "from softmargin.compiled import kernel\nfrom core.steps import step",
    "plain.py": "from softmargin.loop import run",
}


@pytest.mark.parametrize(
    ("changed", "kept"), [("compiled.py", False), ("steps.py", False), ("loop.py", True), ("plain.py", True)]
)
def test_the_cache_goes_when_a_kernel_that_others_call_changes(tmp_path, changed, kept):
    for name, text in SOURCES.items():
        (tmp_path / name).write_text(text)
    index = tmp_path / "loop.run.nbi"
    index.touch()
    drop_stale_kernels(tmp_path, tmp_path, tmp_path / "stamp")
    (tmp_path / changed).write_text(SOURCES[changed] + "\n# changed")
    drop_stale_kernels(tmp_path, tmp_path, tmp_path / "stamp")
    assert index.exists() == kept


def test_another_packages_compiled_code_is_left_alone(tmp_path):
    theirs, ours = tmp_path / "other" / "loop.nbi", tmp_path / "softmargin" / "loop.nbi"
    for index in theirs, ours:
        index.parent.mkdir()
        index.touch()
    (tmp_path / "softmargin" / "shared.sha256").write_text("of an earlier release")
    assert run_with(NUMBA_CACHE_DIR=tmp_path) == [str(tmp_path / "softmargin"), str(tmp_path)]
    assert (theirs.exists(), ours.exists()) == (True, False)


def test_a_folder_that_cannot_be_written_gives_way_to_the_users_cache(tmp_path):
    (tmp_path / "file").touch()
    folder, _ = run_with(NUMBA_CACHE_DIR=tmp_path / "file" / "below", XDG_CACHE_HOME=tmp_path)
    assert folder == str(tmp_path / "softmargin")


def run_with(**variables):
    """Where a new process keeps our kernels, and numba's own setting once they are imported."""
    script = (
        "import numba, os, softmargin.compiled as compiled\n"
        "print(os.path.dirname(compiled.exp64.stats.cache_path), numba.config.CACHE_DIR, sep='\\n')"
    )
    env = os.environ | {name: str(value) for name, value in variables.items()}
    return subprocess.check_output([sys.executable, "-c", script], env=env, text=True).splitlines()
