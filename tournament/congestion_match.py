"""The match model of a congestion network."""

import bisect
from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np

from ..agents import MetaStrategy, Player, Seat
from ..scenarios import Congestion, InputError
from ..scenarios.compiled import Floats
from ..scenarios.compiled.simd import padded
from ..scenarios.congestion import assess_profile
from ..scenarios.congestion.measures.profiles import Profile
from ..scenarios.congestion.play import traffic
from ..scenarios.congestion.play.days import Days
from ..scenarios.congestion.play.link_feedback import NO_SEGMENTS, Segments
from ..scenarios.congestion.play.route_losses import RouteLosses
from ..scenarios.congestion.play.seat_drivers import SeatDrivers, best_gains, outcomes_for
from ..scenarios.congestion.solved_network import Period
from ..scenarios.congestion.solver.cheapest import relative_gap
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
    toll: float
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


class CongestionMatch(Match, plays=Congestion):
    """Each entrant drives its share of every pair's demand.

    The curves describe recent play: a driver's mixed strategy is how often it took each route in
    the last tenth of the rounds so far, or since an event last changed the network. Payoffs and
    regret cover the whole match.
    """

    game: Congestion

    def seat(self, line_up: list[MetaStrategy], referee: int, seeds: list[int]) -> None:
        if not line_up:
            raise InputError("a match needs an entrant")
        game = self.game = self.game.for_line_up([each.name for each in line_up])
        solved, views = game.solved, [game.seen_from(seat) for seat in range(len(line_up))]
        self._arms = [v.arm_set(e.arm_choice(v)) for v, e in zip(views, line_up, strict=True)]
        self._trips, self._period = float(solved.network.demand.sum()), solved.periods[0]
        self.drivers = sum(len(arms.counts) for arms in self._arms)
        self.slice = max(1, 10_000_000 // (self.drivers + len(solved.routes.links)))
        small = self.drivers <= _EXACT_DRIVERS and len(solved.network.costs) <= _EXACT_LINKS
        weights = np.concatenate([arms.weight for arms in self._arms])
        self._exact = small and bool(np.allclose(weights, weights[0], rtol=1e-9, atol=0))
        groups: dict[tuple[float, Fraction], RouteLosses] = {}
        all_drivers: list[SeatDrivers] = []
        for each, view, arms, seed in zip(line_up, views, self._arms, seeds, strict=True):
            full = game.feedback == "full" and each.side_information != "none"
            by_link = game.feedback == "links" and each.side_information not in ("none", "direct")
            outcomes = Segments.outcomes(arms) if by_link else outcomes_for(arms, full)
            fleet = Fleet.of(arms.counts, self.rounds, seed, outcomes)
            if game.noise:
                fleet.noise, fleet.taken = game.noise, fleet.chosen.copy()
            seat = Seat(
                view, arms, fleet, seed, len(all_drivers), game.seat_state(), full_feedback=full
            )
            self.players.append(player := Player(self, each, seat))
            if (key := (each.spite, view.share)) not in groups:
                groups[key] = RouteLosses.of(
                    each.spite, self._period.solved.conditions, arms.weight
                )
            all_drivers.append(
                SeatDrivers.of(arms, player.hooks, groups[key], full, self._exact, seed ^ referee)
            )
        days = Days.of(solved, game.day_spacing(self.rounds), self.rounds)
        # Flows are summed in an order that the seats' does not change.
        self._traffic = traffic.Traffic.of(all_drivers, [groups[k] for k in sorted(groups)], days)
        self._enter(self._period)
        self._marks = set(self.checkpoints.tolist())
        ends = (period.last for period in solved.periods)
        self._starts = {*map(self._window_start, self._marks), *ends}
        self._stops = sorted(self._marks | self._starts)
        self._windows = [self._totals()]
        self._readings: list[_Reading] = []

    def _window_start(self, played: int) -> int:
        return max(played - max(1, played // 10), self.game.solved.period_of(played).first - 1)

    def _enter(self, period: Period) -> None:
        """Put a period's events in force."""
        before, now = self._traffic.now, period.solved.conditions
        self._period, self._traffic.now = period, now
        for arms, seat in zip(self._arms, self._traffic.all_drivers, strict=True):
            seat.route_losses.now, seat.route_losses.weight = now, arms.weight * period.demand
            is_stale = seat.segments is NO_SEGMENTS or now.routes is not before.routes
            if is_stale and len(seat.hooks.fleet.outcomes.links):
                seat.segments = Segments.of(arms, now.routes)

    def _drive(self, until: int) -> None:
        """Play rounds that all lie in one period."""
        if until > self._period.last:
            self._enter(self.game.solved.period_of(until))
        if (status := traffic.play(self._traffic, until)) != traffic.DONE:
            raise self.players[status].failure()

    def play(self, until: int) -> None:
        stops = self._stops
        between = stops[bisect.bisect_right(stops, self.round) : bisect.bisect_left(stops, until)]
        for stop in (*between, until):
            self._drive(stop)
            while len(self._windows) > 1 and self._windows[1].round <= self._window_start(stop):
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
        lines = []
        for player, arms, seat_drivers in zip(
            self.players, self._arms, self._traffic.all_drivers, strict=True
        ):
            takers = zip(
                arms.names, np.bincount(arms.rank, seat_drivers.takers).tolist(), strict=True
            )
            routes = ", ".join(f"{count:,.0f} on the {name}" for name, count in takers if count)
            cost = seat_drivers.cost / arms.trips
            lines.append(f"{player.name} pays {cost:.3f} a trip: {routes}")
        events = (e for e in self.game.events if e.first <= self.round <= e.last)
        return [*(f"In force: {event.label}" for event in events), *lines]

    def reporters(self) -> tuple[dict[str, Any], dict[str, Any]]:
        model, agent = super().reporters()
        return model | {"mean_cost": "mean_cost", "flows": "flows"}, agent

    def log(self) -> MatchLog:
        readings = self._readings + ([] if self.round in self._marks else [self._read()])
        last, all_drivers = readings[-1], self._traffic.all_drivers
        days = self._traffic.days.values.astype(np.float32)
        details, split = {"flows": last.flows.astype(np.float32), "days": days}, {}
        if any(each.solved.network.tolls for each in self.game.solved.periods):
            tolls = self._per_trip([seat_drivers.total_toll for seat_drivers in all_drivers])
            split = {"time": -last.seats["payoff"] - tolls, "toll": tolls}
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
                **split,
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
        rounds, seats = max(self._traffic.round, 1), zip(totals, self._arms, strict=True)
        return np.array([total / (arms.trips * rounds) for total, arms in seats])

    def _totals(self, copy: bool = True) -> _Totals:
        state = self._traffic
        return _Totals(
            state.round,
            state.total_flows.copy(),
            sum(sorted(seat_drivers.total_cost for seat_drivers in state.all_drivers)),
            sum(sorted(seat_drivers.total_toll for seat_drivers in state.all_drivers)),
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
        then, now, network = self._windows[0], self._totals(copy=False), self._period.solved.network
        rounds, all_drivers = now.round - then.round, self._traffic.all_drivers
        flows = (now.flows - then.flows) / rounds
        gap, worst_gap, mean_cost, regrets = self._gaps(then, now)
        revenue = (now.toll - then.toll) / rounds
        curves = {
            "nash_gap": gap,
            "worst_gap": worst_gap,
            "relative_gap": relative_gap(network, flows),
            "potential": network.costs.potential(flows),
            "mean_cost": mean_cost,
            "mean_time": mean_cost - revenue / self._trips,
            "revenue": revenue * self._period.demand,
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
        solved, mixes, spites = self._period.solved, [], []
        routes = solved.routes
        for player in sorted(self.players, key=lambda each: each.name):
            pairs = self._arms[player.position].pair
            counts, own = np.diff(routes.pair_bounds)[pairs], routes.pair == pairs[:, None]
            real = np.concatenate([np.arange(padded(count)) < count for count in counts])
            plays = now.plays[player.position] - then.plays[player.position]
            mixes.append(np.zeros(own.shape))
            mixes[-1][own] = plays[real] / (now.round - then.round)
            spites += [player.meta_strategy.spite] * len(pairs)
        return assess_profile(solved.network, routes, np.vstack(mixes), spites)
