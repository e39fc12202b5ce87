"""Enrolled impressions, each with its source image, its template and its sketch."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from typing import Protocol

from ridgegate.errors import UsageError
from ridgegate.kinds import Kind, PpiSource, ResolutionMethod
from ridgegate.lookup import Reference, sketch
from ridgegate.models import Models
from ridgegate.pipeline import Analysis, analyze
from ridgegate.positions import POSITIONS, Position
from ridgegate.ridges.template import Template
from ridgegate.store.custody import Actor, Custody, salted, sha256
from ridgegate.store.rows import (
    Connection,
    Row,
    blank_blobs,
    blob,
    insert,
    new_reference,
    put_blob,
    scalar,
    select,
)
from ridgegate.store.subjects import case_name, subject_id
from ridgegate.text import timestamp


@dataclass(frozen=True)
class Enrolment:
    """An impression to be enrolled."""

    subject: str
    analysis: Analysis
    position: Position | None = None
    case: str | None = None  # an elimination print, searched within that case only

    def __post_init__(self) -> None:
        object.__setattr__(self, "subject", subject_id(self.subject))
        object.__setattr__(self, "case", case_name(self.case))
        if self.position not in (None, *POSITIONS):
            raise UsageError(f"position is one of {', '.join(POSITIONS)}, not {self.position!r}")


@dataclass(frozen=True)
class Impression:
    """An impression that is enrolled."""

    impression: int
    subject: str
    kind: Kind
    position: Position | None
    enrolled_at: str
    ppi: float | None
    ppi_source: PpiSource
    ev: float
    sha256: str  # of the source image
    reference: str  # random, and the same in every gallery
    case: str | None
    held: bool  # apart: kept, but never compared
    is_reference: bool  # the best of its finger or foot


class Measured(Protocol):
    """An impression or a capture."""

    @property
    def kind(self) -> Kind: ...
    @property
    def ppi(self) -> float | None: ...
    @property
    def ppi_source(self) -> PpiSource: ...


_SELECT = f"""SELECT {", ".join(field.name for field in fields(Impression)[:-3])}, case_name, held,
    NOT held AND NOT EXISTS (
        SELECT 1 FROM impressions o WHERE o.subject_ref = i.subject_ref AND NOT o.held
        AND o.position IS i.position AND (o.ev, -o.impression) > (i.ev, -i.impression))
    FROM impressions i JOIN subjects USING (subject_ref)"""
_METHOD_THAT_GAVE: dict[PpiSource, ResolutionMethod] = {"assumed": "none", "rlaps": "rlaps"}


def impression_row(enrolment: Enrolment, image: bytes, held: bool) -> Row:
    analysis = enrolment.analysis
    return {
        "reference": new_reference(),
        "kind": analysis.kind,
        "position": enrolment.position,
        "enrolled_at": timestamp(),
        "ppi": analysis.ppi,
        "ppi_source": analysis.ppi_source,
        "ev": analysis.ev,
        "sha256": sha256(image),
        "salt": new_reference(),
        "held": held,
        "template_version": analysis.models.template_version,
    }


def same_impression(sql: Connection, subject_ref: str, row: Row) -> int | None:
    """Enrolling the very same impression again changes nothing, so an import can be repeated."""
    found: int | None = scalar(
        sql,
        """SELECT impression FROM impressions
        WHERE subject_ref = ? AND kind = ? AND position IS ? AND ppi IS ? AND sha256 = ?""",
        subject_ref,
        *(row[name] for name in ("kind", "position", "ppi", "sha256")),
    )
    return found


def add_impression(
    sql: Connection,
    custody: Custody,
    row: Row,
    image: bytes,
    template: Template,
    *,
    action: str = "enrol",
    by: Actor | None = None,
) -> int:
    impression = insert(sql, "impressions", row | {"image": put_blob(sql, image)})
    put_template(sql, impression, template, row["template_version"])
    custody.record(
        action,
        by=by,
        subject=row["subject_ref"],
        impression=row["reference"],
        held=bool(row["held"]),
        hashes=[salted(row["salt"], row["sha256"])],
    )
    return impression


def list_impressions(sql: Connection, condition: str = "1", *values: object) -> list[Impression]:
    rows = sql.execute(f"{_SELECT} WHERE {condition} ORDER BY subject, impression", values)
    return [
        replace(Impression(*row), held=bool(row[-2]), is_reference=bool(row[-1])) for row in rows
    ]


def require_impression(sql: Connection, impression: int) -> Impression:
    if not (found := list_impressions(sql, "impression = ?", impression)):
        raise UsageError(f"there is no impression {impression}")
    return found[0]


def source_image(sql: Connection, impression: int) -> bytes | None:
    return blob(sql, scalar(sql, "SELECT image FROM impressions WHERE impression = ?", impression))


def fetch_references(sql: Connection, impressions: Sequence[int], version: str) -> list[Reference]:
    """In the order asked for. CROSS JOIN keeps SQLite from scanning by version instead."""
    rows = sql.execute(
        """SELECT impression, subject, position, content
        FROM json_each(?) CROSS JOIN impressions ON impression = value
        CROSS JOIN subjects USING (subject_ref) CROSS JOIN blobs ON blob = template
        WHERE template_version = ?""",
        (json.dumps([int(impression) for impression in impressions]), version),
    )
    return [
        Reference(impression, subject, position, Template.from_bytes(template))
        for impression, subject, position, template in rows
    ]


def analyze_again(measured: Measured, image: bytes, models: Models) -> Analysis:
    """With its resolution found the way it was the first time."""
    source = measured.ppi_source
    stated = source not in ("tag", "rlaps", "assumed", "unknown")
    analysis = analyze(
        image,
        measured.ppi if stated and source != "calibration" else None,
        measured.kind,
        calibration_ppi=measured.ppi if source == "calibration" else None,
        resolution=_METHOD_THAT_GAVE.get(source, "auto"),
        models=models,
    )
    return replace(analysis, ppi_source=source) if analysis.ppi_source == "given" else analysis


def put_template(sql: Connection, impression: int, template: Template, version: str) -> None:
    """In place of any that it has. Does nothing if the impression has been erased meanwhile."""
    if (row := _withdraw(sql, impression)) is None:
        return
    serial = None
    if not row["held"] and row["case_name"] is None:
        sketched = {"template_version": version, "sketch": sketch(template)}
        serial = insert(sql, "sketches", _journal_row(row) | sketched)
    sql.execute(
        """UPDATE impressions SET template_version = ?, template = ?, sketch = ?
        WHERE impression = ?""",
        (version, put_blob(sql, template.to_bytes()), serial, impression),
    )


def delete_impression(sql: Connection, impression: int) -> None:
    if row := _withdraw(sql, impression):
        blank_blobs(sql, row["image"])
        sql.execute("DELETE FROM impressions WHERE impression = ?", (impression,))


def _withdraw(sql: Connection, impression: int) -> Row | None:
    """Destroy its template and its sketch."""
    query = "SELECT * FROM impressions JOIN subjects USING (subject_ref) WHERE impression = ?"
    if row := next(select(sql, query, impression), None):
        blank_blobs(sql, row["template"])
        if row["sketch"] is not None:
            sql.execute("UPDATE sketches SET sketch = NULL WHERE serial = ?", (row["sketch"],))
            insert(sql, "sketches", _journal_row(row))
    return row


def _journal_row(row: Row) -> Row:
    return {"impression": row["impression"], "ballprint": row["kind"] == "ballprint"}
