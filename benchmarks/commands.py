"""Whole commands by the clock, beside the time that Python takes to import Mesa and numba."""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator

import outbid

from . import Comparison, two_cores

IMPORT = ("-c", "import mesa, numba")
REPETITIONS = 2_000


def _seconds(*arguments: str, cold: bool = False, trials: int = 3) -> float:
    """The best of some runs, each in an empty folder."""
    times = []
    for _ in range(trials):
        with tempfile.TemporaryDirectory() as folder:
            variables = os.environ | ({"OUTBID_CACHE": folder} if cold else {})
            start = time.perf_counter()
            command = [sys.executable, *arguments]
            subprocess.run(command, cwd=folder, env=variables, capture_output=True, check=True)
            times.append(time.perf_counter() - start)
    return min(times)


def _running(workers: int) -> float:
    tournament, start = outbid.load("dollar-auction", repetitions=REPETITIONS), time.perf_counter()
    tournament.run(workers=workers)
    return time.perf_counter() - start


def compare() -> Iterator[Comparison | str]:
    base, run = _seconds(*IMPORT, trials=5), ("-m", "outbid", "run")
    for work, seconds, most in (
        ("outbid run, warm", _seconds(*run), 4),
        ("outbid run, the very first", _seconds(*run, cold=True, trials=1), 25),
        ("outbid --help", _seconds("-m", "outbid", "--help", trials=5), 1 / 3),
    ):
        verdict = "met" if seconds <= most * base else "missed"
        yield (
            f"{work}: {seconds / base:.2f} times the import (at most {most:.3g}, {verdict})\n"
            f"  {seconds:.2f} s; the import {base:.2f} s"
        )
    with two_cores():
        long = (*run, "--repetitions", str(REPETITIONS), "--workers")
        command = [_seconds(*long, str(workers), trials=2) for workers in (1, 2)]
        python = [min(_running(workers) for _ in range(2)) for workers in (1, 2)]
    for work, times in (("Tournament.run", python), ("the whole of outbid run", command)):
        one, two = (10 * REPETITIONS / seconds for seconds in times)
        yield Comparison(f"Two workers, {work}", "matches/s", two, "one worker", one, target=1.8)
