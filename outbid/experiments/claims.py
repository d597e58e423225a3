"""Claims, and the criteria that decide them. A measure that is NaN never meets a criterion."""

import math
from typing import Literal, NamedTuple

import numpy as np
import pandas as pd

from ..leaderboards.report import Chart

Verdict = Literal["true", "false", "vacuous"]


class Claim(NamedTuple):
    claim: str
    expected: str
    measured: str
    holds: Verdict


class Outcome(NamedTuple):
    claims: list[Claim]
    data: pd.DataFrame
    figures: dict[str, Chart]
    """By the stem of each one's file."""


def verdict(holds: object) -> Verdict:
    return "true" if holds else "false"


def number(value: float) -> str:
    return f"{value:z,.0f}" if abs(value) >= 100 else f"{value:z.3g}"


def equal(claim: str, measured: float, expected: float) -> Claim:
    return Claim(claim, number(expected), number(measured), verdict(measured == expected))


def at_most(claim: str, measured: float, bound: float, trivial: float = math.inf) -> Claim:
    """An upper bound. It is vacuous if it is no better than `trivial`, which any play meets."""
    expected = f"≤ {number(bound)}"
    if trivial < math.inf:
        expected += f" (trivially ≤ {number(trivial)})"
    holds = "vacuous" if bound >= trivial and measured <= bound else verdict(measured <= bound)
    return Claim(claim, expected, number(measured), holds)


def at_least(claim: str, measured: float, bound: float) -> Claim:
    return Claim(claim, f"≥ {number(bound)}", number(measured), verdict(measured >= bound))


def grows(
    claim: str, rows: pd.DataFrame, x: str, y: str, least: float = -math.inf, most: float = math.inf
) -> Claim:
    """Whether the mean of y goes as x to a power within limits, by least squares on logarithms."""
    means = rows.groupby(x)[y].mean()
    power = math.nan
    if (means > 0).all():
        power = np.polyfit(np.log(means.index.to_numpy()), np.log(means.to_numpy()), 1)[0]
    limits = [f"≥ {least:g}"] * (least > -math.inf) + [f"≤ {most:g}"] * (most < math.inf)
    expected = f"exponent {' and '.join(limits)}"
    return Claim(claim, expected, f"{power:z.3f}", verdict(least <= power <= most))
