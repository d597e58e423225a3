"""Users' own agents: in the referee's process, as submissions, and under `check`."""

import importlib.resources
import shutil
from pathlib import Path

import outbid

from .inputs import auction, city, run
from .timing import Feature, Work


def agent(kind: str, path: str = "") -> str:
    """A file with the agent that `outbid new agent --kind KIND` writes."""
    file = Path(path or f"my_{kind}.py")
    file.parent.mkdir(exist_ok=True)
    file.write_text((importlib.resources.files("outbid") / f"templates/{kind}.py.txt").read_text())
    return str(file)


def _submissions(count: int, *kinds: str) -> str:
    for student in range(count):
        agent(kinds[student % len(kinds)], f"class/student_{student}.py")
    return "class"


def _read_zip(count: int) -> Work:
    archive = shutil.make_archive("class", "zip", _submissions(count, "bid", "class"))
    return Work(lambda: outbid.submissions(archive))


def _check(path: str) -> Work:
    return Work(lambda: outbid.check(path).assert_ok(), f"check {path}")


FEATURES: dict[str, Feature] = {
    "bid function (rounds)": lambda n: run(auction([agent("bid"), "elp"], rounds=10_000 * n)),
    "class in an auction (rounds)": lambda n: run(
        auction([agent("class"), "elp"], rounds=5_000 * n)
    ),
    "compiled agent (rounds)": lambda n: run(
        auction([agent("compiled"), "elp"], rounds=50_000 * n)
    ),
    "route function (drivers)": lambda n: run(city([agent("route"), "elp"], {"drivers": 500 * n})),
    "drive function (drivers)": lambda n: run(
        city([agent("drive"), "elp"], {"drivers": 20_000 * n})
    ),
    "two Python agents (rounds)": lambda n: run(
        auction([agent("bid"), agent("class")], rounds=5_000 * n)
    ),
    "reading a .zip (students)": lambda n: _read_zip(60 * n),
    "class in a city (drivers)": lambda n: run(city([agent("class"), "elp"], {"drivers": 500 * n})),
    "submissions (matches)": lambda n: run(
        auction([], submissions=_submissions(round(4 * n**0.46), "bid", "class"), rounds=200)
    ),
    "submission in a city (drivers)": lambda n: run(
        city(["elp"], {"drivers": 500 * n}, submissions=_submissions(1, "route"))
    ),
    "compiled submission (matches)": lambda n: run(
        auction(["elp"], submissions=_submissions(1, "compiled"), rounds=200, repetitions=n)
    ),
    "check (agents)": lambda n: _check(_submissions(n, "bid", "route", "class")),
}
