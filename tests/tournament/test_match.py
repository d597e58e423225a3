import gc
import tracemalloc
import weakref

import mesa
import numpy as np
import pytest

import outbid
from outbid.scenarios import DollarAuction
from outbid.tournament import AuctionMatch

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
    assert len(counts) == 100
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
