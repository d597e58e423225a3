"""The ways to rank entrants."""

from typing import NamedTuple

from ..core.errors import InputError, unknown


class Measure(NamedTuple):
    column: str
    """Its column in a leaderboard's table."""
    title: str
    meaning: str
    sign: int = 1
    """-1 if lower is better."""
    form: str = ".3f"
    rests_on: str | None = None
    """For a rating, the name of the mean from whose pairs it is computed."""

    @property
    def is_mean(self) -> bool:
        """Whether it is a mean over matches, and so has an interval."""
        return self.rests_on is None

    @property
    def bounds(self) -> tuple[str, str]:
        """The columns of a mean's interval."""
        prefix = f"{self.column}_" * (self.column != "score")
        return f"{prefix}low", f"{prefix}high"

    @property
    def name(self) -> str:
        """Its key in `MEASURES`, by which users ask for it."""
        return next(name for name, each in MEASURES.items() if each == self)


MEASURES = {
    "payoff": Measure("score", "Score", "mean payoff, averaged over opponents"),
    "utility": Measure("utility", "Own utility", "what the agent itself plays for, spite included"),
    "worst": Measure(
        "worst",
        "Worst",
        "its mean payoff against the opponent that pays it least",
        rests_on="payoff",
    ),
    "regret": Measure(
        "regret",
        "Regret",
        "what its best fixed arm would have added, in the matches where that is known",
        sign=-1,
    ),
    "win-rate": Measure(
        "win_rate",
        "Win rate",
        "the share of matches in which it earned more than its opponent, a draw counting half",
        form=".1%",
    ),
    "elo": Measure(
        "elo",
        "Elo",
        "a Bradley-Terry fit to those wins, on the Elo scale",
        form=".0f",
        rests_on="win-rate",
    ),
    "nash-average": Measure(
        "nash_average",
        "Nash average",
        "its mean lead over the maximum-entropy equilibrium of entrants, which clones can't sway",
        rests_on="payoff",
    ),
    "alpha-rank": Measure(
        "alpha_rank",
        "Alpha-rank",
        "its long-run share of a population that copies whoever earns more",
        form=".1%",
        rests_on="payoff",
    ),
    "lottery": Measure(
        "lottery",
        "Lottery",
        "its share of the maximal lottery, a mix of entrants that nobody beats more often than not",
        form=".1%",
        rests_on="win-rate",
    ),
}
_OTHER_NAMES = {"score": "payoff", "bradley-terry": "elo", "maximal-lottery": "lottery"}


def measure(name: str) -> Measure:
    plain = name.strip().lower().replace("_", "-")
    if found := MEASURES.get(_OTHER_NAMES.get(plain, plain)):
        return found
    raise InputError(unknown("ranking", name, MEASURES))
