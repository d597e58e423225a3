"""A round that is recalled must be the round that the rules would have played."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from outbid.agents import entrant
from outbid.scenarios import DollarAuction
from outbid.tournament import AuctionMatch


def whimsical(view):
    bid = view.theirs + int(view.rng.integers(3))
    return bid if bid <= view.budget else None


AGENTS = [
    *map(entrant, ["elp", "threshold-elp", "escalator", "oneill", "random", "mirror-descent"]),
    entrant("malicious", spite=0.3),
    entrant("elp", tuning="paper"),
    entrant("elp", oracle=0.2),
    entrant(whimsical),
]


def played(game, line_up, rounds, seed, room=None):
    with AuctionMatch(game, line_up, rounds, seed) as match:
        if room is not None:
            match._series.precedents.room = room
        return match.advance().log(), match._bidders[0].cases.kept


@settings(max_examples=60, derandomize=True, deadline=None)
@given(
    st.lists(st.sampled_from(AGENTS), min_size=2, max_size=2),
    st.integers(2, 12),
    st.tuples(st.integers(1, 20), st.integers(1, 20)),
    st.integers(0, 99),
    st.sampled_from([None, 30]),
)
def test_a_match_is_the_same_with_and_without_precedents(line_up, stake, budgets, seed, room):
    game = DollarAuction(stake=stake, budgets=budgets)
    recalled, _ = played(game, line_up, 1_200, seed, room)
    held, kept = played(game, line_up, 1_200, seed, room=0)
    assert kept == 0
    for ours, theirs in zip(recalled, held, strict=True):
        for name, values in theirs.items():
            np.testing.assert_allclose(ours[name], values, rtol=1e-9, atol=1e-9, err_msg=name)


def test_arms_that_give_one_auction_share_its_case():
    # Whatever its threshold, it opens with 12 or not at all, and nobody raises.
    line_up = [entrant("random", arms="thresholds"), entrant("fixed", strategy="never")]
    assert played(DollarAuction(), line_up, 10_000, 1)[1] == 4


def test_an_agent_is_asked_each_question_once():
    questions = []

    def noting(view):
        questions.append((view.round, view.mine, view.theirs))
        return whimsical(view)

    match = AuctionMatch(DollarAuction(stake=4, budget=6), [noting, "random"], 2_000)
    answers = sum(match.advance(1).auction.players.count(0) for _ in range(2_000))
    stepped, questions[:] = list(questions), []
    AuctionMatch(DollarAuction(stake=4, budget=6), [noting, "random"], 2_000).advance()
    assert questions == stepped
    assert len(set(questions)) == len(questions) == answers


@pytest.mark.parametrize("rival", ["escalator", "malicious"])
def test_stepping_and_advancing_agree_exactly_once_learners_pool_their_rounds(rival):
    game = DollarAuction(stake=40, budget=120)  # Long auctions overflow the pool of sightings.
    stepped, advanced = (AuctionMatch(game, ["malicious", rival], 3_000) for _ in range(2))
    while stepped.running:
        stepped.advance(1 + stepped.round % 3)
    np.testing.assert_equal(stepped.log(), advanced.advance().log())
    np.testing.assert_equal(*(each.players[0].learners.losses for each in (stepped, advanced)))
