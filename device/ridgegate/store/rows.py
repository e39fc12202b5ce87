"""Rows as dictionaries, settings, and the large values that rows point to."""

import secrets
from collections.abc import Iterator, Mapping
from typing import Any, TypeAlias

from ridgegate.errors import UsageError

Connection: TypeAlias = Any  # sqlcipher3 has no type hints
Row: TypeAlias = dict[str, Any]


def new_reference() -> str:
    """Stands for a person or a picture wherever no name may be written."""
    return secrets.token_hex(12)


def select(sql: Connection, query: str, *values: object) -> Iterator[Row]:
    cursor = sql.execute(query, values)
    names = [column[0] for column in cursor.description]
    return (dict(zip(names, row, strict=True)) for row in cursor)


def scalar(sql: Connection, query: str, *values: object) -> Any:
    """The first column of the first row, or None."""
    row = sql.execute(query, values).fetchone()
    return row[0] if row else None


def column(sql: Connection, query: str, *values: object) -> list[Any]:
    return [row[0] for row in sql.execute(query, values)]


def insert(
    sql: Connection, table: str, row: Mapping[str, object], *, if_absent: bool = False
) -> int:
    if not all(name.isidentifier() for name in row):  # a bundle's rows come from elsewhere
        raise UsageError(f"not a row of {table}")
    statement = f"INSERT INTO {table} ({', '.join(row)}) VALUES (:{', :'.join(row)})"
    added: int = sql.execute(statement + " ON CONFLICT DO NOTHING" * if_absent, row).lastrowid
    return added


def setting(sql: Connection, name: str) -> Any:
    return scalar(sql, "SELECT value FROM settings WHERE name = ?", name)


def put_setting(sql: Connection, name: str, value: object) -> None:
    sql.execute("INSERT OR REPLACE INTO settings VALUES (?, ?)", (name, value))


def put_blob(sql: Connection, content: bytes) -> int:
    return insert(sql, "blobs", {"content": content})


def blob(sql: Connection, number: int | None) -> bytes | None:
    content: bytes | None = scalar(sql, "SELECT content FROM blobs WHERE blob = ?", number)
    return content


def blank_blobs(sql: Connection, *numbers: int | None) -> None:
    sql.executemany("UPDATE blobs SET content = NULL WHERE blob = ?", [(n,) for n in numbers])
