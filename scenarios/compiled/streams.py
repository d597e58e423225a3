"""Random streams for compiled code.

The generator is SplitMix64 (Steele, Lea and Flood, 2014). Its whole state is one word, so a match
gets its streams for nothing; handing a NumPy generator to compiled code costs as much as hundreds
of rounds.
"""

import math

import numpy as np

from .jit import inline
from .records import Floats, Record

_LAYERS, _TAIL = 256, 3.6541528853610088


def _ziggurat() -> Floats:
    """The half-widths of layers of equal area that cover the bell curve, from the base up."""
    height = math.exp(-_TAIL * _TAIL / 2)
    area = _TAIL * height + math.sqrt(math.pi / 2) * math.erfc(_TAIL / math.sqrt(2))
    edges = [area / height, _TAIL]
    while len(edges) < _LAYERS:
        height += area / edges[-1]
        edges.append(math.sqrt(-2 * math.log(height)))
    return np.array([*edges, 0.0])


_EDGES = _ziggurat()
_HEIGHTS = np.exp(-(_EDGES**2) / 2)


class Stream(Record):
    """A seeded source of random numbers. `state` starts as the seed."""

    state: int

    @inline
    def digits(self) -> int:
        """The next number in [0, 1), times 2 to the 53."""
        bits = np.uint64(np.int64(self.state)) + np.uint64(0x9E3779B97F4A7C15)
        self.state = np.int64(bits)  # type: ignore[assignment]
        bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
        bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
        bits ^= bits >> np.uint64(31)
        return int(np.int64(bits >> np.uint64(11)))

    @inline
    def uniform(self) -> float:
        """The next number in [0, 1)."""
        return self.digits() * 2.0**-53

    @inline
    def below(self, limit: int) -> int:
        """The next whole number in [0, limit)."""
        return int(self.uniform() * limit)

    @inline
    def choice(self, weights: Floats) -> int:
        """An index, with a chance in proportion to its weight."""
        rest, last = self.uniform() * weights.sum(), 0
        for index in range(len(weights)):
            if weights[index] > 0:
                rest, last = rest - weights[index], index
                if rest < 0:
                    break
        return last

    @inline
    def normal(self) -> float:
        """A standard normal number, by the ziggurat of Marsaglia and Tsang (2000)."""
        while True:
            digits = self.digits()
            layer = np.uint32(digits % _LAYERS)
            number = ((digits >> 8) * 2.0**-44 - 1) * _EDGES[layer]
            if abs(number) < _EDGES[layer + 1]:
                return float(number)
            if not layer:
                return math.copysign(self._normal_tail(), number)
            low, high = _HEIGHTS[layer], _HEIGHTS[layer + 1]
            if low + self.uniform() * (high - low) < math.exp(-number * number / 2):
                return float(number)

    @inline
    def _normal_tail(self) -> float:
        while True:
            beyond = -math.log(1 - self.uniform()) / _TAIL
            if -2 * math.log(1 - self.uniform()) > beyond * beyond:
                return _TAIL + beyond

    @inline
    def beta(self, a: float, b: float) -> float:
        """A number in [0, 1] from the beta distribution, whose mean is a / (a + b)."""
        first = self._log_gamma(a)
        return 1 / (1 + math.exp(min(self._log_gamma(b) - first, 700.0)))

    @inline
    def _log_gamma(self, shape: float) -> float:
        """A gamma variate by Marsaglia and Tsang (2000), as a logarithm so as not to underflow."""
        if not 0 < shape < math.inf:
            raise ValueError("a beta distribution's parameters must be above 0")
        boost = math.log(1 - self.uniform()) / shape if shape < 1 else 0.0
        mode = shape + (shape < 1) - 1 / 3
        while True:
            normal = self.normal()
            cube = (1 + normal / math.sqrt(9 * mode)) ** 3
            if cube > 0:
                limit = normal * normal / 2 + mode * (1 - cube + math.log(cube))
                if math.log(1 - self.uniform()) < limit:
                    return math.log(mode * cube) + boost
