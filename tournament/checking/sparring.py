"""The worker's side of a check: the steps that run an agent's code."""

import contextlib
import copy
import dataclasses
import inspect
import re
import sys
import time
import types
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

from ...agents import Fault, FaultError, MetaStrategy, entrant
from ...agents.player import seed_globals
from ...agents.plugins.plugin import Plugin
from ...scenarios.watch import CALLS, WATCH
from ..auction_match import AuctionMatch
from ..jobs import Job
from ..match import Match
from .apart import apart
from .places import assignment, definition, place, unseeded_calls
from .variables import Variable, code_of, variables
from .venues import Bout, Trials, Venue

_SECONDS = 0.5
"""After this long, a match is cut short."""
_FEW_ROUNDS, _FEW_SECONDS = 10, 1.5
"""The first few rounds get longer, because too little shows in one or two."""
_MOST_SUSPECTS = 10

_warm: set[int] = set()


class Play(NamedTuple):
    bout: Bout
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


def _goes_on(bout: Bout, played: int, seconds: float) -> bool:
    if bout.until:
        return played < bout.until
    return seconds < (_FEW_SECONDS if played < _FEW_ROUNDS else _SECONDS)


def run_step(
    trials: Trials, job: Job, venue: int, folder: Path, step: Callable[..., Any], *arguments: Any
) -> Any:
    """Call a method of Sparring, in a fresh process."""
    plugin = trials.roster[job.line_up[0]]
    assert isinstance(plugin, Plugin)
    sparring = Sparring(plugin, trials.venues[venue])
    if venue not in _warm and step is not Sparring.functions:
        # Compiled code and route sets are loaded once here, so that no fork has to.
        for bout in sparring.venue.short_bouts:
            sparring.play(entrant("random"), bout._replace(until=1))
        _warm.add(venue)
    return apart(plugin.name, folder, lambda: step(sparring, *arguments))


@dataclasses.dataclass(frozen=True)
class Sparring:
    plugin: Plugin
    venue: Venue

    @contextlib.contextmanager
    def _loaded(self) -> Iterator[MetaStrategy]:
        with contextlib.ExitStack() as undo:
            seed_globals(self.venue.options.seed)
            with WATCH.over(0, self.plugin.patience):
                agent = self.plugin.load(self.venue.game, undo)
            yield agent

    def functions(self) -> set[str]:
        """Which of `bid` and `route` it stands for. A class stands for both."""
        both = {"bid", "route"}
        # The fault of an agent that can't be loaded is explained when it comes to play.
        with (
            contextlib.suppress(BaseException),
            WATCH.over(0, self.plugin.patience),
            self.plugin.source.load() as agent,
        ):
            if isinstance(agent, types.ModuleType):
                return both.intersection(vars(agent)) or both
            if not inspect.isclass(agent):
                return both & {getattr(agent, "__name__", "")} or {"bid"}
        return both

    def play(self, agent: MetaStrategy, bout: Bout) -> Play:
        game, line_up = self.venue.game, [agent, self.venue.opponent(bout)]
        rounds: list[int] = []
        moves, seconds, passive, fault = 0, 0.0, False, None
        try:
            model = Match.model_for(game)
            with model(game, line_up, bout.rounds, self.venue.options.seed) as match:
                player, passive = match.players[0], isinstance(match, AuctionMatch)
                calls, start = WATCH.words[CALLS], time.perf_counter()
                while match.running and _goes_on(bout, match.round, seconds):
                    match.advance(1)
                    chosen = int.from_bytes(player.fleet.chosen.tobytes())
                    rounds.append(hash((chosen, *match.payoffs().tolist())))
                    passive = passive and not match.auction.bids[0]
                    seconds = time.perf_counter() - start
                bids = int(WATCH.words[CALLS] - calls)
                moves = bids if player.hooks.on_bid else match.round * player.fleet.size
        except FaultError as error:
            fault = error.fault
        bout = bout._replace(until=bout.until or len(rounds) + bool(fault))
        return Play(bout, rounds, moves, seconds, passive, fault)

    def twice(self, bouts: list[Bout]) -> list[Pair]:
        """Play each match twice on one load, until there is a fault or the agent proves slow."""
        pairs: list[Pair] = []
        for bout in bouts:
            pairs.append(self.in_turn(bout, None))
            first = pairs[-1].first
            if first.fault or (not bout.until and len(first.rounds) < bout.rounds / 4):
                break
        return pairs

    def in_turn(self, bout: Bout, then: Bout | None) -> Pair:
        with self._loaded() as agent:
            first = self.play(agent, bout)
            return Pair(first, None if first.fault else self.play(agent, then or first.bout))

    def at_return(self, fault: Fault, bout: Bout) -> Fault:
        """An illegal move's fault, moved from the line of its function to that of its `return`."""
        returns: dict[str, str] = {}

        def note(frame: types.FrameType, event: str, _: Any) -> None:
            if event == "return" and not str(frame.f_globals.get("__name__")).startswith("outbid."):
                file, line = frame.f_code.co_filename, frame.f_code.co_firstlineno
                returns[place(file, line)] = place(file, frame.f_lineno)

        with self._loaded() as agent:
            sys.setprofile(note)
            again = self.play(agent, bout).fault
            sys.setprofile(None)
        if not again or again.kind != "illegal":
            return fault
        message = re.sub(r"^.*?, line \d+: ", lambda at: returns.get(at[0], at[0]), again.message)
        return again._replace(message=message)

    def definition(self) -> str:
        with self._loaded() as agent:
            return place(*definition(code_of(agent)))

    def unseeded(self) -> tuple[str, str]:
        """The place and the text of the likeliest source of randomness. The text may be empty."""
        with self._loaded() as agent:
            code = code_of(agent)
            file, line = definition(code)
            files = dict.fromkeys([file, *(each.file for each in variables(code))])
        return next(unseeded_calls(files), (place(file, line), ""))

    def leaks(self, earlier: Bout, clean: Play) -> list[tuple[str, str]]:
        """The place and the name of each variable through which one match alters another.

        Of those that a match changes, one is guilty if play differs when it alone is not put back.
        That acquits a cache. If none is guilty alone, all are named.
        """
        with self._loaded() as agent:
            code = code_of(agent)
            before = {each[:2]: each.fingerprint() for each in variables(code)}
            saved: dict[tuple[Any, ...], Any] = {}
            copies: dict[int, Any] = {}
            for each in variables(code):
                with contextlib.suppress(Exception):
                    saved[each[:2]] = copy.deepcopy(each.get(), copies)
            self.play(agent, earlier)
            changed = [e for e in variables(code) if e.fingerprint() != before.get(e[:2])]

            def restore(but: Variable | None) -> None:
                kept, copies = but and but.get(), dict[int, Any]()
                for each in changed:
                    alias = but and each.get() is kept and not isinstance(kept, int | float | str)
                    if each is not but and not alias and each[:2] in saved:
                        each.restore(saved[each[:2]], copies)

            def is_guilty(suspect: Variable) -> bool:
                restore(None)
                self.play(agent, earlier)
                restore(suspect)
                return self.play(agent, clean.bout).departure(clean) is not None

            guilty = list(filter(is_guilty, changed[:_MOST_SUSPECTS])) if changed[1:] else []
        found = [(place(e.file, assignment(e.file, e.name)), e.name) for e in guilty or changed]
        return [each for each in found if each[0]] or found
