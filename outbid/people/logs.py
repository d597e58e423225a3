"""The log of one person's match: a CSV file with a row for each decision."""

import contextlib
import dataclasses
import itertools
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple, TextIO

import numpy as np

from ..agents.escalator_likelihood import Decisions
from ..core.csv_tables import read_table
from ..core.tables import Table, check_size, column_name
from ..scenarios import InputError
from ..scenarios.compiled import Longs, Longs2

MOST_DECISIONS = 1_000_000
_LARGEST = 1_000_000_000


class Decision(NamedTuple):
    round: int
    """From 1."""
    stake: int
    budget: int
    wins_before: int
    """The auctions won before this one. A row is written before its own outcome is known."""
    mine: int
    theirs: int
    bid: int | None
    """None is a pass."""


@contextlib.contextmanager
def new_log(path: Path | None) -> Iterator[TextIO]:
    """A file that did not exist before: the given one, or the first free bids-N.csv."""
    for name in [path] if path else (Path(f"bids-{n}.csv") for n in itertools.count(1)):
        try:
            name.parent.mkdir(parents=True, exist_ok=True)
            file = name.open("x", encoding="utf-8", buffering=1)
            break
        except OSError as error:
            if not (name.is_symlink() or name.exists()):
                raise InputError(f"{name}: can't write the log: {error.strerror}") from None
    else:
        raise InputError(f"{path} exists, and a log never overwrites; choose another name")
    try:
        with file:
            yield file
    finally:
        if name.is_file() and not name.stat().st_size:
            name.unlink()


def write(file: TextIO, decision: Decision) -> None:
    if not file.tell():
        print(*Decision._fields, sep=",", file=file)
    print(*decision[:-1], decision.bid or "pass", sep=",", file=file)


def read(paths: Sequence[Path]) -> tuple[Decisions, int]:
    """The decisions in some logs, and how many of them are jump bids."""
    if not paths:
        raise InputError("give at least one log")
    matches: dict[Path, Longs2] = {}
    count = 0
    for path in paths:
        if path.resolve() in matches:
            raise InputError(f"{path} is given twice")
        matches[path.resolve()] = match = _read_match(path)
        count += match.shape[1]
        check_size(count, MOST_DECISIONS, "decisions with the logs before it", path)
    stake, mine, theirs, bid, elapsed, won = np.hstack(list(matches.values()))
    raised = (bid > 0).astype(np.int64)
    decisions = Decisions(
        stake=stake, mine=mine, theirs=theirs, raised=raised, elapsed=elapsed, won=won
    )
    return decisions, int((bid > theirs + 1).sum())


def _read_match(path: Path) -> Longs2:
    table = read_table(path, Decision._fields, Decision._fields, (), MOST_DECISIONS)
    if not len(table):
        raise InputError(f"{path}: it has no decisions")
    words = {cell: column_name(cell) for cell in set(table.columns["bid"])}
    passed = np.array([words[cell] == "pass" for cell in table.columns["bid"]])
    bids = ["0" if gone else cell for gone, cell in zip(passed, table.columns["bid"], strict=True)]
    table = dataclasses.replace(table, columns={**table.columns, "bid": bids})
    columns = np.array([_whole_numbers(table, name) for name in Decision._fields])
    rounds, stake, budget, _, mine, theirs, bid = columns
    table.refuse(rounds < 1, "rounds count from 1")
    table.refuse(stake < 2, "the stake must be at least 2")
    table.refuse(theirs < mine + (mine > 0), "theirs must be above mine")
    table.refuse(theirs >= budget, "theirs must be below the budget")
    table.refuse(~passed & (bid <= theirs), "the bid must be above theirs, or the word pass")
    table.refuse(bid > budget, "the bid is above the budget")

    # The bid to beat rises through an auction, so this undoes any sorting in a spreadsheet.
    order = np.lexsort((theirs, rounds))
    rounds, stake, _, wins, mine, theirs, bid = columns[:, order]
    lines = Table(table.source, {}, lambda row: table.place(order[row]))
    elapsed, won = np.diff(rounds, prepend=0), np.diff(wins, prepend=0)
    last_bid = np.append(0, bid[:-1])
    hint = "a file holds all the rows of one match, once each"
    last_theirs = np.append(0, theirs[:-1])
    lines.refuse((elapsed == 0) & (theirs == last_theirs), f"this decision is given twice; {hint}")
    gone = (last_bid == 0) & (last_theirs > 0)  # Whoever declines to open may still answer a bid.
    lines.refuse((elapsed == 0) & gone, f"this round has ended in a pass; {hint}")
    own = np.where(elapsed == 0, last_bid, 0)
    lines.refuse(mine != own, f"mine is not the bid before it in this round; {hint}")
    could_win = (elapsed > 0) & (last_bid > 0)
    lines.refuse((won < 0) | (won > could_win), f"wins_before does not fit the rows before; {hint}")
    elapsed[0] = -1
    return np.array([stake, mine, theirs, bid, elapsed, won])


def _whole_numbers(table: Table, name: str) -> Longs:
    numbers = table.numbers(name)
    table.refuse(
        np.isnan(numbers), f"{name} is missing" + "; write pass for a pass" * (name == "bid")
    )
    whole = (numbers >= 0) & (numbers <= _LARGEST) & (numbers == np.floor(numbers))
    table.refuse(~whole, f"{name} must be a whole number from 0 to {_LARGEST:,}")
    return numbers.astype(np.int64)
