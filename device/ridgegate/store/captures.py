"""What the capture loop saw: the names, labels and images behind the log's references."""

import json
from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import asdict, dataclass, fields
from pathlib import Path
from typing import Any

from ridgegate.errors import UsageError
from ridgegate.imaging.writing import file_bytes
from ridgegate.kinds import Kind, PpiSource
from ridgegate.pipeline import Analysis
from ridgegate.store import tombstones
from ridgegate.store.custody import Actor, Custody, label_hash, salted, sha256
from ridgegate.store.database import Database
from ridgegate.store.identity import next_number, unit_identity
from ridgegate.store.rows import (
    Connection,
    Row,
    blank_blobs,
    blob,
    column,
    insert,
    new_reference,
    put_blob,
    scalar,
    select,
)
from ridgegate.store.subjects import case_name, subject_row, typed_text
from ridgegate.text import timestamp

_ELIMINATION = "elimination"


@dataclass(frozen=True)
class Receipt:
    """All that the score log may know of a capture."""

    capture_ref: str | None = None
    subject_ref: str | None = None
    number: int | None = None


@dataclass(frozen=True)
class Label:
    officer: str | None = None
    case: str | None = None
    exhibit: str | None = None

    def __post_init__(self) -> None:
        for name, text in asdict(self).items():
            if text is not None:
                object.__setattr__(self, name, typed_text(text, f"the {name}"))

    def columns(self) -> Row:
        return {"officer": self.officer, "case_name": self.case, "exhibit": self.exhibit}


@dataclass(frozen=True)
class Capture:
    reference: str
    name: str  # of the file, or of the source and frame
    subject: str | None  # whom it matched
    captured_at: str
    kind: Kind
    ppi: float | None
    ppi_source: PpiSource
    ev: float
    decision: str | None
    accepted: bool
    has_image: bool
    score: float | None
    label: Label
    number: int | None  # the unit's running number, which retakes share
    retake_of: str | None
    details: Mapping[str, Any]
    sha256: str | None  # of the image that was analysed
    frame_sha256: str | None  # of the whole frame, if the image is a part of one
    unit: str
    models: str
    was_sealed: bool  # taken while the key was absent

    @property
    def elimination(self) -> bool:
        """A finger that was shown to be ruled out: kept with its case, but not one of its marks."""
        return _ELIMINATION in self.details


class CaptureKeeper(ABC):
    """The gallery, or the sealed folder while the key is absent."""

    def __init__(self, data_folder: Path) -> None:
        self._data_folder = data_folder

    def add(
        self,
        name: str,
        analysis: Analysis,
        *,
        decision: str | None = None,
        subject: str | None = None,
        score: float | None = None,
        keep_image: bool = True,
        label: Label | None = None,
        frame: bytes | None = None,
        details: Mapping[str, object] | None = None,
        retake_of: str | None = None,
        elimination: bool = False,
    ) -> Receipt:
        """`subject` is whom it matched. With a label, even an empty one, a mark gets a number."""
        image = file_bytes(analysis.picture) if keep_image else None
        frame = frame if keep_image else None
        number = self._number_of(retake_of) if retake_of else None
        if number is None and label is not None and not elimination:
            number = next_number(self._data_folder)
        row = {
            "reference": new_reference(),
            "name": json.dumps(name),
            "captured_at": timestamp(),
            "unit": unit_identity(self._data_folder).unit,
            "models": analysis.models.version,
            "kind": analysis.kind,
            "ppi": analysis.ppi,
            "ppi_source": analysis.ppi_source,
            "ev": analysis.ev,
            "accepted": bool(analysis.accepted),
            "decision": decision,
            "score": score,
            **(label or Label()).columns(),
            "number": number,
            "retake_of": retake_of,
            "details": json.dumps(
                dict(details or {}) | ({_ELIMINATION: True} if elimination else {})
            ),
            "salt": new_reference(),
            "sha256": image and sha256(image),
            "frame_sha256": frame and sha256(frame),
        }
        return self._keep(row, subject, image, frame)

    @abstractmethod
    def _number_of(self, reference: str) -> int | None: ...

    @abstractmethod
    def _keep(
        self, row: Row, subject: str | None, image: bytes | None, frame: bytes | None
    ) -> Receipt: ...


class Captures(CaptureKeeper):
    def __init__(self, database: Database, custody: Custody) -> None:
        super().__init__(database.folder)
        self._database, self._custody = database, custody

    def find(self, reference: str) -> Capture | None:
        return next(iter(self._listed("reference = ?", reference)), None)

    def all(self, case: str | None = None) -> list[Capture]:
        """In the order of their capture."""
        return self._listed("1") if case is None else self._listed(_OF_CASE, case_name(case))

    def cases(self) -> list[str]:
        with self._database.reading() as sql:
            return column(
                sql,
                """SELECT case_name FROM captures WHERE case_name IS NOT NULL
                UNION SELECT case_name FROM subjects WHERE case_name IS NOT NULL""",
            )

    def image(self, reference: str) -> bytes | None:
        """What was analysed: the untouched file, or a PNG."""
        with self._database.reading() as sql:
            row = capture_row(sql, reference)
            return blob(sql, row["image"]) if row else None

    def frame(self, reference: str) -> bytes | None:
        with self._database.reading() as sql:
            row = capture_row(sql, reference)
            return frame_of(sql, row) if row else None

    def original(self, reference: str) -> bytes | None:
        return self.frame(reference) or self.image(reference)

    def relabel(self, reference: str, label: Label, by: Actor | None = None) -> None:
        """What the label leaves out stays as it is. The capture's retakes follow."""
        given = {name: text for name, text in label.columns().items() if text is not None}
        with self._database.writing() as sql:
            if (row := capture_row(sql, reference)) is None:
                raise UsageError(f"there is no capture {reference}")
            if row | given != row:
                self.put_label(sql, row | given | {"revision": row["revision"] + 1}, by)
            query = "SELECT reference FROM captures WHERE retake_of = ?"
            for retake in column(sql, query, reference):
                self.relabel(retake, label, by)

    def put_label(self, sql: Connection, row: Row, by: Actor | None = None) -> None:
        sql.execute(
            """UPDATE captures SET officer = :officer, case_name = :case_name, exhibit = :exhibit,
            revision = :revision WHERE reference = :reference""",
            row,
        )
        self._custody.record("label", by=by, capture=row["reference"], hashes=[label_hash(row)])

    def put(self, row: Row, image: bytes | None, frame: bytes | None, action: str) -> None:
        """Store a capture's row, wherever it was made."""
        with self._database.writing() as sql:
            if frame and frame_of(sql, row) is not None:
                frame = None
            self._database.require_room(len(image or b"") + len(frame or b""))
            if frame:
                kept = {"sha256": row["frame_sha256"], "frame": put_blob(sql, frame)}
                insert(sql, "frames", kept)
            insert(sql, "captures", row | {"image": put_blob(sql, image) if image else None})
            digests = filter(None, (row["sha256"], row["frame_sha256"]))
            self._custody.record(
                action,
                capture=row["reference"],
                subject=row["subject_ref"],
                hashes=[*(salted(row["salt"], digest) for digest in digests), label_hash(row)],
                sealed=bool(row["was_sealed"]),
                **{name: row[name] for name in ("captured_at", "retake_of", "decision")},
            )

    def _number_of(self, reference: str) -> int | None:
        first = self.find(reference)
        return first.number if first else None

    def _keep(
        self, row: Row, subject: str | None, image: bytes | None, frame: bytes | None
    ) -> Receipt:
        with self._database.writing() as sql:
            matched = None if subject is None else subject_row(sql, subject)
            if subject is not None and matched is None:  # erased since the lookup
                if not is_evidence(row):
                    return Receipt()
                row |= UNLINKED
            subject_ref = matched["subject_ref"] if matched else None
            row |= {"subject_ref": subject_ref, "was_sealed": False}
            self.put(row, image, frame, "capture")
        return Receipt(row["reference"], subject_ref, row["number"])

    def _listed(self, condition: str, *values: object) -> list[Capture]:
        query = f"""SELECT c.*, subject FROM captures c LEFT JOIN subjects USING (subject_ref)
            WHERE {condition} ORDER BY serial"""
        with self._database.reading() as sql:
            return [_capture(row) for row in select(sql, query, *values)]


_OF_CASE = "c.case_name = ?"
UNLINKED = {"subject_ref": None, "decision": None, "score": None, "name": '""'}


def capture_row(sql: Connection, reference: str) -> Row | None:
    return next(select(sql, "SELECT * FROM captures WHERE reference = ?", reference), None)


def is_evidence(row: Row) -> bool:
    """A mark in a named case, which may outlive the subject whom it matched."""
    return row["case_name"] is not None and _ELIMINATION not in json.loads(row["details"])


def frame_of(sql: Connection, row: Row) -> bytes | None:
    return blob(sql, scalar(sql, "SELECT frame FROM frames WHERE sha256 = ?", row["frame_sha256"]))


def frame_reference(capture_ref: str) -> str:
    return f"frame of {capture_ref}"


def delete_capture(sql: Connection, row: Row, *, spare_shared_frame: bool) -> None:
    blank_blobs(sql, row["image"])
    sql.execute("DELETE FROM captures WHERE reference = :reference", row)
    digest = row["frame_sha256"]
    tombstones.bury_reference(sql, row["reference"])
    others = column(sql, "SELECT reference FROM captures WHERE frame_sha256 = ?", digest)
    if not (others and spare_shared_frame):
        for other in others:
            tombstones.bury_reference(sql, frame_reference(other))
        blank_blobs(sql, *column(sql, "SELECT frame FROM frames WHERE sha256 = ?", digest))
        sql.execute("DELETE FROM frames WHERE sha256 = ?", (digest,))


def _capture(row: Row) -> Capture:
    row |= {
        "name": json.loads(row["name"]),
        "details": json.loads(row["details"]),
        "label": Label(row["officer"], row["case_name"], row["exhibit"]),
        "accepted": bool(row["accepted"]),
        "was_sealed": bool(row["was_sealed"]),
        "has_image": row["image"] is not None,
    }
    return Capture(**{field.name: row[field.name] for field in fields(Capture)})
