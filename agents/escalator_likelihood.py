"""How likely the escalator is to make given decisions, by the rules with which it plays."""

from collections.abc import Mapping

import numpy as np

from ..scenarios.compiled import Floats, Longs, Record, kernel
from .escalator import Beliefs


class Decisions(Record):
    """One bidder's decisions, in the order in which they were made, match after match."""

    stake: Longs
    mine: Longs
    theirs: Longs
    raised: Longs
    """1 for a bid of any size, and 0 for a pass."""
    elapsed: Longs
    """How many auctions have ended since the decision before, or -1 where a match begins."""
    won: Longs
    """1 if the auction of the decision before has ended in a win."""

    def first(self, count: int) -> "Decisions":
        names = ("stake", "mine", "theirs", "raised", "elapsed", "won")
        return Decisions(**{name: getattr(self, name)[:count] for name in names})


class Likelihood:
    """The chance of each decision, given all that came before it in its match."""

    def __init__(self, decisions: Decisions) -> None:
        self.decisions = decisions
        self._beliefs = Beliefs(
            stake=0,
            loss_aversion=0.0,
            sunk_cost=0.0,
            temperature=0.0,
            rate=0.0,
            forgetting=0.0,
            first_wins=0.0,
            first_bids=0.0,
            wins=0.0,
            bids=0.0,
        )

    def log_odds(self, settings: Mapping[str, float]) -> Floats:
        """For each decision that was made, against the other one."""
        beliefs, odds = self._beliefs, np.empty(len(self.decisions.mine))
        beliefs.loss_aversion, beliefs.sunk_cost = settings["loss_aversion"], settings["sunk_cost"]
        beliefs.rate, beliefs.forgetting = settings["rate"], settings["forgetting"]
        beliefs.first_wins, beliefs.first_bids = settings["wins"], settings["bids"]
        _relive(beliefs, self.decisions, float(settings["noise"]), odds)
        return odds


def log_likelihood(log_odds: Floats) -> float:
    return float(np.minimum(log_odds, 0).sum() - np.log1p(np.exp(-np.abs(log_odds))).sum())


@kernel
def _relive(beliefs: Beliefs, decisions: Decisions, noise: float, odds: Floats) -> None:
    for row in range(len(odds)):
        elapsed, raised = decisions.elapsed[row], decisions.raised[row]
        if elapsed < 0:
            beliefs.wins, beliefs.bids, beliefs.bids_now = beliefs.first_wins, beliefs.first_bids, 0
        elif elapsed:
            beliefs.remember(decisions.won[row])
            if elapsed > 1:  # An opening bid of the whole budget leaves nothing to decide.
                beliefs.forget(1 - (1 - beliefs.forgetting) ** (elapsed - 1))
        beliefs.stake = decisions.stake[row]
        urge = beliefs.urge(decisions.mine[row], decisions.theirs[row] + 1)
        odds[row] = (2 * raised - 1) * urge / (noise * beliefs.stake)
        beliefs.bids_now += raised
