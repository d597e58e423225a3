"""A round that is recalled must be the round that the rules would have played."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from outbid.agents import Chooser, entrant
from outbid.scenarios import DollarAuction
from outbid.scenarios.auction.account import Account
from outbid.scenarios.compiled import Record, inline
from outbid.scenarios.fleet import Fleet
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
            match._series.cache.room = room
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
    game = DollarAuction(stake=40, budget=120)  # Long auctions overflow the pool of observations.
    stepped, advanced = (AuctionMatch(game, ["malicious", rival], 3_000) for _ in range(2))
    while stepped.running:
        stepped.advance(1 + stepped.round % 3)
    np.testing.assert_equal(stepped.log(), advanced.advance().log())
    np.testing.assert_equal(*(each.players[0].learners.losses for each in (stepped, advanced)))


class Hopper(Record):
    """Moves to its next arm as it learns, and puts a price on money from round 100."""

    fleet: Fleet
    account: Account
    rewards: float = 0.0

    @inline
    def learn(self, learner, feedback):
        self.rewards += feedback.reward
        self.fleet.chosen[0] = (feedback.arm + 1) % self.fleet.arms[0]
        self.account.price = 2.0 if self.fleet.round >= 100 else 0.0


class Dawdler(Record):
    """Always plays arm 5, and is never quite due."""

    fleet: Fleet

    @inline
    def choose(self, learner):
        self.fleet.due = self.fleet.round + 10
        return 5

    @inline
    def learn(self, learner, feedback):
        pass


class Odd(Chooser):
    name: str = "odd"
    dawdles: bool = False

    @property
    def side_information(self):
        return "trace"

    def learners(self, seat):
        fleet = seat.fleet
        return Dawdler(fleet=fleet) if self.dawdles else Hopper(fleet=fleet, account=seat.state)


def test_a_price_counts_in_an_auction_that_was_held_before_it_was_set():
    match = AuctionMatch(DollarAuction(), [Odd(arms=["allin"]), "oneill"], 1_000)
    (lowest, highest), expected = match.game.utility_range(), 0.0
    for played in range(1_000):
        auction = match.advance(1).auction
        worth = auction.profits[0] - 2 * (played >= 100) * auction.bids[0]
        expected += (worth - lowest) / (highest - lowest)
    assert match.players[0].learners.rewards == pytest.approx(expected)


def test_the_oracle_speaks_of_the_arm_that_the_rival_played_in_either_seat():
    line_up = [Odd(), entrant("elp", oracle=1)]
    forward, backward = (
        AuctionMatch(DollarAuction(), each, 500).advance().payoffs()
        for each in (line_up, line_up[::-1])
    )
    assert forward.tolist() == backward[::-1].tolist()


def test_a_learner_that_keeps_putting_off_its_feedback_plays_only_what_it_chose():
    log = AuctionMatch(DollarAuction(), [Odd(dawdles=True), "oneill"], 1_000).advance().log()
    assert log.details["arms 0"][5, -1] == 1_000
