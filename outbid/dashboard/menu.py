"""What the dashboard lets a viewer choose, and the match that the choices make."""

import contextlib
import dataclasses
import itertools
import os
import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, Self

from ..agents import MetaStrategy, entrant
from ..agents.plugins.plugin import Plugin
from ..agents.plugins.submissions import as_they_stand
from ..agents.registry import BUILT_INS, AgentLike
from ..core.errors import at, unknown
from ..scenarios import InputError, Scenario
from ..tournament import TournamentFile
from ..tournament.jobs import Plan
from ..tournament.match import MOST_ROUNDS
from ..tournament.options import Options

MOST_SEATS = 64
_STEPS = 100

Values = Mapping[str, Any]
"""The panel's fields, as typed."""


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
        for each in [*_told_apart(agents), *file.entrants]:
            if _identity(offered.setdefault(each.name, each)) != _identity(each):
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
        """The panel. A field with `values` is a choice among them, and any other is typed."""
        game, names, fields = self.game, list(self.entrants), {}
        for seat, name in zip(range(1, self.seats + 1), itertools.cycle(names)):
            choice = {"label": f"Agent {seat}", "value": name, "values": names}
            fields[f"agent_{seat}"] = choice
            fields[f"spite_{seat}"] = _text(f"Spite {seat} (optional)", None)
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
        typed = {key: self._whole(values, key) for key in (*self.game.panel(), "rounds", "seed")}
        terms = {key: typed.pop(key) for key in ("rounds", "seed")}
        game = self.game.changed(**typed)
        options = Options.of(game, dict(self.options) | terms)
        self.stride(values)
        line_up = []
        for seat in range(1, self.seats + 1):
            with at(f"agent {seat}"):
                if (name := values[f"agent_{seat}"]) not in self.entrants:
                    raise InputError(unknown("agent", str(name), self.entrants))
                each = self.entrants[name]
                if spite := str(values[f"spite_{seat}"]).strip():
                    if not re.fullmatch(r"[-+]?(\d+[.,]?\d*|[.,]\d+)", spite):
                        raise InputError(f"spite must be a number such as 0.5, not {spite!r:.60}")
                    each = entrant(each, spite=float(spite.replace(",", ".")))
                each.identity(game)
                line_up.append(options.applied_to(each))
        roster = {str(seat): each for seat, each in enumerate(as_they_stand(line_up))}
        return Plan.of(game, roster, options)

    def stride(self, values: Values) -> int:
        """The rounds in a step."""
        if not 1 <= (rounds := self._whole(values, "rounds_per_step") or 0) <= MOST_ROUNDS:
            raise InputError(f"Rounds per step must be from 1 to {MOST_ROUNDS:,}")
        return rounds

    def _whole(self, values: Values, key: str) -> int | None:
        """A field's number, which may have separators of thousands."""
        text, label = str(values[key]).strip(), self.fields()[key]["label"]
        if not text and "blank" in label:
            return None
        if not re.fullmatch(r"-?(\d{1,40}|\d{1,3}([,_ ]\d{3}){1,12})", text):
            raise InputError(f"{label.partition(' (')[0]} must be a whole number, not {text!r:.60}")
        return int(re.sub("[,_ ]", "", text))


def _told_apart(agents: Sequence[AgentLike]) -> list[MetaStrategy]:
    """Files of one name are named by their folders too."""
    entrants = list(map(entrant, agents))
    for place, (given, each) in enumerate(zip(agents, list(entrants), strict=True)):
        namesakes = {_identity(e) for e in map(entrant, agents) if e.name == each.name}
        if len(namesakes) > 1 and isinstance(given, str | os.PathLike):
            entrants[place] = entrant(each, name=f"{Path(given).resolve().parent.name}/{each.name}")
    return entrants


def _identity(agent: MetaStrategy) -> str:
    return repr(
        (agent.describe(), agent.source.reference(Path()) if isinstance(agent, Plugin) else "")
    )


def _text(label: str, value: int | None) -> dict[str, Any]:
    return {"label": label, "value": "" if value is None else str(value)}
