"""What the dashboard lets a viewer choose, and the match that the choices make."""

import contextlib
import dataclasses
import itertools
from collections.abc import Mapping, Sequence
from typing import Any, Self

from ..agents import MetaStrategy, entrant
from ..agents.plugins.submissions import as_they_stand
from ..agents.registry import BUILT_INS, AgentLike
from ..core.errors import at, unknown
from ..core.settings import Settings
from ..scenarios import InputError, Scenario
from ..tournament import TournamentFile
from ..tournament.jobs import Plan
from ..tournament.match import Rounds
from ..tournament.options import Options

MOST_SEATS = 64
_STEPS = 100

Values = Mapping[str, Any]
"""The panel's fields, as typed."""


class Pace(Settings):
    rounds_per_step: Rounds


@dataclasses.dataclass(frozen=True)
class Menu:
    """A game and the entrants on offer. The page can name no agent, and no file, beyond them."""

    game: Scenario
    options: Options
    entrants: dict[str, MetaStrategy]
    seats: int

    @classmethod
    def of(cls, source: str, agents: Sequence[AgentLike] = ()) -> Self:
        """Offer these agents, then the file's, then the other built-ins that can play its game."""
        file = TournamentFile.read(source)
        offered: dict[str, MetaStrategy] = {}
        for each in [*map(entrant, agents), *file.entrants]:
            if offered.setdefault(each.name, each).describe() != each.describe():
                raise InputError(f"two entrants are named {each.name!r}; give each its own name")
        absent = file.scenario.absent(list(offered))
        names = [name for name in offered if name not in absent]
        offered = {name: offered[name] for name in (*names, *absent)}
        seats = file.scenario.seats_for(len(names) or 2)
        if seats > MOST_SEATS:
            raise InputError(f"{source}: the dashboard seats up to {MOST_SEATS}, not {seats:,}")
        game = file.scenario.for_roster(names, Options.of(file.scenario, file.options).rounds)
        game = game.seated(seats)
        for name in BUILT_INS:
            with contextlib.suppress(InputError):  # It needs a setting, or plays another game.
                (built_in := entrant(name)).identity(game)
                offered.setdefault(name, built_in)
        return cls(game, Options.of(game, file.options), offered, seats)

    def fields(self) -> dict[str, dict[str, Any]]:
        """The panel, as SolaraViz takes it."""
        game, names, fields = self.game, list(self.entrants), {}
        for seat, name in zip(range(1, self.seats + 1), itertools.cycle(names)):
            choice = {"type": "Select", "label": f"Agent {seat}", "value": name, "values": names}
            fields[f"agent_{seat}"] = choice
            fields[f"spite_{seat}"] = _text(
                f"Spite {seat} ({game.least_spite:g} to 1, or blank for its own)", None
            )
        fields |= {key: _text(label, getattr(game, key)) for key, label in game.panel().items()}
        return fields | {
            "rounds": _text("Rounds in the match", self.options.rounds),
            "rounds_per_step": _text("Rounds per step", max(1, self.options.rounds // _STEPS)),
            "seed": _text("Seed", self.options.seed),
        }

    def defaults(self) -> dict[str, Any]:
        return {key: field["value"] for key, field in self.fields().items()}

    def plan(self, values: Values) -> Plan:
        """The plan of the chosen line-up, with its code as it stands. Its roster is by seat."""
        typed = {key: str(values[key]).strip() or None for key in self.game.panel()}
        game = self.game.changed(**typed)
        options = Options.of(game, dict(self.options) | _pick(values, "rounds", "seed"))
        line_up = []
        for seat in range(1, self.seats + 1):
            with at(f"agent {seat}"):
                if (name := values[f"agent_{seat}"]) not in self.entrants:
                    raise InputError(unknown("agent", str(name), self.entrants))
                each = self.entrants[name]
                if spite := str(values[f"spite_{seat}"]).strip():
                    each = entrant(each, spite=spite)
                each.identity(game)
                line_up.append(options.applied_to(each))
        roster = {str(seat): each for seat, each in enumerate(as_they_stand(line_up))}
        return Plan.of(game, roster, options)


def _text(label: str, value: int | None) -> dict[str, Any]:
    return {"type": "InputText", "label": label, "value": "" if value is None else str(value)}


def _pick(values: Values, *keys: str) -> dict[str, Any]:
    return {key: values[key] for key in keys if key in values}
