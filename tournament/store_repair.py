"""Finding damage in a store, and keeping all that is sound."""

import collections
import contextlib
import json
import shutil
import sqlite3
import uuid
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from ..core.errors import first_few
from .schedule import label
from .store_format import MATCH_CHECKSUM, MIGRATIONS, RECORD_CHECKSUM, RUN_CHECKSUM, connect

_LEAST_ROW_BYTES = collections.defaultdict(lambda: 100, run_lineups=10)
"""The file has at least so many bytes for each row of a table, which bounds the search for rows."""
_BAD_MATCHES = f"SELECT lineup, repetition FROM matches WHERE checksum IS NOT {MATCH_CHECKSUM}"
_BAD_RECORDS = f"SELECT lineup, repetition FROM records WHERE checksum IS NOT {RECORD_CHECKSUM}"
_BAD_RUNS = f"SELECT id FROM runs WHERE checksum IS NOT {RUN_CHECKSUM}"


def is_sound(database: sqlite3.Connection, version: int) -> bool:
    """It reads the whole file."""
    checks = ["SELECT * FROM pragma_integrity_check WHERE integrity_check != 'ok'"]
    checks += [_BAD_MATCHES, _BAD_RECORDS, _BAD_RUNS] * (version >= 3)
    try:
        return not any(database.execute(each).fetchone() for each in checks)
    except (sqlite3.Error, UnicodeError) as error:
        if not is_damage(error):
            raise
        return False


def is_damage(error: object) -> bool:
    """Whether an error comes from what a file holds, and not from its disk or its lock."""
    is_undecodable = "decode" in str(error)
    return is_undecodable or getattr(error, "sqlite_errorname", "").startswith("SQLITE_CORRUPT")


def repair(path: Path, version: int) -> str:
    """Replace a store by its sound rows, and keep the damaged file. Returns what to tell users."""
    kept = path.with_name(f"damaged-{uuid.uuid4().hex[:8]}.sqlite")
    draft = path.with_name(".repaired.sqlite")
    draft.unlink(missing_ok=True)
    with contextlib.closing(connect(path)) as old, contextlib.closing(connect(draft)) as new:
        old.text_factory = lambda data: data.decode(errors="replace")
        new.executescript("".join(MIGRATIONS[:version]))
        unread = _copy(old, new, path.stat().st_size)
        new.executescript("".join(MIGRATIONS[version:]))
        with new:
            runs = _drop_unsound(new, "records" in unread)
            if unread & {"versions", "inputs", "kept"}:  # What agents read is no longer known.
                new.execute("REPLACE INTO kept VALUES ('series', ?)", (uuid.uuid4().hex,))
        lost = list(_missing_matches(new))
    shutil.copyfile(path, kept)
    draft.replace(path)
    names = [*(f"the record of run {run}" for run in runs), *lost]
    losses = f" It lost {first_few(names, 8, '; ')}." * bool(names)
    return (
        f"{path.name} was damaged.{losses} The rest is kept, and what this run lacks is played "
        f"again. The damaged file is now {kept.name}."
    )


def _copy(old: sqlite3.Connection, new: sqlite3.Connection, size: int) -> set[str]:
    """Copy every row that can be read. Returns the tables in which some could not be."""
    unread, tables = set(), "SELECT name, sql FROM sqlite_master WHERE type = 'table'"
    for table, definition in new.execute(tables).fetchall():
        has_ids, start = "WITHOUT ROWID" not in definition, 0
        most_rows = size // _LEAST_ROW_BYTES[table]
        query = f"SELECT rowid, * FROM {table} WHERE rowid >= ? LIMIT 1"
        query = query if has_ids else f"SELECT ?1, * FROM {table} LIMIT 1 OFFSET ?1"
        while start <= most_rows:
            try:
                if not (row := old.execute(query, (start,)).fetchone()):
                    break
                start = max(start, min(row[0], most_rows))
                marks = ", ".join("?" * (len(row) - 1))
                new.execute(f"INSERT INTO {table} VALUES ({marks})", row[1:])
            except sqlite3.Error as error:
                if not (is_damage(error) or isinstance(error, sqlite3.IntegrityError)):
                    raise
                unread.add(table)
            start += 1
    new.commit()
    return unread


def _drop_unsound(database: sqlite3.Connection, lost_records: bool) -> list[int]:
    """Delete what fails its checksum, and what then belongs to nothing. Returns the runs."""
    runs = [run for (run,) in database.execute(_BAD_RUNS)]
    places = "(lineup, repetition)"
    for statement in (
        f"matches WHERE {places} IN ({_BAD_MATCHES} UNION {_BAD_RECORDS})",
        *[f"matches WHERE {places} NOT IN (SELECT lineup, repetition FROM records)"] * lost_records,
        "matches WHERE lineup NOT IN (SELECT id FROM lineups)",
        f"records WHERE {places} NOT IN (SELECT lineup, repetition FROM matches)",
        f"runs WHERE id IN ({_BAD_RUNS})",
        "run_lineups WHERE run NOT IN (SELECT id FROM runs)",
        "faults WHERE run NOT IN (SELECT id FROM runs)",
    ):
        database.execute(f"DELETE FROM {statement}")
    return runs


def _missing_matches(database: sqlite3.Connection) -> Iterator[str]:
    """Those that a finished run lists, and the store lacks."""
    listed = "SELECT id, names, max(repetitions) FROM lineups JOIN run_lineups ON id = lineup"
    for line_up, names, repetitions in database.execute(f"{listed} GROUP BY id"):
        rows: Any = database.execute("SELECT repetition FROM matches WHERE lineup = ?", (line_up,))
        for repetition in sorted(set(range(repetitions)) - {each for (each,) in rows}):
            yield f"{label(tuple(json.loads(names)))}, repetition {repetition}"
