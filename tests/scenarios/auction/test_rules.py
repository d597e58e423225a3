import math

import pytest
from hypothesis import given

from outbid.scenarios import DollarAuction
from outbid.scenarios.auction.strategies import read_bid, states
from support import brute_force, golden


def test_auctions_run_as_the_known_traces():
    for case in golden.cases("traces"):
        trace = DollarAuction(stake=case["s"], budget=case["b"]).play(
            *case["players"], case["starter"]
        )
        assert [list(move) for move in trace.moves] == case["moves"], case
        assert list(trace.profits) == case["profits"], case


@given(brute_force.tables(7), brute_force.tables(7))
def test_any_two_tables_end_as_in_plain_python(first, second):
    game = DollarAuction(stake=4, budget=7)
    functions = brute_force.as_function(first), brute_force.as_function(second)
    for starter in (0, 1):
        expected = brute_force.last_bids(game, *functions, starter)
        assert game.play(first, second, starter).bids == expected


def test_states_and_legal_answers_are_as_many_as_the_paper_counts():
    def is_legal(bid, theirs, budget):
        try:
            return read_bid(bid, theirs, budget) == bid
        except ValueError:
            return False

    for case in golden.cases("counts"):
        budget = case["b"]
        choices = [
            sum(is_legal(bid, theirs, budget) for bid in range(-1, budget + 2))
            for _, theirs in states(budget)
        ]
        assert len(choices) == case["states"]
        assert math.log10(math.prod(choices)) == pytest.approx(case["log10_valid_strategies"])


def test_the_utility_range_is_the_known_one_and_holds_every_ending():
    for case in golden.cases("utility_ranges"):
        low, high = DollarAuction(stake=case["s"], budget=case["b"]).utility_range(case["sigma"])
        assert (low, high) == (case["safe_lo"], case["safe_hi"])
        assert low <= case["min"] <= case["max"] <= high
