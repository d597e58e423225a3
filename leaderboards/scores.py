"""Mean scores and their intervals.

An entrant's score is its mean over opponents of its mean against each. Matches are the independent
unit, never rounds: a match's rounds hang together, because the players learn. Each line-up is a
stratum, and the interval is Student's with Satterthwaite's degrees of freedom.
"""

import numpy as np
import pandas as pd
from scipy import special


def scores(payoffs: pd.DataFrame, measure: str) -> pd.DataFrame:
    """Each entrant's `mean` of a measure, with `low` and `high` bounds at 95%.

    The bounds are NaN unless every line-up of the entrant was played at least twice.
    """
    rows = payoffs.dropna(subset=[measure])
    per_match = rows.groupby(["entrant", "lineup", "repetition"])[measure].mean()
    strata = per_match.groupby(["entrant", "lineup"]).agg(["mean", "var", "count"])

    meetings = rows[["entrant", "opponent", "lineup"]].drop_duplicates()
    share = 1 / meetings.groupby(["entrant", "opponent"])["lineup"].transform("size")
    weight = share.groupby([meetings["entrant"], meetings["lineup"]]).sum()
    weight /= weight.groupby("entrant").transform("sum")

    def total(terms: "pd.Series[float]") -> "pd.Series[float]":
        return terms.groupby("entrant").sum().mask(terms.isna().groupby("entrant").any())

    variance = weight**2 * strata["var"] / strata["count"]
    freedom = total(variance) ** 2 / total(variance**2 / (strata["count"] - 1))
    margin = special.stdtrit(freedom.fillna(1), 0.975) * np.sqrt(total(variance))
    mean = total(weight * strata["mean"])
    return pd.DataFrame({"mean": mean, "low": mean - margin, "high": mean + margin})
