"""The gallery's tables. Step N takes a database from format N to N + 1; add steps, edit none."""

_FORMAT_1 = (
    """CREATE TABLE subjects (
        subject TEXT PRIMARY KEY,
        reference TEXT NOT NULL UNIQUE
    )""",
    """CREATE TABLE impressions (
        impression INTEGER PRIMARY KEY AUTOINCREMENT,
        subject TEXT NOT NULL REFERENCES subjects ON DELETE CASCADE ON UPDATE CASCADE,
        kind TEXT NOT NULL,
        position TEXT,
        enrolled_at TEXT NOT NULL,
        ppi REAL,
        ppi_source TEXT NOT NULL,
        ev REAL NOT NULL,
        sha256 TEXT NOT NULL,
        template_version TEXT NOT NULL
    )""",
    "CREATE INDEX impressions_by_subject ON impressions (subject)",
    "CREATE INDEX impressions_by_template_version ON impressions (template_version)",
    # Each size of blob has its own table, so that a search decrypts only what it needs.
    """CREATE TABLE images (
        impression INTEGER PRIMARY KEY REFERENCES impressions ON DELETE CASCADE,
        image BLOB NOT NULL
    )""",
    """CREATE TABLE templates (
        impression INTEGER PRIMARY KEY REFERENCES impressions ON DELETE CASCADE,
        template BLOB NOT NULL
    )""",
    # The two serials only grow: from them every process learns what has changed.
    """CREATE TABLE sketches (
        serial INTEGER PRIMARY KEY AUTOINCREMENT,
        impression INTEGER NOT NULL UNIQUE REFERENCES impressions ON DELETE CASCADE,
        sketch BLOB NOT NULL
    )""",
    """CREATE TABLE withdrawn_sketches (
        serial INTEGER PRIMARY KEY AUTOINCREMENT,
        impression INTEGER NOT NULL
    )""",
    """CREATE TRIGGER withdraw_sketch AFTER DELETE ON sketches BEGIN
        INSERT INTO withdrawn_sketches (impression) VALUES (old.impression);
    END""",
    """CREATE TABLE captures (
        reference TEXT PRIMARY KEY,
        subject TEXT REFERENCES subjects ON DELETE CASCADE ON UPDATE CASCADE,
        name BLOB NOT NULL,
        captured_at TEXT NOT NULL,
        kind TEXT NOT NULL,
        ppi REAL,
        ppi_source TEXT NOT NULL,
        ev REAL NOT NULL,
        accepted INTEGER NOT NULL,
        decision TEXT,
        image BLOB
    )""",
    "CREATE INDEX captures_by_subject ON captures (subject)",
    """CREATE TABLE tombstones (
        keyed_hash BLOB PRIMARY KEY,
        erased_at TEXT NOT NULL
    )""",
)

STEPS: tuple[tuple[str, ...], ...] = (_FORMAT_1,)
FORMAT_VERSION = len(STEPS)
