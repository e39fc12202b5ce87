"""The people who may use a kiosk, each with a PIN of their own."""

import hmac
import math
import re
import time
from dataclasses import dataclass
from typing import Literal, get_args

from ridgegate.errors import SignInError, UsageError
from ridgegate.store.custody import Custody
from ridgegate.store.database import Database
from ridgegate.store.keys import slow_hash
from ridgegate.store.rows import Connection, Row, insert, new_reference, select
from ridgegate.store.subjects import typed_text

Role = Literal["nurse", "supervisor"]

PIN_COST = 2**14  # scrypt then takes 16 MB
ALLOWED_MISSES = 5
FIRST_WAIT_S = 60
LONGEST_WAIT_S = 3600


@dataclass(frozen=True)
class Staff:
    name: str
    role: Role
    reference: str


class Roster:
    def __init__(self, database: Database, custody: Custody) -> None:
        self._database, self._custody = database, custody

    def all(self) -> list[Staff]:
        with self._database.reading() as sql:
            return [_staff(row) for row in _current(sql)]

    def names(self) -> dict[str, str]:
        """By reference, also of those who have left."""
        with self._database.reading() as sql:
            return dict(sql.execute("SELECT reference, name FROM staff"))

    def add(self, name: str, pin: str, role: Role = "nurse", by: Staff | None = None) -> Staff:
        if role not in get_args(Role):
            raise UsageError(f"a role is nurse or supervisor, not {role!r}")
        name = typed_text(name, "a name")
        row = {"reference": new_reference(), "name": name, "role": role, **_hashed(pin)}
        with self._database.writing() as sql:
            if named(sql, name):
                raise UsageError(f"{name} is on the staff already")
            insert(sql, "staff", row)
            self._custody.record("add staff", by=by, staff=row["reference"], role=role)
        return _staff(row)

    def remove(self, name: str, by: Staff | None = None) -> None:
        with self._database.writing() as sql:
            row = _require(sql, name)
            if [other for other in _current(sql) if other["role"] == "supervisor"] == [row]:
                raise UsageError(f"{row['name']} is the last supervisor: add another first")
            sql.execute("UPDATE staff SET pin_hash = NULL WHERE reference = :reference", row)
            self._custody.record("remove staff", by=by, staff=row["reference"])

    def set_pin(self, name: str, pin: str, by: Staff | None = None) -> None:
        """Also ends their wait, if they are locked out."""
        hashed = _hashed(pin)
        with self._database.writing() as sql:
            row = _require(sql, name) | hashed
            sql.execute(
                """UPDATE staff SET salt = :salt, pin_hash = :pin_hash, misses = 0
                WHERE reference = :reference""",
                row,
            )
            self._custody.record("set PIN", by=by, staff=row["reference"])

    def sign_in(self, name: str, pin: str) -> Staff:
        """Each attempt is stored as a miss first, so that pulling the plug gains nothing."""
        with self._database.writing() as sql:
            if (row := named(sql, name)) is None:
                raise SignInError("nobody on the staff has that name")
            now_s = time.time()
            row["missed_at_s"] = min(row["missed_at_s"], now_s)  # the clock may have gone back
            wait_s = math.ceil(_wait_s(row["misses"]) - (now_s - row["missed_at_s"]))
            if wait_s <= 0:
                row |= {"misses": row["misses"] + 1, "missed_at_s": now_s}
            sql.execute(
                """UPDATE staff SET misses = :misses, missed_at_s = :missed_at_s
                WHERE reference = :reference""",
                row,
            )
        if wait_s > 0:
            raise SignInError(f"too many wrong PINs: wait {wait_s} s", wait_s)
        if not hmac.compare_digest(_pin_hash(pin, row["salt"]), row["pin_hash"]):
            raise SignInError("wrong PIN", _wait_s(row["misses"]))
        with self._database.writing() as sql:
            sql.execute("UPDATE staff SET misses = 0 WHERE reference = :reference", row)
        return _staff(row)


def named(sql: Connection, name: str) -> Row | None:
    wanted = typed_text(name, "a name").casefold()
    return next((row for row in _current(sql) if row["name"].casefold() == wanted), None)


def _current(sql: Connection) -> list[Row]:
    return list(select(sql, "SELECT * FROM staff WHERE pin_hash IS NOT NULL ORDER BY name"))


def _require(sql: Connection, name: str) -> Row:
    if (row := named(sql, name)) is None:
        raise UsageError(f"nobody on the staff is called {name}")
    return row


def _staff(row: Row) -> Staff:
    return Staff(row["name"], row["role"], row["reference"])


def _wait_s(misses: int) -> int:
    if misses < ALLOWED_MISSES:
        return 0
    return min(FIRST_WAIT_S << (misses - ALLOWED_MISSES), LONGEST_WAIT_S)


def _hashed(pin: str) -> Row:
    if not (isinstance(pin, str) and re.fullmatch("[0-9]{4,12}", pin)):
        raise UsageError("a PIN is 4 to 12 digits")
    salt = new_reference()
    return {"salt": salt, "pin_hash": _pin_hash(pin, salt)}


def _pin_hash(pin: str, salt: str) -> str:
    return slow_hash(pin, salt.encode(), PIN_COST).hex()
