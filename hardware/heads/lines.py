"""A network socket that behaves as a `SerialLine` does."""

import errno
import select
import socket
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Protocol

from hardware.address import Address

_CONNECT_S = 1.0


class Line(Protocol):
    """It opens at first use. A failure raises `ConnectionError`, and the next use tries again."""

    def read(self, timeout_s: float) -> bytes: ...

    def write(self, data: bytes) -> None: ...

    def close(self) -> None: ...


class SocketLine:
    """TCP, or UDP if given the port to hear replies on (0 for any). It listens only on the network of the head."""

    def __init__(self, address: Address, default_port: int, reply_port: int | None = None) -> None:
        self._name, self._reply_port = address.name, reply_port
        self._peer = self._target = address.host, address.port or default_port
        self._socket: socket.socket | None = None
        self._opening = threading.Lock()

    def read(self, timeout_s: float) -> bytes:
        with self._opened() as line:
            if not select.select([line], [], [], max(timeout_s, 0))[0]:
                return b""
            data, sender = line.recvfrom(4096)
            if self._reply_port is not None:
                return data if sender[0] == self._peer[0] else b""
            if not data:
                raise ConnectionResetError(errno.ECONNRESET, "it hung up")
            return data

    def write(self, data: bytes) -> None:
        with self._opened() as line:
            if self._reply_port is None:
                line.sendall(data)
            else:
                line.sendto(data, self._peer)

    def close(self) -> None:
        with self._opening:
            line, self._socket = self._socket, None
        if line:
            line.close()

    @contextmanager
    def _opened(self) -> Iterator[socket.socket]:
        try:
            with self._opening:
                line = self._socket = self._socket or self._open()
            yield line
        except (OSError, ValueError) as error:  # the second: closed by the other thread
            self.close()
            in_use = getattr(error, "errno", 0) == errno.EADDRINUSE
            cure = "add reply_port=0" if in_use else "check its power, the cable and the address"
            reason = getattr(error, "strerror", None) or "no answer"
            raise ConnectionError(f"{self._name} cannot be reached ({reason.lower()}): {cure}") from None

    def _open(self) -> socket.socket:
        if self._reply_port is None:
            line = socket.create_connection(self._target, _CONNECT_S)
            line.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            return line
        family, kind, _, _, peer = socket.getaddrinfo(*self._target, type=socket.SOCK_DGRAM)[0]
        with socket.socket(family, kind) as probe:
            probe.connect(peer)  # sends nothing, but picks the interface
            own_host, self._peer = probe.getsockname()[0], probe.getpeername()
        line = socket.socket(family, kind)
        try:
            line.bind((own_host, self._reply_port))
        except OSError:
            line.close()
            raise
        return line
