"""How far two bidders are from equilibrium, at each checkpoint of their match.

A player's *gain* is the utility that it would add by its best deviation from the time-averaged
strategies, with a fair coin for the start. A learner deviates within its own arms; any other agent
deviates within the default arms, or stays. The Nash gap is the sum of the two gains. Exploitability
is the same sum when a deviation may be any reply at all.

*Regret* is what the best of those same arms would have earned against the arms that the opponent
really chose, less what was earned. Against a bid-by-bid opponent it can't be known.

With noise or more than two bidders, the gain is sampled, and the other two are not known. With a
purse, the gains are those of one auction with a full budget, and regret is not known.
"""

from typing import NamedTuple

import numpy as np

from ..compiled import Floats2, Floats3, Longs
from .arms import ArmSet
from .bidder import Bidder
from .casebook import AUCTIONS, PLAYS, PROFIT, UTILITY
from .deviations import BEST, HINDSIGHT, OWN, arm_totals, best_reply_total
from .estimates import estimate_deviations
from .game import DollarAuction, endings
from .rules import Floor
from .sampling import sampled_gains
from .series import Series

PAYOFF, WORTH, REGRET, GAIN, EXPLOIT = range(5)
"""The measures. WORTH is utility, and EXPLOIT the gain by any reply."""


class Choices(NamedTuple):
    arms: ArmSet
    options: ArmSet
    """The arm set that it deviates within: its own, just when it is a learner."""
    learns: bool


def assess(game: DollarAuction, series: Series, players: list[Choices], rounds: Longs) -> Floats3:
    """Each measure per round, by seat and checkpoint. `rounds` is how many each has behind it."""
    bidders = series.bidders
    measures = np.full((5, len(bidders), len(rounds)), np.nan)
    for seat, me in enumerate(bidders):
        history = me.cases.history[:, : len(rounds)]
        measures[PAYOFF, seat] = history[PROFIT] / rounds
        measures[WORTH, seat] = (history[UTILITY] + history[UTILITY + 1]) / rounds
    if game.bidders > 2 or game.noise:
        floor = Floor.of(game.stake, game.budget, game.bidders, game.payment == "all")
        trees = [each.options.tree for each in players]
        measures[GAIN] = sampled_gains(floor, bidders, trees, series.seating, rounds, series.seed)
    else:
        for seat in range(2):
            _assess_duel(
                bidders[seat],
                bidders[1 - seat],
                players[seat],
                players[1 - seat].arms,
                measures[:, seat],
            )
    if game.purse:
        measures[REGRET] = np.nan
    # Rounding must not turn an exact equilibrium into a tiny gap.
    gains = measures[GAIN:]
    gains[gains < 1e-12 * (game.stake + game.budget)] = 0
    return measures


def _assess_duel(
    me: Bidder, rival: Bidder, player: Choices, theirs: ArmSet, measures: Floats2
) -> None:
    count, budget = measures.shape[1], me.tree.budget
    # Each of these has a row for the auctions that the rival started, then one for mine.
    auctions, utility = (
        me.cases.history[AUCTIONS : AUCTIONS + 2],
        me.cases.history[UTILITY : UTILITY + 2],
    )
    rounds = np.maximum(auctions[0] + auctions[1], 1)
    if me.hooks.on_bid or rival.hooks.on_bid:
        # Without both strategies in full, the value of staying is the one that was seen,
        # and until both players have started, the coin falls only as it was seen to.
        seen = np.minimum(auctions, 1)
        coin = seen / np.maximum(seen[0] + seen[1], 1)
        halves = coin * utility / np.maximum(auctions, 1)
        staying = halves[0] + halves[1]
    if rival.hooks.on_bid:
        values = estimate_deviations(rival.habits, player.options.tree, me.stake, me.spite, coin[1])
        measures[GAIN:] = (values - staying)[:, :count]
        return
    plays, mine = rival.cases.history[PLAYS:], me.cases.history[PLAYS:]
    finals = endings(player.options, theirs)
    totals = (
        arm_totals(finals, me.stake, me.spite, plays, mine if player.learns else mine[:0]) / rounds
    )
    replies = best_reply_total(theirs.tree, me.stake, budget, me.spite, plays) / rounds
    regret = totals[HINDSIGHT, :count] - measures[WORTH]
    measures[REGRET] = regret if player.learns else np.maximum(regret, 0)
    best = totals[BEST]
    if me.hooks.on_bid:
        best = np.where(coin[0] == 0.5, best, totals[HINDSIGHT])
        reply = coin[0] * replies[0] + coin[1] * replies[1]
    else:
        reply = (replies[0] + replies[1]) / 2
        if not player.learns:
            totals = (
                arm_totals(endings(player.arms, theirs), me.stake, me.spite, plays, mine) / rounds
            )
        staying = totals[OWN] / rounds
    measures[GAIN], measures[EXPLOIT] = (best - staying)[:count], (reply - staying)[:count]
