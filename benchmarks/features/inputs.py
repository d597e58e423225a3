"""Tournament files, from which Python and the command line both play."""

import json
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import outbid

from .timing import Work

Entrant = str | Mapping[str, Any]
"""An agent's name or file, or its whole table."""

FIVE = ("elp", "threshold-elp", "oneill", "malicious", "escalator")
FILE = "tournament.toml"


def auction(roster: Iterable[Entrant] = FIVE, rules: Any = (), **options: Any) -> str:
    rules = dict(rules)
    usual = {"stake": 13} if "budgets" in rules else {"stake": 13, "budget": 37}
    return _write("auction", usual | rules, roster, {"rounds": 2_000, "repetitions": 2} | options)


def city(roster: Iterable[Entrant] = (), rules: Any = (), **options: Any) -> str:
    rules = {"network": "grid(7,3)"} | dict(rules)
    return _write("congestion", rules, roster, {"rounds": 100, "repetitions": 1} | options)


def grid(scale: int) -> str:
    """A network whose links × pairs grow as the scale."""
    return f"grid({round(12 * scale**0.25)},3)"


def run(file: str) -> Work:
    """Play what the folder `out` lacks of a tournament."""
    return Work(
        lambda: outbid.load(file).run("out", workers=1), f"run {file} --out out --workers 1"
    )


def _toml(value: Any) -> str:
    if isinstance(value, dict):
        return "{" + ", ".join(f'"{key}" = {_toml(each)}' for key, each in value.items()) + "}"
    return f"[{', '.join(map(_toml, value))}]" if isinstance(value, list) else json.dumps(value)


def _write(game: str, rules: Any, roster: Iterable[Entrant], options: Any) -> str:
    tables = [("", options), (f"[{game}]", rules)]
    tables += [("[[entrants]]", {"agent": e} if isinstance(e, str) else e) for e in roster]
    with Path(FILE).open("w") as file:
        for heading, table in tables:
            lines = (f"{key} = {_toml(value)}" for key, value in table.items())
            print(heading, *lines, sep="\n", file=file)
    return FILE
