"""The leaderboard's cells, for the page and for a notebook."""

from collections.abc import Mapping
from typing import NamedTuple

from .. import sheets
from ..board import Board
from ..measures import Measure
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


class Table(NamedTuple):
    headings: list[Heading]
    rows: list[Row]
    out: list[tuple[str, str]]
    """Each disqualified entrant, with the kind of its fault."""


_Column = tuple[Heading, list[Cell]]


def main_table(board: Board, styles: Mapping[str, Style]) -> Table:
    """The score, the measure that ranks with its interval, and the other means."""
    ranked, by = board.ranked, board.rank_by
    (score, *others), bounded = board.shown_measures, by if by.is_mean else board.shown_measures[0]
    low, high = bounded.bounds
    luck = f"where its {bounded.title.lower()} would lie with endless repetitions"
    first = f"its chance of truly being first by {by.title.lower()}"
    chances = sheets.numbers("Chance first", ranked["chance_first"], ".0%")
    forgiven = sheets.numbers("Forgiven", ranked["forgiven"], ",.0f")
    columns = [
        *(_view(board, each) for each in dict.fromkeys([score, bounded])),
        _plain(board, low, sheets.intervals(ranked[low], ranked[high], bounded.form), luck),
        _plain(board, "chance_first", chances, first),
        *(_view(board, each) for each in others if each != bounded),
    ]
    if ranked["forgiven"].any():
        columns.append(_plain(board, "forgiven", forgiven, "its illegal moves, taken as passes"))
    table = _table(board, styles, columns)
    if table.rows and (baseline := board.baseline):
        cells = [
            Cell(f"{baseline.score:.3f}", baseline.score),
            *[Cell()] * (len(table.headings) - 1),
        ]
        line = Row(Cell("", baseline.place - 0.5), baseline.name, None, cells)
        table.rows.insert(baseline.place, line)
    return table._replace(out=list(zip(board.faults["entrant"], board.faults["kind"], strict=True)))


def ratings_table(board: Board, styles: Mapping[str, Style]) -> Table:
    """The ratings that the main table leaves out."""
    return _table(board, styles, [_view(board, each) for each in board.hidden_measures])


def _table(board: Board, styles: Mapping[str, Style], columns: list[_Column]) -> Table:
    """A column in which nothing is known is left out."""
    ranked = board.ranked
    known = {heading: cells for heading, cells in columns if any(cell.text for cell in cells)}
    rows = zip(sheets.ranks(ranked).cells, ranked["entrant"], *known.values(), strict=True)
    return Table(
        [*known],
        [Row(Cell(r, at) if r else Cell(), n, styles[n], c) for at, (r, n, *c) in enumerate(rows)],
        [],
    )


def _plain(board: Board, key: str, texts: sheets.Column, meaning: str, sign: int = 1) -> _Column:
    rows = zip(texts.cells, board.ranked[key].tolist(), strict=True)
    cells = [Cell(text, value) if text else Cell() for text, value in rows]
    return Heading(texts.heading, meaning, sign), cells


def _view(board: Board, by: Measure) -> _Column:
    """The best value leads, unless some entrant's is unknown."""
    values = board.ranked[by.column]
    texts = sheets.numbers(by.title, values, by.form)
    heading, cells = _plain(board, by.column, texts, by.meaning, by.sign)
    best = (
        texts.cells[(by.sign * values).argmax()] if len(values) and values.notna().all() else None
    )
    return heading, [cell._replace(leads=cell.text == best) for cell in cells]
