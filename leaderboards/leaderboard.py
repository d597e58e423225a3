"""The standings of a tournament."""

import os
from pathlib import Path

import pandas as pd
import rich.console

from ..tournament import Results
from ..tournament.store import locked
from . import terminal
from .files import as_csv, write_text
from .scores import scores


class Leaderboard:
    """Entrants ranked by their mean payoff over opponents.

    Attributes:
        table: `rank, entrant, score, low, high, utility, status`, best first.
    """

    def __init__(self, results: Results) -> None:
        self.results = results
        table = scores(results.payoffs, "payoff").rename(columns={"mean": "score"})
        table["utility"] = scores(results.payoffs, "utility")["mean"]
        table = table.sort_values("score", ascending=False, kind="stable").reset_index()
        table.insert(0, "rank", table["score"].rank(method="min", ascending=False).astype("Int64"))
        out = results.faults[["entrant"]].assign(status="disqualified")
        self.table = pd.concat([table.assign(status="ranked"), out], ignore_index=True)

    def __rich__(self) -> rich.console.Group:
        return terminal.render(self)

    def __repr__(self) -> str:
        console = rich.console.Console(color_system=None, width=100, force_jupyter=False)
        with console.capture() as capture:
            console.print(self)
        return "\n".join(line.rstrip() for line in capture.get().splitlines())

    def write(self, folder: str | os.PathLike[str]) -> None:
        """Write the leaderboard and the tables behind it as CSV files."""
        tables = {
            "leaderboard": self.table,
            "payoffs": self.results.payoffs,
            "convergence": self.results.convergence,
            "faults": self.results.faults,
        }
        with locked(Path(folder)):
            for name, table in tables.items():
                write_text(Path(folder, f"{name}.csv"), as_csv(table))
