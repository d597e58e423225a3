"""What a user's agent may ask of its match during a call, and the limits on its calls."""

import os
import random
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple, Protocol

from ..scenarios.compiled.heartbeat import ACTIVE_SEAT, CALLS, HEARTBEAT
from .faults import RunStoppedError, storable

_FIRST_DELAY, _LONGEST_DELAY = 0.25, 16.0


class CallTerms(NamedTuple):
    retry_for: float = 60.0
    """The seconds of waiting after which an unavailable agent stops the run."""
    call_limit: int | None = None
    meter: Path | None = None
    """A file that all of a run's processes add a byte to for each call, if there is a limit."""


class Link(Protocol):
    def ask(self, question: str, *arguments: Any) -> Any:
        """Call one of a MatchLink's QUESTIONS or its game's. All values are JSON's."""

    def spend(self, calls: int) -> None:
        """Raises RunStoppedError if these would pass the limit."""

    @property
    def is_limited(self) -> bool: ...


class MatchLink:
    """One seat's link, in the referee's process.

    Attributes:
        retries: How often a move was tried again.
        forgiven: How many illegal moves counted as passes.
        may_wait: Whether the agent may have a move tried again, and so stop the run.
    """

    QUESTIONS = ("wait", "forgive")

    def __init__(self, name: str, terms: CallTerms, answer: Callable[..., Any]) -> None:
        """`answer` takes the game's own questions."""
        self._name, self._terms, self._answer = name, terms, answer
        self.retries = self.forgiven = 0
        self.may_wait, self.is_limited = True, terms.call_limit is not None
        self._meter = terms.meter.open("ab", buffering=0) if terms.meter else None

    def close(self) -> None:
        if self._meter:
            self._meter.close()

    def ask(self, question: str, *arguments: Any) -> Any:
        if question in self.QUESTIONS:
            return getattr(self, question)(*arguments)
        return self._answer(question, *arguments)

    def spend(self, calls: int) -> None:
        if self._meter and (limit := self._terms.call_limit) is not None:
            self._meter.write(bytes(min(calls, limit + 1)))
            if os.lseek(self._meter.fileno(), 0, os.SEEK_CUR) > limit:
                raise RunStoppedError(f"The agents have used up the call_limit of {limit:,}")

    def forgive(self, moves: int) -> None:
        self.forgiven += min(max(int(moves), 0), 2**31)

    def wait(self, failures: int, reason: str) -> bool:
        """Back off after a move has failed so often. False if it may not be tried again."""
        if not self.may_wait:
            return False
        delays = [min(_FIRST_DELAY * 2 ** min(n, 20), _LONGEST_DELAY) for n in range(failures)]
        if sum(delays[:-1]) >= self._terms.retry_for:
            tries = f"{failures:,} tr{'ies' if failures > 1 else 'y'}"
            raise RunStoppedError(f"{self._name} was unavailable for {tries}: {storable(reason)}")
        # The wait is not the agent's time. Matches that failed together must not retry together.
        seat, HEARTBEAT.words[ACTIVE_SEAT] = HEARTBEAT.words.item(ACTIVE_SEAT), 0
        time.sleep(delays[-1] * random.SystemRandom().uniform(0.75, 1.25))
        HEARTBEAT.words[CALLS] += 1
        HEARTBEAT.words[ACTIVE_SEAT] = seat
        self.spend(1)
        self.retries += 1
        return True


def _no_answer(question: str, *arguments: Any) -> Any:
    raise LookupError(question)


NO_LINK = MatchLink("", CallTerms(), _no_answer)
"""The link of a built-in, which asks nothing."""
