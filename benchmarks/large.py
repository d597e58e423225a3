"""Large jobs as whole commands, by the clock and on two cores: solving, reruns and a ring."""

import contextlib
import itertools
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator

from . import forget_solutions, two_cores
from .features.inputs import auction, city

MOST_RERUN = 2


def _seconds(*words: str) -> float:
    start = time.perf_counter()
    subprocess.run([sys.executable, *words], capture_output=True, check=True)
    return time.perf_counter() - start


def _rerun(file: str, out: str) -> float:
    """The better of two runs that have nothing to play."""
    return min([_seconds("-m", "outbid", "run", file, "--out", out) for _ in range(3)][1:])


def _ladders(count: int) -> list[dict[str, str]]:
    ladders = itertools.islice(itertools.product(range(1, 20), range(1, 20), range(20, 38)), count)
    names = ("ladder({},{},{})".format(*ladder) for ladder in ladders)
    return [{"agent": "fixed", "name": name, "strategy": name} for name in names]


def compare() -> Iterator[str]:
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder), two_cores():
        small = _rerun(auction(), "small")
        forget_solutions()
        routes = "import outbid; outbid.scenarios.Congestion(network='grid(40)').solved.table"
        grid = city(["mirror-descent", "oneill"], {"network": "grid(40)"}, rounds=5)
        seconds = _seconds("-m", "outbid", "solve", grid) + _seconds("-c", routes)
        yield f"outbid solve grid(40), and its routes: {seconds:.1f} s"

        reruns = {"grid(40)": _rerun(grid, "grid")}
        reruns["200 entrants"] = _rerun(auction(_ladders(200), rounds=200, repetitions=5), "field")
        for work, seconds in reruns.items():
            verdict = "met" if seconds <= MOST_RERUN * small else "missed"
            yield (
                f"A rerun of {work}: {seconds:.1f} s, or {seconds / small:.1f} times a small "
                f"tournament's (at most {MOST_RERUN}, {verdict})"
            )

        for count in 500, 1_000, 2_000:
            roster = _ladders(count)
            names = [entrant["name"] for entrant in roster]
            ring = [list(pair) for pair in zip(names, names[1:] + names[:1], strict=True)]
            file = auction(roster, edges=ring, rounds=10)
            seconds = _seconds("-m", "outbid", "run", file, "--out", f"ring-{count}")
            yield f"{count:,} entrants on a ring, {2 * count:,} matches: {seconds:.1f} s"
