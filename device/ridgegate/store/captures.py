"""What the capture loop saw: the names, and if asked the images, behind the log's references."""

import os
from dataclasses import dataclass

from ridgegate.imaging.writing import file_bytes
from ridgegate.kinds import Kind, PpiSource
from ridgegate.pipeline import Analysis
from ridgegate.store.database import Database
from ridgegate.store.subjects import new_reference, subject_reference
from ridgegate.text import timestamp


@dataclass(frozen=True)
class Receipt:
    """All that the score log may know of a capture."""

    capture_ref: str | None = None
    subject_ref: str | None = None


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


class Captures:
    def __init__(self, database: Database) -> None:
        self._database = database

    def add(
        self,
        name: str,
        analysis: Analysis,
        *,
        decision: str | None = None,
        subject: str | None = None,
        keep_image: bool = True,
    ) -> Receipt:
        """A capture that matched `subject` is erased with them."""
        image = file_bytes(analysis.picture) if keep_image else None
        with self._database.writing() as sql:
            subject_ref = None if subject is None else subject_reference(sql, subject)
            if subject is not None and subject_ref is None:  # erased since the lookup
                return Receipt()
            row = {
                "reference": new_reference(),
                "subject": subject,
                "name": os.fsencode(name),  # a file's name need not be valid text
                "captured_at": timestamp(),
                "kind": analysis.kind,
                "ppi": analysis.ppi,
                "ppi_source": analysis.ppi_source,
                "ev": analysis.ev,
                "accepted": analysis.accepted,
                "decision": decision,
                "image": image,
            }
            sql.execute(f"INSERT INTO captures ({', '.join(row)}) VALUES (:{', :'.join(row)})", row)
        return Receipt(str(row["reference"]), subject_ref)

    def find(self, reference: str) -> Capture | None:
        with self._database.reading() as sql:
            row = sql.execute(
                """SELECT name, accepted, length(image), subject, captured_at, kind, ppi,
                ppi_source, ev, decision FROM captures WHERE reference = ?""",
                (reference,),
            ).fetchone()
        if row is None:
            return None
        name, accepted, image_bytes, subject, at, kind, ppi, ppi_source, ev, decision = row
        return Capture(
            reference,
            os.fsdecode(name),
            subject,
            at,
            kind,
            ppi,
            ppi_source,
            ev,
            decision,
            bool(accepted),
            bool(image_bytes),
        )

    def image(self, reference: str) -> bytes | None:
        """The original file, or a PNG of a frame."""
        with self._database.reading() as sql:
            row = sql.execute(
                "SELECT image FROM captures WHERE reference = ?", (reference,)
            ).fetchone()
        return row[0] if row else None
