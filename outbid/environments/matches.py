"""Matches in which some seats are played from outside, a move at a time. They keep no log."""

import functools
import operator
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from ..agents import MetaStrategy, Player, Seat
from ..agents.fixed import Unchanging
from ..scenarios import DollarAuction, InputError
from ..scenarios.auction.play import series
from ..scenarios.auction.play.outcome_table import UTILITY
from ..scenarios.base import InformationRule
from ..scenarios.compiled import Floats, Record, inline
from ..tournament.auction_match import AuctionMatch
from ..tournament.congestion_match import CongestionMatch
from .observations import ROUND, TAKEN, Bidding, bidding, driving_sizes


class Absent(Record):
    """A bidder that never has an answer, so that play pauses at its turn."""

    @inline
    def bid(self, mine: int, theirs: int) -> int:
        return -1


class Outsider(MetaStrategy):
    """Holds a seat for the user of an environment."""

    learns: ClassVar[bool] = False

    @property
    def side_information(self) -> InformationRule:
        return "posted"

    def learners(self, seat: Seat) -> Record:
        return Absent() if isinstance(seat.game, DollarAuction) else Unchanging()


def read_action(action: Any, count: int, who: str) -> int:
    try:
        if 0 <= (number := operator.index(action)) < count:
            return number
    except TypeError:
        pass
    raise InputError(
        f"{who}: an action is a whole number from 0 to {count - 1:,}, not {action!r:.60}"
    )


class OpenAuction(AuctionMatch):
    """Plays on until an outsider has to answer.

    Attributes:
        turn: That outsider's seat, or -1 when the match is over.
    """

    def seat(self, line_up: list[MetaStrategy], referee: int, seeds: list[int]) -> None:
        super().seat(line_up, referee, seeds)
        for bidder in self._bidders:
            if bidder.hooks.on_bid:
                bidder.frequencies.full = True  # There is no log to count them for.
        self._outside = [isinstance(each, Outsider) for each in line_up]
        self._before, self._collected = [(0, 0)] * len(line_up), [0.0] * len(line_up)
        self._proceed()

    def act(self, action: Any) -> None:
        """Give the answer that is awaited. A bid that the mask rules out is a pass."""
        seat = self.turn
        bid = read_action(action, self.game.budget + 1, self.players[seat].name)
        if seat >= 0:
            legal = self._theirs < bid <= self._bidders[seat].budget
            self._bidders[seat].supply(bid if legal else self._theirs)
            self._proceed()

    def _proceed(self) -> None:
        while (seat := series.play(self._series, self.round + 1)) < 0:
            if seat == series.OUT_OF_ROOM:
                self._series.make_room()
                continue
            self.round += 1
            auction = self._series.auction
            highest, second = auction.highest, auction.second
            bids = [bidder.last for bidder in self._bidders]
            self._before = [(mine, second if mine == highest else highest) for mine in bids]
            if self.round == self.length:
                self.turn, self._theirs = -1, 0
                return
        if not self._outside[seat]:
            raise self.players[seat].failure()
        self.turn, self._theirs = seat, self._bidders[seat].facing

    def observe(self, seat: int) -> Bidding:
        bidder, game, live = self._bidders[seat], self.game, self.turn >= 0
        return bidding(
            game.budget,
            bidder.last if live else 0,
            self._theirs,
            live and self._series.auction.order.item(0) == seat,
            bidder.budget if live else 0,
            self.round,
            bidder.account.purse if game.funds else 0,
            self._before[seat],
        )

    def collect(self, seat: int) -> float:
        """A seat's utility since it was last collected."""
        tally, earlier = self._bidders[seat].cases.tally, self._collected[seat]
        self._collected[seat] = tally.item(UTILITY) + tally.item(UTILITY + 1)
        return self._collected[seat] - earlier

    def arm(self, player: Player) -> None:
        """The arms are already those of the next auction, and stay hidden."""

    def narrate(self) -> list[str]:
        lines = [f"Auction {self.round:,}: {'; '.join(super().narrate())}"] if self.round else []
        if self.turn >= 0:
            bids = ", ".join(
                f"{player.name} {bidder.last}"
                for player, bidder in zip(self.players, self._bidders, strict=True)
            )
            mover = self.players[self.turn].name
            lines.append(f"Auction {self.round + 1:,}: the bids are {bids}; {mover} to move")
        return lines


class OpenNetwork(CongestionMatch):
    """Plays a round once the outsiders' routes are in their fleets' `chosen`."""

    def seat(self, line_up: list[MetaStrategy], referee: int, seeds: list[int]) -> None:
        super().seat(line_up, referee, seeds)
        self._collected = [0.0] * len(line_up)

    def drive(self) -> None:
        self._drive(self.round + 1)
        self.round += 1

    def observe(self, seat: int) -> tuple[NDArray[np.float32], Floats]:
        """A row for each of a seat's drivers, and each one's utility in the last round."""
        fleet, arms = self.players[seat].fleet, self._arms[seat]
        (routes, links), told = driving_sizes(self.game), self._traffic.all_drivers[seat].by_route
        seen = np.zeros((len(arms.route), 1 + 2 * routes + links), np.float32)
        slots = told.slot + fleet.taken
        # Drivers on one route see the same, so the rows are filled in by slot.
        if self.round:
            seen[:, ROUND] = self.round
            flags, losses = self._cells
            seen.put(flags, 1)
            seen.put(losses, told.observations.loss)
            if links:
                seen[:, -links:] = np.append(self._traffic.link_costs, 0)[self._links()]
        return seen.take(slots, axis=0), (-told.loss).take(slots)

    def collect(self, seat: int) -> float:
        """A seat's utility per trip since it was last collected."""
        total, earlier = -self._traffic.all_drivers[seat].total_loss, self._collected[seat]
        self._collected[seat] = total
        return (total - earlier) / self._arms[seat].trips

    @functools.cached_property
    def _cells(self) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
        """Where each slot's flag goes among the slots' rows, and where each observation's loss."""
        (routes, links), arms = driving_sizes(self.game), self._arms[0]
        rows = np.arange(len(arms.route)) * (1 + 2 * routes + links) + TAKEN
        if self.game.feedback != "full":
            return rows + arms.rank, rows + routes + arms.rank
        bounds = self._traffic.all_drivers[0].by_route.bounds
        first = (rows + routes - bounds[:-1]).repeat(np.diff(bounds))
        return rows + arms.rank, first + np.arange(bounds[-1])

    def _links(self) -> NDArray[np.intp]:
        """Each route's links as it is driven now, padded with -1."""
        solved, longest = self._period.solved, driving_sizes(self.game)[1]
        if (key := ("padded links", longest)) not in solved.shared:
            real = np.arange(longest) < np.diff(solved.routes.route_bounds)[:, None]
            solved.shared[key] = np.full(real.shape, -1)
            solved.shared[key][real] = solved.routes.links
        return solved.shared[key]  # type: ignore[no-any-return]

    def narrate(self) -> list[str]:
        return [f"Round {self.round:,}", *(super().narrate() if self.round else [])]
