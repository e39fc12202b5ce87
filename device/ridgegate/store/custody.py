"""The chain of custody: one signed hash chain for each unit, of references and salted hashes."""

import hashlib
import hmac
import json
import os
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path
from typing import Any, NamedTuple, Protocol

from cryptography.exceptions import InvalidSignature
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PublicKey

from ridgegate.store.database import Database
from ridgegate.store.identity import FOLDER_NAME, Identity, unit_identity, unit_of
from ridgegate.store.rows import Connection, blob, column, insert, select
from ridgegate.text import timestamp


class Actor(Protocol):
    """A member of staff."""

    @property
    def name(self) -> str: ...
    @property
    def reference(self) -> str: ...


class Head(NamedTuple):
    """The last entry of a chain."""

    serial: int = 0
    hash: str = ""


@dataclass(frozen=True)
class Audit:
    entries: int
    heads: dict[str, Head]  # by unit
    problems: tuple[str, ...]


def sha256(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def salted(salt: str, fact: object) -> str:
    """Proves a fact while its salt is kept, and says nothing once the salt is erased."""
    return hmac.digest(salt.encode(), json.dumps(fact).encode(), "sha256").hex()


class Custody:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._folder = database.folder / FOLDER_NAME

    @cached_property
    def identity(self) -> Identity:
        return unit_identity(self._database.folder)

    def record(self, action: str, *, by: Actor | None = None, **facts: object) -> None:
        """Part of the open transaction, if there is one. No fact may name anybody."""
        unit = self.identity.unit
        head_file = self._folder / f"{unit}.head"
        with self._database.writing() as sql:
            # Going on from the head file keeps a gap open, where entries were cut off the end.
            last = max(_stored_head(sql, unit), _noted_head(head_file), key=lambda h: h.serial)
            serial = last.serial + 1
            chained = {"unit": unit, "serial": serial, "previous": last.hash, "time": timestamp()}
            entry = json.dumps(facts | chained | {"action": action, "by": by and by.reference})
            signature = self.identity.sign(entry.encode()).hex()
            signer = {"unit": unit, "public_key": self.identity.public_key.hex()}
            insert(sql, "units", signer, if_absent=True)
            sql.execute("INSERT INTO custody VALUES (?, ?, ?, ?)", (unit, serial, entry, signature))
            head = Head(serial, sha256(entry.encode()))
            self._database.after_commit = partial(_note_head, head_file, head)

    def entries(self, about: str | None = None) -> list[dict[str, Any]]:
        """All, or those that hold a reference; each unit's in order."""
        query = "SELECT entry FROM custody WHERE instr(entry, ?) ORDER BY unit, serial"
        with self._database.reading() as sql:
            entries = column(sql, query, about or "{")
        return [json.loads(entry) | {"hash": sha256(entry.encode())} for entry in entries]

    def verify(self, expected: Iterable[str] = ()) -> Audit:
        """Check every chain, and every image against it. `expected` are hashes noted earlier."""
        noted = {file.stem: _noted_head(file) for file in self._folder.glob("*.head")}
        with self._database.snapshot() as sql:
            auditor = _Auditor(sql, expected)
            problems = (
                *auditor.chains(),
                *auditor.ends(noted),
                *auditor.contents(),
                *auditor.losses(noted),
            )
        return Audit(auditor.count, auditor.heads, problems)


class _Auditor:
    def __init__(self, sql: Connection, expected: Iterable[str]) -> None:
        self.count = 0
        self.heads: dict[str, Head] = {}
        self._sql = sql
        self._unseen = {digest.strip().lower() for digest in expected}
        self._vouched: set[str] = set()  # the salted hashes that signed entries hold
        self._stored: dict[str, set[str]] = defaultdict(set)  # by unit: the pictures that it kept
        self._destroyed: set[str] = set()
        self._keys = {
            unit: Ed25519PublicKey.from_public_bytes(bytes.fromhex(key))
            for unit, key in sql.execute("SELECT unit, public_key FROM units")
            if re.fullmatch("[0-9a-f]{64}", str(key)) and unit_of(bytes.fromhex(key)) == unit
        }

    def chains(self) -> Iterator[str]:
        rows = self._sql.execute(
            "SELECT unit, serial, CAST(entry AS BLOB), signature FROM custody ORDER BY unit, serial"
        )
        for unit, serial, entry, signature in rows:
            last = self.heads.get(unit, Head())
            self.heads[unit] = Head(serial, sha256(entry))
            self._unseen.discard(self.heads[unit].hash)
            self.count += 1
            if serial > last.serial + 1:
                yield _missing(unit, last.serial + 1, serial - 1)
            try:
                self._keys[unit].verify(bytes.fromhex(signature), entry)
            except (InvalidSignature, KeyError, ValueError):
                yield f"unit {unit}: entry {serial} was edited: its signature does not hold"
                continue
            facts = json.loads(entry)
            self._vouched.update(facts.get("hashes", ()))
            self._destroyed.update(facts.get("destroyed", ()))
            if "hashes" in facts:
                self._stored[unit].add(facts.get("capture") or facts["impression"])
            if facts["serial"] != serial:
                yield f"unit {unit}: entry {facts['serial']} was moved to place {serial}"
            elif serial == last.serial + 1 and facts["previous"] != last.hash:
                yield f"unit {unit}: entry {serial} does not follow the one before it"

    def ends(self, noted: dict[str, Head]) -> Iterator[str]:
        for unit, head in noted.items():
            last = self.heads.get(unit, Head())
            if head.serial > last.serial:
                yield _missing(unit, last.serial + 1, head.serial)
            elif head.serial == last.serial and head != last:
                yield f"unit {unit}: entry {head.serial} is not the one that was written"
        yield from (f"no entry has the hash {digest}" for digest in sorted(self._unseen))

    def losses(self, own_units: Iterable[str]) -> Iterator[str]:
        """Another unit's chain comes whole, though only some of its pictures may."""
        query = "SELECT reference FROM impressions UNION ALL SELECT reference FROM captures"
        accounted_for = self._destroyed.union(column(self._sql, query))
        for unit in own_units:
            for reference in sorted(self._stored[unit] - accounted_for):
                yield f"picture {reference} is gone, and no entry says that it was erased"

    def contents(self) -> Iterator[str]:
        for noun, query in (
            ("impression", "SELECT reference, salt, image FROM impressions"),
            ("capture", "SELECT reference, salt, image FROM captures WHERE sha256 IS NOT NULL"),
            (
                "the frame of capture",
                "SELECT reference, salt, frame FROM captures c "
                "JOIN frames f ON f.sha256 = c.frame_sha256",
            ),
        ):
            for reference, salt, number in self._sql.execute(query):
                if salted(salt, sha256(blob(self._sql, number) or b"")) not in self._vouched:
                    yield f"{noun} {reference}: no entry vouches for this image"
        for row in select(self._sql, "SELECT * FROM captures"):
            if label_hash(row) not in self._vouched:
                yield f"capture {row['reference']}: no entry vouches for this label"


def label_hash(capture: dict[str, Any]) -> str:
    return salted(capture["salt"], [capture[name] for name in ("officer", "case_name", "exhibit")])


def _missing(unit: str, first: int, last: int) -> str:
    which = f"entry {first} is" if first == last else f"entries {first} to {last} are"
    return f"unit {unit}: {which} missing"


def _stored_head(sql: Connection, unit: str) -> Head:
    query = "SELECT serial, entry FROM custody WHERE unit = ? ORDER BY serial DESC LIMIT 1"
    row = sql.execute(query, (unit,)).fetchone()
    return Head(row[0], sha256(row[1].encode())) if row else Head()


def _noted_head(file: Path) -> Head:
    with suppress(OSError):
        if noted := re.fullmatch(rb"(\d{12}) ([0-9a-f]{64})\n", file.read_bytes()):
            return Head(int(noted[1]), noted[2].decode())
    return Head()


def _note_head(file: Path, head: Head) -> None:
    """Not synced, and free to fail: the entry is committed, and a head that lags does no harm."""
    with (
        suppress(OSError),
        os.fdopen(os.open(file, os.O_WRONLY | os.O_CREAT, 0o600), "wb") as noted,
    ):
        noted.write(f"{head.serial:012} {head.hash}\n".encode())
