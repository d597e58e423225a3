"""What every supervised process does first, whether it was forked or spawned."""

import dataclasses
import mmap
import os
import pickle
import signal
import sys
import tempfile
from pathlib import Path
from typing import NoReturn

import numpy as np

from ...scenarios.compiled.heartbeat import HEARTBEAT
from .channel import Channel
from .launchers import ONE_THREAD, Launcher, Spawner
from .traces import trace_stacks

launcher: Launcher
"""With which this process starts others."""


@dataclasses.dataclass(frozen=True)
class Context:
    """What plain Python would give a trusted agent, had the caller started it."""

    directory: str
    variables: dict[str, str]
    path: list[str]

    @classmethod
    def here(cls) -> "Context":
        path = [os.path.abspath(each) for each in sys.path]  # noqa: PTH100
        return cls(str(Path.cwd()), ONE_THREAD | dict(os.environ), path)

    def apply(self) -> None:
        os.chdir(self.directory)
        os.environ.clear()
        os.environ.update(self.variables)
        sys.path[:] = self.path
        tempfile.tempdir = None


def share_heartbeat(path: Path) -> None:
    with path.open("r+b") as file:
        HEARTBEAT.words = np.frombuffer(mmap.mmap(file.fileno(), 0), np.int64)


def run(channel: Channel, starter: Launcher) -> NoReturn:
    """Call the function that the process was started for."""
    global launcher
    try:
        (folder := starter.folder / str(os.getpid())).mkdir(parents=True, exist_ok=True)
        launcher, HEARTBEAT.folder, sys.dont_write_bytecode = starter, folder, True
        signal.signal(signal.SIGINT, signal.SIG_IGN)
        # What agents print goes nowhere, and one that waits for input finds that there is none.
        nowhere = os.open(os.devnull, os.O_RDWR)
        for stream in range(3):
            os.dup2(nowhere, stream)
        if hasattr(os, "register_at_fork"):  # An agent's own fork must not answer in its place.
            os.register_at_fork(after_in_child=channel.close)
        trace_stacks(folder)
        channel.send(pickle.dumps((os.getpid(), folder)))
        function, arguments = pickle.loads(channel.receive())
        function(channel, *arguments)
    finally:
        os._exit(0)


def main(folder: str, _: str) -> NoReturn:
    run(Channel(os.dup(0), os.dup(1)), Spawner(Path(folder)))
