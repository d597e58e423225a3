import os
import pickle
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from scipy import optimize

from outbid.scenarios.congestion.costs import Costs
from outbid.scenarios.congestion.network import Routes
from outbid.scenarios.congestion.solver.assignment import equilibrium, system_optimum
from outbid.scenarios.congestion.solver.cheapest import cheapest, relative_gap
from support import golden
from support.small_networks import all_routes, city, listed, network_of, networks, resources_of

SOLVERS = pytest.mark.parametrize("solve", [equilibrium, system_optimum])


@pytest.mark.parametrize("case", golden.cases("wardrop"), ids=lambda case: case["game"])
def test_the_classic_games_have_their_known_solutions(case):
    game = resources_of(case["edges"], [case["paths"]])
    selfish, best = equilibrium(game), system_optimum(game)
    assert selfish.route_flows == pytest.approx(case["wardrop_flow"], abs=1e-5)
    assert selfish.total_cost == pytest.approx(case["wardrop_cost"], abs=1e-5)
    assert selfish.beckmann == pytest.approx(case["phi_min"], abs=1e-5)
    assert best.route_flows == pytest.approx(case["optimal_flow"], abs=1e-5)
    assert best.total_cost == pytest.approx(case["optimal_cost"], abs=1e-5)
    assert selfish.total_cost / best.total_cost == pytest.approx(case["price_of_anarchy"], abs=1e-5)


def test_braess_own_example_costs_92_a_trip():
    costs = Costs.polynomial([[0, 10], [50, 1], [50, 1], [10, 1], [0, 10]])
    network = network_of([(0, 2), (0, 3), (2, 1), (2, 3), (3, 1)], costs, {(0, 1): 6})
    assert equilibrium(network).link_flows == pytest.approx([4, 2, 2, 2, 4])
    assert equilibrium(network).total_cost == pytest.approx(6 * 92)
    assert system_optimum(network).total_cost == pytest.approx(6 * 83)


def _least_by_slsqp(network, integrate):
    """The least Beckmann objective, or total cost, over all loop-free routes."""
    routes, costs = Routes.of(all_routes(network)), network.costs
    uses = np.array([np.isin(range(len(costs)), routes[at]) for at in range(len(routes))], float)
    member = (routes.pair == np.arange(len(network.demand))[:, None]).astype(float)
    power = costs.power[:, 0]

    def objective(flows):
        load = np.maximum(flows @ uses, 0)
        delay = costs.coefficient[:, 0] * (load / costs.capacity) ** power
        delay = delay / (power + 1) if integrate else delay
        return load @ (costs.constant + delay), uses @ (costs.constant + delay * (power + 1))

    flows = (network.demand / member.sum(axis=1))[routes.pair]
    for _ in range(3):
        scale = 1 + objective(flows)[0]
        flows = optimize.minimize(
            lambda flows, scale=scale: tuple(each / scale for each in objective(flows)),
            flows,
            jac=True,
            method="SLSQP",
            bounds=optimize.Bounds(0),
            constraints=optimize.LinearConstraint(member, network.demand, network.demand),
            options={"ftol": 1e-14, "maxiter": 500},
        ).x
    return objective(flows)[0]


@given(networks())
def test_an_independent_optimiser_finds_the_same_objectives(network):
    beckmann, total = _least_by_slsqp(network, True), _least_by_slsqp(network, False)
    assert equilibrium(network).beckmann == pytest.approx(beckmann, rel=1e-6, abs=1e-8)
    assert system_optimum(network).total_cost == pytest.approx(total, rel=1e-6, abs=1e-8)


@settings(max_examples=200)
@given(networks(b=(0, 4e-71, 0.15, 1, 1e9), powers=(0, 0.1, 0.5, 1, 4, 16.83)))
def test_extreme_costs_are_solved_on_real_routes_that_carry_all_the_demand(network):
    every = all_routes(network)
    for solve, costs in (equilibrium, network.costs), (system_optimum, network.costs.marginal()):
        solved = solve(network)
        for used, possible in zip(listed(solved.routes), every, strict=True):
            assert len(set(used)) == len(used)
            assert set(used) <= set(possible)
        assert solved.route_flows.min() > 0
        carried = np.bincount(solved.routes.pair, solved.route_flows)
        assert carried == pytest.approx(network.demand, rel=1e-12)
        assert solved.link_flows == pytest.approx(
            solved.routes.load(solved.route_flows, len(costs))
        )
        link_costs = costs.at(solved.link_flows)
        least = [min(link_costs[list(route)].sum() for route in pair) for pair in every]
        assert cheapest(network, link_costs) == pytest.approx(least, rel=1e-12)
        assert network.demand @ least == pytest.approx(link_costs @ solved.link_flows, rel=1.1e-10)


def test_a_power_near_zero_gets_the_tiny_flow_that_it_calls_for():
    costs = Costs.bpr([1, 1, 1], 1, [1e-3, 2e-3, 1], [1, 1, 0.1])
    solved = equilibrium(network_of([(0, 1)] * 3, costs, {(0, 1): 3}))
    assert solved.relative_gap <= 1e-10
    assert solved.link_flows[:2] == pytest.approx([2, 1], rel=1e-5)
    assert 0 < solved.link_flows[2] < 1e-20


@SOLVERS
@pytest.mark.parametrize("seed", [175, 282, 1110])
def test_one_pairs_shift_does_not_hide_a_saving_from_the_next(solve, seed):
    # On these rings with chords, a sweep meets far less excess than the gap shows.
    random = np.random.default_rng(seed)
    nodes, chords = random.integers(2, 14), random.integers(1, 40)
    links = [(node, (node + 1) % nodes) for node in range(nodes)]
    links += zip(*(random.integers(nodes, size=chords) for _ in range(2)), strict=True)
    pairs = np.argwhere(~np.eye(nodes, dtype=bool) & (random.random((nodes, nodes)) < 0.4))
    b = [0, 4e-71, 0.15, 1, 1e9] if seed % 2 else [0, 0.15, 1]
    columns = [0, 1e-8, 1, 2, 3.7], [1, 10, 100], b, [0, 0.1, 0.5, 1, 4, 4.5, 17]
    costs = Costs.bpr(*(random.choice(column, len(links)) for column in columns))
    trips = {tuple(pair): random.lognormal(1, 2) for pair in pairs}
    assert solve(network_of(links, costs, trips)).relative_gap <= 1e-10


@SOLVERS
def test_a_jammed_city_reaches_the_default_gap(solve):
    assert solve(city(8, trips=0.1)).relative_gap <= 1e-10


def test_no_route_passes_through_a_zone():
    links, costs = [(0, 1), (1, 2), (0, 2)], Costs.polynomial([[1], [1], [9]])
    network = network_of(links, costs, {(0, 1): 1, (0, 2): 2, (1, 2): 4}, zones=[0, 1, 2])
    assert equilibrium(network).link_flows.tolist() == [1, 4, 2]


@SOLVERS
def test_a_network_that_costs_nothing_has_no_gap(solve):
    network = network_of([(0, 1), (1, 0), (1, 2)], Costs.polynomial([[0]] * 3), {(0, 2): 5})
    solved = solve(network)
    assert solved.link_flows.tolist() == [5, 0, 5]
    assert solved.relative_gap == solved.total_cost == relative_gap(network, solved.link_flows) == 0


def test_the_relative_gap_is_the_share_of_the_cost_that_cheapest_routes_would_save():
    solved = network_of([(0, 1)] * 2, Costs.polynomial([[1], [0, 1]]), {(0, 1): 1})
    for pigou in solved, resources_of([[1], [0, 1]], [[[0], [1]]]):
        assert relative_gap(pigou, np.array([0.5, 0.5])) == pytest.approx(1 / 3)


def test_pairs_of_a_resource_game_keep_to_their_own_routes():
    game = resources_of([[0, 1], [0, 1], [0, 1], [0]], [[[0], [1]], [[1, 3], [2]]])
    assert equilibrium(game).route_flows == pytest.approx([2 / 3, 1 / 3, 1 / 3, 2 / 3])


@pytest.mark.parametrize("gap", [1e-2, 1e-6, -1])
def test_the_gap_that_was_reached_is_reported_even_if_the_goal_was_out_of_reach(gap):
    network = city(4, trips=0.3)
    solved = equilibrium(network, gap)
    assert solved.relative_gap == relative_gap(network, solved.link_flows) <= max(gap, 1e-13)


def test_a_solution_is_the_same_each_time_and_after_pickling():
    first = equilibrium(city(4, trips=0.3))
    second = pickle.loads(pickle.dumps(equilibrium(city(4, trips=0.3))))
    assert listed(first.routes) == listed(second.routes)
    assert first.route_flows.tolist() == second.route_flows.tolist()


@pytest.mark.skipif("OUTBID_TNTP" not in os.environ, reason="OUTBID_TNTP names no folder")
@pytest.mark.parametrize(
    ("name", "beckmann", "total_cost"),
    [
        ("SiouxFalls", 4231335.28710744, 7480225.34492112),
        ("Anaheim", 1286032.17109603, 1419913.85105939),
        ("Winnipeg", 827911.494629965, 925828.073681671),
    ],
)
def test_real_networks_have_their_published_objectives(name, beckmann, total_cost):
    from outbid.scenarios.congestion.readers import read_network

    stem = Path(os.environ["OUTBID_TNTP"], name, name)
    solved = equilibrium(read_network(f"{stem}_net.tntp", f"{stem}_trips.tntp"))
    assert solved.relative_gap <= 1e-10
    assert solved.beckmann == pytest.approx(beckmann, rel=1e-8)
    assert solved.total_cost == pytest.approx(total_cost, rel=1e-8)
