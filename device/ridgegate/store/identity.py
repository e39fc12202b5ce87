"""A unit's own ID and signing key, which need no gallery key."""

import hashlib
import secrets
from dataclasses import dataclass, field
from pathlib import Path

from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

from ridgegate.errors import StoreError
from ridgegate.store.disk import locked, make_folder, store_errors, write_whole

FOLDER_NAME = "unit"
BOARD_SERIAL = Path("/sys/firmware/devicetree/base/serial-number")


@dataclass(frozen=True)
class Identity:
    unit: str
    public_key: bytes
    _signing_key: Ed25519PrivateKey = field(repr=False, compare=False)

    def sign(self, message: bytes) -> bytes:
        return self._signing_key.sign(message)


def unit_identity(data_folder: Path) -> Identity:
    """Made at first use on each board, so that even a card cloned after its first boot differs."""
    path = data_folder / FOLDER_NAME / f"{_board()}.key"
    with store_errors(path):
        make_folder(path.parent)
        with locked(path.parent):
            if not path.exists():
                write_whole(path, secrets.token_bytes(32))
        seed = path.read_bytes()
    if len(seed) != 32:
        raise StoreError(f"{path} is damaged: remove it, and the unit takes a new ID")
    signing_key = Ed25519PrivateKey.from_private_bytes(seed)
    public_key = signing_key.public_key().public_bytes_raw()
    return Identity(unit_of(public_key), public_key, signing_key)


def unit_of(public_key: bytes) -> str:
    return hashlib.sha256(public_key).hexdigest()[:16]


def next_number(data_folder: Path) -> int:
    """The running number that an officer notes beside a mark, to label it later."""
    path = data_folder / FOLDER_NAME / "number"
    with store_errors(path):
        make_folder(path.parent)
        with locked(path.parent):
            last = path.read_bytes().strip() if path.exists() else b"0"
            if not last.isdigit():
                raise StoreError(f"{path} is damaged: write the last capture's number into it")
            write_whole(path, b"%d\n" % (int(last) + 1))
    return int(last) + 1


def _board() -> str:
    if not BOARD_SERIAL.exists():
        return "computer"
    return hashlib.sha256(BOARD_SERIAL.read_bytes()).hexdigest()[:16]
