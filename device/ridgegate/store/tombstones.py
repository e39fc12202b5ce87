"""What an erasure leaves, so that no merge or restore undoes it.

A reference's tombstone stops every copy of that very record. An ID's is a keyed hash, and also
stops the same ID as other galleries enrolled it. It counts generations, not dates, so that an ID
enrolled again on purpose passes whatever the clocks say.
"""

import hmac

from ridgegate.store.rows import Connection, Row, column, insert, scalar, select
from ridgegate.text import timestamp

OF_A_REFERENCE = ""  # the pepper of what is random already


def keyed_hash(pepper: str, subject: str) -> str:
    """The same whatever the ID's capitals A to Z."""
    return hmac.digest(pepper.encode(), subject.encode().lower(), "sha256").hex()


def bury_id(sql: Connection, pepper: str, subject: Row, spreads: bool) -> None:
    digest = keyed_hash(pepper, subject["subject"])
    _bury(sql, pepper, digest, subject["generation"] + 1, spreads)


def bury_reference(sql: Connection, reference: str, spreads: bool = False) -> None:
    _bury(sql, OF_A_REFERENCE, reference, 1, spreads)


def is_buried(sql: Connection, reference: str) -> bool:
    query = "SELECT 1 FROM tombstones WHERE pepper = ? AND keyed_hash = ?"
    return bool(scalar(sql, query, OF_A_REFERENCE, reference))


def generation(sql: Connection, subject: str) -> int:
    return max((row["generation"] for row in of_id(sql, subject)), default=0)


def of_id(sql: Connection, subject: str) -> list[Row]:
    """Each gallery hashes under a pepper of its own."""
    query = "SELECT * FROM tombstones WHERE pepper = ? AND keyed_hash = ?"
    return [
        row
        for pepper in column(sql, "SELECT pepper FROM peppers")
        for row in select(sql, query, pepper, keyed_hash(pepper, subject))
    ]


def add(sql: Connection, tombstone: Row) -> bool:
    """Whether it is news."""
    if tombstone["pepper"] != OF_A_REFERENCE:
        insert(sql, "peppers", {"pepper": tombstone["pepper"]}, if_absent=True)
    added = sql.execute(
        """INSERT INTO tombstones VALUES (:pepper, :keyed_hash, :generation, :erased_on, :spreads)
        ON CONFLICT DO UPDATE SET generation = :generation, erased_on = :erased_on,
            spreads = :spreads WHERE (:generation, :spreads) > (generation, spreads)""",
        tombstone,
    )
    return bool(added.rowcount)


def _bury(sql: Connection, pepper: str, digest: str, generation: int, spreads: bool) -> None:
    day = timestamp()[:10]  # the very moment would tie an ID's hash to an entry of the custody
    facts = {"generation": generation, "erased_on": day, "spreads": spreads}
    add(sql, {"pepper": pepper, "keyed_hash": digest, **facts})
