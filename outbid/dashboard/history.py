"""What a live match has shown so far, copied out of the process that plays it."""

import dataclasses
from typing import NamedTuple, Self

import numpy as np

from ..agents import Fault, FaultError
from ..scenarios.auction import Trace
from ..scenarios.compiled import Floats
from ..tournament.auction_match import AuctionMatch
from ..tournament.congestion_match import CongestionMatch
from ..tournament.jobs import Job, Plan
from ..tournament.match import Match
from ..tournament.match_log import plays_in

MOST_POINTS = 400


class Point(NamedTuple):
    nash_gap: float
    payoffs: Floats
    mean_time: float
    """NaN outside a network."""


class Mix(NamedTuple):
    """How one seat divides its play among its arms."""

    arms: tuple[str, ...]
    shares: Floats
    held: bool
    """Whether these are the learner's own probabilities, or else its choices in the last step."""


@dataclasses.dataclass(frozen=True)
class History:
    names: list[str]
    round: int
    rounds: int
    running: bool
    points: dict[int, Point]
    """By round, in order."""
    estimated: bool
    plays: dict[int, Floats]
    """For each seat that learns, how often it has chosen each arm."""
    mixes: dict[int, Mix]
    auction: Trace | None
    flows: Floats | None
    budgets: list[int]
    """Each seat's, if they are unequal."""

    @classmethod
    def of(cls, match: Match, before: Self | None) -> Self:
        log, points = match.log(), dict(before.points if before else {})
        marks = np.minimum(match.checkpoints[: match.logged], match.round)
        unknown = np.full(len(marks), np.nan)
        payoffs = log.seat_curves.get("payoff", np.tile(unknown, (len(match.players), 1)))
        columns = log.curves["nash_gap"], payoffs.T, log.curves.get("mean_time", unknown)
        if len(points) >= MOST_POINTS:
            points = dict(list(points.items())[::2])
        points |= dict(zip(marks.tolist(), map(Point, *columns), strict=True))
        plays, mixes = {}, {}
        for seat, player in enumerate(match.players):
            if (counts := plays_in(log.details).get(seat)) is None:
                continue
            plays[seat] = counts[:, -1].astype(np.float64)
            if (chances := player.probabilities) is not None:
                mixes[seat] = Mix(player.arms.names, chances, held=True)
            else:
                recent = plays[seat] - (before.plays[seat] if before else 0)
                arms = player.meta_strategy.arm_names(match.game)
                mixes[seat] = Mix(arms, recent / (recent.sum() or 1), held=False)
        return cls(
            names=[player.name for player in match.players],
            round=match.round,
            rounds=match.rounds,
            running=match.running,
            points=dict(sorted(points.items())),
            estimated=bool(np.any(log.curves.get("estimated", False))),
            plays=plays,
            mixes=mixes,
            auction=match.auction if isinstance(match, AuctionMatch) else None,
            flows=match.flows if isinstance(match, CongestionMatch) else None,
            budgets=match.budgets if isinstance(match, AuctionMatch) and match.game.budgets else [],
        )

    @property
    def labels(self) -> list[str]:
        """The seats' names, numbered where an entrant meets itself."""
        return [
            f"{name} (agent {seat})" if self.names.count(name) > 1 else name
            for seat, name in enumerate(self.names, 1)
        ]


_match: Match
_history: History | None = None


def begin(plan: Plan, job: Job) -> History:
    """In the match's own process: seat it, and play its first round."""
    global _match
    _match = plan.match(job)
    return advance(plan, job, 1)


def advance(plan: Plan, job: Job, rounds: int) -> History:
    global _history
    try:
        _history = History.of(_match.advance(rounds), _history)
    except FaultError as error:
        name, kind, message = error.fault
        played = max(each.fleet.round for each in _match.players if each.name == name)
        when = f" (in round {played + 1:,})" * ("in round " not in message)
        raise FaultError(Fault(name, kind, message + when)) from None
    return _history
