"""A board as text, Markdown, LaTeX, JSON and CSV."""

import abc
import json
from typing import Any

import pandas as pd
import rich.console

from . import markup, terminal
from .files import as_csv
from .standings import Standings


class Exports(Standings):
    @abc.abstractmethod
    def __rich__(self) -> rich.console.Group: ...

    def __repr__(self) -> str:
        return terminal.as_text(self)

    @property
    def _shared_notes(self) -> list[str]:
        return self.notes + self.disqualifications(shared=True)

    def to_markdown(self) -> str:
        """A page with the tables and the notes, in GitHub's dialect."""
        return markup.markdown(*self.heading, self.sheets, self._shared_notes)

    def to_latex(self) -> str:
        """The tables as `tabular`s for booktabs, with the notes as comments."""
        return markup.latex(*self.heading, self.sheets, self._shared_notes)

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


def _records(table: pd.DataFrame) -> list[dict[Any, Any]]:
    return table.astype(object).where(table.notna(), None).to_dict("records")
