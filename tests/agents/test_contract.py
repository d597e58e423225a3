"""What holds for every built-in, in each of its games. A new one is covered by being registered."""

import itertools

import numpy as np
import pytest

from outbid.agents import BUILT_INS, entrant
from outbid.scenarios import Congestion, DollarAuction
from outbid.tournament import AuctionMatch, Match

ROUNDS = 120
GAMES = {
    "ladder(1,2,9)": DollarAuction(stake=6, budget=14),
    "shortest": Congestion(network="grid", drivers=40, noise=0.01, feedback="full"),
}
"""By the strategy that `fixed` plays there."""


def pytest_generate_tests(metafunc):
    if "strategy" not in metafunc.fixturenames:
        return metafunc.parametrize("kind", BUILT_INS)
    pairs = itertools.product(BUILT_INS, GAMES)
    played = [(kind, s) for kind, s in pairs if BUILT_INS[kind].drives or s != "shortest"]
    return metafunc.parametrize(("kind", "strategy"), played)


def built(kind, strategy):
    needed = "strategy" in BUILT_INS[kind].model_fields
    return entrant(kind, **{"strategy": strategy} if needed else {})


@pytest.fixture
def agent(kind, strategy):
    return built(kind, strategy)


@pytest.fixture
def seated(strategy):
    game = GAMES[strategy]
    return lambda line_up, **options: Match.model_for(game)(game, line_up, ROUNDS, **options)


@pytest.fixture
def played(seated):
    return lambda line_up, **options: seated(line_up, **options).advance().log()


@pytest.fixture(params=["elp", "escalator"])
def rival(request):
    return entrant(request.param, name="opponent")


def test_stepping_and_advancing_agree_exactly(agent, rival, seated, played):
    stepped, mixed = (seated([agent, rival]) for _ in range(2))
    while stepped.running:
        stepped.step()
    mixed.advance(7).step()
    np.testing.assert_equal(stepped.log(), played([agent, rival]))
    np.testing.assert_equal(mixed.advance().log(), stepped.log())
    gaps = stepped.datacollector.get_model_vars_dataframe().set_index("round")["nash_gap"]
    assert gaps[stepped.checkpoints].tolist() == stepped.log().curves["nash_gap"].tolist()
    partial = seated([agent, rival]).advance(37)
    assert gaps[37] == partial.log().curves["nash_gap"][-1]


def test_a_model_that_is_put_back_for_another_repetition_equals_a_new_one(
    agent, rival, seated, played
):
    logs = [each.advance().log() for each in seated([agent, rival]).rematches(iter([3, 1]))]
    np.testing.assert_equal(
        logs, [played([agent, rival], repetition=n) for n in (0, 3, 1)][: len(logs)]
    )
    assert len(logs) == 3 or isinstance(seated([agent, rival]).game, Congestion)


def test_the_order_of_the_seats_does_not_matter(agent, rival, played):
    forward, backward = played([agent, rival]), played([rival, agent])
    for key, values in forward.curves.items():
        np.testing.assert_equal(values, backward.curves[key])
    for key, values in forward.seats.items():
        np.testing.assert_equal(values, backward.seats[key][::-1])


def test_the_seed_and_the_repetition_decide_the_result(agent, rival, played):
    first = played([agent, rival], seed=5)
    np.testing.assert_equal(played([agent, rival], seed=5), first)
    for other in ({"seed": 6}, {"seed": 5, "repetition": 1}):
        payoffs = played([agent, rival], **other).seat_curves["payoff"]
        assert not np.array_equal(payoffs, first.seat_curves["payoff"])


@pytest.mark.parametrize(("stake", "budget"), [(6, 14), (2, 1), (2, 6), (50, 3), (1_000_000, 9)])
def test_only_regret_against_a_bid_by_bid_agent_is_unknown(kind, rival, stake, budget):
    game, agent = DollarAuction(stake=stake, budget=budget), built(kind, "ladder(1,2,9)")
    for spite, opponent in itertools.product((0, 1), (rival, agent)):
        match = AuctionMatch(game, [entrant(agent, spite=spite), opponent], ROUNDS).advance()
        log = match.log()
        unknown = [bool(player.hooks.on_bid) for player in match.players[::-1]]
        assert (~np.isfinite(log.seats.pop("regret"))).tolist() == unknown
        assert all(np.isfinite(values).all() for values in (log.seats | log.curves).values())
        assert (log.curves["nash_gap"] <= log.curves["exploitability"] + 1e-6).all()
