"""Calling a user's function that may be a coroutine, or find its server down."""

import asyncio
import functools
import inspect
import itertools
import time
from collections.abc import Callable
from typing import Any

import numpy as np

from ..faults import Unavailable
from ..match_link import Link

_QUICK, _QUICK_CALLS = 1e-4, 20
"""A function that answers in so many seconds, so often in a row, waits on no server."""


@functools.cache
def _event_loop() -> asyncio.AbstractEventLoop:
    """One for the process, since a client that an agent keeps is bound to its loop."""
    return asyncio.new_event_loop()


class RetryingCalls:
    """`call` is `with_retries` until the function proves quick, and then the function itself.

    Whoever catches Unavailable from the bare function passes it to `after`.
    """

    def __init__(self, function: Callable[..., Any], link: Link, rng: np.random.Generator) -> None:
        self.function, self._link, self._generator = function, link, rng.bit_generator
        self.call: Callable[..., Any] = self.with_retries
        self._quick = 0

    def with_retries(self, *arguments: Any) -> Any:
        return self.after(None, *arguments)

    def after(self, error: Unavailable | None, *arguments: Any) -> Any:
        """Try until the function answers. Each try here draws the same random numbers."""
        state = self._generator.state
        for failures in itertools.count(bool(error)):
            if error and not self._link.ask("wait", int(failures), str(error) or "no reason given"):
                raise error
            try:
                start, answer = time.perf_counter(), self.function(*arguments)
                is_quick = not error and time.perf_counter() - start < _QUICK
                if inspect.isawaitable(answer):
                    answer, is_quick = _event_loop().run_until_complete(answer), False
            except Unavailable as failure:
                error, self._generator.state = failure, state
                continue
            self._quick = (self._quick + 1) * is_quick
            self.call = self.function if self._quick >= _QUICK_CALLS else self.with_retries
            break
        return answer
