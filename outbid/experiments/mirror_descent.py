"""Chen and Lu's Lemma 3 and Theorem 4, in a game that meets their condition (2).

In their symbols, n is the number of drivers, SLOPE is b, LENGTH is m, OVERLAP is k and FLOOR is Λ.
"""

import math
from typing import Literal, cast

import numpy as np
import pandas as pd

from ..agents import MirrorDescent
from ..agents.mirror_descent import Mixes
from ..leaderboards.report import Chart, Line, lines
from ..scenarios import Congestion
from ..scenarios.congestion import resource_game
from .claims import Claim, Outcome, at_most
from .shared_setup import Lab, Row, guide, mean_lines

LIKELY = 0.99
"""Lemma 3's "high probability": the share of all drivers' estimates that must meet its bound."""
NEAR = 1.05
"""How many times its minimum the potential may be, in every episode of the second half."""
MEAN_COST, MAX_COST = 1.1, 1.25
"""How many times the optimum's cost these may be. The paper gives no numbers."""

SLOPES, ROUTES = (1.0, 0.6, 0.3, 0.2), ({0, 1}, {1, 2}, {2, 3})
SLOPE, LENGTH = max(SLOPES), max(map(len, ROUTES))
OVERLAP = max(sum(bool(route & other) for other in ROUTES) for route in ROUTES)
DEAREST = SLOPE * LENGTH
STEP, FLOOR = 1 / (DEAREST * OVERLAP), 0.02


def theorem_4(drivers: int, regulariser: str) -> tuple[float, float]:
    """τ₀ and Δ. A driver's flow is its chances over n, which changes the units of η and Γ."""
    error = 4 * DEAREST / drivers
    step, gamma = (STEP, FLOOR / drivers) if regulariser == "entropy" else (STEP / drivers, 2)
    theta = min(math.sqrt(step * gamma * error * drivers), 1)
    delta = 6 * error + theta * DEAREST * len(ROUTES) * FLOOR
    return DEAREST / 2 / delta, 3 * delta / theta


def descend(lab: Lab, drivers: int, regulariser: Literal["entropy", "euclidean"]) -> list[Row]:
    """A row for each episode: how good the estimates were, and how good the mix that was held."""
    episode, episodes = lab.size((1_000, 300), (500, 100))
    network = resource_game([(0, slope) for slope in SLOPES], ROUTES)
    game = Congestion(network=network, drivers=drivers, seats=1)
    routes, costs, optimum = game.solved.routes, network.costs, game.optimum.total_cost
    agent = MirrorDescent(regulariser=regulariser, episode=episode, floor=FLOOR, step=STEP)
    rows: list[Row] = []
    with lab.match(game, [agent], episode * episodes) as match:
        state = cast(Mixes, match.players[0].learners)
        mix, estimate = (
            each.reshape(drivers, -1)[:, : len(routes)] for each in (state.mix, state.gradient)
        )
        for number in range(1, episodes + 1):
            flows = routes.load(mix.mean(axis=0), len(costs))
            match.advance(episode)
            errors = np.abs(estimate - routes.sums(costs.at(flows))).max(axis=1)
            rows.append(
                {
                    "regulariser": regulariser,
                    "drivers": drivers,
                    "episode": number,
                    "error": errors.max(),
                    "error_bound": 4 * DEAREST / drivers,
                    "share_beyond_bound": 1 - (errors <= 4 * DEAREST / drivers).mean(),
                    "potential": costs.potential(flows),
                    "least_potential": game.equilibrium.beckmann,
                }
            )
        curves = match.log().curves
    # The log's costs cover the last tenth of the match.
    rows[-1] |= {f"{name}_ratio": curves[name][-1] / optimum for name in ("mean_cost", "max_cost")}
    return rows


def run(lab: Lab) -> Outcome:
    data = pd.DataFrame(
        row
        for drivers in lab.size((4, 32, 256), (4, 32))
        for regulariser in ("entropy", "euclidean")
        for row in descend(lab, drivers, regulariser)
    )
    data["excess"] = data["potential"] - data["least_potential"]
    data["ratio"] = data["potential"] / data["least_potential"]
    late = data[data["episode"] > data["episode"].max() / 2]

    claims: list[Claim] = []
    for drivers, group in data.groupby("drivers"):
        claim = at_most(
            f"Lemma 3, n = {drivers}: share of estimates that err by more than 4bm/n",
            group.groupby("regulariser")["share_beyond_bound"].mean().max(),
            1 - LIKELY,
        )
        trivial = group["error_bound"].min() >= DEAREST
        claims.append(claim._replace(holds="vacuous") if trivial else claim)
    most = int(data["drivers"].max())
    for name, group in data[data["drivers"] == most].groupby("regulariser"):
        first, bound = theorem_4(most, str(name))
        claims.append(
            at_most(
                f"Theorem 4, {name}, n = {most}: the potential's excess over its minimum",
                group["excess"][group["episode"] >= first].max(),
                bound,
                DEAREST / 2,
            )
        )
    for column, limit, text in (
        ("ratio", NEAR, "the potential comes near its minimum and stays: greatest ratio"),
        ("mean_cost_ratio", MEAN_COST, "the mean cost over the optimum's"),
        ("max_cost_ratio", MAX_COST, "the maximum cost over the optimum's"),
    ):
        for drivers, group in late.groupby("drivers"):
            claims.append(at_most(f"n = {drivers}: {text}", group[column].max(), limit))
    return Outcome(claims, data, _figures(data))


def _figures(data: pd.DataFrame) -> dict[str, Chart]:
    # Every episode would make a file many times as large.
    runs = data[data["episode"] % 10 == 1].groupby(["drivers", "regulariser"])
    potential = lines(
        [
            *(
                Line(f"{name}, n = {drivers}", group["episode"], group["ratio"] - 1)
                for (drivers, name), group in runs
            ),
            Line("the criterion", [1, data["episode"].max()], NEAR - 1, guide=True),
        ],
        title="The potential under bandit mirror descent",
        reading="Every tenth episode. It should fall below the criterion, and stay there.",
        x="episode",
        y="excess, as a share of the minimum",
        log_y=True,
    )
    errors = lines(
        [
            *mean_lines(data, "drivers", "error", "regulariser"),
            guide("Lemma 3: 4bm/n", data, "drivers", "error_bound"),
        ],
        title="The error of the drivers' estimates",
        reading="The worst driver's error, as a mean and a range over the episodes.",
        x="drivers, n",
        y="error in a route's cost",
        log_x=True,
        log_y=True,
    )
    costs = lines(
        [
            line._replace(name=f"{kind} cost, {line.name}")
            for kind in ("mean", "max")
            for line in mean_lines(data, "drivers", f"{kind}_cost_ratio", "regulariser")
        ],
        title="What trips cost in the end",
        reading="At 1, a trip costs what it does at the optimum, where flow can be split freely.",
        x="drivers, n",
        y="cost over the optimum's",
        log_x=True,
    )
    return {
        "mirror-descent": potential,
        "mirror-descent-error": errors,
        "mirror-descent-cost": costs,
    }
