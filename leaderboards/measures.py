"""The ways to rank entrants."""

from typing import NamedTuple

from ..scenarios.errors import InputError, unknown


class Measure(NamedTuple):
    column: str
    """Its column in a leaderboard's table."""
    title: str
    meaning: str
    sign: int = 1
    """-1 if lower is better."""
    is_mean: bool = False
    """Whether it is a mean over matches, and so has an interval."""
    form: str = ".3f"

    @property
    def name(self) -> str:
        """Its key in `MEASURES`, by which users ask for it."""
        return next(name for name, each in MEASURES.items() if each == self)


MEASURES = {
    "payoff": Measure("score", "Score", "mean payoff, averaged over opponents", is_mean=True),
    "utility": Measure(
        "utility", "Own utility", "what the agent itself plays for, spite included", is_mean=True
    ),
    "regret": Measure(
        "regret",
        "Regret",
        "what its best fixed arm would have added, in the matches where that is known",
        sign=-1,
        is_mean=True,
    ),
    "win-rate": Measure(
        "win_rate",
        "Win rate",
        "the share of matches in which it earned more than its opponent, a draw counting half",
        is_mean=True,
        form=".1%",
    ),
    "elo": Measure("elo", "Elo", "a Bradley-Terry fit to those wins, on the Elo scale", form=".0f"),
    "nash-average": Measure(
        "nash_average",
        "Nash average",
        "its mean lead over the maximum-entropy equilibrium of entrants, which clones can't sway",
    ),
    "alpha-rank": Measure(
        "alpha_rank",
        "Alpha-rank",
        "its long-run share of a population that copies whoever earns more",
        form=".1%",
    ),
    "lottery": Measure(
        "lottery",
        "Lottery",
        "its share of the maximal lottery, a mix of entrants that nobody beats more often than not",
        form=".1%",
    ),
}
_OTHER_NAMES = {"score": "payoff", "bradley-terry": "elo", "maximal-lottery": "lottery"}


def measure(name: str) -> Measure:
    plain = name.strip().lower().replace("_", "-")
    if found := MEASURES.get(_OTHER_NAMES.get(plain, plain)):
        return found
    raise InputError(unknown("ranking", name, MEASURES))
