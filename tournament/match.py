"""A match: a Mesa model in which a line-up plays a scenario for some rounds."""

import abc
import bisect
import contextlib
import functools
import importlib.metadata
import itertools
import secrets
from collections.abc import Callable, Iterator, Sequence
from typing import Annotated, Any, ClassVar, Self

import mesa
import numpy as np
import pydantic
from numpy.typing import NDArray

from ..agents import MetaStrategy, Player, entrant
from ..agents.match_link import NO_LINK, CallTerms, MatchLink
from ..agents.registry import AgentLike
from ..core.settings import Settings, Share, Whole
from ..scenarios import InputError, Scenario
from ..scenarios.compiled import Floats, Longs
from .match_log import MatchLog, MoveRecord, as_details, plays_in
from .mesa_clock import collector, is_past_tick, set_clock
from .seeds import match_seeds

MOST_ROUNDS = 1_000_000_000
Rounds = Annotated[Whole, pydantic.Field(ge=1, le=MOST_ROUNDS)]
Reseat = Callable[[int, list[int]], None]
"""Given the seeds of the referee and of the seats, it puts a match back at its start."""


class _Terms(Settings):
    rounds: Rounds
    seed: Whole
    repetition: Annotated[Whole, pydantic.Field(ge=0)]
    stop_chance: Share


@functools.cache
def checkpoints(rounds: int) -> Longs:
    """The rounds after which a match logs its state: 1, 2, 5, 10, 20 and so on, and the last."""
    marks = (digit * 10**power for power in range(len(str(rounds))) for digit in (1, 2, 5))
    return np.array([*(mark for mark in marks if mark < rounds), rounds], np.int64)


class Match(mesa.Model, abc.ABC):  # type: ignore[misc]
    """`step()` plays one round, and `advance(n)` plays n, through the same compiled code.

    A game registers its model by subclassing: `class MyMatch(Match, plays=MyGame)`.

    Attributes:
        game: The scenario.
        players: The Mesa agents, in the order of the entrants.
        round: How many rounds are over.
        length: How many it will last. With a `stop_chance` that may be fewer than `rounds`, which
            is all that the agents know.
    """

    _models: ClassVar[dict[type[Scenario], type["Match"]]] = {}

    behaviour: ClassVar[int] = 2
    """Stored matches are played again when it changes, as they are when the model's code does."""

    slice: int = 100_000
    """The most rounds in one call of compiled code, which Ctrl-C can't interrupt."""

    def __init_subclass__(cls, plays: type[Scenario] | None = None, **options: Any) -> None:
        super().__init_subclass__(**options)
        if plays:
            Match._models[plays] = cls

    @staticmethod
    def games() -> dict[str, type[Scenario]]:
        """Every scenario that has a match model, by the name of its table.

        Another package offers one through an entry point in the group `outbid.games`.
        """
        for point in importlib.metadata.entry_points(group="outbid.games"):
            point.load()
        return {game.table: game for game in Match._models}

    @staticmethod
    def model_for(game: Scenario) -> type["Match"]:
        """The match model of a scenario."""
        for kind in type(game).__mro__:
            if kind in Match._models:
                return Match._models[kind]
        raise InputError(f"{game!r:.60} is not a scenario that any match model plays")

    def __init__(
        self,
        game: Scenario,
        entrants: Sequence[AgentLike],
        rounds: int | None = None,
        seed: int | None = 1,
        repetition: int = 0,
        stop_chance: float = 0.0,
        *,
        record: bool = False,
        call_terms: CallTerms = CallTerms(),  # noqa: B008
    ) -> None:
        self.is_recorded, self.call_terms = record, call_terms
        rounds = game.rounds if rounds is None else rounds
        seed = secrets.randbits(63) if seed is None else seed  # As in any Mesa model.
        terms = _Terms(rounds=rounds, seed=seed, repetition=repetition, stop_chance=stop_chance)
        self.rounds, seed, repetition = terms.rounds, terms.seed, terms.repetition
        line_up = [entrant(each) for each in entrants]
        for each in line_up:
            game.check_spite(each.spite)
        referee, seeds = match_seeds(seed, [each.name for each in line_up], repetition)
        super().__init__(rng=referee)
        self.game, self.checkpoints, self._terms = game, checkpoints(self.rounds), terms
        self._begin(repetition)
        self.players: list[Player] = []
        self._undo = contextlib.ExitStack()
        try:
            if not all(each.is_built_in for each in line_up):
                line_up = [
                    each.resolve(game, seat, seeds[seat], self._undo)
                    for seat, each in enumerate(line_up)
                ]
            self.seat(line_up, referee, seeds)
        except BaseException:
            self.close()
            raise
        finally:
            # Mesa 3.3 counts agents in a dictionary of its own that would keep every model alive.
            getattr(mesa.Agent, "_ids", {}).pop(self, None)

    def _begin(self, repetition: int) -> None:
        self.repetition, self.round, self.length, self.running = repetition, 0, self.rounds, True
        if self._terms.stop_chance:
            self.length = min(self.rounds, int(self.rng.geometric(self._terms.stop_chance)))

    def rematches(self, repetitions: Iterator[int]) -> Iterator[Self]:
        """This unplayed match and then, if the game allows, the same model as each repetition.

        Seating takes as long as thousands of rounds, so a tournament does it once for several.
        """
        second = list(itertools.islice(repetitions, 1))
        reseat = self.snapshot() if second else None
        yield self
        if reseat:
            names = [each.name for each in self.players]
            for repetition in itertools.chain(second, repetitions):
                referee, seeds = match_seeds(self._terms.seed, names, repetition)
                if self._terms.stop_chance:  # Nothing else draws from it in such a game.
                    self.rng = np.random.default_rng(referee)
                self._begin(repetition)
                reseat(referee, seeds)
                yield self

    def snapshot(self) -> Reseat | None:
        """A way back to this unplayed state. A game that draws from `rng` must not offer one."""
        return None

    @abc.abstractmethod
    def seat(self, line_up: list[MetaStrategy], referee: int, seeds: list[int]) -> None:
        """Set the game up, and append a Player for each entrant to `players`."""

    @abc.abstractmethod
    def play(self, until: int) -> None:
        """Play on until that many rounds are over."""

    @abc.abstractmethod
    def payoffs(self) -> Floats:
        """Each seat's mean payoff per round so far."""

    @abc.abstractmethod
    def log(self) -> MatchLog:
        """The log so far. Its curves end at the present round."""

    def full_log(self) -> MatchLog:
        """A finished match's log. If it stopped early, its curves are unknown from there on."""
        log = self.log()
        if any(each.link is not NO_LINK for each in self.players):
            counts = [(each.calls, each.link.forgiven) for each in self.players]
            log.seats["calls"], log.seats["forgiven"] = np.array(counts, np.float64).T
        if not self._terms.stop_chance:
            return log
        reached = int(self.checkpoints.searchsorted(self.length, side="right"))

        def fill(curve: NDArray[Any]) -> NDArray[Any]:
            shape = (*curve.shape[:-1], len(self.checkpoints))
            filled = np.full(shape, np.nan if curve.dtype.kind == "f" else 0, curve.dtype)
            filled[..., :reached] = curve[..., :reached]
            return filled

        mixes = as_details({seat: fill(each) for seat, each in plays_in(log.details).items()})
        return MatchLog(
            log.seats | {"rounds": np.full(len(self.players), float(self.length))},
            {name: fill(curve) for name, curve in log.curves.items()},
            {name: fill(curve) for name, curve in log.seat_curves.items()},
            log.details | mixes,
        )

    def link(self, name: str, seat: int) -> MatchLink:
        """Through which a user's agent asks the match for what its view does not hold."""
        link = MatchLink(name, self.call_terms, functools.partial(self.answer, seat))
        self._undo.callback(link.close)
        return link

    def answer(self, seat: int, question: str, *arguments: Any) -> Any:
        """Answer one of the game's own questions. Raises LookupError for any other."""
        raise LookupError(question)

    def record(self) -> MoveRecord:
        """Every move so far, in a game that `has_moves` and a match that `is_recorded`."""
        raise NotImplementedError

    def stayed_out(self, seat: int) -> bool:
        """Whether a seat took no part in the last round, so that it could not win."""
        return False

    def narrate(self) -> list[str]:
        """The last round, in a few lines."""
        return [f"{each.name} has a mean payoff of {each.payoff:.3f}" for each in self.players]

    def advance(self, rounds: int | None = None) -> Self:
        """Play some rounds, or all that are left, without collecting data on the way."""
        end = self.length if rounds is None else min(self.round + rounds, self.length)
        while self.round < end:
            until = min(self.round + self.slice, end)
            self.play(until)
            self.round = until
        self.running = self.round < self.length
        set_clock(self, self.round)
        return self

    def step(self) -> None:
        """Play one round, and add it to the data collector."""
        if self.round < self.length and not is_past_tick(self, self.round):
            self.advance(1)
            self.datacollector.collect(self)
        elif self.running:
            set_clock(self, self.round)

    def deregister_agent(self, agent: mesa.Agent) -> None:
        """A match can't go on with an empty seat, so to remove a player ends it."""
        super().deregister_agent(agent)
        if isinstance(agent, Player):
            self.length, self.running = self.round, False

    @property
    def logged(self) -> int:
        """How many checkpoints the curves have reached, counting one that is under way."""
        return bisect.bisect_left(self.checkpoints.data, self.round) + 1

    @property
    def nash_gap(self) -> float:
        """The Nash gap as it stands."""
        return float(self.log().curves["nash_gap"][-1]) if self.round else np.nan

    def reporters(self) -> tuple[dict[str, Any], dict[str, Any]]:
        """What the data collector reads from the model, and from each player."""
        return {"round": "round", "nash_gap": "nash_gap"}, {"name": "name", "payoff": "payoff"}

    @functools.cached_property
    def datacollector(self) -> mesa.DataCollector:
        return collector(*self.reporters())

    def close(self) -> None:
        """Unload any plug-ins, and free the match's memory without waiting for the collector."""
        self._undo.close()
        for each in (*self.players, self):
            vars(each).clear()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()
