"""The encrypted SQLite file: opening, transactions and scrubbing."""

import logging
import threading
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, closing, contextmanager
from pathlib import Path

import sqlcipher3

from ridgegate.errors import GalleryKeyError, StoreError, UsageError
from ridgegate.store import identity, owner
from ridgegate.store.disk import locked, make_folder, obstacle, spare_bytes, store_errors
from ridgegate.store.keys import Key, KeySource, create_key, key_path, read_key
from ridgegate.store.rows import Connection, column, scalar
from ridgegate.store.schema import FORMAT_VERSION, PERSONAL_TABLES, STATEMENTS

FILE_NAME = "gallery.db"
PAGE_BYTES = 16384  # part of the format; sketches load twice as fast as from 4096-byte pages
BUSY_TIMEOUT_S = 20
_DAMAGED = "damaged: move gallery.db* elsewhere, then use `ridgegate gallery restore`"
_GONE = "the gallery has gone: put gallery.db back, or use `ridgegate gallery restore`"

logger = logging.getLogger(__name__)


def has_gallery(folder: Path) -> bool:
    with store_errors(folder):
        return (folder / FILE_NAME).exists()


def had_gallery(folder: Path) -> bool:
    """Whether one has ever been in use there: its chain of custody leaves a head beside it."""
    with store_errors(folder):
        return any((folder / identity.FOLDER_NAME).glob("*.head"))


def check_key_place(key_file: Path, folder: Path) -> None:
    if key_file.resolve().is_relative_to(folder.resolve()):
        raise UsageError(f"the key {key_file} must be kept outside the data folder {folder}")


class Database:
    """One connection, which threads take turns at."""

    def __init__(self, folder: Path, key: KeySource, create: bool) -> None:
        self.folder, self.path = folder, folder / FILE_NAME
        self.rollbacks = 0  # what was cached inside a transaction is void once this grows
        self.after_commit: Callable[[], None] | None = None  # for the open transaction only
        self._turn = threading.RLock()
        self.key = self._key_to_open(key, create)
        with store_errors(folder), self._sql_errors(), ExitStack() as on_failure:
            make_folder(folder)
            with locked(folder):  # two creators would each choose a salt of their own
                existed = has_gallery(folder)
                self._connection = self._connect()
                on_failure.callback(self.close)
                self._check_format(existed)
                if not (ours := owner.is_owner(folder, self.key)):
                    if ours is False:
                        logger.warning("%s was not the owner's: replaced", folder / owner.FILE_NAME)
                    owner.name_owner(folder, self.key)
            on_failure.pop_all()

    def reading(self) -> AbstractContextManager[Connection]:
        """One snapshot, whatever other processes commit meanwhile."""
        return self._transaction("BEGIN")

    def writing(self) -> AbstractContextManager[Connection]:
        """All or nothing, and on the card when the outermost block ends."""
        return self._transaction("BEGIN IMMEDIATE")

    @contextmanager
    def snapshot(self) -> Iterator[Connection]:
        """For a long read, on a connection of its own so that no other thread waits."""
        with self._sql_errors(), closing(self._connect()) as connection:
            connection.execute("BEGIN")
            yield connection

    def require_room(self, needed_bytes: int) -> None:
        """Erased pages are used again, though the file never shrinks."""
        with self.reading() as sql, store_errors(self.folder):
            erased_bytes = scalar(sql, "PRAGMA freelist_count") * PAGE_BYTES
            if needed_bytes > max(spare_bytes(self.folder), 0) + erased_bytes:
                raise StoreError(f"{self.folder}: {obstacle(self.folder) or 'the disk is full'}")

    def scrub(self) -> None:
        """Destroy the old copies of deleted rows: within pages, and in the write-ahead log."""
        with self._turn, self._sql_errors():
            execute = self._connection.execute
            assert not self._connection.in_transaction  # the next line would be ignored
            execute("PRAGMA foreign_keys = OFF")
            try:
                with self.writing():
                    for table in PERSONAL_TABLES:
                        execute(f"CREATE TEMP TABLE kept AS SELECT * FROM {table}")
                        execute(f"DELETE FROM {table}")
                        execute(f"INSERT INTO {table} SELECT * FROM kept")
                        execute("DROP TABLE kept")
            finally:
                execute("PRAGMA foreign_keys = ON")
            busy, _, _ = execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()
        if busy:
            raise StoreError(f"{self.path}: another process is still reading the old pages")

    def check(self) -> list[str]:
        """What is wrong with the file, all of which is read."""
        try:
            with self.snapshot() as sql:
                findings = column(sql, "PRAGMA integrity_check")
        except StoreError as error:
            return [str(error)]
        return [] if findings == ["ok"] else [f"{self.path}: {_DAMAGED}", *findings]

    def close(self) -> None:
        with self._turn:
            self._connection.close()

    def _key_to_open(self, source: KeySource, create: bool) -> Key:
        exists = has_gallery(self.folder)
        if not (exists or create):
            cause = _GONE if had_gallery(self.folder) else "there is no gallery here"
            raise StoreError(f"{self.folder}: {cause}")
        if not (exists or isinstance(source, Key) or owner.has_owner(self.folder)):
            if not (path := key_path(source)).exists():
                check_key_place(path, self.folder)
            create_key(path)
        key = read_key(source)
        if not key.wrapped:
            check_key_place(key.file, self.folder)
        if not exists and owner.is_owner(self.folder, key) is False:
            raise GalleryKeyError(f"{key.file} is not the key of {self.folder}")
        return key

    def _connect(self) -> Connection:
        # Never open the file beside SQLite: closing it would drop this process's locks.
        connection = sqlcipher3.connect(
            self.path, BUSY_TIMEOUT_S, isolation_level=None, check_same_thread=False
        )
        execute = connection.execute
        execute("PRAGMA cipher_log_level = NONE")  # we report a wrong key ourselves
        execute(f"PRAGMA key = \"x'{self.key.secret.hex()}'\"")
        execute(f"PRAGMA cipher_page_size = {PAGE_BYTES}")
        try:
            execute("PRAGMA journal_mode = WAL")
        except sqlcipher3.DatabaseError as error:
            connection.close()
            if error.sqlite_errorname != "SQLITE_NOTADB" or owner.is_owner(self.folder, self.key):
                raise
            raise GalleryKeyError(f"{self.key.file} is not the key of {self.path}") from error
        execute("PRAGMA synchronous = FULL")  # NORMAL can lose the last commits in a power cut
        execute("PRAGMA foreign_keys = ON")
        execute("PRAGMA secure_delete = ON")
        execute("PRAGMA temp_store = MEMORY")  # temporary files would not be encrypted
        return connection

    def _check_format(self, existed: bool) -> None:
        version = scalar(self._connection, "PRAGMA user_version")
        if version > FORMAT_VERSION:
            raise StoreError(
                f"{self.path} has format {version}, and this Ridgegate reads up to "
                f"{FORMAT_VERSION}: upgrade it"
            )
        if version == 0:
            if had_gallery(self.folder):
                if existed:
                    raise StoreError(f"{self.path}: {_DAMAGED}")
                logger.warning("%s has gone: starting an empty one", self.path)
            with self.writing() as sql:
                for statement in STATEMENTS:
                    sql.execute(statement)
                sql.execute(f"PRAGMA user_version = {FORMAT_VERSION}")

    @contextmanager
    def _transaction(self, begin: str) -> Iterator[Connection]:
        with self._turn, self._sql_errors():
            if self._connection.in_transaction:
                yield self._connection
                return
            self._connection.execute(begin)
            changes, self.after_commit = self._connection.total_changes, None
            try:
                yield self._connection
                self._connection.commit()
            except BaseException:
                self.rollbacks += self._connection.total_changes != changes
                self._connection.rollback()
                raise
            if self.after_commit:
                self.after_commit()

    @contextmanager
    def _sql_errors(self) -> Iterator[None]:
        try:
            yield
        except sqlcipher3.Error as error:
            name = getattr(error, "sqlite_errorname", "")
            if name.startswith(("SQLITE_CORRUPT", "SQLITE_NOTADB")):
                cause = _DAMAGED
            elif isinstance(error, sqlcipher3.InterfaceError):
                raise UsageError(f"an argument is of the wrong type: {error}") from error
            elif name.startswith("SQLITE_BUSY"):
                cause = f"another process has been writing to it for {BUSY_TIMEOUT_S} s"
            else:
                cause = obstacle(self.folder) or str(error)
            raise StoreError(f"{self.path}: {cause}") from error
