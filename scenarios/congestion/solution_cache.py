"""Solutions and route sets that took a while, kept for later runs."""

import hashlib
import pickle
import time
from collections.abc import Callable
from typing import TypeVar, cast

from ...core.cache import cache_folder, load, save
from ..compiled.jit import compiled_folder
from .network import Network

_LEAST_SECONDS = 0.5

Value = TypeVar("Value")


def kept(work: Callable[..., Value], network: Network, *settings: float) -> Value:
    """`work(network, *settings)`, from the cache if this version of the source has done it."""
    key = repr((compiled_folder().name, work.__name__, network.digest, settings))
    # Not beside the compiled code, which submissions may read.
    path = cache_folder() / "solutions" / hashlib.sha256(key.encode()).hexdigest()
    if stored := load(path):
        return cast(Value, pickle.loads(stored))
    start = time.monotonic()
    value = work(network, *settings)
    if time.monotonic() - start >= _LEAST_SECONDS:
        save(path, pickle.dumps(value))
    return value
