import dataclasses

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import outbid
from outbid.scenarios import Congestion
from outbid.scenarios.congestion.costs import Costs
from outbid.scenarios.congestion.network import Routes
from outbid.scenarios.congestion.route_sets import equilibrium_routes, free_flow_routes
from outbid.scenarios.congestion.solver.assignment import equilibrium
from outbid.tournament import CongestionMatch
from support.small_networks import all_routes, city, listed, network_of, networks, resources_of


def _check_against_enumeration(network, at_least):
    solved = equilibrium(network)
    routes, flows = equilibrium_routes(network, solved, at_least)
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
    routes, _ = equilibrium_routes(network, equilibrium(network), 4)
    assert listed(routes) == [[(len(links) - 2, len(links) - 1)]]


def test_the_order_of_routes_that_tie_does_not_depend_on_which_is_used():
    network = network_of([(0, 1)] * 2, Costs.polynomial([[1], [1]]), {(0, 1): 1})
    for link in 0, 1:
        solved = dataclasses.replace(equilibrium(network), routes=Routes.of([[[link]]]))
        routes, flows = equilibrium_routes(network, solved, 2)
        assert listed(routes) == [[(0,), (1,)]]
        assert flows[link] == 1


def test_a_route_with_a_mere_trace_of_flow_is_left_out():
    network = network_of([(0, 1)] * 2, Costs.polynomial([[0, 1], [1 - 1e-8]]), {(0, 1): 1})
    solved = equilibrium(network)
    routes, flows = equilibrium_routes(network, solved, 1)
    assert (len(solved.routes), listed(routes)) == (2, [[(0,)]])
    assert flows == pytest.approx([1], rel=1e-14)


@pytest.mark.parametrize("rule", ["diverse", "shortest", "equilibrium"])
def test_a_resource_game_keeps_all_its_routes_in_their_order(rule):
    game = resources_of([[9], [0, 2], [0, 1]], [[[0], [1], [2]]])
    solved = Congestion(network=game, routes=1, route_set=rule).solved
    assert listed(solved.routes) == [[(0,), (1,), (2,)]]
    assert solved.equilibrium_flows == pytest.approx([0, 1 / 3, 2 / 3])


@settings(max_examples=200)
@given(networks(), st.sampled_from([1, 2, 4, 9]), st.booleans())
def test_free_flow_routes_are_distinct_and_begin_with_the_shortest(network, count, diverse):
    empty, routes = network.costs.at(0), free_flow_routes(network, count, diverse)
    for chosen, every in zip(listed(routes), all_routes(network), strict=True):
        assert len(set(chosen)) == len(chosen) == min(count, len(every))
        assert set(chosen) <= set(every)
        costs, least = ([empty[list(route)].sum() for route in some] for some in (chosen, every))
        exact = 1 if diverse else count
        assert costs[:exact] == pytest.approx(sorted(least)[:exact])


def test_link_penalty_prefers_another_road_to_a_variant_of_the_first():
    links, costs = [(0, 1), (1, 2), (1, 2), (0, 2)], Costs.polynomial([[10], [1], [1.1], [12]])
    network = network_of(links, costs, {(0, 2): 1})
    assert listed(free_flow_routes(network, 2, diverse=True)) == [[(0, 1), (3,)]]
    assert listed(free_flow_routes(network, 2, diverse=False)) == [[(0, 1), (0, 2)]]


def test_learners_play_without_the_solver(monkeypatch):
    monkeypatch.delattr("outbid.scenarios.congestion.solver.assignment._solve")
    match = CongestionMatch(Congestion(network="grid(3)"), ["elp", "mirror-descent"], 50)
    assert (match.advance().payoffs() < 0).all()


def test_the_board_gives_the_gap_that_the_routes_leave_and_who_is_told():
    # With only the free road, everyone pays 1 + 2 there and would pay 2 on the other.
    network = network_of([(0, 1)] * 2, Costs.polynomial([[1, 0.2], [2]]), {(0, 1): 10})
    game = Congestion(network=network, routes=1)
    results = outbid.Tournament(game, ["oneill", "random"], rounds=10, repetitions=1).run(workers=1)
    assert results.setup.facts["route_set_gap"] == pytest.approx(1 / 3)
    notes = " ".join(outbid.Leaderboard(results).notes)
    assert "leave a relative gap of 33.333%" in notes
    assert "Told the equilibrium, which the others must learn: oneill." in notes


@pytest.fixture
def with_routes(tmp_path):
    def game(text):
        (tmp_path / "routes.csv").write_text(text)
        network = network_of(
            [(0, 1), (1, 2), (0, 2)], Costs.polynomial([[1], [1], [1]]), {(0, 2): 4}
        )
        return Congestion(network=network, route_set=tmp_path / "routes.csv")

    return game


@pytest.mark.parametrize("mark", [" > ", "->", "→", ";", "-", " ", ", "])
def test_a_file_lists_the_routes(with_routes, mark):
    rows = [f'"{mark.join(route)}"' for route in ("012", "02", "012", "01")]
    game = with_routes("\n".join(["Node Sequence", *rows]))
    assert listed(game.solved.routes) == [[(2,), (0, 1)]]
    assert game.identity() != with_routes("nodes\n0 2").identity()
    assert len(game.changed(drivers=2).solved.routes) == 2


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("0 1", "no route from '0' to '2'"),
        ("0 7 2", "line 2: no link leads from '0' to '7'"),
        ("0 1 0 2", "line 2: .* each once"),
    ],
)
def test_a_faulty_file_of_routes_is_refused(with_routes, row, cause):
    with pytest.raises(outbid.InputError, match=cause):
        with_routes(f"nodes\n{row}")
