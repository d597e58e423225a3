"""The bidders that commit, share or err, and the leader."""

import collections
import functools

import numpy as np
import pytest
from scipy import special

import outbid
from outbid import InputError, entrant
from outbid.agents import BUILT_INS
from outbid.scenarios import Congestion, DollarAuction
from outbid.tournament import AuctionMatch

GAMES = [DollarAuction(stake=24, budget=57), DollarAuction(stake=11, budget=45)]
each_game = pytest.mark.parametrize("game", GAMES, ids=DollarAuction.title)


def earns(agent, rival, game=GAMES[0], repetitions=8, rounds=10_000):
    """In stakes."""
    payoffs = []
    for repetition in range(repetitions):
        with AuctionMatch(game, [entrant(agent, name="me"), rival], rounds, 1, repetition) as match:
            payoffs.append(match.advance().payoffs()[0])
    return np.mean(payoffs) / game.stake


def test_a_bully_takes_most_of_the_stake_from_elp():
    assert earns("bully", "elp") > 0.85


def test_turn_takers_share_and_punish_for_as_long_as_they_say():
    match = AuctionMatch(GAMES[0], ["turn-taker", "turn-taker"], 1_000).advance()
    assert match.payoffs().sum() == 23
    cheat = entrant("phases", strategies=["ladder(1,1,2)", "ladder(1,1,1)"], lengths=[20])
    match = AuctionMatch(GAMES[0], [entrant("turn-taker", punishment=50), cheat], 120)
    auctions = [match.advance(1).auction for _ in range(120)]
    topped = next(at for at, each in enumerate(auctions) if each.starter == 0)
    for at, each in enumerate(auctions):
        assert (each.profits[1] > 0) == (each.starter == 1 and not topped <= at <= topped + 50)


def test_phases_follow_the_clock():
    for lengths, arms in (([2, 1], [0, 0, 1, 0, 0, 1]), ([2], [0, 0, 1, 1, 1, 1])):
        match = AuctionMatch(GAMES[0], [entrant("phases", lengths=lengths), "elp"], 6)
        assert [match.advance(1).players[0].fleet.chosen[0] for _ in range(6)] == arms


def test_quantal_bidders_end_auctions_as_plain_backward_induction_says():
    stake, budget, rate = 4, 6, 0.75

    @functools.cache
    def endings(mine, theirs, may_defer=False):
        """The chance of each pair of last bids, the mover's first."""

        def after(bid):
            return {(a, b): chance for (b, a), chance in endings(theirs, bid).items()}

        moves = [after(0) if may_defer else {(mine, theirs): 1}]
        moves += [after(bid) for bid in range(theirs + 1, budget + 1)]
        worths = [sum(p * (stake * (a > b) - a) for (a, b), p in m.items()) for m in moves]
        chances = collections.Counter()
        for move, weight in zip(moves, special.softmax(rate * np.array(worths)), strict=True):
            chances.update({ending: weight * chance for ending, chance in move.items()})
        return chances

    agent, game = entrant("quantal", precision=rate * stake), DollarAuction(stake=4, budget=6)
    match, seen = AuctionMatch(game, [agent, agent], 20_000), collections.Counter()
    while match.running:
        auction = match.advance(1).auction
        seen[auction.bids[:: -1 if auction.starter else 1]] += 1 / 20_000
    assert dict(seen) == pytest.approx(dict(endings(0, 0, True)), abs=0.008)


def test_a_bidder_is_refused_in_a_network():
    with pytest.raises(InputError, match="'leader': it only bids"):
        outbid.Tournament(Congestion(), ["leader", "elp"])


@each_game
def test_the_leader_scores_half_as_much_again_as_elp_among_the_default_five(game):
    field = ["leader", "elp", "threshold-elp", "oneill", "malicious", "escalator"]
    results = outbid.Tournament(game, field, repetitions=20).run(workers=1)
    scores = outbid.Leaderboard(results).table.set_index("entrant")["score"]
    assert scores["leader"] > 1.5 * scores["elp"] > 0


@each_game
def test_two_leaders_share(game):
    assert earns("leader", "leader", game, 20) * game.stake > 0.8 * (game.stake - 1) / 2


def changing(lengths):
    name = f"changing {lengths}"
    return entrant("phases", name=name, strategies=["ladder(1,1,3)", "bait"], lengths=lengths)


@each_game
@pytest.mark.parametrize(
    "rival",
    [
        *(name for name in BUILT_INS if name != "fixed"),
        *map(changing, ([5_000], [50, 50], [600, 200], [2_000, 2_000])),
        entrant("fixed", strategy="ladder(1,1,1)"),
    ],
    ids=lambda each: getattr(each, "name", each),
)
def test_the_leader_earns_about_what_elp_does_or_more(game, rival):
    assert earns("leader", rival, game) > earns("elp", rival, game) - 0.1


def test_the_leader_is_first_in_an_arena_of_every_built_in():
    arena = outbid.load("arena", repetitions=2)
    assert {each.describe()["agent"] for each in arena.entrants} == set(BUILT_INS)
    board = outbid.Leaderboard(arena.run(workers=1))
    assert board.leaders["payoff"] == ["leader"]
    bully = board.table.set_index("entrant").loc["bully"]
    assert bully["worst"] == board.pairs().loc["bully", bully["worst_opponent"]] < -30
