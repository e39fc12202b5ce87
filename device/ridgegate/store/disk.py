"""Writing that survives a power cut and a second process."""

import fcntl
import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from ridgegate.errors import RidgegateError, StoreError

DRAFT_SUFFIX = ".draft"
RESERVE_BYTES = 100_000_000


@contextmanager
def store_errors(path: Path) -> Iterator[None]:
    """Turn the system's errors into a `StoreError` that names the place and the cause."""
    try:
        yield
    except RidgegateError:
        raise
    except OSError as error:
        raise StoreError(f"{path}: {error.strerror}") from error


def make_folder(folder: Path) -> None:
    """With its parents, for its owner alone."""
    if folder.is_dir():
        return
    make_folder(folder.parent)
    try:
        folder.mkdir(mode=0o700, exist_ok=True)  # another process may have made it meanwhile
    except FileExistsError:
        raise StoreError(f"{folder}: a file, where a folder is needed") from None
    sync_folder(folder.parent)


def sync_folder(folder: Path) -> None:
    """A new file's name is on the card only once its folder is."""
    with _opened(folder) as descriptor:
        os.fsync(descriptor)


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Wait for other threads and processes that lock the same folder."""
    with _opened(folder) as descriptor:
        fcntl.flock(descriptor, fcntl.LOCK_EX)
        yield


def write_whole(path: Path, content: bytes) -> None:
    with replacing(path) as file:
        file.write(content)


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """All of it or none of it, with mode 0600."""
    descriptor, draft = tempfile.mkstemp(DRAFT_SUFFIX, prefix=".", dir=path.parent)
    try:
        with os.fdopen(descriptor, "wb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        Path(draft).replace(path)
    finally:
        Path(draft).unlink(missing_ok=True)
    sync_folder(path.parent)


def spare_bytes(folder: Path) -> int:
    """What images may take. The rest is kept for lookups and erasures, which write too."""
    usage = shutil.disk_usage(folder)
    return usage.free - min(RESERVE_BYTES, usage.total // 20)


def obstacle(folder: Path) -> str | None:
    """Why nothing can be written there, which SQLite's errors often leave unsaid."""
    if not folder.is_dir():
        return "the folder has gone"
    if os.statvfs(folder).f_flag & os.ST_RDONLY:
        return "the disk is read-only"
    if not all(os.access(path, os.W_OK) for path in (folder, *folder.glob("*.db*"))):
        return "this user may not write there"
    return "the disk is full" if spare_bytes(folder) <= 0 else None


@contextmanager
def _opened(folder: Path) -> Iterator[int]:
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        yield descriptor
    finally:
        os.close(descriptor)
