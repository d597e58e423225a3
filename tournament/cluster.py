"""Playing on a Dask cluster.

Dask can neither stop a task that hangs nor survive one that crashes its worker, so each of its
threads drives a supervised process, just as a thread on this machine does.
"""

import concurrent.futures
import contextlib
import importlib.metadata
import threading
import uuid
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

from ..scenarios import InputError
from ..scenarios.errors import needs_extra
from .hands import Hand, Order, WorkerHand
from .jobs import Job, Outcome

_CONNECT = 10.0
_IDLE = 30.0
"""Seconds after which a cluster gives up the workers of a run that has gone quiet."""

_hands: dict[tuple[str, int], tuple[WorkerHand, threading.Timer]] = {}


class Cluster(NamedTuple):
    """A connection. Runs that have it as their `scheduler` share its supervised processes."""

    client: Any
    id: str


@contextlib.contextmanager
def cluster_hires(scheduler: Any, order: Order) -> Iterator[list[Callable[[], Hand]]]:
    """A hand for each thread of a cluster."""
    with connected(scheduler) as cluster:
        assert cluster
        # As a task's result and not as scattered data, it can be made again if its worker dies.
        shipped = cluster.client.submit(_same, order, key=f"outbid-order-{uuid.uuid4().hex}")
        yield [lambda: _ClusterHand(cluster, shipped)] * _threads(cluster.client)


@contextlib.contextmanager
def connected(scheduler: Any) -> Iterator[Cluster | None]:
    """The cluster at an address or behind a Dask client. A `Cluster`, or None, is left as it is."""
    if scheduler is None or isinstance(scheduler, Cluster):
        yield scheduler
        return
    with needs_extra("cluster"):
        import distributed

    with contextlib.ExitStack() as stack:
        client = scheduler
        if isinstance(scheduler, str):
            try:
                client = stack.enter_context(
                    distributed.Client(scheduler, timeout=_CONNECT, set_as_default=False)
                )
            except (OSError, ValueError) as error:
                raise InputError(f"can't reach a Dask scheduler at {scheduler}: {error}") from None
        cluster = Cluster(client, uuid.uuid4().hex)
        stack.callback(_release_all, *cluster)
        yield cluster


def _threads(client: Any) -> int:
    """How many can play now. Workers may join and leave between one run and the next."""
    try:
        client.wait_for_workers(1, timeout=60)
    except TimeoutError:
        raise InputError("the Dask cluster has no workers") from None
    version = importlib.metadata.version("outbid")
    versions = client.run(importlib.metadata.version, "outbid", on_error="return")
    for worker, theirs in versions.items():
        if theirs != version:
            raise InputError(f"install Outbid {version} on the Dask worker {worker}")
    return sum(client.nthreads().values())


class _ClusterHand:
    def __init__(self, cluster: Cluster, order: Any) -> None:
        (self._client, self._id), self._order = cluster, order
        self._future: Any = None
        self._closed = False

    def start(self) -> None:
        pass

    def play(self, jobs: Sequence[Job]) -> Sequence[Outcome | None]:
        import distributed

        plain = [[job.repetition, *job.line_up] for job in jobs]
        task = self._future = self._client.submit(_play, self._id, self._order, plain, pure=False)
        if self._closed:
            task.cancel()
        try:
            outcomes: Sequence[Outcome | None] = task.result()
        except distributed.KilledWorker:
            return []  # No entrant can kill a Dask worker, so the cluster itself lost them.
        except (concurrent.futures.CancelledError, ConnectionError) as error:
            raise ConnectionError("the Dask cluster was lost, or cancelled the work") from error
        return outcomes

    def close(self) -> None:
        self._closed = True
        if self._future:
            self._future.cancel()


def _same(order: Order) -> Order:
    return order


def _play(connection: str, order: Order, jobs: list[list[Any]]) -> Sequence[Outcome | None]:
    key = connection, threading.get_ident()
    hand, timer = _hands.get(key) or (WorkerHand(order), threading.Timer(0, bool))
    timer.cancel()
    hand.order = order
    timer = threading.Timer(_IDLE, _release, key)
    timer.daemon = True
    _hands[key] = hand, timer
    try:
        return hand.play([Job(repetition, tuple(names)) for repetition, *names in jobs])
    except InterruptedError:  # It was given up just as this task began.
        return []
    finally:
        timer.start()


def _release_all(client: Any, connection: str) -> None:
    if client.status == "running":  # If not, the workers give the run up once it has gone quiet.
        with contextlib.suppress(OSError):
            client.run(_release, connection, on_error="ignore")


def _release(connection: str, thread: int | None = None) -> None:
    for key in [key for key in list(_hands) if key[0] == connection and thread in (None, key[1])]:
        if held := _hands.pop(key, None):
            held[1].cancel()
            held[0].close()
