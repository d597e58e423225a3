"""Mean scores, their intervals, and which of them the data can tell apart.

An entrant's score is its mean over opponents of its mean against each. Matches are the independent
unit, never rounds: a match's rounds hang together, because the players learn. Each line-up is a
stratum, and an interval is Student's with Satterthwaite's degrees of freedom. Learners now and
then lock into an unusual outcome, which skews their payoffs, so the interval is moved toward the
long tail by the first Cornish-Fisher term. Two entrants' scores share the matches in which they
met, so their difference is judged with their covariance.
"""

import functools

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import sparse, special

from ..scenarios.compiled import Floats, Floats2, Longs

_DRAWS, _MOST_BLOCKS, _FEWEST_BLOCKS, _ALL_DRAWS_UP_TO = 500, 40, 4, 200
"""The draws in a block. A field of over 200 entrants gets fewer blocks."""
_ROWS = 64


class Scores:
    """One measure of a table of payoffs. Arrays follow `entrants`, which are in alphabetical order.

    Whatever needs a variance is NaN unless each of the entrant's line-ups was played twice or more.

    Args:
        payoffs: Rows as in `Results.payoffs`. Those where the measure is unknown are left out.
        measure: The column to score.
        looks: How often the run looked at its results to decide what to play next. The 5% chance
            of error is shared among the looks.
        rotation: How many repetitions in a row are one unit, because roles rotate among them.
        share: The share of all line-ups that was played. Below 1, the luck of that draw counts too.
    """

    def __init__(
        self,
        payoffs: pd.DataFrame,
        measure: str = "payoff",
        looks: int = 1,
        rotation: int = 1,
        share: float = 1.0,
    ) -> None:
        rows = payoffs[payoffs[measure].notna()]
        self.measure, self.quantile = measure, 1 - 0.025 / looks
        who, self.entrants = pd.factorize(rows["entrant"], sort=True)
        where, self.line_ups = pd.factorize(rows["lineup"], sort=True)
        rival = pd.factorize(rows["opponent"])[0]
        match = _codes(where, rows["repetition"].to_numpy(np.int64) // rotation)[0]

        # A stratum is an entrant in a line-up, and a unit is an entrant in a match.
        stratum, strata = _codes(who, where)
        unit, units = _codes(stratum, match)
        values = np.bincount(unit, rows[measure].to_numpy(np.float64)) / np.bincount(unit)
        owner, within = who[strata], stratum[units]
        sizes = np.bincount(within)
        means = np.bincount(within, values) / sizes

        # Each opponent weighs the same, and its weight is shared among the line-ups that hold it.
        meetings = _codes(stratum, rival)[1]
        pair = _codes(who[meetings], rival[meetings])[0]
        shares = np.bincount(stratum[meetings], 1 / np.bincount(pair)[pair])
        weights = shares / np.bincount(owner, shares)[owner]
        self.mean: Floats = np.bincount(owner, weights * means).astype(np.float64)

        residuals = values - means[within]
        residuals[abs(residuals) < 1e-13 * abs(values)] = 0  # Rounding is not noise.
        residuals *= (weights / np.sqrt(sizes * (sizes - 1).clip(min=1)))[within]
        self._third = np.bincount(who[units], residuals**3 * ((1 - 1 / sizes) ** 1.5)[within])

        # The covariance of each two strata of one line-up, and of each stratum with itself.
        sources, spare = match[units], (sizes - 1).clip(min=1)
        if share < 1:
            # The usual two-stage variance, in which each line-up is one more source of luck.
            drawn = np.bincount(owner)[owner]
            scale = np.sqrt((1 - share) * drawn / (drawn - 1).clip(min=1))
            between = weights * (means - self.mean[owner]) * scale
            residuals = np.append(residuals * np.sqrt(share), between)
            sources = np.append(sources, match.max(initial=-1) + 1 + where[strata])
            within, spare = np.append(within, np.arange(len(sizes))), np.ones_like(spare)
            self._third = self._third * share**1.5 + np.bincount(owner, between**3)
        shape = sources.max(initial=-1) + 1, len(sizes)
        by_match = sparse.csc_array((residuals, (sources, within)), shape)
        self._shared = (by_match.T @ by_match).tocoo()
        self._owner, self._line_up, self._spare = owner, where[strata], spare
        self._parts = np.where(sizes > 1, np.bincount(within, residuals**2), np.nan)
        self.variance: Floats = np.bincount(owner, self._parts).astype(np.float64)
        self._spread = np.bincount(owner, self._parts**2 / self._spare).astype(np.float64)
        self.freedom = _freedom(self.variance, self._spread)

    @property
    def table(self) -> pd.DataFrame:
        """Each entrant's `mean`, with `low` and `high` bounds at 95%."""
        margin = special.stdtrit(self.freedom, self.quantile) * np.sqrt(self.variance)
        skew = self._third / np.where(self.variance > 0, self.variance, 1)
        centre = self.mean + skew * (2 * special.ndtri(self.quantile) ** 2 + 1) / 6
        columns = {"mean": self.mean, "low": centre - margin, "high": centre + margin}
        return pd.DataFrame(columns, index=pd.Index(self.entrants, name="entrant"))

    def _by_pair(self, terms: Floats) -> sparse.csr_array:
        """Terms for each two strata of one line-up, summed for each two entrants."""
        pairs = self._owner[self._shared.row], self._owner[self._shared.col]
        return sparse.csr_array((terms, pairs), (len(self.mean), len(self.mean)))

    @functools.cached_property
    def above(self) -> NDArray[np.bool_]:
        """Whether the data shows one score to be above another. With no intervals, if it is."""
        # In a line-up that holds both, the two strata count as one, that of their difference.
        shared = self._shared
        mine, theirs = self._parts[shared.row], self._parts[shared.col]
        merged = ((mine + theirs - 2 * shared.data) ** 2 - mine**2 - theirs**2) / self._spare[
            shared.row
        ]
        covariance, spread = self._by_pair(shared.data), self._by_pair(merged)
        above = clearly_above(self.mean)
        for start in range(0, len(above), _ROWS):
            rows = slice(start, start + _ROWS)
            lead = self.mean[rows, None] - self.mean - _rounding(self.mean)
            scatter = self.variance[rows, None] + self.variance - 2 * covariance[rows].toarray()
            error = np.sqrt(scatter.clip(min=0))
            # Student's quantile is slow to find, and lies between those of its two extremes.
            least, most = special.stdtrit([np.inf, 1], self.quantile)
            above[rows] &= ~(lead <= least * error)
            close = above[rows] & (lead <= most * error)
            total = self._spread[rows, None] + self._spread + spread[rows].toarray()
            quantiles = special.stdtrit(_freedom(scatter[close], total[close]), self.quantile)
            above[rows][close] = lead[close] > quantiles * error[close]
        return above

    def chance_first(self, sign: int = 1) -> Floats:
        """Each entrant's chance of truly having the highest score or, with sign -1, the lowest.

        Scores are drawn around their estimates, with their covariance and Student's tails.
        """
        count = len(self.mean)
        if not count or np.isnan(self.variance).any():
            return np.full(count, np.nan)
        rng, error = np.random.default_rng(0), np.sqrt(self.variance)
        scale = sparse.diags_array(1 / np.where(error > 0, error, 1))
        correlation = (scale @ self._by_pair(self._shared.data) @ scale).toarray()
        np.fill_diagonal(correlation, 1 + 1e-9)  # Two scores may move exactly together.
        root, freedom = np.linalg.cholesky(correlation).T, self.freedom.clip(max=1e6)
        blocks = min(_MOST_BLOCKS, max(_FEWEST_BLOCKS, _MOST_BLOCKS * _ALL_DRAWS_UP_TO // count))
        firsts = np.zeros(count)
        for _ in range(blocks):
            block = rng.standard_normal((_DRAWS, count))
            tails = np.sqrt(freedom / rng.chisquare(freedom, block.shape)) * error
            draws = sign * self.mean + block @ root * tails
            best = draws >= draws.max(axis=1, keepdims=True) - _rounding(self.mean)
            firsts += (best / best.sum(axis=1, keepdims=True)).sum(axis=0)
        return firsts / (blocks * _DRAWS)

    def doubt(self, first: int, second: int) -> "pd.Series[float]":
        """What each line-up adds to the variance of the difference between two scores."""
        sign = (self._owner == first).astype(np.float64) - (self._owner == second)
        shared = self._shared
        terms = shared.data * sign[shared.row] * sign[shared.col]
        parts = np.bincount(self._line_up[shared.row], terms, len(self.line_ups))
        return pd.Series(parts, self.line_ups, dtype=float)


def _codes(first: Longs, second: Longs) -> tuple[Longs, Longs]:
    """A number for each distinct pair, row by row, and the first row of each pair."""
    keys = first * (second.max(initial=0) + 1) + second
    _, rows, codes = np.unique(keys, return_index=True, return_inverse=True)
    return codes, rows


def _freedom(variance: Floats, spread: Floats) -> Floats:
    """Satterthwaite's degrees of freedom."""
    return np.divide(variance**2, spread, np.full_like(variance, np.inf), where=spread > 0).clip(1)


def _rounding(values: Floats) -> float:
    return 1e-10 * float(abs(values[np.isfinite(values)]).max(initial=0))


def clearly_above(values: Floats, margin: Floats2 | float = 0.0) -> NDArray[np.bool_]:
    """Whether each value exceeds each other by more than a margin, and by more than rounding."""
    return np.asarray(values[:, None] - values > margin + _rounding(values))


def places(values: Floats, above: NDArray[np.bool_]) -> dict[str, Longs]:
    """Each entrant's `rank`, and the `best_rank` and `worst_rank` that the data leaves open.

    Going down the order, a new rank begins only where all above are clearly above all below.
    """
    count = len(values)
    order = np.argsort(-values, kind="stable")
    unclear = np.triu(~above[np.ix_(order, order)])
    reach = np.maximum.accumulate((unclear * np.arange(count)).max(axis=1, initial=0))
    begins = np.append(True, reach < np.arange(1, count + 1))[:count]
    rank = np.empty(count, np.int64)
    rank[order] = np.maximum.accumulate(begins * np.arange(1, count + 1))
    return {
        "rank": rank,
        "best_rank": 1 + above.sum(axis=0),
        "worst_rank": count - above.sum(axis=1),
    }
