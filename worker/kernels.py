"""Looks after numba's cache of compiled kernels: where it is, who fills it, and when it is out of date."""

import fcntl
import hashlib
import logging
import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import softmargin

_SOURCE = Path(softmargin.__file__).parent

logger = logging.getLogger(__name__)


def prepare_cache(data_dir: Path) -> None:
    """Call it before numba is imported, which fails if it has nowhere to write."""
    if not make_writable(_cache_folder()):
        os.environ["NUMBA_CACHE_DIR"] = _choose_folder(data_dir)
    with compiling_alone("check"):
        drop_stale_kernels(
            _SOURCE, Path(os.environ.get("NUMBA_CACHE_DIR") or _SOURCE), _cache_folder() / "shared.sha256"
        )


@contextmanager
def compiling_alone(name: str) -> Iterator[None]:
    """Lets one process compile while the others wait, and then load its result from the cache."""
    with (_cache_folder() / f"{name}.lock").open("a") as file:
        fcntl.flock(file, fcntl.LOCK_EX)
        yield


def drop_stale_kernels(source: Path, cache: Path, stamp: Path) -> None:
    """numba notices a change to a kernel's own file, but not one to a kernel that it calls in another."""
    texts = {file: file.read_bytes() for file in sorted(source.rglob("*.py"))}
    kernels = {
        file: text for file, text in texts.items() if b"softmargin.compiled" in text or b"numba.njit" in text
    }
    everything = b"".join(kernels.values())
    shared = b"".join(text for file, text in kernels.items() if f".{file.stem} import".encode() in everything)
    digest = hashlib.sha256(shared).hexdigest()
    if stamp.exists() and stamp.read_text() != digest:
        for index in cache.rglob("*.nbi"):
            index.unlink(missing_ok=True)
    stamp.write_text(digest)


def make_writable(folder: Path) -> bool:
    with suppress(OSError):
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    return os.access(folder, os.W_OK) and folder.is_dir()


def _cache_folder() -> Path:
    return Path(os.environ.get("NUMBA_CACHE_DIR") or _SOURCE / "__pycache__")


def _choose_folder(data_dir: Path) -> str:
    folder = data_dir.resolve() / "kernels"
    if make_writable(folder):
        return str(folder)
    logger.warning("Compiled code cannot be kept, so every start is slow. Set NUMBA_CACHE_DIR.")
    return tempfile.mkdtemp(prefix="softmargin-kernels-")
