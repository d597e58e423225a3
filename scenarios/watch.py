"""Who is running, kept where a supervisor can read it even if this process hangs or dies."""

import contextlib
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from .compiled import Longs, Record, inline

CALLS, SUSPECT, PATIENCE, JOB, CELLS = range(5)
"""The words of the watch. CALLS changes with every call of a plug-in. SUSPECT is 1 + its seat, or 0
while only Outbid's own code runs. PATIENCE is the least seconds that the call may take. JOB is the
match's place in its batch. From CELLS on stand the process ids of isolated entrants, by seat."""

WORDS = CELLS + 1_000


class Watch(Record):
    words: Longs

    def __init__(self) -> None:
        super().__init__(words=np.zeros(WORDS, np.int64))
        self.trace: Path | None = None
        """Where this process and its cells write their stacks if they crash or hang."""

    @inline
    def enter(self, suspect: int) -> None:
        self.words[CALLS] += 1
        self.words[SUSPECT] = suspect

    @inline
    def leave(self) -> None:
        self.words[SUSPECT] = 0

    @contextlib.contextmanager
    def over(self, seat: int, patience: int = 0) -> Iterator[None]:
        """Hold a seat to blame for whatever happens in a stretch of Python."""
        self.words[CALLS] += 1
        self.words[SUSPECT : PATIENCE + 1] = seat + 1, patience
        try:
            yield
        finally:
            self.words[SUSPECT : PATIENCE + 1] = 0


WATCH = Watch()
"""This process's. A worker points its words at memory that its supervisor shares."""
