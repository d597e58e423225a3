"""The match model of the dollar auction."""

import functools
from typing import Any, cast

import numpy as np

from ..agents import MetaStrategy, Player, Seat
from ..scenarios import DollarAuction, InputError
from ..scenarios.auction import Trace
from ..scenarios.auction.account import Account
from ..scenarios.auction.game import endings
from ..scenarios.auction.measures import assessment
from ..scenarios.auction.play import series
from ..scenarios.auction.play.auction_cache import AuctionCache
from ..scenarios.auction.play.bidder import Bidder
from ..scenarios.auction.play.outcome_table import (
    ESCALATIONS,
    PLAYS,
    PROFIT,
    REVENUE,
    WINS,
    RecentRounds,
)
from ..scenarios.auction.play.side_information import SideInformation
from ..scenarios.auction.play.transcript import Transcript
from ..scenarios.auction.recording import MoveRecorder, narration
from ..scenarios.compiled import Floats, Stream
from ..scenarios.compiled.heartbeat import HEARTBEAT
from ..scenarios.compiled.snapshots import Snapshot
from ..scenarios.fleet import Fleet, OracleFeedback, Outcomes
from .match import Match, Reseat
from .match_log import MatchLog, MoveRecord, as_details

_MOST_SNAPSHOT_BYTES = 8_000_000
_FIRST_SAMPLED, _SAMPLED_EVERY = 3, 25


class AuctionMatch(Match, plays=DollarAuction):
    """Entrants meet in a series of dollar auctions."""

    game: DollarAuction

    def seat(self, line_up: list[MetaStrategy], referee: int, seeds: list[int]) -> None:
        game, count = self.game, len(line_up)
        if count != game.bidders:
            raise InputError(f"the auction seats {game.bidders} entrants, not {count}")
        watched = self.is_recorded or not all(each.is_built_in for each in line_up)
        self._last_bids = np.zeros((self.rounds if watched else 0, 1 + count), np.int16)
        seating = sorted(range(count), key=lambda position: line_up[position].name)
        self._games = [
            game.seen_from(seating.index(seat) + self.repetition) for seat in range(count)
        ]
        self._arm_sets = [
            own.arm_set(each.arm_choice(own))
            for own, each in zip(self._games, line_up, strict=True)
        ]
        # Whoever may be told of other arms sits down last, when it is known if its rival has any.
        full = game.feedback == "full"
        keys = [
            (each.oracle_chance, full * each.learns, full * each.is_built_in) for each in line_up
        ]
        order = sorted(range(count), key=keys.__getitem__)
        known = {seat: self._admit(line_up[seat], seat, seeds[seat]) for seat in order}
        self.players.sort(key=lambda player: player.position)
        if order != sorted(order):
            self.agents.sort("position", ascending=True, inplace=True)
        # If nobody takes notes, no result depends on what is cached, so a rematch can keep it.
        self._keeps_cache = self._all_have_arms() and not any(
            known[each.position].needs_notes(each.hooks) for each in self.players
        )
        cache = AuctionCache.blank(self.rounds * game.is_plain * (4 if self._keeps_cache else 1))
        self._bidders = [self._bidder(p, known[p.position], cache.cases) for p in self.players]
        auction = game.auction_state(seating, self.repetition)
        kept = self.is_recorded, self.is_recorded and bool(game.funds)
        self._series = series.Series(
            auction=auction,
            bidders=tuple(self._bidders),
            cache=cache,
            recent=RecentRounds.blank(),
            coin=Stream(state=0),
            seating=np.array(seating, np.int32),
            checkpoints=self.checkpoints,
            samples=np.full((len(self.checkpoints), 2, len(auction.answers)), -1, np.int16),
            last_bids=self._last_bids,
            transcript=Transcript.blank(len(self._last_bids), cache.cases, count, *kept),
        )
        self._seed_chance(referee, seeds)

    def _admit(self, agent: MetaStrategy, position: int, seed: int) -> SideInformation:
        """Add a player. Returns what the rules let it be told."""
        game, arms = self.game, self._arm_sets[position]
        sees_other_arms, full = game.informs(agent.spite), self._has_full_feedback(agent)
        rule = agent.side_information if sees_other_arms else "none"
        known = SideInformation.of(arms, rule, agent.spite > 0, room=len(arms) * full)
        fleet = Fleet.of(arms.counts, self.rounds, seed, Outcomes.single(known.told))
        if agent.oracle_chance and game.has_oracle() and self._all_have_arms():
            fleet.oracle = OracleFeedback.blank(agent.oracle_chance, len(arms))
        place = self._games[position], arms, fleet, seed, position, game.seat_state()
        self.players.append(
            Player(self, agent, Seat(*place, self._last_bids, sees_other_arms, full))
        )
        return known

    def _all_have_arms(self) -> bool:
        return not any(player.hooks.on_bid for player in self.players)

    def _has_full_feedback(self, agent: MetaStrategy) -> bool:
        is_offered = self.game.feedback == "full" and self._all_have_arms()
        return is_offered and agent.side_information != "none"

    def _bidder(self, player: Player, known: SideInformation, cases: int) -> Bidder:
        agent, seat = player.meta_strategy, player.position
        if full := self._has_full_feedback(agent):
            known.reveal_all()
        if full or player.fleet.oracle.chance:
            known.finals = endings(self._arm_sets[1 - seat], self._arm_sets[seat])
        account, marks = cast(Account, player.state), len(self.checkpoints)
        traces = agent.side_information == "trace"
        return Bidder.of(self.game, agent.spite, player.hooks, account, known, marks, cases, traces)

    def _seed_chance(self, referee: int, seeds: list[int]) -> None:
        self._series.seed = self._series.coin.state = referee
        for bidder, seed in zip(self._bidders, seeds, strict=True):
            bidder.stream.state = seed ^ referee

    def snapshot(self) -> Reseat | None:
        # All that a built-in holds is in its record, and in an auction it starts the same way
        # whatever its seed. That is not known of a plug-in or of a subclass.
        if len(self._last_bids) or type(self) is not AuctionMatch or self.game.rotation() > 1:
            return None
        tables = [each.cases for each in self._bidders] * self._keeps_cache
        lasting: list[object] = [HEARTBEAT, *(each.tree for each in self._bidders)]
        lasting += [self._series.cache] * self._keeps_cache + [each.results for each in tables]
        try:
            saved = Snapshot(self._series, lasting, _MOST_SNAPSHOT_BYTES)
        except OverflowError:
            return None

        def reseat(referee: int, seeds: list[int]) -> None:
            kept = self._bidders[0].cases.kept
            saved.restore()
            for table in tables:
                table.kept = kept
            self._seed_chance(referee, seeds)
            for player, seed in zip(self.players, seeds, strict=True):
                player.fleet.stream.state = seed

        return reseat

    def _choices(self, player: Player) -> assessment.Choices:
        arms = self._arm_sets[player.position]
        learns = player.meta_strategy.learns and not player.hooks.on_bid
        return assessment.Choices(
            arms, arms if learns else self._games[player.position].arm_set(), learns
        )

    @functools.cached_property
    def _assessor(self) -> assessment.Assessor:
        return assessment.Assessor(self.game, self._series, [*map(self._choices, self.players)])

    def play(self, until: int) -> None:
        while (status := series.play(self._series, until)) == series.OUT_OF_ROOM:
            self._series.make_room()
        if status != series.DONE:
            raise self.players[status].failure()

    def payoffs(self) -> Floats:
        return np.array(
            [bidder.cases.tally[PROFIT] / max(self.round, 1) for bidder in self._bidders]
        )

    @property
    def nash_gap(self) -> float:
        if self._assessor.is_sampled or not self.round:
            return super().nash_gap
        return self._assessor.nash_gap(self.logged)

    @property
    def auction(self) -> Trace:
        """The last auction."""
        game, sample = self.game, self._series.samples[self.logged - 1]
        trace = Trace.of(sample, game.stake, game.bidders, game.payment == "all")
        return trace._replace(starter=self._series.starter)  # An empty purse gives no answer.

    def arm(self, player: Player) -> str | None:
        """The arm that a player last chose, or None if it answers bid by bid."""
        return None if player.hooks.on_bid else player.arms.names[player.fleet.chosen[0]]

    def stayed_out(self, seat: int) -> bool:
        return not self._bidders[seat].last

    def narrate(self) -> list[str]:
        names, arms = [each.name for each in self.players], [*map(self.arm, self.players)]
        purses = [each.account.purse for each in self._bidders]
        return narration(self.game, self.auction, names, arms, self.budgets, purses)

    @property
    def budgets(self) -> list[int]:
        return [each.tree.budget for each in self._bidders]

    @functools.cached_property
    def _move_recorder(self) -> MoveRecorder:
        return MoveRecorder(self._series)

    def answer(self, seat: int, question: str, *arguments: Any) -> Any:
        scribe = self._move_recorder
        answers: Any = {"moves": scribe.moves, "active": scribe.active, "note": scribe.note}
        return answers[question](seat, *arguments)

    def record(self) -> MoveRecord:
        arms = [() if each.hooks.on_bid else each.arms.names for each in self.players]
        return MoveRecord(self._move_recorder.count(), self._move_recorder.packed(arms))

    def reporters(self) -> tuple[dict[str, Any], dict[str, Any]]:
        model, agent = super().reporters()
        own = {"payoff": _payoff, "arm": _arm, "bid": _bid, "profit": _profit}
        return model | {"moves": _moves}, agent | own

    def full_log(self) -> MatchLog:
        """A sampled gap takes longer than the play, so only some repetitions have one."""
        turn = self.repetition // self.game.rotation()
        self._assessor.skips_sampling = turn >= _FIRST_SAMPLED and turn % _SAMPLED_EVERY > 0
        log, self._assessor.skips_sampling = super().full_log(), False
        return log

    def log(self) -> MatchLog:
        logged, bidders = self.logged, self._bidders
        rounds = np.minimum(self.checkpoints[:logged], self.round)
        payoff, utility, regret, gain, exploit = self._assessor.measures(rounds)
        shares = np.array([bidder.cases.tally[:PLAYS] for bidder in bidders]).T / self.round
        estimated = self._assessor.is_sampled or any(each.hooks.on_bid for each in self.players)
        sampled = [0, logged // 2, logged - 1]
        details = {"auctions": self._series.samples[sampled], "auction rounds": rounds[sampled]}
        learners = [seat for seat, each in enumerate(self._assessor.players) if each.learns]
        details |= as_details({seat: self._plays(seat) for seat in learners})
        order = self._series.seating  # So that sums don't depend on the order of the seats.
        return MatchLog(
            seats={
                "payoff": payoff[:, -1],
                "utility": utility[:, -1],
                "regret": regret[:, -1],
                "wins": shares[WINS],
                "revenue": np.full(len(bidders), shares[REVENUE, order].sum()),
                "escalation": shares[ESCALATIONS],
            },
            curves={
                "nash_gap": gain[order].sum(axis=0),
                "exploitability": exploit[order].sum(axis=0),
                "estimated": np.full(logged, estimated),
            },
            seat_curves={"payoff": payoff.astype(np.float32), "regret": regret.astype(np.float32)},
            details=details,
        )

    def _plays(self, seat: int) -> Any:
        player, tallies = (
            self.players[seat],
            self._bidders[seat].cases.history[PLAYS:, : self.logged],
        )
        plays = (tallies[::2] + tallies[1::2]).astype(np.min_scalar_type(self.rounds))
        if self.game.rotation() == 1:
            return plays
        # Each budget has its own arms. This gives every repetition the same rows.
        rows = {name: row for row, name in enumerate(player.meta_strategy.arm_names(self.game))}
        spread = np.zeros((len(rows), plays.shape[1]), plays.dtype)
        np.add.at(spread, [rows[name] for name in player.arms.names], plays)
        return spread


class _Moves(list[tuple[int, int | str]]):
    def __deepcopy__(self, memo: object) -> list[tuple[int, int | str]]:
        """Mesa copies what it collects, and would go through every move."""
        return list(self)


def _moves(match: AuctionMatch) -> list[tuple[int, int | str]]:
    return _Moves(match.auction.moves)


def _arm(player: Player) -> str | None:
    return player.model.arm(player)  # type: ignore[no-any-return]


def _payoff(player: Player) -> float:
    return float(
        player.model._bidders[player.position].cases.tally.item(PROFIT) / player.model.round
    )


def _bid(player: Player) -> int:
    return int(player.model._bidders[player.position].last)


def _profit(player: Player) -> int:
    return int(player.fleet.outcomes.payoff.item(0))
