"""The match model of the dollar auction."""

import functools
from typing import Any

import numpy as np

from ..agents import MetaStrategy, Player, Seat
from ..scenarios import DollarAuction, InputError
from ..scenarios.auction import Trace, series
from ..scenarios.auction.assessment import assess
from ..scenarios.auction.bidder import ESCALATIONS, PLAYS, PROFIT, REVENUE, WINS, Bidder
from ..scenarios.auction.rules import Log
from ..scenarios.auction.side_information import Informant
from ..scenarios.compiled import Floats, Stream
from ..scenarios.fleet import Fleet, Outcomes
from .match import Match, MatchLog


class AuctionMatch(Match, plays=DollarAuction):
    """Two entrants meet in a series of dollar auctions."""

    game: DollarAuction

    def seat(self, line_up: list[MetaStrategy], referee: int, seeds: list[int]) -> None:
        if len(line_up) != 2:
            raise InputError(f"an auction seats two entrants, not {len(line_up)}")
        game, marks = self.game, len(self.checkpoints)
        watched = not all(each.is_built_in for each in line_up)
        ledger = np.zeros((self.rounds if watched else 0, 3), np.int16)
        self._bidders: list[Bidder] = []
        for position, (each, seed) in enumerate(zip(line_up, seeds, strict=True)):
            arms = game.arm_set(each.arm_choice(game))
            informant = Informant.of(arms, each.side_information, each.spite > 0)
            fleet = Fleet.of(arms.counts, self.rounds, seed, Outcomes.single(informant.told))
            player = Player(self, each, Seat(game, arms, fleet, seed, position, ledger))
            self.players.append(player)
            self._bidders.append(Bidder.of(game, each.spite, player.hooks, informant, marks))
        self._series = series.Series(
            budget=game.budget,
            first=self._bidders[0],
            second=self._bidders[1],
            coin=Stream(state=referee),
            flipped=line_up[0].name > line_up[1].name,
            log=Log.blank(game.budget),
            checkpoints=self.checkpoints,
            samples=np.zeros((marks, game.budget + 4), np.int16),
            ledger=ledger,
        )

    def play(self, until: int) -> None:
        while (status := series.play(self._series, until)) == series.CRAMPED:
            for bidder in self._bidders:
                bidder.habits.grow()
        if status != series.DONE:
            raise self.players[status].failure()

    def payoffs(self) -> Floats:
        totals = [bidder.tally[PROFIT] + bidder.tally[PROFIT + 1] for bidder in self._bidders]
        return np.array([total / max(self.round, 1) for total in totals])

    @property
    def auction(self) -> Trace:
        """The last auction."""
        log = self._series.log
        return Trace(
            self.game.stake, self._series.starter, tuple(log.answers[: log.length].tolist())
        )

    def arm(self, player: Player) -> str | None:
        """The arm that a player last chose, or None if it answers bid by bid."""
        return None if player.hooks.on_bid else player.arms.names[player.fleet.chosen[0]]

    def narrate(self) -> list[str]:
        trace, names = self.auction, [player.name for player in self.players]
        arms = [f"{each.name} plays {arm}" for each in self.players if (arm := self.arm(each))]
        words = {"defer": "defers", "pass": "passes"}
        moves = [
            f"{names[who]} {words.get(str(move), f'bids {move}')}" for who, move in trace.moves
        ]
        profits = ", ".join(f"{n} {p:+}" for n, p in zip(names, trace.profits, strict=True))
        return [*arms, *moves, f"Profits: {profits}"]

    def reporters(self) -> tuple[dict[str, Any], dict[str, Any]]:
        model, agent = super().reporters()
        return model | {"moves": _moves}, agent | {
            "arm": _arm,
            "bid": functools.partial(_of_last_auction, "bids"),
            "profit": functools.partial(_of_last_auction, "profits"),
        }

    def log(self) -> MatchLog:
        logged, bidders = self.logged, self._bidders
        arm_sets = [player.arms for player in self.players]
        learns = [player.meta_strategy.learns for player in self.players]
        measures = assess(self.game, bidders, arm_sets, learns)[..., :logged]
        payoff, utility, regret, gain, exploit = measures
        first, second = (bidder.tally for bidder in bidders)
        revenue = first[REVENUE] + second[REVENUE]
        estimated = any(player.hooks.on_bid for player in self.players)
        details = {"auctions": self._series.samples[[0, logged // 2, logged - 1]]}
        for seat, bidder in enumerate(bidders):
            if learns[seat] and not bidder.hooks.on_bid:
                plays = bidder.history[PLAYS:, :logged]
                counter = np.min_scalar_type(self.rounds)
                details[f"arms {seat}"] = (plays[::2] + plays[1::2]).astype(counter)
        return MatchLog(
            seats={
                "payoff": payoff[:, -1],
                "utility": utility[:, -1],
                "regret": regret[:, -1],
                "wins": np.array([first[WINS], second[WINS]]) / self.round,
                "revenue": np.full(2, revenue / self.round),
                "escalation": np.full(2, first[ESCALATIONS] / self.round),
            },
            curves={
                "nash_gap": gain[0] + gain[1],
                "exploitability": exploit[0] + exploit[1],
                "estimated": np.full(logged, estimated),
            },
            seat_curves={"payoff": payoff.astype(np.float32), "regret": regret.astype(np.float32)},
            details=details,
        )


def _moves(match: AuctionMatch) -> list[tuple[int, int | str]]:
    return match.auction.moves


def _arm(player: Player) -> str | None:
    return player.model.arm(player)  # type: ignore[no-any-return]


def _of_last_auction(field: str, player: Player) -> int:
    return int(getattr(player.model.auction, field)[player.position])
