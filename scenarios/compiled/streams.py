"""Random streams for compiled code.

The generator is SplitMix64 (Steele, Lea and Flood, 2014). Its whole state is one word, so a match
gets its streams for nothing; handing a NumPy generator to compiled code costs as much as hundreds
of rounds.
"""

import math

import numpy as np

from .jit import inline
from .records import Floats, Record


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
        """A standard normal number, by the method of Box and Muller."""
        radius = math.sqrt(-2 * math.log(1 - self.uniform()))
        return radius * math.cos(2 * math.pi * self.uniform())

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
