import collections
import functools
import itertools

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from outbid.agents import ELP, Escalator, Exp3, Fixed, Malicious, ONeill, Random, ThresholdELP
from outbid.scenarios import DollarAuction
from outbid.scenarios.auction import best_reply_value
from outbid.scenarios.auction.measures.estimates import estimate_deviations
from outbid.tournament.auction_match import AuctionMatch
from support import brute_force

GAME = DollarAuction(stake=4, budget=7)
LADDERS = [
    f"ladder({o},{d},{top})" for o, d, top in itertools.product(range(4), (1, 2, 3), range(2, 8))
]


class Onlooker:
    """Watches a match auction by auction, and measures it by brute force."""

    def __init__(self, match):
        self.match, self.game, self.rounds = match, match.game, []
        self.frequencies = [brute_force.Frequencies(), brute_force.Frequencies()]
        # The search asks a strategy the same questions over and over.
        self.plain = functools.cache(functools.cache)

    def watch(self, until):
        while self.match.round < until:
            trace = self.match.advance(1).auction
            arms = [
                None
                if each.hooks.on_bid
                else self.plain(each.arms.strategies[each.fleet.chosen[0]])
                for each in self.match.players
            ]
            self.rounds.append((trace, arms))
            for seat, frequencies in enumerate(self.frequencies):
                frequencies.watch(trace, seat)

    def measure(self, seat):
        """The seat's utility, regret, gain by another arm, and gain by any reply."""
        game, me = self.game, self.match.players[seat]
        spite, learns = me.meta_strategy.spite, me.meta_strategy.learns
        options = [self.plain(each) for each in (me.arms if learns else game.arm_set()).strategies]
        earnings = collections.defaultdict(list)
        for trace, _ in self.rounds:
            mine, theirs = trace.bids[seat], trace.bids[1 - seat]
            earnings[trace.starter == seat].append(brute_force.utility(game, spite, mine, theirs))
        earned = sum(map(sum, earnings.values())) / len(self.rounds)
        own = collections.Counter(arms[seat] for _, arms in self.rounds)
        rivals = collections.Counter(arms[1 - seat] for _, arms in self.rounds)
        opponent = brute_force.Mixture(rivals)
        sides = list(earnings) if None in own else (False, True)
        if None in rivals:
            opponent, sides, regret = self.frequencies[1 - seat], list(earnings), np.nan
        else:
            regret = max(self.hindsight(seat, spite, arm) for arm in options) - earned
            regret = regret if learns else max(regret, 0)

        def value(arm):
            return np.mean([brute_force.value(game, spite, opponent, side, arm) for side in sides])

        if None in own or None in rivals:
            staying = np.mean([np.mean(each) for each in earnings.values()])
        else:
            staying = sum(count * value(arm) for arm, count in own.items()) / len(self.rounds)
        gain = max(map(value, options)) - staying
        return earned, regret, max(gain, 0), max(value(None) - staying, 0)

    def hindsight(self, seat, spite, arm):
        met = collections.Counter((arms[1 - seat], t.starter != seat) for t, arms in self.rounds)
        total = 0
        for (rival, starter), count in met.items():
            bids = brute_force.last_bids(self.game, arm, rival, int(starter))
            total += count * brute_force.utility(self.game, spite, *bids)
        return total / len(self.rounds)


def assert_logged_as_by_brute_force(game, line_up, rounds):
    with AuctionMatch(game, line_up, rounds) as match:
        onlooker, expected = Onlooker(match), []
        for checkpoint in match.checkpoints:
            onlooker.watch(checkpoint)
            expected.append([onlooker.measure(seat) for seat in (0, 1)])
        earned, regret, gain, exploit = np.transpose(expected)
        log, estimated = match.log(), any(each.hooks.on_bid for each in match.players)
    np.testing.assert_allclose(log.curves["nash_gap"], gain.sum(axis=0), atol=1e-9)
    np.testing.assert_allclose(log.curves["exploitability"], exploit.sum(axis=0), atol=1e-9)
    np.testing.assert_allclose(log.seat_curves["regret"], regret, atol=1e-5)
    np.testing.assert_allclose(log.seats["regret"], regret[:, -1], atol=1e-9)
    np.testing.assert_allclose(log.seats["utility"], earned[:, -1], atol=1e-9)
    assert (log.curves["estimated"] == estimated).all()


def wanderer(view):
    return int(view.rng.integers(view.theirs, min(view.theirs + 2, view.budget) + 1))


def latecomer(view):
    """Its answers depend on who started, and change as the match goes on."""
    if view.started and view.theirs == 0:
        return view.round % 2
    return view.theirs + 1 if view.theirs < (5 if view.started else 2) + view.round // 300 else None


LINE_UPS = {
    "two learners": [ELP(), Exp3()],
    "learner and fixed": [ThresholdELP(), Fixed(strategy="bait")],
    "two fixed": [ONeill(spite=0.5), Fixed(strategy="defer(ladder(1,2,6))")],
    "spiteful learners": [ELP(spite=0.3, tuning="paper"), Malicious()],
    "over 64 arms": [ELP(arms=LADDERS), Random(arms=LADDERS[::-1], spite=0.6)],
    "learner and escalator": [Malicious(), Escalator(noise=0.3)],
    "escalator and fixed": [Escalator(spite=0.5), ONeill()],
    "two escalators": [Escalator(), Escalator(name="rash", noise=1)],
    "over 64 arms and a function": [Random(arms=LADDERS), wanderer],
    "two functions": [latecomer, wanderer],
}


@pytest.mark.parametrize("line_up", LINE_UPS.values(), ids=LINE_UPS)
def test_every_checkpoint_is_measured_as_by_brute_force(line_up):
    assert_logged_as_by_brute_force(GAME, line_up, 1_200)


@settings(max_examples=25)
@given(st.integers(2, 6), st.integers(1, 6), st.sampled_from([0, 0.3, 1]), st.data())
def test_any_tables_are_measured_as_by_brute_force(stake, budget, spite, data):
    arms = st.lists(brute_force.tables(budget), min_size=1, max_size=4)
    rival = data.draw(st.builds(Random, arms=arms) | st.just(wanderer))
    line_up = [ELP(arms=data.draw(arms), spite=spite), rival]
    assert_logged_as_by_brute_force(DollarAuction(stake=stake, budget=budget), line_up, 30)


def final_gaps(line_up, rounds):
    with AuctionMatch(GAME, line_up, rounds) as match:
        curves = match.advance().log().curves
    return curves["nash_gap"][-1], curves["exploitability"][-1]


@pytest.mark.parametrize("name", ["oneill", "bait", "ladder(1,1,4)"])
def test_a_function_has_the_exact_values_once_its_replies_were_seen(name):
    strategy, arms = GAME.strategy(name), GAME.arm_set(LADDERS)
    line_up = [Random(arms=LADDERS), lambda view: strategy(view.mine, view.theirs)]
    with AuctionMatch(GAME, line_up, 3_000) as match:
        frequencies, last = match.advance()._bidders[1].frequencies, match.logged - 1
    best, reply = estimate_deviations(frequencies, arms.tree, GAME.stake, 0.0, np.full(16, 0.5))
    assert best[last] == pytest.approx(GAME.profits(arms, [name])[0].max())
    assert reply[last] == pytest.approx(best_reply_value(GAME, {name: 1}))


def test_a_deviation_whose_reply_was_never_seen_is_not_counted():
    def meek(view):
        return None

    # Opening with 1 would win 3. Unseen, it leaves the first player no gain: a bid of 7 loses.
    never = Fixed(strategy="never")
    assert final_gaps([never, meek], 50) == (3, 3)
    assert final_gaps([never, Fixed(name="meek", strategy="never")], 50) == (6, 6)


def test_a_log_between_checkpoints_ends_at_the_present_round():
    match = AuctionMatch(GAME, [ELP(), Malicious()], 1_000)
    onlooker = Onlooker(match)
    onlooker.watch(37)
    assert match.nash_gap == pytest.approx(onlooker.measure(0)[2] + onlooker.measure(1)[2])


def test_an_equilibrium_played_bid_by_bid_has_no_gap_from_the_first_round():
    game = DollarAuction(stake=20, budget=50)
    oneill = game.strategy("oneill")
    match = AuctionMatch(game, [lambda view: oneill(view.mine, view.theirs), ONeill()], rounds=20)
    assert not match.advance().log().curves["nash_gap"].any()
