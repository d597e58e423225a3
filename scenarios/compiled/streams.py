"""Random streams for compiled code.

The generator is SplitMix64 (Steele, Lea and Flood, 2014). Its whole state is one word, so a match
gets its streams for nothing; handing a NumPy generator to compiled code costs as much as hundreds
of rounds.
"""

import numpy as np

from .jit import inline
from .records import Record


class Stream(Record):
    """A seeded source of random numbers. `state` starts as the seed."""

    state: int

    @inline
    def digits(self) -> int:
        """The next number in [0, 1), times 2 to the 53."""
        bits = np.uint64(self.state) + np.uint64(0x9E3779B97F4A7C15)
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
