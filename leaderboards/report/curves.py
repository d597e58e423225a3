"""Charts over the rounds of a match: the Nash gap, regret, and the cost of a trip."""

import collections
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from scipy import special

from ...scenarios.compiled import Floats2
from ...tournament import Results
from ...tournament.match import checkpoints
from ...tournament.schedule import LineUp, label
from . import theory
from .chart import Chart
from .days import COST, OFF_THE_TOP, cost_ceiling, reference_lines
from .line_charts import Line, lines
from .styles import TOGETHER, Style

_ROUNDS = "Rounds played, T"


class Curves:
    """The curves of some line-ups. Each chart is None where there is nothing to draw."""

    def __init__(self, results: Results, styles: Mapping[str, Style], total: bool = False) -> None:
        """With `total`, regret is summed over the rounds."""
        self._total = total
        self.setup, self._styles, self._results = results.setup, styles, results
        self._rounds = checkpoints(self.setup.options["rounds"]).astype(np.float64)
        self._line_ups = collections.defaultdict(list)
        for each in results.line_ups:
            for name in set(each):
                self._line_ups[name].append(each)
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
        return self._chart(
            series, guides, title, self._in_utility(title), reading, line_up, log_y=True
        )

    def relative_gap(self, names: Sequence[str], line_up: LineUp | None) -> Chart | None:
        series = self._together("relative_gap", "All drivers", names, line_up)
        reading = "The share that traffic would save on the cheapest routes: 0 at the equilibrium"
        return self._chart(
            series, [], "Relative gap", "Relative gap (0.01 is 1%)", reading, line_up, log_y=True
        )

    def regret(self, names: Sequence[str], line_up: LineUp | None) -> Chart | None:
        series = [line for name in names for line in self._entrant("regret", name, line_up)]
        guides = theory.slope(self._rounds, series)
        for line in series:
            if (bound := theory.bound(self.setup, line.name, self._rounds)) is not None:
                name = f"Corollary 3: {line.name}"
                guides.append(Line(name, self._rounds, bound, style=line.style, guide=True))
        if self._total:
            totals = [_summed(each) for each in series]
            reading = "What the best fixed arm would have added so far, where known"
            return self._chart(
                totals, [], "Total regret", "Total regret (utility)", reading, line_up, log_x=False
            )
        reading = (
            "What the best fixed arm would have added, where known, so a learner's should fall"
        )
        return self._chart(
            series, guides, "Regret", self._in_utility("Regret"), reading, line_up, log_y=True
        )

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
        highest = cost_ceiling(series, guides, share=0.01)
        return self._chart(
            series, guides, title, COST, f"{reading}{OFF_THE_TOP}", line_up, highest=highest
        )

    def _in_utility(self, title: str) -> str:
        per = self.setup.unit.partition(" per ")[2].partition(" (")[0] or "round"
        return f"{title} (utility per {per})"

    def _chart(
        self,
        series: list[Line],
        guides: list[Line],
        title: str,
        y: str,
        reading: str,
        line_up: LineUp | None,
        **axes: Any,
    ) -> Chart | None:
        if not series:
            return None
        whose = "its" if len(series) == 1 else "each entrant's"
        banded = any(np.isfinite(each.low).any() for each in series)
        return lines(
            series + guides,
            title=title if line_up else f"{title}, averaged over {whose} line-ups",
            reading=f"{reading}{' (bands are 95% intervals)' * banded}.",
            x=_ROUNDS,
            y=y,
            **{"log_x": True} | axes,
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
        fewest = min(self._results.stored(each).repetitions for each in line_ups)
        if measure == "nash_gap":
            fewest = table.get("nash_gap_matches", keys)[counts, 0].min()
        spare = max(fewest - 1, 1)
        variance, spread = ((errors[counts] ** power).sum(axis=0) for power in (2, 4))
        freedom = spare * (variance**2 / np.where(spread > 0, spread, 1)).clip(min=1)
        margin = special.stdtrit(freedom, 0.975) * np.sqrt(variance) / counts.sum()
        estimated = measure in ("nash_gap", "worst_gap") and bool(
            (table.get("estimated", keys) > 0).any()
        )
        return [
            Line(name, self._rounds, mean, mean - margin, mean + margin, style, False, estimated)
        ]


def _summed(line: Line) -> Line:
    y, low, high = (np.multiply(each, line.x) for each in (line.y, line.low, line.high))
    return line._replace(y=y, low=low, high=high)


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
