"""The gallery's tables.

When SQLite moves a row between pages it can leave a copy behind, which `secure_delete` never
finds. So `blobs` and `sketches` are only appended to, and their rows blanked in place, which moves
nothing; and the tables in `PERSONAL_TABLES` are written afresh after an erasure.
"""

FORMAT_VERSION = 1
PERSONAL_TABLES = ("subjects", "aliases", "consents", "impressions", "frames", "captures")

STATEMENTS = (
    "CREATE TABLE settings (name TEXT PRIMARY KEY, value)",
    "CREATE TABLE blobs (blob INTEGER PRIMARY KEY, content BLOB)",
    """CREATE TABLE subjects (
        subject_ref TEXT PRIMARY KEY,
        subject TEXT NOT NULL UNIQUE,
        case_name TEXT,               -- of elimination prints
        created_at TEXT NOT NULL,
        generation INTEGER NOT NULL,  -- how often the ID had been erased when it was given
        revision INTEGER NOT NULL     -- how often the ID has been corrected
    ) WITHOUT ROWID""",
    "CREATE INDEX subjects_by_spelling ON subjects (subject COLLATE NOCASE)",
    "CREATE INDEX subjects_by_case ON subjects (case_name) WHERE case_name IS NOT NULL",
    """CREATE TABLE aliases (         -- what other galleries call the same subject
        alias TEXT PRIMARY KEY,
        subject_ref TEXT NOT NULL REFERENCES subjects ON DELETE CASCADE
    ) WITHOUT ROWID""",
    "CREATE INDEX aliases_by_subject ON aliases (subject_ref)",
    """CREATE TABLE consents (
        subject_ref TEXT NOT NULL REFERENCES subjects ON DELETE CASCADE,
        given_at TEXT NOT NULL,
        guardian TEXT NOT NULL,
        relation TEXT NOT NULL,
        witness TEXT,
        PRIMARY KEY (subject_ref, given_at, guardian)
    ) WITHOUT ROWID""",
    """CREATE TABLE impressions (
        impression INTEGER PRIMARY KEY AUTOINCREMENT,
        reference TEXT NOT NULL UNIQUE,
        subject_ref TEXT NOT NULL REFERENCES subjects,
        kind TEXT NOT NULL,
        position TEXT,
        enrolled_at TEXT NOT NULL,
        ppi REAL,
        ppi_source TEXT NOT NULL,
        ev REAL NOT NULL,
        sha256 TEXT NOT NULL,
        salt TEXT NOT NULL,
        held INTEGER NOT NULL,
        template_version TEXT NOT NULL,
        image INTEGER NOT NULL,       -- in blobs, as is the template
        template INTEGER,
        sketch INTEGER
    )""",
    "CREATE INDEX impressions_by_subject ON impressions (subject_ref)",
    "CREATE INDEX impressions_by_template_version ON impressions (template_version)",
    """CREATE TABLE sketches (        -- a journal, from which each process learns what has changed
        serial INTEGER PRIMARY KEY,
        impression INTEGER NOT NULL,
        ballprint INTEGER NOT NULL,
        template_version TEXT,
        sketch BLOB                   -- NULL withdraws the impression
    )""",
    "CREATE TABLE frames (sha256 TEXT PRIMARY KEY, frame INTEGER NOT NULL) WITHOUT ROWID",
    """CREATE TABLE captures (
        serial INTEGER PRIMARY KEY,
        reference TEXT NOT NULL UNIQUE,
        subject_ref TEXT REFERENCES subjects,
        name TEXT NOT NULL,           -- as JSON, since a file's name need not be valid text
        captured_at TEXT NOT NULL,
        unit TEXT NOT NULL,
        models TEXT NOT NULL,
        kind TEXT NOT NULL,
        ppi REAL,
        ppi_source TEXT NOT NULL,
        ev REAL NOT NULL,
        accepted INTEGER NOT NULL,
        decision TEXT,
        score REAL,
        officer TEXT,
        case_name TEXT,
        exhibit TEXT,
        revision INTEGER NOT NULL DEFAULT 0,  -- how often the label has been corrected
        number INTEGER,
        retake_of TEXT,
        details TEXT NOT NULL,
        was_sealed INTEGER NOT NULL,
        salt TEXT NOT NULL,
        sha256 TEXT,
        frame_sha256 TEXT REFERENCES frames ON DELETE SET NULL,
        image INTEGER
    )""",
    *(
        f"CREATE INDEX captures_by_{column} ON captures ({column}) WHERE {column} IS NOT NULL"
        for column in ("subject_ref", "case_name", "retake_of", "frame_sha256")
    ),
    """CREATE TABLE staff (
        reference TEXT PRIMARY KEY,
        name TEXT NOT NULL,
        role TEXT NOT NULL,
        salt TEXT NOT NULL,
        pin_hash TEXT,                -- NULL once they have left: their entries still name them
        misses INTEGER NOT NULL DEFAULT 0,
        missed_at_s REAL NOT NULL DEFAULT 0
    )""",
    """CREATE TABLE tombstones (
        pepper TEXT NOT NULL,         -- the hash's key; empty where it is a random reference
        keyed_hash TEXT NOT NULL,
        generation INTEGER NOT NULL,
        erased_on TEXT NOT NULL,
        spreads INTEGER NOT NULL,     -- whether other galleries are to follow
        PRIMARY KEY (pepper, keyed_hash)
    ) WITHOUT ROWID""",
    "CREATE TABLE peppers (pepper TEXT PRIMARY KEY) WITHOUT ROWID",
    "CREATE TABLE units (unit TEXT PRIMARY KEY, public_key TEXT NOT NULL) WITHOUT ROWID",
    """CREATE TABLE custody (
        unit TEXT NOT NULL,
        serial INTEGER NOT NULL,
        entry TEXT NOT NULL,
        signature TEXT NOT NULL,
        PRIMARY KEY (unit, serial)
    ) WITHOUT ROWID""",
)
