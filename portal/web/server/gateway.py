"""The WSGI entry points of the two pools of workers, and the forwarding of requests between them."""

import json
import logging
import select
import socket
import threading
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from http.client import HTTPConnection, HTTPException
from pathlib import Path
from tempfile import SpooledTemporaryFile
from typing import IO
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

from werkzeug import exceptions
from werkzeug.wsgi import ClosingIterator, get_content_length

from facetry.cancellation import cancel_when
from portal.web.admission import (
    BUSY_MESSAGE,
    CAN_FORWARD_KEY,
    CHUNK_BYTES,
    REPLAY_KEY,
    RETRY_AFTER_SECONDS,
    ForwardToBatchWorker,
)
from portal.web.app import MAX_BODY_BYTES

logger = logging.getLogger("portal.failures")

MAX_ACTIVE_REQUESTS = 8  # inside the application at once, in one interactive worker
DISCONNECT_POLL_SECONDS = 0.2
ENVIRON_HEADER, ENVIRON_HEADER_KEY = "Facetry-Environ", "HTTP_FACETRY_ENVIRON"


class InteractiveGateway:
    """Receives a request's body before the application runs, and forwards a costly request."""

    def __init__(self, app: WSGIApplication, url_prefix: str, batch_socket_path: Path) -> None:
        self._app, self._batch_socket_path = app, batch_socket_path
        self._url_prefix = url_prefix.encode().decode("latin-1")  # as WSGI represents paths
        self._semaphore = threading.Semaphore(MAX_ACTIVE_REQUESTS)
        self._active_thread_ids: set[int] = set()

    @property
    def is_busy(self) -> bool:
        """True while the application is running for any request."""
        return bool(self._active_thread_ids)

    def __call__(self, environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        self._apply_url_prefix(environ)
        content_length = get_content_length(environ)
        if (content_length or 0) > MAX_BODY_BYTES:  # refused unread, unless it is an authorized upload
            return _call_until_disconnected(self._app, environ, start_response)
        with SpooledTemporaryFile(CHUNK_BYTES) as body:
            try:
                _receive_body(environ, body, content_length)
            except exceptions.HTTPException as error:
                return error(environ, start_response)
            app_environ = environ | {CAN_FORWARD_KEY: True}  # a copy, as middleware modifies it
            with suppress(ForwardToBatchWorker):
                response = self._call_app(app_environ, start_response)
                if app_environ.get(REPLAY_KEY):
                    threading.Thread(target=self._replay_request, args=[environ], daemon=True).start()
                return response
            body.seek(0)
            return self._forward_request(environ, start_response)

    def _apply_url_prefix(self, environ: WSGIEnvironment) -> None:
        """Move the prefix from PATH_INFO to SCRIPT_NAME. A proxy may have removed it from the path."""
        path = "/" + environ["PATH_INFO"].lstrip("/")
        has_prefix = f"{path}/".startswith(f"{self._url_prefix}/")
        environ["SCRIPT_NAME"] = self._url_prefix
        environ["PATH_INFO"] = path.removeprefix(self._url_prefix) if has_prefix else path

    def _call_app(self, environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        """Return the application's response, once fewer than MAX_ACTIVE_REQUESTS are running."""
        with self._semaphore:
            self._active_thread_ids.add(threading.get_ident())
            try:
                return _call_until_disconnected(self._app, environ, start_response)
            finally:
                self._active_thread_ids.remove(threading.get_ident())

    def _forward_request(self, environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        """Return a batch worker's response as a stream. If the client leaves, so does this connection."""
        with ExitStack() as stack:
            try:
                connection = stack.enter_context(self._send_request(environ, environ["wsgi.input"]))
                while not _is_readable(connection.sock, DISCONNECT_POLL_SECONDS):
                    if is_client_disconnected(environ):
                        return exceptions.ClientDisconnected()(environ, start_response)
                response = stack.enter_context(connection.getresponse())
            except (OSError, HTTPException) as error:
                logger.warning("A batch worker did not answer: %r", error)
                unavailable = exceptions.ServiceUnavailable(BUSY_MESSAGE, retry_after=RETRY_AFTER_SECONDS)
                return unavailable(environ, start_response)
            start_response(f"{response.status} {response.reason}", response.getheaders())
            return ClosingIterator(iter(partial(response.read, CHUNK_BYTES), b""), stack.pop_all().close)

    def _replay_request(self, environ: WSGIEnvironment) -> None:
        """Have a batch worker repeat the request in `environ` without its body, and discard the response."""
        with (
            suppress(OSError, HTTPException),
            self._send_request(environ | {"CONTENT_LENGTH": "0"}) as connection,
        ):
            connection.getresponse().close()

    @contextmanager
    def _send_request(
        self, environ: WSGIEnvironment, body: IO[bytes] | None = None
    ) -> Iterator[HTTPConnection]:
        """Send `environ` and `body` to the batch workers, and yield the connection."""
        variables = {key: value for key, value in environ.items() if isinstance(value, str)}
        headers = {ENVIRON_HEADER: json.dumps(variables), "Content-Length": environ["CONTENT_LENGTH"]}
        connection = HTTPConnection("localhost", blocksize=CHUNK_BYTES)
        with socket.socket(socket.AF_UNIX) as connection.sock:
            connection.sock.connect(str(self._batch_socket_path))
            connection.request(environ["REQUEST_METHOD"], "/", body, headers)
            yield connection


class BatchGateway:
    """Restores the environ of a request that an interactive worker has forwarded."""

    def __init__(self, app: WSGIApplication) -> None:
        self._app = app

    def __call__(self, environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        server_objects = {key: value for key, value in environ.items() if not isinstance(value, str)}
        variables = json.loads(environ[ENVIRON_HEADER_KEY])
        return _call_until_disconnected(self._app, server_objects | variables, start_response)


def is_client_disconnected(environ: WSGIEnvironment) -> bool:
    """Return True if the client of the request in `environ` has closed its connection."""
    client_socket: socket.socket = environ["gunicorn.socket"]
    try:
        return _is_readable(client_socket, 0) and not client_socket.recv(1, socket.MSG_PEEK)
    except OSError:
        return True


def _call_until_disconnected(
    app: WSGIApplication, environ: WSGIEnvironment, start_response: StartResponse
) -> Iterable[bytes]:
    """Return the response of `app`, which is cancelled if the client disconnects."""
    with cancel_when(partial(is_client_disconnected, environ)):
        return app(environ, start_response)


def _receive_body(environ: WSGIEnvironment, body: IO[bytes], content_length: int | None) -> None:
    """Copy the request's body to `body`, and make that its input. Raise an HTTP error if it is invalid."""
    try:
        while chunk := environ["wsgi.input"].read(CHUNK_BYTES):
            body.write(chunk)
            if body.tell() > MAX_BODY_BYTES:
                raise exceptions.LengthRequired(f"A body over {MAX_BODY_BYTES} bytes needs Content-Length.")
    except OSError:
        raise exceptions.ClientDisconnected from None
    if body.tell() < (content_length or 0):
        raise exceptions.ClientDisconnected
    environ.pop("HTTP_TRANSFER_ENCODING", None)
    environ.update({"wsgi.input": body, "CONTENT_LENGTH": str(body.tell())})
    body.seek(0)


def _is_readable(peer_socket: socket.socket, timeout_seconds: float) -> bool:
    """Return True if `peer_socket` has data or is closed within `timeout_seconds`."""
    poller = select.poll()
    poller.register(peer_socket, select.POLLIN)
    return bool(poller.poll(1000 * timeout_seconds))
