"""The gallery's key: 32 random bytes, in hexadecimal or wrapped in a passphrase."""

import hashlib
import hmac
import os
import re
import secrets
import unicodedata
from dataclasses import dataclass, field
from pathlib import Path
from typing import TypeAlias

from cryptography.hazmat.primitives import keywrap

from ridgegate.dumps import forbid_core_dumps
from ridgegate.errors import GalleryKeyError, PassphraseError, UsageError
from ridgegate.store.disk import locked, make_folder, store_errors, write_whole

KEY_BYTES = 32
MIN_PASSPHRASE_CHARACTERS = 12
PASSPHRASE_COST = 2**17  # scrypt then takes 128 MB
_MAX_FILE_BYTES = 1024
_WRAPPED = re.compile(r"ridgegate-wrapped-key-1 ([0-9a-f]{32}) ([0-9a-f]{80})")


@dataclass(frozen=True)
class Key:
    """Held in memory, so that the stick it came from can be pulled."""

    secret: bytes = field(repr=False)
    file: Path
    wrapped: bool  # the file is of no use without its passphrase

    def subkey(self, purpose: str) -> bytes:
        """A key for one purpose, from which this key cannot be learnt."""
        return hmac.digest(self.secret, purpose.encode(), "sha256")


KeySource: TypeAlias = Key | str | os.PathLike[str] | None


def key_path(key_file: str | os.PathLike[str] | None = None) -> Path:
    if chosen := key_file or os.environ.get("RIDGEGATE_KEY_FILE"):
        return Path(chosen).expanduser()
    return Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config") / "ridgegate" / "key"


def create_key(path: Path, passphrase: str | None = None) -> bool:
    """False if there is one already: a key is never replaced."""
    return not os.path.lexists(path) and _write_new(
        path, secrets.token_bytes(KEY_BYTES), passphrase
    )


def copy_key(key: Key, path: Path, passphrase: str | None = None) -> None:
    """A recovery copy, or the same key under another passphrase."""
    if not _write_new(path, key.secret, passphrase):
        raise GalleryKeyError(f"{path} exists, and a key is never replaced")


def read_key(key_file: KeySource = None, passphrase: str | None = None) -> Key:
    """Never creates one. Raises `PassphraseError` if a passphrase is needed, or is wrong."""
    if isinstance(key_file, Key):
        return key_file
    forbid_core_dumps()
    path = key_path(key_file)
    try:
        with path.open("rb") as file:
            text = _decoded(file.read(_MAX_FILE_BYTES)).strip()
    except OSError as error:
        raise GalleryKeyError(f"cannot read the key {path}: {error.strerror}") from error
    if wrapped := _WRAPPED.fullmatch(text):
        if not passphrase:
            raise PassphraseError(f"the key {path} needs its passphrase")
        salt, content = map(bytes.fromhex, wrapped.groups())
        try:
            secret = keywrap.aes_key_unwrap(slow_hash(passphrase, salt, PASSPHRASE_COST), content)
        except keywrap.InvalidUnwrap:
            raise PassphraseError(f"that is not the passphrase of {path}") from None
        return Key(secret, path, wrapped=True)
    digits = re.sub(r"[\s-]", "", text)  # a copy on paper is typed back in groups
    if not re.fullmatch(rf"[0-9a-fA-F]{{{2 * KEY_BYTES}}}", digits):
        raise GalleryKeyError(f"{path} is not a key, which is {2 * KEY_BYTES} hexadecimal digits")
    return Key(bytes.fromhex(digits), path, wrapped=False)


def slow_hash(typed: str, salt: bytes, cost: int) -> bytes:
    text = unicodedata.normalize("NFKC", typed).encode(errors="surrogatepass")
    return hashlib.scrypt(text, salt=salt, n=cost, r=8, p=1, maxmem=2048 * cost, dklen=KEY_BYTES)


def _decoded(content: bytes) -> str:
    """However an editor saved it."""
    utf16 = content.startswith((b"\xff\xfe", b"\xfe\xff"))
    return content.decode("utf-16" if utf16 else "utf-8-sig", errors="replace")


def _write_new(path: Path, secret: bytes, passphrase: str | None) -> bool:
    text = secret.hex()
    if passphrase is not None:
        if len(passphrase) < MIN_PASSPHRASE_CHARACTERS:
            raise UsageError(f"a passphrase has at least {MIN_PASSPHRASE_CHARACTERS} characters")
        salt = secrets.token_bytes(16)
        content = keywrap.aes_key_wrap(slow_hash(passphrase, salt, PASSPHRASE_COST), secret)
        text = f"ridgegate-wrapped-key-1 {salt.hex()} {content.hex()}"
    with store_errors(path):
        make_folder(path.parent)
        with locked(path.parent):
            if os.path.lexists(path):
                return False
            write_whole(path, f"{text}\n".encode())
    return True
