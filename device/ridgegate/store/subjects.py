"""Subjects: their IDs, their random references, and the tombstones of the erased."""

import hmac
import secrets
import unicodedata

from ridgegate.errors import UnknownSubjectError, UsageError
from ridgegate.store.database import Connection, Database
from ridgegate.text import timestamp

MAX_ID_CHARACTERS = 200
_UNSEEN_CATEGORIES = {"Cc", "Cs", "Zl", "Zp"}  # controls, broken encoding, line breaks


def subject_id(typed: str) -> str:
    """The ID as it is stored, the same however its accents and outer spaces were typed."""
    if not isinstance(typed, str):
        raise UsageError(f"a subject's ID is text, not {type(typed).__name__}")
    subject = unicodedata.normalize("NFC", typed.strip())
    if not 0 < len(subject) <= MAX_ID_CHARACTERS:
        raise UsageError(f"a subject's ID has 1 to {MAX_ID_CHARACTERS} characters")
    if _UNSEEN_CATEGORIES & set(map(unicodedata.category, subject)):
        raise UsageError("a subject's ID cannot hold control characters")
    return subject


def new_reference() -> str:
    """Stands for a subject or a capture wherever no name may be written."""
    return secrets.token_hex(12)


def add_subject(sql: Connection, subject: str) -> None:
    sql.execute(
        "INSERT INTO subjects (subject, reference) VALUES (?, ?) ON CONFLICT (subject) DO NOTHING",
        (subject, new_reference()),
    )


def subject_reference(sql: Connection, subject: str) -> str | None:
    row = sql.execute("SELECT reference FROM subjects WHERE subject = ?", (subject,)).fetchone()
    return row[0] if row else None


def require_subject(sql: Connection, subject: str) -> None:
    if subject_reference(sql, subject) is None:
        raise UnknownSubjectError(f"nobody is enrolled as {subject}")


def erase_subject(database: Database, subject: str) -> None:
    with database.writing() as sql:
        require_subject(sql, subject)
        sql.execute("DELETE FROM subjects WHERE subject = ?", (subject,))  # the rest cascades
        sql.execute(
            "INSERT OR REPLACE INTO tombstones (keyed_hash, erased_at) VALUES (?, ?)",
            (_tombstone(database, subject), timestamp()),
        )
    database.scrub()


def erased_at(database: Database, subject: str) -> str | None:
    with database.reading() as sql:
        row = sql.execute(
            "SELECT erased_at FROM tombstones WHERE keyed_hash = ?",
            (_tombstone(database, subject),),
        ).fetchone()
    return row[0] if row else None


def _tombstone(database: Database, subject: str) -> bytes:
    return hmac.digest(database.subkey("tombstone"), subject.encode(), "sha256")
