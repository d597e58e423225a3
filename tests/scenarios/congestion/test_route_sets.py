import dataclasses

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from outbid.scenarios.congestion.costs import Costs
from outbid.scenarios.congestion.network import Routes
from outbid.scenarios.congestion.route_sets import route_sets
from outbid.scenarios.congestion.solver.assignment import equilibrium
from support.small_networks import all_routes, city, listed, network_of, networks, resources_of


def _check_against_enumeration(network, at_least):
    solved = equilibrium(network)
    routes, flows = route_sets(network, solved, at_least)
    link_costs = network.costs.at(solved.link_flows)

    def costs_of(some):
        return sorted(link_costs[list(route)].sum() for route in some)

    for pair, (chosen, every) in enumerate(zip(listed(routes), all_routes(network), strict=True)):
        own = flows[routes.pair == pair]
        used = {route for route, flow in zip(chosen, own, strict=True) if flow}
        assert own.sum() == pytest.approx(network.demand[pair], rel=1e-12)
        assert len(set(chosen)) == len(chosen) == max(len(used), min(at_least, len(every)))
        assert set(chosen) <= set(every)
        next_best = costs_of(set(every) - used)[: len(chosen) - len(used)]
        assert costs_of(set(chosen) - used) == pytest.approx(next_best)
        assert np.all(np.diff(routes.sums(network.costs.at(0))[routes.pair == pair]) > -1e-12)
    assert routes.load(flows, len(link_costs)) == pytest.approx(solved.link_flows, abs=1e-4)


@settings(max_examples=200)
@given(networks(), st.sampled_from([1, 2, 4, 9, 100]))
def test_a_pair_gets_the_routes_in_use_and_then_the_next_cheapest(network, at_least):
    _check_against_enumeration(network, at_least)


@pytest.mark.parametrize("at_least", [4, 30])
def test_two_way_streets_lead_to_no_loops(at_least):
    _check_against_enumeration(city(4, trips=0.3), at_least)


def test_a_pair_with_one_route_beside_a_maze_gets_that_one():
    maze = city(12, trips=1)
    links = [*zip(maze.tails, maze.heads, strict=True), (144, 0), (0, 145)]
    network = network_of(links, Costs.polynomial([[1]] * len(links)), {(144, 145): 1})
    routes, _ = route_sets(network, equilibrium(network), 4)
    assert listed(routes) == [[(len(links) - 2, len(links) - 1)]]


def test_the_order_of_routes_that_tie_does_not_depend_on_which_is_used():
    network = network_of([(0, 1)] * 2, Costs.polynomial([[1], [1]]), {(0, 1): 1})
    for link in 0, 1:
        solved = dataclasses.replace(equilibrium(network), routes=Routes.of([[[link]]]))
        routes, flows = route_sets(network, solved, 2)
        assert listed(routes) == [[(0,), (1,)]]
        assert flows[link] == 1


def test_a_route_with_a_mere_trace_of_flow_is_left_out():
    network = network_of([(0, 1)] * 2, Costs.polynomial([[0, 1], [1 - 1e-8]]), {(0, 1): 1})
    solved = equilibrium(network)
    routes, flows = route_sets(network, solved, 1)
    assert (len(solved.routes), listed(routes)) == (2, [[(0,)]])
    assert flows == pytest.approx([1], rel=1e-14)


def test_a_resource_game_keeps_all_its_routes_in_their_order():
    game = resources_of([[9], [0, 2], [0, 1]], [[[0], [1], [2]]])
    routes, flows = route_sets(game, equilibrium(game), 1)
    assert listed(routes) == [[(0,), (1,), (2,)]]
    assert flows == pytest.approx([0, 1 / 3, 2 / 3])
