"""The leaderboard in a terminal. Users' text is only ever shown as Text, never read as markup."""

from typing import TYPE_CHECKING

import pandas as pd
from rich import box
from rich.console import Group
from rich.table import Table
from rich.text import Text

from ..tournament.schedule import label
from .measures import MEASURES

if TYPE_CHECKING:
    from .leaderboard import Leaderboard


def plain(text: object, style: str = "") -> Text:
    """Text with its control characters spelt out."""
    shown = (each if each.isprintable() else repr(each)[1:-1] for each in str(text))
    return Text("".join(shown), style)


def render(board: "Leaderboard") -> Group:
    setup, by, ranked = board.results.setup, board.rank_by, board.ranked
    tied = ranked["rank"].duplicated(keep=False)
    contested = bool(tied.iloc[:1].any() and ranked["chance_first"].notna().all())
    shown = [MEASURES["utility"], *([by] if by.column not in ("score", "utility") else [])]
    table = Table(box=box.SIMPLE_HEAD, pad_edge=False)
    table.add_column("Rank", justify="right", no_wrap=True)
    table.add_column("Entrant", overflow="fold")
    for heading in [
        "Score",
        "95% interval",
        *(each.title for each in shown),
        *["First"] * contested,
    ]:
        table.add_column(heading, justify="right", no_wrap=True)
    baseline = setup.baseline if by.column == "score" else None
    for row, shared in zip(ranked.to_dict("records"), tied, strict=True):
        if baseline and row["score"] < baseline[1]:
            _rule(table, *baseline)
            baseline = None
        table.add_row(
            "" if pd.isna(row["rank"]) else f"{'=' * shared}{row['rank']}",
            plain(row["entrant"]),
            f"{row['score']:.3f}",
            "" if pd.isna(row["low"]) else f"{row['low']:.3f} to {row['high']:.3f}",
            *("" if pd.isna(row[e.column]) else format(row[e.column], e.form) for e in shown),
            *[f"{row['chance_first']:.0%}"] * contested,
        )
    if baseline:
        _rule(table, *baseline)
    matches = len(board.payoffs[["lineup", "repetition"]].drop_duplicates())
    return Group(
        plain(setup.title, "bold"),
        Text(f"{matches:,} match{'es' * (matches != 1)} of {setup.options['rounds']:,} rounds"),
        table,
        *_by_line_up(board),
        *(plain(note, "dim") for note in board.notes),
        *(
            plain(f"Disqualified: {name} ({kind}): {message}", "red")
            for name, kind, message in board.results.faults.itertuples(index=False)
        ),
    )


def _rule(table: Table, name: str, score: float) -> None:
    table.add_row("", plain(f"── {name} ──"), f"{score:.3f}", style="dim")


def _by_line_up(board: "Leaderboard") -> list[Table]:
    """Where a few entrants share many seats, what each earns depends above all on the shares."""
    if not 1 < len(board.line_ups) <= 12 or len(board.line_ups[0]) <= 2 or len(board.ranked) > 3:
        return []
    means = board.payoffs.groupby(["lineup", "entrant"])["payoff"].mean().unstack()
    table = Table("Payoff by line-up", box=box.SIMPLE_HEAD, pad_edge=False)
    for name in means:
        table.add_column(plain(name), justify="right")
    for line_up in map(label, board.line_ups):
        cells = ("" if pd.isna(mean) else f"{mean:.3f}" for mean in means.loc[line_up])
        table.add_row(plain(line_up), *cells)
    return [table]
