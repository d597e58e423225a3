"""Hashes of all that a match depends on, as far as that is known before it is played."""

import functools
import hashlib
import json
import sys
from typing import Any

from ..agents import MetaStrategy
from ..agents.plugins import pickling
from ..agents.plugins.plugin import Plugin
from ..agents.plugins.submissions import submission_of
from ..core.errors import at
from ..scenarios import Scenario
from .jobs import Plan
from .software import (
    built_in_digest,
    engine_digest,
    installed_digest,
    package_digest,
    source_digest,
    versions,
)

EVERY_MATCH = ""

Identity = dict[str, str]
"""A hash for each thing that play depends on, by its name in messages."""

OUTBID, GAME, CODE, SETTINGS = "Outbid", "the game", "its code", "its settings"


def hashed(value: Any) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:32]


def settings_hash(agent: MetaStrategy, game: Scenario) -> str:
    """Raises InputError if the agent can't play the game."""
    with at(f"entrant {agent.name!r}"):
        return hashed(agent.identity(game))


def identities(plan: Plan, settings: dict[str, str]) -> dict[str, Identity]:
    """The identity of each entrant and, under EVERY_MATCH, of what all matches share."""
    # Another's game has no source that is hashed with ours.
    code = "" if _is_ours(plan.model) else pickling.digest((type(plan.game), plan.model))
    numerics = versions("numba", "numpy", "scipy")
    found = {
        EVERY_MATCH: {
            OUTBID: hashed([engine_digest(), plan.model.behaviour]),
            "Python or a numerical library": hashed([sys.version_info[:2], numerics]),
            GAME: hashed([plan.game.identity(), code]),
            "the matches' length": hashed([plan.rounds, plan.stop_chance]),
            "the seed": hashed(plan.seed),
        }
    }
    installed = installed_digest() if plan.needs_sandbox else ""
    imported = functools.cache(package_digest)
    for name, agent in plan.roster.items():
        if not isinstance(agent, Plugin):
            found[name] = {CODE: built_in_digest(type(agent)), SETTINGS: settings[name]}
            continue
        # A trusted agent's packages are recorded as it imports them, but these are already loaded.
        loaded = versions("mesa", "networkx", "pandas", "pydantic")
        if plan.is_sandboxed(agent) and (submission := submission_of(agent)):
            loaded = {"": installed} | {each: imported(each) for each in submission.imports}
        found[name] = {
            CODE: hashed(agent.source.digest),
            SETTINGS: settings[name],
            "the sandbox": hashed(plan.is_sandboxed(agent)),
            "the installed packages": hashed(loaded),
            "a built-in that it may use": source_digest(),
        }
    return found


def _is_ours(model: type) -> bool:
    return model.__module__.startswith("outbid.")
