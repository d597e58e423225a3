"""Tournaments of the variants: early stops, graphs, rotation, isolation, replay and the report."""

import itertools

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

import outbid
from outbid.scenarios import Congestion, DollarAuction
from outbid.tournament import AuctionMatch
from outbid.tournament.schedule import among_neighbours
from support import runs

pytestmark = pytest.mark.usefixtures("shared_server")

FOUR = ["elp", "escalator", "malicious", "oneill"]
GAMES = {"auction": DollarAuction(), "network": Congestion(network="braess", drivers=8)}
each_game = pytest.mark.parametrize("game", GAMES.values(), ids=GAMES)

HISTORIAN = """
def bid(view):
    recent = view.history[-3:]
    mood = sum(p.payoff + 2 * p.mine + 3 * p.theirs + 5 * p.won + 7 * p.started for p in recent)
    mood += (view.purse or 0) + view.bidders + view.started + view.budget
    return view.theirs + 1 if view.theirs < mood % 7 else None
"""
SCOUT = """
def route(view):
    return int(view.rng.integers(3) + 100 * sum(view.link_costs.values())) % view.routes
"""


def run(game, entrants, **options):
    return outbid.Tournament(game, entrants, **options).run(workers=1)


def test_the_length_of_a_match_is_geometric_up_to_the_rounds():
    results = run(DollarAuction(), FOUR[::3], rounds=8, repetitions=600, stop_chance=0.2)
    seen = np.bincount(results.seats.query("seat == 0")["rounds"].astype(int))
    chances = [0.2 * 0.8**n for n in range(7)] + [0.8**7]
    assert (seen[0], len(seen)) == (0, 9)
    assert stats.chisquare(seen[1:], np.multiply(chances, 600)).pvalue > 0.001


@each_game
def test_a_match_that_stops_is_the_start_of_one_that_goes_on(game):
    tournament = outbid.Tournament(game, FOUR[:2], rounds=1_000, repetitions=6, stop_chance=0.05)
    results = tournament.run(workers=1)
    for repetition in range(6):
        log = results.match_log(*FOUR[:2], repetition=repetition)
        length = int(log.seats["rounds"][0])
        whole = tournament.plan.model(game, FOUR[:2], 1_000, repetition=repetition).advance(length)
        assert log.seats["payoff"] == pytest.approx(whole.payoffs())
        assert (np.isnan(log.curves["nash_gap"]) == (whole.checkpoints > length)).all()
        story = outbid.replay(results, *FOUR[:2], repetition=repetition, rounds=range(1, 1_001))
        assert (len(story), story[length]) == (length, whole.narrate())
        with pytest.raises(outbid.InputError, match=f"rounds 1 to {length}$"):
            outbid.replay(results, *FOUR[:2], repetition=repetition, rounds=range(length + 1, 999))


def test_stepping_ends_where_the_match_stops():
    stepped, whole = (AuctionMatch(DollarAuction(), FOUR[:2], stop_chance=0.02) for _ in range(2))
    while stepped.running:
        stepped.step()
    assert stepped.round == whole.advance().round < 1_000
    np.testing.assert_equal(tuple(stepped.full_log()), tuple(whole.full_log()))


@each_game
@pytest.mark.parametrize("chance", [0.05, 1])
def test_the_report_copes_with_early_stops(game, chance, tmp_path):
    results = run(game, FOUR[:3], rounds=1_000, repetitions=8, stop_chance=chance)
    outbid.Leaderboard(results).write(tmp_path)
    assert "up to 1,000 rounds" in (tmp_path / "report.html").read_text("utf-8")
    gaps = results.convergence.groupby("round")["nash_gap"].mean()
    assert np.isfinite(gaps[1])
    assert np.isnan(gaps[1_000])
    assert (np.diff(results.mean_details(*FOUR[:2])["arms 0"]) >= 0).all()


@given(st.integers(0, 999), st.integers(2, 4), st.booleans())
def test_the_line_ups_on_a_graph_are_its_cliques(seed, seats, self_play):
    graph = nx.relabel_nodes(nx.gnp_random_graph(7, 0.6, seed), str)
    expected = [
        each
        for each in itertools.combinations(sorted(graph), seats)
        if all(graph.has_edge(*pair) for pair in itertools.combinations(each, 2))
    ]
    expected += [(name,) * seats for name in graph] * self_play
    assert among_neighbours(graph, graph.edges, seats, self_play) == sorted(expected)


@each_game
def test_only_neighbours_meet_and_they_play_as_in_a_round_robin(game, tmp_path):
    path = run(game, FOUR, rounds=30, repetitions=2, graph=nx.path_graph(FOUR))
    assert path.line_ups == list(itertools.pairwise(FOUR))
    everyone = run(game, FOUR, rounds=30, repetitions=2)
    assert path.seats.equals(everyone.only(path.line_ups).seats)
    board = outbid.Leaderboard(path)
    board.write(tmp_path)
    scores = path.payoffs.groupby("entrant")["payoff"].mean().to_dict()
    assert board.table.set_index("entrant")["score"].to_dict() == pytest.approx(scores)
    assert outbid.replay(path, *FOUR[:2]) == outbid.replay(everyone, *FOUR[:2])


@pytest.mark.parametrize(
    "table", ["[auction]\nbidders = 3", '[congestion]\nnetwork = "pigou"\nseats = 3']
)
def test_edges_in_a_file_seat_triangles(table, tmp_path):
    edges = [list(pair) for pair in itertools.combinations(FOUR, 2) if pair != ("elp", "oneill")]
    entrants = "".join(f'[[entrants]]\nagent = "{name}"\n' for name in FOUR)
    (tmp_path / "t.toml").write_text(f"edges = {edges}\n{table}\n{entrants}")
    results = outbid.load(tmp_path / "t.toml", rounds=20, repetitions=2).run(workers=1)
    assert results.line_ups == [tuple(FOUR[:3]), tuple(FOUR[1:])]
    assert len(outbid.replay(results, *FOUR[1:])) == 20


def test_budgets_rotate_and_an_interval_counts_whole_rotations():
    """Whoever has more wins every auction, so only the rotation makes payoffs vary."""
    line_up = [outbid.entrant("fixed", name=name, strategy="ladder(1,1,9)") for name in "ab"]
    exact = [outbid.entrant("fixed", name=name, strategy="defer(allin)") for name in "ab"]
    game = DollarAuction(stake=20, budgets=(9, 5))
    payoffs = run(game, line_up, rounds=50, repetitions=4).seats.query("entrant == 'a'")["payoff"]
    assert (payoffs > 0).tolist() == [True, False, True, False]
    results = run(game, exact, rounds=50, repetitions=12)
    units = results.seats.query("entrant == 'a'")["payoff"].to_numpy().reshape(6, 2).mean(axis=1)
    row = outbid.Leaderboard(results).table.set_index("entrant").loc["a"]
    assert row["high"] - row["low"] == pytest.approx(2 * stats.t.ppf(0.975, 5) * stats.sem(units))


def test_arms_are_counted_by_name_across_unequal_budgets(tmp_path):
    game = DollarAuction(budgets=(50, 30))
    results = run(game, ["elp", "oneill"], rounds=50, repetitions=4)
    outbid.Leaderboard(results).write(tmp_path)
    played = []
    for repetition in range(4):
        story = outbid.replay(results, "elp", "oneill", repetition=repetition, rounds=range(1, 51))
        assert story[1][0] == "Budgets: elp {}, oneill {}".format(*np.roll([50, 30], repetition))
        played += [lines[1].removeprefix("elp plays ") for lines in story.values()]
    mixes = results.arm_mixes("elp", "oneill")
    shares = mixes[(mixes["round"] == 50) & (mixes["share"] > 0)]
    expected = {arm: played.count(arm) / 200 for arm in played}
    assert dict(zip(shares["arm"], shares["share"], strict=True)) == pytest.approx(expected)


@pytest.mark.parametrize(
    ("game", "source"),
    [
        (DollarAuction(budgets=(9, 7, 8), purse=120), HISTORIAN),
        (DollarAuction(bidders=3, payment="all", noise=0.1), HISTORIAN),
        (Congestion(network="braess", drivers=6, seats=3, feedback="links", noise=0.1), SCOUT),
    ],
    ids=["budgets and purse", "all pay and noise", "links and noise"],
)
def test_an_isolated_agent_sees_what_any_other_does(game, source, tmp_path):
    (file,) = runs.write(tmp_path, mine=source)
    near, apart = (
        run(game, [*FOUR[:2], outbid.entrant(file, isolated=each)], rounds=60, repetitions=3)
        for each in (False, True)
    )
    assert near.matches == 3
    assert near.seats.equals(apart.seats)


@pytest.mark.parametrize(
    ("payment", "words"), [("top-two", "top two pay"), ("all", "every bidder")]
)
def test_an_auctions_chart_says_who_pays(payment, words):
    results = run(DollarAuction(bidders=3, payment=payment), FOUR[:3], rounds=5, repetitions=1)
    assert words in outbid.Leaderboard(results).chart("last-auction", *FOUR[:3]).reading


@pytest.mark.parametrize(
    ("game", "entrants", "options", "message"),
    [
        ({}, FOUR, {"stop_chance": 2}, "stop_chance should be less than or equal to 1"),
        ({}, FOUR, {"edges": [("elp", "oneil")]}, "edges: .*'oneil'.*oneill"),
        ({}, FOUR, {"edges": [FOUR[:2]]}, "'malicious' has too few neighbours"),
        ({}, FOUR, {"edges": [FOUR[:3]]}, "edges: each is a pair of names"),
        ({}, FOUR, {"edges": FOUR[:2]}, "edges: each is a pair of names"),
        ({}, FOUR, {"graph": [FOUR[:2]]}, "networkx graph"),
        ({}, FOUR, {"graph": nx.path_graph(4)}, "edges: .*'0'"),
        ({"bidders": 3}, FOUR, {"graph": nx.cycle_graph(FOUR)}, "too few neighbours"),
        ({"bidders": 3}, FOUR[:2], {}, "seats 3, and the tournament has 2"),
        ({"budgets": (5, 4)}, FOUR, {"repetitions": 3}, "multiple of 2"),
        ({"noise": 0.1}, [outbid.entrant("elp", oracle=0.5), "oneill"], {}, "'elp': the oracle"),
        (
            {"budgets": (50, 30)},
            [outbid.entrant("fixed", strategy=lambda mine, theirs: 50), "elp"],
            {},
            "'fixed'.*30",
        ),
    ],
)
def test_bad_settings_are_refused_before_any_play(game, entrants, options, message):
    with pytest.raises(outbid.InputError, match=message):
        outbid.Tournament(DollarAuction(**game), entrants, **options)
