"""Subjects: their IDs, their random references, and the consent given for them."""

import re
import unicodedata
from dataclasses import asdict, dataclass

from ridgegate.errors import EnrolmentError, UnknownSubjectError, UsageError
from ridgegate.store import tombstones
from ridgegate.store.rows import Connection, Row, column, insert, new_reference, scalar, select
from ridgegate.text import timestamp

MAX_CHARACTERS = 200
_UNSEEN_CATEGORIES = {"Cc", "Cs", "Zl", "Zp"}  # controls, broken encoding, line breaks
_PASTED_ALONG = " \ufeff\u200b\u200e\u200f"  # invisible, from spreadsheets and web pages
_SPACES = re.compile("[ \u00a0\u2000-\u200a\u202f\u3000]+")


def typed_text(typed: str, what: str) -> str:
    """As it is stored: the same however its accents and spaces were typed."""
    if not isinstance(typed, str):
        raise UsageError(f"{what} is text, not {type(typed).__name__}")
    text = _SPACES.sub(" ", unicodedata.normalize("NFC", typed.strip().strip(_PASTED_ALONG)))
    if not 0 < len(text) <= MAX_CHARACTERS:
        raise UsageError(f"{what} has 1 to {MAX_CHARACTERS} characters")
    if _UNSEEN_CATEGORIES & set(map(unicodedata.category, text)):
        raise UsageError(f"{what} cannot hold control characters, or bytes that are not UTF-8")
    return text


def subject_id(typed: str) -> str:
    return typed_text(typed, "a subject's ID")


def case_name(typed: str | None) -> str | None:
    return None if typed is None else typed_text(typed, "a case's name")


@dataclass(frozen=True)
class Consent:
    guardian: str = ""
    relation: str = ""
    given_at: str = ""  # this and the witness are filled in when it is stored
    witness: str | None = None

    def __post_init__(self) -> None:
        for name in "guardian", "relation":
            text = getattr(self, name).strip()
            object.__setattr__(self, name, text and typed_text(text, f"the {name}"))


@dataclass(frozen=True)
class Subject:
    subject: str
    reference: str
    case: str | None  # whose elimination prints these are
    enrolled_at: str
    consents: tuple[Consent, ...]


def subject_row(sql: Connection, subject: str) -> Row | None:
    return next(select(sql, "SELECT * FROM subjects WHERE subject = ?", subject), None)


def row_by_reference(sql: Connection, reference: str) -> Row | None:
    """By this gallery's reference, or by another's."""
    own = scalar(sql, "SELECT subject_ref FROM aliases WHERE alias = ?", reference) or reference
    return next(select(sql, "SELECT * FROM subjects WHERE subject_ref = ?", own), None)


def spellings(sql: Connection, subject: str) -> list[str]:
    """The enrolled IDs that are this one, or differ from it only in the capitals A to Z."""
    return column(sql, "SELECT subject FROM subjects WHERE subject = ? COLLATE NOCASE", subject)


def _check_spelling(sql: Connection, subject: str, own: str | None = None) -> None:
    """Caps Lock must not make a second subject; nor may two people be taken for one."""
    if alike := set(spellings(sql, subject)) - {own}:
        raise EnrolmentError(f"{subject} differs only in capitals from the enrolled {min(alike)}")


def require_subject(sql: Connection, subject: str) -> Row:
    if (row := subject_row(sql, subject_id(subject))) is None:
        hints = [f"; did you mean {alike}?" for alike in spellings(sql, subject_id(subject))]
        raise UnknownSubjectError(f"nobody is enrolled as {subject}{''.join(hints[:1])}")
    return row


def ensure_subject(sql: Connection, subject: str, case: str | None) -> Row:
    if row := subject_row(sql, subject):
        if row["case_name"] != case:
            where = f"for case {row['case_name']}" if row["case_name"] else "outside any case"
            raise EnrolmentError(f"{subject} is enrolled {where}: choose another ID")
        return row
    _check_spelling(sql, subject)
    row = {
        "subject_ref": new_reference(),
        "subject": subject,
        "case_name": case,
        "created_at": timestamp(),
        "generation": tombstones.generation(sql, subject),
        "revision": 0,
    }
    insert(sql, "subjects", row)
    return row


def describe(sql: Connection, row: Row) -> Subject:
    query = "SELECT guardian, relation, given_at, witness FROM consents WHERE subject_ref = ?"
    consents = tuple(Consent(**given) for given in select(sql, query, row["subject_ref"]))
    return Subject(
        row["subject"], row["subject_ref"], row["case_name"], row["created_at"], consents
    )


def add_consent(sql: Connection, subject_ref: str, consent: Consent) -> None:
    insert(sql, "consents", {"subject_ref": subject_ref, **asdict(consent)}, if_absent=True)


def rename(sql: Connection, subject_ref: str, new_id: str, revision: int) -> None:
    if subject_row(sql, new_id):
        raise EnrolmentError(f"{new_id} is enrolled already")
    own = scalar(sql, "SELECT subject FROM subjects WHERE subject_ref = ?", subject_ref)
    _check_spelling(sql, new_id, own)
    sql.execute(
        "UPDATE subjects SET subject = ?, revision = ?, generation = ? WHERE subject_ref = ?",
        (new_id, revision, tombstones.generation(sql, new_id), subject_ref),
    )
