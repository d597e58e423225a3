"""Whose code is running, kept where a supervisor can read it even if this process hangs or dies."""

import contextlib
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from .jit import inline
from .records import Longs, Record

CALLS, ACTIVE_SEAT, SETUP_TIMEOUT, JOB, PROCESSES = range(5)
"""The heartbeat's words. CALLS changes with every call of a plug-in. ACTIVE_SEAT is 1 + its seat,
or 0 while only Outbid's own code runs. SETUP_TIMEOUT is the least seconds that the call may take.
JOB is the match's place in its batch. From PROCESSES on stand the ids of the agents' own processes,
by seat."""

WORDS = PROCESSES + 1_000


class Heartbeat(Record):
    words: Longs

    def __init__(self) -> None:
        super().__init__(words=np.zeros(WORDS, np.int64))
        self.folder: Path | None = None
        """A supervised process's own folder, which is removed however the process ends."""

    @inline
    def enter(self, active_seat: int) -> None:
        self.words[CALLS] += 1
        self.words[ACTIVE_SEAT] = active_seat

    @inline
    def leave(self) -> None:
        self.words[ACTIVE_SEAT] = 0

    @contextlib.contextmanager
    def running(self, seat: int, setup_timeout: int = 0) -> Iterator[None]:
        """Hold a seat to blame for whatever happens in a stretch of Python."""
        self.words[CALLS] += 1
        self.words[ACTIVE_SEAT : SETUP_TIMEOUT + 1] = seat + 1, setup_timeout
        try:
            yield
        finally:
            self.words[ACTIVE_SEAT : SETUP_TIMEOUT + 1] = 0


HEARTBEAT = Heartbeat()
"""This process's heartbeat. A supervised one points its words at a file that is being read."""
