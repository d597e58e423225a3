"""The auction paper's bounds, for rows of matches in which ELP has the paper's tuning."""

import numpy as np
import pandas as pd

from ..agents.elp import regret_bound
from .claims import Claim, at_most


def theorem_2(rows: pd.DataFrame) -> "pd.Series[float]":
    """The bound at the β that was played. With α = 1 it is Theorem 6's."""
    arms, alpha, rate = rows["arms"], rows["independence"], rows["rate"]
    logarithm = np.log(6 * arms / (alpha * rows["least_chance"]))
    return pd.Series(9 * rate * rows["rounds"] * alpha * logarithm + np.log(arms) / rate)


def corollary_3(rows: pd.DataFrame) -> "pd.Series[float]":
    """The bound at the best β. With α = 1 it is Corollary 7's."""
    sizes = rows[["arms", "independence", "rounds"]].dropna().astype(int)
    return pd.Series([regret_bound(*size) for size in sizes.to_numpy()], sizes.index)


def theorem_5(rows: pd.DataFrame) -> "pd.Series[float]":
    arms = rows["arms"]
    logarithms = np.log(36 * arms / rows["least_chance"] ** 2) * np.log(arms)
    return pd.Series(3 * arms**0.25 * np.sqrt(2 * logarithms * rows["rounds"]))


def bounded(claim: str, rows: pd.DataFrame) -> Claim:
    """Whether every match keeps within its `bound`, shown by the one that comes nearest to it.

    A reward lies in [0, 1], so a total over T rounds is trivially within T.
    """
    nearest = rows.iloc[(rows["regret"] / rows["bound"]).to_numpy().argmax()]
    return at_most(claim, nearest["regret"], nearest["bound"], nearest["rounds"])
