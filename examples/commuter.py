"""A route function."""


def route(view, tolerance=0.05, restlessness=0.2):
    """Keeps its route, but may try another after a trip that was much slower than usual."""
    if not view.history:
        return int(view.rng.integers(view.routes))
    last = view.history[-1]
    usual = view.memory.get("usual", last.cost)
    view.memory["usual"] = 0.95 * usual + 0.05 * last.cost
    if last.cost > (1 + tolerance) * usual and view.rng.random() < restlessness:
        return int(view.rng.integers(view.routes))
    return last.route
