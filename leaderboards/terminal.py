"""The leaderboard in a terminal. Users' text is only ever shown as Text, never read as markup."""

import math
from typing import TYPE_CHECKING

from rich import box
from rich.console import Group
from rich.table import Table
from rich.text import Text

if TYPE_CHECKING:
    from .leaderboard import Leaderboard


def plain(text: object, style: str = "") -> Text:
    """Text with its control characters spelt out."""
    shown = (each if each.isprintable() else repr(each)[1:-1] for each in str(text))
    return Text("".join(shown), style)


def render(board: "Leaderboard") -> Group:
    setup = board.results.setup
    table = Table(box=box.SIMPLE_HEAD, pad_edge=False)
    table.add_column("Rank", justify="right")
    table.add_column("Entrant", overflow="fold")
    for heading in ("Score", "95% interval", "Own utility"):
        table.add_column(heading, justify="right", no_wrap=True)
    baseline = setup.baseline
    for row in board.table[board.table["status"] == "ranked"].to_dict("records"):
        if baseline and row["score"] < baseline[1]:
            table.add_row("", f"── {baseline[0]} ──", f"{baseline[1]:.3f}", style="dim")
            baseline = None
        interval = "" if math.isnan(row["low"]) else f"{row['low']:.3f} to {row['high']:.3f}"
        cells = f"{row['score']:.3f}", interval, f"{row['utility']:.3f}"
        table.add_row(str(row["rank"]), plain(row["entrant"]), *cells)
    if baseline:
        table.add_row("", f"── {baseline[0]} ──", f"{baseline[1]:.3f}", style="dim")
    rounds = setup.options["rounds"]
    return Group(
        plain(setup.title, "bold"),
        Text(f"{board.results.matches:,} matches of {rounds:,} rounds"),
        table,
        Text(f"The score is the mean {setup.unit}, averaged over opponents.", "dim"),
        *(
            plain(f"Disqualified: {name} ({kind}): {message}", "red")
            for name, kind, message in board.results.faults.itertuples(index=False)
        ),
    )
