"""Two-player games as payoff matrices, for Nashpy, Gambit and OpenSpiel."""

import dataclasses
import os
import re
import urllib.parse
from pathlib import Path
from typing import Any, Self, cast

import numpy as np

from .agents import entrant
from .agents.registry import AgentLike
from .core.errors import needs_extra
from .leaderboards.files import write_text
from .leaderboards.leaderboard import BoardLike, board_of
from .scenarios import DollarAuction, InputError, Scenario
from .scenarios.auction.arms import ArmSet
from .scenarios.compiled import Floats2
from .tournament.auction_match import AuctionMatch

MOST_CELLS = 4_000_000

# Gambit has no escape for a backslash, and misreads one that no ordinary letter follows. It also
# refuses all but printable ASCII, and spaces in a row or at an end.
_UNREADABLE = r'\\(?=[\\"\s]|$)|[^ -~]|^\s|\s$|(?<=\s)\s'


@dataclasses.dataclass(frozen=True, eq=False)
class NormalForm:
    """A game between a row player and a column player."""

    title: str
    players: tuple[str, str]
    strategies: tuple[tuple[str, ...], tuple[str, ...]]
    payoffs: tuple[Floats2, Floats2]
    """Each player's, by the row player's strategy and then the column player's."""

    @staticmethod
    def check(game: Scenario) -> DollarAuction:
        """Refuse a scenario in which two arms alone don't settle the payoffs."""
        if not isinstance(game, DollarAuction):
            raise InputError(
                "only an auction has a game between two arm sets: export a run's results instead"
            )
        if not game.is_plain or game.order == "fixed":
            raise InputError(
                "the game between arm sets needs two bidders, a coin, no noise and no purse: "
                "export a run's results instead"
            )
        return game

    @classmethod
    def of_arms(cls, game: Scenario, rows: AgentLike, columns: AgentLike) -> Self:
        """One auction between two entrants' arm sets, with a fair coin for the start.

        The payoffs are utilities, with each entrant's spite. Of unequal budgets, the row player
        has the first.
        """
        game = cls.check(game)
        first, second = pair = entrant(rows), entrant(columns)
        arms = []
        for turn, each in enumerate(pair):
            # Only a seat at a match shows whether an agent chooses arms.
            with AuctionMatch(game.seen_from(turn), [each, "random"], rounds=1) as match:
                if match.players[0].hooks.on_bid:
                    raise InputError(f"{each.name} answers bid by bid, and has no arms to export")
                arms.append(cast(ArmSet, match.players[0].arms))
        if (cells := len(arms[0]) * len(arms[1])) > MOST_CELLS:
            raise InputError(f"a game has up to {MOST_CELLS:,} pairs of arms, not {cells:,}")
        mine, theirs = game.profits(*arms)
        return cls(
            game.title(),
            (first.name, second.name + " #2" * (first.name == second.name)),
            (arms[0].names, arms[1].names),
            (
                (1 - first.spite) * mine - first.spite * theirs,
                (1 - second.spite) * theirs - second.spite * mine,
            ),
        )

    @classmethod
    def of_results(cls, results: BoardLike, utility: bool = False) -> Self:
        """The symmetric game in which each player picks an entrant, and gets its mean payoff.

        Args:
            results: A finished run, its folder, or a leaderboard, which may leave entrants out.
            utility: Whether to count each entrant's spite.
        """
        board = board_of(results)
        if not board.line_ups:
            raise InputError("the run has no finished match to export")
        if (seats := len(board.line_ups[0])) != 2:
            raise InputError(f"a payoff table needs matches of two seats, and these have {seats}")
        table = board.pairs("utility" if utility else "payoff")
        names, matrix = tuple(table.index), table.to_numpy(np.float64)
        for row, column in np.argwhere(np.isnan(matrix))[:1]:
            if row == column:
                raise InputError(
                    f"{names[row]} never met itself: run the tournament again with --self-play"
                )
            raise InputError(f"{names[row]} never met {names[column]}: leave one of them out")
        title = board.results.setup.title
        return cls(title, ("row", "column"), (names, names), (matrix, matrix.T))

    def to_nashpy(self) -> Any:
        """The game as a `nashpy.Game`."""
        with needs_extra("solvers"):
            import nashpy

        return nashpy.Game(*self.payoffs)

    def to_nfg(self, labels: bool = False) -> str:
        """The text of a Gambit file. OpenSpiel reads it too, unless it `labels` the strategies."""

        def quoted(text: str) -> str:
            # OpenSpiel has no escape for a quotation mark either, and ends a list at a quoted }.
            unreadable = _UNREADABLE if labels else f'{_UNREADABLE}|"|^}}$'
            text = re.sub(unreadable, lambda found: urllib.parse.quote(found[0]), text)
            return '"' + text.replace('"', '\\"') + '"'

        def braced(words: Any) -> str:
            return f"{{ {' '.join(words)} }}"

        sets = (braced(map(quoted, own)) if labels else str(len(own)) for own in self.strategies)
        head = f"NFG 1 R {quoted(self.title)} {braced(map(quoted, self.players))} {braced(sets)}"
        # The row player's strategy changes fastest. Adding 0 turns -0 into 0.
        columns = np.stack(self.payoffs).T.reshape(len(self.strategies[1]), -1) + 0.0
        return "\n".join([head, "", *(" ".join(map(repr, each.tolist())) for each in columns), ""])

    def write(self, path: str | os.PathLike[str], labels: bool = False) -> None:
        """Write a .nfg file, or a .npz file with the matrices `A` and `B` that Nashpy takes."""
        path = Path(path)
        if path.suffix.lower() not in (".nfg", ".npz") or path.is_dir():
            raise InputError(f"{path}: give a file that ends in .nfg or .npz")
        path.parent.mkdir(parents=True, exist_ok=True)
        if path.suffix.lower() == ".nfg":
            write_text(path, self.to_nfg(labels))
            return
        (a, b), (rows, columns) = self.payoffs, self.strategies
        with path.open("wb") as file:
            np.savez_compressed(file, A=a, B=b, rows=rows, columns=columns, players=self.players)
