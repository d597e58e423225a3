"""A network, coloured by its congestion."""

import functools

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ...scenarios.compiled import Floats, Floats2, Longs
from ...scenarios.congestion.facts import NetworkMap
from .chart import Chart
from .heatmaps import heatmap
from .layout import lay_out
from .specs import Spec, categories, columns, labels, numbers, quantity

MOST_LINKS = 4_000
_MOST_RESOURCES = 30
_MOST_NAMES = 40
_BUSIEST_NAMED = 30
_WORST = 10
_COLOURS = ["#9db4c9", "#e6b422", "#d1341f"]
_STRAIN = "Flow over capacity"
_ARROW = "M0,-1L0.8,1L0,0.6L-0.8,1Z"
_UNIT = "Load (trips per round)"


class Map:
    """Draws a network. A large one keeps its busiest links."""

    def __init__(self, facts: NetworkMap, capacities: list[float | None] | None = None) -> None:
        self._facts = facts
        self._equilibrium, self._ends = (
            np.array(facts.equilibrium_flows),
            np.array([facts.tails, facts.heads]),
        )
        self._capacities = np.array(capacities or [np.nan], np.float64)
        self._has_capacities = bool(np.isfinite(self._capacities).any())

    def _strain(self, flows: Floats) -> Floats:
        """What colours a link: its flow over its capacity or, where none has one, its flow."""
        return np.nan_to_num(flows / self._capacities) if self._has_capacities else flows

    def worst_links(self, flows: Floats) -> Chart | None:
        if not self._has_capacities:
            return None
        strain, nodes = self._strain(flows), self._facts.nodes
        top = np.argsort(-strain, kind="stable")[:_WORST]
        names = [f"{nodes[tail]} → {nodes[head]}" for tail, head in self._ends[:, top].T]
        data = columns(
            {
                "row": list(range(len(top))),
                "strain": numbers(strain[top], 3),
                "load": numbers(flows[top], 5),
            }
        )
        tooltip = [{"field": "strain", "title": _STRAIN}, {"field": "load", "title": _UNIT}]
        encoding = {"y": categories("row", "rows", names, "Link"), "x": quantity("strain", _STRAIN)}
        label = {"type": "text", "align": "right", "dx": -4, "color": "#fff"}
        layers = [
            {"mark": {"type": "bar", "color": _COLOURS[-1]}, "encoding": {"tooltip": tooltip}},
            {"mark": label, "encoding": {"text": {"field": "strain", "format": ".2f"}}},
        ]
        spec = {"height": 22 * len(top), "params": [labels("rows", names)], "encoding": encoding}
        reading = "In the last tenth of play. Above 1, a link carries more than its capacity."
        return Chart("The most congested links", reading, spec | data | {"layer": layers})

    @functools.cached_property
    def _positions(self) -> Floats2:
        """With the longer side from 0 to 1."""
        given = np.array(self._facts.positions or [[0, 0]], np.float64)
        if not np.isfinite(given).all() or not np.ptp(given, axis=0).any():
            given = lay_out(len(self._facts.nodes), self._ends)
        return np.asarray((given - given.min(axis=0)) / (np.ptp(given, axis=0).max() or 1))

    def chart(self, flows: Floats) -> Chart:
        if self._facts.resources:
            return self._resources(flows)
        strain, links = self._strain(flows), np.argsort(flows, kind="stable")[-MOST_LINKS:]
        links = links[np.argsort(strain[links], kind="stable")]  # The worst are drawn last.
        ends, nodes = self._ends[:, links], self._facts.nodes
        load: Spec = {"field": "load", "type": "quantitative"}
        most = float(flows.max()) or 1
        title = _STRAIN if self._has_capacities else _UNIT
        # Up to half its capacity a link is clear, and red lies well above its capacity.
        ends_of_scale = (
            [0.5, 1, max(float(strain.max()), 1.5)] if self._has_capacities else [0, most]
        )
        colours = {"domain": ends_of_scale, "range": _COLOURS, "interpolate": "lab", "clamp": True}
        legend = {"title": title, "type": "gradient", "gradientThickness": 9}
        thickest = float(np.clip(70 / np.sqrt(len(links)), 2.5, 7))
        names = np.unique(ends, return_inverse=True)
        data = columns(
            dict(zip(("x", "y", "x2", "y2"), self._segments(ends), strict=True))
            | dict(zip(("tail", "head"), names[1].reshape(2, -1).tolist(), strict=True))
            | {"load": numbers(flows[links], 5), "rest": numbers(self._equilibrium[links], 5)}
            | {"strain": numbers(strain[links], 3)}
        )
        name = "nodes[datum.tail] + ' → ' + nodes[datum.head]"
        data["transform"].append({"calculate": name, "as": "Link"})
        at: Spec = {"longitude": {"field": "x"}, "latitude": {"field": "y"}}
        encoding: Spec = at | {
            "longitude2": {"field": "x2"},
            "latitude2": {"field": "y2"},
            "color": load | {"field": "strain", "scale": colours, "legend": legend},
            "tooltip": [
                {"field": "Link"},
                load | {"title": "Load", "format": ",.5~g"},
                {"field": "rest", "title": "At the equilibrium", "format": ",.5~g"},
                *[{"field": "strain", "title": _STRAIN}] * self._has_capacities,
            ],
        }
        width = {"expr": f"{thickest} * (0.2 + 0.8 * datum.load / {most})"}
        mark = {"type": "rule", "strokeCap": "round", "strokeWidth": width}
        layers = [data | {"mark": mark, "encoding": encoding}]
        if (one_way := self._one_way(ends)).any():
            x, y, x2, y2 = np.array(self._segments(ends), np.float64)[:, one_way]
            # Past the middle, so that the arrows of links that cross there stay apart.
            tips = {"x": x + 0.6 * (x2 - x), "y": y + 0.6 * (y2 - y), "load": flows[links][one_way]}
            tips["strain"] = strain[links][one_way]
            tips["angle"] = np.degrees(np.arctan2(x2 - x, y2 - y)) % 360
            size = {"expr": f"pow(5 + 2.2 * {width['expr']}, 2)"}
            arrow = {"type": "point", "shape": _ARROW, "filled": True, "opacity": 1, "size": size}
            # As channels, these would turn the legend's ramp into dots.
            arrow["angle"] = {"expr": "datum.angle"}
            arrow["fill"] = {"expr": "scale('color', datum.strain)"}
            arrows = columns({key: numbers(each, 5) for key, each in tips.items()})
            layers.append(arrows | {"mark": arrow, "encoding": at})
        if len(shown := self._named(ends)):
            x, y = map(numbers, self._positions[shown].T)
            dots = columns({"x": x, "y": y, "node": np.searchsorted(names[0], shown).tolist()})
            dots["transform"].append({"calculate": "nodes[datum.node]", "as": "name"})
            # Beside its node, so that it hides none of the links that meet there.
            align = {"expr": "datum.x > 0.9 ? 'right' : 'left'"}
            place = {"align": align, "dx": {"expr": "datum.x > 0.9 ? -9 : 9"}}
            place["dy"] = {"expr": f"datum.y > {0.95 * self._positions[:, 1].max()} ? 14 : -12"}
            text = {"type": "text", "fontSize": 10, "limit": 80, **place}
            halo = {"stroke": {"expr": "background"}, "strokeWidth": 2, "strokeJoin": "round"}
            named = at | {"text": {"field": "name"}}
            layers += [dots | {"mark": each, "encoding": named} for each in (text | halo, text)]
        spec = {
            "height": int(np.clip(520 * self._positions[:, 1].max(), 120, 400)),
            "params": [labels("nodes", (nodes[node] for node in names[0]))],
            "projection": {"type": "identity", "reflectY": True},
            "layer": layers,
        }
        some = f", for the busiest {len(links):,} of {len(flows):,}" * (len(links) < len(flows))
        colour = (
            "Redder links were more congested, and wider ones"
            if self._has_capacities
            else "Redder links"
        )
        reading = f"{colour} carried more in the last tenth of play; traffic keeps right"
        reading += ", arrows mark one-way links" * bool(one_way.any())
        made_up = ", and the layout is schematic" * (self._facts.positions is None)
        return Chart(f"Load on each link{some}", f"{reading}{made_up}.", spec)

    def _one_way(self, ends: Longs) -> NDArray[np.bool_]:
        """Whether each link has none that runs the other way, be that drawn or not."""
        count = len(self._facts.nodes)
        return ~np.isin(ends[1] * count + ends[0], self._ends[0] * count + self._ends[1])

    def _named(self, ends: Longs) -> list[int]:
        """All the nodes of a small map, or the ends of the busiest links, where there is room."""
        if len(nodes := np.unique(ends)) <= _MOST_NAMES:
            return list(nodes)
        named: list[int] = []
        halves: list[float] = []
        for node in pd.unique(ends.T[::-1][:_BUSIEST_NAMED].ravel()).tolist():
            # Half of a label's width, on a map that is about 360 points across.
            half = min(3.5 * len(self._facts.nodes[node]) + 3, 43) / 360
            across, up = abs(self._positions[named] - self._positions[node]).T
            if not ((across < np.add(halves, half)) & (up < 13 / 360)).any():
                named.append(node)
                halves.append(half)
        return named

    def _segments(self, ends: Longs) -> list[list[float | None]]:
        """Each link lies to the right of its nodes, and further right than those parallel to it."""
        start, end = self._positions[ends]
        along = end - start
        right = along[:, ::-1] * [1, -1] / np.hypot(*along.T).clip(min=1e-9)[:, None]
        lane = pd.DataFrame(ends.T).groupby([0, 1]).cumcount().to_numpy()
        shift = right * (1 + 3 * lane[:, None]) * min(0.012, 0.11 / np.sqrt(len(lane)))
        return [numbers(each.round(4)) for each in np.hstack([start + shift, end + shift]).T]

    def _resources(self, flows: Floats) -> Chart:
        top = np.argsort(-flows, kind="stable")[:_MOST_RESOURCES]
        loads = {"Played": flows[top], "Equilibrium": self._equilibrium[top]}
        some = f", for the busiest {len(top)} of {len(flows):,}" * (len(top) < len(flows))
        return heatmap(
            pd.DataFrame(loads, top),
            title=f"Load on each resource{some}",
            reading="The two columns match where the last tenth of play was at the equilibrium.",
            x="Flows",
            y="Resource (numbered from 0)",
            value=_UNIT,
        )
