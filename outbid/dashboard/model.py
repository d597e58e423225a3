"""The Mesa model that SolaraViz steps and resets."""

import atexit
import functools
import threading
from collections.abc import Callable
from typing import Any

import mesa

from ..agents.faults import FaultError
from ..leaderboards.report import Chart
from ..scenarios import Congestion, InputError
from ..tournament.jobs import Job
from ..tournament.workers.executors import PickledPlan, Worker
from ..tournament.workers.launchers import Launcher, new_launcher
from ..tournament.workers.supervisor import ProcessLostError
from .charts import NetworkPicture, charts
from .history import History, advance, begin
from .menu import Menu, Pace


@functools.cache
def _launcher() -> Launcher:
    atexit.register((launcher := new_launcher()).close)
    return launcher


class LiveMatch(mesa.Model):  # type: ignore[misc]
    """Plays a match in a supervised process, many rounds in a step. It opens with one played.

    Attributes:
        history: What the match has shown so far, or None if it has not begun.
        problem: Why it can't go on: a bad setting, or an agent's fault.
        work: The thread that plays the last step.
    """

    step_wait: float | None = None
    """The seconds after which a step goes on in the background, or None to wait for its end."""

    # SolaraViz accepts a panel's fields only if this catch-all is named `kwargs`.
    def __init__(self, menu: Menu, **kwargs: Any) -> None:
        super().__init__(rng=0)
        self.history: History | None = None
        self.problem, self.game = "", menu.game
        self.picture: NetworkPicture | None = None
        self._worker: Worker | None = None
        self._menu, self._values = menu, menu.defaults() | kwargs
        self._start(self._begin)

    def step(self) -> None:
        if self.work.is_alive():
            self.work.join(self.step_wait)
        elif self.running and self.history:
            rounds = self._stride - self.history.round % self._stride
            self._start(lambda: self._play(advance, rounds))

    def charts(self) -> list[Chart]:
        return charts(self.history, self.game, self.picture) if self.history else []

    def close(self) -> None:
        """End the match's processes, even in the middle of a step."""
        self.running = False
        if self._worker:
            self._worker.close()

    def _begin(self) -> None:
        self._stride = Pace(rounds_per_step=self._values["rounds_per_step"]).rounds_per_step
        plan = self._menu.plan(self._values)
        self.game, self._job = plan.game, Job(0, tuple(plan.roster))
        self.picture = NetworkPicture(plan.game) if isinstance(plan.game, Congestion) else None
        self._worker = Worker(PickledPlan(plan), _launcher())
        if self.running:
            self._play(begin)

    def _play(self, function: Callable[..., History], *arguments: int) -> None:
        assert self._worker
        self.history = history = self._worker.run(function, self._job, *arguments)
        if not history.running:
            self.close()

    def _start(self, work: Callable[[], None]) -> None:
        def attempt() -> None:
            try:
                work()
            except (InputError, FaultError, ProcessLostError, InterruptedError) as error:
                self.problem = str(error) if self.running else ""
                self.close()

        self.work = threading.Thread(target=attempt, daemon=True)
        self.work.start()
        self.work.join(self.step_wait)
