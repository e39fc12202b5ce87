"""The shortlists in memory, kept in step with what any process has stored."""

from collections import defaultdict
from collections.abc import Iterable

from ridgegate.kinds import Kind
from ridgegate.lookup import Reference, Shortlist, sketch
from ridgegate.matching.shortlist import Ranked
from ridgegate.ridges.template import Template
from ridgegate.store.database import Database
from ridgegate.store.rows import Connection, scalar

# Ballprints are searched among ballprints only, and what is held apart is never searched.
COMPARABLE = "NOT held AND (kind = 'ballprint') = (? = 'ballprint')"


class Shortlists:
    """Of the impressions that belong to no case."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self._forget()

    def current(self, sql: Connection, kind: Kind, template_version: str) -> Shortlist:
        """The shortlist for a kind of probe, as of the transaction that is open."""
        if self._rollbacks != self._database.rollbacks:
            self._forget()
        ballprint = kind == "ballprint"
        shortlist = self._shortlists[ballprint]
        rows = sql.execute(
            """SELECT impression, iif(template_version = ?, sketch, NULL) FROM sketches
            WHERE serial > ? AND ballprint = ? ORDER BY serial""",
            (template_version, self._serials_seen[ballprint], ballprint),
        )
        for impression, its_sketch in rows:
            if its_sketch:
                shortlist.add(impression, its_sketch)
            else:
                shortlist.remove([impression])
        self._serials_seen[ballprint] = scalar(sql, "SELECT max(serial) FROM sketches") or 0
        return shortlist

    def _forget(self) -> None:
        self._shortlists: dict[bool, Shortlist] = defaultdict(Shortlist)
        self._serials_seen: dict[bool, int] = defaultdict(int)
        self._rollbacks = self._database.rollbacks


class Joined(Shortlist):
    """Several as one. Impressions that await their templates count, so the threshold holds."""

    def __init__(self, parts: Iterable[Shortlist], awaited: int = 0) -> None:
        self._joined, self._awaited = list(parts), awaited

    def __len__(self) -> int:
        return sum(map(len, self._joined)) + self._awaited

    def best(self, probe: Template, count: int) -> list[Ranked]:
        ranked = (entry for part in self._joined for entry in part.best(probe, count))
        return sorted(ranked, key=lambda entry: -entry.support)[:count]


def shortlist_of(references: Iterable[Reference]) -> Shortlist:
    shortlist = Shortlist()
    for reference in references:
        shortlist.add(reference.impression, sketch(reference.template))
    return shortlist
