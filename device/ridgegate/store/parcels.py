"""Parcels of fields and images, and encrypted files of them that no cut or edit escapes."""

import json
import secrets
import struct
from collections.abc import Generator, Iterable
from itertools import count
from pathlib import Path
from typing import Any, NamedTuple

from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.ciphers.aead import ChaCha20Poly1305

from ridgegate.errors import GalleryKeyError, StoreError
from ridgegate.store.disk import replacing, store_errors
from ridgegate.store.keys import Key

MAGIC = b"ridgegate bundle"
FORMAT_VERSION = 1
_HEADER = struct.Struct(f"<{len(MAGIC)}sH24s")  # the last is a salt, so each file has its own key
_LENGTH = struct.Struct("<I")


class Parcel(NamedTuple):
    kind: str
    fields: Any
    blobs: tuple[bytes | None, ...] = ()

    def to_bytes(self) -> bytes:
        blobs = [blob or b"" for blob in self.blobs]
        head = json.dumps([self.kind, self.fields, list(map(len, blobs))]).encode()
        return b"".join([head, b"\n", *blobs])

    @classmethod
    def from_bytes(cls, packed: bytes) -> "Parcel":
        start = packed.index(b"\n") + 1
        kind, fields, lengths = json.loads(packed[:start])
        blobs = []
        for length in lengths:
            blobs.append(packed[start : start + length] or None)
            start += length
        return cls(kind, fields, tuple(blobs))


_END = Parcel("end", None)


def write_parcels(path: Path, key: Key, parcels: Iterable[Parcel]) -> None:
    header = _HEADER.pack(MAGIC, FORMAT_VERSION, secrets.token_bytes(24))
    cipher, numbers = _cipher(key, header), count()
    with store_errors(path), replacing(path) as file:
        file.write(header)
        for part in parcels, [_END]:
            for parcel in part:
                sealed = cipher.encrypt(next(numbers).to_bytes(12), parcel.to_bytes(), None)
                file.writelines([_LENGTH.pack(len(sealed)), sealed])


def read_parcels(path: Path, key: Key) -> Generator[Parcel, None, None]:
    """Each is authentic and in its place. Raises `StoreError` where the file stops being so."""
    with store_errors(path):
        if not path.is_file():
            raise StoreError(f"{path}: {'not a file' if path.exists() else 'no such file'}")
        size = path.stat().st_size
        with path.open("rb") as file:
            cipher = _cipher(key, _checked(path, file.read(_HEADER.size)))
            for number in count():
                length = int.from_bytes(file.read(_LENGTH.size), "little")
                if not 0 < length <= min(size - file.tell(), 2**31 - 1):
                    raise StoreError(f"{path}: the bundle is cut off or damaged")
                try:
                    packed = cipher.decrypt(number.to_bytes(12), file.read(length), None)
                except InvalidTag:
                    if number == 0:
                        raise GalleryKeyError(f"{key.file} is not the key of {path}") from None
                    raise StoreError(f"{path}: the bundle is damaged") from None
                if (parcel := Parcel.from_bytes(packed)) == _END:
                    return
                yield parcel


def edition(path: Path) -> str | None:
    """Differs each time that the file is written."""
    if not path.exists():
        return None
    with store_errors(path), path.open("rb") as file:
        return file.read(_HEADER.size).hex()


def _checked(path: Path, header: bytes) -> bytes:
    if len(header) < _HEADER.size or not header.startswith(MAGIC):
        raise StoreError(f"{path}: not a Ridgegate bundle")
    if (version := _HEADER.unpack(header)[1]) != FORMAT_VERSION:
        raise StoreError(f"{path} has format {version}, which this Ridgegate cannot read")
    return header


def _cipher(key: Key, header: bytes) -> ChaCha20Poly1305:
    return ChaCha20Poly1305(key.subkey(f"bundle {header.hex()}"))
