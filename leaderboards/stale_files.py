"""Clearing an output folder of files that show other results than its leaderboard does.

Most files are replaced with each board. The rest, such as flows.csv or a partial board, are listed
in a hidden file, with a hash of each. So only what Outbid wrote, and nobody has changed since, is
ever removed.
"""

import contextlib
import hashlib
import json
from collections.abc import Sequence
from pathlib import Path

from ..tournament import Results
from .files import write_text

_LIST = ".derived.json"
_HOUSEKEEPING = {_LIST, ".lock"}


def keep_only(results: Results, folder: Path, written: Sequence[Path] = ()) -> None:
    """List files just written within a folder, and remove those listed for other results."""
    shown, hashes = _read(folder / _LIST)
    if not hashes and not written:
        return
    fresh = {file.relative_to(folder).as_posix(): _hash_of(file) for file in written}
    if (current := _identity(results)) != shown:
        for name in hashes.keys() - fresh.keys():
            _remove(folder.resolve(), name, hashes[name])
        hashes = {}
    if hashes := hashes | fresh:
        write_text(folder / _LIST, json.dumps({"results": current, "files": hashes}, indent=2))
    else:
        (folder / _LIST).unlink()


def _read(file: Path) -> tuple[str, dict[str, str]]:
    try:
        listed = json.loads(file.read_bytes())
        return listed["results"], {**listed["files"]}
    except (OSError, ValueError, LookupError, TypeError):  # Without a list, everything stays.
        return "", {}


def _identity(results: Results) -> str:
    """Not the run's number, which changes even when the same command is repeated."""
    matches = sorted((each.key, each.repetitions) for each in map(results.stored, results.line_ups))
    return _hash(json.dumps([matches, results.design, sorted(results.faults["entrant"])]).encode())


def _hash(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def _hash_of(file: Path) -> str:
    with file.open("rb") as content:
        return hashlib.file_digest(content, "sha256").hexdigest()


def _remove(folder: Path, name: str, expected: str) -> None:
    """Remove a file if it is as it was written, and then the folders that this leaves empty."""
    file = folder / name
    with contextlib.suppress(OSError):
        inside = file.is_relative_to(folder) and file.resolve() == file
        if not inside or _hash_of(file) != expected:
            return
        file.unlink()
        for parent in file.parents[: file.parents.index(folder)]:
            left = list(parent.iterdir())
            if any(each.name not in _HOUSEKEEPING for each in left):
                return
            for each in left:
                each.unlink()
            parent.rmdir()
