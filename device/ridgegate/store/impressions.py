"""Enrolled impressions, each with its source image, its template and its sketch."""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import dataclass, fields

from ridgegate.errors import UsageError
from ridgegate.imaging.writing import file_bytes
from ridgegate.kinds import Kind, PpiSource, ResolutionMethod
from ridgegate.lookup import Reference, sketch
from ridgegate.models import Models
from ridgegate.pipeline import Analysis, analyze
from ridgegate.positions import POSITIONS, Position
from ridgegate.ridges.template import Template
from ridgegate.store.database import Connection
from ridgegate.store.subjects import add_subject, subject_id
from ridgegate.text import timestamp


@dataclass(frozen=True)
class Enrolment:
    """An impression to be enrolled."""

    subject: str
    analysis: Analysis
    position: Position | None = None

    def __post_init__(self) -> None:
        object.__setattr__(self, "subject", subject_id(self.subject))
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


_SELECT = f"SELECT {', '.join(field.name for field in fields(Impression))} FROM impressions"
_METHOD_THAT_GAVE: dict[PpiSource, ResolutionMethod] = {"assumed": "none", "rlaps": "rlaps"}


def add_impression(sql: Connection, enrolment: Enrolment) -> Impression:
    """Adding the very same impression again changes nothing, so an import can be repeated."""
    analysis, image = enrolment.analysis, file_bytes(enrolment.analysis.picture)
    sha256 = hashlib.sha256(image).hexdigest()
    identity = enrolment.subject, analysis.kind, enrolment.position, analysis.ppi, sha256
    same = "subject = ? AND kind = ? AND position IS ? AND ppi IS ? AND sha256 = ?"
    if row := sql.execute(f"{_SELECT} WHERE {same}", identity).fetchone():
        return Impression(*row)
    add_subject(sql, enrolment.subject)
    impression = sql.execute(
        """INSERT INTO impressions (subject, kind, position, ppi, sha256, enrolled_at, ppi_source,
            ev, template_version) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)""",
        (
            *identity,
            timestamp(),
            analysis.ppi_source,
            analysis.ev,
            analysis.models.template_version,
        ),
    ).lastrowid
    sql.execute("INSERT INTO images (impression, image) VALUES (?, ?)", (impression, image))
    _add_template(sql, impression, analysis.template)
    return Impression(*sql.execute(f"{_SELECT} WHERE impression = ?", (impression,)).fetchone())


def list_impressions(sql: Connection, subject: str | None) -> list[Impression]:
    if subject is None:
        rows = sql.execute(f"{_SELECT} ORDER BY subject, impression")
    else:
        rows = sql.execute(f"{_SELECT} WHERE subject = ? ORDER BY impression", (subject,))
    return [Impression(*row) for row in rows]


def source_image(sql: Connection, impression: int) -> bytes | None:
    row = sql.execute("SELECT image FROM images WHERE impression = ?", (impression,)).fetchone()
    return row[0] if row else None


def fetch_references(sql: Connection, impressions: Sequence[int], version: str) -> list[Reference]:
    """In the order asked for. CROSS JOIN keeps SQLite from scanning by version instead."""
    rows = sql.execute(
        """SELECT impression, subject, position, template
        FROM json_each(?) CROSS JOIN impressions ON impression = value
        CROSS JOIN templates USING (impression) WHERE template_version = ?""",
        (json.dumps([int(impression) for impression in impressions]), version),
    )
    return [
        Reference(impression, subject, position, Template.from_bytes(template))
        for impression, subject, position, template in rows
    ]


def next_outdated(sql: Connection, version: str) -> Impression | None:
    """An impression whose template other models made. Unlike !=, two ranges use the index."""
    row = sql.execute(
        f"{_SELECT} WHERE template_version < ?1 OR template_version > ?1 LIMIT 1", (version,)
    ).fetchone()
    return Impression(*row) if row else None


def analyze_again(impression: Impression, image: bytes, models: Models) -> Analysis:
    """With its resolution found the way it was at enrolment."""
    return analyze(
        image,
        impression.ppi if impression.ppi_source == "given" else None,
        impression.kind,
        calibration_ppi=impression.ppi if impression.ppi_source == "calibration" else None,
        resolution=_METHOD_THAT_GAVE.get(impression.ppi_source, "auto"),
        models=models,
    )


def replace_template(sql: Connection, impression: int, analysis: Analysis) -> None:
    """Does nothing if the impression has been erased meanwhile."""
    if sql.execute(
        "UPDATE impressions SET template_version = ? WHERE impression = ?",
        (analysis.models.template_version, impression),
    ).rowcount:
        sql.execute("DELETE FROM templates WHERE impression = ?", (impression,))
        sql.execute("DELETE FROM sketches WHERE impression = ?", (impression,))
        _add_template(sql, impression, analysis.template)


def _add_template(sql: Connection, impression: int, template: Template) -> None:
    sql.execute(
        "INSERT INTO templates (impression, template) VALUES (?, ?)",
        (impression, template.to_bytes()),
    )
    sql.execute(
        "INSERT INTO sketches (impression, sketch) VALUES (?, ?)", (impression, sketch(template))
    )
