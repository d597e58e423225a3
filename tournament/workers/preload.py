"""What the fork server loads once, so that no agent's process spends its time on it."""

import contextlib
import functools
import gc
from collections.abc import Iterable

import numpy as np

from ...agents import BUILT_INS, MetaStrategy, callbacks
from ...agents.plugins import pickling, plugin, python_agents
from ...scenarios import Congestion, DollarAuction, InputError, Scenario
from ..match import Match
from . import sandbox

PYTHON, SANDBOX = "python", "sandbox"


def names_for(game: Scenario, entrants: Iterable[MetaStrategy]) -> set[str]:
    """What to preload for these entrants' matches. None of it is a secret."""
    kinds = {name for name, kind in BUILT_INS.items() for each in entrants if type(each) is kind}
    games = [each.table for each in (DollarAuction, Congestion) if isinstance(game, each)]
    return {PYTHON, *(f"{table} {kind}" for table in games for kind in {"random", *kinds})}


@functools.cache
def preload(name: str) -> None:
    """PYTHON, SANDBOX, or a game's table and a built-in, which then play a round."""
    if name == PYTHON:
        for each in (plugin.Plugin, python_agents.BiddingFunction, python_agents.ChoosingClass):
            each.model_rebuild(force=True)
        np.random.default_rng(0)
        callbacks.addresses()
        # A function is measured as any bid-by-bid agent is, which each worker would else compile.
        Match.model_for(game := DollarAuction())(game, ["escalator", "random"], 1).advance().log()
        pickling.digest(DollarAuction().arm_set().names)
    elif name == SANDBOX:
        sandbox.prepare()
    else:
        table, kind = name.split()
        small = DollarAuction() if table == DollarAuction.table else Congestion(network="pigou")
        with (
            contextlib.suppress(InputError),  # It needs a setting, or plays the other game.
            Match.model_for(small)(small, [kind, "random"], 1) as match,
        ):
            match.advance().log()
    gc.collect()
    # Each page that the collector touches after a fork must be copied.
    gc.freeze()
