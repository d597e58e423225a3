"""Charts over the rounds of a match: the Nash gap, regret, and the cost of a trip."""

import collections
from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd
from scipy import special

from ...scenarios.compiled import Floats2
from ...tournament import Results
from ...tournament.match import checkpoints
from ...tournament.schedule import LineUp, label
from . import theory
from .chart import Chart
from .days import reference_lines
from .line_charts import Line, lines
from .styles import DISTINCT, TOGETHER, Style

_ROUNDS = "Rounds played, T"


class Curves:
    """The curves of some line-ups. Each chart is None where there is nothing to draw."""

    def __init__(self, results: Results, styles: Mapping[str, Style]) -> None:
        self.setup, self._styles, self._results = results.setup, styles, results
        self._rounds = checkpoints(self.setup.options["rounds"]).astype(np.float64)
        self._line_ups = collections.defaultdict(list)
        for each in results.line_ups:
            for name in set(each):
                self._line_ups[name].append(each)
        self._some = len(self._line_ups) > DISTINCT
        self._shared = _Table(results.convergence, ["lineup"], len(self._rounds))
        self._own = _Table(results.learning, ["lineup", "entrant"], len(self._rounds))

    def nash_gap(self, names: Sequence[str], line_up: LineUp | None) -> Chart | None:
        measure, title, curves = "nash_gap", "Nash gap", self._results.convergence
        reading = "What a change of strategy would gain, so lower is nearer an equilibrium"
        if "worst_gap" in curves and curves["nash_gap"].isna().all():  # A store of format 1.
            measure, title = "worst_gap", "Worst gap"
            reading = "The most that any one driver would have gained by another route"
        series = self._together(measure, title, names, line_up)
        if any(each.estimated for each in series):
            reading += "; hollow marks are estimates from observed play"
        guides = theory.slope(self._rounds, series)
        return self._chart(series, guides, title, title, reading, line_up)

    def regret(self, names: Sequence[str], line_up: LineUp | None) -> Chart | None:
        series = [line for name in names for line in self._entrant("regret", name, line_up)]
        guides = theory.slope(self._rounds, series)
        for line in series:
            if (bound := theory.bound(self.setup, line.name, self._rounds)) is not None:
                name = f"Corollary 3: {line.name}"
                guides.append(Line(name, self._rounds, bound, style=line.style, guide=True))
        reading = (
            "What the best fixed arm would have added, where known, so a learner's should fall"
        )
        return self._chart(series, guides, "Regret", "Regret", reading, line_up)

    def cost(self, names: Sequence[str], line_up: LineUp | None) -> Chart | None:
        facts = self.setup.network
        measure, title = "mean_cost", "Cost of a trip"
        if facts and facts.has_tolls:
            measure, title = "mean_time", "Cost of a trip without its tolls"
        series = self._together(measure, "All drivers", names, line_up)
        guides = reference_lines(facts, 1, int(self._rounds[-1])) if facts else []
        reading = (
            "A small Nash gap is not a small cost: an equilibrium can cost more than the optimum"
        )
        return self._chart(series, guides, title, None, reading, line_up)

    def _chart(
        self,
        series: list[Line],
        guides: list[Line],
        title: str,
        utility: str | None,
        reading: str,
        line_up: LineUp | None,
    ) -> Chart | None:
        if not series:
            return None
        whose = "each leader's" if self._some else "each entrant's"
        banded = any(np.isfinite(each.low).any() for each in series)
        per = self.setup.unit.partition(" per ")[2].partition(" (")[0] or "round"
        return lines(
            series + guides,
            title=title if line_up else f"{title}, averaged over {whose} line-ups",
            reading=f"{reading}{' (bands are 95% intervals)' * banded}.",
            x=_ROUNDS,
            y=f"{utility} (utility per {per})" if utility else "Cost per trip (network's units)",
            log_x=True,
            log_y=bool(utility),
        )

    def _together(
        self, measure: str, title: str, names: Sequence[str], line_up: LineUp | None
    ) -> list[Line]:
        """A measure of whole line-ups: of one, or as a mean over those of each entrant."""
        groups = [(name, self._styles[name], self._line_ups[name]) for name in names]
        return [
            line
            for name, style, line_ups in ([(title, TOGETHER, [line_up])] if line_up else groups)
            for line in self._line(self._shared, measure, name, style, line_ups)
        ]

    def _entrant(self, measure: str, name: str, line_up: LineUp | None) -> list[Line]:
        line_ups = [line_up] if line_up else self._line_ups[name]
        return self._line(self._own, measure, name, self._styles[name], line_ups, name)

    def _line(
        self,
        table: "_Table",
        measure: str,
        name: str,
        style: Style,
        line_ups: list[LineUp],
        *key: str,
    ) -> list[Line]:
        keys = [(label(each), *key) for each in line_ups]
        means, errors = table.get(measure, keys), table.get(f"{measure}_error", keys)
        known = np.isfinite(means)
        if not known.any():
            return []
        # A line-up whose curve stops short ends the mean too, which would otherwise jump there.
        counts = known.any(axis=1)
        mean = means[counts].mean(axis=0)
        mean[abs(mean) < 1e-11] = 0  # On a log axis, rounding would look like a result.
        # Satterthwaite's degrees of freedom, taking every line-up to have the fewest repetitions.
        spare = max(min(self._results.stored(each).repetitions for each in line_ups) - 1, 1)
        variance, spread = ((errors[counts] ** power).sum(axis=0) for power in (2, 4))
        freedom = spare * (variance**2 / np.where(spread > 0, spread, 1)).clip(min=1)
        margin = special.stdtrit(freedom, 0.975) * np.sqrt(variance) / counts.sum()
        estimated = measure.endswith("_gap") and bool((table.get("estimated", keys) > 0).any())
        return [
            Line(name, self._rounds, mean, mean - margin, mean + margin, style, False, estimated)
        ]


class _Table:
    """A table of curves, as arrays with a row for each key and a column for each logged round.

    The seats that one entrant holds in a line-up are averaged. So are their errors, which is safe
    however the seats hang together.
    """

    def __init__(self, table: pd.DataFrame, keys: list[str], rounds: int) -> None:
        self._rows: dict[tuple[str, ...], int] = {}
        self._columns, self._rounds = {}, rounds
        if len(table):
            means = table.groupby([*keys, "round"]).mean().astype(float).unstack("round")
            firsts = means.index.to_frame().itertuples(index=False, name=None)
            self._rows = {key: row for row, key in enumerate(firsts)}
            self._columns = {name: means[name].to_numpy() for name in means.columns.unique(0)}

    def get(self, column: str, keys: list[tuple[str, ...]]) -> Floats2:
        if column not in self._columns:
            return np.empty((0, self._rounds))
        return np.asarray(self._columns[column][[self._rows[k] for k in keys if k in self._rows]])
