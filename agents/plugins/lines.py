"""Messages between the referee and a cell, of which there is one each way for every bid.

multiprocessing's own connection takes two system calls and a buffer to read even the shortest.
"""

import socket

_HEADER = 4
_CHUNK = 65_536


class Line:
    """One end of a socket, whose two ends take turns to speak."""

    def __init__(self, end: socket.socket) -> None:
        self._send, self._receive, self.close = end.sendall, end.recv, end.close

    def send(self, message: bytes) -> None:
        self._send(len(message).to_bytes(_HEADER) + message)

    def receive(self, longest: int = 2**32) -> bytes:
        """Raises EOFError if the other end has gone, and ValueError if it breaks the form."""
        data = self._receive(_CHUNK)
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
        return bytes(whole[_HEADER:])

    def _more(self) -> bytes:
        if data := self._receive(_CHUNK):
            return data
        raise EOFError
