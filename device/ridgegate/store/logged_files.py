"""Which of a watched folder's files are in the score log, known without keeping their names."""

import hmac
import secrets
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from ridgegate.errors import StoreError
from ridgegate.store.disk import make_folder, obstacle, store_errors
from ridgegate.store.score_log import ScoreLog

FILE_NAME = "logged_files.db"


class LoggedFiles:
    """A file's record carries its reference, and is written first. So the only file that a
    power cut can leave logged but not listed here is that of the log's last record."""

    def __init__(self, data_folder: Path, log: ScoreLog) -> None:
        self._path = data_folder / FILE_NAME
        with store_errors(data_folder):
            make_folder(data_folder)
            last = log.scores.last()
        with self._transaction() as sql:
            sql.execute("CREATE TABLE IF NOT EXISTS files (ref TEXT PRIMARY KEY) WITHOUT ROWID")
            sql.execute("CREATE TABLE IF NOT EXISTS salt (one INTEGER PRIMARY KEY, salt BLOB)")
            sql.execute("INSERT OR IGNORE INTO salt VALUES (1, ?)", (secrets.token_bytes(16),))
            (self._salt,) = sql.execute("SELECT salt FROM salt").fetchone()
        if last and last.get("file_ref"):
            self.add(last["file_ref"])

    def reference(self, version: bytes) -> str:
        return hmac.digest(self._salt, version, "sha256")[:12].hex()

    def __contains__(self, reference: str) -> bool:
        with self._transaction() as sql:
            return bool(sql.execute("SELECT 1 FROM files WHERE ref = ?", (reference,)).fetchone())

    def add(self, reference: str) -> None:
        with self._transaction() as sql:
            sql.execute("INSERT OR IGNORE INTO files VALUES (?)", (reference,))

    @contextmanager
    def _transaction(self) -> Iterator[sqlite3.Connection]:
        try:
            with closing(sqlite3.connect(self._path)) as sql, sql:
                yield sql
        except sqlite3.Error as error:
            raise StoreError(f"{self._path}: {obstacle(self._path.parent) or error}") from error
