"""Which stored impressions a probe meets."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

from ridgegate import lookup
from ridgegate.kinds import Kind
from ridgegate.lookup import Lookup, Reference, Shortlist
from ridgegate.models import Models
from ridgegate.pipeline import Analysis
from ridgegate.positions import Position
from ridgegate.store.database import Database
from ridgegate.store.impressions import fetch_references
from ridgegate.store.rebuild import Rebuild
from ridgegate.store.rows import Connection, column
from ridgegate.store.shortlists import COMPARABLE, Joined, Shortlists, shortlist_of


class Search:
    """Every method sees the transaction that is open."""

    def __init__(self, database: Database, models: Callable[[], Models]) -> None:
        self.rebuild = Rebuild(database, models)
        self._shortlists, self._models = Shortlists(database), models

    def identify(
        self, sql: Connection, probe: Analysis, shortlists: list[Shortlist], force: bool
    ) -> Lookup:
        awaited = self.rebuild.outdated(sql)
        if awaited:
            self.rebuild.start()
        fetch = partial(fetch_references, sql, version=self._models().template_version)
        found = lookup.identify(probe, Joined(shortlists, awaited), fetch, force=force)
        return _doubted(found) if awaited else found

    def verify(
        self,
        sql: Connection,
        probe: Analysis,
        subject_ref: str,
        position: Position | None,
        tries: int,
        force: bool,
    ) -> Lookup:
        there = "subject_ref = ? AND coalesce(position = ?, 1)"
        own = self.comparable(sql, probe.kind, there, subject_ref, position)
        references = self.fetch(sql, own)
        found = lookup.verify(probe, references, force=force)
        if tries > 1 and found.candidates:
            threshold = max(found.threshold, lookup.threshold_for(len(references) * tries))
            found = Lookup(lookup.decide(found.candidates, threshold), found.candidates, threshold)
        return _doubted(found) if len(references) < len(own) else found

    def everyone(self, sql: Connection, kind: Kind) -> Shortlist:
        return self._shortlists.current(sql, kind, self._models().template_version)

    def within(self, sql: Connection, kind: Kind, case: str) -> Shortlist:
        """A case's elimination prints, which are too few to be worth keeping in memory."""
        return shortlist_of(self.fetch(sql, self.comparable(sql, kind, "case_name = ?", case)))

    def scope(self, sql: Connection, kind: Kind, case: str | None) -> list[Shortlist]:
        return [self.everyone(sql, kind), *([self.within(sql, kind, case)] if case else [])]

    def comparable(self, sql: Connection, kind: Kind, condition: str, *values: object) -> list[int]:
        query = f"""SELECT impression FROM subjects CROSS JOIN impressions USING (subject_ref)
            WHERE {COMPARABLE} AND {condition}"""
        return column(sql, query, kind, *values)

    def fetch(self, sql: Connection, impressions: Sequence[int]) -> list[Reference]:
        return fetch_references(sql, impressions, self._models().template_version)


def _doubted(found: Lookup) -> Lookup:
    """The mate may be among those whose templates are not yet rebuilt."""
    return replace(found, decision="inconclusive") if found.decision == "no_match" else found
