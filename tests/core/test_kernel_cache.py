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
