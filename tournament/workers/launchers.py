"""Starting a process in which no user's code has run, and making sure that it ends.

multiprocessing would run the user's script again in each, unless it had a `__main__` guard.
"""

import abc
import contextlib
import os
import pickle
import shutil
import socket
import subprocess
import sys
import tempfile
import threading
import time
import weakref
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, Self

from ...core.cache import cache_folder
from .channel import Channel

ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")
NUMBER = 8
"""Bytes in which the fork server reports an exit status."""

_REMOVALS = 30
_START_UP = {"HOME", "LANG", "LC_ALL", "LC_CTYPE", "LD_LIBRARY_PATH", "LD_PRELOAD", "TZ"}
_START_UP |= {"PYTHONHOME", "PYTHONUTF8", *ONE_THREAD}
"""The only variables that the fork server gets, beside numba's. A submission has its memory."""
_PYTHON: str = vars(sys)["_base_executable" if sys.platform == "win32" else "executable"]
"""In a venv on Windows, `sys.executable` only starts the real Python, which has another id."""
_BOOT = (
    "import gc, sys; sys.path[:], sys.argv[1:], own = sys.argv[3:], [], sys.argv[1:3]; "
    "gc.disable(); from outbid.tournament.workers.{} import main; "
    "gc.freeze(); gc.enable(); main(*own)"
)
"""Imports leave little garbage, and looking for it among them takes a sixth of their time."""
_JANITOR = """
import os, shutil, signal, sys
signal.signal(signal.SIGINT, signal.SIG_IGN)
sys.stdin.read()
try:
    getattr(os, "killpg", os.kill)(int(sys.argv[1]), 9)
finally:
    shutil.rmtree(os.path.join(sys.argv[2], sys.argv[1]), ignore_errors=True)
"""
"""Ends a spawned process and all that it started, once its starter closes a pipe or dies in any
way. A thread within that process could not do it while an agent hangs in C code."""


class Process(abc.ABC):
    """A process that runs one function, which is given the other end of `channel`."""

    channel: Channel
    pid = 0
    folder: Path
    """Its own, which lasts until it is closed."""

    def begin(self, main: Callable[..., object], *arguments: Any) -> None:
        """Wait until Outbid is loaded there, and have it call `main(channel, *arguments)`."""
        self.pid, self.folder = pickle.loads(self.channel.receive())
        self.channel.send(pickle.dumps((main, arguments)))

    @abc.abstractmethod
    def wait(self) -> int | None:
        """Its exit status once it has ended, or None if that can't be known."""

    @abc.abstractmethod
    def close(self) -> None:
        """End it and all that it started. Any thread may call this, at any time."""


class Launcher(abc.ABC):
    """Starts processes, each with a folder within its own. Any thread may use it."""

    folder: Path
    is_quick = True
    """Whether a fresh process for every match costs little."""

    @abc.abstractmethod
    def start(self, preload: Sequence[str] = ()) -> Process:
        """`preload` names what is worth loading once for all processes. See `preload.py`."""

    def close(self) -> None:
        for _ in range(_REMOVALS):  # Windows keeps a file until the last process lets go of it.
            shutil.rmtree(self.folder, ignore_errors=True)
            if sys.platform != "win32" or not self.folder.exists():
                return
            time.sleep(0.1)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()


def new_launcher() -> Launcher:
    """Only Linux can fork safely once libraries are loaded."""
    folder = Path(tempfile.mkdtemp(prefix="outbid-")).resolve()
    return ForkServer(folder) if sys.platform == "linux" else Spawner(folder)


def _python(module: str, *arguments: object, env: dict[str, str], **options: Any) -> Any:
    path = [os.path.abspath(each) for each in sys.path]  # noqa: PTH100
    command = [_PYTHON, "-P", "-c", _BOOT.format(module), *map(str, arguments), *path]
    # One hash seed gives an agent's sets one order, in every process.
    fixed = {"PYTHONHASHSEED": "0", "OUTBID_CACHE": str(cache_folder().absolute())}
    if sys.executable != _PYTHON:
        fixed["__PYVENV_LAUNCHER__"] = sys.executable
    return subprocess.Popen(
        command, env=ONE_THREAD | env | fixed, start_new_session=True, **options
    )


class ForkClient(Launcher):
    """Asks a fork server for processes, which takes milliseconds."""

    def __init__(self, folder: Path, control: socket.socket) -> None:
        self.folder, self._control = folder, control

    def start(self, preload: Sequence[str] = ()) -> Process:
        (requests, outgoing), (incoming, replies) = os.pipe(), os.pipe()
        ours, theirs = socket.socketpair()
        process = _Forked(Channel(incoming, outgoing), ours)
        try:
            message = pickle.dumps(tuple(preload))
            socket.send_fds(self._control, [message], [requests, replies, theirs.fileno()])
        finally:
            os.close(requests)
            os.close(replies)
            theirs.close()
        return process


class ForkServer(ForkClient):
    """Owns a fork server, which starts when it is first needed, and again if it is lost."""

    def __init__(self, folder: Path) -> None:
        self.folder, self._lock = folder, threading.Lock()
        self._server: subprocess.Popen[bytes] | None = None
        self._closed = False

    def start(self, preload: Sequence[str] = ()) -> Process:
        with self._lock:
            if self._closed:
                raise InterruptedError("the run was stopped")
            if not self._server or self._server.poll() is not None:
                self._stop()
                self._control, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
                env = {k: v for k, v in os.environ.items() if k in _START_UP or k[:6] == "NUMBA_"}
                with theirs:
                    pipes: Any = {"stdin": subprocess.PIPE, "stdout": subprocess.DEVNULL}
                    arguments = "fork_server", self.folder, theirs.fileno()
                    self._server = _python(*arguments, env=env, pass_fds=[theirs.fileno()], **pipes)
            return super().start(preload)

    def _stop(self) -> None:
        if server := self._server:
            self._control.close()
            server.terminate()
            server.communicate()

    def close(self) -> None:
        with self._lock:
            if not self._closed:
                self._stop()
            self._closed = True
        super().close()


class _Forked(Process):
    """The server reports the process's end on a socket, and ends it when that socket closes."""

    def __init__(self, channel: Channel, lifeline: socket.socket) -> None:
        self.channel, self._lifeline = channel, lifeline
        weakref.finalize(self, lifeline.close)

    def wait(self) -> int | None:
        status = self._lifeline.recv(NUMBER, socket.MSG_PEEK)
        return int.from_bytes(status, signed=True) if status else None

    def close(self) -> None:
        with contextlib.suppress(OSError):
            self._lifeline.shutdown(socket.SHUT_RDWR)


class Spawner(Launcher):
    """Starts Python anew for each process, which takes a second."""

    is_quick = False

    def __init__(self, folder: Path) -> None:
        self.folder, self._started = folder, weakref.WeakSet[Process]()

    def start(self, preload: Sequence[str] = ()) -> Process:
        self._started.add(process := _Spawned(self.folder))
        return process

    def close(self) -> None:
        for process in list(self._started):
            process.close()
        super().close()


class _Spawned(Process):
    def __init__(self, parent: Path) -> None:
        (requests, outgoing), (incoming, replies) = os.pipe(), os.pipe()
        self.channel = Channel(incoming, outgoing)
        try:
            pipes = {"stdin": requests, "stdout": replies}
            self._process = _python("child", parent, "", env=dict(os.environ), **pipes)
        finally:
            os.close(requests)
            os.close(replies)
        self._janitor = subprocess.Popen(
            [_PYTHON, "-IS", "-c", _JANITOR, str(self._process.pid), parent],
            stdin=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
        )

    def wait(self) -> int | None:
        return self._process.wait()  # type: ignore[no-any-return]

    def close(self) -> None:
        assert self._janitor.stdin
        self._janitor.stdin.close()
        self._janitor.wait()
        self._process.kill()
        self._process.wait()
