"""A class's submissions, each in a process of its own, by the clock and on two cores."""

import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import outbid

from . import Comparison, two_cores

STUDENTS, ROUNDS, REPETITIONS, SECONDS = 30, 1_000, 3, 180

# Each bid is a message to a process, so agents that raise by one are the dearest kind.
AGENTS = [
    "view.theirs + 1 if view.theirs < {top} else None",
    "view.theirs + 1 if view.rng.random() < {top} / 25 and view.theirs < view.stake else None",
    "{top} if view.theirs < {top} else None",
]


def compare() -> Iterator[Comparison]:
    with tempfile.TemporaryDirectory() as folder, two_cores():
        for student in range(STUDENTS):
            answer = AGENTS[student % len(AGENTS)].format(top=2 + 2 * (student // len(AGENTS)))
            Path(folder, f"s{student}.py").write_text(f"def bid(view):\n    return {answer}\n")
        start = time.perf_counter()
        game, entrants = outbid.scenarios.DollarAuction(), outbid.submissions(folder)
        tournament = outbid.Tournament(game, entrants, rounds=ROUNDS, repetitions=REPETITIONS)
        results = tournament.run(workers=2)
        outbid.Leaderboard(results)
        seconds = time.perf_counter() - start
    assert results.faults.empty
    work, rounds = f"{STUDENTS} submissions in {seconds:.0f} s", results.matches * ROUNDS
    yield Comparison(work, "rounds/s", rounds / seconds, "a three-minute run", rounds / SECONDS, 1)
