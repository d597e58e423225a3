"""Each built-in agent in each game, and the games' variants."""

import functools
import itertools
from typing import Any

from outbid.agents.registry import BUILT_INS

from .inputs import FIVE, Entrant, auction, city, run
from .timing import Feature, Work

DRIVERS = (*FIVE, "mirror-descent", "q-learning", "exp3")


def _bidder(name: str, scale: int) -> Work:
    agent = {"agent": name} | ({"strategy": "ladder(2,3,17)"} if name == "fixed" else {})
    rival = {"agent": "random", "name": "rival"}
    rules = {"purse": 30_000 * scale} if name == "paced-elp" else {}
    return run(auction([agent, rival], rules, rounds=50_000 * scale))


def _driver(name: str, scale: int) -> Work:
    agent = {"agent": name} | ({"strategy": "shortest"} if name == "fixed" else {})
    return _alone(agent, drivers=5_000 * scale)


def _alone(agent: Entrant, **rules: Any) -> Work:
    return run(city([agent], rules, self_play=True))


def _crowd(count: int) -> list[Entrant]:
    kinds = itertools.islice(itertools.cycle(DRIVERS), count)
    return [{"agent": kind, "name": f"entrant {n}"} for n, kind in enumerate(kinds)]


def _ring(count: int) -> Work:
    names = [f"entrant {n}" for n in range(count)]
    return run(auction(_crowd(count), edges=list(itertools.pairwise([*names, names[0]]))))


def _shares(count: int) -> Work:
    shares = {f"entrant {n}": 1 / (count + n) / 2 for n in range(count - 1)}
    return run(city(_crowd(count), {"shares": shares}))


def _closures(count: int) -> Work:
    streets = [[str(n + 1), str(n + 8)] for n in range(count)]
    events = [
        {"rounds": [10 * n + 1, 10 * n + 5], "links": [street], "closed": True}
        for n, street in enumerate(streets)
    ]
    return run(city(["mirror-descent"], {"seats": "all", "events": events}, rounds=10 * count))


FEATURES: dict[str, Feature] = {
    **{f"{name} in an auction (rounds)": functools.partial(_bidder, name) for name in BUILT_INS},
    **{
        f"{name} in a city (drivers)": functools.partial(_driver, name)
        for name, kind in BUILT_INS.items()
        if kind.drives
        if name != "paced-elp"
    },
    "auction (stake and budget)": lambda n: run(auction(FIVE, {"stake": 13 * n, "budget": 37 * n})),
    "three bidders (rounds)": lambda n: run(auction(FIVE, {"bidders": 3}, rounds=1_000 * n)),
    "all-pay (bidders)": lambda n: run(
        auction(["elp"], {"bidders": 3 * n, "payment": "all"}, rounds=500, self_play=True)
    ),
    "purse (rounds)": lambda n: run(auction(FIVE, {"purse": 900 * n}, rounds=2_000 * n)),
    "noise (rounds)": lambda n: run(auction(FIVE, {"noise": 0.03}, rounds=2_000 * n)),
    "unequal budgets (budgets)": lambda n: run(auction(FIVE, {"budgets": [37 * n, 23 * n]})),
    "early stops (repetitions)": lambda n: run(auction(stop_chance=0.002, repetitions=10 * n)),
    "on a ring (entrants)": lambda n: _ring(16 * n),
    "link feedback (drivers)": lambda n: _alone("elp", drivers=2_000 * n, feedback="links"),
    "full feedback (drivers)": lambda n: _alone("elp", drivers=2_000 * n, feedback="full"),
    "straying (drivers)": lambda n: _alone("elp", drivers=2_000 * n, noise=0.03),
    "two drivers a pair (routes)": lambda n: run(
        city(["elp", "malicious"], {"network": "grid(12,3)", "drivers": 1, "routes": 4 * n})
    ),
    "shares (entrants)": lambda n: _shares(3 * n),
    "closures (events)": lambda n: _closures(3 * n),
    "marginal tolls (drivers)": lambda n: _alone("logit", drivers=5_000 * n, tolls="marginal"),
    "classroom rules (rounds)": lambda n: run(
        auction(FIVE, {"bidders": 3, "reentry": True, "bankroll": 300}, rounds=1_000 * n)
    ),
    "full feedback (budget)": lambda n: run(
        auction(["hedge", "elp", "malicious"], {"budget": 37 * n, "feedback": "full"})
    ),
    "recorded moves (rounds)": lambda n: run(auction(record=True, rounds=1_000 * n)),
    "all in one city (entrants)": lambda n: run(city(_crowd(5 * n), {"seats": "all"})),
}
