"""The global generators of `random`, NumPy and PyTorch, which only users' agents draw from."""

import contextlib
import random
import sys
from collections.abc import Iterator

import numpy as np

# An agent may replace these functions.
_SEED_RANDOM, _SEED_NUMPY = random.seed, np.random.seed


def seed_globals(seed: int) -> None:
    _SEED_RANDOM(seed)
    _SEED_NUMPY(seed % 2**32)
    if generator := getattr(sys.modules.get("torch"), "default_generator", None):
        generator.manual_seed(seed)


@contextlib.contextmanager
def seeded_globals(seed: int) -> Iterator[None]:
    """Seed those of `random` and NumPy for a while, and then put them back as they were."""
    python, numpy = random.getstate(), np.random.get_state()
    _SEED_RANDOM(seed)
    _SEED_NUMPY(seed % 2**32)
    try:
        yield
    finally:
        random.setstate(python)
        np.random.set_state(numpy)
