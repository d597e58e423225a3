"""Clearing an output folder of files that show other results than its leaderboard does.

Most files are replaced with each board. The rest, such as flows.csv or a partial board, are listed
in a hidden file, with a hash of each. So only what Outbid wrote, and nobody has changed since, is
ever removed.
"""

import contextlib
import json
from collections.abc import Sequence
from pathlib import Path

from ..tournament import Results
from ..tournament.identities import hashed
from .files import hash_of, write_text

_LIST = ".derived.json"
WRITTEN = ".written.json"
_HOUSEKEEPING = {_LIST, WRITTEN, ".lock"}


def keep_only(results: Results, folder: Path, written: Sequence[Path] = ()) -> None:
    """List files just written within a folder, and remove those listed for other results."""
    shown, hashes = _read(folder / _LIST)
    if not hashes and not written:
        return
    fresh = {file.relative_to(folder).as_posix(): hash_of(file) for file in written}
    if (current := identity(results)) != shown:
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


def identity(results: Results) -> str:
    """A hash of the matches that count. The run's number would change with every rerun."""
    matches = sorted((each.key, each.repetitions) for each in map(results.stored, results.line_ups))
    return hashed([matches, results.design, sorted(results.faults["entrant"])])


def _remove(folder: Path, name: str, expected: str) -> None:
    """Remove a file if it is as it was written, and then the folders that this leaves empty."""
    file = folder / name
    with contextlib.suppress(OSError):
        inside = file.is_relative_to(folder) and file.resolve() == file
        if not inside or hash_of(file) != expected:
            return
        file.unlink()
        for parent in file.parents[: file.parents.index(folder)]:
            left = list(parent.iterdir())
            if any(each.name not in _HOUSEKEEPING for each in left):
                return
            for each in left:
                each.unlink()
            parent.rmdir()
