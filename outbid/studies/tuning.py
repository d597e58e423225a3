"""The search for the settings with which an agent scores best in a tournament."""

import json
import math
import os
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import pandas as pd
from scipy import optimize

from ..agents import entrant
from ..agents.plugins.plugin import Plugin
from ..agents.registry import AgentLike
from ..core.errors import printable
from ..core.status import report
from ..leaderboards import Leaderboard
from ..scenarios import InputError
from ..tournament import Tournament, TournamentFile
from ..tournament.store import output_folder
from ..tournament.workers.session import Session
from . import sweep_grid as grid
from .rivals import refuse_faults

MOST_SETTINGS, MOST_TRIALS = 10, 10_000
_FINALISTS = 4
_MOST_REPETITIONS = 10


class Range(NamedTuple):
    """Every number between two, on a log scale if they are positive and a hundredfold apart."""

    low: float
    high: float
    whole: bool

    def at(self, place: float) -> float:
        """The value at a place from 0 to 1."""
        low, high = self.low, self.high + self.whole
        is_wide = 0 < 100 * low <= high
        value = low * (high / low) ** place if is_wide else low + place * (high - low)
        if self.whole:
            return min(math.floor(value), int(self.high))
        # Four digits of the value or, where the range is narrower than that, of its width.
        scale = min(filter(None, (abs(value), high - low)), default=1)
        return min(max(round(value, 3 - math.floor(math.log10(scale))), low), high)


class Choices(NamedTuple):
    values: Sequence[Any]

    def at(self, place: float) -> Any:
        return self.values[min(int(place * len(self.values)), len(self.values) - 1)]


def tune(
    agent: AgentLike,
    ranges: Mapping[str, tuple[float, float] | list[Any]],
    game: Tournament | str | os.PathLike[str] = "dollar-auction",
    *,
    trials: int = 50,
    workers: int | None = None,
    scheduler: Any = None,
    **options: Any,
) -> "Tuning":
    """Search for an agent's best settings, and compare them with its own on fresh seeds.

    Args:
        agent: Anything that a tournament can enter. It takes the place of any entrant of its name.
        ranges: For each setting, a tuple of its least and greatest values, or a list of choices.
        game: A tournament, or its file or preset.
        trials: How many settings to try, at most.
        workers: How many matches to play at once.
        scheduler: A Dask scheduler to play on.
        **options: The tournament's. The search plays up to 10 of its `repetitions`.

    Raises:
        InputError: For bad input, and with the agent's fault if it has one.
    """
    if not isinstance(ranges, Mapping) or not 1 <= len(ranges) <= MOST_SETTINGS:
        raise InputError(f"give from 1 to {MOST_SETTINGS} settings, each with its range")
    if not 1 <= trials <= MOST_TRIALS:
        raise InputError(f"trials must be from 1 to {MOST_TRIALS:,}, not {trials}")
    with Session(workers, scheduler) as session:
        search = _Search(agent, game, options, session)
        spaces = {search.key(name): search.space(name, given) for name, given in ranges.items()}
        search.check(spaces)
        best = search.best(spaces, trials)
        report("Trying the best settings on fresh seeds")
        fresh = {"seed": search.base.options.seed + 2}
        return Tuning(search, best, search.score(best, **fresh), search.own_score(**fresh))


class _Search:
    """The runs share a store, so the other entrants' matches are played once."""

    def __init__(
        self, agent: AgentLike, game: Any, options: dict[str, Any], session: Session
    ) -> None:
        if isinstance(game, Tournament):
            given = game.options.model_dump(exclude_unset=True)
            file = TournamentFile("the tournament", game.scenario, game.entrants, given)
        else:
            file = TournamentFile.read(game)
        named = {each.name: each for each in file.entrants}
        self.agent = named[agent] if isinstance(agent, str) and agent in named else entrant(agent)
        self.others = [each for each in file.entrants if each.name != self.agent.name]
        self.options = {"seed": 1, "record": False} | file.options | options
        self.base = Tournament(file.scenario, [*self.others, self.agent], **self.options)
        self.session, (self.folder, self._scratch) = session, output_folder(None)
        self.trials: list[dict[str, Any]] = []

    def key(self, name: str) -> str:
        return grid.axes(self.base, {f"{self.agent.name}.{name}": [0]})[0].key

    def space(self, name: str, given: Any) -> Range | Choices:
        if isinstance(given, list) and given:
            return Choices(given)
        is_pair = isinstance(given, tuple) and [type(n) in (int, float) for n in given] == [1, 1]
        if not is_pair or not -math.inf < given[0] < given[1] < math.inf:
            raise InputError(
                f"{name} needs a least and a greatest value, or choices, not {given!r:.60}"
            )
        # A built-in's field turns a whole number into a float where it takes one.
        key, is_whole = self.key(name), {type(each) for each in given} == {int}
        if isinstance(self.agent, Plugin) and key != "spite":
            return Range(given[0], given[1], is_whole and given[1] - given[0] > 1)
        taken = getattr(entrant(self.agent, **{key: given[1]}), key)
        return Range(given[0], given[1], isinstance(taken, int))

    def check(self, spaces: Mapping[str, Range | Choices]) -> None:
        """Refuse a range that the agent does not take, before any play."""
        for key, space in spaces.items():
            for value in space.values if isinstance(space, Choices) else map(space.at, (0, 1)):
                entrant(self.agent, **{key: value}).identity(self.base.scenario)

    def best(self, spaces: Mapping[str, Range | Choices], trials: int) -> dict[str, Any]:
        """By DIRECT, with the same seeds for all. The best few then play on other seeds."""
        rotation, scores = self.base.scenario.rotation(), dict[str, float]()
        repetitions = min(self.base.options.repetitions, _MOST_REPETITIONS * rotation)

        def loss(places: Any) -> float:
            values = (
                space.at(float(at)) for space, at in zip(spaces.values(), places, strict=True)
            )
            settings = dict(zip(spaces, values, strict=True))
            if (key := repr(settings)) not in scores:
                if len(scores) == trials:
                    return -min(scores.values())
                report(f"Trying settings: {len(scores) + 1:,} of up to {trials:,}")
                scores[key] = self.score(settings, repetitions=repetitions)["mean"]
                self.trials.append(settings | {"score": scores[key]})
            return -scores[key]

        for corner in (0, 1):  # DIRECT never reaches the ends of a range.
            loss([corner] * len(spaces))
        bounds = optimize.Bounds([0.0] * len(spaces), [1.0] * len(spaces))
        optimize.direct(loss, bounds, maxfun=3 * trials, locally_biased=False)
        ranked = sorted(self.trials, key=lambda each: -each["score"])[:_FINALISTS]
        again = {"seed": self.base.options.seed + 1, "repetitions": repetitions}
        finalists = [{key: each[key] for key in spaces} for each in ranked]
        return max(finalists, key=lambda each: self.score(each, **again)["mean"])

    def score(self, settings: dict[str, Any], **options: Any) -> "pd.Series[float]":
        """The agent's `mean` score with these settings, and its `low` and `high` bounds."""
        roster = [*self.others, entrant(self.agent, **settings)]
        tournament = Tournament(self.base.scenario, roster, **self.options | options)
        results = tournament.run(self.folder, self.session)
        if self.agent.name not in (scores := Leaderboard(results).scores["score"].table).index:
            refuse_faults(results)
            raise InputError(f"{self.agent.name} plays no match in this tournament")
        return scores.loc[[self.agent.name]].iloc[0]

    def own_score(self, **options: Any) -> "pd.Series[float] | None":
        """The same with its own settings, or None if it can't play without the tuned ones."""
        try:
            return self.score({}, **options)
        except InputError:
            return None


class Tuning:
    """The best settings that were found, as they did on seeds that the search never saw.

    Attributes:
        settings: The value of each.
        score: The agent's with them, of which `low` and `high` are the bounds at 95%.
        own_score: Its score with its own settings, on the same seeds, or NaN.
        trials: A row for each trial of the search, with its settings and its `score`.
    """

    def __init__(
        self,
        search: _Search,
        settings: dict[str, Any],
        tuned: "pd.Series[float]",
        own: "pd.Series[float] | None",
    ) -> None:
        self.agent, self.settings = search.agent.name, settings
        self.trials, self._title = pd.DataFrame(search.trials), search.base.scenario.title()
        self.score, self.low, self.high = map(float, tuned[["mean", "low", "high"]])
        self.own_score = math.nan if own is None else float(own["mean"])
        self._scores = {"With these it scores": tuned, "With its own it scores": own}

    def to_json(self) -> str:
        scores = {key: getattr(self, key) for key in ("score", "low", "high", "own_score")}
        known = {key: None if math.isnan(value) else value for key, value in scores.items()}
        found = {"agent": self.agent, "settings": self.settings, "trials": len(self.trials)}
        return json.dumps({"game": self._title} | found | known, indent=2, default=grid.label)

    def __repr__(self) -> str:
        lines = [f"Tuning of {self.agent}: {self._title}", ""]
        lines += [f"{k} = {json.dumps(v, default=grid.label)}" for k, v in self.settings.items()]
        lines += ["", f"These were the best of {len(self.trials):,} trials. On fresh seeds:"]
        for words, score in self._scores.items():
            if score is not None:
                interval = f" (95% interval {score['low']:z.3f} to {score['high']:z.3f})"
                lines.append(f"{words} {score['mean']:z.3f}{interval * pd.notna(score['low'])}.")
        return "\n".join(map(printable, lines))
