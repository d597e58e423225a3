"""What a match leaves behind."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from numpy.typing import NDArray

Arrays = dict[str, NDArray[Any]]

_PLAYS = "arms "


class MatchLog(NamedTuple):
    """Each number is a mean per round, and NaN where it is unknown."""

    seats: Arrays
    """A number for each seat. There is always a payoff, a utility and a regret."""
    curves: Arrays
    """A number for each checkpoint. There is always a nash_gap."""
    seat_curves: Arrays
    """A number for each seat and checkpoint."""
    details: Arrays
    """Whatever else the game keeps."""

    def first(self) -> "MatchLog":
        """The first match's log, where each array has a leading axis of matches."""
        return MatchLog(*({name: rows[0] for name, rows in group.items()} for group in self))


class MoveRecord(NamedTuple):
    """Every move of a match, in a form that its game can read."""

    moves: int
    data: bytes


def plays_in(details: Mapping[str, NDArray[Any]]) -> dict[int, NDArray[Any]]:
    """For each seat that learns, how often it had played each arm by each checkpoint."""
    return {int(k.removeprefix(_PLAYS)): v for k, v in details.items() if k.startswith(_PLAYS)}


def as_details(plays: Mapping[int, NDArray[Any]]) -> Arrays:
    """The reverse of `plays_in`."""
    return {f"{_PLAYS}{seat}": counts for seat, counts in plays.items()}
