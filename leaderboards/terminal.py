"""Boards and sheets in a terminal. Users' text is shown as Text, never read as markup."""

from typing import Literal

from rich import box
from rich.console import Console, Group, RenderableType
from rich.table import Table
from rich.text import Text

from ..core.errors import printable
from ..tournament.schedule import label
from .board import Board
from .findings import finding
from .sheets import Column, Sheet, numbers, rows
from .standings import Standings

_MOST_VIEWS = 10
"""The other views are shown for this many of the best entrants."""


def plain(text: object, style: str = "") -> Text:
    """Text with its control characters spelt out."""
    return Text(printable(text), style)


def as_text(shown: RenderableType) -> str:
    """What a terminal would show, without colour."""
    console = Console(color_system=None, width=100, force_jupyter=False)
    with console.capture() as capture:
        console.print(shown)
    return "\n".join(line.rstrip() for line in capture.get().splitlines())


def table(sheet: Sheet, rule: int | None = None, caption: str | None = None) -> Table:
    """A sheet as a table, with the row at `rule` dimmed."""
    shown = Table(box=box.SIMPLE_HEAD, pad_edge=False, collapse_padding=True, caption=caption)
    for heading, cells, is_number in sheet:
        # Where room is short, headings and names wrap. A number is never cut.
        least = max(map(len, cells), default=0) if is_number else 7
        side: Literal["left", "right"] = "right" if is_number else "left"
        shown.add_column(plain(heading), justify=side, overflow="fold", min_width=least)
    for place, row in enumerate(rows(sheet)):
        shown.add_row(*map(plain, row), style="dim" if place == rule else None)
    return shown


def render(board: Standings, tables: list[Table], finding: str = "") -> Group:
    title, subtitle = board.heading
    return Group(
        plain(title, "bold"),
        plain(subtitle),
        *[plain(finding, "bold")] * bool(finding),
        *tables,
        *(plain(note, "dim") for note in board.notes),
        *(plain(line, "red") for line in board.disqualifications()),
    )


def leaderboard(board: Board) -> Group:
    (first, *views), rule = board.sheets, None
    if board.baseline:
        name, score, rule = board.baseline
        line = {"Entrant": f"── {name} ──", "Score": f"{score:.3f}"}
        for column in first:
            column.cells.insert(rule, line.get(column.heading, ""))
    return render(
        board, [table(first, rule), *map(_best_of, views), *_by_line_up(board)], finding(board)
    )


def _best_of(sheet: Sheet) -> Table:
    more = len(sheet[0].cells) - _MOST_VIEWS
    caption = f"The files have these views for {more:,} more." if more > 0 else None
    return table([each._replace(cells=each.cells[:_MOST_VIEWS]) for each in sheet], caption=caption)


def _by_line_up(board: Board) -> list[Table]:
    """Where a few entrants share many seats, what each earns depends above all on the shares."""
    if not 1 < len(board.line_ups) <= 12 or len(board.line_ups[0]) <= 2 or len(board.ranked) > 3:
        return []
    means = board.payoffs.groupby(["lineup", "entrant"])["payoff"].mean().unstack()
    means = means.reindex([label(each) for each in board.line_ups])
    line_ups = Column("Payoff by line-up", list(means.index), is_number=False)
    return [table([line_ups, *(numbers(str(name), means[name]) for name in means)])]
