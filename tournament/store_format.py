"""The store's tables in each format, and the checksums of its matches and runs."""

import sqlite3
import zlib
from pathlib import Path

APPLICATION = int.from_bytes(b"OBID")

# Damage can change a value's type, or make text that is not UTF-8, so each is cast to bytes.
_PLACE = "CAST(lineup || ' ' || repetition AS BLOB)"
MATCH_CHECKSUM = f"""checksum(
    (SELECT CAST(fields AS BLOB) FROM layouts WHERE id = layout), {_PLACE}, CAST(log AS BLOB)
)"""
RECORD_CHECKSUM = f"checksum({_PLACE}, CAST(moves AS BLOB), CAST(record AS BLOB))"
RUN_CHECKSUM = """checksum(CAST(id || setup || ifnull(finished, '') AS BLOB))
    + (SELECT ifnull(sum(checksum(CAST(lineup || key || names || repetitions AS BLOB))), 0)
        FROM run_lineups JOIN lineups ON lineups.id = lineup WHERE run = runs.id)
    + (SELECT ifnull(sum(checksum(CAST(entrant || kind || message AS BLOB))), 0)
        FROM faults WHERE run = runs.id)"""

_FORMAT_1 = f"""
BEGIN;
CREATE TABLE runs (
    id INTEGER PRIMARY KEY,
    started TEXT NOT NULL,
    finished TEXT,
    setup TEXT NOT NULL
);
CREATE TABLE lineups (id INTEGER PRIMARY KEY, key TEXT NOT NULL UNIQUE, names TEXT NOT NULL);
CREATE TABLE layouts (id INTEGER PRIMARY KEY, fields TEXT NOT NULL UNIQUE);
CREATE TABLE matches (
    lineup INTEGER NOT NULL REFERENCES lineups,
    repetition INTEGER NOT NULL,
    layout INTEGER NOT NULL REFERENCES layouts,
    log BLOB NOT NULL,
    PRIMARY KEY (lineup, repetition)
);
CREATE TABLE run_lineups (
    run INTEGER NOT NULL REFERENCES runs,
    lineup INTEGER NOT NULL REFERENCES lineups,
    repetitions INTEGER NOT NULL,
    PRIMARY KEY (run, lineup)
);
CREATE TABLE faults (
    run INTEGER NOT NULL REFERENCES runs,
    entrant TEXT NOT NULL,
    kind TEXT NOT NULL,
    message TEXT NOT NULL
);
PRAGMA application_id = {APPLICATION};
PRAGMA user_version = 1;
COMMIT;
"""
_FORMAT_2 = """
BEGIN;
CREATE TABLE versions (id INTEGER PRIMARY KEY, identity TEXT NOT NULL);
CREATE INDEX versions_by_identity ON versions (identity);
CREATE TABLE inputs (
    version INTEGER NOT NULL REFERENCES versions,
    kind TEXT NOT NULL,
    name BLOB NOT NULL,
    digest TEXT NOT NULL,
    PRIMARY KEY (version, kind, name)
) WITHOUT ROWID;
CREATE TABLE kept (name TEXT PRIMARY KEY, value TEXT NOT NULL) WITHOUT ROWID;
PRAGMA user_version = 2;
COMMIT;
"""
_FORMAT_3 = f"""
BEGIN;
CREATE TABLE records (
    lineup INTEGER NOT NULL REFERENCES lineups,
    repetition INTEGER NOT NULL,
    moves INTEGER NOT NULL,
    record BLOB NOT NULL,
    checksum INTEGER NOT NULL,
    PRIMARY KEY (lineup, repetition)
);
ALTER TABLE matches ADD checksum INTEGER;
ALTER TABLE runs ADD checksum INTEGER;
UPDATE matches SET checksum = {MATCH_CHECKSUM};
UPDATE runs SET checksum = {RUN_CHECKSUM};
PRAGMA user_version = 3;
COMMIT;
"""
MIGRATIONS = _FORMAT_1, _FORMAT_2, _FORMAT_3
"""A store is brought up to date when a run writes to it. It is read as it is."""
VERSION = len(MIGRATIONS)


def checksum(*parts: bytes | None) -> int:
    total = 0
    for part in parts:
        total = zlib.crc32(part or b"", total)
    return total


def connect(path: Path) -> sqlite3.Connection:
    """A connection whose queries can use the checksums."""
    database = sqlite3.connect(path, timeout=60)
    database.create_function("checksum", -1, checksum)
    return database
