"""Large fields, what is made from stored results, and studies of many runs."""

import functools
import shutil
from collections.abc import Callable
from pathlib import Path

import outbid

from ..report import field
from .inputs import FILE, Entrant, auction, city, grid, run
from .plugins import agent
from .timing import Feature, Work


def _field(scale: int, faulty: bool = False) -> str:
    """The entrants grow as the root of the scale, so the matches grow as it."""
    sound = field(round(30 * scale**0.5), 1, 1).entrants
    roster: list[Entrant] = [each.describe() for each in sound]
    if faulty:
        Path("faulty.py").write_text("def bid(view):\n    return -1\n")
        roster += [{"agent": "faulty.py", "name": f"out {n}"} for n in range(len(sound) // 4)]
    return auction(roster, {"stake": 17, "budget": 53}, rounds=200, repetitions=3)


@functools.cache
def _played(scale: int) -> "outbid.Results":
    return outbid.load(_field(scale)).run(workers=1)


def _resume(scale: int, faulty: bool = False) -> Work:
    shutil.copytree(_played(scale).folder, "out")
    return run(_field(scale, faulty))


def _city(scale: int) -> str:
    return city(["elp", "exp3"], {"network": grid(scale), "drivers": 1_000}, rounds=20)


def _resume_city(scale: int) -> Work:
    work = run(_city(scale))
    work.job()
    return work


def _stored(job: Callable[["outbid.Leaderboard"], object], command: str = "") -> Feature:
    def feature(scale: int) -> Work:
        shutil.copytree(_played(scale).folder, "out")
        return Work(lambda: job(outbid.Leaderboard(outbid.Results("out"))), command)

    return feature


def _replay(scale: int) -> Work:
    results = outbid.load(auction(["elp", "malicious"], rounds=20_000)).run("out", workers=1)
    last = 2_000 * scale
    return Work(
        lambda: outbid.replay(results, "elp", "malicious", rounds=range(1, last + 1)),
        f"replay out elp malicious --rounds 1-{last}",
    )


def _fingerprint(scale: int) -> Work:
    size = round(6 * scale**0.5)
    return Work(
        lambda: outbid.fingerprint("elp", size=size, workers=1),
        f"fingerprint elp --size {size} --workers 1",
    )


def _sweep(file: str, setting: str, values: range) -> Work:
    return Work(
        lambda: outbid.sweep(file, {setting: values}, workers=1),
        f"sweep {file} {setting}={','.join(map(str, values))} --workers 1",
    )


def _settle(scale: int) -> Work:
    auction([agent("bid"), agent("class"), "elp", "exp3", "random"], rounds=20)
    return Work(
        lambda: outbid.settle(outbid.load(FILE), 10 * scale, workers=1),
        f"run {FILE} --most-repetitions {10 * scale} --workers 1",
    )


def _exploit(scale: int) -> Work:
    file = auction([], {"stake": 7 * scale, "budget": 15 * scale}, rounds=1_000)
    return Work(
        lambda: outbid.exploit("exp3", file, workers=1), f"exploit exp3 --game {file} --workers 1"
    )


def _tune(scale: int) -> Work:
    file, trials = auction(), 10 * scale
    return Work(
        lambda: outbid.tune("bully", {"limit": (0.3, 2.1)}, file, trials=trials, workers=1),
        f"tune bully limit=0.3:2.1 --game {file} --trials {trials} --workers 1",
    )


FEATURES: dict[str, Feature] = {
    "many entrants (matches)": lambda n: run(_field(n)),
    "resume (matches)": _resume,
    "resume in a city (links × pairs)": _resume_city,
    "disqualifications (matches)": lambda n: _resume(n, faulty=True),
    "replay (rounds)": _replay,
    "convergence (matches)": _stored(lambda board: board.results.convergence),
    "ranks and ratings (matches)": _stored(
        lambda board: board.table, "report out --rank-by alpha-rank"
    ),
    "report and files (matches)": _stored(lambda board: board.write("out"), "report out"),
    "evolve (matches)": _stored(lambda board: outbid.evolve(board).tables, "evolve out"),
    "fingerprint (probes)": _fingerprint,
    "sweep (values)": lambda n: _sweep(auction(), "budget", range(31, 31 + 3 * n)),
    "sweep with a plug-in (values)": lambda n: _sweep(
        auction([agent("bid"), "elp"]), "seed", range(3 * n)
    ),
    "sweep in a city (values)": lambda n: _sweep(_city(1), "drivers", range(900, 900 + 3 * n)),
    "exploit (stake and budget)": _exploit,
    "tune (trials)": _tune,
    "until settled (repetitions)": _settle,
}
