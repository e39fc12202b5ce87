"""The shortlists in memory, kept in step with what any process has stored."""

from ridgegate.kinds import Kind
from ridgegate.lookup import Shortlist
from ridgegate.store.database import Connection, Database


def same_skin_type(first: Kind, second: Kind) -> bool:
    """Ballprints are searched among ballprints only."""
    return (first == "ballprint") == (second == "ballprint")


class Shortlists:
    _last_added: int  # the serials seen so far
    _last_withdrawn: int
    _rollbacks: int

    def __init__(self, database: Database) -> None:
        self._database = database
        self._forget()

    def current(self, sql: Connection, kind: Kind, template_version: str) -> Shortlist:
        """The shortlist for a kind of probe, as of the transaction that is open."""
        if self._rollbacks != self._database.rollbacks:
            self._forget()
        self._drop_withdrawn(sql)
        rows = sql.execute(
            """SELECT serial, impression, kind, sketch
            FROM sketches CROSS JOIN impressions USING (impression)
            WHERE serial > ? AND template_version = ? ORDER BY serial""",
            (self._last_added, template_version),
        )
        for serial, impression, its_kind, sketch in rows:
            self._for(its_kind).add(impression, sketch)
            self._last_added = serial
        return self._for(kind)

    def _drop_withdrawn(self, sql: Connection) -> None:
        rows = sql.execute(
            "SELECT serial, impression FROM withdrawn_sketches WHERE serial > ? ORDER BY serial",
            (self._last_withdrawn,),
        ).fetchall()
        if rows:
            for shortlist in self._ballprints, self._fingers:
                shortlist.remove([impression for _, impression in rows])
            self._last_withdrawn = rows[-1][0]

    def _for(self, kind: Kind) -> Shortlist:
        return self._ballprints if same_skin_type(kind, "ballprint") else self._fingers

    def _forget(self) -> None:
        self._ballprints, self._fingers = Shortlist(), Shortlist()
        self._last_added = self._last_withdrawn = 0
        self._rollbacks = self._database.rollbacks
