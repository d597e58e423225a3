"""The peak of a logistic model's likelihood within a box, and profile intervals around it."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..agents.escalator_likelihood import log_likelihood
from ..scenarios.compiled import Floats, Floats2

REACH = 1.959964
"""A 95% interval ends where √(2 × the fall in log-likelihood) is this."""

_NUDGE = 1e-6
_RIDGES = 6


class Point(NamedTuple):
    place: Floats
    height: float
    """The log-likelihood."""


class Surface(NamedTuple):
    log_odds: Callable[[Floats], Floats]
    """Those of each observed outcome, at a place."""
    low: Floats
    high: Floats

    def slopes(self, place: Floats, odds: Floats) -> tuple[Floats, Floats2]:
        """The gradient, and Fisher's information."""
        changes = np.empty((len(place), len(odds)))
        for axis, nudge in enumerate(np.eye(len(place)) * _NUDGE):
            np.subtract(self.log_odds(place + nudge), odds, out=changes[axis])
        surprise = 1 / (1 + np.exp(np.minimum(odds, 700)))
        gradient = changes @ surprise / _NUDGE
        changes *= np.sqrt(surprise * (1 - surprise)) / _NUDGE
        return gradient, changes @ changes.T

    def climb(self, start: Floats, held: int | None = None, tolerance: float = 1e-3) -> Point:
        """Damped Fisher scoring, which needs far fewer passes over the data than BFGS does."""
        place = np.clip(start, self.low, self.high)
        odds = self.log_odds(place)
        height, damping = log_likelihood(odds), 0.01
        for _ in range(200):
            gradient, information = self.slopes(place, odds)
            free = np.where(gradient > 0, place < self.high, place > self.low)
            free &= np.arange(len(place)) != held
            if gradient @ _solve(information, gradient, free, 0.01) < tolerance:
                break
            while True:
                step = _solve(information, gradient, free, damping)
                trial = np.clip(place + step / max(1, np.abs(step).max()), self.low, self.high)
                odds = self.log_odds(trial)
                if (gain := log_likelihood(odds) - height) > 0:
                    break
                if (damping := damping * 10) > 1e9:
                    return Point(place, height)
            place, height, damping = trial, height + gain, max(damping / 10, 1e-3)
            if gain < tolerance / 10:
                break
        return Point(place, height)

    def intervals(self, peak: Point, restarts: Sequence[Floats]) -> tuple[Floats2, Point]:
        """Each axis's two ends, and the highest point that was met on the way to them.

        Where one ridge ends another may go on, so each end is tried again from the restarts.
        """
        _, information = self.slopes(peak.place, self.log_odds(peak.place))
        covariance = np.linalg.inv(information + np.eye(len(information)))
        ends, met = np.empty((len(covariance), 2)), [peak]
        for axis, spread in enumerate(covariance):
            for side, sign in enumerate((-1, 1)):
                stride = sign * REACH * spread / np.sqrt(spread[axis])
                start = peak
                for _ in range(_RIDGES):
                    end = self._end(peak, start, axis, stride, met)
                    if end == (self.low, self.high)[side][axis]:
                        break
                    along = np.arange(len(spread)) == axis
                    for each in restarts:
                        met.append(self.climb(np.where(along, end + sign * 0.02, each), axis, 0.01))
                    start = _furthest(peak, met, axis, sign)
                    if sign * start.place[axis] <= sign * end:
                        break
                    stride = 0.2 * sign * along
                ends[axis, side] = end
        for axis in range(len(ends)):
            low, high = (_furthest(peak, met, axis, sign).place[axis] for sign in (-1, 1))
            ends[axis] = min(ends[axis, 0], low), max(ends[axis, 1], high)
        return ends, max(met, key=lambda point: point.height)

    def _end(self, peak: Point, start: Point, axis: int, stride: Floats, met: list[Point]) -> float:
        """Walk out along one ridge, until it has fallen too far below the peak."""
        limit = (self.high if stride[axis] > 0 else self.low)[axis]
        inside, reached, shrunk = start.place, _root(peak, start), False
        for _ in range(40):
            if inside[axis] == limit:
                break
            point = self.climb(inside + stride, axis, 0.01)
            met.append(point)
            root = _root(peak, point)
            stride = point.place - inside
            if abs(root - REACH) < 0.05:
                return float(point.place[axis])
            share = (REACH - reached) / max(root - reached, 1e-9)
            if root > REACH:
                # A long stride may have lost the ridge, so it is never trusted as a bracket.
                stride, shrunk = stride * np.clip(share, 0.2, 0.95), True
            else:
                inside, reached = point.place, root
                stride, shrunk = stride * np.clip(share - 1, 0.05, 1 if shrunk else 2), False
        return float(inside[axis])


def _root(peak: Point, point: Point) -> float:
    return float(np.sqrt(2 * max(peak.height - point.height, 0)))


def _furthest(peak: Point, points: list[Point], axis: int, sign: int) -> Point:
    """Of those that are high enough to lie in the intervals."""
    inside = (point for point in points if _root(peak, point) < REACH)
    return max(inside, key=lambda point: sign * point.place[axis])


def _solve(
    information: Floats2, gradient: Floats, free: NDArray[np.bool_], damping: float
) -> Floats:
    damped = information * np.outer(free, free) + damping * np.eye(len(free))
    return np.asarray(np.linalg.solve(damped, gradient * free))
