"""The encrypted SQLite file: opening, upgrading and transactions."""

import hmac
import os
import threading
from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from pathlib import Path
from typing import Any, TypeAlias

import sqlcipher3

from ridgegate.errors import GalleryKeyError, StoreError, UsageError
from ridgegate.store.disk import locked, make_folder, store_errors
from ridgegate.store.keys import create_key, key_path, read_key
from ridgegate.store.schema import FORMAT_VERSION, STEPS

FILE_NAME = "gallery.db"
PAGE_BYTES = 16384  # part of the format; sketches load twice as fast as from 4096-byte pages
BUSY_TIMEOUT_S = 20

Connection: TypeAlias = Any  # sqlcipher3 has no type hints


def has_gallery(folder: Path) -> bool:
    with store_errors(folder):
        return (folder / FILE_NAME).exists()


class Database:
    """One connection, which threads take turns at."""

    def __init__(self, folder: Path, key_file: str | os.PathLike[str] | None, create: bool) -> None:
        self.path = folder / FILE_NAME
        self.rollbacks = 0  # what was cached inside a transaction is void once this grows
        self._turn = threading.RLock()
        key_file = key_path(key_file)
        if key_file.resolve().is_relative_to(folder.resolve()):
            raise UsageError(f"the key {key_file} must be kept outside the data folder {folder}")
        if not has_gallery(folder):
            if not create:
                raise StoreError(f"{folder}: there is no gallery here")
            create_key(key_file)
        self._key = read_key(key_file)
        with store_errors(folder), self._sql_errors(), ExitStack() as on_failure:
            make_folder(folder)
            with locked(folder):  # two creators would each choose a salt of their own
                # Never open the file beside SQLite: closing it would drop this process's locks.
                self._connection = sqlcipher3.connect(
                    self.path, BUSY_TIMEOUT_S, isolation_level=None, check_same_thread=False
                )
                on_failure.callback(self.close)
                self._unlock(key_file)
                self._upgrade()
            on_failure.pop_all()

    def reading(self) -> AbstractContextManager[Connection]:
        """One snapshot, whatever other processes commit meanwhile."""
        return self._transaction("BEGIN")

    def writing(self) -> AbstractContextManager[Connection]:
        """All or nothing, and on the card when the outermost block ends."""
        return self._transaction("BEGIN IMMEDIATE")

    def subkey(self, purpose: str) -> bytes:
        """A key for one purpose, from which the gallery's key cannot be learnt."""
        return hmac.digest(self._key, purpose.encode(), "sha256")

    def scrub(self) -> None:
        """Empty the write-ahead log, which still holds the old copies of deleted pages."""
        with self._turn, self._sql_errors():
            busy, _, _ = self._connection.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()
        if busy:
            raise StoreError(
                f"{self.path}: deleted, but old pages stay until its other users close the gallery"
            )

    def close(self) -> None:
        with self._turn:
            self._connection.close()

    def _unlock(self, key_file: Path) -> None:
        execute = self._connection.execute
        execute("PRAGMA cipher_log_level = NONE")  # we report a wrong key ourselves
        execute(f"PRAGMA key = \"x'{self._key.hex()}'\"")
        execute(f"PRAGMA cipher_page_size = {PAGE_BYTES}")
        try:
            execute("PRAGMA journal_mode = WAL")
        except sqlcipher3.DatabaseError as error:
            if error.sqlite_errorname != "SQLITE_NOTADB":
                raise
            raise GalleryKeyError(
                f"{key_file} is not the key of {self.path}, or that file is damaged"
            ) from error
        execute("PRAGMA synchronous = FULL")  # NORMAL can lose the last commits in a power cut
        execute("PRAGMA foreign_keys = ON")
        execute("PRAGMA secure_delete = ON")

    def _upgrade(self) -> None:
        (version,) = self._connection.execute("PRAGMA user_version").fetchone()
        if version > FORMAT_VERSION:
            raise StoreError(
                f"{self.path} has format {version}, and this Ridgegate reads up to "
                f"{FORMAT_VERSION}: upgrade it"
            )
        for reached, step in enumerate(STEPS[version:], version + 1):
            with self.writing() as sql:
                for statement in step:
                    sql.execute(statement)
                sql.execute(f"PRAGMA user_version = {reached}")

    @contextmanager
    def _transaction(self, begin: str) -> Iterator[Connection]:
        with self._turn, self._sql_errors():
            if self._connection.in_transaction:
                yield self._connection
                return
            self._connection.execute(begin)
            changes = self._connection.total_changes
            try:
                yield self._connection
                self._connection.commit()
            except BaseException:
                self.rollbacks += self._connection.total_changes != changes
                self._connection.rollback()
                raise

    @contextmanager
    def _sql_errors(self) -> Iterator[None]:
        try:
            yield
        except sqlcipher3.Error as error:
            raise StoreError(f"{self.path}: {error}") from error
