"""A bidder's money."""

from ..fleet import SeatState


class Account(SeatState):
    price: float = 0.0
    """What the agent counts each unit paid as costing, beyond its face value, in its rewards."""
    won: bool = False
    """In the last auction."""
    started: bool = False
    """For a bid-by-bid agent: whether it moves first in this auction."""
    purse: int = 1 << 62
    """What is left to pay with, in the whole match."""

    agent_words = 1
