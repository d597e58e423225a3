"""Messages between two processes, of which there may be one each way for every bid.

multiprocessing's own connection takes two system calls and a buffer to read even the shortest.
"""

import os
import weakref

LONGEST_UNTRUSTED = 50_000_000
TAMPERED = "it tampered with its channel to the referee"

_HEADER = 4
_CHUNK = 65_536


class Channel:
    """One end of a pair of pipes, whose two ends take turns to speak.

    It owns its descriptors. They close when it is let go, so never while a thread waits on them.
    """

    def __init__(self, incoming: int, outgoing: int) -> None:
        self._incoming, self._outgoing = incoming, outgoing
        self.close = weakref.finalize(self, _close, incoming, outgoing)
        self.close.atexit = False

    def send(self, message: bytes) -> None:
        data = len(message).to_bytes(_HEADER) + message
        sent = os.write(self._outgoing, data)
        while sent < len(data):
            sent += os.write(self._outgoing, memoryview(data)[sent:])

    def receive(self, longest: int = 2**32) -> bytes:
        """Raises EOFError if the other end has gone, and ValueError if it breaks the form."""
        data = os.read(self._incoming, _CHUNK)
        if int.from_bytes(data[:_HEADER]) == len(data) - _HEADER:
            return data[_HEADER:]
        whole = bytearray(data)
        while len(whole) < _HEADER:
            whole += self._more()
        if (size := int.from_bytes(whole[:_HEADER])) > longest:
            raise ValueError("the message is too long")
        while len(whole) < _HEADER + size:
            whole += self._more()
        if len(whole) > _HEADER + size:
            raise ValueError("the other end spoke out of turn")
        return bytes(memoryview(whole)[_HEADER:])

    def _more(self) -> bytes:
        if data := os.read(self._incoming, _CHUNK):
            return data
        raise EOFError


def _close(*descriptors: int) -> None:
    for each in descriptors:
        os.close(each)
