"""The steps of a check that run an agent's code. Each has a fresh process."""

import contextlib
import dataclasses
import functools
import inspect
import re
import sys
import time
import types
from collections.abc import Iterator
from typing import Any, NamedTuple

from ..agents import Fault, FaultError, MetaStrategy
from ..agents.match_link import CallTerms
from ..agents.plugins.installed import is_installed
from ..agents.plugins.plugin import Plugin, name_of
from ..agents.plugins.python_agents import Driver, PythonAgent
from ..scenarios import Scenario
from ..scenarios.compiled.heartbeat import CALLS, HEARTBEAT
from ..tournament.match import Match
from .check_games import CheckMatch
from .places import definition, place, unseeded_calls

_SECONDS = 0.5
"""After this long, a match is cut short."""
_FEW_ROUNDS, _FEW_SECONDS = 10, 1.5
"""The first few rounds get longer, because too little shows in one or two."""
_SEED = 1


class Play(NamedTuple):
    match: CheckMatch
    """With the round at which it stopped."""
    rounds: list[int]
    """A hash of what happened in each."""
    moves: int
    seconds: float
    passive: bool
    fault: Fault | None

    def departure(self, other: "Play") -> int | None:
        """The first round in which two plays of one match differ."""
        pairs = enumerate(zip([*self.rounds, None], [*other.rounds, None], strict=False), 1)
        return next((number for number, (one, two) in pairs if one != two), None)


class Pair(NamedTuple):
    """A match, and a second on the agent as the first left it."""

    first: Play
    second: Play | None


def _goes_on(match: CheckMatch, played: int, seconds: float) -> bool:
    if match.until:
        return played < match.until
    return seconds < (_FEW_SECONDS if played < _FEW_ROUNDS else _SECONDS)


def _code_of(agent: MetaStrategy) -> Any:
    """The user's own function or class, from the meta-strategy that plays it."""
    code = agent.code if isinstance(agent, PythonAgent) else type(agent)
    while isinstance(code, functools.partial):
        code = code.keywords["function"] if code.func is Driver else code.func
    return code


@dataclasses.dataclass(frozen=True)
class Steps:
    """Each public method is a step. Its result comes back as JSON, read by its annotation."""

    plugin: Plugin
    game: Scenario
    terms: CallTerms
    may_wait: bool

    @contextlib.contextmanager
    def _loaded(self) -> Iterator[MetaStrategy]:
        with contextlib.ExitStack() as undo:
            with HEARTBEAT.running(0, self.plugin.setup_timeout):
                agent = self.plugin.load(self.game, _SEED, undo)
            yield agent

    def functions(self) -> set[str]:
        """Which of `bid`, `route` and `drive` it stands for. A class stands for all."""
        every, source = {"bid", "route", "drive"}, self.plugin.source
        # The fault of an agent that can't be loaded is explained when it comes to play.
        with (
            contextlib.suppress(BaseException),
            HEARTBEAT.running(0, self.plugin.setup_timeout),
            (scope := source.scope()).alone(),
        ):
            if isinstance(agent := source.load(scope), types.ModuleType):
                return every.intersection(vars(agent)) or every
            if not inspect.isclass(agent):
                return every & {name_of(agent, source)} or {"bid"}
        return every

    def _play(self, agent: MetaStrategy, planned: CheckMatch) -> Play:
        game, line_up = self.game, [agent, *[planned.entrant()] * (self.game.seats_for(2) - 1)]
        rounds: list[int] = []
        moves, seconds, passive, fault = 0, 0.0, False, None
        try:
            with Match.model_for(game)(
                game, line_up, planned.rounds, _SEED, call_terms=self.terms
            ) as match:
                player, passive = match.players[0], True
                player.link.may_wait = self.may_wait
                calls, start = HEARTBEAT.words[CALLS], time.perf_counter()
                while match.running and _goes_on(planned, match.round, seconds):
                    match.advance(1)
                    chosen = int.from_bytes(player.fleet.chosen.tobytes())
                    rounds.append(hash((chosen, *match.payoffs().tolist())))
                    passive = passive and match.stayed_out(0)
                    seconds = time.perf_counter() - start
                bids = int(HEARTBEAT.words[CALLS] - calls) - player.link.retries
                moves = bids if player.hooks.on_bid else match.round * player.fleet.size
        except FaultError as error:
            fault = error.fault
        planned = planned._replace(until=planned.until or len(rounds) + bool(fault))
        return Play(planned, rounds, moves, seconds, passive, fault)

    def twice(self, matches: list[CheckMatch]) -> list[Pair]:
        """Play each match twice on one load, until there is a fault or the agent proves slow."""
        pairs: list[Pair] = []
        for match in matches:
            pairs.append(self.in_turn(match, None))
            first = pairs[-1].first
            if first.fault or (not match.until and len(first.rounds) < match.rounds / 4):
                break
        return pairs

    def in_turn(self, match: CheckMatch, then: CheckMatch | None) -> Pair:
        with self._loaded() as agent:
            first = self._play(agent, match)
            return Pair(first, None if first.fault else self._play(agent, then or first.match))

    def at_return(self, fault: Fault, match: CheckMatch) -> Fault:
        """An illegal move's fault, moved from the line of its function to that of its `return`."""
        returns: dict[str, str] = {}

        def note(frame: types.FrameType, event: str, _: Any) -> None:
            if event == "return" and not str(frame.f_globals.get("__name__")).startswith("outbid."):
                file, line = frame.f_code.co_filename, frame.f_code.co_firstlineno
                returns[place(file, line)] = place(file, frame.f_lineno)

        with self._loaded() as agent:
            sys.setprofile(note)
            again = self._play(agent, match).fault
            sys.setprofile(None)
        if not again or again.kind != "illegal":
            return fault
        message = re.sub(r"^.*?, line \d+: ", lambda at: returns.get(at[0], at[0]), again.message)
        return again._replace(message=message)

    def definition(self) -> str:
        with self._loaded() as agent:
            return place(*definition(_code_of(agent)))

    def unseeded(self) -> tuple[str, str]:
        """The place and the text of the likeliest source of randomness. The text may be empty."""
        before = set(sys.modules)
        with self._loaded() as agent:
            file, line = definition(_code_of(agent))
            new = (vars(each).get("__file__") for n, each in sys.modules.items() if n not in before)
            files = dict.fromkeys(
                [file, *(each for each in new if each and not is_installed(each))]
            )
        return next(unseeded_calls(files), (place(file, line), ""))
