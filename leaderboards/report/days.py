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

_MOST_NAMED = 5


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
    chart = lines(
        [
            Line("All drivers", rounds, times, style=TOGETHER),
            *reference_lines(facts, 1, rounds[-1]),
        ],
        title="Cost of a trip, day by day" + ", without its tolls" * facts.has_tolls,
        reading="Single rounds, averaged over the repetitions."
        + f" Events are shaded ({named})." * bool(events),
        x="Round",
        y="Cost per trip (network's units)",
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
