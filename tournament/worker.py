"""A process that plays matches, and the handle by which the scheduler holds it.

It is a plain subprocess. multiprocessing would run the user's script again in each worker, unless
the script had a `__main__` guard.
"""

import contextlib
import os
import pickle
import signal
import subprocess
import sys
import threading
import time
import traceback
from collections.abc import Sequence
from typing import IO, Any

import psutil

from .jobs import Job, Outcome, Plan

_BOOT = (
    "import pickle, sys; sys.path[:] = pickle.load(sys.stdin.buffer); "
    "from outbid.tournament.worker import serve; serve()"
)
_ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")


def _send(pipe: IO[bytes], message: Any) -> None:
    pickle.dump(message, pipe)
    pipe.flush()


class Worker:
    """Plays the jobs of a pickled plan in a process of its own."""

    def __init__(self, plan: bytes) -> None:
        self._plan = plan
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-c", _BOOT],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env={**_ONE_THREAD, "PYTHONHASHSEED": "0", **os.environ},
        )

    def start(self) -> None:
        """Wait until it is ready to play."""
        self._ask(sys.path, self._plan)

    def play(self, jobs: Sequence[Job]) -> list[Outcome]:
        outcomes: list[Outcome] = self._ask(jobs)
        return outcomes

    def _ask(self, *messages: Any) -> Any:
        assert self._process.stdin
        assert self._process.stdout
        for message in messages:
            _send(self._process.stdin, message)
        reply = pickle.load(self._process.stdout)
        if isinstance(reply, BaseException):
            raise reply
        return reply

    def close(self) -> None:
        self._process.kill()
        self._process.wait()


def serve() -> None:
    """The worker's side: play the jobs that arrive, until the scheduler goes away."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_follow, args=[psutil.Process().parent()], daemon=True).start()
    plan_bytes = pickle.load(sys.stdin.buffer)
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    nowhere = os.open(os.devnull, os.O_RDWR)
    for stream in range(3):
        os.dup2(nowhere, stream)
    try:
        plan: Plan = pickle.loads(plan_bytes)
        _send(replies, None)
        with contextlib.suppress(EOFError):
            while True:
                _send(replies, plan.play(pickle.load(requests)))
    except Exception:
        _send(replies, RuntimeError(f"a worker failed:\n{traceback.format_exc()}"))


def _follow(parent: psutil.Process) -> None:
    while parent.is_running() and parent.status() != psutil.STATUS_ZOMBIE:
        time.sleep(0.2)
    os._exit(1)
