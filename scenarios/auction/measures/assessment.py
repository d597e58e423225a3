"""How far two bidders are from equilibrium, at each checkpoint of their match.

A player's *gain* is the utility that it would add by its best deviation from the time-averaged
strategies, with a fair coin or the fixed order. A learner deviates within its own arms; any other
deviates within the default arms, or stays. The Nash gap is the sum of the two gains. Exploitability
is the same sum when a deviation may be any reply at all.

*Regret* is what the best of those same arms would have earned against the arms that the opponent
really chose, less what was earned. Against a bid-by-bid opponent it can't be known.

With noise or more than two bidders, the gain is sampled, and the other two are not known. With a
purse, the gains are those of one auction with a full budget, and regret is not known.
"""

from typing import NamedTuple

import numpy as np

from ...compiled import Floats, Floats2, Floats3, Longs, inline, kernel
from ..arms import ArmSet
from ..game import DollarAuction, endings
from ..play.bidder import Bidder
from ..play.outcome_table import AUCTIONS, PLAYS, PROFIT, UTILITY
from ..play.series import Series
from .deviations import BEST, HINDSIGHT, OWN, Replies, arm_totals
from .estimates import estimate_deviations
from .sampling import sampled_gains

PAYOFF, WORTH, REGRET, GAIN, EXPLOIT = range(5)
"""The measures. WORTH is utility, and EXPLOIT the gain by any reply."""

_NO_PLAYS = np.zeros((0, 0))


class Choices(NamedTuple):
    arms: ArmSet
    options: ArmSet
    """The arm set that it deviates within: its own, just when it is a learner."""
    learns: bool


class Assessor:
    """Measures a series as it stands, as often as it is asked."""

    def __init__(self, game: DollarAuction, series: Series, players: list[Choices]) -> None:
        self.game, self.series, self.players = game, series, players
        self.is_sampled = game.bidders > 2 or game.noise > 0
        self.skips_sampling = False
        self._rounding = 1e-12 * (game.stake + game.budget)
        """A smaller gain is none, so that an exact equilibrium has no tiny gap."""
        self._duels = []
        if not self.is_sampled:
            both = list(zip(series.bidders, players, strict=True))
            first = float(series.auction.order[0] == 0) if game.order == "fixed" else 0.5
            self._duels = [_Duel(*both[n], *both[1 - n], abs(n - first)) for n in range(2)]

    def measures(self, rounds: Longs) -> Floats3:
        """Each measure per round, by seat and checkpoint. Each has so many rounds behind it."""
        game, series = self.game, self.series
        measures = np.empty((len(series.bidders), 5, len(rounds)))
        for me, own in zip(series.bidders, measures, strict=True):
            _earnings(me.cases.history, own)
        for duel, own in zip(self._duels, measures, strict=False):
            duel.measure(own)
        if self.is_sampled and not self.skips_sampling:
            trees = [each.options.tree for each in self.players]
            measures[:, GAIN] = sampled_gains(series, trees, rounds, game.leaves_tree)
        if game.funds:
            measures[:, REGRET] = np.nan
        gains = measures[:, GAIN:]
        gains[gains < self._rounding] = 0
        return measures.swapaxes(0, 1)

    def nash_gap(self, checkpoints: int) -> float:
        """The gap at the latest of so many checkpoints, without the dearer measures."""
        gains = [duel.gain(checkpoints) for duel in self._duels]
        return sum(0.0 if gain < self._rounding else gain for gain in gains)


class _Duel:
    """One of two bidders, whose deviations can be priced without sampling."""

    def __init__(
        self, me: Bidder, mine: Choices, rival: Bidder, theirs: Choices, coin: float
    ) -> None:
        """`coin` is its chance of starting."""
        self.coin = coin
        self.me, self.mine, self.rival, self.theirs = me, mine, rival, theirs
        self.replies = None
        if not rival.hooks.on_bid:
            plays = rival.cases.history[PLAYS:]
            self.replies = Replies.of(rival.tree, me.stake, me.tree.budget, me.spite, plays)

    def gain(self, checkpoints: int) -> float:
        measures = np.empty((5, checkpoints))
        self.measure(measures, exploit=False)
        return measures.item(GAIN, -1)

    def measure(self, measures: Floats2, exploit: bool = True) -> None:
        me, mine, history = self.me, self.mine, self.me.cases.history
        if not self.replies:
            leading = np.empty(history.shape[1])
            _leading(history, leading)
            frequencies, tree = self.rival.frequencies, mine.options.tree
            values = estimate_deviations(frequencies, tree, me.stake, me.spite, leading)
            _against_frequencies(history, values, measures)
            return
        plays = history[PLAYS:]
        options = own = self.totals(mine.options, plays if mine.learns else _NO_PLAYS)
        if not (mine.learns or me.hooks.on_bid):
            own = self.totals(mine.arms, plays)
        replies = self.replies.best_totals() if exploit else own
        _against_arms(me, mine.learns, self.coin, options, own, replies, measures)

    def totals(self, arms: ArmSet, plays: Floats2) -> Floats2:
        finals, theirs = endings(arms, self.theirs.arms), self.rival.cases.history[PLAYS:]
        return arm_totals(finals, self.me.stake, self.me.spite, self.coin, theirs, plays)


@inline
def _rounds(history: Floats2, at: int) -> float:
    return float(history[AUCTIONS, at] + history[AUCTIONS + 1, at])


@inline
def _coin(history: Floats2, at: int) -> float:
    """The chance of starting. Until both players have started, it is as it was seen to be."""
    followed, led = history[AUCTIONS, at] > 0, history[AUCTIONS + 1, at] > 0
    return 0.5 if followed and led else 1.0 if led else 0.0


@inline
def _seen(history: Floats2, at: int) -> float:
    """Without both strategies in full, the value of staying is the one that was seen."""
    coin = _coin(history, at)
    following = (1 - coin) * history[UTILITY, at] / max(history[AUCTIONS, at], 1.0)
    return float(following + coin * history[UTILITY + 1, at] / max(history[AUCTIONS + 1, at], 1.0))


@kernel
def _earnings(history: Floats2, measures: Floats2) -> None:
    for at in range(measures.shape[1]):
        rounds = _rounds(history, at)
        measures[PAYOFF, at] = history[PROFIT, at] / rounds
        measures[WORTH, at] = (history[UTILITY, at] + history[UTILITY + 1, at]) / rounds
        measures[REGRET, at] = measures[GAIN, at] = measures[EXPLOIT, at] = np.nan


@kernel
def _leading(history: Floats2, chances: Floats) -> None:
    for at in range(len(chances)):
        chances[at] = _coin(history, at)


@kernel
def _against_frequencies(history: Floats2, values: Floats2, measures: Floats2) -> None:
    for at in range(measures.shape[1]):
        staying = _seen(history, at)
        measures[GAIN, at], measures[EXPLOIT, at] = values[0, at] - staying, values[1, at] - staying


@kernel
def _against_arms(
    me: Bidder,
    learns: bool,
    chance: float,
    options: Floats2,
    own: Floats2,
    replies: Floats2,
    measures: Floats2,
) -> None:
    history = me.cases.history
    for at in range(measures.shape[1]):
        rounds = _rounds(history, at)
        regret = options[HINDSIGHT, at] / rounds - measures[WORTH, at]
        measures[REGRET, at] = regret if learns else max(regret, 0.0)
        coin, staying = chance, own[OWN, at] / rounds / rounds
        if me.hooks.on_bid:
            coin, staying = _coin(history, at), _seen(history, at)
        best = options[BEST if coin == 0.5 else HINDSIGHT, at] / rounds
        reply = (1 - coin) * (replies[0, at] / rounds) + coin * (replies[1, at] / rounds)
        measures[GAIN, at], measures[EXPLOIT, at] = best - staying, reply - staying
