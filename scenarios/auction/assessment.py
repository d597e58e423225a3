"""How far two bidders are from equilibrium, at each checkpoint of their match.

A player's *gain* is the utility that it would add by its best deviation from the time-averaged
strategies, with a fair coin for the start. A learner deviates within its own arms; any other agent
deviates within the default arms, or stays. The Nash gap is the sum of the two gains. Exploitability
is the same sum when a deviation may be any reply at all.

*Regret* is what the best of those same arms would have earned against the arms that the opponent
really chose, less what was earned. Against a bid-by-bid opponent it can't be known.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np

from ..compiled import Floats3
from .bidder import AUCTIONS, PLAYS, PROFIT, Bidder
from .deviations import BEST, HINDSIGHT, OWN, arm_totals, best_reply_total
from .estimates import estimate_deviations
from .game import DollarAuction, endings


def assess(
    game: DollarAuction, bidders: Sequence[Bidder], arm_sets: Sequence[Any], learns: Sequence[bool]
) -> Floats3:
    """Payoff, utility, regret, gain and gain by any reply, each by seat and checkpoint."""
    measures = np.empty((5, 2, bidders[0].history.shape[1]))
    for seat, (me, rival) in enumerate((bidders, bidders[::-1])):
        own, theirs = arm_sets[seat], arm_sets[1 - seat]
        chooses = learns[seat] and not me.hooks.on_bid
        options = own if chooses else game.arm_set("default")
        # Each of these has a row for the auctions that the rival started, then one for mine.
        auctions, profit = me.history[AUCTIONS : AUCTIONS + 2], me.history[PROFIT : PROFIT + 2]
        utility = (1 - me.spite) * profit - me.spite * rival.history[PROFIT : PROFIT + 2][::-1]
        rounds = np.maximum(auctions[0] + auctions[1], 1)
        earned = (utility[0] + utility[1]) / rounds

        if me.hooks.on_bid or rival.hooks.on_bid:
            # Without both strategies in full, the value of staying is the one that was seen,
            # and until both players have started, the coin falls only as it was seen to.
            coin = (auctions > 0) / np.maximum((auctions > 0).sum(axis=0), 1)
            staying = (coin * utility / np.maximum(auctions, 1)).sum(axis=0)
        if rival.hooks.on_bid:
            best, reply = estimate_deviations(
                rival.habits, options.tree, me.stake, me.spite, coin[1]
            )
            regret = np.full_like(earned, np.nan)
        else:
            plays, mine = rival.history[PLAYS:], me.history[PLAYS:]
            finals = endings(options, theirs)
            totals = arm_totals(finals, me.stake, me.spite, plays, mine if chooses else mine[:0])
            best, regret = totals[BEST] / rounds, totals[HINDSIGHT] / rounds - earned
            replies = best_reply_total(theirs.tree, me.stake, me.spite, plays) / rounds
            if not chooses:
                regret = np.maximum(regret, 0)
            if me.hooks.on_bid:
                best = np.where(coin[0] == 0.5, best, totals[HINDSIGHT] / rounds)
                reply = (coin * replies).sum(axis=0)
            else:
                reply = (replies[0] + replies[1]) / 2
                if not chooses:
                    totals = arm_totals(endings(own, theirs), me.stake, me.spite, plays, mine)
                staying = totals[OWN] / rounds**2
        payoff = (profit[0] + profit[1]) / rounds
        measures[:, seat] = payoff, earned, regret, best - staying, reply - staying
    # Rounding must not turn an exact equilibrium into a tiny gap.
    measures[3:][measures[3:] < 1e-12 * (game.stake + game.budget)] = 0
    return measures
