"""The default tournament, with all its logging and its store, beside one of Axelrod's."""

import functools
from collections.abc import Iterator
from typing import Any

import axelrod

import outbid
from outbid.scenarios import DollarAuction

from . import Comparison, rates
from .duel import open_spiel

TURNS, REPETITIONS = 2_000, 5
OTHER_RULES = (
    {"stake": 13, "budget": 37},
    {"stake": 130, "budget": 370},
    {"purse": 9_000},
    {"noise": 0.03},
    {"bidders": 3},
)


def _ours(rules: dict[str, Any] | None = None) -> int:
    preset = outbid.load("dollar-auction", **({"repetitions": 20} if rules else {}))
    game = DollarAuction(**rules) if rules else preset.scenario
    tournament = outbid.Tournament(game, preset.entrants, **dict(preset.options))
    results = tournament.run(workers=1)
    outbid.Leaderboard(results)  # Axelrod's `play` scores its matches too.
    return results.played * tournament.options.rounds


def _theirs() -> int:
    players = [
        axelrod.Random(),
        axelrod.GTFT(),
        axelrod.FirstByJoss(),
        axelrod.StochasticWSLS(),
        axelrod.ZDExtort2(),
    ]
    # It skips the repetitions of a match between deterministic players, which would flatter it.
    assert all(axelrod.Classifiers["stochastic"](player) for player in players)
    tournament = axelrod.Tournament(players, turns=TURNS, repetitions=REPETITIONS, seed=1)
    tournament.play(progress_bar=False)
    return len(tournament.match_generator) * REPETITIONS * TURNS  # Its self-play counts.


def compare() -> Iterator[Comparison]:
    variants = (functools.partial(_ours, rules) for rules in OTHER_RULES)
    ours, theirs, compiled, *others = rates(_ours, _theirs, open_spiel, *variants)
    peer = f"Axelrod {axelrod.__version__}"
    yield Comparison("Round-robin of five", "rounds/s", ours, peer, theirs, target=100)
    yield Comparison("Round-robin of five", "rounds/s", ours, "OpenSpiel", compiled, target=3)
    for rules, rate in zip(OTHER_RULES, others, strict=True):
        work = ", ".join(f"{name} {value}" for name, value in rules.items())
        yield Comparison(f"The same with {work}", "rounds/s", rate, peer, theirs)
