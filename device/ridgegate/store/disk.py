"""Writing that survives a power cut and a second process."""

import fcntl
import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from ridgegate.errors import RidgegateError, StoreError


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
    if folder.exists():
        raise StoreError(f"{folder}: a file, where a folder is needed")
    make_folder(folder.parent)
    folder.mkdir(mode=0o700, exist_ok=True)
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
    """All of it or none of it, with mode 0600."""
    descriptor, draft = tempfile.mkstemp(prefix=".", dir=path.parent)
    try:
        with os.fdopen(descriptor, "wb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        Path(draft).replace(path)
    finally:
        Path(draft).unlink(missing_ok=True)
    sync_folder(path.parent)


@contextmanager
def _opened(folder: Path) -> Iterator[int]:
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        yield descriptor
    finally:
        os.close(descriptor)
