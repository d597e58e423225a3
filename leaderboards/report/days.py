"""The chart of a network's days, with its events marked."""

import dataclasses

import numpy as np

from ...scenarios.compiled import Floats2
from ...scenarios.congestion.facts import NetworkFacts
from ...scenarios.congestion.play.days import MEASURES
from .chart import Chart
from .line_charts import Line, lines
from .specs import Spec, columns, labels
from .styles import GREY, TOGETHER

COST = "Cost per trip (network's units)"
OFF_THE_TOP = ". Any far dearer rounds run off the top"
_MOST_NAMED = 5


def cost_ceiling(series: list[Line], guides: list[Line], share: float) -> float:
    """The top of a cost axis that shows the solutions apart, and each series' last share."""
    known = [(values := np.asarray(each.y))[np.isfinite(values)] for each in series]
    late = [each[int(len(each) * (1 - share)) :].max() for each in known if len(each)]
    return float(max([*(1.4 * np.max(each.y) for each in guides), *(1.1 * x for x in late), 0]))


def reference_lines(facts: NetworkFacts, first: int, last: int) -> list[Line]:
    """The equilibrium's and the optimum's time, which step wherever an event changes them."""
    steps = [each.first for each in facts.periods if first < each.first <= last]
    rounds = np.unique([first, last, *steps, *(step - 1 for step in steps)])
    times = facts.reference_times(rounds)
    return [Line(name, rounds, time, guide=True) for name, time in times.items()]


def days_chart(facts: NetworkFacts, days: Floats2, most: int) -> Chart:
    """`days` has a row for each measure. Up to `most` of them are drawn."""
    stride = -(-days.shape[1] // most)
    times = days[MEASURES.index("mean_time"), stride - 1 :: stride]
    rounds = facts.day_spacing * stride * np.arange(1, len(times) + 1)
    events = [each for each in facts.events if each.first <= each.last]
    named = "; ".join(f"{n}: {each.label}" for n, each in enumerate(events[:_MOST_NAMED], 1))
    named += "; and more" * (len(events) > _MOST_NAMED)
    played = Line("All drivers", rounds, times, style=TOGETHER)
    guides = reference_lines(facts, 1, rounds[-1])
    chart = lines(
        [played, *guides],
        title="Cost of a trip, day by day" + ", without its tolls" * facts.has_tolls,
        reading=f"Single rounds, averaged over the repetitions{OFF_THE_TOP}."
        + f" Events are shaded ({named})." * bool(events),
        x="Round",
        y=COST,
        highest=cost_ceiling([played], guides, share=0.1),
    )
    if not events:
        return chart
    spans = columns(
        {
            "x": [each.first for each in events],
            "end": [each.last for each in events],
            "number": list(range(1, len(events) + 1)),
        }
    )
    spans["transform"].append({"calculate": "events[datum.number - 1]", "as": "event"})
    spec = chart.spec
    params = [*spec["params"], labels("events", [each.label for each in events])]
    layers = [spans | layer for layer in _event_layers()] + spec["layer"]
    return dataclasses.replace(chart, spec=spec | {"params": params, "layer": layers})


def _event_layers() -> list[Spec]:
    shade = {"type": "rect", "color": GREY, "opacity": 0.16, "stroke": GREY, "strokeWidth": 1}
    number = {"type": "text", "align": "left", "baseline": "top", "dx": 3, "color": GREY}
    row = {"value": {"expr": f"3 + 12 * ((datum.number - 1) % {_MOST_NAMED})"}}
    tooltip = {"field": "event"}
    return [
        {"mark": shade, "encoding": {"x2": {"field": "end"}, "y": None, "tooltip": tooltip}},
        {"mark": number, "encoding": {"y": row, "text": {"field": "number"}}},
    ]
