"""The recorded moves of a run, as a table that is read a chunk at a time."""

from collections.abc import Iterable, Iterator

import numpy as np
import pandas as pd

from ..scenarios.auction.recording import Recording
from .schedule import LineUp, label

COLUMNS = ["lineup", "repetition", "round", "turn", "entrant", "bid", "note"]
_ROWS = 100_000


def bid_chunks(records: Iterable[tuple[LineUp, int, bytes]]) -> Iterator[pd.DataFrame]:
    """`records` has each match's line-up, repetition and record."""
    parts: list[list[np.ndarray]] = []
    rows = 0
    for names, repetition, record in records:
        for moves in Recording(record).chunks():
            size = len(moves.bid)
            same = np.full(size, label(names), object), np.full(size, repetition)
            notes = np.array(moves.note, object) if moves.note else np.full(size, "", object)
            entrants = np.array(names, object)[moves.seat]
            parts.append([*same, moves.round + 1, moves.turn + 1, entrants, moves.bid, notes])
            if (rows := rows + size) >= _ROWS:
                yield _table(parts)
                parts, rows = [], 0
    if parts:
        yield _table(parts)


def _table(parts: list[list[np.ndarray]]) -> pd.DataFrame:
    columns = dict(zip(COLUMNS, map(np.concatenate, zip(*parts, strict=True)), strict=True))
    bids = pd.arrays.IntegerArray(columns["bid"].astype(np.int64), columns["bid"] == 0)
    texts = {name: pd.Categorical(columns[name]) for name in ("lineup", "entrant", "note")}
    return pd.DataFrame({**columns, **texts, "bid": bids})
