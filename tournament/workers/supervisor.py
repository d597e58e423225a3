"""Watching a process, stopping it when a plug-in oversteps, and saying which one did."""

import contextlib
import os
import signal
import tempfile
import threading
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, NamedTuple, Self

import psutil

from ...agents.faults import Kind
from ...scenarios import InputError
from ...scenarios.compiled.heartbeat import ACTIVE_SEAT, CALLS, JOB, PROCESSES, SETUP_TIMEOUT, WORDS
from .channel import LONGEST_UNTRUSTED, TAMPERED
from .launchers import Launcher
from .traces import death, traced_place
from .usage import TICK, CallTimer, excess

_GRACE = 1.0


class Limits(NamedTuple):
    move_timeout: float
    memory_limit: int
    """In megabytes."""


class ProcessLostError(Exception):
    """A task came to nothing. `seat` is that of the agent to suspect, or None if there is none."""

    def __init__(self, job: int, seat: int | None, kind: Kind, message: str) -> None:
        super().__init__(message)
        self.job, self.seat, self.kind, self.message = job, seat, kind, message


class Supervisor:
    """One process that runs a game, with those of its agents. It is of no use once it is closed.

    Attributes:
        limits: What a plug-in may take, or None if there are none to watch.
        holds_agents: Whether plug-ins run in the process itself, so that its memory is theirs.
    """

    def __init__(
        self, launcher: Launcher, preload: Sequence[str], deadline: float | None = None
    ) -> None:
        """With a `deadline`, the process is sandboxed and its heartbeat is not believed: it has no
        agents' processes to be killed, and a task may take so many seconds in all."""
        self.limits: Limits | None = None
        self.holds_agents = False
        self.process, self._deadline = launcher.start(preload), deadline
        descriptor, name = tempfile.mkstemp(prefix="heartbeat-", dir=launcher.folder)
        os.write(descriptor, bytes(8 * WORDS))
        os.close(descriptor)
        self._heartbeat = Path(name)
        self._verdict: ProcessLostError | None = None
        self._closed, self._busy = threading.Event(), threading.Event()
        self._judging = threading.Lock()

    @property
    def closed(self) -> bool:
        return self._closed.is_set()

    def begin(self, main: Callable[..., None], *arguments: Any) -> None:
        """Have the process call `main(channel, heartbeat, *arguments)`, and wait for its reply.

        That is empty or, if it refuses, the message of an InputError.
        """
        try:
            self.process.begin(main, self._heartbeat, *arguments)
            refusal = self.process.channel.receive()
        except (EOFError, OSError):
            self.close()
            raise ProcessLostError(0, None, "crash", "its process did not start") from None
        if refusal:
            raise InputError(refusal.decode())
        threading.Thread(target=self._watch, daemon=True).start()

    def ask(self, request: bytes) -> bytes:
        """The process's reply. Raises ProcessLostError, and then it may or may not be closed."""
        channel = self.process.channel
        self._busy.set()
        try:
            channel.send(request)
            reply = channel.receive(LONGEST_UNTRUSTED if self._deadline else 2**32)
        except ValueError:
            raise self.lost("illegal", TAMPERED) from None
        except (EOFError, OSError):
            status = self.process.wait()
            with self._judging:
                verdict = self._verdict
            raise verdict or self.lost(*death(status, self.process.folder)) from None
        finally:
            # A verdict names a place in this task's batch, so it must not be left for the next.
            with self._judging:
                self._busy.clear()
                verdict, self._verdict = self._verdict, None
        if verdict:
            raise verdict
        return reply

    def lost(self, kind: Kind, message: str) -> ProcessLostError:
        """End the process, and suspect the agent that was running."""
        words = self._words()
        self._kill()
        return ProcessLostError(words[JOB], self._active(words), kind, message)

    def close(self) -> None:
        """End the process and all that it started. Any thread may call this, at any time."""
        self._closed.set()
        self._busy.set()
        self.process.close()
        with contextlib.suppress(OSError):
            self._heartbeat.unlink()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def _kill(self) -> None:
        """Unlike `close`, this leaves its folder, with what it printed."""
        self._closed.set()
        self._busy.set()
        _kill(self.process.pid)

    def _words(self) -> list[int]:
        try:  # Read, not mapped, since a mapped file that is cut short would crash this process.
            data = self._heartbeat.read_bytes()
        except OSError:
            data = b""
        return memoryview(data.ljust(8 * WORDS, b"\0")[: 8 * WORDS]).cast("q").tolist()

    def _active(self, words: list[int]) -> int | None:
        return 0 if self._deadline else words[ACTIVE_SEAT] - 1 if words[ACTIVE_SEAT] else None

    def _watch(self) -> None:
        calls, call, task = -1, None, CallTimer(self.process.pid, self.process.pid)
        while self._busy.wait() and not self.closed and not self._closed.wait(TICK):
            with self._judging:
                if not self._busy.is_set() or not self.limits:
                    continue
                words = self._words()
                seat, processes = self._active(words), self._processes(words)
                if call and words[ACTIVE_SEAT] and words[CALLS] == calls:
                    call.tick()
                else:
                    calls, agent = words[CALLS], processes.get(seat, self.process.pid)
                    call = CallTimer(agent, self.process.pid) if words[ACTIVE_SEAT] else None
                if self._deadline:
                    task.tick()
                seconds = call.seconds if call else 0.0
                if self._verdict:
                    if seconds > _GRACE:  # Something that the agent started holds its pipe open.
                        self._kill()
                elif verdict := (
                    self._timed_out(words, seconds, task.seconds) or self._too_large(words)
                ):
                    self._verdict, call = verdict, None
                    if verdict.seat is not None and verdict.seat in processes:
                        _kill(processes[verdict.seat])
                    else:
                        self._kill()

    def _processes(self, words: list[int]) -> dict[int | None, int]:
        """The ids of the agents' own processes, by seat."""
        return {} if self._deadline else {s: p for s, p in enumerate(words[PROCESSES:]) if p}

    def _timed_out(self, words: list[int], call: float, task: float) -> ProcessLostError | None:
        assert self.limits
        limit = max(self.limits.move_timeout, words[SETUP_TIMEOUT])
        doing = "to get ready" if words[SETUP_TIMEOUT] else "over one move"
        if self._deadline and task > self._deadline:
            limit, doing = self._deadline, "in all"
        elif call <= limit:
            return None
        seat = self._active(words)
        place = self._place(self._processes(words).get(seat, self.process.pid))
        message = f"{place}it took more than {limit:g} s {doing}"
        return ProcessLostError(words[JOB], seat, "timeout", message)

    def _too_large(self, words: list[int]) -> ProcessLostError | None:
        assert self.limits
        processes = self._processes(words)
        for seat, pid in [*processes.items(), *[(None, self.process.pid)] * self.holds_agents]:
            if message := excess(pid, self._folder_of(pid), self.limits.memory_limit):
                suspect = self._active(words) if seat is None else seat
                is_elsewhere = seat is None and suspect in processes
                return ProcessLostError(
                    words[JOB], None if is_elsewhere else suspect, "memory", message
                )
        return None

    def _folder_of(self, pid: int) -> Path:
        return self._heartbeat.with_name(str(pid))

    def _place(self, pid: int) -> str:
        """Ask a process that hangs where it is."""
        if not hasattr(signal, "SIGUSR1"):
            return ""
        with contextlib.suppress(OSError):
            os.kill(pid, signal.SIGUSR1)
            for _ in range(20):  # It may have to wait for a core.
                time.sleep(TICK)
                if place := traced_place(self._folder_of(pid)):
                    return place
        return ""


def _kill(pid: int) -> None:
    with contextlib.suppress(psutil.Error, ValueError):
        psutil.Process(pid or -1).kill()
