"""The check as users call it."""

import contextlib
import os
import queue
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from ...agents import MetaStrategy, entrant, submissions
from ...agents.plugins.plugin import Plugin
from ...agents.registry import AgentLike, installed_agents
from ...scenarios import InputError
from ..crew import cores
from ..hands import Order, WorkerHand
from ..match import Match
from ..options import Options
from .examination import examine
from .findings import Findings
from .venues import GameLike, Trials, Venue

_AGENTS_A_WORKER = 4
"""Fewer are not worth the time that a worker takes to start."""


def check(
    agent: AgentLike, game: GameLike | None = None, move_timeout: float | None = None
) -> Findings:
    """Play an agent against the built-ins, and find what is wrong with it.

    In a test, write `outbid.check("mine.py").assert_ok()`.

    Args:
        agent: A file, "file.py:Class", a folder of submissions, a function, a class or an entrant.
        game: A scenario, a tournament file or a preset. Without one, `bid` plays the default
            auction, `route` a small network, and a class both.
        move_timeout: Seconds for one call, in place of the tournament's.

    Raises:
        InputError: If there is no such agent or game.
    """
    parts = list(check_each(agent, game, move_timeout))
    played = {name: games for part in parts for name, games in part.played.items()}
    return Findings(played, [finding for part in parts for finding in part])


def check_each(
    agent: AgentLike, game: GameLike | None = None, move_timeout: float | None = None
) -> Iterator[Findings]:
    """The same, an agent at a time."""
    trials = _trials(agent, Venue.all_for(game), move_timeout)
    order = Order(trials)
    workers = min(cores(), -(-len(trials.roster) // _AGENTS_A_WORKER))
    idle: queue.SimpleQueue[WorkerHand] = queue.SimpleQueue()

    def examine_next(name: str) -> Findings:
        hand = idle.get()
        try:
            return examine(trials, order, hand, name)
        finally:
            idle.put(hand)

    # The hands close first, so that Ctrl-C need not wait for an agent that hangs.
    with ThreadPoolExecutor(workers) as threads, contextlib.ExitStack() as hands:
        for _ in range(workers):
            idle.put(hands.enter_context(WorkerHand(order)))
        yield from threads.map(examine_next, trials.roster)


def _trials(agent: AgentLike, venues: list[Venue], move_timeout: float | None) -> Trials:
    first = venues[0]
    given = {} if move_timeout is None else {"move_timeout": move_timeout}
    options = Options.of(first.game, first.file.options | given)
    roster: dict[str, MetaStrategy] = {each.name: each for each in _plugins(agent, first)}
    for each in roster.values():
        each.identity(first.game)
    planned = options.model_dump(include={"rounds", "seed", "move_timeout", "memory_limit"})
    return Trials(first.game, Match.model_for(first.game), roster, venues=venues, **planned)


def _plugins(agent: AgentLike, venue: Venue) -> list[Plugin]:
    if isinstance(agent, str | os.PathLike):
        name = os.fspath(agent)
        if Path(name).is_dir():
            return submissions(name)
        if not (name.lower().endswith(".py") or ":" in name or name in installed_agents()):
            raise InputError(f"{name} is not a folder, an agent's .py file or an installed agent")
    plugin = entrant(agent)
    if not isinstance(plugin, Plugin):
        raise InputError(f"{plugin.name} is a built-in; the check is for agents of your own")
    # A tournament file that enters this agent has its settings.
    entered = [
        each
        for each in venue.file.entrants
        if isinstance(each, Plugin) and each.source.digest() == plugin.source.digest()
    ]
    return entered if entered and not isinstance(agent, MetaStrategy) else [plugin]
