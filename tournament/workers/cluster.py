"""Playing on a Dask cluster.

Dask can neither stop a task that hangs nor survive one that crashes its worker, so each of its
threads drives a supervised process, just as a thread on this machine does.
"""

import concurrent.futures
import contextlib
import pickle
import threading
import uuid
from collections.abc import Callable, Sequence
from typing import Any

from ...agents import FaultError
from ...core.errors import needs_extra
from ...scenarios import InputError
from ..jobs import Job, Plan
from ..software import deciding_play, differences
from .executors import Batch, PickledPlan, Worker
from .pool import Pool

_CONNECT = 10.0
_IDLE = 30.0
"""Seconds after which a cluster gives up the workers of a run that has gone quiet."""

_workers: dict[tuple[str, int], tuple[Worker, threading.Timer]] = {}


class Cluster:
    """A connection to the cluster at an address, or behind a Dask client."""

    def __init__(self, scheduler: Any) -> None:
        with needs_extra("cluster"):
            import distributed

        self._client, self._owns_client = scheduler, isinstance(scheduler, str)
        self._id, self._pool = uuid.uuid4().hex, Pool([])
        if self._owns_client:
            try:
                self._client = distributed.Client(scheduler, timeout=_CONNECT, set_as_default=False)
            except (OSError, ValueError) as error:
                raise InputError(f"can't reach a Dask scheduler at {scheduler}: {error}") from None

    def pool(self, plan: Plan, generation: int) -> Pool:
        """An executor for each thread that the cluster has now."""
        self._pool.close()
        client, key = self._client, f"outbid-plan-{uuid.uuid4().hex}"
        # As a task's result and not as scattered data, it can be made again if its worker dies.
        shipped = client.submit(_same, PickledPlan(plan, generation), key=key)
        self._pool = Pool([lambda: _DaskExecutor(client, self._id, shipped)] * _threads(client))
        return self._pool

    def close(self) -> None:
        self._pool.close()
        # Without a client, the workers give the run up once it has gone quiet.
        if self._client.status == "running":
            with contextlib.suppress(OSError):
                self._client.run(_release, self._id, on_error="ignore")
        if self._owns_client:
            self._client.close()


def _threads(client: Any) -> int:
    """How many can play now. Workers may join and leave between one run and the next."""
    try:
        client.wait_for_workers(1, timeout=60)
    except TimeoutError:
        raise InputError("the Dask cluster has no workers") from None
    for worker, theirs in client.run(deciding_play, on_error="return").items():
        if not isinstance(theirs, dict):
            raise InputError(f"install this version of Outbid on the Dask worker {worker}")
        if changes := differences(theirs, deciding_play()):
            raise InputError(f"the Dask worker {worker} has {changes}; install the same as here")
    return sum(client.nthreads().values())


class _DaskExecutor:
    def __init__(self, client: Any, connection: str, plan: Any) -> None:
        self._client, self._connection, self._plan = client, connection, plan
        self._future: Any = None
        self._closed = False

    def start(self) -> None:
        pass

    def play(self, jobs: Sequence[Job]) -> Batch:
        return self._call(Worker.play, jobs)  # type: ignore[no-any-return]

    def run(self, function: Callable[..., Any], job: Job, *arguments: Any) -> Any:
        return self._call(Worker.run, function, job, *arguments)

    def _call(self, *request: Any) -> Any:
        import distributed

        # Dask would take a tuple among the arguments for a task of its own.
        arguments = self._connection, self._plan, pickle.dumps(request)
        while True:
            task = self._future = self._client.submit(_call, *arguments, pure=False)
            if self._closed:
                task.cancel()
            try:
                reply = task.result()
            except distributed.KilledWorker:
                continue  # No entrant can kill a Dask worker, so the cluster itself lost it.
            except (concurrent.futures.CancelledError, ConnectionError) as error:
                raise ConnectionError("the Dask cluster was lost, or cancelled the work") from error
            if isinstance(reply, FaultError | InputError):
                raise reply
            if not isinstance(reply, InterruptedError):  # Its worker was given up as it began.
                return reply

    def close(self) -> None:
        self._closed = True
        if self._future:
            self._future.cancel()


def _same(plan: PickledPlan) -> PickledPlan:
    return plan


def _call(connection: str, plan: PickledPlan, request: bytes) -> Any:
    key = connection, threading.get_ident()
    worker, timer = _workers.get(key) or (Worker(plan), threading.Timer(0, bool))
    timer.cancel()
    worker.plan = plan
    timer = threading.Timer(_IDLE, _release, key)
    timer.daemon = True
    _workers[key] = worker, timer
    method, *arguments = pickle.loads(request)
    try:
        return method(worker, *arguments)
    except (FaultError, InputError, InterruptedError) as error:
        return error
    finally:
        timer.start()


def _release(connection: str, thread: int | None = None) -> None:
    for key in [k for k in list(_workers) if k[0] == connection and thread in (None, k[1])]:
        if held := _workers.pop(key, None):
            held[1].cancel()
            held[0].close()
