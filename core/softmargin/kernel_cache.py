"""Looks after numba's cache of compiled kernels: where it is, who fills it, and when it is out of date."""

import hashlib
import logging
import os
import re
import sys
import tempfile
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from importlib.metadata import version
from pathlib import Path

from filelock import FileLock

_SOURCE = Path(__file__).parent
_HOLDS_KERNELS = re.compile(rb"from softmargin\.compiled import|numba\.njit")

logger = logging.getLogger(__name__)


def make_writable(folder: Path) -> bool:
    with suppress(OSError):
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    return os.access(folder, os.W_OK) and folder.is_dir()


def has_own_place() -> bool:
    """Whether NUMBA_CACHE_DIR, or without it the install, can keep the kernels."""
    return make_writable(Path(os.environ.get("NUMBA_CACHE_DIR") or _SOURCE / "__pycache__"))


@cache
def outside_folder() -> Path | None:
    """Where the kernels are kept, or None if beside their source. No other package's are in this folder."""
    if has_own_place():
        chosen = os.environ.get("NUMBA_CACHE_DIR")
        return Path(chosen, "softmargin") if chosen else None
    with suppress(RuntimeError):  # a user with no home folder
        folder = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "softmargin")
        if make_writable(folder):
            return folder
    logger.warning("Compiled code cannot be kept, so every start is slow. Set NUMBA_CACHE_DIR.")
    return Path(tempfile.mkdtemp(prefix="softmargin-kernels-"))


def check_cache() -> None:
    with compiling_alone("check"):
        drop_stale_kernels(_SOURCE, outside_folder() or _SOURCE, _own_file("shared.sha256"))


def compiling_alone(name: str) -> FileLock:
    """Lets one process compile while the others wait, and then load its result from the cache."""
    return FileLock(_own_file(f"{name}.lock"))


@cache
def compile_once(warm_up: Callable[[], None]) -> None:
    """Runs `warm_up` unless a process has already done so for this code, whose kernels then load at need."""
    tools = f"{sys.version} {version('numba')}".encode()
    digest = hashlib.sha256(b"".join([tools, *_kernel_sources(_SOURCE).values()])).hexdigest()
    stamp = _own_file(f"{warm_up.__name__}.sha256")
    with compiling_alone(warm_up.__name__):
        if not stamp.exists() or stamp.read_text() != digest:
            warm_up()
            stamp.write_text(digest)


def drop_stale_kernels(source: Path, cache: Path, stamp: Path) -> None:
    """numba notices a change to a kernel's own file, but not one to a kernel that it calls in another."""
    kernels = _kernel_sources(source)
    everything = b"".join(kernels.values())
    shared = b"".join(text for file, text in kernels.items() if f".{file.stem} import".encode() in everything)
    digest = hashlib.sha256(shared).hexdigest()
    if stamp.exists() and stamp.read_text() != digest:
        for index in cache.rglob("*.nbi"):
            index.unlink(missing_ok=True)
    stamp.write_text(digest)


def _kernel_sources(source: Path) -> dict[Path, bytes]:
    texts = {file: file.read_bytes() for file in sorted(source.rglob("*.py"))}
    return {file: text for file, text in texts.items() if _HOLDS_KERNELS.search(text)}


def _own_file(name: str) -> Path:
    return (outside_folder() or _SOURCE / "__pycache__") / name
