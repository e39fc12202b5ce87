"""Following the corrections that another gallery has made to IDs and labels.

Revisions say which side is later, whatever the clocks say.
"""

from typing import NamedTuple

from ridgegate.store import subjects
from ridgegate.store.captures import Label
from ridgegate.store.gallery import Gallery
from ridgegate.store.rows import Connection, Row


class Conflict(NamedTuple):
    subject: str  # or a capture
    reason: str


class Corrections:
    def __init__(self, gallery: Gallery, conflicts: list[Conflict]) -> None:
        self._gallery, self._conflicts = gallery, conflicts
        self._waiting: list[tuple[Row, Row]] = []  # for an ID that is taken here

    def follow_id(self, sql: Connection, known: Row, theirs: Row) -> None:
        if known["subject"] == theirs["subject"] or known["revision"] > theirs["revision"]:
            return
        if known["revision"] == theirs["revision"]:
            self._disagree(known, theirs)
        elif _holders(sql, theirs) - {known["subject"]}:
            self._waiting.append((known, theirs))
        else:
            self._rename(sql, known, theirs)

    def finish(self) -> None:
        """Swapped wristbands: each ID is free only once all of them have let go of theirs."""
        with self._gallery.database.writing() as sql:
            moving = [
                (known, theirs)
                for known, theirs in self._waiting
                if subjects.subject_row(sql, known["subject"]) == known  # unless changed meanwhile
            ]
            while stuck := _first_stuck(sql, moving):
                moving.remove(stuck)
                self._disagree(*stuck)
            for known, _ in moving:
                subjects.rename(sql, known["subject_ref"], known["subject_ref"], known["revision"])
            for known, theirs in moving:
                self._rename(sql, known, theirs)

    def follow_label(self, sql: Connection, known: Row, theirs: Row) -> bool:
        """Whether it changed. What is empty here is filled in, whichever side is later."""
        later = theirs["revision"] > known["revision"]
        differing = [name for name in Label().columns() if theirs[name] not in (None, known[name])]
        taken = {name: theirs[name] for name in differing if later or known[name] is None}
        if theirs["revision"] == known["revision"] and len(taken) < len(differing):
            there = ", ".join(theirs[name] for name in differing if name not in taken)
            reason = f"it is labelled {there} there; the label here was kept"
            self._conflicts.append(Conflict(f"capture {known['reference']}", reason))
        if taken:
            revision = max(known["revision"], theirs["revision"])
            self._gallery.captures.put_label(sql, known | taken | {"revision": revision})
        return bool(taken)

    def _rename(self, sql: Connection, known: Row, theirs: Row) -> None:
        subjects.rename(sql, known["subject_ref"], theirs["subject"], theirs["revision"])
        self._gallery.custody.record("rename", subject=known["subject_ref"])

    def _disagree(self, known: Row, theirs: Row) -> None:
        reason = f"the same person is {theirs['subject']} there; rename them on the side that errs"
        self._conflicts.append(Conflict(known["subject"], reason))


def _first_stuck(sql: Connection, moving: list[tuple[Row, Row]]) -> tuple[Row, Row] | None:
    """One whose new ID is held by somebody who stays."""
    leaving = {known["subject"] for known, _ in moving}
    return next((pair for pair in moving if _holders(sql, pair[1]) - leaving), None)


def _holders(sql: Connection, theirs: Row) -> set[str]:
    return set(subjects.spellings(sql, theirs["subject"]))
