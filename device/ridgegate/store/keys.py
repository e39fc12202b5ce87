"""The gallery's key: 32 random bytes, written as hexadecimal, kept outside the data folder."""

import os
import re
import secrets
from pathlib import Path

from ridgegate.errors import GalleryKeyError
from ridgegate.store.disk import locked, make_folder, store_errors, write_whole

KEY_BYTES = 32


def key_path(key_file: str | os.PathLike[str] | None = None) -> Path:
    if chosen := key_file or os.environ.get("RIDGEGATE_KEY_FILE"):
        return Path(chosen)
    return Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config") / "ridgegate" / "key"


def create_key(path: Path) -> None:
    """Unless there is one: a key is never replaced."""
    with store_errors(path):
        make_folder(path.parent)
        with locked(path.parent):
            if not os.path.lexists(path):
                write_whole(path, f"{secrets.token_hex(KEY_BYTES)}\n".encode())


def read_key(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            digits = file.read(4 * KEY_BYTES).strip()
    except OSError as error:
        raise GalleryKeyError(f"cannot read the key {path}: {error.strerror}") from error
    if not re.fullmatch(rb"[0-9a-fA-F]{%d}" % (2 * KEY_BYTES), digits):
        raise GalleryKeyError(f"{path} is not a key, which is {2 * KEY_BYTES} hexadecimal digits")
    return bytes.fromhex(digits.decode())
