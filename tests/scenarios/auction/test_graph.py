import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from outbid.scenarios import DollarAuction, exploration_lp, independence_number
from support import brute_force, golden


@pytest.mark.parametrize("case", golden.cases("prefix_graphs"))
def test_the_named_arm_sets_have_the_known_prefix_graphs(case):
    arms = DollarAuction(stake=case["s"], budget=case["b"]).arm_set(case["set"])
    graph = arms.exploration(case["spiteful"])
    network = graph.to_networkx()
    assert list(arms.names) == list(network) == case["arms"]
    assert len({each.behaviour() for each in arms.strategies}) == case["behaviourally_distinct"]
    assert network.number_of_edges() == case["edges_without_loops"]
    assert graph.independence == independence_number(network) == case["independence_number"]
    assert len(graph.maximal) == case["maximal_arms"]
    mix, value = exploration_lp(network)
    known = [case["one_optimal_q"].get(name, 0) for name in arms.names]
    assert [graph.coverage, value] == pytest.approx([case["lp_value"]] * 2)
    for q in (graph.mix[: len(arms)], list(mix.values()), known):
        assert sum(q) == pytest.approx(1)
        assert (np.array(q) @ graph.reveals).min() == pytest.approx(case["lp_value"])


@pytest.mark.parametrize("spiteful", [False, True])
def test_an_arm_reveals_just_its_prefixes_among_all_strategies(spiteful):
    def reveals(f, g):
        never = all(bid == y for (x, y), bid in g.items() if x == 0)
        follows = all(bid in (y, f[x, y]) for (x, y), bid in g.items())
        return follows and (f[0, 0] == g[0, 0] or (never and not spiteful))

    tables = brute_force.all_tables(3)
    graph = DollarAuction(stake=3, budget=3).arm_set(tables).exploration(spiteful)
    assert graph.reveals.tolist() == [[reveals(f, g) for g in tables] for f in tables]


@given(st.lists(brute_force.tables(3), min_size=1, max_size=10), st.booleans())
def test_the_shortcuts_for_prefix_graphs_agree_with_the_general_solvers(tables, spiteful):
    game = DollarAuction(stake=3, budget=3)
    arms = game.arm_set([game.strategy(each, str(index)) for index, each in enumerate(tables)])
    graph = arms.exploration(spiteful)
    assert graph.independence == independence_number(graph.to_networkx())
    assert graph.coverage == pytest.approx(exploration_lp(graph.to_networkx())[1])


def test_arms_that_share_a_name_stay_apart_in_the_networkx_graph():
    arms = DollarAuction(stake=3, budget=3).arm_set([{(0, 0): 1}, {(0, 0): 2}, {(0, 0): 3}])
    network = arms.exploration().to_networkx()
    assert len(network) == independence_number(network) == 3
