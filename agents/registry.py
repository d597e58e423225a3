"""The built-in agents, and how anything that names an agent becomes an entrant."""

import importlib.metadata
import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

from ..core.errors import InputError, unknown
from .base import MetaStrategy
from .bully import Bully
from .elp_entrant import ELP
from .escalator import Escalator
from .exp3 import Exp3
from .exp3_ix import Exp3IX
from .fixed import Fixed
from .hedge import Hedge
from .leader import Leader
from .logit import Logit
from .malicious import Malicious
from .mirror_descent import MirrorDescent
from .oneill import ONeill
from .paced_elp import PacedELP
from .phases import Phases
from .plugins.plugin import RESERVED, Plugin
from .plugins.sources import ObjectSource, Source, find_source
from .q_learning import QLearning
from .quantal import Quantal
from .random_arm import Random
from .regret_matching import RegretMatching
from .regret_q import RegretQ
from .thompson import Thompson
from .threshold_elp import ThresholdELP
from .tsallis_inf import TsallisINF
from .turn_taker import TurnTaker
from .ucb1 import UCB1

BUILT_INS: dict[str, type[MetaStrategy]] = {
    agent.model_fields["name"].default: agent
    for agent in (
        ELP,
        ThresholdELP,
        ONeill,
        Malicious,
        Escalator,
        MirrorDescent,
        PacedELP,
        Fixed,
        Exp3,
        QLearning,
        RegretQ,
        Logit,
        Random,
        UCB1,
        Thompson,
        Exp3IX,
        TsallisINF,
        RegretMatching,
        Hedge,
        Leader,
        Bully,
        TurnTaker,
        Quantal,
        Phases,
    )
}

DRIVERS = tuple(name for name, kind in BUILT_INS.items() if kind.drives)
"""The built-ins that play in a network too."""

AgentLike = MetaStrategy | Callable[..., Any] | str | os.PathLike[str]


def installed_agents() -> dict[str, str]:
    """The agents that other packages offer, through entry points in the group `outbid.agents`."""
    points = importlib.metadata.entry_points(group="outbid.agents")
    return {point.name: f"{point.module}:{point.attr or ''}" for point in points}


def entrant(agent: AgentLike, /, **settings: Any) -> MetaStrategy:
    """An entrant, from a built-in's name, a file, "module:Class", a function or a class.

    `name`, `spite`, `arms` and `isolated` are Outbid's. Other settings go to the agent itself.
    """
    return entrant_in(Path(), agent, settings)


def entrant_in(folder: Path, agent: AgentLike, settings: dict[str, Any]) -> MetaStrategy:
    """The same, with paths taken from a folder."""
    if isinstance(agent, str | os.PathLike):
        reference = os.fspath(agent).strip()
        if reference.lower() in BUILT_INS:
            return BUILT_INS[reference.lower()](**settings)
        if source := find_source(reference, folder):
            return _plugin(source, settings)
        installed = installed_agents()
        if reference in installed and (source := find_source(installed[reference], folder)):
            return _plugin(source, {"name": reference, **settings})
        known = [*BUILT_INS, *installed]
        raise InputError(unknown("agent", reference, known) + " (an agent's file ends in .py)")
    if isinstance(agent, type) and issubclass(agent, MetaStrategy):
        agent, settings = agent(**settings), {}
    if isinstance(agent, MetaStrategy):
        if isinstance(agent, Plugin) and not settings:
            return agent
        if isinstance(agent, Plugin):
            given = agent.model_fields_set - {"source", "settings", "lenient"}
            kept = agent.settings | {key: getattr(agent, key) for key in given}
            return _plugin(agent.source, kept | settings)
        if settings:
            agent = type(agent)(**{**dict(agent), **settings})
        if agent.is_built_in:
            return agent
        return _plugin(ObjectSource(agent), agent.model_dump(include={"name", "spite"}))
    if not callable(agent):
        hint = "; enter its class, which is built afresh for each match" * hasattr(agent, "choose")
        raise InputError(f"{agent!r:.60} is not an agent{hint}")
    return _plugin(ObjectSource(agent), settings)


def _plugin(source: Source, settings: dict[str, Any]) -> Plugin:
    own = dict(settings)
    common = {key: own.pop(key) for key in RESERVED if key in own}
    return Plugin(**{"name": source.stem, **common}, source=source, settings=own)
