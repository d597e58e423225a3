"""The dollar auction in plain Python. A strategy is a function of (mine, theirs)."""

import collections
import itertools

from hypothesis import strategies as st


def states(budget):
    return [(0, 0), *((x, y) for y in range(budget) for x in range(y))]


def all_tables(budget):
    asked = states(budget)
    answers = itertools.product(*(range(y, budget + 1) for _, y in asked))
    return [dict(zip(asked, each, strict=True)) for each in answers]


def tables(budget):
    """Random tables. They favour passes and small raises, so that they often share a trace."""
    return st.fixed_dictionaries(
        {
            (x, y): st.sampled_from([y, y + 1, y + 1]) | st.integers(y, budget)
            for x, y in states(budget)
        }
    )


def as_function(table):
    return lambda mine, theirs: table[mine, theirs]


def last_bids(game, first, second, starter):
    bids, mover, opening = [0, 0], starter, True
    while True:
        standing = bids[1 - mover]
        bid = (first, second)[mover](bids[mover], standing)
        if bid > standing:
            bids[mover] = bid
        if bid == game.budget or (bid == standing and not opening):
            return tuple(bids)
        mover, opening = 1 - mover, False


def utility(game, spite, mine, theirs):
    own = (game.stake if mine > theirs else 0) - mine
    other = (game.stake if theirs > mine else 0) - theirs
    return (1 - spite) * own - spite * other


def reward(game, spite, mine, theirs):
    lowest = -(1 - spite) * (game.budget - 1) - spite * (game.stake - 1)
    return (utility(game, spite, mine, theirs) - lowest) / (game.budget + game.stake - 2)


class Mixture(collections.namedtuple("Mixture", "weights")):
    """An opponent that drew one strategy before the auction, by these weights."""

    def replies(self, mine, theirs, started):
        """Each answer, with its chance and with what is then known of the opponent."""
        groups = collections.defaultdict(dict)
        for strategy, weight in self.weights.items():
            groups[strategy(mine, theirs)][strategy] = weight
        total = sum(self.weights.values())
        return [(bid, sum(rest.values()) / total, Mixture(rest)) for bid, rest in groups.items()]


class Frequencies:
    """An opponent that answers as often as it was seen to. It has no replies elsewhere."""

    def __init__(self):
        self.seen = collections.defaultdict(collections.Counter)

    def watch(self, trace, seat):
        bids = [0, 0]
        for turn, answer in enumerate(trace.answers):
            mover = (trace.starter + turn) % 2
            if mover == seat:
                self._counts(bids[seat], bids[1 - seat], trace.starter == seat)[answer] += 1
            bids[mover] = answer

    def _counts(self, mine, theirs, started):
        return self.seen[mine, theirs, started and mine == 0]

    def replies(self, mine, theirs, started):
        counts = self._counts(mine, theirs, started)
        return [(bid, count / counts.total(), self) for bid, count in counts.items()]


def value(game, spite, opponent, starts, strategy=None):
    """What a strategy expects or, given none, the best reply. It is -inf if it can't be judged."""

    def my_turn(mine, theirs, rival, opening):
        bids = [strategy(mine, theirs)] if strategy else range(theirs, game.budget + 1)
        return max(
            their_turn(bid, theirs, rival, False)
            if bid > theirs or opening
            else utility(game, spite, mine, theirs)
            for bid in bids
        )

    def their_turn(mine, theirs, rival, opening):
        if mine == game.budget:
            return utility(game, spite, mine, theirs)
        outcomes = []
        for bid, chance, rest in rival.replies(theirs, mine, not starts):
            if bid == mine and not opening:
                outcomes.append(chance * utility(game, spite, mine, theirs))
            elif bid == game.budget:
                outcomes.append(chance * utility(game, spite, mine, bid))
            else:
                outcomes.append(chance * my_turn(mine, bid, rest, False))
        return sum(outcomes) if outcomes else -float("inf")

    return (my_turn if starts else their_turn)(0, 0, opponent, True)
