"""The check as users call it."""

import os
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from ..agents import MetaStrategy, entrant, submissions
from ..agents.match_link import CallTerms
from ..agents.plugins.plugin import Plugin
from ..agents.registry import AgentLike, installed_agents
from ..core.machine import cores
from ..scenarios import InputError
from ..tournament.options import Options
from ..tournament.workers.launchers import new_launcher
from ..tournament.workers.supervisor import Limits
from .check_games import CheckGame, GameLike
from .examination import Examination
from .findings import Findings
from .step_process import StepRunner


def check(
    agent: AgentLike,
    game: GameLike | None = None,
    move_timeout: float | None = None,
    trust_submissions: bool = False,
) -> Findings:
    """Play an agent against the built-ins, and find what is wrong with it.

    In a test, write `outbid.check("mine.py").assert_ok()`.

    Args:
        agent: A file, "file.py:Class", a folder or a .zip of submissions, a function, a class or
            an entrant.
        game: A scenario, a tournament file or a preset. Without one, `bid` plays the default
            auction, `route` or `drive` a small network, and a class both.
        move_timeout: Seconds for one call, in place of the tournament's.
        trust_submissions: Whether submissions run without the sandbox.

    Raises:
        InputError: If there is no such agent or game.
    """
    parts = list(check_each(agent, game, move_timeout, trust_submissions))
    played = {name: games for part in parts for name, games in part.played.items()}
    files = {name: file for part in parts for name, file in part.files.items()}
    return Findings(played, [finding for part in parts for finding in part], files)


def check_each(
    agent: AgentLike,
    game: GameLike | None = None,
    move_timeout: float | None = None,
    trust_submissions: bool = False,
) -> Iterator[Findings]:
    """The same, an agent at a time."""
    games = CheckGame.all_for(game)
    given = {} if move_timeout is None else {"move_timeout": move_timeout}
    options = Options.of(games[0].game, games[0].file.options | given)
    limits = Limits(options.move_timeout, options.memory_limit)
    plugins = _plugins(agent, games[0])
    for each in plugins:
        each.identity(games[0].game)

    def examine(plugin: Plugin) -> Findings:
        runner = StepRunner(launcher, limits, trust_submissions or options.trust_submissions, terms)
        return Examination(plugin, games, runner).findings()

    # The launcher closes first, so that Ctrl-C need not wait for an agent that hangs.
    with ThreadPoolExecutor(cores()) as threads, new_launcher() as launcher:
        meter = launcher.folder / "calls" if options.call_limit else None
        terms = CallTerms(options.retry_for, options.call_limit, meter)
        yield from threads.map(examine, plugins)


def _plugins(agent: AgentLike, game: CheckGame) -> list[Plugin]:
    if isinstance(agent, str | os.PathLike):
        name = os.fspath(agent)
        if Path(name).is_dir() or name.lower().endswith(".zip"):
            return submissions(name)
        if not (name.lower().endswith(".py") or ":" in name or name in installed_agents()):
            raise InputError(
                f"{name} is not a folder, a .zip, an agent's .py file or an installed agent"
            )
    plugin = entrant(agent)
    if not isinstance(plugin, Plugin):
        raise InputError(f"{plugin.name} is a built-in; the check is for agents of your own")
    # A tournament file that enters this agent has its settings.
    entered = [
        each
        for each in game.file.entrants
        if isinstance(each, Plugin) and each.source.digest == plugin.source.digest
    ]
    return entered if entered and not isinstance(agent, MetaStrategy) else [plugin]
