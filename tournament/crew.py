"""This machine's workers, kept from one plan to the next, since each takes a second to start."""

import contextlib
import os
from typing import Self

from ..scenarios import InputError
from .hands import Hand, Order, OwnHand, WorkerHand
from .jobs import Plan
from .pool import Pool

MOST_WORKERS = 1_024


def cores() -> int:
    """How many this process may use."""
    affinity = getattr(os, "sched_getaffinity", None)
    return len(affinity(0)) if affinity else os.cpu_count() or 1


class Crew:
    """Up to `workers` hands, by default one for each core. None starts before it is needed."""

    def __init__(self, workers: int | None = None) -> None:
        workers = cores() if workers is None else workers
        if not 1 <= workers <= MOST_WORKERS:
            raise InputError(f"workers must be from 1 to {MOST_WORKERS:,}, not {workers}")
        self._size = workers
        self._trusted: bool | None = None
        self._hands: list[OwnHand | WorkerHand] = []
        self._pool = Pool([])

    @classmethod
    def of(cls, workers: "int | Crew | None") -> "contextlib.AbstractContextManager[Crew]":
        """A new crew, or the one given, which its owner will close."""
        return contextlib.nullcontext(workers) if isinstance(workers, Crew) else cls(workers)

    def pool(self, plan: Plan) -> Pool:
        """The pool, which plays this plan from now on."""
        self._plan = plan
        self._order: Order | None = None
        trusted = plan.is_trusted
        if trusted != self._trusted:
            self._pool.close()
            self._pool, self._hands, self._trusted = Pool([self._hire] * self._size), [], trusted
        for hand in self._hands:
            if isinstance(hand, OwnHand):
                hand.plan = plan
            else:
                hand.order = self._ordered()
        return self._pool

    def _ordered(self) -> Order:
        self._order = self._order or Order(self._plan)
        return self._order

    def _hire(self) -> Hand:
        here = self._trusted and not self._hands
        self._hands.append(OwnHand(self._plan) if here else WorkerHand(self._ordered()))
        return self._hands[-1]

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self._pool.close()
