"""The Mesa model that SolaraViz steps and resets."""

import threading
from collections.abc import Callable
from typing import Any

import mesa

from ..agents.faults import FaultError
from ..leaderboards.report import Chart
from ..scenarios import InputError
from ..tournament.match import Match
from .charts import charts
from .diary import Diary
from .menu import Menu, Pace
from .patience import patiently


class LiveMatch(mesa.Model):  # type: ignore[misc]
    """Holds a match, and plays many of its rounds in a step. It opens with one round played.

    Attributes:
        diary: What the match has shown so far, or None if it could not begin.
        problem: Why it can't go on: a bad setting, or an agent's fault.
    """

    # SolaraViz accepts a panel's fields only if this catch-all is named `kwargs`.
    def __init__(self, menu: Menu, **kwargs: Any) -> None:
        super().__init__(rng=0)
        self.diary: Diary | None = None
        self.problem = ""
        self._match: Match | None = None
        self._menu, self._values = menu, menu.defaults() | kwargs
        self._lock = threading.Lock()  # Reset comes from one thread while another plays.
        self._attempt(self._begin)

    def step(self) -> None:
        self._attempt(lambda: self._play(self._stride - self._round % self._stride))

    def charts(self) -> list[Chart]:
        return charts(self.diary) if self.diary else []

    def close(self) -> None:
        """Unload the match's plug-ins."""
        self.running = False
        with self._lock:
            if self._match:
                self._match.close()
                self._match = None

    def _begin(self) -> None:
        self._stride = Pace(rounds_per_step=self._values["rounds_per_step"]).rounds_per_step
        self._match = self._menu.match(self._values)
        self._play(1)

    def _play(self, rounds: int) -> None:
        match = self._match
        assert match
        end = min(match.round + rounds, match.length)
        while self.running and match.round < end:  # In parts, so that Reset need not wait long.
            match.advance(min(1 + rounds // 100, end - match.round))
        self.diary, self._round = Diary.of(match, self.diary), match.round
        if not match.running:
            self.running = False

    def _attempt(self, work: Callable[[], None]) -> None:
        names = [self._values[f"agent_{seat + 1}"] for seat in range(self._menu.seats)]
        with self._lock:
            if not self.running:
                return
            try:
                patiently(work, names, self._menu.options.move_timeout)
            except (InputError, FaultError) as error:
                self.problem, self.running = str(error), False
                if isinstance(error, FaultError) and error.fault.kind == "timeout":
                    self._match = None  # Compiled code still uses its memory, so it can't be freed.
