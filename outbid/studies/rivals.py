"""One agent against many rivals that never meet each other, as fingerprints and searches play."""

import itertools
import os
from collections.abc import Iterable, Sequence
from typing import Any

import pandas as pd

from ..agents import MetaStrategy
from ..leaderboards.scores import Scores
from ..scenarios import DollarAuction, InputError, Scenario
from ..tournament import Results, Tournament, TournamentFile

GameLike = Scenario | str | os.PathLike[str] | None

_SCHEDULE = frozenset({"edges", "graph", "self_play"})


def game_and_options(game: GameLike, options: dict[str, Any]) -> tuple[Scenario, dict[str, Any]]:
    """A file's options hold too, but for its schedule and its repetitions."""
    for key in _SCHEDULE & options.keys():
        raise InputError(f"this study has its own schedule, so leave out {key}")
    if not isinstance(game, str | os.PathLike):
        return DollarAuction() if game is None else game, options
    file = TournamentFile.read(game)
    kept = {k: v for k, v in file.options.items() if k not in {*_SCHEDULE, "repetitions"}}
    return file.scenario, {"rounds": file.scenario.rounds} | kept | options


def tournament_of(
    scenario: Scenario, line_ups: Iterable[Sequence[MetaStrategy]], /, **options: Any
) -> Tournament:
    """A tournament of these line-ups alone. They may share entrants, but must form no others."""
    line_ups = list(line_ups)
    roster = {id(each): each for line_up in line_ups for each in line_up}
    pairs = (pair for line_up in line_ups for pair in itertools.combinations(line_up, 2))
    edges = dict.fromkeys((first.name, second.name) for first, second in pairs)
    return Tournament(scenario, roster.values(), edges=list(edges), **options)


def refuse_faults(results: Results, names_game: bool = True) -> Results:
    for fault in results.faults.to_dict("records"):
        hint = ". For an agent that drives, name a game such as grid"
        hint *= not names_game and "must define" in fault["message"]
        raise InputError(
            f"{fault['entrant']} has a fault ({fault['kind']}) in the game "
            f"{results.setup.title!r}: {fault['message']}{hint}"
        )
    return results


def by_rival(results: Results, agent: str, measure: str = "payoff") -> pd.DataFrame:
    """For each opponent of an agent, the `mean` of a column of `payoffs`, its `low` and `high`."""
    own = results.payoffs[results.payoffs["entrant"] == agent]
    # Scored under its opponent's name, each of the agent's cells has an interval of its own.
    return Scores(
        own.assign(entrant=own["opponent"]), measure, rotation=results.setup.rotation
    ).table
