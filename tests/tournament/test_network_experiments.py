"""Shares, altruists, marginal tolls and events, against plain arithmetic and networkx."""

import json

import networkx as nx
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import outbid
from outbid import InputError, Leaderboard, Tournament, entrant
from outbid.agents.registry import DRIVERS
from outbid.scenarios import Congestion, DollarAuction
from outbid.scenarios.congestion import Costs
from outbid.scenarios.congestion.solver.cheapest import cheapest
from outbid.tournament import AuctionMatch, CongestionMatch
from support.small_networks import listed, network_of

BRIDGE = [["13", "14"], ["14", "13"]]
CLOSURE = {"rounds": [11, 20], "links": BRIDGE, "closed": True}


def shortest(name="fixed"):
    return entrant("fixed", strategy="shortest", name=name)


def last(game, line_up, rounds=5_000):
    curves = CongestionMatch(game, line_up, rounds).advance().log().curves
    return {name: curve[-1] for name, curve in curves.items()}


def open_graph(network):
    graph, costs = nx.MultiDiGraph(), network.costs.at(0)
    for link, ends in enumerate(zip(network.tails, network.heads, strict=True)):
        if network.closed is None or not network.closed[link]:
            graph.add_edge(*ends, weight=costs[link])
    return graph


@settings(max_examples=25)
@given(st.integers(1, 999), st.sampled_from([None, 1, 7, 1_000]))
def test_a_share_is_exact_to_the_trip(thousandths, drivers):
    share = thousandths / 1_000
    game = Congestion(network="pigou", drivers=drivers, shares={"a": share})
    match = CongestionMatch(game, [entrant("oneill", name="b"), shortest("a")], 2)
    match.players[0].fleet.chosen[:] = 1
    assert match.advance().flows == pytest.approx([1_000 - thousandths, thousandths], rel=1e-12)
    assert match.payoffs() == pytest.approx([-1, -share])
    assert match.log().seats["wins"].tolist() == [0, 1]
    if drivers is None:
        assert [each.fleet.size for each in match.players] == [1_000 - thousandths, thousandths]


@pytest.mark.parametrize(
    ("shares", "cause"),
    [
        ({"elp": 20, "exp3": 80}, "from 0 to 1"),
        ({"elp": 0.5, "exp3": 0.6}, "add up to 1.1"),
        ({"elp": 0.5, "exp3": 0.4}, "no entrant takes the rest"),
        ({"ELP": 0.5}, "did you mean 'elp'"),
        ({"elp": 1}, "nothing for 'exp3'"),
        ([0.2, 0.8], "write them as"),
    ],
)
def test_shares_that_do_not_divide_the_demand_are_refused(shares, cause):
    with pytest.raises(InputError, match=cause):
        Tournament(Congestion(shares=shares), ["elp", "exp3"])


def test_a_sweep_takes_a_share_from_nothing_to_all_and_replays(tmp_path):
    (tmp_path / "t.toml").write_text(
        'rounds = 3\nrepetitions = 1\n[congestion]\nnetwork = "pigou"\n'
        "shares = { My-Fleet = 0.2, a = 0.2, b = 0.6 }\n"
        + "".join(f'[[entrants]]\nagent = "random"\nname = "{n}"\n' for n in ("My-Fleet", "a", "b"))
    )
    study = outbid.sweep(tmp_path / "t.toml", {"shares.My-Fleet": [0, 0.6, 1]}, workers=1)
    runs = [study.results(run) for run in study.table["run"].unique()]
    assert [each.line_ups for each in runs] == [
        [("a", "b")],
        [("My-Fleet", "a", "b")],
        [("My-Fleet",)],
    ]
    assert runs[1].setup.scenario["shares"] == {"My-Fleet": 0.6, "a": 0.1, "b": 0.3}
    assert [each.design.share for each in runs] == [1, 1, 1]
    assert "no score: My-Fleet" in "".join(Leaderboard(runs[0]).notes)
    assert len(outbid.replay(runs[0], "a", "b")) == 3
    assert set(study.charts) == {"sweep", "sweep-time"}


@pytest.mark.parametrize(("network", "optimum"), [("braess", 64.6875), ("pigou", 0.75)])
def test_half_an_altruist_or_a_marginal_toll_brings_about_the_optimum(network, optimum):
    game = Congestion(network=network, drivers=400)
    spites = (0, -0.25, -0.5, -1)
    times = [last(game, [entrant("mirror-descent", spite=s)])["mean_time"] for s in spites]
    assert min(times) == times[2] == pytest.approx(optimum, rel=0.003)
    tolled = game.changed(tolls="marginal")
    assert last(tolled, ["mirror-descent"])["mean_time"] == pytest.approx(optimum, rel=0.003)
    assert tolled.price_of_anarchy == pytest.approx(1)


def test_a_marginal_toll_is_flow_times_slope_and_is_no_harm():
    game = Congestion(network="pigou", tolls="Marginal", drivers=4)
    log = CongestionMatch(game, [entrant(shortest(), spite=-1)], 3).advance().log()
    assert [log.seats[key][0] for key in ("payoff", "time", "toll")] == pytest.approx([-2, 1, 1])
    assert log.curves["revenue"][-1] == pytest.approx(1_000)
    assert log.seats["utility"][0] == pytest.approx(-0.75)


def test_an_auction_has_no_altruists():
    for start in (Tournament, AuctionMatch):
        with pytest.raises(InputError, match="spite must be from 0 to 1"):
            start(DollarAuction(), [entrant("elp", spite=-0.5), "oneill"])


def test_each_event_holds_in_its_own_rounds():
    second = [["start", "end", 2]]
    events = [
        {"rounds": [2, 3], "links": second, "capacity": 0.5},
        {"rounds": [3, 4], "demand": 1.5},
        {"rounds": [5, 5], "links": second, "toll": 2},
        {"rounds": [6, 6], "links": second, "closed": True},
    ]
    game = Congestion(network="pigou", seats=1, events=events)
    results = Tournament(game, [shortest()], rounds=7, repetitions=1).run(workers=1)
    assert results.days["mean_cost"].tolist() == [1, 2, 3, 1.5, 3, 1, 1]
    assert results.days["mean_time"].tolist() == [1, 2, 3, 1.5, 1, 1, 1]
    assert results.days["relative_gap"].tolist() == pytest.approx(
        [0, 1 / 2, 2 / 3, 1 / 3, 2 / 3, 0, 0]
    )
    assert results.seats.loc[0, ["payoff", "toll"]].tolist() == pytest.approx([-12.5 / 7, 2 / 7])
    times = results.setup.network.reference_times(range(1, 8))
    assert times["Optimum"] == pytest.approx([3 / 4, 7 / 8, 11 / 12, 5 / 6, 3 / 4, 1, 3 / 4])


def test_measures_do_not_reach_back_before_the_state_in_force():
    event = {"rounds": [98, 500], "demand": 2}
    curves = last(Congestion(network="pigou", events=[event]), [shortest()], 100)
    assert (curves["mean_cost"], curves["relative_gap"]) == pytest.approx((2, 0.5))


@settings(max_examples=15)
@given(st.sets(st.integers(0, 47), min_size=1, max_size=8))
def test_a_detour_is_the_shortest_open_way_from_the_closure(closed):
    network = Congestion(network="grid(4)").solved.network
    links = [[network.nodes[network.tails[n]], network.nodes[network.heads[n]]] for n in closed]
    try:
        game = Congestion(network=network, routes=3, events=[{"links": links, "closed": True}])
    except InputError:
        return
    state, costs = game.solved.periods[0].solved, network.costs.at(0)
    graph, least = open_graph(state.network), cheapest(state.network, costs)
    pairs = zip(listed(game.solved.routes), listed(state.routes), strict=True)
    for pair, (plans, drives) in enumerate(pairs):
        origin, end = network.origins[pair], network.destinations[pair]
        onward = nx.shortest_path_length(graph, target=end, weight="weight")
        assert len(set(plans)) == len(plans)
        assert least[pair] == pytest.approx(onward[origin])
        assert min(costs[list(each)].sum() for each in drives) == pytest.approx(onward[origin])
        for plan, driven in zip(plans, drives, strict=True):
            stops = [origin, *network.heads[list(driven)]]
            assert (network.tails[list(driven)].tolist(), stops[-1]) == (stops[:-1], end)
            assert closed.isdisjoint(driven)
            turn = next((at for at, link in enumerate(plan) if link in closed), len(plan))
            if (node := [origin, *network.heads[list(plan)]][turn]) in onward:
                whole = costs[list(plan[:turn])].sum() + onward[node]
                assert costs[list(driven)].sum() <= whole + 1e-9
                assert driven[:turn] == plan[:turn] or costs[list(driven)].sum() < whole


def test_a_driver_at_a_dead_end_turns_off_earlier():
    links = [(0, 1), (1, 2), (2, 3), (1, 3), (0, 3)]
    network = network_of(links, Costs.polynomial([[1], [1], [1], [5], [4]]), {(0, 3): 1})
    game = Congestion(network=network, events=[{"links": [2, 3], "closed": True}])
    assert listed(game.solved.periods[0].solved.routes) == [[(0, 3), (4,), (0, 3)]]


@pytest.mark.parametrize(
    ("event", "cause"),
    [
        ({"links": [["north", "start"]], "closed": True}, "though one leads from 'start'"),
        ({"links": [["start", "north"], ["start", "south"]], "closed": True}, "no open route"),
        ({"links": [["start", "north", 2]], "toll": 1}, "number 1"),
        ({"closed": True}, "names no link"),
        ({"links": [["start", "north"]]}, "changes nothing"),
        ({"links": [["start", "north"]], "demand": 2}, "whole network"),
        ({"links": "start", "toll": 1}, "pair of nodes"),
        ({"rounds": [5, 2], "demand": 2}, "first comes before"),
        ({"rounds": 5, "demand": 2}, "first and the last"),
        ({"close": True}, "did you mean 'closed'"),
    ],
)
def test_an_impossible_event_is_refused(event, cause):
    with pytest.raises(InputError, match=cause):
        Congestion(network="braess", events=[event])


def test_closures_that_cut_a_pair_off_only_together_are_refused():
    events = [
        {"rounds": [1, 9], "links": ["start", "north"], "closed": True},
        {"rounds": [9, 20], "links": ["start", "south"], "closed": True},
    ]
    with pytest.raises(InputError, match="from round 9: no open route"):
        Congestion(network="braess", events=events)


@pytest.mark.parametrize("feedback", ["bandit", "links", "full"])
def test_every_built_in_keeps_off_a_closed_link_whether_stepped_or_not(feedback):
    game = Congestion(drivers=100, feedback=feedback, noise=0.05, events=[CLOSURE])
    line_up = [shortest() if name == "fixed" else name for name in DRIVERS]
    closed, flows = game.solved.period_of(11).solved.network.closed, []
    stepped = CongestionMatch(game, line_up, 30)
    flows = [stepped.advance(1).flows[closed].sum() for _ in range(30)]
    assert [flow == 0 for flow in flows] == [False] * 10 + [True] * 10 + [False] * 10
    np.testing.assert_equal(stepped.log(), CongestionMatch(game, line_up, 30).advance().log())


def test_mirror_descent_follows_a_closure_and_finds_the_road_again():
    game = Congestion(
        seats=1, events=[CLOSURE | {"rounds": [5_001, 7_000], "links": [[13, 18], [18, 13]]}]
    )
    results = Tournament(game, ["mirror-descent"], rounds=9_000, repetitions=1).run(workers=1)
    days = results.days.set_index("round")["mean_cost"]
    before, closed, after = (days.loc[end - 100 : end].mean() for end in (5_000, 7_000, 9_000))
    assert closed == pytest.approx(results.setup.network.periods[1].equilibrium_time, rel=0.03)
    assert after == pytest.approx(before, rel=0.01)


def test_a_run_writes_its_days_and_its_flows_for_a_map(tmp_path):
    game = Congestion(drivers=100, seats=1, events=[CLOSURE | {"rounds": [1_901, 2_000]}])
    board = Leaderboard(Tournament(game, ["logit"], rounds=2_000, repetitions=2).run(tmp_path, 1))
    assert {"days.csv", "flows.geojson"} <= {each.name for each in board.write(tmp_path)}
    assert board.results.days["round"].tolist() == list(range(2, 2_001, 2))
    assert "13 → 14, 14 → 13 closed" in board.chart("days").reading
    features = json.loads((tmp_path / "flows.geojson").read_text())["features"]
    network = game.solved.network
    (link,) = network.between["13", "14"]
    assert features[link]["geometry"] == {"type": "LineString", "coordinates": [[2, 2], [3, 2]]}
    assert [features[link]["properties"][key] for key in ("link", "flow", "cost")] == [
        link,
        0,
        None,
    ]
    flows = board.results.flows
    assert flows["flow_over_capacity"].tolist() == pytest.approx(
        flows["flow"] / network.costs.capacity
    )
