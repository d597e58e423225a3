"""The moves of every auction, under all the rules together, beside a plain referee."""

import itertools

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from outbid import InputError, Tournament, entrant
from outbid.agents import BUILT_INS
from outbid.scenarios import DollarAuction
from outbid.tournament import AuctionMatch

pytestmark = pytest.mark.usefixtures("shared_server")

STRATEGIES = ["oneill", "bait", "never", "ladder(1,1,6)", "ladder(2,3,9)", "replies(0:1,3:5,6:8)"]


def referee(game, strategies, order, budgets, purses):
    """The moves of one auction, each with who was in before it. It pays from `purses`."""
    bids, moves, passed, broke = [0] * len(order), [], set(), set()
    for turn, seat in enumerate(itertools.cycle(order)):
        highest = max(bids)
        if len(passed) == len(order) - 1 or (not highest and turn == len(order)):
            break
        if seat in passed:
            continue
        bid, active = highest, tuple(n for n in sorted(order) if game.reentry or n not in passed)
        if highest < min(budgets[seat], purses[seat]):
            bid = highest if seat in broke else strategies[seat](bids[seat], highest)
            if bid > purses[seat]:
                bid, broke = highest, broke | {seat}
            moves.append((seat, bid if bid > highest else None, active))
        if bid > highest:
            bids[seat], passed = bid, set() if game.reentry else passed
        elif highest:
            passed.add(seat)
    for seat, bid in enumerate(bids):
        purses[seat] -= bid if game.payment == "all" or bid >= sorted(bids)[-2] else 0
        purses[seat] += game.stake * bool(game.bankroll) * (0 < bid == max(bids))
    return moves


@settings(max_examples=60)
@given(
    st.lists(st.sampled_from(STRATEGIES), min_size=2, max_size=4),
    st.fixed_dictionaries(
        {"reentry": st.booleans(), "payment": st.sampled_from(["top-two", "all"])}
    ),
    st.sampled_from([{}, {"bankroll": 12}, {"purse": 30}]),
    st.booleans(),
    st.integers(0, 20),
)
def test_views_and_records_hold_a_plain_referees_moves(names, rules, money, unequal, repetition):
    count = len(names)
    sizes = {"budgets": [10, 9, 7, 8][:count]} if unequal else {"budget": 10, "bidders": count}
    game = DollarAuction(stake=6, order="fixed", **sizes, **rules, **money)
    budgets = [game.seen_from(seat + repetition).budget for seat in range(count)]
    strategies = [
        DollarAuction(stake=6, budget=b).strategy(n) for b, n in zip(budgets, names, strict=True)
    ]
    seen = []

    def bid(view):
        seen.append(
            (view.round, view.bids, view.active, view.purse, [p.bids for p in view.history])
        )
        return strategies[view.player](view.mine, view.theirs)

    line_up = [entrant("fixed", strategy=n, name=f"p{seat}") for seat, n in enumerate(names)]
    line_up[1] = entrant(bid, name="p1")
    with AuctionMatch(game, line_up, 12, repetition=repetition) as match:
        match.advance()
    first = repetition // (count if unequal else 1)
    order, purses = [(first + n) % count for n in range(count)], [game.funds or 10**6] * count
    past = []
    for played in range(12):
        purse, moves = purses[1], referee(game, strategies, order, budgets, purses)
        plain = tuple(move[:2] for move in moves)
        expected = [
            (played, plain[:n], move[2], purse if money else None, past)
            for n, move in enumerate(moves)
            if move[0] == 1
        ]
        asked = [each for each in seen if each[0] == played]
        # One that has met a bid beyond its purse passes without being asked.
        assert asked == expected[: len(asked) if money else None]
        past = [*past, plain]


@pytest.mark.parametrize("bidders", [2, 3])
def test_every_built_in_plays_all_the_rules_at_once(bidders):
    rules = {"bankroll": 60, "reentry": True, "order": "fixed", "noise": 0.02}
    game = DollarAuction(stake=8, budget=15, bidders=bidders, **rules)
    for name in BUILT_INS.keys() - {"fixed"}:
        match = AuctionMatch(game, [name, "escalator", "elp"][:bidders], 100).advance()
        assert [each.state.purse for each in match.players] == pytest.approx(
            60 + 100 * match.payoffs()
        )
        assert match.nash_gap >= 0


def test_under_a_fixed_order_the_gap_is_that_of_the_real_starter():
    line_up = [
        entrant("fixed", strategy=s, name=n) for n, s in (("a", "never"), ("b", "ladder(5,1,5)"))
    ]
    game = DollarAuction(order="fixed")
    logs = [AuctionMatch(game, line_up, 10, repetition=n).advance().log() for n in (0, 1)]
    # b gains 4 by opening with 1. a can win with 5 if it starts, and else with 6.
    assert [log.curves["exploitability"][-1] for log in logs] == [4 + 15, 4 + 14]
    with pytest.raises(InputError, match="multiple of 2"):
        Tournament(game, line_up, repetitions=3)
