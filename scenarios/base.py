"""What every game offers to agents and to the scheduler."""

import abc
import dataclasses
from collections.abc import Hashable, Sequence
from pathlib import Path
from typing import Any, ClassVar, Literal, NamedTuple, NoReturn, Protocol, Self

import numpy as np

from ..core.errors import InputError
from ..core.settings import Settings
from .compiled import Floats, Ints
from .fleet import SeatState, even_mix

InformationRule = Literal["none", "direct", "posted", "prefix", "trace"]
"""What a learner takes in of the arms that it did not play.

"direct" is every arm's result under full feedback, and "posted" adds a network's estimates from
feedback by link. The last two add what can be deduced in an auction: from the prefix graph, or from
the whole trace.
"""


class Arms(Protocol):
    """What the learners of one seat choose from."""

    @property
    def counts(self) -> Ints:
        """The number of arms of each learner."""

    @property
    def names(self) -> tuple[str, ...]:
        """The arms' names, by their place among a learner's."""

    def names_of(self, learner: int) -> tuple[str, ...]:
        """The names of one learner's own arms."""

    def identity(self) -> str:
        """What tells these arms from others of the same game and the same names."""

    def exploration(self, spiteful: bool) -> "Exploration":
        """How to explore these arms, given which of them reveal which."""


class Exploration(Protocol):
    """The solved exploration LP of a feedback graph. A number may be one for each learner."""

    @property
    def mix(self) -> Floats:
        """The paper's q, for each learner in turn, padded to whole blocks."""

    @property
    def coverage(self) -> Floats | float:
        """The least chance, under q, that an arm is revealed."""

    @property
    def independence(self) -> Ints | int:
        """The graph's independence number, the paper's α."""


class EvenExploration(NamedTuple):
    mix: Floats
    coverage: Floats | float
    independence: Ints | int


def blind(arms: Ints) -> EvenExploration:
    """The exploration of arms that each reveal only themselves."""
    return EvenExploration(even_mix(arms), 1 / arms, arms)


@dataclasses.dataclass(frozen=True)
class PlainArms:
    """The arms of one learner, of which each reveals only itself."""

    names: tuple[str, ...]

    @property
    def counts(self) -> Ints:
        return np.array([len(self.names)], np.int32)

    def names_of(self, learner: int) -> tuple[str, ...]:
        return self.names

    def identity(self) -> str:
        return repr(self.names)

    def exploration(self, spiteful: bool) -> EvenExploration:
        return blind(self.counts)


class Scenario(Settings, abc.ABC):
    """A game with its settings."""

    table: ClassVar[str]
    """The name of its table in a tournament file."""

    unit: ClassVar[str]
    """What a payoff measures."""

    function: ClassVar[str] = ""
    """The name of the function that an agent file may define to play it, if there is one."""

    fleet_function: ClassVar[str] = ""
    """The same, for a function that moves all of a seat's learners at once."""

    has_moves: ClassVar[bool] = False
    """Whether its matches can keep a record of every move."""

    least_spite: ClassVar[float] = 0.0
    """Below 0 only where an agent can be told what it costs the others."""

    rounds: ClassVar[int] = 10_000
    repetitions: ClassVar[int] = 100
    line_ups: ClassVar[int] = 200
    """A tournament's size, where it sets none."""

    baseline: ClassVar[tuple[str, float] | None] = None
    """A named score that needs no skill, to show beside the entrants."""

    @classmethod
    def from_table(cls, table: dict[str, Any], folder: Path) -> Self:
        """The scenario in a tournament file, whose paths are taken from a folder."""
        return cls(**table)

    @abc.abstractmethod
    def arm_set(self, choice: Hashable) -> Arms:
        """The arms that an entrant's `arms` setting names. Raises InputError for any others."""

    @abc.abstractmethod
    def title(self) -> str:
        """One line that says what is played."""

    def seats_for(self, entrants: int) -> int:
        """How many entrants meet in each match."""
        return 2

    def seated(self, seats: int) -> Self:
        """The scenario for matches of this many seats."""
        return self

    def absent(self, names: Sequence[str]) -> list[str]:
        """The entrants of a roster that get no part. Raises InputError if the roster is wrong."""
        return []

    def for_roster(self, names: Sequence[str], rounds: int) -> Self:
        """The scenario for these entrants' matches, of so many rounds."""
        return self.seated(max(1, self.seats_for(len(names))))

    def check_spite(self, spite: float) -> None:
        if spite < self.least_spite:
            raise InputError(
                f"spite must be from {self.least_spite:g} to 1 in this game, not {spite:g}"
            )

    def rotation(self) -> int:
        """After how many repetitions each entrant has held each of the game's roles."""
        return 1

    def seen_from(self, turn: int) -> Self:
        """The game as a seat has it at some turn of the rotation."""
        return self

    def changed(self, **settings: Any) -> Self:
        """The scenario with other settings. Raises InputError for a bad one."""
        return type(self)(**{key: getattr(self, key) for key in self.model_fields_set} | settings)

    def seat_state(self) -> SeatState:
        """What it keeps for a seat at the start of a match, beyond the seat's fleet."""
        return SeatState()

    def for_check(self) -> "CheckSetup":
        """How `outbid check` tries an agent in this game."""
        return CheckSetup(self.seated(2), "game", ("random", "elp"))

    def learners_per_seat(self) -> int:
        return 1

    def match_bytes(self, seats: int, rounds: int, keeps_history: bool) -> tuple[int, str]:
        """About how much memory one match takes, and the setting that decides it."""
        return 0, ""

    def panel(self) -> dict[str, str]:
        """The settings that the dashboard lets a viewer change, with their labels."""
        return {}

    def __iter__(self) -> NoReturn:
        # pydantic would give the fields, and `mesa.batch_run` would take each for a game.
        raise TypeError(f"{type(self).__name__} is one game, and not a list")

    def has_oracle(self) -> bool:
        """Whether it can tell a learner what any arm would have earned."""
        return False

    def notes(self) -> tuple[str, ...]:
        """What a reader of a leaderboard should know of the game, a sentence at a time."""
        return ()

    def facts(self) -> dict[str, Any]:
        """What a report needs to know of the game itself, as JSON values."""
        return {}

    def to_table(self, folder: Path) -> dict[str, Any]:
        """Its settings as JSON values, as a tournament file in a folder would give them."""
        return self.model_dump(mode="json")

    def identity(self) -> Any:
        """Everything that results depend on, as JSON values."""
        return [self.table, self.model_dump(mode="json")]


class CheckSetup(NamedTuple):
    game: Scenario
    """The game, made small enough to be quick."""
    label: str
    opponents: tuple[str, ...]
    """The built-ins to meet. A slow agent meets only the first."""
