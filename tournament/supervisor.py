"""Running a worker process, stopping it when a plug-in oversteps, and saying which one did.

A worker is a plain subprocess. A multiprocessing pool would run the user's script again in each,
unless the script had a `__main__` guard, and can time only a whole task, not one call within it.
"""

import contextlib
import os
import pickle
import signal
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import psutil

from ..agents.faults import Kind, death, traced_place
from ..scenarios.watch import CALLS, CELLS, JOB, PATIENCE, SUSPECT, WORDS
from .worker import BOOT, send

_TICK = 0.05
_GROWTH = 2_000_000
_GRACE = 1.0
_ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")
_JANITOR = """
import os, shutil, sys
sys.stdin.read()
try:
    getattr(os, "killpg", os.kill)(int(sys.argv[1]), 9)
finally:
    shutil.rmtree(sys.argv[2], ignore_errors=True)
"""
"""Ends a worker and all that it started, once this process closes a pipe or dies in any way. A
thread within the worker could not do it while an agent hangs in C code."""


class WorkerLostError(Exception):
    """A worker's task came to nothing. `seat` is the suspect's, or None if there is none."""

    def __init__(self, job: int, seat: int | None, kind: Kind, message: str) -> None:
        super().__init__(message)
        self.job, self.seat, self.kind, self.message = job, seat, kind, message


class Supervisor:
    """One worker process, which holds a pickled plan. It is of no more use once it is closed."""

    def __init__(self, move_timeout: float, memory_limit: int | None) -> None:
        """`memory_limit` is in megabytes, or None if there are no plug-ins to watch."""
        self.limits = self._timeout, self._memory = move_timeout, memory_limit
        self._plan: bytes | None = None
        self._folder = folder = Path(tempfile.mkdtemp(prefix="outbid-"))
        (folder / "trace").touch()
        (folder / "watch").write_bytes(bytes(8 * WORDS))
        self._words = np.asarray(np.memmap(folder / "watch", np.int64, "r"))
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-c", BOOT],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            # One hash seed gives an agent's sets one order, in every worker.
            env={**_ONE_THREAD, **os.environ, "PYTHONHASHSEED": "0"},
            start_new_session=True,
        )
        self._janitor = subprocess.Popen(
            [sys.executable, "-IS", "-c", _JANITOR, str(self._process.pid), folder],
            stdin=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
        )
        self._verdict: WorkerLostError | None = None
        self._closed, self._judging = threading.Event(), threading.Lock()
        self.shared = False
        """Whether plug-ins run in the worker itself, so that its memory counts as theirs."""

    @property
    def closed(self) -> bool:
        return self._closed.is_set()

    def hold(self, plan: bytes) -> None:
        """Wait until the worker is ready with this plan, in place of any other."""
        if self._plan is None:
            self._ask((sys.path, str(self._folder)), plan)
            if self._memory:
                threading.Thread(target=self._watch, daemon=True).start()
        elif plan is not self._plan:
            self._ask(plan)
        self._plan = plan

    def call(self, function: Callable[..., Any], *arguments: Any) -> Any:
        """`function(plan, *arguments)`, run in the worker. Raises WorkerLostError."""
        return self._ask((function, arguments))

    def close(self) -> None:
        """End the worker and all that it started. Any thread may call this, at any time."""
        self._closed.set()
        assert self._janitor.stdin
        self._janitor.stdin.close()
        self._janitor.wait()
        self._process.kill()
        self._process.wait()

    def _ask(self, *messages: Any) -> Any:
        assert self._process.stdin
        assert self._process.stdout
        try:
            for message in messages:
                send(self._process.stdin, message)
            reply = pickle.load(self._process.stdout)
        except (EOFError, OSError, pickle.UnpicklingError):
            with contextlib.suppress(subprocess.TimeoutExpired):
                self._process.wait(1)
            with self._judging:
                lost = self._verdict or self._loss(None, None, "")
                self.close()
            raise lost from None
        # A verdict names a place in this task's batch, so it must not be left for the next task.
        with self._judging:
            verdict, self._verdict = self._verdict, None
        if isinstance(reply, RuntimeError):
            self.close()
            raise verdict or WorkerLostError(int(self._words[JOB]), None, "exception", str(reply))
        if verdict:
            raise verdict
        if isinstance(reply, BaseException):
            raise reply
        return reply

    def _loss(self, seat: int | None, kind: Kind | None, message: str) -> WorkerLostError:
        if seat is None and self._words[SUSPECT]:
            seat = int(self._words[SUSPECT]) - 1
        if kind is None:
            trace = None if self.closed else self._folder / "trace"
            kind, message = death(self._process.returncode, trace)
        return WorkerLostError(int(self._words[JOB]), seat, kind, message)

    def _watch(self) -> None:
        calls, waited, peak = -1, 0.0, 0
        while not self._closed.wait(_TICK):
            with self._judging:
                now = self._words[:CELLS].tolist()
                # Counting ticks, not the clock, keeps a suspended machine from timing anyone out.
                waited = waited + _TICK if now[SUSPECT] and now[CALLS] == calls else 0.0
                sizes = self._sizes()
                # Fresh memory can be slow to come by, and a glutton must not pass for a laggard.
                if waited and (size := sum(sizes.values())) > peak + _GROWTH:
                    waited, peak = waited - _TICK, size
                calls, peak = now[CALLS], peak if waited else sum(sizes.values())
                if self._process.poll() is not None:
                    self._verdict = self._verdict or self._loss(None, None, "")
                    self.close()
                elif self._verdict:
                    if waited > _GRACE:  # Something that the cell started holds its line open.
                        self.close()
                elif verdict := self._laggard(now, waited) or self._glutton(sizes):
                    self._verdict, waited = verdict, 0.0
                    self._stop(verdict.seat)

    def _stop(self, seat: int | None) -> None:
        """End a seat's cell or, if it has none, the worker, which takes seconds to replace."""
        if seat is not None and (cell := int(self._words[CELLS + seat])):
            with contextlib.suppress(psutil.Error):
                psutil.Process(cell).kill()
        else:
            self.close()

    def _laggard(self, now: list[int], waited: float) -> WorkerLostError | None:
        seat, limit = now[SUSPECT] - 1, max(self._timeout, now[PATIENCE])
        if waited <= limit:
            return None
        doing = "to get ready" if now[PATIENCE] else "over one move"
        message = f"{self._place(seat)}it took more than {limit:g} s {doing}"
        return WorkerLostError(now[JOB], seat, "timeout", message)

    def _sizes(self) -> dict[int | None, int]:
        """The memory of each seat's cell and, under None, of a worker that runs plug-ins itself."""
        cells, sizes = self._words[CELLS:], {}
        processes: dict[int | None, int] = {int(s): int(cells[s]) for s in np.flatnonzero(cells)}
        if self.shared:
            processes[None] = self._process.pid
        for seat, process in processes.items():
            with contextlib.suppress(psutil.Error):
                sizes[seat] = psutil.Process(process).memory_info().rss
        return sizes

    def _glutton(self, sizes: dict[int | None, int]) -> WorkerLostError | None:
        for seat, size in sizes.items():
            if size > 1e6 * (self._memory or 0):
                return self._loss(seat, "memory", f"it used more than {self._memory:,} MB")
        return None

    def _place(self, seat: int) -> str:
        """Ask the process that hangs where it is."""
        if not hasattr(signal, "SIGUSR1"):
            return ""
        with contextlib.suppress(OSError):
            os.kill(int(self._words[CELLS + seat]) or self._process.pid, signal.SIGUSR1)
            time.sleep(2 * _TICK)
            return traced_place(self._folder / "trace")
        return ""
