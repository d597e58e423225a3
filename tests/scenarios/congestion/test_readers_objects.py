import networkx as nx
import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from outbid.scenarios import InputError
from outbid.scenarios.congestion import equilibrium, read_network, resource_game
from outbid.scenarios.congestion.readers.reach import reachable


def line(kind=nx.DiGraph):
    graph = kind()
    graph.add_edge(1, 2, constant=1.0, slope=2.0)
    graph.add_edge(2, 3, constant=3.0, slope=0.5)
    return graph


@pytest.mark.parametrize(("name", "cost"), [("pigou", 1), ("braess", 80), ("braess-closed", 65)])
def test_the_classic_networks_have_their_known_costs(name, cost):
    network = read_network(name)
    assert equilibrium(network).total_cost / network.demand.sum() == pytest.approx(cost, rel=1e-4)


def test_a_grid_is_set_by_its_size_and_seed():
    plain, zero, three = map(read_network, ["grid(8)", "Grid(8, 0)", "grid(8,3)"])
    assert (len(plain.nodes), len(plain.tails)) == (64, 4 * 8 * 7)
    assert plain.digest == zero.digest != three.digest
    assert read_network("grid").digest == read_network("grid(5)").digest


@pytest.mark.parametrize(
    ("kind", "links"), [(nx.DiGraph, 2), (nx.MultiDiGraph, 3), (nx.Graph, 4), (nx.MultiGraph, 6)]
)
def test_every_kind_of_graph_reads_as_its_graphml_does(kind, links, tmp_path):
    graph = line(kind)
    graph.add_edge(2, 3, constant=9.0, slope=0.0)
    nx.write_graphml(graph, tmp_path / "a.graphml")
    network = read_network(graph, {(1, 3): 5})
    assert len(network.tails) == links
    assert read_network(tmp_path / "a.graphml", {(1, 3): 5}).digest == network.digest


def test_a_fault_in_graphml_is_named_with_its_line(tmp_path):
    text = "\n".join(nx.generate_graphml(line())).replace(">0.5<", ">-0.5<")
    (tmp_path / "a.graphml").write_text(text)
    number = text[: text.index('<edge source="2"')].count("\n") + 1
    with pytest.raises(InputError, match=f"a.graphml, line {number}: slope is negative"):
        read_network(tmp_path / "a.graphml", {(1, 3): 5})


def test_a_dataframe_reads_as_a_mapping_does():
    frame = pd.DataFrame({"Origin": [1.0, 2.0], "Destination": [3, 3], "Demand": [5, 2]})
    expected = read_network(line(), {(2, 3): 2, (1, 3): 5})
    assert read_network(line(), frame).digest == expected.digest
    frame["Demand"] = pd.array([5, None], "Int64")
    with pytest.raises(InputError, match="row 1: the demand is missing"):
        read_network(line(), frame)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["breass"], "did you mean 'braess'"),
        (["grid(1)"], "size from 2 to 100"),
        (["absent.csv"], "absent.csv: can't read it"),
        ([line()], "give a demand"),
        ([line(), {(3, 1): 1}], r"pair \(3, 1\): no route"),
        ([line(), {(1, 3): 1}, 2.0], "toll, but no link has one"),
        ([nx.path_graph(2), {(0, 1): 1}], "edge from 0 to 1: the cost is missing"),
    ],
)
def test_a_fault_is_named(arguments, message):
    with pytest.raises(InputError, match=message):
        read_network(*arguments)


def test_resources_keep_their_routes_and_costs():
    game = resource_game({"a": [1], "b": [0, 0, 2]}, [[["a"], ["b"]], [["b", "a"]]], [1, 4])
    assert game.allowed.sums(game.costs.at(3)).tolist() == [1, 18, 19]
    assert (game.allowed.pair.tolist(), game.demand.tolist()) == ([0, 0, 1], [1, 4])


@pytest.mark.parametrize(
    ("costs", "routes", "message"),
    [
        ([[1]], [[0], [1]], "route 1: unknown resource 1"),
        ([[1]], [[0, 0]], "route 0: it has a resource twice"),
        ([[1, -1]], [[0]], "resource 0: .*fall with load"),
    ],
)
def test_a_fault_in_resources_is_named(costs, routes, message):
    with pytest.raises(InputError, match=message):
        resource_game(costs, routes)


@settings(derandomize=True, deadline=None, max_examples=60)
@given(st.lists(st.tuples(*[st.integers(0, 5)] * 2), min_size=1, max_size=14), st.integers(0, 6))
def test_pairs_have_a_route_just_where_networkx_finds_one(edges, first_through):
    graph = nx.DiGraph(edges)
    graph.add_nodes_from(range(6))
    pairs = [(a, b) for a in range(6) for b in range(6) if a != b]
    expected = [nx.has_path(graph.subgraph([*p, *range(first_through, 6)]), *p) for p in pairs]
    through = np.arange(6) >= first_through
    found = reachable(*np.array(edges, np.int32).T, through, *np.array(pairs, np.int32).T)
    assert found.tolist() == expected
