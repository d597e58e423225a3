"""Feedback by link, and drivers that stray, against plain Python."""

import itertools

import numpy as np
import pytest
from scipy import stats

from outbid import entrant
from outbid.agents import ELP, Fixed
from outbid.scenarios import Congestion
from outbid.scenarios.congestion import Costs
from outbid.tournament.congestion_match import CongestionMatch
from support.plain_traffic import PlainTraffic
from support.small_networks import network_of


def corridor(trips, stages=2, **settings):
    """Each stage has three parallel links, so the routes overlap."""
    links = [(stage, stage + 1) for stage in range(stages) for _ in range(3)]
    free = np.random.default_rng(1).uniform(1, 3, len(links))
    network = network_of(links, Costs.bpr(free, 2, 0.5, 2), {(0, stages): trips})
    return Congestion(network=network, routes=3**stages, **{"drivers": trips} | settings)


def taken(match):
    return [route for player in match.players for route in player.fleet.taken.tolist()]


@pytest.mark.parametrize("spite", [0, 0.4])
@pytest.mark.parametrize("noise", [0, 0.3])
@pytest.mark.parametrize("feedback", ["bandit", "links", "full"])
def test_a_drivers_estimates_are_unbiased(feedback, noise, spite):
    """The same match is played with each of the driver's routes in its last round."""
    game, chances = corridor(2, feedback=feedback, noise=noise), np.arange(1, 10) / 45
    estimates = []
    for route in range(9):
        match = CongestionMatch(game, [ELP(spite=spite), Fixed(strategy="shortest")], 300)
        me = match.players[0]
        match.advance(4)
        state, me.hooks.on_choose = me.learners, 0
        state.probability[:9], state.losses[:], state.baseline[0] = chances, 0, 0.3
        for _ in range(200):
            me.fleet.chosen[0], state.losses[:] = route, 0
            segments = match._traffic.all_drivers[0].segments
            recalled = segments.recalled.copy()
            if taken(match.advance(1)) == [route, 0]:
                break
            segments.recalled[:] = recalled
        estimates.append(0.3 - state.losses[:9].copy())
    losses = np.array(PlainTraffic(match).losses([0, 0], 0))
    excess = losses / game.solved.reward_scales[0] - (1 - spite)
    rewards = 0.5 - 0.5 * excess / (1 if feedback == "links" else 1 + abs(excess))
    assert ((1 - noise) * chances + noise / 9) @ estimates == pytest.approx(rewards)


def early_regrets(agent, feedback):
    game = corridor(4, 3, feedback=feedback, drivers=40)
    matches = (CongestionMatch(game, [agent], 300, repetition=n) for n in range(3))
    return np.array([match.advance().log().seats["regret"][0] for match in matches])


@pytest.mark.parametrize("agent", ["elp", "mirror-descent"])
def test_link_feedback_speeds_early_learning_on_overlapping_routes(agent):
    assert early_regrets(agent, "links").max() < early_regrets(agent, "bandit").min()


@pytest.mark.parametrize("agent", ["elp", "mirror-descent"])
def test_link_feedback_is_nearer_to_full_than_to_bandit_feedback(agent):
    bandit, links, full = (early_regrets(agent, f).mean() for f in ("bandit", "links", "full"))
    assert abs(links - full) < bandit - links


@pytest.mark.parametrize("feedback", ["bandit", "links"])
def test_python_drivers_see_the_links_that_they_drove(feedback):
    seen = {}

    def route(view):
        seen["function"] = dict(view.link_costs), view.history[-1:], view.links
        return int(view.rng.integers(view.routes))

    class Driver:
        def __init__(self, seat):
            self.seat = seat

        def choose(self):
            return int(self.seat.rng.integers(self.seat.arms))

        def learn(self, feedback):
            seen["class"] = dict(feedback.link_costs), feedback.arm

    match = CongestionMatch(corridor(2, feedback=feedback, noise=0.3), [route, Driver], 40)
    plain, before = PlainTraffic(match), ({}, [])
    routes = plain.drivers[0].routes
    for _ in range(40):
        profile = taken(match.advance(1))
        prices = list(itertools.starmap(plain.link_cost, enumerate(plain.flows(profile))))
        shown = [{at: prices[at] for at in routes[r] if feedback == "links"} for r in profile]
        assert seen["class"] == (pytest.approx(shown[1]), profile[1])
        assert seen["function"] == (pytest.approx(before[0]), before[1], tuple(routes))
        before = shown[0], [(profile[0], pytest.approx(plain.trip_costs(profile)[0]))]


def test_a_driver_strays_onto_any_of_its_routes_and_pays_for_that_one():
    shortest = Fixed(name="shortest", strategy="shortest")
    match = CongestionMatch(corridor(4, noise=0.3), [lambda view: 2, "oneill"], 500)
    plain, profiles = PlainTraffic(match), [taken(match.advance(1)) for _ in range(500)]
    seen = np.bincount(np.array(profiles)[:, :2].ravel())
    assert stats.chisquare(seen, 1_000 * (0.3 / 9 + 0.7 * np.eye(9)[2])).pvalue > 0.001
    costs = np.mean([plain.trip_costs(profile) for profile in profiles], axis=0)
    assert -match.payoffs() == pytest.approx(plain.per_trip(costs))
    # An agent with one route has nowhere to stray to.
    calm, noisy = (CongestionMatch(corridor(4, noise=n), [shortest], 20) for n in (0, 1))
    assert noisy.advance().payoffs() == calm.advance().payoffs()


@pytest.mark.parametrize("variant", [{"feedback": "links"}, {"noise": 0.2}], ids=str)
def test_neither_stepping_nor_the_order_of_seats_changes_a_match(variant):
    game = corridor(8, **variant)
    line_up = ["threshold-elp", entrant("mirror-descent", episode=5), "q-learning", "malicious"]
    whole, stepped = (CongestionMatch(game, line_up, 50) for _ in range(2))
    log = whole.advance().log()
    while stepped.running:
        stepped.step()
    np.testing.assert_equal(tuple(stepped.log()), tuple(log))
    turned = CongestionMatch(game, line_up[::-1], 50).advance().log()
    np.testing.assert_equal({name: each[::-1] for name, each in turned.seats.items()}, log.seats)
    np.testing.assert_equal(turned.curves, log.curves)
