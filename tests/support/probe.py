"""One auction at a time through the compiled loop, with the arms chosen by the test."""

import numpy as np

from outbid.agents import ELP, Random
from outbid.tournament.auction_match import AuctionMatch

TUNINGS = {"trace": "adaptive", "prefix": "paper"}


def take_over(match):
    """Have every seat play whichever arm is put in its fleet's `chosen`."""
    for bidder in match._bidders:
        bidder.hooks.on_choose, bidder.plan = 0, bidder.hooks.fleet.chosen


class Probe:
    """An ELP in seat 0 that is told which arm to play, against an opponent that is told too."""

    def __init__(self, game, arms, opponents, rule, spite=0.0):
        line_up = [ELP(arms=arms, tuning=TUNINGS[rule], spite=spite), Random(arms=opponents)]
        self.match, self.count = AuctionMatch(game, line_up, rounds=100_000), len(arms)
        self.learner = self.match.players[0]
        take_over(self.match)

    def play(self, arm, opponent, starter, chances=None):
        """Returns what ELP added to each arm's loss, having drawn its arm by these chances."""
        for player, chosen in zip(self.match.players, (arm, opponent), strict=True):
            player.fleet.chosen[0] = chosen
        state = self.learner.learners
        state.probability[: self.count] = 1 / self.count if chances is None else chances
        while self.match.running:
            state.losses[:] = state.baseline = 0
            if self.match.advance(1).auction.starter == starter:
                return state.losses[: self.count].copy()
        raise AssertionError("the coin never chose this starter")

    def observations(self):
        """For each arm that the last auction revealed: its reward, and the arms that reveal it."""
        outcomes, found = self.learner.fleet.outcomes, {}
        seen = outcomes.observations
        for index in range(*outcomes.bounds):
            for arm in _members(seen.arms[index]):
                assert arm not in found, "an arm was revealed twice"
                found[arm] = seen.reward[index], _members(seen.revealed_by[index])
        return found

    def mean_estimate(self, opponent, starter, chances):
        """The exact expectation of ELP's estimate of each arm's reward."""
        losses = [self.play(arm, opponent, starter, chances) for arm in range(self.count)]
        return -np.asarray(chances) @ losses


def _members(bits):
    return np.flatnonzero(np.unpackbits(bits.view(np.uint8), bitorder="little")).tolist()
