"""The SQLite file that holds every match ever finished in an output folder.

Matches are only ever added. A line-up's key covers all that its matches depend on, so any run can
use them again, and a run's results are the matches of the line-ups that it lists when it finishes.
"""

import contextlib
import datetime
import itertools
import json
import logging
import os
import sqlite3
import tempfile
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple, Self

import filelock

from ..agents import Fault
from ..core.errors import printable
from ..scenarios import InputError
from .inputs import Input, Inputs
from .packing import Packed
from .schedule import LineUp, label
from .store_format import (
    APPLICATION,
    MIGRATIONS,
    RECORD_CHECKSUM,
    RUN_CHECKSUM,
    VERSION,
    checksum,
    connect,
)
from .store_repair import is_damage, is_sound, repair

FILE = "results.sqlite"

_CHUNK = 8_000_000
_ROWS = 190
"""In one statement, which before SQLite 3.32 has at most 999 parameters."""


class StoredLineUp(NamedTuple):
    names: LineUp
    id: int
    repetitions: int
    key: str


class Chunk(NamedTuple):
    """Matches with one layout: for each, its line-up's place in a list, and its repetition."""

    line_ups: list[int]
    repetitions: list[int]
    layout: str
    data: bytes


def output_folder(out: str | os.PathLike[str] | None) -> tuple[Path, object]:
    """The given folder or else a temporary one, which lasts while the second value is held."""
    if out is not None:
        return Path(out), None
    scratch = tempfile.TemporaryDirectory(prefix="outbid-")
    return Path(scratch.name), scratch


@contextlib.contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Create an output folder, and keep other processes from writing to it."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        lock = filelock.FileLock(folder.resolve() / ".lock", blocking=False, is_singleton=True)
        lock.acquire()
    except filelock.Timeout:
        raise InputError(
            f"another run is writing to {folder}; wait, or use another folder"
        ) from None
    except OSError as error:
        cause = "it is a file" if isinstance(error, FileExistsError) else error.strerror
        raise InputError(f"can't write to the output folder {folder}: {cause}") from None
    try:
        yield
    finally:
        lock.release()


class Store:
    """An open store. Each method that writes is one transaction."""

    def __init__(self, folder: Path, write: bool = False, verify: bool = False) -> None:
        """With `verify`, all of it is read, and repaired if it is damaged."""
        self.path = path = folder / FILE
        if not write and not path.is_file():
            raise InputError(f"there are no results in {folder}: it has no {FILE}")
        self._layouts: dict[str, int] = {}
        try:
            self._db = connect(path)
        except sqlite3.Error as error:
            raise InputError(f"can't open {path}: {error}") from None
        try:
            self._check(write, verify)
        except (sqlite3.Error, UnicodeError, InputError) as error:
            self._db.close()
            hint = "; move it away to start afresh" * (not isinstance(error, InputError) and write)
            raise InputError(f"can't use {path}: {error}{hint}") from None

    def _check(self, write: bool, verify: bool) -> None:
        if write and not self._value("SELECT count(*) FROM sqlite_master"):
            self._db.executescript(MIGRATIONS[0])
        if self._value("PRAGMA application_id") != APPLICATION:
            raise InputError("it is not an Outbid store")
        if (version := self._value("PRAGMA user_version")) > VERSION:
            raise InputError(
                f"it has format {version}, from a newer Outbid; this one reads up to {VERSION}"
            )
        if verify and not is_sound(self._db, version):
            self._db.close()
            logging.getLogger("outbid").warning("%s", printable(repair(self.path, version)))
            self._db, version = connect(self.path), VERSION
        for script in MIGRATIONS[version:] * write:
            self._db.executescript(script)
        self._is_current = write or version >= 3

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: object, error: object, traceback: object) -> None:
        self._db.close()
        if isinstance(error, sqlite3.Error) and is_damage(error):
            raise self._damaged("a page")

    def _damaged(self, part: str) -> InputError:
        return InputError(
            f"{part} is damaged in {self.path}; run the tournament again, which keeps the rest"
        )

    def _seal(self, run: int) -> None:
        self._db.execute(f"UPDATE runs SET checksum = {RUN_CHECKSUM} WHERE id = ?", (run,))

    def _value(self, query: str, *parameters: Any) -> Any:
        row = self._db.execute(query, parameters).fetchone()
        return row and row[0]

    def begin_run(self, setup: Mapping[str, Any]) -> int:
        query = "INSERT INTO runs (started, setup) VALUES (?, ?)"
        try:
            with self._db:
                run = self._db.execute(query, (_now(), json.dumps(setup))).lastrowid or 0
                self._seal(run)
                return run
        except sqlite3.OperationalError as error:
            raise InputError(f"can't write to {self.path}: {error}") from None

    def kept(self, name: str, default: str, replace: bool = False) -> str:
        """A value that lasts from run to run. The default is kept if there is none, or if told."""
        with self._db:
            query = f"INSERT OR {'REPLACE' if replace else 'IGNORE'} INTO kept VALUES (?, ?)"
            self._db.execute(query, (name, default))
        return str(self._value("SELECT value FROM kept WHERE name = ?", name))

    def setups(self) -> Iterator[dict[str, Any]]:
        """The setup of each run that began, from the latest."""
        for (run,) in self._db.execute("SELECT id FROM runs ORDER BY id DESC").fetchall():
            yield json.loads(self._value("SELECT setup FROM runs WHERE id = ?", run))

    def versions(self, identity: str) -> Iterator[tuple[int, Inputs]]:
        """Each version of an agent, with what it read. The latest is the first."""
        query = "SELECT id FROM versions WHERE identity = ? ORDER BY id DESC"
        for (version,) in self._db.execute(query, (identity,)).fetchall():
            query = "SELECT kind, name, digest FROM inputs WHERE version = ?"
            rows = self._db.execute(query, (version,))
            yield version, {Input(kind, os.fsdecode(name)): digest for kind, name, digest in rows}

    def new_version(self, identity: str) -> int:
        with self._db:
            query = "INSERT INTO versions (identity) VALUES (?)"
            return self._db.execute(query, (identity,)).lastrowid or 0

    def add_inputs(self, version: int, inputs: Inputs) -> None:
        with self._db:
            rows = (
                (version, kind, os.fsencode(name), each) for (kind, name), each in inputs.items()
            )
            self._db.executemany("INSERT OR REPLACE INTO inputs VALUES (?, ?, ?, ?)", rows)

    def line_up_ids(self, keys: Mapping[LineUp, str]) -> dict[LineUp, int]:
        """The id of each line-up with these keys, which is new where the key is."""
        with self._db:
            rows = ((key, json.dumps(names)) for names, key in keys.items())
            query = "INSERT INTO lineups (key, names) VALUES (?, ?) ON CONFLICT (key) DO UPDATE"
            self._db.executemany(
                f"{query} SET names = excluded.names WHERE names != excluded.names", rows
            )
        query = "SELECT id FROM lineups WHERE key = ?"
        return {names: self._value(query, key) for names, key in keys.items()}

    def first_match(self, key: str) -> tuple[int, int] | None:
        """The id of the line-up with a key, and its first stored repetition, if it has one."""
        query = (
            "SELECT lineup, repetition FROM lineups JOIN matches ON id = lineup WHERE key = ? "
            "ORDER BY repetition LIMIT 1"
        )
        return self._db.execute(query, (key,)).fetchone()  # type: ignore[no-any-return]

    def played(self, line_up: int) -> tuple[int, set[int]]:
        """How many repetitions are stored with no gap from the first, and which others are."""
        query = "SELECT repetition FROM matches WHERE lineup = ? ORDER BY repetition"
        unbroken, others = 0, set()
        for (repetition,) in self._db.execute(query, (line_up,)):
            if repetition == unbroken:
                unbroken += 1
            else:
                others.add(repetition)
        return unbroken, others

    def add(self, matches: Iterable[tuple[int, int, Packed]]) -> None:
        """Keep finished matches, each given with its line-up's id and its repetition."""
        matches = list(matches)
        with self._db:
            if records := [(*place, *log.record) for *place, log in matches if log.record]:
                given = "SELECT ? AS lineup, ? AS repetition, ? AS moves, ? AS record"
                query = f"INSERT OR IGNORE INTO records SELECT *, {RECORD_CHECKSUM} FROM ({given})"
                self._db.executemany(query, records)
            rows = [
                (key, at, self._layout(layout), data, _checksum(layout, key, at, data))
                for key, at, (layout, data, _) in matches
            ]
            # `executemany` would wait, after each row, for a playing thread to give up the GIL.
            for start in range(0, len(rows), _ROWS):
                some = rows[start : start + _ROWS]
                marks = ", ".join(["(?, ?, ?, ?, ?)"] * len(some))
                query = f"INSERT OR IGNORE INTO matches VALUES {marks}"
                self._db.execute(query, list(itertools.chain(*some)))

    def _layout(self, fields: str) -> int:
        if fields not in self._layouts:
            self._db.execute("INSERT OR IGNORE INTO layouts (fields) VALUES (?)", (fields,))
            self._layouts[fields] = self._value("SELECT id FROM layouts WHERE fields = ?", fields)
        return self._layouts[fields]

    def finish_run(self, run: int, repetitions: Mapping[int, int], faults: Iterable[Fault]) -> None:
        """Say how many repetitions of which line-ups count, and who was disqualified."""
        with self._db:
            counted = ((run, *each) for each in repetitions.items())
            self._db.executemany("INSERT INTO run_lineups VALUES (?, ?, ?)", counted)
            rows = ((run, *fault) for fault in faults)
            self._db.executemany("INSERT INTO faults VALUES (?, ?, ?, ?)", rows)
            self._db.execute("UPDATE runs SET finished = ? WHERE id = ?", (_now(), run))
            self._seal(run)

    def run(self, run: int | None) -> tuple[int, dict[str, Any]]:
        """A finished run's number and set-up. The default is the last run."""
        query = "SELECT id, finished, setup FROM runs WHERE id = coalesce(?, id) ORDER BY id DESC"
        row = self._db.execute(query, (run,)).fetchone()
        query = f"SELECT checksum IS {RUN_CHECKSUM} FROM runs WHERE id = ?"
        if row and self._is_current and not self._value(query, row[0]):
            raise self._damaged(f"the record of run {row[0]}")
        if not row:
            raise InputError(f"{self.path} has no run {run or 'yet'}")
        if not row[1]:
            raise InputError(
                f"run {row[0]} in {self.path} did not finish; run it again to carry on"
            )
        return row[0], json.loads(row[2])

    def line_ups(self, run: int) -> list[StoredLineUp]:
        """A run's line-ups, in their canonical order."""
        query = (
            "SELECT names, id, repetitions, key FROM run_lineups, lineups "
            "WHERE id = lineup AND run = ?"
        )
        rows = self._db.execute(query, (run,))
        return sorted(StoredLineUp(tuple(json.loads(names)), *rest) for names, *rest in rows)

    def faults(self, run: int) -> list[Fault]:
        query = "SELECT entrant, kind, message FROM faults WHERE run = ? ORDER BY entrant"
        return [Fault(*row) for row in self._db.execute(query, (run,))]

    def recorded_moves(self, line_ups: Iterable[StoredLineUp]) -> int:
        query = "SELECT total(moves) FROM records WHERE lineup = ? AND repetition < ?"
        counted = line_ups if self._is_current and self._value("SELECT 1 FROM records") else ()
        return int(sum(self._value(query, each.id, each.repetitions) for each in counted))

    def records(
        self, line_ups: Iterable[StoredLineUp], first: int = 0
    ) -> Iterator[tuple[LineUp, int, bytes]]:
        """The line-up, repetition and record of each recorded match from a repetition on."""
        query = (
            f"SELECT repetition, record, checksum IS {RECORD_CHECKSUM} FROM records "
            "WHERE lineup = ? AND repetition >= ? AND repetition < ? ORDER BY repetition"
        )
        for each in line_ups if self._is_current else ():
            rows = self._db.execute(query, (each.id, first, each.repetitions))
            for repetition, record, is_whole in rows:
                if not is_whole:
                    raise self._damaged(f"the match {label(each.names)}, repetition {repetition},")
                yield each.names, repetition, record

    def chunks(self, line_ups: Iterable[StoredLineUp], first: int = 0) -> Iterator[Chunk]:
        """The matches of these line-ups from a repetition on, a few megabytes at a time."""
        layouts = dict(self._db.execute("SELECT id, fields FROM layouts"))
        kept = "checksum" if self._is_current else "0"
        query = (
            f"SELECT repetition, layout, CAST(log AS BLOB), {kept} FROM matches "
            "WHERE lineup = ? AND repetition >= ? AND repetition < ? ORDER BY repetition"
        )
        waiting: dict[int, list[tuple[int, int, bytes]]] = {}
        size = 0

        def flush() -> Iterator[Chunk]:
            for layout, rows in waiting.items():
                places, repetitions, logs = zip(*rows, strict=True)
                yield Chunk(list(places), list(repetitions), layouts[layout], b"".join(logs))
            waiting.clear()

        for place, line_up in enumerate(line_ups):
            rows = self._db.execute(query, (line_up.id, first, line_up.repetitions))
            for repetition in range(first, line_up.repetitions):
                found, layout, log, stored = next(rows, (-1, 0, b"", 0))
                if (
                    found != repetition
                    or layout not in layouts
                    or (
                        self._is_current
                        and stored != _checksum(layouts[layout], line_up.id, found, log)
                    )
                ):
                    match = f"{label(line_up.names)}, repetition {repetition}"
                    raise self._damaged(f"the match {match},")
                waiting.setdefault(layout, []).append((place, repetition, log))
                size += len(log)
                if size > _CHUNK:
                    yield from flush()
                    size = 0
        yield from flush()


def _checksum(layout: str, line_up: int, repetition: int, log: bytes) -> int:
    """MATCH_CHECKSUM, without a call from SQLite for each match."""
    return checksum(layout.encode(), b"%d %d" % (line_up, repetition), log)


def _now() -> str:
    return datetime.datetime.now(datetime.UTC).isoformat(timespec="seconds")
