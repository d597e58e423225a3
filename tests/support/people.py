"""Logs of simulated play."""

from outbid.people import logs
from outbid.scenarios import DollarAuction
from outbid.tournament import AuctionMatch


def simulate(path, agent, rounds, seed=1, rival="escalator", stake=20, budget=50):
    """Log the decisions that an agent makes in a real match."""
    game, wins = DollarAuction(stake=stake, budget=budget), 0
    with AuctionMatch(game, [agent, rival], rounds, seed) as match, logs.new_log(path) as file:
        for played in range(1, rounds + 1):
            last = [0, 0]
            for who, move in match.advance(1).auction.moves:
                bid = move if isinstance(move, int) else None
                if who == 0:
                    logs.write(file, logs.Decision(played, stake, budget, wins, *last, bid))
                last[who] = bid or last[who]
            wins += last[0] > last[1]
    return path
