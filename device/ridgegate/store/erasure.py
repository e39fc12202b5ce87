"""Destroying subjects, impressions and cases, so that not even the key brings them back."""

import logging
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import cache
from itertools import islice
from typing import Literal

from ridgegate.errors import StoreError, UsageError
from ridgegate.store import impressions, subjects, tombstones
from ridgegate.store.captures import UNLINKED, capture_row, delete_capture, is_evidence
from ridgegate.store.custody import Actor, Custody
from ridgegate.store.database import Database
from ridgegate.store.disk import locked, store_errors
from ridgegate.store.impressions import Impression
from ridgegate.store.parcels import Parcel, edition, read_parcels, write_parcels
from ridgegate.store.rows import (
    Connection,
    Row,
    column,
    new_reference,
    put_setting,
    scalar,
    select,
    setting,
)
from ridgegate.text import counted

Marks = Literal["keep", "erase"]

COPY_NAME = "tombstones"  # beside the database, so that they outlive its loss
_SETTLED = "settled"  # the edition of that copy, once nothing erased is left in the files

logger = logging.getLogger(__name__)


class Eraser:
    def __init__(self, database: Database, custody: Custody) -> None:
        self._database, self._custody = database, custody
        self._copy = database.folder / COPY_NAME

    @contextmanager
    def erasing(self) -> Iterator[None]:
        """Around any number of transactions that erase. The slow part then comes once."""
        yield
        try:
            self.settle()
        except StoreError as error:
            raise StoreError(
                f"erased, but old copies stay until the gallery is next opened: {error}"
            ) from error

    def subject(
        self, sql: Connection, row: Row, marks: Marks | None, reason: str, by: Actor | None = None
    ) -> None:
        """Other galleries follow a person's request, but not this site's housekeeping."""
        own, spreads = row["subject_ref"], reason in ("request", "elsewhere")
        captures = list(select(sql, "SELECT * FROM captures WHERE subject_ref = ?", own))
        evidence = sum(map(is_evidence, captures))
        if evidence and marks not in ("keep", "erase"):
            raise UsageError(
                f"{counted(evidence, 'mark')} in a case matched {row['subject']}: "
                "say whether that evidence stays or goes, with --marks keep or --marks erase"
            )
        gone = []
        for capture in captures:
            if is_evidence(capture) and marks == "keep":
                changes = ", ".join(f"{name} = :{name}" for name in UNLINKED)
                sql.execute(
                    f"UPDATE captures SET {changes} WHERE serial = :serial", capture | UNLINKED
                )
            else:
                delete_capture(sql, capture, spare_shared_frame=False)
                gone.append(capture["reference"])
        for impression in impressions.list_impressions(sql, "subject_ref = ?", own):
            impressions.delete_impression(sql, impression.impression)
            gone.append(impression.reference)
        for reference in own, *column(sql, "SELECT alias FROM aliases WHERE subject_ref = ?", own):
            tombstones.bury_reference(sql, reference, spreads)
        tombstones.bury_id(sql, self._database.key.subkey("tombstone").hex(), row, spreads)
        sql.execute("DELETE FROM subjects WHERE subject_ref = ?", (own,))
        self._erased(sql, by, subject=own, destroyed=gone, reason=reason)

    def impression(self, number: int, by: Actor | None) -> None:
        with self.erasing(), self._database.writing() as sql:
            self._discard(sql, impressions.require_impression(sql, number), by)

    def case(self, case: str, by: Actor | None) -> None:
        """A transaction for each capture, since wiping one needs as much room as it takes."""
        with self._database.reading() as sql:
            references = column(sql, "SELECT reference FROM captures WHERE case_name = ?", case)
            if not (references or scalar(sql, "SELECT 1 FROM subjects WHERE case_name = ?", case)):
                raise UsageError(f"there is no case {case}")
        with self.erasing():
            for reference in references:
                with self._database.writing() as sql:
                    if row := capture_row(sql, reference):
                        delete_capture(sql, row, spare_shared_frame=True)
                        self._erased(sql, by, destroyed=[reference], reason="case")
            with self._database.writing() as sql:
                for row in list(select(sql, "SELECT * FROM subjects WHERE case_name = ?", case)):
                    self.subject(sql, row, "keep", "case", by)

    def follow(self, graves: Iterable[Row], *, own: bool = False) -> tuple[int, list[str]]:
        """Take over tombstones. Gives how many subjects that erased, and the IDs in doubt.

        An ID alone erases nobody: another site may have given it to someone else.
        """
        erased, in_doubt = 0, []
        with self._database.writing() as sql:

            @cache
            def living(pepper: str) -> dict[str, str]:
                ids = column(sql, "SELECT subject FROM subjects")
                return {tombstones.keyed_hash(pepper, subject): subject for subject in ids}

            for grave in graves:
                digest = grave["keyed_hash"]
                if grave["pepper"] != tombstones.OF_A_REFERENCE:
                    row = subjects.subject_row(sql, living(grave["pepper"]).get(digest, ""))
                    if row and row["generation"] < grave["generation"]:
                        in_doubt.append(row["subject"])
                        continue
                elif row := subjects.row_by_reference(sql, digest):
                    if not (grave["spreads"] or own):
                        continue
                    self.subject(sql, row, "keep", "elsewhere" if grave["spreads"] else "again")
                    erased += 1
                elif capture_row(sql, digest):
                    continue
                elif found := impressions.list_impressions(sql, "reference = ?", digest):
                    self._discard(sql, found[0])
                if tombstones.add(sql, grave):
                    put_setting(sql, _SETTLED, new_reference())
            return erased, [each for each in in_doubt if subjects.subject_row(sql, each)]

    def settle(self) -> None:
        """Finish what erasures began, also those of a process that died, and copy the tombstones.

        A database that is older than the copy learns from it whom it must forget.
        """
        with self._database.reading() as sql:
            if setting(sql, _SETTLED) == edition(self._copy):
                return
        with store_errors(self._database.folder), locked(self._database.folder):
            self.follow(self._copied(), own=True)
            with self._database.reading() as sql:
                begun = setting(sql, _SETTLED)
                write_parcels(self._copy, self._database.key, tombstone_parcels(sql, "1"))
            self._database.scrub()
            with self._database.writing() as sql:
                if setting(sql, _SETTLED) == begun:
                    put_setting(sql, _SETTLED, edition(self._copy))

    def _discard(self, sql: Connection, impression: Impression, by: Actor | None = None) -> None:
        """Other galleries follow: it may be a stranger's, under this subject's ID."""
        impressions.delete_impression(sql, impression.impression)
        tombstones.bury_reference(sql, impression.reference, spreads=True)
        self._erased(sql, by, destroyed=[impression.reference], reason="discarded")

    def _copied(self) -> Iterator[Row]:
        try:
            if self._copy.exists():
                for parcel in read_parcels(self._copy, self._database.key):
                    yield from parcel.fields
        except StoreError as error:
            logger.warning("%s; it is written again from the gallery", error)

    def _erased(self, sql: Connection, by: Actor | None, **facts: object) -> None:
        put_setting(sql, _SETTLED, new_reference())
        self._custody.record("erase", by=by, **facts)


def tombstone_parcels(sql: Connection, condition: str) -> Iterator[Parcel]:
    """References first: they erase those whose IDs follow."""
    rows = select(sql, f"SELECT * FROM tombstones WHERE {condition} ORDER BY pepper, keyed_hash")
    while batch := list(islice(rows, 50_000)):
        yield Parcel("tombstones", batch)
