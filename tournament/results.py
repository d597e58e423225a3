"""A finished run, as tables."""

import copy
import functools
import html
import operator
import os
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd
import pydantic
from numpy.typing import NDArray

from ..agents import Fault
from ..core.errors import unknown
from ..scenarios import Congestion, InputError
from ..scenarios.auction import Trace
from ..scenarios.auction.recording import Recording
from ..scenarios.compiled import Longs
from ..scenarios.congestion.facts import NetworkFacts
from .averages import Measures, averages
from .bids import COLUMNS, bid_chunks
from .days import days
from .link_flows import link_flows
from .match import checkpoints
from .match_log import MatchLog, as_details, plays_in
from .packing import unpack
from .schedule import LineUp, label, possible
from .store import Store, StoredLineUp


class Setup(pydantic.BaseModel):
    """What a run played, as the store keeps it."""

    model_config = pydantic.ConfigDict(frozen=True, defer_build=True)

    title: str
    unit: str
    baseline: tuple[str, float] | None
    game: str
    scenario: dict[str, Any]
    facts: dict[str, Any]
    options: dict[str, Any]
    entrants: dict[str, dict[str, Any]]
    arms: dict[str, tuple[str, ...]]
    versions: dict[str, str]
    command: str | None
    looks: int = 1
    """How often the run may have looked at its results, to decide what to play next."""
    rotation: int = 1
    """How many repetitions make one independent observation, with everyone in every role."""
    notes: tuple[str, ...] = ()
    identities: dict[str, dict[str, str]] = {}
    """Hashes of what play depends on: for each entrant, and under "" for every match."""
    absent: tuple[str, ...] = ()
    """The entrants that the scenario gives no part."""
    told: tuple[str, ...] = ()
    """The entrants that are told a network's equilibrium, and need not learn it."""
    submissions: dict[str, tuple[str, str]] = {}
    """For each entrant that is one, the class's folder or .zip, and its student."""
    secret_seed: bool = False
    """Whether the seed was drawn, and must be kept from those who hand in the agents."""

    @pydantic.model_validator(mode="after")
    def _from_format_1(self) -> Self:
        if self.game == Congestion.table:
            self.scenario.setdefault("route_set", "equilibrium")
        return self

    @functools.cached_property
    def network(self) -> NetworkFacts | None:
        """The facts of a network, if that is what was played."""
        return NetworkFacts(**self.facts) if self.game == Congestion.table else None


class Design(NamedTuple):
    """What a run's intervals must allow for."""

    looks: int
    rotation: int
    share: float
    """Of all the line-ups that there are, the share that was drawn."""


class Results:
    """The results of a run in an output folder: the last, unless its number is given.

    Each table is read from the store when it is first asked for. Numbers are means per round, in
    the game's own units, and NaN where they can't be known.

    Attributes:
        setup: The scenario, the roster, the settings and the versions.
        line_ups: The names in each line-up that counts.
        played: How many matches the run had to play, if this object came from running it.
    """

    def __init__(
        self,
        folder: str | os.PathLike[str],
        run: int | None = None,
        *,
        played: int = 0,
        scratch: object = None,
    ) -> None:
        self.folder, self.played = Path(folder).absolute(), played
        self._scratch = scratch  # A temporary folder lasts while something holds it.
        with Store(Path(folder)) as store:
            self.run, setup = store.run(run and operator.index(run))
            self._line_ups = store.line_ups(self.run)
            self._faults = store.faults(self.run)
        self.setup = Setup(**setup)

    def __repr__(self) -> str:
        return f"<Results of {self.matches:,} matches: {self.setup.title}>"

    def _repr_html_(self) -> str:
        means = self.seats.groupby("entrant")[["payoff", "utility", "regret"]].mean()
        table = means.sort_values("payoff", ascending=False).to_html(
            float_format="{:.3f}".format, na_rep="", max_rows=60
        )
        title = f"{self.setup.title}: means over {self.matches:,} matches"
        # The classes keep a notebook from reading dollar signs in a name as mathematics.
        return f'<div class="tex2jax_ignore mathjax_ignore">{html.escape(title)}{table}</div>'

    def only(self, line_ups: Sequence[LineUp]) -> "Results":
        """The same run, with the matches of these line-ups alone."""
        kept = {each.names: each for each in map(self.stored, line_ups)}
        if len(kept) == len(self._line_ups):
            return self
        part = copy.copy(self)
        for name, member in vars(Results).items():
            if isinstance(member, functools.cached_property):
                vars(part).pop(name, None)
        part._line_ups = list(kept.values())
        return part

    @property
    def line_ups(self) -> list[LineUp]:
        return [each.names for each in self._line_ups]

    @property
    def matches(self) -> int:
        """How many matches count."""
        return sum(each.repetitions for each in self._line_ups)

    @property
    def design(self) -> Design:
        options, entrants = self.setup.options, len(self.setup.entrants) - len(self._faults)
        drawn, entrants = len(self._line_ups), entrants - len(self.setup.absent)
        if drawn and options.get("edges") is None:
            drawn = possible(entrants, len(self._line_ups[0].names), options["self_play"])
        return Design(
            self.setup.looks, self.setup.rotation, len(self._line_ups) / drawn if drawn else 1.0
        )

    @property
    def faults(self) -> pd.DataFrame:
        """Why each disqualified entrant is out."""
        return pd.DataFrame(self._faults, columns=list(Fault._fields))

    @functools.cached_property
    def seats(self) -> pd.DataFrame:
        """A row for each seat of each match."""
        frames = []
        for places, repetitions, log in self._logs(self._line_ups):
            size = log.seats["payoff"].shape[1]
            keys = {
                "place": places.repeat(size),
                "repetition": repetitions.repeat(size),
                "seat": np.tile(np.arange(size), len(places)),
            }
            frames.append(pd.DataFrame(keys | {k: v.ravel() for k, v in log.seats.items()}))
        if not frames:
            columns = ["lineup", "entrant", "repetition", "seat", "payoff", "utility", "regret"]
            return pd.DataFrame(columns=columns)
        table = pd.concat(frames).sort_values(["place", "repetition", "seat"], ignore_index=True)
        return self._named(table, self._line_ups)

    @functools.cached_property
    def payoffs(self) -> pd.DataFrame:
        """A row for each side of each pair in each match.

        With more than two seats, an entrant's payoff against each opponent is its payoff in the
        match. An entrant that plays alone is its own opponent.
        """
        seats = self.seats
        first = np.arange(len(seats)) - seats["seat"].to_numpy(np.int64)
        size = np.bincount(first)[first]
        others = np.maximum(size - 1, 1)
        mine = np.arange(len(seats)).repeat(others)
        step = np.arange(len(mine)) - (others.cumsum() - others)[mine]
        theirs = first[mine] + (step + (first[mine] + step >= mine)) % size[mine]
        table = seats.iloc[mine].reset_index(drop=True)
        table["opponent"] = seats["entrant"].array[theirs]
        table["opponent_payoff"] = seats["payoff"].to_numpy()[theirs]
        front = ["entrant", "opponent", "repetition"]
        table = table[[*front, *seats.columns[4:], "opponent_payoff", "lineup"]]
        return table.sort_values(front, kind="stable", ignore_index=True)

    @functools.cached_property
    def convergence(self) -> pd.DataFrame:
        """Each line-up's gaps at log-spaced rounds, as means over its repetitions.

        Beside each measure stands the standard error of its mean, as `nash_gap_error`.
        """
        return self._named(self._averages(self._line_ups, lambda log: log.curves), self._line_ups)

    @functools.cached_property
    def learning(self) -> pd.DataFrame:
        """Each seat's payoff and regret up to log-spaced rounds, in the same form."""
        table = self._averages(self._line_ups, lambda log: log.seat_curves, "seat")
        return self._named(table, self._line_ups)

    @functools.cached_property
    def flows(self) -> pd.DataFrame:
        """In a network: each link's mean flow late in each line-up's matches, and its cost then.

        A table that would pass 200,000 rows keeps the links that are busiest at the equilibrium.
        """
        table = link_flows(self._network("flows"), len(self._line_ups), self._logs(self._line_ups))
        return self._named(table, self._line_ups)

    @functools.cached_property
    def days(self) -> pd.DataFrame:
        """In a network: single rounds at even spaces, as means over each line-up's repetitions."""
        spacing, rounds = self._network("days").day_spacing, self.setup.options["rounds"]
        table = days(spacing, rounds, len(self._line_ups), self._logs(self._line_ups))
        return self._named(table, self._line_ups)

    @functools.cached_property
    def bids(self) -> pd.DataFrame:
        """A row for each move of each recorded match. A pass has no `bid`."""
        texts = dict.fromkeys(("lineup", "entrant", "note"), str)
        chunks = [each.astype(texts) for each in self.bid_chunks()]
        return pd.concat(chunks, ignore_index=True) if chunks else pd.DataFrame(columns=COLUMNS)

    def bid_chunks(self) -> Iterator[pd.DataFrame]:
        """The same, a few hundred thousand rows at a time."""
        with Store(self.folder) as store:
            yield from bid_chunks(store.records(self._line_ups))

    @functools.cached_property
    def recorded_moves(self) -> int:
        """How many rows `bids` has."""
        with Store(self.folder) as store:
            return store.recorded_moves(self._line_ups)

    def recording(self, *line_up: str, repetition: int = 0) -> Recording | None:
        """One match's moves, if it was recorded."""
        stored = self.stored(line_up)._replace(repetitions=repetition + 1)
        with Store(self.folder) as store:
            return next((Recording(data) for *_, data in store.records([stored], repetition)), None)

    def _network(self, wanted: str) -> NetworkFacts:
        if not self.setup.network:
            raise InputError(f"only a network has {wanted}, and this run is of {self.setup.title}")
        return self.setup.network

    def arm_mixes(self, *line_up: str) -> pd.DataFrame:
        """The share of the rounds so far that each learner of a line-up gave to each arm."""
        stored = self.stored(line_up)
        frames = []
        for seat, name in enumerate(stored.names):
            table = self._averages([stored], functools.partial(_arm_shares, seat), "arm")
            if len(table):
                names = self.setup.arms[name]
                if len(names) == table["arm"].nunique():
                    table["arm"] = np.array(names)[table["arm"]]
                frames.append(table.assign(entrant=name, seat=seat))
        columns = ["entrant", "seat", "arm", "round", "share"]
        return (
            pd.concat(frames, ignore_index=True)[columns]
            if frames
            else pd.DataFrame(columns=columns)
        )

    def mean_details(self, *line_up: str) -> dict[str, NDArray[np.float64]]:
        """The mean over a line-up's matches of each detail that the game logs, such as `flows`."""
        stored = self.stored(line_up)
        sums: dict[str, Any] = {}
        for _, _, log in self._logs([stored]):
            # A match that stopped early keeps its last counts.
            plays = {k: np.fmax.accumulate(v, axis=-1) for k, v in plays_in(log.details).items()}
            for name, rows in (log.details | as_details(plays)).items():
                # A sample auction is not a quantity.
                if name != "auctions":
                    sums[name] = sums.get(name, 0) + rows.sum(axis=0, dtype=np.float64)
        return {name: total / stored.repetitions for name, total in sums.items()}

    def samples(self, *line_up: str, repetition: int = 0) -> dict[int, Trace]:
        """The first, an early and the last auction of a match, by round.

        Players 0, 1 and so on are the line-up's entrants in alphabetical order.
        """
        details, game = self.match_log(*line_up, repetition=repetition).details, self.setup.scenario
        sampled = zip(details.get("auction rounds", ()), details.get("auctions", ()), strict=True)
        return {
            int(played): Trace.of(rows, game["stake"], game["bidders"], game["payment"] == "all")
            for played, rows in sampled
        }

    def match_log(self, *line_up: str, repetition: int = 0) -> MatchLog:
        """All that one match logged. Its seats are in the alphabetical order of their entrants."""
        stored = self.stored(line_up)
        if not 0 <= repetition < stored.repetitions:
            raise InputError(f"the repetitions are 0 to {stored.repetitions - 1}, not {repetition}")
        ((_, _, log),) = self._logs([stored._replace(repetitions=repetition + 1)], repetition)
        return log.first()

    def _averages(
        self, line_ups: Sequence[StoredLineUp], pick: Callable[[MatchLog], Measures], *axes: str
    ) -> pd.DataFrame:
        """The means of measures whose last axis, after these numbered ones, is the round."""
        chunks = ((places, pick(log)) for places, _, log in self._logs(line_ups))
        rounds = checkpoints(self.setup.options["rounds"])
        return averages(len(line_ups), chunks, **dict.fromkeys(axes), round=rounds)

    @functools.cached_property
    def _by_names(self) -> dict[LineUp, StoredLineUp]:
        return {each.names: each for each in self._line_ups}

    def stored(self, names: Sequence[str]) -> StoredLineUp:
        """A line-up as the store has it. The names may be in any order."""
        for name in names:
            if name not in self.setup.entrants:
                raise InputError(unknown("entrant", name, self.setup.entrants))
        if found := self._by_names.get(tuple(sorted(names))):
            return found
        for fault in self._faults:
            if fault.entrant in names:
                raise InputError(
                    f"{fault.entrant} was disqualified, so has no match: {fault.message}"
                )
        near = sorted(self.line_ups, key=lambda each: -len(set(each) & set(names)))
        played = f". Those played include {'; '.join(map(label, near[:3]))}" * bool(near)
        raise InputError(f"no match that counts has the line-up {label(tuple(names))}{played}")

    def _logs(
        self, line_ups: Sequence[StoredLineUp], first: int = 0
    ) -> Iterator[tuple[Longs, Longs, MatchLog]]:
        with Store(self.folder) as store:
            for places, repetitions, layout, data in store.chunks(line_ups, first):
                log = unpack(layout, data)
                if self.setup.game == Congestion.table and "worst_gap" not in log.curves:
                    # Format 1 kept the largest gain of any driver under the name of the mean.
                    worst = log.curves["nash_gap"]
                    log.curves.update(worst_gap=worst, nash_gap=np.full(worst.shape, np.nan))
                yield np.array(places), np.array(repetitions), log

    @staticmethod
    def _named(table: pd.DataFrame, line_ups: Sequence[StoredLineUp]) -> pd.DataFrame:
        """Put names in place of each row's line-up and, if it has one, its seat."""
        places = table.pop("place").to_numpy(np.int64)
        if "seat" in table:
            names = pd.Index([name for each in line_ups for name in each.names])
            starts = np.cumsum([0, *(len(each.names) for each in line_ups)])
            table.insert(0, "entrant", names[starts[places] + table["seat"].to_numpy(np.int64)])
        labels = pd.Index([label(each.names) for each in line_ups])
        table.insert(0, "lineup", labels[places])
        return table


def _arm_shares(seat: int, log: MatchLog) -> Measures:
    if (plays := plays_in(log.details).get(seat)) is None:
        return {}
    rounds = plays.sum(axis=1, keepdims=True)
    return {"share": plays / np.where(rounds > 0, rounds, np.nan)}
