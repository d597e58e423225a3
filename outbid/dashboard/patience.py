"""Wait for a plug-in only so long, so that one that hangs can't freeze the page."""

import concurrent.futures
import threading
import time
from collections.abc import Callable, Sequence
from typing import TypeVar

from ..agents.faults import Fault, FaultError
from ..scenarios.watch import CALLS, JOB, WATCH

Result = TypeVar("Result")


def patiently(work: Callable[[], Result], names: Sequence[str], timeout: float) -> Result:
    """Do some work, unless one call of a seat's plug-in outlasts the timeout.

    A thread can't be killed, so one that hangs is left behind. It is a daemon, unlike those of an
    executor, which would keep the program from ending.
    """
    future: concurrent.futures.Future[Result] = concurrent.futures.Future()

    def run() -> None:
        try:
            future.set_result(work())
        except BaseException as error:
            future.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    last, since = None, 0.0
    while not concurrent.futures.wait([future], 0.1).done:
        calls, suspect, patience = WATCH.words[CALLS:JOB].tolist()
        if calls != last or not 1 <= suspect <= len(names):
            last, since = calls, time.monotonic()
        elif time.monotonic() - since > (limit := max(timeout, patience)):
            WATCH.words[CALLS:JOB] = calls, 0, 0
            message = f"it did not answer in {limit:g} s"
            raise FaultError(Fault(names[suspect - 1], "timeout", message))
    return future.result()
