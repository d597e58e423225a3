"""A short `bid` function against a built-in, beside a match of two of Axelrod's players."""

import os
from collections.abc import Callable, Iterator

import axelrod

import outbid
from outbid.agents.plugins.views import View

from . import Comparison

ROUNDS, REPETITIONS = 10_000, 500
TURNS, THEIR_REPETITIONS = 2_000, 50


def bid(view: View) -> int | None:
    return view.theirs + 1 if view.theirs < 5 else None


def _ours() -> int:
    game = outbid.scenarios.DollarAuction()
    tournament = outbid.Tournament(game, [bid, "elp"], rounds=ROUNDS, repetitions=REPETITIONS)
    results = tournament.run(workers=1)
    outbid.Leaderboard(results)
    return results.matches * ROUNDS


def _theirs() -> int:
    # One player is stochastic, or it would play one repetition and copy it.
    players = [axelrod.TitForTat(), axelrod.Random()]
    tournament = axelrod.Tournament(
        players, turns=TURNS, repetitions=THEIR_REPETITIONS, edges=[(0, 1)], seed=1
    )
    tournament.play(progress_bar=False)
    return THEIR_REPETITIONS * TURNS


def _rate(job: Callable[[], int]) -> float:
    """Work over CPU time, with that of child processes: a worker's start-up counts against us."""
    start = sum(os.times()[:4])
    return job() / (sum(os.times()[:4]) - start)


def compare() -> Iterator[Comparison]:
    turns = [(_rate(_ours), _rate(_theirs)) for _ in range(3)]
    ours, theirs = map(max, zip(*turns, strict=True))
    peer = f"Axelrod {axelrod.__version__}"
    yield Comparison("A bid function against ELP", "rounds/s", ours, peer, theirs, target=5)
