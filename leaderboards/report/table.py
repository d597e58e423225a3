"""The leaderboard's cells, for the page and for a notebook."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, NamedTuple

import pandas as pd

from ..measures import MEASURES
from .looks import Look

if TYPE_CHECKING:
    from ..leaderboard import Leaderboard


class Cell(NamedTuple):
    text: str = ""
    key: float | str = ""
    """What it sorts by. The unknown has none, and comes last."""
    leads: bool = False


class Row(NamedTuple):
    rank: Cell
    name: str
    look: Look | None
    """None for the baseline."""
    cells: list[Cell]


class Heading(NamedTuple):
    title: str
    meaning: str
    sign: int = 1


def context(board: "Leaderboard", looks: Mapping[str, Look]) -> dict[str, Any]:
    """What the table's template needs. A column in which nothing is known is left out."""
    ranked = board.ranked
    known = {column for column in ranked if ranked[column].notna().any()}
    views = {name: each for name, each in MEASURES.items() if each.column in known}
    headings = {
        each.column: Heading(each.title, each.meaning, each.sign) for each in views.values()
    }
    first = f"its chance of truly being first by {board.rank_by.title.lower()}"
    extras = {
        "low": Heading("95% interval", "where the score would lie with endless repetitions"),
        "chance_first": Heading("Chance first", first),
    }
    headings = {"score": headings.get("score")} | extras | headings  # type: ignore[assignment]
    headings = {column: heading for column, heading in headings.items() if column in known}
    forms = {each.column: each.form for each in views.values()} | {"chance_first": ".0%"}
    leaders = {each.column: set(board.leaders.get(name, [])) for name, each in views.items()}

    def cell(row: Mapping[Any, Any], column: str) -> Cell:
        if pd.isna(value := row[column]):
            return Cell()
        if column == "low":
            return Cell(f"{value:z.3f} to {row['high']:z.3f}", value)
        return Cell(
            format(value, f"z{forms[column]}"), value, row["entrant"] in leaders.get(column, ())
        )

    rows: list[Row] = []
    tied = ranked["rank"].duplicated(keep=False)
    for row, shared in zip(ranked.to_dict("records"), tied, strict=True):
        rank = Cell() if pd.isna(row["rank"]) else Cell(f"{'=' * shared}{row['rank']}", len(rows))
        cells = [cell(row, column) for column in headings]
        rows.append(Row(rank, row["entrant"], looks[row["entrant"]], cells))
    if rows and (baseline := board.results.setup.baseline) and board.rank_by.column == "score":
        name, score = baseline
        place = int((ranked["score"] >= score).sum())
        cells = [Cell(format(score, forms["score"]), score), *[Cell()] * (len(headings) - 1)]
        rows.insert(place, Row(Cell("", place - 0.5), name, None, cells))
    faults = board.faults.to_numpy().tolist()
    return {"headings": [*headings.values()], "rows": rows, "notes": board.notes, "faults": faults}
