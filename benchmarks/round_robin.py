"""The default tournament, with all its logging and its store, beside one of Axelrod's."""

from collections.abc import Iterator

import axelrod

import outbid

from . import Comparison, rates
from .duel import open_spiel

TURNS, REPETITIONS = 2_000, 5


def _ours() -> int:
    tournament = outbid.load("dollar-auction")
    results = tournament.run(workers=1)
    outbid.Leaderboard(results)  # Axelrod's `play` scores its matches too.
    return results.played * tournament.options.rounds


def axelrod_rounds() -> int:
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
    ours, theirs, compiled = rates(_ours, axelrod_rounds, open_spiel)
    peer = f"Axelrod {axelrod.__version__}"
    yield Comparison("Round-robin of five", "rounds/s", ours, peer, theirs, target=150)
    yield Comparison("Round-robin of five", "rounds/s", ours, "OpenSpiel", compiled, target=3)
