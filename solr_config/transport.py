"""Keep-alive connections for searches, on `http.client`, which takes a third of the CPU time of requests."""

import ssl
from base64 import b64encode
from collections import deque
from functools import cached_property
from http.client import HTTPConnection, HTTPSConnection
from typing import NamedTuple
from urllib.parse import urlsplit
from weakref import finalize

from requests.utils import DEFAULT_CA_BUNDLE_PATH

CONNECT_TIMEOUT_SECONDS = 2.0
MAX_CONNECTIONS = 32


class HttpResponse(NamedTuple):
    """A response with its whole body."""

    status: int
    reason: str
    body: bytes


class SearchTransport:
    """A thread-safe pool of connections to one server, for requests that are safe to repeat."""

    def __init__(self, url: str, credentials: tuple[str, str] | None) -> None:
        self._url_parts = urlsplit(url)
        self._headers = {"Content-Type": "application/json"}
        if credentials:
            self._headers["Authorization"] = f"Basic {b64encode(':'.join(credentials).encode()).decode()}"
        self._idle_connections: deque[HTTPConnection] = deque()
        finalize(self, _close_connections, self._idle_connections)

    def post(self, path: str, body: bytes, timeout_seconds: float) -> HttpResponse:
        """Post the JSON `body` to `path` below the base URL. Raises `OSError` or `HTTPException`."""
        try:
            connection = self._idle_connections.pop()
        except IndexError:
            return self._send(self._create_connection(), path, body, timeout_seconds)
        try:
            return self._send(connection, path, body, timeout_seconds)
        except ConnectionError, ssl.SSLError:  # the server closes idle connections
            return self._send(self._create_connection(), path, body, timeout_seconds)

    def _send(
        self, connection: HTTPConnection, path: str, body: bytes, timeout_seconds: float
    ) -> HttpResponse:
        """Send one request, and return `connection` to the pool if its response was read completely."""
        try:
            if connection.sock is None:
                connection.connect()
            connection.sock.settimeout(timeout_seconds)
            connection.request("POST", f"{self._url_parts.path}/{path}", body, self._headers)
            response = connection.getresponse()
            result = HttpResponse(response.status, response.reason, response.read())
        except BaseException:
            connection.close()
            raise
        if len(self._idle_connections) < MAX_CONNECTIONS:
            self._idle_connections.append(connection)
        else:
            connection.close()
        return result

    def _create_connection(self) -> HTTPConnection:
        """Return a new connection to the server, which `_send` opens."""
        host = self._url_parts.netloc
        if self._url_parts.scheme == "https":
            return HTTPSConnection(host, timeout=CONNECT_TIMEOUT_SECONDS, context=self._tls_context)
        return HTTPConnection(host, timeout=CONNECT_TIMEOUT_SECONDS)

    @cached_property
    def _tls_context(self) -> ssl.SSLContext:
        """The context that trusts the same authorities as requests, which sends the updates."""
        return ssl.create_default_context(cafile=DEFAULT_CA_BUNDLE_PATH)


def _close_connections(connections: deque[HTTPConnection]) -> None:
    for connection in connections:
        connection.close()
