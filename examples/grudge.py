"""A bid function that uses `history` and `memory`."""


def bid(view, patience=20):
    """Opens low. It fights for the prize only while fighting has lately paid."""
    memory = view.memory
    if memory.get("round") != view.round:  # Decide once in each auction.
        recent = view.history[-patience:]
        memory["round"] = view.round
        memory["fight"] = sum(past.payoff for past in recent) >= 0
    limit = view.stake // 2 if memory["fight"] else 1
    return view.theirs + 1 if view.theirs < min(limit, view.budget) else None
