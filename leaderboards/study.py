"""What an evolution, a sweep and a fingerprint share: showing and writing themselves."""

import abc
import os
from pathlib import Path

import pandas as pd
import rich.console

from ..core.errors import InputError, printable, unknown
from ..tournament.store import locked
from . import terminal
from .files import as_csv, write_all
from .report.chart import FORMATS, Chart
from .sheets import Sheet


class Study(abc.ABC):
    """Tidy tables and their charts.

    Attributes:
        table: The main result.
        heading: A title, and a line on what was done.
        notes: What a reader needs to know, a sentence at a time.
    """

    table: pd.DataFrame
    heading: tuple[str, str]
    notes: list[str]

    @property
    @abc.abstractmethod
    def tables(self) -> dict[str, pd.DataFrame]:
        """Each table, by the name of its file."""

    @property
    @abc.abstractmethod
    def charts(self) -> dict[str, Chart]:
        """Each chart, by the name of its file."""

    @property
    @abc.abstractmethod
    def sheets(self) -> list[Sheet]:
        """What the terminal shows."""

    def write(self, folder: str | os.PathLike[str], charts: str = "svg") -> None:
        """Write the tables as CSV, the notes as text, and the charts as svg, png or pdf."""
        if charts not in FORMATS:
            raise InputError(unknown("format", charts, FORMATS))
        with locked(Path(folder)):
            texts = {f"{name}.csv": as_csv(table) for name, table in self.tables.items()}
            notes = "".join(f"{printable(line)}\n" for line in (*self.heading, *self.notes))
            write_all(Path(folder), texts | {"notes.txt": notes})
            for name, chart in self.charts.items():
                chart.save(Path(folder, f"{name}.{charts}"))

    def __rich__(self) -> rich.console.Group:
        return rich.console.Group(
            terminal.plain(self.heading[0], "bold"),
            terminal.plain(self.heading[1]),
            *map(terminal.table, self.sheets),
            *map(terminal.plain, self.notes),
        )

    def __repr__(self) -> str:
        return terminal.as_text(self)
