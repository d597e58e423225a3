"""The tournaments of a sweep, all built and checked before any is played."""

import itertools
import math
import os
import re
from collections.abc import Callable, Iterable, Mapping
from typing import Any, Literal, NamedTuple

import numpy as np

from ..agents import entrant
from ..agents.plugins.plugin import RESERVED, Plugin
from ..core.errors import at, unknown
from ..core.settings import plain_key
from ..scenarios import Congestion, InputError, Scenario
from ..scenarios.congestion.game import NETWORK_SETTINGS
from ..scenarios.congestion.shares import with_shares
from ..tournament import Results, Tournament
from ..tournament.options import Options

MOST_POINTS = 1_000


class Axis(NamedTuple):
    name: str
    """As the user wrote it."""
    owner: Literal["tournament", "scenario", "share", "entrant"]
    key: str
    values: list[Any]
    entrant: str = ""


class Point(NamedTuple):
    labels: dict[str, Any]
    """Each swept setting's value, as a table can hold it."""
    tournament: Tournament


def describe(labels: Mapping[str, Any]) -> str:
    return ", ".join(f"{name} = {value}" for name, value in labels.items())


def label(value: Any) -> Any:
    if isinstance(value, int | float | str):
        return value
    return str(getattr(value, "name", None) or getattr(value, "__name__", value))


def axes(base: Tournament, settings: Mapping[str, Iterable[Any]]) -> list[Axis]:
    if not isinstance(settings, Mapping) or not 1 <= len(settings) <= 2:
        raise InputError("a sweep takes one or two settings, each with its values")
    found = [_axis(base, name, _values(name, values)) for name, values in settings.items()]
    if len({(each.owner, each.entrant, each.key) for each in found}) < len(found):
        raise InputError(f"{' and '.join(settings)} are the same setting")
    if math.prod(len(each.values) for each in found) > MOST_POINTS:
        raise InputError(f"a sweep has up to {MOST_POINTS:,} values, or pairs of values")
    return found


def _axis(base: Tournament, name: str, values: list[Any]) -> Axis:
    owner, _, key = name.rpartition(".")
    plain, scenario, roster = plain_key(key), base.scenario, base.plan.roster
    if not owner and plain in Options.model_fields:
        return Axis(name, "tournament", plain, values)
    if owner.lower() in ("", scenario.table) and plain in type(scenario).model_fields:
        return Axis(name, "scenario", plain, values)
    shared = re.fullmatch(rf"(?:{scenario.table}\.)?shares?\.(.+)", name, re.IGNORECASE)
    if shared and isinstance(scenario, Congestion) and owner not in roster:
        if shared[1] not in roster:
            raise InputError(f"{name}: {unknown('entrant', shared[1], roster)}")
        return Axis(name, "share", shared[1], values)
    if owner in roster:
        if plain in ("agent", "name") or not key.isidentifier():
            raise InputError(f"{name}: {key!r} is not a setting that can be swept")
        is_own = isinstance(roster[owner], Plugin) and plain not in RESERVED
        return Axis(name, "entrant", key if is_own else plain, values, owner)
    if owner.lower() not in ("", scenario.table):
        raise InputError(f"{name}: {unknown('entrant', owner, roster)}")
    for each in base.entrants:
        if plain in {*type(each).model_fields, *each.describe()}:
            raise InputError(f"{key} is an entrant's setting; say whose, as in {each.name}.{key}")
    raise InputError(unknown("setting", key, [*type(scenario).model_fields, *Options.model_fields]))


def _values(name: str, given: Iterable[Any]) -> list[Any]:
    if isinstance(given, str | os.PathLike | Mapping) or not isinstance(given, Iterable):
        raise InputError(f"{name} needs a list of values, not {given!r:.60}")
    values = list(itertools.islice(given, MOST_POINTS + 1))
    values = [each.item() if isinstance(each, np.generic) else each for each in values]
    # A computed 0.30000000000000004 must find the stored matches of 0.3.
    values = [float(f"{each:.14g}") if isinstance(each, float) else each for each in values]
    if not values:
        raise InputError(f"{name} has no values")
    labels = list(map(label, values))
    for place, each in enumerate(labels):
        if each in labels[:place]:
            raise InputError(f"{name} has the value {each} twice")
    return values


def points(base: Tournament, swept: list[Axis]) -> list[Point]:
    found = []
    scenarios = {"": base.scenario}
    for values in itertools.product(*(axis.values for axis in swept)):
        labels = {axis.name: label(value) for axis, value in zip(swept, values, strict=True)}
        changes: dict[tuple[str, str], dict[str, Any]] = {}
        for axis, value in zip(swept, values, strict=True):
            changes.setdefault((axis.owner, axis.entrant), {})[axis.key] = value
        with at(describe(labels)):
            rules = changes.get(("scenario", ""), {})
            if (shares := changes.get(("share", ""))) and isinstance(base.scenario, Congestion):
                names = list(base.plan.roster)
                rules["shares"] = with_shares(base.scenario.shares or {}, names, shares)
                rules["seats"] = "all"
            scenario = _scenario(scenarios, rules)
            roster = [
                entrant(each, **own) if (own := changes.get(("entrant", each.name))) else each
                for each in base.entrants
            ]
            options = base.options.model_dump(exclude_unset=True) | changes.get(
                ("tournament", ""), {}
            )
            found.append(Point(labels, Tournament(scenario, roster, **options)))
    return found


def _scenario(made: dict[str, Scenario], changes: dict[str, Any]) -> Scenario:
    """`made` holds scenarios by their changes, so that each network is read and solved once."""
    base, name = made[""], describe({key: label(value) for key, value in changes.items()})
    if name in made:
        return made[name]
    rules = {key: value for key, value in changes.items() if key not in NETWORK_SETTINGS}
    network = {key: value for key, value in changes.items() if key not in rules}
    made[name] = _scenario(made, network).changed(**rules) if rules else base.changed(**network)
    return made[name]


def try_own_settings(
    swept: list[Axis], first: Tournament, play: Callable[[Tournament], Results]
) -> None:
    """Only its own code knows a plug-in's settings, so a worker tries it for a round, unstored."""
    for axis in swept:
        agent = first.plan.roster.get(axis.entrant)
        if isinstance(agent, Plugin) and axis.key in agent.settings:
            brief = {"rounds": 1, "repetitions": first.scenario.rotation(), "self_play": True}
            options = first.options.model_dump(exclude={"edges"}) | brief
            trial = Tournament(
                first.scenario.seated(first.scenario.seats_for(1)), [agent], **options
            )
            for message in play(trial).faults["message"]:
                if repr(axis.key) in message:
                    raise InputError(f"{axis.name}: {message}")
