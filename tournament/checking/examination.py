"""The steps of a check for one agent, and what their outcomes mean."""

import contextlib
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from ...agents import Fault, FaultError
from ...scenarios import InputError
from ..hands import Order, WorkerHand
from ..jobs import Job
from .apart import FORKS, printed
from .findings import Finding, Findings, duration
from .sparring import Pair, Play, Sparring, run_step
from .venues import Trials

_SLOW = 0.0005
"""Seconds a move. The default auction tournament would take about an hour."""


def examine(trials: Trials, order: Order, hand: WorkerHand, name: str) -> Findings:
    with tempfile.TemporaryDirectory(prefix="outbid-") as folder:
        return _Examination(trials, order, hand, name, Path(folder)).findings()


class _Examination:
    def __init__(
        self, trials: Trials, order: Order, hand: WorkerHand, name: str, folder: Path
    ) -> None:
        self._trials, self._order, self._hand = trials, order, hand
        self._name, self._folder, self._venue = name, folder, 0
        self._played: list[str] = []

    def findings(self) -> Findings:
        findings: list[Finding] = []
        try:
            for venue in self._venues():
                self._venue = venue
                findings += self._try()
                if not all(each.is_warning for each in findings):
                    break
        except FaultError as error:
            findings.append(self._failure(error.fault))
        return Findings({self._name: self._played}, findings)

    def _run(self, step: Callable[..., Any], *arguments: Any) -> Any:
        job = Job(0, (self._name, self._name))
        with contextlib.nullcontext(self._hand) if FORKS else WorkerHand(self._order) as hand:
            return hand.run(run_step, job, self._venue, self._folder, step, *arguments)

    def _venues(self) -> list[int]:
        venues = self._trials.venues
        if len(venues) == 1:
            return [0]
        functions, agent = self._run(Sparring.functions), self._trials.roster[self._name]
        suited = []
        for index, venue in enumerate(venues):
            # An auction's arms rule a network out.
            with contextlib.suppress(InputError):
                if venue.game.function in functions:
                    if agent.arm_choice(venue.game) != "default":
                        agent.identity(venue.game)
                    suited.append(index)
        return suited or [0]

    def _try(self) -> Iterator[Finding]:
        venue = self._trials.venues[self._venue]
        pairs: list[Pair] = self._run(Sparring.twice, venue.short_bouts)
        plays = [each.first for each in pairs]
        if plays[-1].fault:
            yield self._fault(plays[-1])
            return
        copies: list[Pair] = self._run(Sparring.twice, [each.bout for each in plays])
        for pair, copy in zip(pairs, copies, strict=False):
            if finding := self._compare(pair, copy, pair.first):
                yield finding
                return
        timed = pairs[-1].second or plays[-1]
        if len(pairs) == len(venue.short_bouts):
            # Some faults, and some leaks, show only in a match of full length.
            pair = self._run(Sparring.in_turn, venue.long_bout, plays[0].bout)
            timed, after = pair
            if after is None:
                yield self._fault(timed)
                return
            if plays[0].departure(after):
                copy = self._run(Sparring.in_turn, timed.bout, plays[0].bout)
                yield from filter(None, [self._compare(pair, copy, plays[0])])
                return
            plays.append(timed)
        yield from self._warnings(plays, timed)

    def _compare(self, pair: Pair, copy: Pair, clean: Play) -> Finding | None:
        """Fresh copies differ only by chance. If they agree, only a leak can alter a second match.

        `clean` is the second match as a fresh agent plays it.
        """
        if copy.first.fault:
            return self._fault(copy.first)
        for one, other in zip(pair, copy, strict=True):
            if one and other and one.departure(other):
                return self._randomness(one, other)
        if pair.second and clean.departure(pair.second):
            return self._leak(pair.first, clean, pair.second)
        return None

    def _warnings(self, plays: list[Play], timed: Play) -> Iterator[Finding]:
        venue, rounds = self._trials.venues[self._venue], sum(len(each.rounds) for each in plays)
        pace = timed.seconds / max(1, timed.moves)
        length = f"{rounds:,} round{'s' * (rounds != 1)}"
        self._played.append(f"{venue.label}: {length}, {duration(pace)} a move")
        if all(each.passive for each in plays):
            message = f"it never bid in {length}, and only a bid can win"
            yield Finding(self._name, "passive", self._run(Sparring.definition) + message)
        if pace > _SLOW:
            total = timed.seconds / len(timed.rounds) * venue.rounds_in_tournament(self._name)
            message = (
                f"it takes {duration(pace)} a move, so its matches in the tournament "
                f"{venue.file.name!r} would take about {duration(total)} on one core. "
                "Speed it up, or lower --rounds and --repetitions."
            )
            yield Finding(self._name, "slow", self._run(Sparring.definition) + message)

    def _failure(self, fault: Fault, where: str = "") -> Finding:
        if self._played:
            where += " It passed in the auction, and --game dollar-auction checks only that."
        message, output = fault.message + where, printed(self._folder)
        if ", line " not in fault.message and fault.kind not in ("import", "timeout"):
            # No line of its own was running, or none was recorded.
            with contextlib.suppress(FaultError):
                message = self._run(Sparring.definition) + message
        return Finding(self._name, fault.kind, message, output)

    def _fault(self, play: Play) -> Finding:
        assert play.fault
        if play.fault.kind == "illegal":
            fault = self._run(Sparring.at_return, play.fault, play.bout)
            return self._failure(fault, f" ({self._against(play)}).")
        return self._failure(play.fault, f" (round {len(play.rounds) + 1}, {self._against(play)}).")

    def _against(self, play: Play) -> str:
        return f"against {play.bout.opponent} in the {self._trials.venues[self._venue].label}"

    def _randomness(self, one: Play, other: Play) -> Finding:
        place, call = self._run(Sparring.unseeded)
        cause = f"`{call:.60}`" if call else "an unseeded generator, the clock, a file or a server"
        message = (
            f"{place}it has randomness that the seed doesn't control, probably from {cause}. "
            f"Two fresh copies, with one seed, parted in round {one.departure(other)} "
            f"{self._against(one)}. Draw from view.rng or seat.rng."
        )
        return Finding(self._name, "randomness", message)

    def _leak(self, earlier: Play, clean: Play, later: Play) -> Finding:
        found = self._run(Sparring.leaks, earlier.bout, clean)[:5]
        causes = "; ".join(f"{place}`{name}` leaks state between matches" for place, name in found)
        message = (
            f"{causes or self._run(Sparring.definition) + 'it leaks state between matches'}. "
            f"After another match, its play {self._against(clean)} changed in round "
            f"{clean.departure(later)}. Keep a match's state in view.memory, or on self."
        )
        return Finding(self._name, "leak", message)
