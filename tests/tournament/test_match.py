import copy
import gc
import pickle
import tracemalloc
import weakref

import mesa
import numpy as np
import pytest

import outbid
from outbid.agents import BUILT_INS
from outbid.scenarios import DollarAuction
from outbid.tournament import AuctionMatch
from outbid.tournament.jobs import Job, Plan
from outbid.tournament.packing import pack

GAME = DollarAuction()


def test_a_match_is_stepped_by_hand_and_read_through_its_data_collector():
    match = AuctionMatch(GAME, ["oneill", outbid.entrant("fixed", strategy="never")], rounds=5)
    assert isinstance(match, mesa.Model)
    assert [agent.name for agent in match.agents] == ["oneill", "fixed"]
    while match.running:
        match.step()
    match.step()
    assert match.datacollector.get_model_vars_dataframe()["round"].tolist() == [1, 2, 3, 4, 5]
    rows = match.datacollector.get_agent_vars_dataframe()[["name", "arm", "bid", "profit"]]
    assert rows.to_numpy().tolist() == [["oneill", "oneill", 12, 8], ["fixed", "never", 0, 0]] * 5


def test_a_stepped_match_is_the_one_that_the_tournament_plays():
    match = AuctionMatch(GAME, ["escalator", "elp"], rounds=30, seed=7, repetition=1)
    while match.running:
        match.step()
    stepped = match.datacollector.get_agent_vars_dataframe().groupby("name")["profit"].mean()
    tournament = outbid.Tournament(GAME, ["elp", "escalator"], rounds=30, repetitions=2, seed=7)
    played = tournament.run(workers=1).payoffs.query("repetition == 1")
    assert played["payoff"].tolist() == pytest.approx(stepped.tolist())


def test_a_match_that_is_dropped_is_freed():
    match = AuctionMatch(GAME, ["elp", "escalator"], rounds=5)
    match.step()
    reference = weakref.ref(match)
    del match
    gc.collect()
    assert reference() is None


@pytest.mark.parametrize("duplicate", [copy.deepcopy, pickle.dumps])
def test_a_match_refuses_a_copy_that_would_share_its_engine(duplicate):
    with pytest.raises(TypeError, match="can't be copied or pickled"):
        duplicate(AuctionMatch(GAME, ["elp", "escalator"], rounds=5))


def peak_memory(**options):
    tournament = outbid.load("dollar-auction", **options)
    tracemalloc.start()
    try:
        tournament.run(workers=1)
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


def test_no_model_outlives_its_match(monkeypatch):
    alive, counts, seat = weakref.WeakSet(), [], AuctionMatch.seat

    def counting_seat(self, *arguments):
        alive.add(self)
        counts.append(len(alive))
        seat(self, *arguments)

    # Compile first, since the compiler keeps its callers' frames for a while.
    outbid.load("dollar-auction", rounds=10, repetitions=1).run(workers=1)
    monkeypatch.setattr(AuctionMatch, "seat", counting_seat)
    outbid.load("dollar-auction", rounds=10, repetitions=10).run(workers=1)
    assert len(counts) >= 10
    assert max(counts) <= 2
    assert not alive


def test_memory_does_not_grow_with_the_rounds():
    _, short, long = (peak_memory(rounds=each, repetitions=1) for each in (10, 50_000, 500_000))
    assert long - short < 450_000  # Less than a byte for each round added.


def test_whole_numbers_of_any_type_set_up_the_same_match():
    def payoffs(kind):
        terms = {"rounds": kind(20), "seed": kind(1), "repetition": kind(2)}
        return AuctionMatch(DollarAuction(), ["elp", "exp3"], **terms).advance().payoffs().tolist()

    assert payoffs(int) == payoffs(np.int64) == payoffs(float)


@pytest.mark.parametrize(
    "rules", [{}, {"noise": 0.1}, {"purse": 300}, {"bidders": 3}, {"budgets": (9, 14)}], ids=str
)
@pytest.mark.parametrize("stop_chance", [0, 0.004])
def test_a_tournament_plays_each_repetition_as_a_new_model_would(rules, stop_chance):
    game = DollarAuction(**{"stake": 6, "budget": 14} | rules)
    agents = {name: outbid.entrant(name) for name in BUILT_INS if name != "fixed"}
    agents["paper"] = outbid.entrant("elp", name="paper", tuning="paper")
    if game.has_oracle():
        agents["tipped"] = outbid.entrant("elp", name="tipped", oracle=0.2)
    plan = Plan(game, AuctionMatch, agents, 300, 5, 1.0, 1, stop_chance=stop_chance)
    for name in agents:
        line_up = (name, "escalator", "elp")[: game.bidders]
        jobs = [Job(repetition, line_up) for repetition in (0, 1, 7)]
        outcomes = []
        while len(outcomes) < len(jobs):
            outcomes += plan.play(jobs[len(outcomes) :])
        assert outcomes == [pack(plan.match(job).advance().full_log()) for job in jobs]


def test_a_rematch_starts_with_the_habits_that_a_new_model_has():
    game = DollarAuction(stake=150, budget=200)
    line_up = [outbid.entrant("random", arms="ladders(3000)"), "escalator"]
    first = AuctionMatch(game, line_up, 3_000)
    room = len(first._bidders[1].frequencies.counts)
    for repetition, match in enumerate(first.rematches(iter([1]))):
        assert len(match._bidders[1].frequencies.counts) == room
        fresh = AuctionMatch(game, line_up, 3_000, repetition=repetition)
        np.testing.assert_equal(match.advance().log(), fresh.advance().log())
        assert len(match._bidders[1].frequencies.counts) > room
    assert (match, repetition) == (first, 1)


def test_full_feedback_against_a_compiled_bidder_does_not_hang_on_the_seats():
    from outbid.agents import MetaStrategy, Record, inline

    class Raising(Record):
        @inline
        def bid(self, mine, theirs):
            return theirs + (theirs < 3)

    class Mine(MetaStrategy):
        def learners(self, seat):
            return Raising()

    line_up, game = ["regret-matching", Mine(name="mine")], DollarAuction(feedback="full")
    first = AuctionMatch(game, line_up, 500).advance().payoffs()
    second = AuctionMatch(game, line_up[::-1], 500).advance().payoffs()
    assert first.tolist() == second[::-1].tolist()
