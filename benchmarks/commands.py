"""Whole commands by the clock, beside the time that Python takes to import Mesa and numba."""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator

from . import Comparison, two_cores

IMPORT = ("-c", "import mesa, numba")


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
        long = (*run, "--repetitions", "2000", "--workers")
        one, two = (20_000 / _seconds(*long, workers, trials=1) for workers in "12")
    yield Comparison("Two workers", "matches/s", two, "one worker", one, target=1.8)
