"""The match model of a congestion network."""

from typing import Any, NamedTuple

import numpy as np

from ..agents import MetaStrategy, Player, Seat
from ..scenarios import Congestion, InputError
from ..scenarios.compiled import Floats
from ..scenarios.compiled.simd import padded
from ..scenarios.congestion import assess_profile
from ..scenarios.congestion.measures.profiles import Profile
from ..scenarios.congestion.play import traffic
from ..scenarios.congestion.play.link_feedback import NO_SEGMENTS, Segments
from ..scenarios.congestion.play.route_losses import RouteLosses
from ..scenarios.congestion.play.seat_drivers import SeatDrivers, best_gains, outcomes_for
from ..scenarios.congestion.solver.shortest_paths import relative_gap
from ..scenarios.fleet import Fleet
from .match import Match
from .match_log import MatchLog, as_details

_EXACT_DRIVERS, _EXACT_LINKS = 256, 200
"""The largest game whose Nash gap is computed exactly."""


class _Totals(NamedTuple):
    """The running sums at the start of a window."""

    round: int
    flows: Floats
    cost: float
    highest: float
    regrets: list[Floats]
    plays: list[Floats]


class _Gaps(NamedTuple):
    nash_gap: float
    worst_gap: float
    mean_cost: float
    regrets: list[float]
    """Each seat's, over the whole match. The rest are of a window."""


class _Reading(NamedTuple):
    curves: dict[str, float]
    seats: dict[str, Floats]
    flows: Floats
    takers: list[Floats]


def _window_start(played: int) -> int:
    return played - max(1, played // 10)


class CongestionMatch(Match, plays=Congestion):
    """Each entrant drives an equal part of every pair's demand.

    The curves describe recent play: a driver's mixed strategy is how often it took each route in
    the last tenth of the rounds so far. Payoffs and regret cover the whole match.
    """

    game: Congestion

    def seat(self, line_up: list[MetaStrategy], referee: int, seeds: list[int]) -> None:
        if not line_up:
            raise InputError("a match needs an entrant")
        game = self.game = self.game.seated(len(line_up))
        network, table, drivers = game.solved.network, game.solved.table, game.arm_set().drivers
        weight = network.demand / (drivers * len(line_up))
        self.drivers = int(drivers.sum()) * len(line_up)
        self.slice = max(1, 10_000_000 // (self.drivers + len(table.links)))
        small = self.drivers <= _EXACT_DRIVERS and len(network.costs) <= _EXACT_LINKS
        self._exact = small and bool(np.allclose(weight, weight[0], rtol=1e-9, atol=0))
        losses_by_spite = {
            spite: RouteLosses.of(spite, table, weight) for spite in {e.spite for e in line_up}
        }
        self._arms = [game.arm_set(each.arm_choice(game)) for each in line_up]
        all_drivers = []
        for position, (each, arms, seed) in enumerate(zip(line_up, self._arms, seeds, strict=True)):
            feedback = "bandit" if each.side_information == "none" else game.feedback
            segments = Segments.of(arms) if feedback == "links" else NO_SEGMENTS
            full = feedback == "full"
            outcomes = segments.outcomes(arms) if feedback == "links" else outcomes_for(arms, full)
            fleet = Fleet.of(arms.counts, self.rounds, seed, outcomes)
            if game.noise:
                fleet.noise, fleet.taken = game.noise, fleet.chosen.copy()
            player = Player(self, each, Seat(game, arms, fleet, seed, position, game.seat_state()))
            self.players.append(player)
            route_losses, stray_seed = losses_by_spite[each.spite], seed ^ referee
            all_drivers.append(
                SeatDrivers.of(arms, player.hooks, route_losses, full, self._exact, stray_seed)
            )
            all_drivers[-1].segments = segments
        self._traffic = traffic.Traffic.of(all_drivers)
        self._trips = float(network.demand.sum())
        self._marks = set(self.checkpoints.tolist())
        self._starts = set(map(_window_start, self._marks))
        self._windows = [self._totals()]
        self._readings: list[_Reading] = []

    def play(self, until: int) -> None:
        stops = {mark for mark in self._marks | self._starts if self.round < mark < until}
        for stop in sorted({*stops, until}):
            if (status := traffic.play(self._traffic, stop)) != traffic.DONE:
                raise self.players[status].failure()
            while len(self._windows) > 1 and self._windows[1].round <= _window_start(stop):
                del self._windows[0]
            if stop in self._marks:
                self._readings.append(self._read())
            if stop in self._starts:
                self._windows.append(self._totals())

    def payoffs(self) -> Floats:
        return self._per_trip(
            [-seat_drivers.total_cost for seat_drivers in self._traffic.all_drivers]
        )

    @property
    def flows(self) -> Floats:
        """Each link's flow in the last round."""
        return self._traffic.flows.copy()

    @property
    def mean_cost(self) -> float:
        """The cost of a trip in the last round."""
        return sum(seat_drivers.cost for seat_drivers in self._traffic.all_drivers) / self._trips

    @property
    def nash_gap(self) -> float:
        if not self.round or self.round in self._marks:
            return super().nash_gap
        return self._gaps(self._windows[0], self._totals(copy=False)).nash_gap

    def narrate(self) -> list[str]:
        lines, trips = [], self._trips / len(self.players)
        for player, arms, seat_drivers in zip(
            self.players, self._arms, self._traffic.all_drivers, strict=True
        ):
            takers = zip(
                arms.names, np.bincount(arms.rank, seat_drivers.takers).tolist(), strict=True
            )
            routes = ", ".join(f"{count:,.0f} on the {name}" for name, count in takers if count)
            lines.append(f"{player.name} pays {seat_drivers.cost / trips:.3f} a trip: {routes}")
        return lines

    def reporters(self) -> tuple[dict[str, Any], dict[str, Any]]:
        model, agent = super().reporters()
        return model | {"mean_cost": "mean_cost", "flows": "flows"}, agent

    def log(self) -> MatchLog:
        readings = self._readings + ([] if self.round in self._marks else [self._read()])
        last, all_drivers = readings[-1], self._traffic.all_drivers
        details = {"flows": last.flows.astype(np.float32)}
        for seat, player in enumerate(self.players):
            if player.meta_strategy.learns:
                takers = [reading.takers[seat] for reading in readings]
                details |= as_details({seat: np.column_stack(takers).astype(np.float32)})
        return MatchLog(
            seats={
                "payoff": last.seats["payoff"],
                "utility": self._per_trip(
                    [-seat_drivers.total_loss for seat_drivers in all_drivers]
                ),
                "regret": last.seats["regret"],
                "wins": np.array([seat_drivers.wins / self.round for seat_drivers in all_drivers]),
            },
            curves={
                name: np.array([each.curves[name] for each in readings]) for name in last.curves
            },
            seat_curves={
                name: np.column_stack([each.seats[name] for each in readings]).astype(np.float32)
                for name in last.seats
            },
            details=details,
        )

    def _per_trip(self, totals: list[float]) -> Floats:
        """Each seat's total, as a mean over its trips and the rounds."""
        trips = self._trips / len(totals) * max(self._traffic.round, 1)
        return np.array([total / trips for total in totals])

    def _totals(self, copy: bool = True) -> _Totals:
        state = self._traffic
        return _Totals(
            state.round,
            state.total_flows.copy(),
            sum(sorted(seat_drivers.total_cost for seat_drivers in state.all_drivers)),
            state.total_highest,
            [np.array(seat_drivers.regrets, copy=copy) for seat_drivers in state.all_drivers],
            [np.array(seat_drivers.plays, copy=copy) for seat_drivers in state.all_drivers],
        )

    def _gaps(self, then: _Totals, now: _Totals) -> _Gaps:
        rounds, seats = now.round - then.round, self._traffic.all_drivers
        regrets, gains = zip(*map(best_gains, seats, then.regrets), strict=True)
        mean, worst = sum(sorted(gains)) / (rounds * self._trips), np.nan
        if self._exact:
            profile = self._profile(then, now)
            mean, worst = profile.nash_gap, profile.worst_gap
        cost = (now.cost - then.cost) / (rounds * self._trips)
        # Rounding must not turn an exact equilibrium into a tiny gap.
        mean, worst = (0.0 if gap <= 1e-11 * cost else gap for gap in (mean, worst))
        return _Gaps(mean, worst, cost, list(regrets))

    def _read(self) -> _Reading:
        then, now, network = self._windows[0], self._totals(copy=False), self.game.solved.network
        rounds, all_drivers = now.round - then.round, self._traffic.all_drivers
        flows = (now.flows - then.flows) / rounds
        gap, worst_gap, mean_cost, regrets = self._gaps(then, now)
        revenue = network.revenue(flows)
        curves = {
            "nash_gap": gap,
            "worst_gap": worst_gap,
            "relative_gap": relative_gap(network, flows),
            "potential": network.costs.potential(flows),
            "mean_cost": mean_cost,
            "mean_time": mean_cost - revenue / self._trips,
            "revenue": revenue,
            "max_cost": (now.highest - then.highest) / rounds,
            "estimated": not self._exact,
        }
        seats = {"payoff": self.payoffs(), "regret": self._per_trip(regrets)}
        takers = [
            np.bincount(arms.rank, seat_drivers.all_takers).astype(np.float64)
            for arms, seat_drivers in zip(self._arms, all_drivers, strict=True)
        ]
        return _Reading(curves, seats, flows, takers)

    def _profile(self, then: _Totals, now: _Totals) -> Profile:
        solved, pairs = self.game.solved, self._arms[0].pair
        routes = solved.routes
        counts = np.diff(routes.pair_bounds)[pairs]
        own = routes.pair == pairs[:, None]
        real = np.concatenate([np.arange(padded(count)) < count for count in counts])
        mixes, spites = [], []
        for player in sorted(self.players, key=lambda each: each.name):
            plays = now.plays[player.position] - then.plays[player.position]
            mixes.append(np.zeros(own.shape))
            mixes[-1][own] = plays[real] / (now.round - then.round)
            spites += [player.meta_strategy.spite] * len(pairs)
        return assess_profile(solved.network, routes, np.vstack(mixes), spites)
