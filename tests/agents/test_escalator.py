import numpy as np
import pytest

from outbid.agents import Escalator
from outbid.scenarios import DollarAuction
from outbid.tournament.auction_match import AuctionMatch

GAME = DollarAuction(stake=20, budget=100)


def escalation(rounds, repetitions, **settings):
    line_up = [Escalator(**settings)] * 2
    matches = (AuctionMatch(GAME, line_up, rounds, 1, n) for n in range(repetitions))
    return np.mean([match.advance().log().seats["escalation"][0] for match in matches])


def test_without_forgetting_revenue_falls_with_experience():
    revenue = []
    for repetition in range(1_000):
        with AuctionMatch(GAME, [Escalator(forgetting=0)] * 2, 10, 1, repetition) as match:
            revenue.append([sum(match.advance(step).auction.bids) for step in (1, 4, 5)])
    assert np.mean(revenue, axis=0) / GAME.stake == pytest.approx([3.4, 1.4, 0.5], abs=0.2)


def test_by_default_about_a_third_of_its_auctions_pass_the_stake():
    assert escalation(10_000, 3) == pytest.approx(1 / 3, abs=0.06)


def test_it_almost_never_passes_the_stake_if_it_ignores_sunk_costs():
    assert escalation(10, 100, sunk_cost=0, forgetting=0) < 0.01
