"""The auction's variants in plain Python. A strategy is a function of (mine, theirs)."""

import itertools
import math
import statistics


def hold(strategies, order, budgets, purses=None):
    """One auction's moves and last bids."""
    purses = purses or budgets
    bids, moves, gone = [0] * len(order), [], set()
    for turn, seat in enumerate(itertools.cycle(order)):
        highest = max(bids)
        if (highest and bids[seat] == highest) or (not highest and turn == len(order)):
            break
        if (seat, "out") in gone or highest >= min(budgets[seat], purses[seat]):
            continue
        bid = highest if (seat, "broke") in gone else strategies[seat](bids[seat], highest)
        if highest < bid <= purses[seat]:
            bids[seat] = bid
            moves.append((seat, bid))
            continue
        followed = any(purses[later] for later in order[turn + 1 :])
        moves.append((seat, "defer" if not highest and followed else "pass"))
        gone.add((seat, "out" if highest else "broke" if bid else "waiting"))
    return moves, bids


def payments(game, bids):
    payers = sorted(bids)[-2:] if game.payment == "top-two" else bids
    return [bid if bid in payers else 0 for bid in bids]


def profits(game, bids):
    prizes = [game.stake if 0 < bid == max(bids) else 0 for bid in bids]
    return [prize - paid for prize, paid in zip(prizes, payments(game, bids), strict=True)]


def utility(game, bids, seat, spite):
    others = profits(game, bids)
    return (1 - spite) * others.pop(seat) - spite * statistics.fmean(others)


def noisy_endings(game, strategies, order, bids=None, turn=0, out=()):
    """Every way in which an auction with slips can end, as its chance and its last bids."""
    bids, seat = bids or [0] * len(order), order[turn % len(order)]
    highest = max(bids)
    if highest in (game.budget, bids[seat]) if highest else turn == len(order):
        yield 1, bids
        return
    if seat in out:
        yield from noisy_endings(game, strategies, order, bids, turn + 1, out)
        return
    meant = strategies[seat](bids[seat], highest)
    slip = highest if meant > highest else highest + 1
    for chance, bid in ((1 - game.noise, meant), (game.noise, slip)):
        after = [*bids[:seat], bid if bid > highest else bids[seat], *bids[seat + 1 :]]
        gone = (*out, seat) if 0 < bid == highest else out
        if chance:
            for rest, ending in noisy_endings(game, strategies, order, after, turn + 1, gone):
                yield chance * rest, ending


def expected_utility(game, mixes, seat, spite=0.0):
    """When each draws its strategy from a mix of {strategy: chance}, and any order is as likely."""
    orders, total = list(itertools.permutations(range(len(mixes)))), 0
    for strategies in itertools.product(*mixes):
        weight = math.prod(mix[each] for mix, each in zip(mixes, strategies, strict=True))
        for order in orders:
            for chance, bids in noisy_endings(game, strategies, order):
                total += weight * chance * utility(game, bids, seat, spite) / len(orders)
    return total
