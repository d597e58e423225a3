"""The escalator that best explains some logs, by maximum likelihood."""

import dataclasses
import json
import math
import os
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

import numpy as np
import threadpoolctl

from ..agents.escalator import Escalator
from ..agents.escalator_likelihood import Decisions, Likelihood, log_likelihood
from ..core.errors import unknown
from ..scenarios import InputError
from ..scenarios.compiled import Floats, Floats2
from . import logs
from .surface import Point, Surface


class Range(NamedTuple):
    """Where a setting is sought, on the scale of log(value + offset)."""

    low: float
    high: float
    offset: float = 0.0
    widest: float = 10.0
    """The largest ratio of an interval's ends, each with the offset, that still pins it down."""


RANGES = {
    "loss_aversion": Range(0.05, 50),
    "sunk_cost": Range(0, 1, offset=1, widest=1.4),
    "noise": Range(0.001, 100),
    "wins": Range(0.01, 1000),
    "bids": Range(0.01, 1000),
    "rate": Range(0, 100, offset=0.01),
    "forgetting": Range(0, 1, offset=0.01),
}
_FEW = 5_000
_STARTS = 24
_SAMPLE = 3_000
"""The decisions on which the starts are tried. Only the best few go on to all of them."""


class Estimate(NamedTuple):
    value: float
    low: float
    high: float
    """The ends of its 95% profile-likelihood interval."""
    pinned: bool
    """False if the interval is very wide, or ends only because the search does."""


@dataclasses.dataclass(frozen=True)
class Fit:
    """A fitted escalator. `print` shows all of it."""

    entrant: Escalator
    estimates: Mapping[str, Estimate]
    """For each setting that was not fixed."""
    log_likelihood: float
    decisions: int
    bids: int
    jumps: int
    """Bids above the least raise. Each counts as a decision to bid, whatever its size."""

    @property
    def baseline(self) -> float:
        """The log-likelihood of a coin that bids as often as the logs do."""
        counts = (self.bids, self.decisions - self.bids)
        return sum(count * math.log(count / self.decisions) for count in counts if count)

    def toml(self) -> str:
        """The table that enters it in a tournament file."""
        name = json.dumps(self.entrant.name, ensure_ascii=False)
        lines = ["[[entrants]]", 'agent = "escalator"', f"name = {name}"]
        for key in RANGES:
            loose = key in self.estimates and not self.estimates[key].pinned
            lines.append(
                f"{key} = {getattr(self.entrant, key):.5g}" + "  # not pinned down" * loose
            )
        return "\n".join(lines)

    def __str__(self) -> str:
        lines = [
            f"Decisions: {self.decisions:,}. Bids: {self.bids:,}. Jump bids: {self.jumps:,}.",
            "A jump counts as a decision to bid. The fitted escalator only ever raises by 1.",
            f"Log-likelihood: {self.log_likelihood:,.2f}, against {self.baseline:,.2f} "
            "for a coin that bids as often.",
            "",
            f"{'Setting':14}{'Estimate':>10}   95% interval",
        ]
        for key in RANGES:
            note = "fixed"
            if each := self.estimates.get(key):
                note = f"{each.low:.4g} to {each.high:.4g}"
                note = note if each.pinned else f"{note:22} not pinned down"
            lines.append(f"{key:14}{getattr(self.entrant, key):>10.4g}   {note}")
        if loose := [key for key, each in self.estimates.items() if not each.pinned]:
            lines += ["", f"The data can't pin down {', '.join(loose)}."]
            lines.append("Add logs, or hold some settings fixed.")
        if self.estimates and self.decisions < _FEW:
            lines.append(f"With under {_FEW:,} decisions, the intervals tend to be too narrow.")
        return "\n".join([*lines, "", self.toml()])


def fit(
    *paths: str | os.PathLike[str], name: str = "fitted", fixed: Mapping[str, float] | None = None
) -> Fit:
    """Fit one escalator to some logs. Each log is a match, which it begins afresh.

    Args:
        paths: Files as `outbid play` writes them.
        name: The fitted entrant's.
        fixed: Settings to hold at given values.
    """
    fixed = fixed or {}
    for key in sorted(fixed.keys() - RANGES.keys()):
        raise InputError(unknown("setting", key, RANGES))
    given = Escalator(name=name, **fixed).model_dump(include=set(RANGES))
    for key, (low, high, *_) in RANGES.items():
        if not low <= given[key] <= high:
            raise InputError(f"{key} can be fixed from {low:g} to {high:g}, not at {given[key]:g}")
    decisions, jumps = logs.read([Path(path) for path in paths])
    scale = _Scale([key for key in RANGES if key not in fixed], given)
    estimates = {}
    if scale.keys:
        with threadpoolctl.threadpool_limits(1):  # Threads only slow products of seven rows.
            peak, ends = _search(scale, decisions)
        for key, *places in zip(scale.keys, peak.place, *ends.T, strict=True):
            estimates[key] = _estimate(key, np.array(places))
    settings = given | {key: each.value for key, each in estimates.items()}
    height = log_likelihood(Likelihood(decisions).log_odds(settings))
    count, bids = len(decisions.raised), int(decisions.raised.sum())
    return Fit(Escalator(name=name, **settings), estimates, height, count, bids, jumps)


class _Scale:
    """The coordinates in which the free settings are sought."""

    def __init__(self, keys: list[str], given: dict[str, float]) -> None:
        self.keys, self.given = keys, given
        self.offset = np.array([RANGES[key].offset for key in keys])

    def place(self, values: list[float]) -> Floats:
        return np.asarray(np.log(self.offset + values))

    def surface(self, decisions: Decisions) -> Surface:
        likelihood = Likelihood(decisions)

        def log_odds(place: Floats) -> Floats:
            values = (np.exp(place) - self.offset).tolist()
            return likelihood.log_odds(self.given | dict(zip(self.keys, values, strict=True)))

        low = self.place([RANGES[key].low for key in self.keys])
        return Surface(log_odds, low, self.place([RANGES[key].high for key in self.keys]))


def _search(scale: _Scale, decisions: Decisions) -> tuple[Point, Floats2]:
    surface, sample = scale.surface(decisions), scale.surface(decisions.first(_SAMPLE))
    default = scale.place([scale.given[key] for key in scale.keys])
    scatter = np.random.default_rng(0).uniform(surface.low, surface.high, (_STARTS, len(default)))
    scattered = [default, *(scatter + default) / 2]
    tops = [sample.climb(start) for start in scattered]
    tops.sort(key=lambda point: -point.height)
    # The first logs may be unlike the rest, so the defaults get a second chance.
    starts = [tops[0].place, tops[_STARTS // 2].place, default]
    best = max(map(surface.climb, starts), key=lambda point: point.height)
    # It is short logs whose likelihood has many ridges, and they are cheap to search.
    restarts = scattered[: min(8, 10 * _SAMPLE // len(decisions.mine))]
    while True:
        peak = surface.climb(best.place, tolerance=1e-5)
        ends, best = surface.intervals(peak, restarts)
        if best.height < peak.height + 0.02:
            return peak, ends


def _estimate(key: str, places: Floats) -> Estimate:
    sought = RANGES[key]
    values = np.clip(np.exp(places) - sought.offset, sought.low, sought.high).round(12)
    value, low, high = values.tolist()
    # 0, and a share's 1, are the setting's own bounds. The others are only the search's.
    cut_short = 0 < low <= sought.low * 1.001 or 1 < sought.high <= high * 1.001
    narrow = high + sought.offset <= sought.widest * (low + sought.offset)
    return Estimate(value, low, high, narrow and not cut_short)
