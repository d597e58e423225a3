"""Adding repetitions where they decide the order."""

import math
from typing import Any

import numpy as np

from ..leaderboards import Leaderboard
from ..leaderboards.measures import measure
from ..leaderboards.scores import Scores
from ..scenarios import InputError
from ..tournament import Results, Tournament
from ..tournament.schedule import LineUp, label
from ..tournament.store import output_folder
from ..tournament.workers.session import Session

_DOUBT = 0.9
"""Of the variance of an unsettled difference, the share whose line-ups get more repetitions."""


def settle(
    tournament: Tournament, most: int | None = None, rank_by: str = "payoff", **arguments: Any
) -> Results:
    """Run a tournament until its scores are in a clear order, or can't be brought into one.

    After each look, the line-ups that leave two neighbours unseparated have their repetitions
    doubled. The number of looks is fixed beforehand, and every interval is widened to allow for all
    of them (Bonferroni), so stopping when the order looks clear does not make it a fluke.

    Args:
        tournament: Its repetitions are the least that each line-up gets, and at least 5 are played.
        most: The most repetitions of one line-up. The default is 16 times the least.
        rank_by: The measure whose order to settle. A rating has no interval, so the mean that it
            rests on is settled in its place.
        **arguments: Those of `Tournament.run`.
    """
    column = measure(measure(rank_by).rests_on or rank_by).column
    rotation = tournament.scenario.rotation()
    least = max(tournament.options.repetitions, 5 * rotation)
    most = 16 * least if most is None else most - most % rotation
    if not least <= most <= 1_000_000:
        raise InputError(f"the most repetitions must be from {least:,} to 1,000,000, not {most:,}")
    looks = 1 + math.ceil(math.log2(most / least))
    arguments["out"], scratch = output_folder(arguments.get("out") or None)
    counts: dict[LineUp, int] = {}
    played = 0
    with Session.of(arguments.get("workers"), arguments.get("scheduler")) as session:
        arguments["workers"] = session
        for _ in range(looks):
            results = tournament.run(
                **arguments, repetitions=lambda line_up: counts.get(line_up, least), looks=looks
            )
            played += results.played
            wanted = _deciding(Leaderboard(results).scores[column])
            more = {
                line_up: min(2 * counts.get(line_up, least), most)
                for line_up in results.line_ups
                if label(line_up) in wanted and counts.get(line_up, least) < most
            }
            if not more:
                break
            counts.update(more)
    return Results(results.folder, results.run, played=played, scratch=scratch)


def _deciding(scores: Scores) -> set[str]:
    """The line-ups that hold most of the doubt between each entrant and its nearest rival."""
    order = np.argsort(-scores.mean, kind="stable").tolist()
    wanted: set[str] = set()
    for place, first in enumerate(order, 1):
        for other in [other for other in order[place:] if not scores.above[first, other]][:1]:
            doubt = scores.doubt(first, other).sort_values(ascending=False)
            wanted.update(doubt.index[(doubt.cumsum() - doubt) < _DOUBT * doubt.sum()])
    return wanted
