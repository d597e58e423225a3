"""The steps of a check for one agent, and what their outcomes mean."""

import contextlib
from collections.abc import Callable, Iterator
from typing import Any

from ..agents import Fault, FaultError, RunStoppedError
from ..agents.plugins.plugin import Plugin
from ..agents.plugins.submissions import submission_of
from ..scenarios import InputError
from ..tournament.workers import preload
from .check_games import CheckGame
from .check_steps import Pair, Play, Steps
from .findings import Finding, Findings, duration
from .step_process import StepRunner

_SLOW = 0.0005
"""Seconds a move. The default auction tournament would take about an hour."""


class Examination:
    def __init__(self, plugin: Plugin, games: list[CheckGame], runner: StepRunner) -> None:
        self._plugin, self._name, self._runner = plugin, plugin.name, runner
        self._games, self._game = games, games[0]
        self._played: list[str] = []

    def findings(self) -> Findings:
        findings: list[Finding] = []
        submission = submission_of(self._plugin)
        if submission and submission.problem:
            return Findings({self._name: []}, [Finding(self._name, "import", submission.problem)])
        try:
            for game in self._suited():
                self._game = game
                findings += self._try()
                if not all(each.is_warning for each in findings):
                    break
        except FaultError as error:
            findings.append(self._failure(error.fault))
        except RunStoppedError as error:
            findings.append(Finding(self._name, "stopped", f"the check did not finish. {error}."))
        files = {self._name: submission.name} if submission else {}
        return Findings({self._name: self._played}, findings, files)

    def _run(self, step: Callable[..., Any], *arguments: Any) -> Any:
        game, opponents = self._game.game, [each.entrant() for each in self._game.short_matches]
        names = set() if step is Steps.functions else preload.names_for(game, opponents)
        return self._runner.run(
            Steps(self._plugin, game, self._runner.terms, True), names, step, *arguments
        )

    def _suited(self) -> list[CheckGame]:
        if len(self._games) == 1:
            return self._games
        functions, suited = self._run(Steps.functions), []
        for each in self._games:
            # An auction's arms rule a network out.
            with contextlib.suppress(InputError):
                if functions & {each.game.function, each.game.fleet_function}:
                    self._plugin.identity(each.game)
                    suited.append(each)
        return suited or self._games[:1]

    def _try(self) -> Iterator[Finding]:
        game = self._game
        pairs: list[Pair] = self._run(Steps.twice, game.short_matches)
        plays = [each.first for each in pairs]
        if plays[-1].fault:
            yield self._fault(plays[-1])
            return
        copies: list[Pair] = self._run(Steps.twice, [each.match for each in plays])
        for pair, copy in zip(pairs, copies, strict=False):
            if finding := self._compare(pair, copy, pair.first):
                yield finding
                return
        timed = pairs[-1].second or plays[-1]
        if len(pairs) == len(game.short_matches) and game.long_match:
            # Some faults, and some leaks, show only in a match of full length.
            pair = self._run(Steps.in_turn, game.long_match, plays[0].match)
            timed, after = pair
            if after is None:
                yield self._fault(timed)
                return
            if plays[0].departure(after):
                copy = self._run(Steps.in_turn, timed.match, plays[0].match)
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
            return self._leak(clean, pair.second)
        return None

    def _warnings(self, plays: list[Play], timed: Play) -> Iterator[Finding]:
        game, rounds = self._game, sum(len(each.rounds) for each in plays)
        pace = timed.seconds / max(1, timed.moves)
        length = f"{rounds:,} round{'s' * (rounds != 1)}"
        self._played.append(f"{game.label}: {length}, {duration(pace)} a move")
        if all(each.passive for each in plays):
            message = f"it never bid in {length}, and only a bid can win"
            yield Finding(self._name, "passive", self._run(Steps.definition) + message)
        total = timed.seconds / len(timed.rounds) * game.rounds_in_tournament(self._name)
        if pace > _SLOW and total > 1:
            message = (
                f"it takes {duration(pace)} a move, so its matches in the tournament "
                f"{game.file.name!r} would take about {duration(total)} on one core. "
                "Speed it up, or lower --rounds and --repetitions."
            )
            yield Finding(self._name, "slow", self._run(Steps.definition) + message)

    def _failure(self, fault: Fault, where: str = "") -> Finding:
        if self._played:
            where += " It passed in the auction, and --game dollar-auction checks only that."
        message, output = fault.message + where, self._runner.printed
        if ", line " not in fault.message and fault.kind not in ("import", "timeout"):
            # No line of its own was running, or none was recorded.
            with contextlib.suppress(FaultError):
                message = self._run(Steps.definition) + message
        return Finding(self._name, fault.kind, message, output)

    def _fault(self, play: Play) -> Finding:
        assert play.fault
        if play.fault.kind == "illegal":
            fault = self._run(Steps.at_return, play.fault, play.match)
            return self._failure(fault, f" ({self._against(play)}).")
        return self._failure(play.fault, f" (round {len(play.rounds) + 1}, {self._against(play)}).")

    def _against(self, play: Play) -> str:
        return f"against {play.match.opponent} in the {self._game.label}"

    def _randomness(self, one: Play, other: Play) -> Finding:
        place, call = self._run(Steps.unseeded)
        cause = f"`{call:.60}`" if call else "an unseeded generator, the clock, a file or a server"
        message = (
            f"{place}it has randomness that the seed doesn't control, probably from {cause}. "
            f"Two fresh copies, with one seed, parted in round {one.departure(other)} "
            f"{self._against(one)}. Draw from view.rng or seat.rng."
        )
        return Finding(self._name, "randomness", message)

    def _leak(self, clean: Play, later: Play) -> Finding:
        message = (
            f"{self._run(Steps.definition)}it leaks state between matches, through a global, a "
            f"class's attribute or a default argument. After another match, its play "
            f"{self._against(clean)} changed in round {clean.departure(later)}. "
            "Keep a match's state in view.memory, or on self."
        )
        return Finding(self._name, "leak", message)
