"""Each built-in driving all of Sioux Falls' 360,600 trips, beside Axelrod's rounds.

The environment variable OUTBID_TNTP names a copy of Transportation Networks for Research. A match
is timed from seating its drivers to its log. Reading and solving the network are not timed.
"""

import concurrent.futures
import functools
import importlib.metadata
import multiprocessing
import os
import resource
import runpy
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import outbid
from outbid.agents import registry
from outbid.scenarios import Congestion
from outbid.tournament.congestion_match import CongestionMatch

from . import Comparison, _plain, rates

DRIVERS, ROUNDS = 360_600, 300
TARGET, MOST_SLOWER, MOST_MEGABYTES = 550, 2.5, 500


@functools.cache
def _game(drivers: int, routes: int = 4) -> Congestion:
    stem = Path(os.environ["OUTBID_TNTP"], "SiouxFalls", "SiouxFalls")
    files = {"network": f"{stem}_net.tntp", "demand": f"{stem}_trips.tntp"}
    return Congestion(**files, drivers=drivers, routes=routes)


def _template(function: str) -> Any:
    file = Path(outbid.__file__).with_name("templates") / f"{function}.py.txt"
    return runpy.run_path(str(file))[function]


def _decisions(name: Any, drivers: int = DRIVERS, rounds: int = ROUNDS, routes: int = 4) -> int:
    agent = outbid.entrant(name, **({"strategy": "shortest"} if name == "fixed" else {}))
    with CongestionMatch(_game(drivers, routes), [agent], rounds) as match:
        match.advance().log()
        return match.drivers * rounds


def _peak_megabytes(name: str) -> float:
    _decisions(name, rounds=50)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return peak * (1 if sys.platform == "darwin" else 1024) / 1e6


def _peaks() -> dict[str, float]:
    """Each in a new process. A spawned one would inherit this process's peak."""
    context = multiprocessing.get_context("forkserver")
    with concurrent.futures.ProcessPoolExecutor(1, context, max_tasks_per_child=1) as pool:
        return dict(zip(registry.DRIVERS, pool.map(_peak_megabytes, registry.DRIVERS), strict=True))


def compare() -> Iterator[Comparison | str]:
    if "OUTBID_TNTP" not in os.environ:
        print("Drivers: skipped. Set OUTBID_TNTP to the folder of the TNTP networks.")
        return
    # Imported here, so that Axelrod does not count in the memory of the new processes.
    from .round_robin import axelrod_rounds

    plain = _plain.stepping(_plain.Traffic(_game(DRIVERS)), 20, DRIVERS)
    jobs = (functools.partial(_decisions, name) for name in registry.DRIVERS)
    theirs, base, *ours = rates(axelrod_rounds, plain, *jobs, trials=1)
    peer, speeds = (
        f"Axelrod {importlib.metadata.version('axelrod')}",
        dict(zip(registry.DRIVERS, ours, strict=True)),
    )
    for name, peak in _peaks().items():
        least = (
            TARGET if name == "mirror-descent" else speeds["mirror-descent"] / MOST_SLOWER / theirs
        )
        work = f"Sioux Falls, {name}, in {peak:.0f} MB (at most {MOST_MEGABYTES})"
        yield Comparison(work, "decisions or rounds/s", speeds[name], peer, theirs, least)
    work = "Sioux Falls, mirror-descent"
    yield Comparison(work, "decisions/s", speeds["mirror-descent"], "Mesa and NumPy", base)

    default, whole, single = rates(
        functools.partial(_decisions, "mirror-descent", routes=8),
        functools.partial(_decisions, _template("drive"), rounds=100, routes=8),
        functools.partial(_decisions, _template("route"), DRIVERS // 10, rounds=30, routes=8),
        trials=1,
    )
    yield Comparison(f"{work}, 8 routes", "decisions or rounds/s", default, peer, theirs)
    yield Comparison("Sioux Falls, drive(view)", "decisions/s", whole, "route(view)", single, 30)

    # Time is linear in the drivers if the rate holds as they multiply.
    sizes = DRIVERS // 10, DRIVERS, 3 * DRIVERS
    few, *more = rates(
        *(functools.partial(_decisions, "mirror-descent", size) for size in sizes), trials=1
    )
    for size, rate in zip(sizes[1:], more, strict=True):
        work, base = f"mirror-descent with {size:,} drivers", f"its rate with {sizes[0]:,}"
        yield Comparison(work, "decisions/s", rate, base, few, target=0.8)
