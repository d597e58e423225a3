"""What one tournament's board and a combined board share: showing and exporting themselves."""

import abc
import functools
import json
from collections.abc import Collection, Iterable
from typing import Any

import pandas as pd
import rich.console

from ..scenarios.errors import InputError, unknown
from . import markup, terminal
from .files import as_csv
from .measures import Measure
from .sheets import Sheet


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

    @property
    @abc.abstractmethod
    def notes(self) -> list[str]:
        """What a reader needs to know of this board, a sentence at a time."""

    @property
    @abc.abstractmethod
    def faults(self) -> pd.DataFrame:
        """Why each disqualified entrant is out, unless it is left out anyway."""

    @abc.abstractmethod
    def __rich__(self) -> rich.console.Group: ...

    @property
    def ranked(self) -> pd.DataFrame:
        """The rows of the table whose status is `ranked`."""
        return self.table[self.table["status"] == "ranked"]

    @property
    def disqualifications(self) -> list[str]:
        return [
            f"Disqualified: {fault['entrant']} ({fault['kind']}): {fault['message']}"
            for fault in self.faults.to_dict("records")
        ]

    def __repr__(self) -> str:
        return terminal.as_text(self)

    def to_markdown(self) -> str:
        """A page with the tables and the notes, in GitHub's dialect."""
        return markup.markdown(*self.heading, self.sheets, self.notes + self.disqualifications)

    def to_latex(self) -> str:
        """The tables as `tabular`s for booktabs, with the notes as comments."""
        return markup.latex(*self.heading, self.sheets, self.notes + self.disqualifications)

    def to_json(self) -> str:
        """The whole table at full precision, with null for what is unknown."""
        document = {
            "title": self.heading[0],
            "rank_by": self.rank_by.name,
            "without": self.without,
            "entrants": _records(self.table),
            "faults": _records(self.faults),
            "notes": self.notes,
        }
        text = json.dumps(document, indent=2, allow_nan=False)
        return text.replace("<", r"\u003c") + "\n"  # Safe to paste into a page's script.

    def _exports(self, name: str) -> dict[str, str]:
        """The board in each format, by the name of its file."""
        return {
            f"{name}.csv": as_csv(self.table),
            f"{name}.md": self.to_markdown(),
            f"{name}.tex": self.to_latex(),
            f"{name}.json": self.to_json(),
        }


def left_out(without: Iterable[str], entrants: Collection[str]) -> list[str]:
    """The names that a board is to leave out, checked and in order."""
    names = sorted({without} if isinstance(without, str) else set(without))
    for name in names:
        if name not in entrants:
            raise InputError(unknown("entrant", name, entrants))
    return names


def _records(table: pd.DataFrame) -> list[dict[Any, Any]]:
    return table.astype(object).where(table.notna(), None).to_dict("records")
