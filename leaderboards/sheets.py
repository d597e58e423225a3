"""Standings as tables of plain text, which the terminal, HTML, Markdown and LaTeX each dress."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import pandas as pd

from .measures import MEASURES, Measure


class Column(NamedTuple):
    heading: str
    cells: list[str]
    is_number: bool = True


Sheet = list[Column]


def rows(sheet: Sheet) -> list[tuple[str, ...]]:
    return list(zip(*(column.cells for column in sheet), strict=True))


def numbers(heading: str, values: Iterable[float], form: str = ".3f") -> Column:
    return Column(heading, ["" if pd.isna(each) else format(each, f"z{form}") for each in values])


def intervals(lows: Iterable[float], highs: Iterable[float], form: str = ".3f") -> Column:
    bounds = zip(lows, highs, strict=True)
    texts = ["" if pd.isna(low) else f"{low:z{form}} to {high:z{form}}" for low, high in bounds]
    return Column("95% interval", texts)


def ranks(table: pd.DataFrame) -> Column:
    places = zip(table["rank"], table["rank"].duplicated(keep=False), strict=True)
    return Column("Rank", ["" if pd.isna(rank) else f"{'=' * tie}{rank}" for rank, tie in places])


def names(table: pd.DataFrame) -> Column:
    return Column("Entrant", list(table["entrant"]), is_number=False)


def measured(table: pd.DataFrame, measures: Sequence[Measure]) -> Sheet:
    return [numbers(each.title, table[each.column], each.form) for each in measures]


def headline(
    table: pd.DataFrame, extra: Sequence[Measure] = (), by: Measure | None = None
) -> Sheet:
    """Ranks, scores and intervals, with the chance of being first if that place is shared.

    The interval is that of the measure that ranks, and stands after it.
    """
    other = by if by and by.column != "score" else None
    bounded = other or MEASURES["payoff"]
    interval = [intervals(table[bounded.bounds[0]], table[bounded.bounds[1]], bounded.form)]
    more = measured(table, extra)
    contested = bool((table["rank"] == 1).sum() > 1 and table["chance_first"].notna().all())
    return [
        ranks(table),
        names(table),
        numbers("Score", table["score"]),
        *(more + interval if other else interval + more),
        *[numbers("First", table["chance_first"], ".0%")] * contested,
    ]


def calls(table: pd.DataFrame) -> list[Sheet]:
    """How often each user's agent was asked for a move, if any was."""
    own = table[table["calls"] > 0]
    forgiven = [numbers("Forgiven illegal moves", own["forgiven"], ",.0f")]
    sheet = [names(own), numbers("Calls", own["calls"], ",.0f")]
    return [sheet + forgiven * bool(own["forgiven"].any())] * bool(len(own))


def listed(names: Sequence[str], most: int = 6) -> str:
    shown = names if len(names) <= most else [*names[: most - 1], f"{len(names) - most + 1} more"]
    return " and ".join(filter(None, [", ".join(shown[:-1]), shown[-1]]))
