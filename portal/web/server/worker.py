"""gunicorn's threaded worker, with the limits that it needs to face clients without a buffering proxy."""

import socket
import time
from contextlib import suppress

from gunicorn.http.errors import LimitRequestHeaders
from gunicorn.http.message import Request
from gunicorn.http.parser import RequestParser
from gunicorn.http.unreader import SocketUnreader
from gunicorn.util import close_graceful
from gunicorn.workers.gthread import TConn, ThreadWorker

MAX_HEAD_BYTES = 1 << 18  # the request line and the headers; a pasted search strategy makes a long URL
READ_TIMEOUT_SECONDS = 30.0
MIN_READ_BYTES_PER_SECOND = 500  # each of so many bytes restores a second of the timeout
WRITE_TIMEOUT_SECONDS = 120.0


class _LimitedReader(SocketUnreader):
    """Reads requests from a socket, with a minimum data rate and a limit on the size of the head."""

    def start_request(self, max_bytes: float) -> None:
        """Reset the timeout, and allow `max_bytes` to be read until `remaining_bytes` is changed."""
        self.remaining_bytes, self._remaining_seconds = max_bytes, READ_TIMEOUT_SECONDS

    def chunk(self, size_hint: int | None = None) -> bytes:
        """Return the next bytes. A client that is too slow reads as one that has disconnected."""
        if self.remaining_bytes <= 0:
            raise LimitRequestHeaders(f"the URL and the headers exceed {MAX_HEAD_BYTES} bytes")
        previous_timeout, start_time, data = self.sock.gettimeout(), time.monotonic(), b""
        if self._remaining_seconds > 0:
            self.sock.settimeout(min(self._remaining_seconds, previous_timeout or READ_TIMEOUT_SECONDS))
            with suppress(TimeoutError):
                data = super().chunk(size_hint)
            self.sock.settimeout(previous_timeout)
        balance_seconds = len(data) / MIN_READ_BYTES_PER_SECOND - (time.monotonic() - start_time)
        self._remaining_seconds = min(self._remaining_seconds + balance_seconds, READ_TIMEOUT_SECONDS)
        self.remaining_bytes -= len(data)
        if not data:  # what the client sends later must not be parsed as a new request
            self._remaining_seconds = 0
        return data


class PortalWorker(ThreadWorker):
    """A worker in which a slow or idle client occupies only its own thread, for a limited time."""

    is_batch = False

    def handle(self, conn: TConn) -> object:
        """Serve one request of `conn`, in a pool thread. Return a false value if `conn` is to be closed."""
        if conn.parser is None:
            conn.parser = RequestParser(self.cfg, conn.sock, conn.client)
            conn.parser.unreader = _LimitedReader(conn.sock)
        conn.parser.unreader.start_request(float("inf") if self.is_batch else MAX_HEAD_BYTES)
        if not (result := super().handle(conn)):
            # gunicorn lingers in its main loop, where one client that does not close delays all others.
            with suppress(OSError):
                close_graceful(conn.sock.dup())
                conn.sock.shutdown(socket.SHUT_RD)
        return result

    def handle_request(self, req: Request, conn: TConn) -> bool:
        """Run the application for `req`, and return True if `conn` can be kept alive."""
        conn.parser.unreader.remaining_bytes = float("inf")  # the application limits the body
        conn.sock.settimeout(WRITE_TIMEOUT_SECONDS)
        if self.is_batch or self.wsgi.is_busy:
            # Kept alive, a few clients could all stay on one worker. An idle one accepts the next connection.
            req.force_close()
        try:
            return bool(super().handle_request(req, conn))
        except TimeoutError:
            return False
