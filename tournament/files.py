"""Tournament files, and the presets, which are such files."""

import dataclasses
import importlib.resources
import os
import re
import tomllib
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from ..agents import MetaStrategy, submissions
from ..agents.plugins.plugin import RESERVED
from ..agents.registry import BUILT_INS, AgentLike, entrant_in
from ..core.errors import at, unknown
from ..core.settings import plain_key
from ..scenarios import InputError, Scenario
from .match import Match
from .options import Options
from .tournament import Tournament

_ALSO_SETTINGS = {"call_limit", "concurrency", "record", "retry_for", "trust_submissions"}
"""Options whose names a user's agent may take as settings of its own."""
_LARGEST = 10_000_000
_WINDOWS_PATH = re.compile(
    r'^\s*(?:agent|network|demand|route_set|submissions)\s*=\s*"(?=[^"\n]*\\)([^"\n]*)"',
    re.IGNORECASE | re.MULTILINE,
)


def presets() -> dict[str, Path]:
    """The file of each preset, by name."""
    folder = Path(str(importlib.resources.files("outbid.scenarios") / "presets"))
    return {file.stem: file for file in sorted(folder.glob("*.toml"))}


@dataclasses.dataclass(frozen=True)
class TournamentFile:
    """The contents of a tournament file. It may have no entrants."""

    name: str
    scenario: Scenario
    entrants: list[MetaStrategy]
    options: dict[str, Any]

    @classmethod
    def read(cls, reference: str | os.PathLike[str]) -> "TournamentFile":
        """Read a file, or the preset with this name."""
        name, path = os.fspath(reference), Path(reference)
        if not path.is_file() and name.lower() in presets():
            path = presets()[name.lower()]
        if not path.exists() and not path.suffix:
            raise InputError(unknown("preset", name, presets()))
        with at(name):
            tables = _parse(path)
            games = Match.games()
            known = [*Options.model_fields, *games, "entrants", "submissions"]
            for key in tables:
                if key not in known:
                    raise InputError(unknown("key", key, known))
            named = [table for table in games if table in tables]
            if len(named) != 1 or not isinstance(tables[named[0]], dict):
                choices = " or ".join(f"[{table}]" for table in games)
                raise InputError(f"it must have exactly one table for its game: {choices}")
            with at(f"[{named[0]}]"):
                _refuse_options(tables[named[0]])
                scenario = games[named[0]].from_table(tables.pop(named[0]), path.parent)
            entrants = _entrants(tables.pop("entrants", []), path.parent)
            if (folder := tables.pop("submissions", None)) is not None:
                taken = frozenset(each.name for each in entrants)
                entrants += submissions(path.parent / str(folder), taken)
            Options.of(scenario, tables)
        return cls(name, scenario, entrants, tables)

    def tournament(self, *extra: AgentLike, **options: Any) -> Tournament:
        """The tournament, with any more entrants, and any options in place of the file's."""
        Options.of(self.scenario, options)  # A bad one is not the fault of the file.
        with at(self.name):
            return Tournament(self.scenario, [*self.entrants, *extra], **self.options | options)


def load(reference: str | os.PathLike[str], *extra: AgentLike, **options: Any) -> Tournament:
    """The tournament of a file or a preset, with any more entrants and any other options."""
    return TournamentFile.read(reference).tournament(*extra, **options)


def _parse(path: Path) -> dict[str, Any]:
    if path.suffix.lower() == ".py":
        raise InputError("this is not a tournament file; enter an agent's file with --agent")
    if path.is_dir():
        raise InputError("this is a folder; enter the agents in a folder with --submissions")
    if (kind := path.suffix.lower()) in (".csv", ".tntp", ".graphml"):
        links, trips = f"links{kind}", "trips.tntp" if kind == ".tntp" else "trips.csv"
        if re.search("trip|demand", path.stem.lower()):
            trips = path.as_posix()
        else:
            links = path.as_posix()
        raise InputError(
            "this is not a tournament file. For a network, give a .toml file with three lines: "
            f'[congestion], then network = "{links}", then demand = "{trips}"'
        )
    try:
        if path.stat().st_size > _LARGEST:
            raise InputError(f"a tournament file has up to {_LARGEST:,} bytes")
        tables = _lower(tomllib.loads(text := path.read_text(encoding="utf-8-sig")))
        # Such as "data\new.csv", which is valid and has a line end in it.
        if hint := _backslash_hint(text.replace("\\\\", "/").replace("\\u", "/u")):
            raise InputError(f"a backslash in double quotes is an escape{hint}")
        return {k: _lower(v) if isinstance(v, dict) else v for k, v in tables.items()}
    except OSError as error:
        raise InputError(f"can't read it: {error.strerror}") from None
    except UnicodeDecodeError:
        raise InputError("it is not UTF-8 text; save it as UTF-8") from None
    except tomllib.TOMLDecodeError as error:
        raise InputError(f"it is not valid TOML: {error}{_backslash_hint(text)}") from None


def _backslash_hint(text: str) -> str:
    """For a Windows path, in which TOML takes each backslash for an escape."""
    if found := _WINDOWS_PATH.search(text):
        path = re.sub(r"\\+", "/", found[1])
        return f'. Write a path with forward slashes, as in "{path}", or in single quotes'
    return ""


def _lower(table: dict[str, Any], only: Iterable[str] | None = None) -> dict[str, Any]:
    """Keys in lower case: all of them, or only those that Outbid itself reads."""
    lowered: dict[str, Any] = {}
    for key, value in table.items():
        plain = plain_key(key)
        plain = plain if only is None or plain in only else key
        if plain in lowered:
            raise InputError(f"the key {plain} is given twice")
        lowered[plain] = value
    return lowered


def _refuse_options(keys: Iterable[str]) -> None:
    """TOML files a key under the last table above it, which is seldom what was meant."""
    for key in sorted(keys):
        if key in Options.model_fields:
            raise InputError(f"{key} belongs at the top of the file, above the first table")


def _entrants(tables: Any, folder: Path) -> list[MetaStrategy]:
    if not isinstance(tables, list) or not all(isinstance(table, dict) for table in tables):
        raise InputError("begin each entrant with [[entrants]], in double brackets")
    entrants = []
    for number, table in enumerate(tables, 1):
        with at(f"entrant {number}"):
            settings = _lower(table, only=("agent", *RESERVED))
            if not isinstance(agent := settings.pop("agent", None), str):
                raise InputError('it needs a line such as agent = "elp"')
            _refuse_options(settings.keys() - (() if agent in BUILT_INS else _ALSO_SETTINGS))
            entrants.append(entrant_in(folder, agent, settings))
    return entrants
