"""Writing a backup, a gallery for other units, or a case, as one encrypted file."""

from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path
from typing import Literal

from ridgegate.errors import UsageError
from ridgegate.store import retention
from ridgegate.store.captures import frame_of
from ridgegate.store.disk import store_errors
from ridgegate.store.erasure import tombstone_parcels
from ridgegate.store.gallery import Gallery
from ridgegate.store.keys import Key
from ridgegate.store.parcels import MAGIC, Parcel, read_parcels, write_parcels
from ridgegate.store.rows import Connection, Row, blob, column, select, setting
from ridgegate.store.subjects import case_name
from ridgegate.text import timestamp

SUFFIX = ".ridgegate"

BundlePath = str | Path
BundleKind = Literal["backup", "gallery", "case"]
Progress = Callable[[], object]  # called for each part, so that a watchdog can be fed


@dataclass(frozen=True)
class _Contents:
    """Which rows a kind of bundle holds, as conditions in which ?1 is the case."""

    tombstones: str
    subjects: str
    captures: str | None


_CONTENTS: dict[BundleKind, _Contents] = {
    "backup": _Contents("1", "?1 IS NULL", "?1 IS NULL"),
    "gallery": _Contents("spreads", "?1 IS NULL AND case_name IS NULL", None),
    "case": _Contents(
        "spreads",
        "case_name = ?1 OR subject_ref IN (SELECT subject_ref FROM captures WHERE case_name IS ?1)",
        "case_name IS ?1",
    ),
}


def back_up(
    gallery: Gallery, path: BundlePath, key: Key | None = None, after_each: Progress = lambda: None
) -> None:
    """Everything in the database, as of one moment."""
    _write(gallery, "backup", None, Path(path), key, after_each)


def export_gallery(
    gallery: Gallery, path: BundlePath, key: Key | None = None, after_each: Progress = lambda: None
) -> None:
    """The subjects and the erasures, without captures, staff or elimination prints."""
    _write(gallery, "gallery", None, Path(path), key, after_each)


def export_case(
    gallery: Gallery,
    case: str | None,
    path: BundlePath,
    key: Key | None = None,
    after_each: Progress = lambda: None,
) -> None:
    """Its captures, whom they matched, its elimination prints and the custody record.

    None stands for the captures that have no case yet.
    """
    gallery.take_in_sealed()
    if (case := case_name(case)) is not None and case not in gallery.captures.cases():
        raise UsageError(f"there is no case {case}")
    _write(gallery, "case", case, Path(path), key, after_each)


def bundle_kind(path: BundlePath, key: Key) -> BundleKind:
    with closing(read_parcels(Path(path), key)) as parcels:
        first = next(parcels, None)
    if first is None or first.kind != "bundle":
        raise UsageError(f"{path}: not a backup, a gallery or a case")
    kind: BundleKind = first.fields["kind"]
    return kind


def _write(
    gallery: Gallery,
    kind: BundleKind,
    case: str | None,
    path: Path,
    key: Key | None,
    after_each: Progress,
) -> None:
    _check_target(path, gallery.folder)
    if kind == "backup":
        gallery.take_in_sealed()
    with gallery.database.writing() as sql:  # first, so that the bundle holds its own entry
        query = "SELECT reference FROM captures WHERE case_name IS ?"
        captures = column(sql, query, case) if kind == "case" else []
        gallery.custody.record("export", what=kind, captures=captures)
    label = Parcel("bundle", {"kind": kind, "made_at": timestamp()})

    def parcels(sql: Connection) -> Iterator[Parcel]:
        for parcel in chain([label], _parcels(sql, kind, case)):
            yield parcel
            after_each()

    with gallery.database.snapshot() as sql:
        write_parcels(path, key or gallery.key, parcels(sql))


def _check_target(path: Path, data_folder: Path) -> None:
    with store_errors(path):
        if path.is_dir() or not path.parent.is_dir():
            raise UsageError(f"{path}: a bundle needs a file's name, in a folder that exists")
        if path.resolve().is_relative_to(data_folder.resolve()):
            raise UsageError(f"{path}: a bundle in the data folder would outlive erasures")
        if path.exists():
            with path.open("rb") as file:
                if file.read(len(MAGIC)) != MAGIC:
                    raise UsageError(f"{path} exists, and is not a bundle")


def _parcels(sql: Connection, kind: BundleKind, case: str | None) -> Iterator[Parcel]:
    """Tombstones precede all that they might stop, should the file be cut off."""
    contents = _CONTENTS[kind]
    if contents.captures:
        for table in "units", "custody":
            rows = select(sql, f"SELECT * FROM {table}")
            while batch := list(islice(rows, 2000)):
                yield Parcel(table, batch)
    yield from tombstone_parcels(sql, contents.tombstones)
    if kind == "backup":
        staff = list(select(sql, "SELECT * FROM staff"))
        yield Parcel("site", {"staff": staff, "retention_days": setting(sql, retention.SETTING)})
    for row in select(sql, f"SELECT * FROM subjects WHERE {contents.subjects}", case):
        yield _subject_parcel(sql, row)
    if contents.captures:
        query = f"SELECT * FROM captures WHERE {contents.captures} ORDER BY serial"
        for row in select(sql, query, case):
            del row["serial"]
            images = blob(sql, row.pop("image")), frame_of(sql, row)
            yield Parcel("capture", row, images)


def _subject_parcel(sql: Connection, row: Row) -> Parcel:
    own = row["subject_ref"]
    query = "SELECT * FROM impressions WHERE subject_ref = ? ORDER BY impression"
    impressions = list(select(sql, query, own))
    blobs = tuple(
        blob(sql, each.pop(name)) for each in impressions for name in ("image", "template")
    )
    for each in impressions:
        del each["impression"], each["sketch"]
    fields = {
        "row": row,
        "aliases": column(sql, "SELECT alias FROM aliases WHERE subject_ref = ?", own),
        "consents": list(select(sql, "SELECT * FROM consents WHERE subject_ref = ?", own)),
        "impressions": impressions,
    }
    return Parcel("subject", fields, blobs)
