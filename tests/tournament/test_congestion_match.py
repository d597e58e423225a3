import itertools

import numpy as np
import pytest
from hypothesis import given, settings
from scipy.integrate import quad

from outbid import InputError, entrant
from outbid.agents import registry
from outbid.scenarios import Congestion
from outbid.scenarios.congestion import Costs, resource_game
from outbid.tournament.congestion_match import CongestionMatch
from support.plain_traffic import PlainTraffic, profile_of
from support.small_networks import all_routes, network_of, networks

DRIVERS = [
    entrant(n, **({"strategy": "shortest"} if n == "fixed" else {})) for n in registry.DRIVERS
]
MIXED = [entrant("random", spite=0.3), "threshold-elp", entrant("malicious", spite=-0.7)]


def close(value):
    return pytest.approx(value, rel=1e-6, abs=1e-7)


def many_routes(first, second):
    """Two pairs that share links, one of them with twelve routes."""
    links = [(0, 1)] * 3 + [(1, 2)] * 4
    costs = Costs.bpr([1, 2, 1.5, 1, 3, 2, 1.2], 2, 0.5, [1, 2, 4, 1, 0.5, 3, 2])
    return network_of(links, costs, {(0, 2): first, (1, 2): second})


def check_against_brute_force(game, line_up, rounds=30):
    match = CongestionMatch(game, line_up, rounds)
    plain, network = PlainTraffic(match), game.solved.network
    profiles, everyone = [], range(len(plain.drivers))
    for _ in range(rounds):
        profiles.append(profile_of(match.advance(1)))
        assert match.flows == close(plain.flows(profiles[-1]))
    log, recent = match.log(), slice(-(rounds // 10), None)
    costs = np.array([plain.trip_costs(profile) for profile in profiles])
    losses = [np.array([plain.losses(profile, me) for profile in profiles]) for me in everyone]
    taken = [losses[me][range(rounds), [each[me] for each in profiles]] for me in everyone]
    gains = [taken[me][:, None] - losses[me] for me in everyone]
    assert -log.seats["payoff"] == close(plain.per_trip(costs.mean(axis=0)))
    assert -log.seats["utility"] == close(plain.per_trip(np.mean(taken, axis=1)))
    assert log.seats["regret"] == close(plain.per_trip([g.mean(axis=0).max() for g in gains]))
    paid = np.array([plain.per_trip(each) for each in costs])
    cheapest = paid <= paid.min(axis=1, keepdims=True) * (1 + 1e-12)
    assert log.seats["wins"] == close((cheapest & (cheapest.sum(axis=1) == 1)[:, None]).mean(0))

    last = {name: curve[-1] for name, curve in log.curves.items()}
    flows = np.mean([plain.flows(profile) for profile in profiles[recent]], axis=0)
    prices = np.array(list(itertools.starmap(plain.link_cost, enumerate(flows))))
    least = [min(prices[list(route)].sum() for route in routes) for routes in all_routes(network)]
    areas = [quad(lambda x, at=at: plain.link_cost(at, x), 0, f)[0] for at, f in enumerate(flows)]
    assert log.details["flows"] == close(flows)
    assert last["relative_gap"] * (prices @ flows) == close(prices @ flows - network.demand @ least)
    assert last["potential"] == close(sum(areas))
    assert last["mean_cost"] == close(paid[recent].mean())
    assert last["max_cost"] == close(costs[recent].max(axis=1).mean())
    if last["estimated"]:
        best = [each[recent].mean(axis=0).max() for each in gains]
        assert np.isnan(last["worst_gap"])
    else:
        best = plain.gains(profiles[recent])
        assert last["worst_gap"] == close(max(0, *best))
    assert last["nash_gap"] == close(max(0, np.mean(plain.per_trip(best))))
    return last


@settings(max_examples=15)
@given(networks())
def test_a_match_on_any_network_logs_what_brute_force_finds(network):
    check_against_brute_force(Congestion(network=network, drivers=4), MIXED[:2], rounds=20)


@pytest.mark.parametrize("feedback", ["bandit", "full"])
@pytest.mark.parametrize(("trips", "estimated"), [((3, 3), False), ((4.3, 1.1), True)])
def test_the_nash_gap_is_exact_only_if_all_drivers_weigh_the_same(trips, estimated, feedback):
    game = Congestion(network=many_routes(*trips), drivers=6, routes=12, feedback=feedback)
    last = check_against_brute_force(game, MIXED)
    assert last["estimated"] == estimated
    assert last["nash_gap"] > 0


@pytest.mark.parametrize(("drivers", "estimated"), [(256, False), (257, True)])
def test_the_nash_gap_is_exact_for_up_to_256_drivers(drivers, estimated):
    match = CongestionMatch(Congestion(network="pigou", drivers=drivers), ["elp"], 10)
    assert set(match.advance().log().curves["estimated"]) == {estimated}


@pytest.mark.parametrize("feedback", ["bandit", "full"])
def test_a_driver_sees_its_own_loss_or_with_full_feedback_every_routes(feedback):
    seen = []

    class Watcher:
        def __init__(self, seat):
            self.seat = seat

        def choose(self):
            return self.seat.rng.integers(self.seat.arms)

        def learn(self, feedback):
            seen.append(feedback)

    game = Congestion(network=many_routes(4.3, 1.1), drivers=6, routes=12, feedback=feedback)
    with CongestionMatch(game, [entrant(Watcher, spite=0.4), "elp"], 10) as match:
        plain, scales = PlainTraffic(match), game.solved.reward_scales[match.players[0].arms.pair]
        for _ in range(10):
            seen.clear()
            profile = profile_of(match.advance(1))
            assert len(seen) == 4
            for me, told in enumerate(seen):
                losses = dict(enumerate(plain.losses(profile, me)))
                losses = losses if feedback == "full" else {told.arm: losses[told.arm]}
                excess = {arm: loss / scales[me] - 0.6 for arm, loss in losses.items()}
                rewards = {arm: (1 - x / (1 + abs(x))) / 2 for arm, x in excess.items()}
                assert dict(told.losses) == close(losses)
                assert {told.arm: told.reward, **told.revealed} == close(rewards)
                assert -told.payoff == close(plain.trip_costs(profile)[me])


@pytest.mark.parametrize("seats", [1, 3, 7])
@pytest.mark.parametrize("drivers", [None, 1, 50, 1001])
def test_no_demand_is_lost(drivers, seats):
    game = Congestion(network=many_routes(40.7, 0.003), drivers=drivers)
    flows = CongestionMatch(game, DRIVERS[:seats], 3).advance().flows
    assert [flows[:3].sum(), flows[3:].sum()] == pytest.approx([40.7, 40.703], rel=1e-12)


def test_seats_that_pay_the_same_win_nothing():
    network = resource_game([[0.1], [0.1], [0.1]], [[0], [1], [2]], 0.7)
    match = CongestionMatch(Congestion(network=network, drivers=22), ["random", "random"], 200)
    assert match.advance().log().seats["wins"].tolist() == [0, 0]


@pytest.mark.parametrize("feedback", ["bandit", "full"])
@pytest.mark.parametrize("agent", DRIVERS, ids=lambda each: each.name)
def test_stepping_and_advancing_agree_exactly(agent, feedback):
    game = Congestion(network="grid(3)", drivers=60, feedback=feedback)
    stepped, advanced = (CongestionMatch(game, [agent, "mirror-descent"], 45) for _ in range(2))
    for _ in range(45):
        stepped.step()
    np.testing.assert_equal(stepped.log(), advanced.advance().log())
    assert stepped.datacollector.get_model_vars_dataframe()["round"].tolist() == [*range(1, 46)]


@pytest.mark.parametrize("network", ["grid(3)", "braess"])
def test_the_order_of_the_seats_changes_nothing(network):
    game = Congestion(network=network, drivers=200)
    forward, backward = (CongestionMatch(game, DRIVERS[::way], 60).advance() for way in (1, -1))
    np.testing.assert_equal(forward.log().curves, backward.log().curves)
    for name, values in forward.log().seats.items():
        assert values.tolist() == backward.log().seats[name][::-1].tolist()


def test_a_match_needs_an_entrant():
    with pytest.raises(InputError, match="needs an entrant"):
        CongestionMatch(Congestion(network="pigou"), [])


@pytest.mark.parametrize("drivers", [10_000, 100_000])
def test_a_policy_that_never_changes_has_a_flat_nash_gap_whatever_the_drivers(drivers):
    # Everyone is sent by the paradox's route, which costs 80. Three in a hundred stray, two of them
    # onto a route that costs 85, and the lighter load saves everyone 0.4 on each busy link.
    game = Congestion(network="braess", drivers=drivers, noise=0.03)
    gaps = CongestionMatch(game, ["oneill"], 1_000).advance().log().curves["nash_gap"]
    assert gaps[3:] == pytest.approx(0.02 * 5.4, rel=0.15)


def test_the_estimated_nash_gap_agrees_with_the_exact_one(monkeypatch):
    def gap():
        match = CongestionMatch(
            Congestion(network="braess", drivers=20), ["random", "exp3"], 50_000
        )
        curves = match.advance().log().curves
        return curves["nash_gap"][-1], curves["estimated"][-1]

    exact, _ = gap()
    monkeypatch.setattr("outbid.tournament.congestion_match._EXACT_DRIVERS", 0)
    assert gap() == (pytest.approx(exact, rel=0.02), True)
