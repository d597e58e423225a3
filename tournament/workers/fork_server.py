"""A process that loads Outbid once, and forks a fresh copy of itself on request.

It never sees a tournament, an agent or the caller's environment, so no copy can find them in its
memory. It ends each copy when the one who asked for it lets go or dies, and all of them when its
own starter does. A thread within a copy could not do that while an agent hangs in C code.
"""

import contextlib
import ctypes
import os
import pickle
import selectors
import shutil
import signal
import socket
import sys
from pathlib import Path
from typing import NoReturn

from . import child
from .channel import Channel
from .launchers import NUMBER, ForkClient
from .preload import preload

_SET_PARENT_DEATH_SIGNAL = 1
_prctl = ctypes.CDLL(None).prctl


class _Server:
    def __init__(self, folder: Path, control: socket.socket) -> None:
        self._folder, self._control = folder, control
        self._running: set[int] = set()
        self._lifelines: dict[int, socket.socket] = {}
        """By process, for as long as the one who asked for it holds the other end."""
        # Copies ask for copies of their own through this pair.
        self._inner, self._copies = socket.socketpair(type=socket.SOCK_SEQPACKET)
        self._woken, self._waker = socket.socketpair()
        self._selector = selectors.PollSelector()

    def serve(self) -> None:
        self._waker.setblocking(False)
        signal.set_wakeup_fd(self._waker.fileno(), warn_on_full_buffer=False)
        signal.signal(signal.SIGCHLD, lambda *_: None)
        for each in (sys.stdin, self._control, self._inner, self._woken):
            self._selector.register(each, selectors.EVENT_READ)
        while True:
            for key, _ in self._selector.select():
                if key.data:
                    self._let_go(key.data)
                elif key.fileobj is self._woken:
                    self._woken.recv(4_096)
                    self._reap()
                elif not isinstance(key.fileobj, socket.socket) or not self._fork(key.fileobj):
                    return

    def _fork(self, asker: socket.socket) -> bool:
        message, descriptors, _, _ = socket.recv_fds(asker, 65_536, 3)
        if not message:
            return False
        for name in pickle.loads(message):
            preload(name)
        for each in descriptors:
            os.set_inheritable(each, False)
        channel, lifeline = Channel(*descriptors[:2]), socket.socket(fileno=descriptors[2])
        if not (pid := os.fork()):
            self._become_copy(channel, lifeline)
        self._running.add(pid)
        self._lifelines[pid] = lifeline
        self._selector.register(lifeline, selectors.EVENT_READ, pid)
        return True

    def _become_copy(self, channel: Channel, lifeline: socket.socket) -> NoReturn:
        try:
            os.setsid()
            _prctl(_SET_PARENT_DEATH_SIGNAL, signal.SIGKILL)
            signal.set_wakeup_fd(-1)
            for number in (signal.SIGCHLD, signal.SIGTERM):
                signal.signal(number, signal.SIG_DFL)
            own = self._control, self._inner, self._woken, self._waker
            for each in (lifeline, *own, *self._lifelines.values()):
                each.close()
            child.run(channel, ForkClient(self._folder, self._copies))
        finally:
            os._exit(1)

    def _reap(self) -> None:
        while self._running and (ended := os.waitpid(-1, os.WNOHANG))[0]:
            pid, status = ended[0], os.waitstatus_to_exitcode(ended[1])
            self._running.discard(pid)
            _kill(-pid)
            if lifeline := self._lifelines.get(pid):
                with contextlib.suppress(OSError):
                    lifeline.send(status.to_bytes(NUMBER, signed=True))
            else:
                _remove(self._folder / str(pid))

    def _let_go(self, pid: int) -> None:
        with self._lifelines.pop(pid) as lifeline:
            self._selector.unregister(lifeline)
        if pid in self._running:
            _kill(pid)
        else:
            _remove(self._folder / str(pid))

    def end_all(self) -> None:
        for pid in self._running:
            _kill(pid)
            _kill(-pid)
        with contextlib.suppress(ChildProcessError):
            while True:
                os.wait()
        _remove(self._folder)


def _kill(pid: int) -> None:
    with contextlib.suppress(OSError):
        os.kill(pid, signal.SIGKILL)


def _remove(folder: Path) -> None:
    with contextlib.suppress(RecursionError):
        shutil.rmtree(folder, ignore_errors=True)


def main(folder: str, control: str) -> NoReturn:
    server = _Server(Path(folder), socket.socket(fileno=int(control)))

    def end(*_: object) -> NoReturn:
        server.end_all()
        os._exit(0)

    signal.signal(signal.SIGTERM, end)
    try:
        server.serve()
    except BaseException:
        sys.excepthook(*sys.exc_info())
    end()
