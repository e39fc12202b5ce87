"""Erasing subjects a set time after their last enrolment."""

from datetime import datetime, timedelta

from ridgegate.errors import ClockError, UsageError
from ridgegate.store.custody import Actor, Custody
from ridgegate.store.database import Database
from ridgegate.store.erasure import Eraser
from ridgegate.store.rows import Connection, Row, put_setting, select, setting
from ridgegate.text import counted, timestamp

MAX_DAYS = 36_500
CREDIBLY_OVERDUE_DAYS = 30
SETTING = "retention_days"

_DUE = """SELECT * FROM subjects s WHERE {} AND max(created_at, coalesce(
    (SELECT max(enrolled_at) FROM impressions WHERE subject_ref = s.subject_ref), '')) < ?"""


class Retention:
    def __init__(self, database: Database, custody: Custody, eraser: Eraser) -> None:
        self._database, self._custody, self._eraser = database, custody, eraser

    @property
    def days(self) -> int | None:
        with self._database.reading() as sql:
            days: int | None = setting(sql, SETTING)
        return days

    def set(self, days: int | None, by: Actor | None = None) -> None:
        """None keeps everyone. Nobody is erased until `erase_expired`."""
        with self._database.writing() as sql:
            put_setting(sql, SETTING, _checked(days))
            self._custody.record("set retention", by=by, days=days)

    def expired(self, days: int | None = None) -> list[str]:
        """Under the period that is set, or under one that is being considered."""
        with self._database.reading() as sql:
            return sorted(row["subject"] for row in _due(sql, _checked(days) or self.days))

    def erase_expired(self, *, confirmed: bool = False, by: Actor | None = None) -> int:
        """Subjects long overdue are the sign of a wrong clock, so they need a person's word."""
        if (days := self.days) is None:
            return 0
        with self._database.reading() as sql:
            due = _due(sql, days)
            if due and not confirmed and _due(sql, days + CREDIBLY_OVERDUE_DAYS):
                raise ClockError(
                    f"retention would erase {counted(len(due), 'record')}, some long overdue: "
                    f"confirm that today is {timestamp()[:10]}"
                )
        erased = 0
        with self._eraser.erasing():
            for subject_ref in (row["subject_ref"] for row in due):
                with self._database.writing() as sql:
                    for row in _due(sql, days, subject_ref):  # unless just enrolled
                        self._eraser.subject(sql, row, "keep", "retention", by)
                        erased += 1
        return erased


def _checked(days: int | None) -> int | None:
    if days is not None and not (type(days) is int and 1 <= days <= MAX_DAYS):
        raise UsageError(f"the retention period is 1 to {MAX_DAYS} whole days")
    return days


def _due(sql: Connection, days: int | None, subject_ref: str | None = None) -> list[Row]:
    if days is None:
        return []
    before = datetime.fromisoformat(timestamp()) - timedelta(days)
    deadline = before.isoformat(timespec="milliseconds")
    if subject_ref is None:
        return list(select(sql, _DUE.format("1"), deadline))
    return list(select(sql, _DUE.format("subject_ref = ?"), subject_ref, deadline))
