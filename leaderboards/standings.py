"""What one tournament's board and a combined board share."""

import abc
import functools
from collections.abc import Collection, Iterable

import pandas as pd

from ..core.errors import InputError, unknown
from .measures import Measure
from .sheets import Sheet

PRIVATE = "The cause is on its private page."


class Standings(abc.ABC):
    rank_by: Measure
    without: list[str]

    @functools.cached_property
    @abc.abstractmethod
    def table(self) -> pd.DataFrame: ...

    @property
    @abc.abstractmethod
    def heading(self) -> tuple[str, str]:
        """A title, and a line on what was played."""

    @property
    @abc.abstractmethod
    def sheets(self) -> list[Sheet]:
        """The ranking, and then the figures that stand beside it, as text."""

    @functools.cached_property
    @abc.abstractmethod
    def notes(self) -> list[str]:
        """What a reader needs to know of this board, a sentence at a time."""

    @property
    @abc.abstractmethod
    def faults(self) -> pd.DataFrame:
        """Why each disqualified entrant is out, unless it is left out anyway."""

    @property
    def ranked(self) -> pd.DataFrame:
        """The rows of the table whose status is `ranked`."""
        return self.table[self.table["status"] == "ranked"]

    def shared_message(self, entrant: str, message: str) -> str:
        """A fault's message as everyone may read it."""
        return message

    def disqualifications(self, shared: bool = False) -> list[str]:
        """A line for each fault. `shared` lines are for pages that a whole class reads."""
        lines = []
        for fault in self.faults.to_dict("records"):
            name, message = fault["entrant"], fault["message"]
            message = self.shared_message(name, message) if shared else message
            lines.append(f"Disqualified: {name} ({fault['kind']}): {message}")
        return lines


def left_out(without: Iterable[str], entrants: Collection[str]) -> list[str]:
    """The names that a board is to leave out, checked and in order."""
    names = sorted({without} if isinstance(without, str) else set(without))
    for name in names:
        if name not in entrants:
            raise InputError(unknown("entrant", name, entrants))
    return names
