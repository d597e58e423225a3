"""What a policy sees. `observe` gives it the same in a tournament as it saw in training."""

from typing import Any

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray

from ..agents.plugins.views import RouteView, View
from ..scenarios import Congestion, DollarAuction, InputError

Bidding = dict[str, NDArray[Any]]

ROUND, TAKEN = 0, 1
"""Where a driver's round and its flag for each route begin. Its losses and link costs follow."""


def bidding(
    top: int,
    mine: int,
    theirs: int,
    started: bool,
    budget: int,
    played: int,
    purse: int,
    before: tuple[int, int],
) -> Bidding:
    """A bidder's observation. `top` is the highest action, and `budget` the most it can bid now."""
    mask = np.zeros(top + 1, np.int8)
    mask[0] = mask[theirs + 1 : budget + 1] = 1
    numbers = np.array((mine, theirs, started, budget, played, purse, *before), np.int64)
    return {"observation": numbers, "action_mask": mask}


def bidding_space(game: DollarAuction, rounds: int) -> spaces.Dict:
    top = game.budget
    highest = np.array([top, top, 1, top, rounds, game.most_funds(rounds) or 1, top, top])
    numbers = spaces.Box(0, highest, dtype=np.int64)
    return spaces.Dict(observation=numbers, action_mask=spaces.Box(0, 1, (top + 1,), np.int8))


def driving_sizes(game: Congestion) -> tuple[int, int]:
    """The most routes that a driver has, and the most link costs that it is shown."""
    solved = game.solved
    if "observed" not in solved.shared:
        routes = solved.routes
        most = int(np.diff(routes.pair_bounds).max())
        driven = (np.diff(each.solved.routes.route_bounds).max() for each in solved.periods)
        solved.shared["observed"] = most, int(max(driven))
    most, longest = solved.shared["observed"]
    return most, longest * (game.feedback == "links")


def driving_space(game: Congestion, rounds: int, *drivers: int) -> spaces.Box:
    """That of one driver or, given their number, of a row for each."""
    (routes, links), most = driving_sizes(game), np.finfo(np.float32).max
    runs, shape = [1, routes, routes, links], (*drivers, 1 + 2 * routes + links)
    low, high = (
        np.broadcast_to(np.array(bounds, np.float32).repeat(runs), shape)
        for bounds in ([0, 0, -most, 0], [rounds, 1, most, most])
    )
    return spaces.Box(low, high)


def observe(view: View | RouteView, game: DollarAuction | Congestion) -> Any:
    """The observation that an environment of this game would give in place of an agent's view."""
    if isinstance(view, View) and isinstance(game, DollarAuction):
        purse = view.purse
        budget = view.budget if purse is None else min(view.budget, purse)
        before = view.history[-1][:2] if view.round else (0, 0)
        return bidding(
            game.budget,
            view.mine,
            view.theirs,
            view.started,
            budget,
            view.round,
            purse or 0,
            before,
        )
    if not (isinstance(view, RouteView) and isinstance(game, Congestion)):
        raise InputError("observe takes the view of bid(view) or route(view), and then its game")
    routes, links = driving_sizes(game)
    seen = np.zeros(1 + 2 * routes + links, np.float32)
    if view.round:
        taken = view.history[-1].route
        seen[ROUND], seen[TAKEN + taken] = view.round, 1
        for route in view.costs if game.feedback == "full" else [taken]:
            seen[TAKEN + routes + route] = view.costs[route]
        for place, cost in enumerate(view.link_costs.values() if links else (), TAKEN + 2 * routes):
            seen[place] = cost
    return seen
