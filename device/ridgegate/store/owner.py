"""The owner's key pair, derived from the gallery's key. Its public half lies in the data folder."""

from pathlib import Path

from cryptography.hazmat.primitives import hpke
from cryptography.hazmat.primitives.asymmetric.x25519 import X25519PrivateKey, X25519PublicKey

from ridgegate.errors import GalleryKeyError
from ridgegate.store.disk import store_errors, write_whole
from ridgegate.store.keys import Key

FILE_NAME = "owner.pub"
_SUITE = hpke.Suite(hpke.KEM.X25519, hpke.KDF.HKDF_SHA256, hpke.AEAD.CHACHA20_POLY1305)
_FORMAT = b"ridgegate sealed capture 1"


def is_owner(folder: Path, key: Key) -> bool | None:
    """None if the folder does not say whose it is."""
    public_key = _public_key(folder)
    return None if public_key is None else public_key == _private_key(key).public_key()


def has_owner(folder: Path) -> bool:
    return _public_key(folder) is not None


def name_owner(folder: Path, key: Key) -> None:
    write_whole(folder / FILE_NAME, _private_key(key).public_key().public_bytes_raw())


def seal(folder: Path, content: bytes) -> bytes:
    if (public_key := _public_key(folder)) is None:
        raise GalleryKeyError(f"{folder} has never been opened with a key, so nothing can be kept")
    return _SUITE.encrypt(content, public_key, _FORMAT)


def unseal(sealed: bytes, key: Key) -> bytes:
    """Raises cryptography's `InvalidTag`."""
    return _SUITE.decrypt(sealed, _private_key(key), _FORMAT)


def _private_key(key: Key) -> X25519PrivateKey:
    return X25519PrivateKey.from_private_bytes(key.subkey("sealing"))


def _public_key(folder: Path) -> X25519PublicKey | None:
    path = folder / FILE_NAME
    with store_errors(path):
        stored = path.read_bytes() if path.exists() else b""
    return X25519PublicKey.from_public_bytes(stored) if len(stored) == 32 else None
