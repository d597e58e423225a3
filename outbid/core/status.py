"""A line that says what long work is doing, for whoever is listening."""

import contextlib
import contextvars
import sys
import time
from collections.abc import Callable, Iterator

Listener = Callable[[str], None]

_SECONDS_BETWEEN_LINES = 2.0
_listener: contextvars.ContextVar[Listener | None] = contextvars.ContextVar("status", default=None)


def report(status: str) -> None:
    if listener := _listener.get():
        listener(status)


@contextlib.contextmanager
def printing_status(write: Listener = lambda line: print(line, file=sys.stderr)) -> Iterator[None]:
    """Write the status every few seconds, so that quick work stays silent."""
    last = time.monotonic()

    def listen(status: str) -> None:
        nonlocal last
        if time.monotonic() - last >= _SECONDS_BETWEEN_LINES:
            last = time.monotonic()
            write(status)

    token = _listener.set(listen)
    try:
        yield
    finally:
        _listener.reset(token)
