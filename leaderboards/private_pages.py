"""A page for each student alone: their rank, their results, their fault and a sample auction."""

from collections.abc import Mapping
from typing import Any

from ..scenarios import DollarAuction
from ..scenarios.auction.recording import narration
from . import sheets
from .board import Board
from .files import slug
from .findings import standings
from .report.page import template
from .standings import Standings

FOLDER, _UNRANKED = "private", "Not ranked."


def private_pages(overall: Standings, boards: Mapping[str, Board]) -> dict[str, str]:
    """A page for each submission, by its path. `boards` has each week's, or one named ""."""
    students = {name for each in boards.values() for name in each.results.setup.submissions}
    weeks = {title: _Week(board) for title, board in boards.items() if students}
    ranks = standings(overall)
    pages: dict[str, str] = {}
    for name in sorted(students - set(overall.without)):
        file = slug(name).lower() or "student"
        while f"{file}.html" in pages:  # Two names can have one slug.
            file += "_"
        pages[f"{file}.html"] = template("private.html").render(
            name=name,
            overall=ranks.get(name, _UNRANKED) if len(boards) > 1 else "",
            weeks=[week.of(name) | {"title": title} for title, week in weeks.items()],
        )
    return {f"{FOLDER}/{file}": text for file, text in pages.items()}


class _Week:
    def __init__(self, board: Board) -> None:
        self._board, self._setup = board, board.results.setup
        self._ranks = standings(board)
        self._own, self._theirs = board.pairs(), board.pairs("opponent_payoff")

    def of(self, name: str) -> dict[str, Any]:
        board, faults = self._board, self._board.faults
        page: dict[str, Any] = {
            "game": f"{board.heading[0]}. A payoff is the mean {self._setup.unit}.",
            "standing": self._ranks.get(
                name, _UNRANKED if name in self._setup.entrants else "No entry."
            ),
            "faults": faults[faults["entrant"] == name].to_dict("records"),
        }
        if name not in self._own.index:
            return page
        own = self._own.loc[[name]].iloc[0].dropna().sort_values()
        sheet = [
            sheets.Column("Opponent", list(map(str, own.index)), is_number=False),
            sheets.numbers("Your payoff", own),
            sheets.numbers("Theirs", self._theirs.loc[[name]].iloc[0][own.index]),
        ]
        row = board.ranked[board.ranked["entrant"] == name]
        page |= {"sheet": sheet, "rows": sheets.rows(sheet), "forgiven": row["forgiven"].sum()}
        return page | {"sample": self._sample(name, str(own.index[0]))}

    def _sample(self, name: str, rival: str) -> list[str]:
        """The last auction of their first match against the rival that paid them least."""
        if self._setup.game != DollarAuction.table:
            return []
        met = (each for each in self._board.line_ups if {name, rival} <= {*each})
        line_up = next(each for each in met if name != rival or each.count(name) > 1)
        played, trace = max(self._board.results.samples(*line_up).items())
        game = DollarAuction(stake=trace.stake)
        return [
            f"Auction {played:,} against {rival}",
            *narration(game, trace, line_up, [None] * len(line_up), [], []),
        ]
