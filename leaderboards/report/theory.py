"""What the theory promises, as lines to draw beside what was measured."""

import numpy as np

from ...agents.elp import regret_bound, theory_rate
from ...scenarios import DollarAuction, InputError
from ...scenarios.compiled import Floats
from ...tournament.results import Setup
from .line_charts import Line


def slope(rounds: Floats, series: list[Line]) -> list[Line]:
    """A line that falls as 1/√T, from the highest of the series' first positive values."""
    heights = [np.asarray(each.y) * np.sqrt(rounds) for each in series]
    starts = [each[each > 0][0] for each in heights if (each > 0).any()]
    if not starts or len(rounds) < 2:
        return []
    return [Line("1/√T slope", rounds, max(starts) / np.sqrt(rounds), guide=True)]


def bound(setup: Setup, name: str, rounds: Floats) -> Floats | None:
    """The bound on an entrant's expected regret per round, if the paper's proof covers it.

    The rate is tuned to the whole match, so Corollary 3 speaks of the last round alone. Before
    that it is Theorem 2 at the same rate: half of the total bound grows with the rounds played.
    """
    settings = setup.entrants[name]
    is_elp = settings.get("agent") in ("elp", "threshold-elp", "malicious")
    if setup.game != DollarAuction.table or not is_elp or settings.get("tuning") != "paper":
        return None
    if setup.rotation > 1 or settings.get("oracle"):  # The rate is then not the one below.
        return None
    game, spite, length = DollarAuction(**setup.scenario), settings["spite"], int(rounds[-1])
    try:
        arms = game.arm_set(settings["arms"])
    except InputError:  # The store keeps only the name of an arm that was a function.
        return None
    count, independence = len(arms.names), int(arms.exploration(spite > 0).independence)
    if count < 2 or theory_rate(count, independence, length) >= 1 / (2 * count):
        return None
    low, high = game.utility_range(spite)
    total = (high - low) * regret_bound(count, independence, length)
    # Earlier still it is so far above any possible regret that it would flatten the chart.
    return np.where(rounds >= length / 10, total / 2 * (1 / length + 1 / rounds), np.nan)
