"""What holds for every built-in agent in an auction. A new one is covered by being registered."""

import itertools

import numpy as np
import pytest

from outbid.agents import BUILT_INS, entrant
from outbid.scenarios import DollarAuction
from outbid.tournament.auction_match import AuctionMatch

GAME, ROUNDS = DollarAuction(stake=6, budget=14), 120
REQUIRED = {"strategy": "ladder(1,2,9)"}


@pytest.fixture(params=BUILT_INS)
def agent(request):
    fields = BUILT_INS[request.param].model_fields
    return entrant(request.param, **{key: REQUIRED[key] for key in fields.keys() & REQUIRED})


@pytest.fixture(params=["elp", "escalator"])
def rival(request):
    return entrant(request.param, name="opponent")


def played(line_up, game=GAME, **options):
    return AuctionMatch(game, line_up, ROUNDS, **options).advance().log()


def test_stepping_and_advancing_agree_exactly(agent, rival):
    stepped, mixed = (AuctionMatch(GAME, [agent, rival], ROUNDS) for _ in range(2))
    while stepped.running:
        stepped.step()
    mixed.advance(7).step()
    np.testing.assert_equal(stepped.log(), played([agent, rival]))
    np.testing.assert_equal(mixed.advance().log(), stepped.log())
    assert len(stepped.datacollector.get_model_vars_dataframe()) == ROUNDS


def test_the_order_of_the_seats_does_not_matter(agent, rival):
    forward, backward = played([agent, rival]), played([rival, agent])
    np.testing.assert_equal(forward.curves, backward.curves)
    for key, values in forward.seats.items():
        np.testing.assert_equal(values, backward.seats[key][::-1])


def test_the_seed_and_the_repetition_decide_the_result(agent, rival):
    first = played([agent, rival], seed=5)
    np.testing.assert_equal(played([agent, rival], seed=5), first)
    for other in ({"seed": 6}, {"seed": 5, "repetition": 1}):
        payoffs = played([agent, rival], **other).seat_curves["payoff"]
        assert not np.array_equal(payoffs, first.seat_curves["payoff"])


@pytest.mark.parametrize(("stake", "budget"), [(6, 14), (2, 1), (2, 6), (50, 3), (1_000_000, 9)])
def test_only_regret_against_a_bid_by_bid_agent_is_unknown(agent, rival, stake, budget):
    game = DollarAuction(stake=stake, budget=budget)
    for spite, opponent in itertools.product((0, 1), (rival, agent)):
        match = AuctionMatch(game, [entrant(agent, spite=spite), opponent], ROUNDS).advance()
        log = match.log()
        unknown = [bool(player.hooks.on_bid) for player in match.players[::-1]]
        assert (~np.isfinite(log.seats.pop("regret"))).tolist() == unknown
        assert all(np.isfinite(values).all() for values in (log.seats | log.curves).values())
        assert (log.curves["nash_gap"] <= log.curves["exploitability"] + 1e-6).all()
