"""The record of a match of auctions: every move with its note, as the store keeps it."""

import json
import zlib
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from ..compiled import Ints, Longs
from .game import DollarAuction
from .play.series import Series
from .play.transcript import SEAT_SHIFT, Transcript
from .trace import Trace

LONGEST_NOTE, MOST_NOTES = 10_000, 20_000_000
"""In characters: for one move, and for one seat in a match."""

_BID = (1 << SEAT_SHIFT) - 1
_CHUNK = 200_000
_ARRAYS = {"moves": "<i4", "starts": "<i8", "arms": "<i2", "purses": "<i8"}

Notes = dict[tuple[int, int, int], str]
"""By the rounds that were over, the turn from 0, and the seat."""


class MoveRecorder:
    """Answers a bidder's questions on the moves of a series, and takes its notes."""

    def __init__(self, series: Series) -> None:
        self._series, self.notes = series, Notes()
        self._room = [MOST_NOTES * bool(len(series.transcript.arms))] * len(series.bidders)

    def moves(self, seat: int, played: int) -> list[tuple[int, int | None]]:
        """Those of the auction that followed so many, as far as it has come."""
        series, auction = self._series, self._series.auction
        if range(series.round + 1)[played] < series.round:
            moves = series.transcript.of_round(played).tolist()
            return [(move >> SEAT_SHIFT, move & _BID or None) for move in moves]
        seats, bids = (each[: auction.length].tolist() for each in (auction.seats, auction.answers))
        rows = zip(seats, bids, [0, *bids], strict=False)
        return [(who, bid if bid > highest else None) for who, bid, highest in rows]

    def active(self, seat: int) -> list[int]:
        bidders = self._series.bidders
        anyone = self._series.auction.reentry or len(bidders) == 2
        return [number for number, each in enumerate(bidders) if anyone or not each.out]

    def note(self, seat: int, text: str) -> None:
        key = self._series.round, self._series.auction.length, seat
        before = self.notes.get(key, "")
        most = min(LONGEST_NOTE, len(before) + self._room[seat])
        whole = f"{before}\n{text}" if before else str(text)
        if kept := whole[:most].encode(errors="replace").decode():
            self.notes[key] = kept
            self._room[seat] -= len(kept) - len(before)

    def packed(self, arm_names: Sequence[Sequence[str]]) -> bytes:
        """The record so far. A seat that answers bid by bid has no names of arms."""
        series, transcript = self._series, self._series.transcript
        arrays = {name: getattr(transcript, name)[: series.round] for name in _ARRAYS}
        arrays["moves"] = transcript.moves[: transcript.used]
        header = {
            "shapes": [each.shape for each in arrays.values()],
            "arm_names": arm_names,
            "budgets": [each.tree.budget for each in series.bidders],
            "notes": [[*key, text] for key, text in self.notes.items()],
        }
        data = (arrays[name].astype(kind, copy=False).tobytes() for name, kind in _ARRAYS.items())
        return zlib.compress(b"".join([json.dumps(header).encode(), b"\n", *data]), 1)

    def count(self) -> int:
        """How many moves there have been."""
        transcript = self._series.transcript
        return int(transcript.moves[transcript.starts[: self._series.round]].sum())


class Moves(NamedTuple):
    """Columns with a row for each move. Rounds and turns count from 0, and a pass has the bid 0."""

    round: Longs
    turn: Longs
    seat: Ints
    bid: Ints
    note: list[str] | None


class Recording:
    """A match, read back from its record."""

    def __init__(self, packed: bytes) -> None:
        text, _, data = zlib.decompress(packed).partition(b"\n")
        self._header: dict[str, Any] = json.loads(text)
        arrays, offset = dict[str, Any](), 0
        for (name, kind), shape in zip(_ARRAYS.items(), self._header["shapes"], strict=True):
            arrays[name] = np.frombuffer(data, kind, int(np.prod(shape)), offset).reshape(shape)
            offset += arrays[name].nbytes
        self._transcript = Transcript(case_starts=np.zeros(0, np.int64), **arrays)
        self._notes: Notes = {
            (at, turn, seat): text for at, turn, seat, text in self._header["notes"]
        }

    def chunks(self) -> Iterator[Moves]:
        moves, starts = self._transcript.moves, self._transcript.starts
        ends = moves[starts].cumsum(dtype=np.int64)
        cuts = ends.searchsorted(np.arange(_CHUNK, ends[-1], _CHUNK))
        for rounds in np.split(np.arange(len(starts)), cuts):
            lengths = moves[starts[rounds]]
            played = rounds.repeat(lengths)
            turn = np.arange(len(played)) - (lengths.cumsum() - lengths).repeat(lengths)
            made = moves[starts[played] + 1 + turn]
            seat, notes = made >> SEAT_SHIFT, None
            if self._notes:
                keys = zip(played.tolist(), turn.tolist(), seat.tolist(), strict=True)
                notes = [self._notes.get(key, "") for key in keys]
            yield Moves(played, turn, seat, made & _BID, notes)

    def narrate(self, played: int, game: DollarAuction, names: Sequence[str]) -> list[str]:
        """The auction that followed so many."""
        transcript, moves = self._transcript, self._transcript.of_round(played)
        sample = np.array([moves >> SEAT_SHIFT, np.maximum.accumulate(moves & _BID)], np.int16)
        trace = Trace.of(sample, game.stake, game.bidders, game.payment == "all")
        chosen = zip(self._header["arm_names"], transcript.arms[played].tolist(), strict=True)
        arms = [own[arm] if own else None for own, arm in chosen]
        notes = [self._notes.get((played, *each), "") for each in enumerate(trace.players)]
        purses = transcript.purses[played].tolist() if len(transcript.purses) else []
        return narration(game, trace, names, arms, self._header["budgets"], purses, notes)


def narration(
    game: DollarAuction,
    trace: Trace,
    names: Sequence[str],
    arms: Sequence[str | None],
    budgets: Sequence[int],
    purses: Sequence[int],
    notes: Sequence[str] = (),
) -> list[str]:
    """One auction in words. `purses` are as it left them, and `notes` are by turn."""

    def each(values: Sequence[int], form: str) -> str:
        return ", ".join(
            f"{name} {value:{form}}" for name, value in zip(names, values, strict=True)
        )

    lines = [f"Budgets: {each(budgets, ',')}"] if game.budgets else []
    lines += [f"{name} plays {arm}" for name, arm in zip(names, arms, strict=True) if arm]
    for turn, (who, move) in enumerate(trace.moves):
        lines.append(f"{names[who]} {_WORDS.get(str(move), f'bids {move}')}")
        lines += [f"  > {line}" for line in (notes[turn] if notes else "").splitlines()]
    lines.append(f"Profits: {each(trace.profits, '+')}")
    if game.funds:
        lines.append(f"Left in the {'bankroll' if game.bankroll else 'purse'}: {each(purses, ',')}")
    return lines


_WORDS = {"defer": "defers", "pass": "passes"}
