"""Whether an output folder already holds a board's files, so that a rerun need not build them."""

import contextlib
import functools
import json
from collections.abc import Iterable
from pathlib import Path

from ..scenarios.compiled.jit import compiled_folder
from ..tournament.identities import hashed
from .board import Board
from .files import hash_of, write_text
from .report.vega import vega_script
from .stale_files import WRITTEN, identity


def inputs(board: Board, all_bids: bool) -> str:
    """A hash of all that a board's files depend on."""
    results = board.results
    choices = board.rank_by.name, board.without, board.all_views, all_bids
    run = identity(results), results.setup.model_dump_json(), results.faults.to_numpy().tolist()
    return hashed([_version(), run, choices])


@functools.cache
def _version() -> list[object]:
    templates = sorted(Path(__file__).with_name("report").glob("templates/*"))
    return [compiled_folder().name, len(vega_script()), *map(hash_of, templates)]


def unchanged(folder: Path, made_from: str) -> list[Path]:
    """The files that were made from these inputs, if all are still as they were written."""
    with contextlib.suppress(OSError, ValueError, LookupError, TypeError):
        hashes = {**json.loads((folder / WRITTEN).read_bytes())[made_from]}
        if all(hash_of(folder / name) == expected for name, expected in hashes.items()):
            return [folder / name for name in hashes]
    return []


def note(folder: Path, made_from: str, files: Iterable[Path]) -> None:
    hashes = {file.relative_to(folder).as_posix(): hash_of(file) for file in files}
    write_text(folder / WRITTEN, json.dumps({made_from: hashes}, indent=2))
