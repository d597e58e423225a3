"""Each feature's CPU time at its usual size and at ten times that, workers included.

The peer is the feature itself: a ratio well above 10 means that it grows faster than its job.
"""

import functools
import os
import time
from collections.abc import Callable, Iterator
from typing import Any

import outbid
from outbid.leaderboards.files import as_csv
from outbid.leaderboards.report import page
from outbid.scenarios import Congestion, DollarAuction
from outbid.scenarios.auction.solution import subgame_perfect

from .report import field

Job = Callable[[], object]
Feature = Callable[[int], Job]
"""Given the scale, 1 or 10, it does what is not to be timed and returns what is."""

FIVE = ("elp", "threshold-elp", "oneill", "malicious", "escalator")
DRIVERS = (*FIVE, "mirror-descent", "q-learning", "exp3")


def bid(view: Any) -> int | None:
    return view.theirs + 2 if view.theirs < 7 else None


def route(view: Any) -> int:
    return int(view.round % view.routes)


class Rota:
    def __init__(self, seat: Any) -> None:
        self.arms, self.turn = seat.arms, 0

    def choose(self) -> int:
        return int(self.turn % self.arms)

    def learn(self, feedback: Any) -> None:
        self.turn += feedback.reward < 0.5


def _auction(*roster: Any, rounds: int = 2_000, **rules: Any) -> "outbid.Tournament":
    game = DollarAuction(**{"stake": 13, "budget": 37} | rules)
    return outbid.Tournament(game, roster or FIVE, rounds=rounds, repetitions=2)


def _city(*roster: Any, rounds: int = 100, **rules: Any) -> "outbid.Tournament":
    game = Congestion(**{"network": "grid(7,3)"} | rules)
    _ = game.optimum, game.roads.table
    return outbid.Tournament(game, roster, rounds=rounds, repetitions=1, self_play=len(roster) == 1)


def _play(tournament: "outbid.Tournament") -> Job:
    return lambda: tournament.run(workers=1)


def _crowd(count: int) -> list[Any]:
    return [outbid.entrant(DRIVERS[n % len(DRIVERS)], name=f"driver {n}") for n in range(count)]


def _grid(scale: int) -> Congestion:
    return Congestion(network=f"grid({round(6 * scale**0.25)},3)")


def _routes(scale: int) -> Job:
    game = Congestion(network="grid(12,3)", routes=4 * scale)
    _ = game.equilibrium
    return lambda: game.roads.table


@functools.cache
def _field(scale: int) -> tuple["outbid.Tournament", "outbid.Results"]:
    """A finished run. The entrants grow as the root of the scale, so the matches grow as it."""
    tournament = field(round(30 * scale**0.5), 200, 3)
    return tournament, tournament.run(workers=1)


def _board(job: Callable[["outbid.Leaderboard"], object]) -> Feature:
    def feature(scale: int) -> Job:
        folder = _field(scale)[1].folder
        return lambda: job(outbid.Leaderboard(outbid.Results(folder)))

    return feature


def _resume(scale: int) -> Job:
    tournament, results = _field(scale)
    return lambda: tournament.run(results.folder)


def _replay(scale: int) -> Job:
    results = _auction("elp", "malicious", rounds=10_000).run(workers=1)
    return lambda: outbid.replay(results, "elp", "malicious", rounds=range(1, 500 * scale))


def _faults(scale: int) -> Job:
    """The faulty grow as the root of the scale too, so that they stay a fifth of the field."""
    sound = _field(scale)[0].entrants
    faulty = [outbid.entrant(lambda view: -1, name=f"out {n}") for n in range(len(sound) // 4)]
    tournament = outbid.Tournament(DollarAuction(), [*sound, *faulty], rounds=200, repetitions=3)
    return lambda: tournament.run(_field(scale)[1].folder, workers=1)


FEATURES: dict[str, Feature] = {
    **{
        f"{name} in a city (drivers)": lambda n, name=name: _play(_city(name, drivers=5_000 * n))  # type: ignore[misc]
        for name in DRIVERS
    },
    "link feedback (drivers)": lambda n: _play(_city("elp", drivers=2_000 * n, feedback="links")),
    "full feedback (drivers)": lambda n: _play(_city("elp", drivers=2_000 * n, feedback="full")),
    "two drivers a pair (routes)": lambda n: _play(
        _city("elp", "malicious", network="grid(12,3)", drivers=1, routes=4 * n)
    ),
    "all in one city (entrants)": lambda n: _play(_city(*_crowd(5 * n), seats="all")),
    "route function (drivers)": lambda n: _play(_city(route, "elp", drivers=500 * n)),
    "class in a city (drivers)": lambda n: _play(_city(Rota, "elp", drivers=500 * n)),
    "auction (budget)": lambda n: _play(_auction(stake=13 * n, budget=37 * n)),
    "three bidders (rounds)": lambda n: _play(_auction(rounds=1_000 * n, bidders=3)),
    "all-pay (bidders)": lambda n: _play(
        outbid.Tournament(
            DollarAuction(bidders=2 * n, payment="all"),
            ["elp"],
            rounds=500,
            repetitions=2,
            self_play=True,
        )
    ),
    "purse (rounds)": lambda n: _play(_auction(rounds=2_000 * n, purse=900 * n)),
    "noise (rounds)": lambda n: _play(_auction(rounds=2_000 * n, noise=0.03)),
    "unequal budgets (budgets)": lambda n: _play(
        outbid.Tournament(DollarAuction(budgets=(37 * n, 23 * n)), FIVE, repetitions=2)
    ),
    "solve an auction (budget²)": lambda n: functools.partial(
        subgame_perfect, DollarAuction(stake=130, budget=round(1_000 * n**0.5))
    ),
    "solve a network (links × pairs)": lambda n: lambda: _grid(n).price_of_anarchy,
    "route generation (routes)": _routes,
    "many entrants (matches)": lambda n: _play(_field(n)[0]),
    "resume (matches)": _resume,
    "disqualifications (matches)": _faults,
    "replay (rounds)": _replay,
    "ranks and ratings (matches)": _board(lambda board: board.table),
    "CSV files (matches)": _board(lambda b: (as_csv(b.payoffs), as_csv(b.results.convergence))),
    "report (matches)": _board(page.page),
    "evolve (matches)": _board(lambda board: outbid.evolve(board).tables),
    "fingerprint (probes)": lambda n: (
        lambda: outbid.fingerprint("elp", size=round(6 * n**0.5), workers=1)
    ),
    "sweep (values)": lambda n: (
        lambda: outbid.sweep(_auction(), {"budget": range(31, 31 + 2 * n)}, workers=1)
    ),
    "sweep with a plug-in (values)": lambda n: (
        lambda: outbid.sweep(_auction(bid, "elp"), {"seed": range(2 * n)}, workers=1)
    ),
    "until settled (repetitions)": lambda n: (
        lambda: outbid.settle(
            _auction(bid, Rota, "elp", "exp3", "random", rounds=20), 10 * n, workers=1
        )
    ),
}


def _seconds(job: Job) -> float:
    def clock() -> float:
        return time.process_time() + os.times().children_user + os.times().children_system

    start = clock()
    job()
    return clock() - start


def compare() -> Iterator[str]:
    yield f"{'CPU seconds (what grows)':36}{'usual':>8}{'× 10':>8}{'ratio':>7}"
    for name, feature in FEATURES.items():
        feature(1)()  # Imports and compiling are not the feature's own time.
        usual, large = _seconds(feature(1)), _seconds(feature(10))
        yield f"{name:36}{usual:8.3f}{large:8.3f}{large / usual:7.1f}"
