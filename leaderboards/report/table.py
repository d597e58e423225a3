"""The leaderboard's cells, for the page and for a notebook."""

from collections.abc import Collection, Mapping
from typing import Any, NamedTuple

from .. import sheets
from ..board import Board
from ..measures import MEASURES, Measure
from .styles import Style


class Cell(NamedTuple):
    text: str = ""
    key: float | str = ""
    """What it sorts by. The unknown has none, and comes last."""
    leads: bool = False


class Row(NamedTuple):
    rank: Cell
    name: str
    style: Style | None
    """None for the baseline."""
    cells: list[Cell]


class Heading(NamedTuple):
    title: str
    meaning: str
    sign: int = 1


def context(board: Board, styles: Mapping[str, Style]) -> dict[str, Any]:
    """What the table's template needs."""
    ranked, columns = board.ranked, _columns(board)
    rows = [
        Row(Cell(rank, place) if rank else Cell(), name, styles[name], cells)
        for place, (rank, name, *cells) in enumerate(
            zip(sheets.ranks(ranked).cells, ranked["entrant"], *columns.values(), strict=True)
        )
    ]
    if rows and (baseline := board.baseline):
        cells = [Cell(f"{baseline.score:.3f}", baseline.score), *[Cell()] * (len(columns) - 1)]
        rows.insert(baseline.place, Row(Cell("", baseline.place - 0.5), baseline.name, None, cells))
    return {"headings": [*columns], "rows": rows, "notes": board.notes}


def _columns(board: Board) -> dict[Heading, list[Cell]]:
    """Those after the entrant's name. One in which nothing is known is left out."""
    ranked = board.ranked

    def cells(key: str, texts: sheets.Column, leaders: Collection[str] = ()) -> list[Cell]:
        rows = zip(texts.cells, ranked[key].tolist(), ranked["entrant"], strict=True)
        return [
            Cell(text, value, name in leaders) if text else Cell() for text, value, name in rows
        ]

    def view(by: Measure) -> tuple[Heading, list[Cell]]:
        texts = sheets.numbers(by.title, ranked[by.column], by.form)
        leaders = set(board.leaders.get(by.name, ()))
        return Heading(by.title, by.meaning, by.sign), cells(by.column, texts, leaders)

    score, *others = map(view, MEASURES.values())
    interval = sheets.intervals(ranked["low"], ranked["high"])
    chance = sheets.numbers("Chance first", ranked["chance_first"], ".0%")
    luck = "where the score would lie with endless repetitions"
    first = f"its chance of truly being first by {board.rank_by.title.lower()}"
    columns = [
        score,
        (Heading(interval.heading, luck), cells("low", interval)),
        (Heading(chance.heading, first), cells("chance_first", chance)),
        *others,
    ]
    if ranked["forgiven"].any():
        forgiven = sheets.numbers("Forgiven", ranked["forgiven"], ",.0f")
        heading = Heading(forgiven.heading, "its illegal moves, which counted as passes", -1)
        columns.append((heading, cells("forgiven", forgiven)))
    return {heading: column for heading, column in columns if any(cell.text for cell in column)}
