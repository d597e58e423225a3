"""The global generators of `random` and `numpy.random`, which only users' agents draw from."""

import contextlib
import random
from collections.abc import Iterator

import numpy as np

# An agent may replace these functions.
_SEED_RANDOM, _SEED_NUMPY = random.seed, np.random.seed


def seed_globals(seed: int) -> None:
    _SEED_RANDOM(seed)
    _SEED_NUMPY(seed % 2**32)


@contextlib.contextmanager
def seeded_globals(seed: int) -> Iterator[None]:
    """Seed them for a while, and then put them back as they were."""
    python, numpy = random.getstate(), np.random.get_state()
    seed_globals(seed)
    try:
        yield
    finally:
        random.setstate(python)
        np.random.set_state(numpy)
