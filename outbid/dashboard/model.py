"""The Mesa model that the page steps and resets."""

import atexit
import functools
import itertools
import threading
from collections.abc import Callable
from typing import Any

import mesa

from ..agents.faults import FaultError, RunStoppedError
from ..leaderboards.report import Chart
from ..scenarios import Congestion, InputError
from ..tournament.jobs import Job
from ..tournament.workers.executors import PickledPlan, Worker
from ..tournament.workers.launchers import Launcher, new_launcher
from ..tournament.workers.supervisor import ProcessLostError
from .charts import NetworkPicture, charts
from .history import History, advance, begin
from .menu import Menu

_STOPS = InputError, FaultError, ProcessLostError, RunStoppedError, InterruptedError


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

    def __init__(self, menu: Menu, **kwargs: Any) -> None:
        super().__init__(rng=0)
        self.history: History | None = None
        self.problem, self.game, self._seed = "", menu.game, menu.options.seed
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

    @property
    def title(self) -> str:
        return f"{self.game.title()}, seed {self._seed}"

    @property
    def status(self) -> str:
        history = self.history
        assert history
        ending = ""
        if self.problem:
            ending = ". It has stopped."
        elif not history.running:
            ending = (
                ". It has finished." if history.round == history.rounds else ". It stopped early."
            )
        return (
            f"{' v '.join(history.labels)}: round {history.round:,} of {history.rounds:,}{ending}"
        )

    def figures(self) -> list[str]:
        """Each seat's mean payoff so far, the Nash gap, and what a trip costs."""
        if not (history := self.history):
            return []
        now = history.points[max(history.points)]
        budgets = [f", with a budget of {each:,}" for each in history.budgets]
        seats = itertools.zip_longest(history.labels, now.payoffs, budgets, fillvalue="")
        figures = [f"{name}: mean payoff {payoff:z,.3f}{budget}" for name, payoff, budget in seats]
        figures.append(f"Nash gap: {now.nash_gap:,.3f}{' (estimated)' * history.estimated}")
        if self.picture:
            settled = self.picture.facts.reference_times(history.round)["Equilibrium"]
            figures.append(f"A trip: {now.mean_time:,.3f}, and {settled:,.3f} at the equilibrium")
        return figures

    def charts(self) -> list[Chart]:
        return charts(self.history, self.game, self.picture) if self.history else []

    def close(self) -> None:
        """End the match's processes, even in the middle of a step."""
        self.running = False
        if self._worker:
            self._worker.close()

    def _begin(self) -> None:
        plan, self._stride = self._menu.plan(self._values), self._menu.stride(self._values)
        self._seed = plan.seed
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

    def _when(self, error: Exception) -> str:
        """A process that is lost takes the exact round with it."""
        if not self.history or "in round " in str(error):
            return ""
        first, last = (
            self.history.round + 1,
            min(self.history.round + self._stride, self.history.rounds),
        )
        return f" (in rounds {first:,} to {last:,})"

    def _start(self, work: Callable[[], None]) -> None:
        def attempt() -> None:
            try:
                work()
            except _STOPS as error:
                self.problem = f"{error}{self._when(error)}" if self.running else ""
                self.close()

        self.work = threading.Thread(target=attempt, daemon=True)
        self.work.start()
        self.work.join(self.step_wait)
