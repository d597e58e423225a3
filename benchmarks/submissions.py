"""Sandboxed submissions, by the clock: one bid, one start, and a whole class on two cores."""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import outbid

from . import Comparison, two_cores

STUDENTS, ROUNDS, REPETITIONS = 30, 1_000, 3
TRIPS, MOST_TRIPS, MOST_MILLISECONDS = 200_000, 1.5, 10

# Each bid is a message to a process, so agents that raise by one are the dearest kind.
AGENTS = [
    "view.theirs + 1 if view.theirs < {top} else None",
    "view.theirs + 1 if view.rng.random() < {top} / 25 and view.theirs < view.stake else None",
    "{top} if view.theirs < {top} else None",
]


def _run(answers: list[str], rivals: list[Any], workers: int, **options: int) -> tuple[float, Any]:
    with tempfile.TemporaryDirectory() as folder:
        for student, answer in enumerate(answers):
            Path(folder, f"s{student}.py").write_text(f"def bid(view):\n    return {answer}\n")
        start = time.perf_counter()
        game, entrants = outbid.scenarios.DollarAuction(), [*outbid.submissions(folder), *rivals]
        results = outbid.Tournament(game, entrants, **options).run(workers=workers)
        outbid.Leaderboard(results)
        seconds = time.perf_counter() - start
    assert results.faults.empty
    return seconds, results


def _duel(rounds: int, repetitions: int) -> tuple[float, float]:
    """The seconds of a submission's matches with a ladder, and its number of bids."""
    ladder = outbid.entrant("fixed", strategy="ladder(1,1,50)")
    options = {"rounds": rounds, "repetitions": repetitions}
    runs = [_run([AGENTS[0].format(top=20)], [ladder], 1, **options) for _ in range(2)]
    return min(seconds for seconds, _ in runs), runs[0][1].seats["calls"].sum()


def _round_trip() -> float:
    """The seconds in which one Python process sends 16 bytes to another, and has them back."""
    echo = "import os\nwhile data := os.read(0, 99): os.write(1, data)"
    with subprocess.Popen([sys.executable, "-c", echo], stdin=-1, stdout=-1) as child:
        assert child.stdin
        assert child.stdout
        out, back, start = child.stdin.fileno(), child.stdout.fileno(), time.perf_counter()
        for _ in range(TRIPS):
            os.write(out, b"0123456789abcdef")
            os.read(back, 99)
        return (time.perf_counter() - start) / TRIPS


def compare() -> Iterator[Comparison | str]:
    idle, bids = _duel(1, 1)[0], _duel(100_000, 1)
    rate, peer = bids[1] / (bids[0] - idle), "bare round trips"
    yield Comparison("A submission", "bids/s", rate, peer, 1 / _round_trip(), 1 / MOST_TRIPS)
    start = (_duel(1, 401)[0] - idle) / 400 * 1e3
    verdict = "met" if start <= MOST_MILLISECONDS else "missed"
    yield f"A submission's start: {start:.1f} ms (at most {MOST_MILLISECONDS}, {verdict})"

    tops = [2 + 2 * (student // len(AGENTS)) for student in range(STUDENTS)]
    answers = [AGENTS[n % len(AGENTS)].format(top=top) for n, top in enumerate(tops)]
    with two_cores():
        seconds = _run(answers, [], 2, rounds=ROUNDS, repetitions=REPETITIONS)[0]
    yield f"A class of {STUDENTS}: {seconds:.0f} s"
