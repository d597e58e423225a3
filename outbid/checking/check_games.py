"""The games in which an agent is tried, and the matches that it plays there."""

import dataclasses
import os
from typing import NamedTuple

from ..agents import MetaStrategy, entrant
from ..scenarios import Scenario
from ..tournament.files import TournamentFile
from ..tournament.options import Options

GameLike = Scenario | str | os.PathLike[str]

_SHORT, _PLAYS = 200, 4
_PRESETS = ("dollar-auction", "grid")


class CheckMatch(NamedTuple):
    """One match of a check."""

    opponent: str
    rounds: int
    until: int | None = None
    """The round at which to stop. Without one, a slow agent stops when its time is up."""

    def entrant(self) -> MetaStrategy:
        return entrant(self.opponent, name=f"built-in {self.opponent}")


@dataclasses.dataclass(frozen=True)
class CheckGame:
    """A game in which agents are checked."""

    file: TournamentFile
    options: Options
    game: Scenario
    label: str
    opponents: tuple[str, ...]

    @classmethod
    def of(cls, source: GameLike) -> "CheckGame":
        if isinstance(source, Scenario):
            file = TournamentFile(source.title(), source, [], {})
        else:
            file = TournamentFile.read(source)
        return cls(file, Options.of(file.scenario, file.options), *file.scenario.for_check())

    @classmethod
    def all_for(cls, source: GameLike | None) -> list["CheckGame"]:
        return [cls.of(each) for each in (_PRESETS if source is None else [source])]

    @property
    def short_matches(self) -> list[CheckMatch]:
        """Each is played four times, which must take no more rounds than the tournament does."""
        most = self.file_rounds // _PLAYS
        rounds = max(1, min(_SHORT, self.options.rounds, most))
        return [CheckMatch(each, rounds) for each in self.opponents[: max(1, most // rounds)]]

    @property
    def long_match(self) -> CheckMatch | None:
        """A match of full length, if the tournament is long enough for that too."""
        short = [each.rounds for each in self.short_matches]
        fits = _PLAYS * sum(short) + short[0] + self.options.rounds <= self.file_rounds
        return CheckMatch("elp", self.options.rounds) if fits else None

    @property
    def file_rounds(self) -> int:
        """About how many rounds each entrant of the file's tournament plays."""
        rivals = max(1, len(self.file.entrants) - 1) // max(1, self.game.seats_for(2) - 1)
        return self.options.rounds * self.options.repetitions * max(1, rivals)

    def rounds_in_tournament(self, name: str) -> float:
        """How many of a check's rounds the file's whole tournament is worth, for one entrant."""
        scenario, rivals = self.file.scenario, {e.name for e in self.file.entrants} - {name}
        seats = scenario.seats_for(max(2, len(rivals) + 1))
        line_ups = max(1, len(rivals) / max(1, seats - 1))
        rounds: float = self.options.rounds * self.options.repetitions * line_ups
        return rounds * scenario.seated(seats).learners_per_seat() / self.game.learners_per_seat()
