"""The worker's side: a process that runs what its supervisor sends, and plug-ins with it."""

import os
import pickle
import signal
import sys
import traceback
from pathlib import Path
from typing import IO, Any

import numpy as np

from ..agents import FaultError
from ..agents.faults import trace_stacks
from ..scenarios import InputError
from ..scenarios.watch import WATCH

BOOT = (
    "import gc, pickle, sys; sys.path[:], folder = pickle.load(sys.stdin.buffer); gc.disable(); "
    "from outbid.tournament.worker import serve; gc.freeze(); gc.enable(); serve(folder)"
)
"""Imports leave little garbage, and looking for it among them takes a sixth of their time."""


def send(pipe: IO[bytes], message: Any) -> None:
    pipe.write(pickle.dumps(message))
    pipe.flush()


def serve(folder: str) -> None:
    """Answer each `(function, arguments)` with `function(plan, *arguments)`.

    A request that is bytes is the next plan.
    """
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    pickled = pickle.load(sys.stdin.buffer)
    # What agents print goes nowhere, and one that waits for input finds that there is none.
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    nowhere = os.open(os.devnull, os.O_RDWR)
    for stream in range(3):
        os.dup2(nowhere, stream)
    WATCH.words = np.asarray(np.memmap(Path(folder, "watch"), np.int64, "r+"))
    WATCH.trace = Path(folder, "trace")
    trace_stacks(WATCH.trace)
    worker = os.getpid()
    try:
        plan = pickle.loads(pickled)
        send(replies, None)
        while requests.peek(1):
            if isinstance(request := pickle.load(requests), bytes):
                plan = pickle.loads(request)
                send(replies, None)
                continue
            function, arguments = request
            try:
                reply = function(plan, *arguments)
            except (FaultError, InputError) as error:
                reply = error
            if os.getpid() != worker:  # An agent forked, and this is its copy.
                break
            send(replies, reply)
    except Exception:
        send(replies, RuntimeError(traceback.format_exc()))
    finally:
        os._exit(0)
