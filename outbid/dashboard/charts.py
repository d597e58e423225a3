"""The dashboard's charts, in the report's style."""

import dataclasses
import functools

import numpy as np

from ..leaderboards.report import Chart, Line, lines
from ..leaderboards.report.looks import DISTINCT, GREY, Look
from ..leaderboards.report.play import auction
from ..leaderboards.report.specs import columns, labels, numbers, quantity
from .diary import Diary, Mix

MOST_BARS = 16


def charts(diary: Diary) -> list[Chart]:
    """The game itself, the Nash gap, each learner's arms, and the payoffs."""
    seats = list(diary.mixes.items())[:DISTINCT]
    fleet = diary.flows is not None
    arms = [_arms(mix, diary.labels[seat], Look.number(seat), fleet) for seat, mix in seats]
    rounds, points = list(diary.points), list(diary.points.values())
    over_time = functools.partial(lines, x="Round", log_x=True)
    gaps = [each.nash_gap for each in points]
    gap = over_time(
        [Line("Nash gap", rounds, gaps, look=Look(GREY), estimated=diary.estimated)],
        title="Nash gap",
        reading="The gain from playing otherwise: 0 at an equilibrium.",
        y="Gain per round",
        log_y=True,
    )
    payoffs = np.column_stack([each.payoffs for each in points])
    payoff = over_time(
        [Line(name, rounds, row) for name, row in zip(diary.labels, payoffs, strict=True)],
        title="Mean payoff so far",
        reading="Higher is better.",
        y=diary.game.unit.capitalize(),
    )
    if diary.auction:
        looks = {name: Look.number(seat) for seat, name in enumerate(diary.labels)}
        bids = auction(diary.auction, diary.round, diary.labels, looks)
        return [dataclasses.replace(bids, title="Bids in the last auction"), gap, *arms, payoff]
    if diary.map is None or diary.flows is None:
        return [gap, *arms, payoff]
    facts, ends = diary.facts, [1, diary.round]
    loads = diary.map.chart(diary.flows)
    reading = loads.reading.replace("the last tenth of play", "the last round")
    cost = over_time(
        [
            Line("Played", rounds, [each.mean_cost for each in points], look=Look(GREY)),
            Line("Equilibrium", ends, facts["equilibrium_cost"], guide=True),
            Line("Optimum", ends, facts["optimum_cost"], guide=True),
        ],
        title="Cost of a trip",
        reading="The mean over all drivers, in recent rounds.",
        y="Cost per trip",
    )
    return [dataclasses.replace(loads, reading=reading), gap, *arms, payoff, cost]


def _arms(mix: Mix, name: str, look: Look, fleet: bool) -> Chart:
    # In the arms' own order, so that the bars don't change places from step to step.
    shown = np.sort(np.argsort(-mix.shares, kind="stable")[:MOST_BARS])
    some = f" These are the top {len(shown)} of {len(mix.arms):,}." * (len(shown) < len(mix.arms))
    arm_axis = {"title": None, "labelExpr": "arms[datum.value]", "labelLimit": 130}
    unit = "Probability" if mix.held else "Share of choices"
    spec = columns({"arm": list(range(len(shown))), "share": numbers(mix.shares[shown], 4)}) | {
        "height": 250,
        "params": [labels("arms", (mix.arms[arm] for arm in shown))],
        "mark": {"type": "bar", "color": look.colour},
        "encoding": {
            "y": {"field": "arm", "type": "ordinal", "axis": arm_axis},
            "x": quantity("share", unit, scale={"domain": [0, 1]}, axis={"format": ".0%"}),
        },
    }
    whose = "Its drivers' mean" if fleet else "Its"
    if mix.held:
        return Chart(f"Arm probabilities of {name}", f"{whose} mix, as it stands.{some}", spec)
    return Chart(f"Arms chosen by {name}", f"{whose} choices in the last step.{some}", spec)
