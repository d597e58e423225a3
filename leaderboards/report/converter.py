"""vl-convert, in a process of its own.

Its JavaScript engine reserves 64 GB of address space. Where a cluster forbids that, it aborts the
whole process that it is in.
"""

import atexit
import contextlib
import functools
import os
import pickle
import subprocess
import sys
import threading
from typing import Any

_SERVER = """
import pickle, signal, sys, vl_convert
signal.signal(signal.SIGINT, signal.SIG_IGN)
while True:
    name, arguments, options = pickle.load(sys.stdin.buffer)
    try:
        reply = getattr(vl_convert, name)(*arguments, **options)
    except Exception as error:
        reply = error
    pickle.dump(reply, sys.stdout.buffer)
    sys.stdout.flush()
"""
_lock = threading.Lock()


def convert(function: str, *arguments: Any, **options: Any) -> Any:
    """Call a function of vl-convert. Raises OSError if its engine can't run here."""
    with _lock:
        server = _server(os.getpid())
        try:
            server.stdin.write(pickle.dumps((function, arguments, options)))
            server.stdin.flush()
            reply = pickle.load(server.stdout)
        except BaseException as error:
            _stop(server)
            _server.cache_clear()
            if isinstance(error, EOFError | OSError):
                raise OSError(
                    "can't draw charts as pictures: vl-convert stopped, as it does under "
                    "`ulimit -v` below 64 GB. Draw them where there is no such limit"
                ) from None
            raise
    if isinstance(reply, Exception):
        raise reply
    return reply


def to_svg(figure: dict[str, Any]) -> str:
    """Draw a Vega-Lite specification, which may load nothing from elsewhere."""
    return str(convert("vegalite_to_svg", figure, allowed_base_urls=[]))


@functools.cache
def _server(owner: int) -> Any:
    """A fork of this process gets one of its own."""
    pipes: Any = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)}
    server = subprocess.Popen([sys.executable, "-P", "-c", _SERVER], env=environment, **pipes)
    atexit.register(_stop, server)
    return server


def _stop(server: Any) -> None:
    with contextlib.suppress(OSError), server:
        server.kill()
