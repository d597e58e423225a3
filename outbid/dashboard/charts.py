"""The dashboard's charts, in the report's style."""

import dataclasses
import functools

import numpy as np

from ..leaderboards.report import Chart, Line, lines
from ..leaderboards.report.days import cost_ceiling, reference_lines
from ..leaderboards.report.maps import Map
from ..leaderboards.report.play import auction
from ..leaderboards.report.specs import columns, labels, numbers, quantity
from ..leaderboards.report.styles import DISTINCT, GREY, TOGETHER, Style
from ..scenarios import Scenario
from ..scenarios.congestion.facts import NetworkFacts
from .history import History, Mix

MOST_BARS = 16


class NetworkPicture:
    """What is drawn of a network. It keeps its layout, which is too slow to find at every step."""

    def __init__(self, game: Scenario) -> None:
        self.facts = NetworkFacts(**game.facts())
        self.map = Map(self.facts.map, self.facts.links.capacities)


def charts(history: History, game: Scenario, picture: NetworkPicture | None) -> list[Chart]:
    """The game itself, the Nash gap, each learner's arms, and the payoffs."""
    seats = list(history.mixes.items())[:DISTINCT]
    fleet = history.flows is not None
    arms = [_arms(mix, history.labels[seat], Style.number(seat), fleet) for seat, mix in seats]
    rounds, points = list(history.points), list(history.points.values())
    over_time = functools.partial(lines, x="Round", log_x=True)
    gaps = [each.nash_gap for each in points]
    gap = over_time(
        [Line("Nash gap", rounds, gaps, style=Style(GREY), estimated=history.estimated)],
        title="Nash gap",
        reading="The gain from playing otherwise: 0 at an equilibrium.",
        y="Gain per round",
        log_y=True,
    )
    payoffs = np.column_stack([each.payoffs for each in points])
    payoff = over_time(
        [Line(name, rounds, row) for name, row in zip(history.labels, payoffs, strict=True)],
        title="Mean payoff so far",
        reading="Higher is better.",
        y=game.unit.capitalize(),
    )
    if history.auction:
        styles = {name: Style.number(seat) for seat, name in enumerate(history.labels)}
        bids = auction(history.auction, history.round, history.labels, styles)
        return [dataclasses.replace(bids, title="Bids in the last auction"), gap, *arms, payoff]
    if picture is None or history.flows is None:
        return [gap, *arms, payoff]
    facts = picture.facts
    loads = picture.map.chart(history.flows)
    reading = loads.reading.replace("the last tenth of play", "the last round")
    played = Line("Played", rounds, [each.mean_time for each in points], style=TOGETHER)
    guides = reference_lines(facts, 1, history.round)
    cost = over_time(
        [played, *guides],
        highest=cost_ceiling([played], guides, share=0.01),
        title="Cost of a trip" + " without its tolls" * facts.has_tolls,
        reading="The mean over all drivers, in recent rounds.",
        y="Cost per trip",
    )
    return [dataclasses.replace(loads, reading=reading), gap, *arms, payoff, cost]


def _arms(mix: Mix, name: str, style: Style, fleet: bool) -> Chart:
    # In the arms' own order, so that the bars don't change places from step to step.
    shown = np.sort(np.argsort(-mix.shares, kind="stable")[:MOST_BARS])
    some = f" These are the top {len(shown)} of {len(mix.arms):,}." * (len(shown) < len(mix.arms))
    arm_axis = {"title": None, "labelExpr": "arms[datum.value]", "labelLimit": 130}
    unit = "Probability" if mix.held else "Share of choices"
    spec = columns({"arm": list(range(len(shown))), "share": numbers(mix.shares[shown], 4)}) | {
        "height": 250,
        "params": [labels("arms", (mix.arms[arm] for arm in shown))],
        "mark": {"type": "bar", "color": style.colour},
        "encoding": {
            "y": {"field": "arm", "type": "ordinal", "axis": arm_axis},
            "x": quantity("share", unit, scale={"domain": [0, 1]}, axis={"format": ".0%"}),
        },
    }
    whose = "Its drivers' mean" if fleet else "Its"
    if mix.held:
        return Chart(f"Arm probabilities of {name}", f"{whose} mix, as it stands.{some}", spec)
    return Chart(f"Arms chosen by {name}", f"{whose} choices in the last step.{some}", spec)
